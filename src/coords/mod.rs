//! Frames, units, angles and resampling. May import `model`.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod axes;
mod frame;
mod interpolate;

pub(crate) use axes::{Axes, Foreign, LengthUnit};
pub use frame::Frame;
pub(crate) use interpolate::interpolate;
