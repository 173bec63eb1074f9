//! Moves a stream from a source into sinks.

pub(crate) mod resample;
pub(crate) mod retime;
mod run;
pub(crate) mod select;

pub use run::copy;
pub(crate) use run::copy_while;

#[cfg(feature = "sim")]
#[doc(inline)]
pub use crate::simulation;
