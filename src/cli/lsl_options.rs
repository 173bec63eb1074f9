//! LSL options.
