//! Frames, units, angles and resampling. May import `model`.

mod frame;

pub use frame::Frame;
