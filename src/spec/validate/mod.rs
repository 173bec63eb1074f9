//! Judges a stream against the specification.

pub mod cadence;
