//! Joins sources, sinks and controllers. May import any module but `cli`.

#[cfg(feature = "lsl")]
pub(crate) mod broadcast;
mod copy;
pub(crate) mod diff;
pub(crate) mod files;
#[cfg(feature = "sim")]
pub(crate) mod monitor;
pub(crate) mod recording;
#[cfg(feature = "sim")]
pub mod simulation;
#[cfg(feature = "sim")]
pub(crate) mod trials;
#[cfg(feature = "view")]
pub(crate) mod watch;

pub use copy::copy;
pub(crate) use copy::copy_while;
