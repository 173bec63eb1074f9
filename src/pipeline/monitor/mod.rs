//! A real robot's packets as a stream.
