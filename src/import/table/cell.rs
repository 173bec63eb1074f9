//! A cell, written as text or typed, and the number or the vector in it.

use std::borrow::Cow;
use std::ops::Deref;

use super::split::items;
use crate::import::DecimalMark;
use crate::import::log::{keyed_numbers, read_cell};
use crate::import::number::{Numbers, Setting, Written};
use crate::import::pose::{Fault, Pose, Rotation};
use crate::import::report::Skip;
use crate::import::time::clock_s;
use crate::model::text::excerpt;
use crate::model::{Error, Result};

/// What trackers write for a value that they do not have, besides NaN and nothing.
const ABSENT: [&str; 4] = ["n/a", "#n/a", "na", "null"];

/// How a table writes its numbers.
#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub cells: Numbers,
    /// Inside a cell such as `X=1.000 Y=2.000 Z=3.000`, which no spreadsheet rewrites.
    pub vectors: Numbers,
}

impl Style {
    pub fn sniff(cells: &[&str], setting: Setting, given: Option<DecimalMark>) -> Self {
        let keyed = cells.iter().filter(|cell| cell.contains(['=', ':'])).flat_map(|cell| keyed_numbers(cell));
        Self { cells: Numbers::sniff(cells, setting, given), vectors: Numbers::sniff(keyed, Setting::Log, given) }
    }
}

/// What a cell holds. Only text can be in doubt.
#[derive(Debug, Clone)]
pub enum Content<'a> {
    Text(Cow<'a, str>),
    Integer(i64),
    Real(f64),
    /// A date or a duration, to which no time unit applies.
    Seconds(f64),
    List(Box<[f64]>),
}

/// Dereferences to its text, of which a typed cell has none.
#[derive(Debug, Clone)]
pub struct Cell<'a> {
    content: Content<'a>,
    /// As C would read it; NaN if that is not known.
    pub number: f64,
}

impl<'a> From<Content<'a>> for Cell<'a> {
    #[inline]
    fn from(content: Content<'a>) -> Self {
        let number = match &content {
            Content::Text(text) => fast_float2::parse(&**text).unwrap_or(f64::NAN),
            Content::Integer(value) => *value as f64,
            Content::Real(value) => *value,
            Content::Seconds(_) | Content::List(_) => f64::NAN,
        };
        Self { content, number }
    }
}

impl Deref for Cell<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        if let Content::Text(text) = &self.content { text } else { "" }
    }
}

impl<'a> Cell<'a> {
    /// Text that is parsed only if it is asked for a number.
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self { content: Content::Text(text.into()), number: f64::NAN }
    }

    #[inline]
    pub(super) fn parsed(text: &'a str, number: f64) -> Self {
        Self { content: Content::Text(text.into()), number }
    }

    pub fn into_owned(self) -> Cell<'static> {
        let content = match self.content {
            Content::Text(text) => Content::Text(text.into_owned().into()),
            Content::Integer(value) => Content::Integer(value),
            Content::Real(value) => Content::Real(value),
            Content::Seconds(value) => Content::Seconds(value),
            Content::List(values) => Content::List(values),
        };
        Cell { content, number: self.number }
    }

    /// About what its content takes in memory.
    pub fn bytes(&self) -> usize {
        if let Content::List(values) = &self.content { size_of_val(&**values) } else { self.len() + size_of::<f64>() }
    }

    pub fn is_empty(&self) -> bool {
        matches!(&self.content, Content::Text(text) if text.is_empty())
    }

    /// What it shows of the table's number style. A CSV would have a typed real with a decimal point.
    pub fn specimen(&self) -> &str {
        if let Content::Real(_) = self.content { "0.5" } else { self }
    }

    /// For a name or a message.
    pub fn shown(&self) -> Cow<'_, str> {
        match &self.content {
            Content::Text(text) => Cow::Borrowed(text),
            Content::Integer(value) => value.to_string().into(),
            Content::Real(value) | Content::Seconds(value) => format!("{value:?}").into(),
            Content::List(values) => format!("{values:?}").into(),
        }
    }

    #[inline]
    pub fn value(&self, numbers: Numbers) -> Result<f64, Fault> {
        match &self.content {
            Content::Integer(_) | Content::Real(_) => Ok(self.number),
            _ if numbers.has_points() && !self.number.is_nan() => Ok(self.number),
            _ => numbers.parse(self),
        }
    }

    /// For a stream's own values, which keep their bits.
    pub fn single(&self, numbers: Numbers) -> Result<f64, Fault> {
        let value = self.value(numbers)?;
        let is_doubtful = !rounds_once(value) && numbers.has_points();
        Ok(if is_doubtful { fast_float2::parse::<f32, _>(&**self).map_or(value, f64::from) } else { value })
    }

    /// The seconds of a date, a time of day or a duration.
    pub fn clock_s(&self) -> Option<f64> {
        if let Content::Seconds(seconds) = self.content { Some(seconds) } else { clock_s(self) }
    }

    /// A cell such as `(1, 2, 3)`, `[0, 0, 0, 1]` or `P=0 Y=90 R=0`. Three values come as a position.
    pub fn vector(&self, numbers: Numbers) -> Result<Pose, Fault> {
        let text = match &self.content {
            Content::Text(text) => text,
            Content::List(values) => return pose_of(values).ok_or(Fault::Skip(Skip::NotANumber)),
            _ => return Err(Fault::Skip(Skip::NotANumber)),
        };
        let number = |item: &str| fast_float2::parse(item).or_else(|_| fast_float2::parse(item.replace(',', "."))).ok();
        let values: Option<Vec<f64>> = items(text.trim_matches(['(', ')', '[', ']'])).take(5).map(number).collect();
        values.as_deref().and_then(pose_of).map_or_else(|| read_cell(text, numbers), Ok)
    }

    /// Whether it is a number or a vector in any style.
    pub fn is_value(&self) -> bool {
        self.in_any_style().is_some() || !matches!(self.vector(Numbers::PLAIN), Err(Fault::Skip(_)))
    }

    /// Whether a tracker means by it that it has no value.
    pub fn is_absent(&self) -> bool {
        self.is_empty() || ABSENT.iter().any(|word| word.eq_ignore_ascii_case(self))
    }

    /// Its number, if any mark that may be the decimal one is.
    pub fn in_any_style(&self) -> Option<f64> {
        if !self.number.is_nan() {
            return Some(self.number);
        }
        let (Written::Plain(value, _) | Written::Either(value, _)) = Written::read(self)?;
        Some(value)
    }
}

fn pose_of(values: &[f64]) -> Option<Pose> {
    match *values {
        [x, y, z] => Some(Pose { position: Some([x, y, z]), ..Pose::default() }),
        [x, y, z, w] => Some(Pose { rotation: Some(Rotation::Quaternion([x, y, z, w])), ..Pose::default() }),
        _ => None,
    }
}

/// A number that a tracker wrote; `None` if it had none. It writes no words, so one is an error.
pub fn measured(cells: &[Cell<'_>], column: usize, numbers: Numbers) -> Result<Option<f64>> {
    let Some(cell) = cells.get(column).filter(|cell| !cell.is_absent()) else { return Ok(None) };
    match cell.value(numbers) {
        Ok(value) if value.is_nan() => Ok(None),
        Ok(value) => Ok(Some(value)),
        Err(Fault::Fatal(error)) => Err(error),
        Err(Fault::Skip(_)) => {
            let holds = format!("column {} holds {:?}", column + 1, excerpt(cell));
            Err(Error::new(format!("{holds}, which is no number with a {}", numbers.describe())))
        }
    }
}

/// Rounding to `f32` by way of `f64` can change only a value that this puts half-way between two.
/// False for NaN.
#[inline(always)]
pub fn rounds_once(value: f64) -> bool {
    (value.to_bits() & 0x1fff_ffff != 0x1000_0000) & ((value.abs() >= f32::MIN_POSITIVE.into()) | (value == 0.0))
}

/// How far from unit length these four columns usually are; `None` if no row has four numbers there.
pub fn quaternion_error(rows: &[Vec<Cell<'_>>], first: usize) -> Option<f64> {
    let error = |row: &Vec<Cell<'_>>| {
        let square = |cell: &Cell<'_>| cell.in_any_style().map(|value| value * value);
        let norm = row.get(first..first + 4)?.iter().map(square).sum::<Option<f64>>()?.sqrt();
        // Zeros and NaN stand for a lost pose.
        (norm > 0.0).then_some((norm - 1.0).abs())
    };
    let mut errors: Vec<f64> = rows.iter().filter_map(error).collect();
    errors.sort_by(f64::total_cmp);
    errors.get(errors.len().saturating_sub(1) / 2).copied()
}
