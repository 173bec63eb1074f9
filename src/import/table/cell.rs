//! The number or the vector in a cell.

use super::split::{Cell, items};
use crate::import::DecimalMark;
use crate::import::log::{keyed_numbers, read_cell};
use crate::import::number::{Numbers, Setting, Written};
use crate::import::pose::{Fault, Pose, Rotation};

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

impl Cell<'_> {
    #[inline]
    pub fn value(&self, numbers: Numbers) -> Result<f64, Fault> {
        if numbers.has_points() && !self.number.is_nan() { Ok(self.number) } else { numbers.parse(self) }
    }

    /// For a stream's own values, which keep their bits.
    pub fn single(&self, numbers: Numbers) -> Result<f64, Fault> {
        let value = self.value(numbers)?;
        let is_doubtful = !rounds_once(value) && numbers.has_points();
        Ok(if is_doubtful { fast_float2::parse::<f32, _>(&**self).map_or(value, f64::from) } else { value })
    }
}

/// Rounding to `f32` by way of `f64` can change only a value that this puts half-way between two.
/// False for NaN.
#[inline(always)]
pub fn rounds_once(value: f64) -> bool {
    (value.to_bits() & 0x1fff_ffff != 0x1000_0000) & ((value.abs() >= f32::MIN_POSITIVE.into()) | (value == 0.0))
}

/// A cell such as `(1, 2, 3)`, `[0, 0, 0, 1]` or `P=0 Y=90 R=0`. Three values come as a position.
pub fn vector(cell: &str, numbers: Numbers) -> Result<Pose, Fault> {
    let number = |item: &str| fast_float2::parse(item).or_else(|_| fast_float2::parse(item.replace(',', "."))).ok();
    let values: Option<Vec<f64>> = items(cell.trim_matches(['(', ')', '[', ']'])).take(5).map(number).collect();
    match values.as_deref() {
        Some(&[x, y, z]) => Ok(Pose { position: Some([x, y, z]), ..Pose::default() }),
        Some(&[x, y, z, w]) => Ok(Pose { rotation: Some(Rotation::Quaternion([x, y, z, w])), ..Pose::default() }),
        _ => read_cell(cell, numbers),
    }
}

/// Whether it is a number or a vector in any style.
pub fn is_value(cell: &str) -> bool {
    Written::read(cell).is_some() || !matches!(vector(cell, Numbers::PLAIN), Err(Fault::Skip(_)))
}

/// How far from unit length these four columns usually are; `None` if no row has four numbers there.
pub fn quaternion_error(rows: &[Vec<Cell<'_>>], first: usize) -> Option<f64> {
    let error = |row: &Vec<Cell<'_>>| {
        let square = |cell: &Cell<'_>| match Written::read(cell)? {
            Written::Plain(value, _) | Written::Either(value, _) => Some(value * value),
        };
        let norm = row.get(first..first + 4)?.iter().map(square).sum::<Option<f64>>()?.sqrt();
        // Zeros and NaN stand for a lost pose.
        (norm > 0.0).then_some((norm - 1.0).abs())
    };
    let mut errors: Vec<f64> = rows.iter().filter_map(error).collect();
    errors.sort_by(f64::total_cmp);
    errors.get(errors.len().saturating_sub(1) / 2).copied()
}
