//! Describes a stream, or compares two. May import `model`, `spec` and `pipeline`.

pub(crate) mod diff;
mod motion;
mod strays;
mod summary;

pub use summary::Summary;
