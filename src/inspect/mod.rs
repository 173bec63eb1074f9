//! Describes a stream, or compares two. May import `model`, `coords`, `spec` and `pipeline`.

mod continuity;
mod diff;
// Packets are written as the robot link writes them.
#[cfg(feature = "sim")]
mod messages;
mod motion;
mod summary;

pub use continuity::Continuity;
pub(crate) use diff::diff_in;
pub use diff::{Comparison, Difference, Quantity, Tolerances, diff};
#[cfg(feature = "sim")]
pub(crate) use messages::{MessageFilter, MessageList};
pub use summary::Summary;
