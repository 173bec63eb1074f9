//! Describes a stream, or compares two. May import `model`, `coords`, `spec` and `pipeline`.

mod continuity;
mod diff;
#[cfg(feature = "cli")]
mod messages;
mod motion;
mod strays;
mod summary;

pub use continuity::Continuity;
pub use diff::{Comparison, Difference, Quantity, Tolerances, diff};
pub use summary::Summary;
#[cfg(feature = "cli")]
pub(crate) use {
    diff::diff_in,
    messages::{MessageFilter, MessageList},
};
