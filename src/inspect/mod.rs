//! Describes and compares streams.

pub(crate) mod diff;
