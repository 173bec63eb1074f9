//! JSON text to a value, refusing what `serde_json` would let by: a repeated key, deep nesting.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::model::{Error, Result, limits};

/// Parses a whole text. An error starts with `name:line:column`.
pub fn parse(text: &str, name: &str) -> Result<Value> {
    if text.trim().is_empty() {
        return Err(Error::new("the file is empty").at(name).with_help(START_HELP));
    } else if !text.trim_start().starts_with(['{', '/', '#']) {
        return Err(Error::new("this is not a scenario, which is one JSON object").at(name).with_help(START_HELP));
    }
    value(text).map_err(|error| explain(&error, text).at(format!("{name}:{}:{}", error.line(), error.column())))
}

/// Parses any one value.
pub fn value(text: &str) -> serde_json::Result<Value> {
    let mut reader = serde_json::Deserializer::from_str(text);
    Strict { depth: 0 }.deserialize(&mut reader).and_then(|value| reader.end().map(|()| value))
}

const START_HELP: &str = "`posetape scenarios wander` prints one to start from";

fn explain(error: &serde_json::Error, text: &str) -> Error {
    let whole = error.to_string();
    let explained = Error::new(whole.rsplit_once(" at line ").map_or(&*whole, |(cause, _)| cause));
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let found = line.get(line.floor_char_boundary(error.column().saturating_sub(1))..).unwrap_or_default();
    match found.chars().next() {
        _ if error.is_eof() => explained.with_help("the file ends too early: it is cut short, or a bracket is missing"),
        _ if ["NaN", "Infinity"].iter().any(|word| found.starts_with(word)) => {
            explained.with_help("a number must be finite")
        }
        Some('/' | '#') => explained.with_help("JSON has no comments; use a \"description\" field"),
        Some('\'' | '“' | '”' | '«') => explained.with_help("JSON text goes between straight double quotes"),
        Some(other) if !other.is_ascii_graphic() => {
            explained.with_help(format!("remove the character U+{:04X} here", u32::from(other)))
        }
        _ => explained,
    }
}

#[derive(Clone, Copy)]
struct Strict {
    depth: usize,
}

impl Strict {
    fn inside<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == limits::NESTING {
            return Err(E::custom(format!("nested deeper than the limit of {}", limits::NESTING)));
        }
        Ok(Self { depth: self.depth + 1 })
    }
}

impl<'de> DeserializeSeed<'de> for Strict {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

macro_rules! plain_values {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Strict {
    type Value = Value;

    plain_values!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_str: &str);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    /// Many programs write the whole number 5 as 5.0.
    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        let is_whole = value.fract() == 0.0 && value.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64;
        Ok(if is_whole { (value as i64).into() } else { value.into() })
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let inside = self.inside()?;
        std::iter::from_fn(|| list.next_element_seed(inside).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let (inside, mut fields) = (self.inside()?, Map::new());
        while let Some(key) = entries.next_key::<String>()? {
            if fields.contains_key(&key) {
                return Err(de::Error::custom(format!("the field {key:?} is given twice")));
            }
            fields.insert(key, entries.next_value_seed(inside)?);
        }
        Ok(fields.into())
    }
}
