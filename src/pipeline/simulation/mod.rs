//! A scenario as a source.
