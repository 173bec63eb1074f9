//! The options of the robot link.
