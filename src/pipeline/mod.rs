//! Moves a stream from a source into sinks.

mod resample;
pub(crate) mod resets;
pub(crate) mod retime;
mod run;
mod select;
pub(crate) mod selection;
mod trim;

pub use resample::Resampled;
pub use run::{Ending, Observer, copy, run};
pub use select::Selected;
pub use trim::Trimmed;
pub(crate) use trim::check_range;

#[cfg(feature = "sim")]
#[doc(inline)]
pub use crate::simulation;
