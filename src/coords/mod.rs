//! Frames, units, angles and resampling. May import `model`.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod angles;
mod axes;
mod frame;
mod interpolate;
mod resample;
#[cfg(test)]
mod tests;

pub(crate) use axes::{Axes, Foreign, LengthUnit};
pub(crate) use frame::Frame;
pub(crate) use interpolate::{angle_deg, interpolate};
pub(crate) use resample::{Resampler, slack_s};
