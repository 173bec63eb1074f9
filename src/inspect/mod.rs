//! Describes a stream, or compares two. May import `model`, `coords`, `spec` and `pipeline`.

mod continuity;
mod diff;
mod messages;
mod motion;
mod summary;

pub use continuity::Continuity;
pub(crate) use diff::diff_in;
pub use diff::{Comparison, Difference, Quantity, Tolerances, diff};
pub(crate) use messages::{MessageFilter, MessageList};
pub use summary::Summary;
