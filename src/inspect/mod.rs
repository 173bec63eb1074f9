//! Describes a stream, or compares two. May import `model`, `coords`, `spec` and `pipeline`.

mod continuity;
mod diff;
mod motion;
mod strays;
mod summary;

pub use continuity::Continuity;
pub use diff::{Comparison, Difference, Quantity, Tolerances, diff};
pub use summary::Summary;
