//! A frame with its length unit: all that it takes to move a transform into or out of the stream.

use std::fmt;
use std::str::FromStr;

use super::Frame;
use crate::model::{Error, Transform};

/// A unit of length.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LengthUnit {
    pub symbol: &'static str,
    pub per_metre: f64,
}

impl LengthUnit {
    pub const METRE: Self = Self { symbol: "m", per_metre: 1.0 };
    pub const CENTIMETRE: Self = Self { symbol: "cm", per_metre: 100.0 };
    pub const MILLIMETRE: Self = Self { symbol: "mm", per_metre: 1000.0 };

    /// By a name in lower case.
    pub fn named(name: &str) -> Option<Self> {
        let unit = |symbol, per_metre| Self { symbol, per_metre };
        Some(match name {
            "m" | "metre" | "metres" | "meter" | "meters" => Self::METRE,
            "cm" | "centimetre" | "centimetres" | "centimeter" | "centimeters" | "uu" => Self::CENTIMETRE,
            "mm" | "millimetre" | "millimetres" | "millimeter" | "millimeters" => Self::MILLIMETRE,
            "km" | "kilometre" | "kilometres" | "kilometer" | "kilometers" => unit("km", 0.001),
            "in" | "inch" | "inches" => unit("in", 1.0 / 0.0254),
            "ft" | "foot" | "feet" => unit("ft", 1.0 / 0.3048),
            _ => return None,
        })
    }
}

impl FromStr for LengthUnit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::named(&text.trim().to_lowercase()).ok_or_else(|| {
            Error::new(format!("{text:?} is not a length unit")).with_help("use m, cm, mm, km, in or ft")
        })
    }
}

/// The frame and the length unit of a file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Axes {
    pub frame: Frame,
    pub unit: LengthUnit,
}

/// A transform along other axes than the stream's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Foreign {
    pub position: [f64; 3],
    /// x, y, z, w.
    pub rotation: [f64; 4],
    pub scale: [f64; 3],
}

impl Axes {
    pub const STREAM: Self = Self { frame: Frame::Stream, unit: LengthUnit::METRE };

    /// Without a unit, the frame's usual one.
    #[inline]
    pub fn new(frame: Frame, unit: Option<LengthUnit>) -> Self {
        let usual = if frame.units_per_metre() == 1.0 { LengthUnit::METRE } else { LengthUnit::CENTIMETRE };
        Self { frame, unit: unit.unwrap_or(usual) }
    }

    #[inline]
    pub fn position_to_stream(self, position: [f64; 3]) -> [f32; 3] {
        self.frame.vector_to_stream(position).map(|value| self.unsigned_zero(value / self.unit.per_metre) as f32)
    }

    #[inline]
    pub fn rotation_to_stream(self, rotation: [f64; 4]) -> [f32; 4] {
        self.frame.rotation_to_stream(rotation).map(|value| self.unsigned_zero(value) as f32)
    }

    #[inline]
    pub fn scale_to_stream(self, scale: [f64; 3]) -> [f32; 3] {
        self.frame.size_to_stream(scale).map(|value| value as f32)
    }

    /// A transform of the stream, along these axes.
    pub fn express(self, transform: &Transform) -> Foreign {
        let position = self.frame.vector_from_stream(transform.position.map(f64::from));
        let rotation = self.frame.rotation_from_stream(transform.rotation.map(f64::from));
        Foreign {
            position: position.map(|value| self.unsigned_zero(value * self.unit.per_metre)),
            rotation: rotation.map(|value| self.unsigned_zero(value)),
            scale: self.frame.size_from_stream(transform.scale.map(f64::from)),
        }
    }

    /// Flipping an axis would fill a table with -0. The stream's own values keep their bits.
    fn unsigned_zero(self, value: f64) -> f64 {
        if self.frame == Frame::Stream { value } else { value + 0.0 }
    }
}

impl Foreign {
    /// In the order of a stream's channels.
    pub fn values(&self) -> [f64; 10] {
        let Self { position: [px, py, pz], rotation: [x, y, z, w], scale: [sx, sy, sz] } = *self;
        [px, py, pz, x, y, z, w, sx, sy, sz]
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.frame.name(), self.unit.symbol)
    }
}
