//! What a user may say about a file that the file does not say itself.

use std::str::FromStr;

use super::text::{ColumnMap, Pattern, Selection, SessionChoice};
use crate::coords::{Frame, LengthUnit};
use crate::formats::xdf::Timestamps;
use crate::model::Error;

/// How to read a file. The default trusts the file, and refuses what it leaves open.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// The stream to take from an XDF file.
    pub stream: Option<String>,
    pub timestamps: Option<Timestamps>,
    pub frame: Option<Frame>,
    pub unit: Option<LengthUnit>,
    /// `unit` describes the output instead, if the input turns out to be in the stream's own terms.
    pub unit_may_be_outputs: bool,
    pub time_unit: Option<TimeUnit>,
    pub angle_unit: Option<AngleUnit>,
    pub decimal: Option<DecimalMark>,
    pub columns: ColumnMap,
    pub pattern: Option<Pattern>,
    pub selection: Selection,
    pub session: SessionChoice,
    /// The rate of an input without times; any other is resampled to it.
    pub rate_hz: Option<f64>,
    /// Make a mirrored or zero scale positive.
    pub fix_scale: bool,
    /// Keep values and times that a valid stream could not hold.
    pub keep_invalid: bool,
}

/// A unit of time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TimeUnit {
    pub per_second: f64,
}

impl TimeUnit {
    pub const SECOND: Self = Self { per_second: 1.0 };

    /// By a name in lower case.
    pub fn named(name: &str) -> Option<Self> {
        let per_second = match name {
            "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
            "ms" | "msec" | "millis" | "milliseconds" => 1e3,
            "us" | "µs" | "μs" | "usec" | "micros" | "microseconds" => 1e6,
            "ns" | "nsec" | "nanos" | "nanoseconds" => 1e9,
            _ => return None,
        };
        Some(Self { per_second })
    }
}

impl FromStr for TimeUnit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::named(&text.trim().to_lowercase())
            .ok_or_else(|| Error::new(format!("{text:?} is not a time unit")).with_help("use s, ms, us or ns"))
    }
}

/// A unit of angle.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AngleUnit {
    Degree,
    Radian,
}

impl AngleUnit {
    /// By a name in lower case.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "deg" | "degree" | "degrees" | "°" => Some(Self::Degree),
            "rad" | "radian" | "radians" => Some(Self::Radian),
            _ => None,
        }
    }
}

impl FromStr for AngleUnit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::named(&text.trim().to_lowercase())
            .ok_or_else(|| Error::new(format!("{text:?} is not an angle unit")).with_help("use deg or rad"))
    }
}

/// What stands between a number's whole part and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl FromStr for DecimalMark {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().to_lowercase().as_str() {
            "point" | "dot" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err(Error::new(format!("{text:?} is not a decimal mark")).with_help("use point or comma")),
        }
    }
}
