//! A column's values as the text that a CSV of the table would have.

use std::fmt::Write;

use jiff::Timestamp;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::schema::types::ColumnDescriptor;

use super::batches::{Column, Values};

const DAY_NS: i128 = 86_400_000_000_000;
/// The Julian day of 1970-01-01.
const EPOCH_DAY: i128 = 2_440_588;

/// What a column's integers or bytes stand for.
#[derive(Clone, Copy)]
enum Kind {
    Plain,
    Unsigned,
    Decimal { scale: i32 },
    Half,
    Instant { unit_ns: i128 },
    Duration { unit_ns: i128 },
}

/// Goes down one column of a batch.
pub struct Cells {
    kind: Kind,
    /// The definition levels of a value, and of a list that has an item.
    value_level: i16,
    item_level: i16,
    level: usize,
    value: usize,
}

/// A struct's field is `position.x`, and a list goes by its own name, without Parquet's two inner ones.
pub fn title(column: &ColumnDescriptor) -> String {
    let mut parts: Vec<&str> = column.path().parts().iter().map(|part| part.trim()).collect();
    let list = parts.iter().skip(1).position(|part| ["list", "bag", "array"].contains(part));
    if let Some(list) = list.filter(|_| column.max_rep_level() > 0) {
        parts.drain(list + 1..parts.len().min(list + 3));
    }
    parts.join(".")
}

impl Cells {
    pub fn new(column: &ColumnDescriptor, duration_unit_ns: Option<i64>) -> Self {
        let unit_ns = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1,
        };
        // Older files have only the converted type.
        let kind = match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(stamp)), _) => Kind::Instant { unit_ns: unit_ns(&stamp.unit) },
            (Some(LogicalType::Time(time)), _) => Kind::Duration { unit_ns: unit_ns(&time.unit) },
            (Some(LogicalType::Float16), _) => Kind::Half,
            (_, ConvertedType::TIMESTAMP_MILLIS) => Kind::Instant { unit_ns: 1_000_000 },
            (_, ConvertedType::TIMESTAMP_MICROS) => Kind::Instant { unit_ns: 1000 },
            (_, ConvertedType::DATE) => Kind::Instant { unit_ns: DAY_NS },
            (_, ConvertedType::TIME_MILLIS) => Kind::Duration { unit_ns: 1_000_000 },
            (_, ConvertedType::TIME_MICROS) => Kind::Duration { unit_ns: 1000 },
            (_, ConvertedType::DECIMAL) => Kind::Decimal { scale: column.type_scale() },
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Kind::Unsigned,
            _ => duration_unit_ns.map_or(Kind::Plain, |unit_ns| Kind::Duration { unit_ns: unit_ns.into() }),
        };
        let (value_level, item_level) = (column.max_def_level(), column.repeated_ancestor_def_level());
        Self { kind, value_level, item_level, level: 0, value: 0 }
    }

    pub fn rewind(&mut self) {
        (self.level, self.value) = (0, 0);
    }

    /// Appends the next row's cell: nothing for a null, and `[1, 2, 3]` for a list.
    pub fn push_next(&mut self, column: &Column, text: &mut String) {
        let is_list = !column.repetitions.is_empty()
            && column.definitions.get(self.level).is_some_and(|&level| level >= self.item_level);
        if !is_list {
            return self.push_item(column, text);
        }
        text.push('[');
        loop {
            if column.definitions.get(self.level) != Some(&self.value_level) {
                text.push_str("NaN");
            }
            self.push_item(column, text);
            if column.repetitions.get(self.level).is_none_or(|&level| level == 0) {
                return text.push(']');
            }
            text.push_str(", ");
        }
    }

    fn push_item(&mut self, column: &Column, text: &mut String) {
        let is_null = column.definitions.get(self.level).is_some_and(|&level| level != self.value_level);
        self.level += 1;
        if is_null || self.value >= column.value_count {
            return;
        }
        let index = self.value;
        self.value += 1;
        match (&column.values, self.kind) {
            (Values::Boolean(values), _) => text.push_str(if values[index] { "True" } else { "False" }),
            (Values::Float(values), _) => push_real(text, values[index]),
            (Values::Double(values), _) => push_real(text, values[index]),
            (Values::Int32(values), Kind::Unsigned) => self.push_integer(text, values[index].cast_unsigned().into()),
            (Values::Int64(values), Kind::Unsigned) => self.push_integer(text, values[index].cast_unsigned().into()),
            (Values::Int32(values), _) => self.push_integer(text, values[index].into()),
            (Values::Int64(values), _) => self.push_integer(text, values[index].into()),
            (Values::Int96(values), _) => {
                let [low, high, day] = std::array::from_fn(|word| i128::from(values[index].data()[word]));
                push_instant(text, (day - EPOCH_DAY) * DAY_NS + (high << 32 | low));
            }
            (Values::Bytes(values), _) => self.push_bytes(text, values[index].data()),
            (Values::Fixed(values), _) => self.push_bytes(text, values[index].data()),
        }
    }

    fn push_integer(&self, text: &mut String, value: i128) {
        let _ = match self.kind {
            Kind::Decimal { scale } => write!(text, "{value}e-{scale}"),
            Kind::Instant { unit_ns } => return push_instant(text, value.saturating_mul(unit_ns)),
            Kind::Duration { unit_ns } => {
                let (sign, all_ns) = (if value < 0 { "-" } else { "" }, value.saturating_mul(unit_ns).unsigned_abs());
                let (all_s, nanoseconds) = (all_ns / 1_000_000_000, all_ns % 1_000_000_000);
                write!(text, "{sign}{:02}:{:02}:{:02}.{nanoseconds:09}", all_s / 3600, all_s / 60 % 60, all_s % 60)
            }
            Kind::Plain | Kind::Unsigned | Kind::Half => write!(text, "{value}"),
        };
    }

    fn push_bytes(&self, text: &mut String, bytes: &[u8]) {
        match (self.kind, bytes) {
            (Kind::Half, &[low, high]) => push_real(text, half(u16::from_le_bytes([low, high]))),
            (Kind::Decimal { .. }, [first, ..]) => {
                // Two's complement, with the high byte first.
                let sign = -i128::from(first >> 7);
                match bytes.iter().try_fold(sign, |value, &byte| value.checked_mul(256)?.checked_add(byte.into())) {
                    Some(value) => self.push_integer(text, value),
                    None => text.push_str("inf"),
                }
            }
            _ => text.push_str(String::from_utf8_lossy(bytes).trim()),
        }
    }
}

fn push_real(text: &mut String, value: impl ryu::Float) {
    let mut buffer = ryu::Buffer::new();
    let digits = buffer.format(value);
    text.push_str(digits);
    // Beside a column of text with decimal commas, `1.234` would pass for thousands.
    if digits.as_bytes().iter().rev().nth(3) == Some(&b'.') && !digits.contains('e') {
        text.push('0');
    }
}

fn push_instant(text: &mut String, since_1970_ns: i128) {
    let is_in_range = (Timestamp::MIN.as_nanosecond()..=Timestamp::MAX.as_nanosecond()).contains(&since_1970_ns);
    let _ = match is_in_range.then(|| Timestamp::from_nanosecond(since_1970_ns)) {
        Some(Ok(instant)) => write!(text, "{instant}"),
        _ => write!(text, "inf"),
    };
}

fn half(bits: u16) -> f32 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 0x1f), f32::from(bits & 0x3ff));
    let size = match exponent {
        0 => libm::ldexpf(fraction, -24),
        0x1f => f32::NAN,
        _ => libm::ldexpf(1024.0 + fraction, exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}
