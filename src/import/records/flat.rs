//! A JSON value as headers and cells. Values stay text borrowed from the line, since a tree of
//! them takes over twenty times its size.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::import::pose::Fault;
use crate::import::report::Skip;
use crate::import::table::Cell;
use crate::model::limits::COLUMNS;
use crate::model::{Error, limits};

/// Nesting repeats a key in every header below it, so the longest is bounded.
const HEADER_BYTES: usize = 256;
/// A longer list is no vector.
const LIST_BYTES: usize = 1024;

type Each<'f, 'a> = &'f mut dyn FnMut(Option<Cow<'a, str>>, &'a str) -> Result<(), Fault>;

/// Counts lists and objects alike, before anything recurses into them.
pub fn check_nesting(json: &str) -> Result<(), Fault> {
    let mut bytes = json.bytes();
    let mut depth = 0usize;
    let mut is_quoted = false;
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\\' => drop(bytes.next()),
            b'[' | b'{' if !is_quoted && depth == limits::NESTING => {
                return Err(Fault::Fatal(Error::new(format!("the JSON nests deeper than the limit of {depth}"))));
            }
            b'[' | b'{' if !is_quoted => depth += 1,
            b']' | b'}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// Passes on each key and unparsed value of an object, or each item of a list.
pub fn each_member<'a>(json: &'a str, each: Each<'_, 'a>) -> Result<(), Fault> {
    let mut deserializer = serde_json::Deserializer::from_str(json);
    let outcome = deserializer.deserialize_any(Members(each));
    outcome.and_then(|outcome| deserializer.end().map(|()| outcome)).unwrap_or(Err(Fault::Skip(Skip::NotJson)))
}

struct Members<'f, 'a>(Each<'f, 'a>);

impl<'a> Visitor<'a> for Members<'_, 'a> {
    type Value = Result<(), Fault>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut outcome = Ok(());
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            outcome = outcome.and_then(|()| (self.0)(text_of(key.get()), value.get()));
        }
        Ok(outcome)
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut outcome = Ok(());
        while let Some(item) = list.next_element::<&RawValue>()? {
            outcome = outcome.and_then(|()| (self.0)(None, item.get()));
        }
        Ok(outcome)
    }
}

/// What a JSON string holds; `None` for any other value.
pub fn text_of(json: &str) -> Option<Cow<'_, str>> {
    let inner = json.strip_prefix('"')?.strip_suffix('"')?;
    let unescaped = inner.contains('\\').then(|| serde_json::from_str::<String>(json).ok()).flatten();
    Some(unescaped.map_or(inner.trim().into(), |text| text.trim().to_string().into()))
}

#[derive(Clone, Default)]
pub struct Flat<'a> {
    pub headers: Vec<String>,
    pub cells: Vec<Cell<'a>>,
}

impl<'a> Flat<'a> {
    /// Adds the member `key` of the object that has this header.
    pub fn add_member(&mut self, header: &str, key: &str, json: &'a str) -> Result<(), Fault> {
        let is_wrapper = ["pose", "transform", "header"].iter().any(|wrapper| key.eq_ignore_ascii_case(wrapper));
        let header = match header {
            _ if header.len() + key.len() >= HEADER_BYTES => return Ok(()),
            _ if is_wrapper && json.starts_with('{') => header.into(),
            // A whole pose that is null is lost.
            "" if is_wrapper && json == "null" && !key.eq_ignore_ascii_case("header") => "position".into(),
            "" => key.into(),
            _ => format!("{header}.{key}"),
        };
        self.add(header, json)
    }

    pub fn add(&mut self, header: String, json: &'a str) -> Result<(), Fault> {
        let cell = match json.as_bytes() {
            [b'{', ..] => {
                return each_member(json, &mut |key, value| self.add_member(&header, &key.unwrap_or_default(), value));
            }
            b"null" => "".into(),
            [b'[', ..] if json.len() > LIST_BYTES => "[...]".into(),
            // JSON has no NaN, so writers put null in its place. A space would suggest decimal commas.
            [b'[', ..] if json.contains([' ', '\t', '"', 'n']) => {
                json.replace("null", "nan").replace([' ', '\t', '"'], "").into()
            }
            _ => text_of(json).unwrap_or(json.into()),
        };
        if self.cells.len() == COLUMNS {
            return Err(Fault::Fatal(Error::new(format!("the line is above the limit of {COLUMNS} keys"))));
        }
        self.headers.push(header);
        self.cells.push(Cell::new(cell));
        Ok(())
    }

    /// Keeps the columns whose headers and cells pass.
    pub fn retain(&mut self, mut is_kept: impl FnMut(&str, &str) -> bool) {
        let pairs = std::mem::take(&mut self.headers).into_iter().zip(std::mem::take(&mut self.cells));
        (self.headers, self.cells) = pairs.filter(|(header, cell)| is_kept(header, cell)).unzip();
    }
}
