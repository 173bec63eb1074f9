//! Joins sources to the viewer.
