//! The one loop, [`run`], and the adaptors: sources that change another source on the way.
//! May import `model`, `coords` and `spec`.
//!
//! ```
//! use posetape::formats::{self, ReadOptions};
//! use posetape::inspect::Summary;
//! use posetape::pipeline::{self, Resampled, Selected, Trimmed};
//! use posetape::Source;
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/recordings/wander.ptape");
//! let file = formats::open(path, &ReadOptions::default())?;
//! let enemies = Selected::new(file, &["Enemy*"])?;
//! let mut clip = Trimmed::new(Resampled::new(enemies, 10.0)?, Some(1.0), Some(3.0))?;
//! let mut summary = Summary::new(clip.header());
//! pipeline::run(&mut clip, &mut [&mut summary], &mut ())?;
//! assert_eq!(summary.extent.frames, 20);
//! # Ok::<(), posetape::Error>(())
//! ```

pub(crate) mod correct;
mod faults;
pub(crate) mod heads;
mod looped;
#[cfg(any(feature = "sim", feature = "view"))]
#[cfg_attr(not(feature = "sim"), allow(dead_code, reason = "the viewer only reads markers"))]
pub(crate) mod markers;
mod merge;
mod pace;
pub(crate) mod remote;
mod resample;
pub(crate) mod resets;
mod retime;
mod run;
mod select;
pub(crate) mod selection;
#[cfg(feature = "view")]
pub(crate) mod steady;
#[cfg(test)]
mod tests;
mod trim;

pub use faults::{Fault, FaultLog, Faulty};
pub use looped::Looped;
#[cfg(feature = "sim")]
pub use markers::Markers;
pub use merge::Merged;
pub use pace::Paced;
pub use remote::{Control, Position, Remote};
pub use resample::Resampled;
pub use retime::Retimed;
#[cfg(feature = "cli")]
pub(crate) use run::wait_until_ready;
pub use run::{Ending, Observer, copy, run};
pub use select::Selected;
pub use trim::Trimmed;
pub(crate) use trim::check_range;

// Released under this path.
#[cfg(feature = "sim")]
#[doc(inline)]
pub use crate::simulation;
