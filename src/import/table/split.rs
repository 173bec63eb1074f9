//! Cuts a line into cells.
//!
//! The csv crate would misread three things that people's tables hold: runs of spaces as one
//! separator, a quote after padding (`a, "b,c"`), and a vector such as `(1, 2, 3)` that Unity
//! printed into a row without quotes.

use std::borrow::Cow;
use std::ops::Deref;
use std::str::FromStr;

use crate::import::number;
use crate::model::Error;
use crate::model::limits::COLUMNS;

const LONGEST_VECTOR: usize = 400;

/// What stands between a row's cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Separator {
    pub name: &'static str,
    text: &'static str,
}

impl Separator {
    pub const SEMICOLON: Self = Self { name: "semicolon", text: ";" };
    pub const COMMA: Self = Self { name: "comma", text: "," };
    /// Any run of spaces and tabs.
    pub const SPACE: Self = Self { name: "space", text: " " };
    /// Between numbers with decimal commas, as Unity prints them.
    pub const COMMA_SPACE: Self = Self { name: "comma-space", text: ", " };
    /// In the order that they are tried.
    pub const ALL: [Self; 6] = [
        Self { name: "tab", text: "\t" },
        Self::SEMICOLON,
        Self::COMMA,
        Self::COMMA_SPACE,
        Self { name: "bar", text: "|" },
        Self::SPACE,
    ];

    /// The trimmed cells; `None` if a quote is left open, for the next line to close. Past
    /// [`COLUMNS`], the rest of the line is one cell.
    pub fn split(self, line: &str) -> Option<Vec<Cell<'_>>> {
        let (is_space, mark) = (self == Self::SPACE, self.text.as_bytes()[0]);
        let is_padding = |c: char| c.is_whitespace() && (is_space || c != char::from(mark));
        let end_of = |text: &str| match self.text.len() {
            _ if is_space => memchr::memchr2(b' ', b'\t', text.as_bytes()),
            1 => text.bytes().position(|byte| byte == mark),
            _ => text.find(self.text),
        };
        let mut cells = Vec::with_capacity((line.len() / 6).min(COLUMNS));
        let mut rest = line.trim_end_matches(is_padding);
        loop {
            if self.text.len() == 1 {
                rest = take_numbers(rest, mark, &mut cells);
            }
            rest = rest.trim_start_matches(is_padding);
            let (quoted, from) = match rest.as_bytes() {
                _ if cells.len() == COLUMNS => (None, rest.len()),
                [b'"', ..] => unquote(rest).map(|(text, length)| (Some(text), length))?,
                [b'(' | b'[', ..] | [b'V' | b'R', b'(', ..] => {
                    let close = rest.bytes().take(LONGEST_VECTOR).position(|byte| byte == b')' || byte == b']');
                    (None, close.unwrap_or(0))
                }
                _ => (None, 0),
            };
            let end = end_of(&rest[from..]).map(|offset| from + offset);
            let length = end.unwrap_or(rest.len());
            let quoted = quoted.filter(|_| rest[from..length].trim().is_empty());
            let text = quoted.unwrap_or_else(|| rest[..length].trim_end().into());
            cells.push(Cell::parsed(text));
            match end {
                Some(end) => rest = &rest[end + self.text.len()..],
                None => return Some(cells),
            }
        }
    }
}

/// Nearly every cell is a plain number, whose end is found by parsing it. Returns what follows them.
#[inline(never)]
fn take_numbers<'a>(mut rest: &'a str, mark: u8, cells: &mut Vec<Cell<'a>>) -> &'a str {
    while cells.len() < COLUMNS
        && let Some((number, length)) = number::short(rest.as_bytes()).or_else(|| fast_float2::parse_partial(rest).ok())
        && rest.as_bytes().get(length) == Some(&mark)
    {
        cells.push(Cell { text: rest[..length].into(), number });
        rest = &rest[length + 1..];
    }
    rest
}

impl FromStr for Separator {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|known| known.text == text || known.name.eq_ignore_ascii_case(text));
        found.ok_or_else(|| Error::new(format!("expected one of {}", Self::ALL.map(|known| known.name).join(", "))))
    }
}

#[derive(Debug, Clone)]
pub struct Cell<'a> {
    text: Cow<'a, str>,
    /// As C would read the text; NaN if that is not known.
    pub number: f64,
}

impl<'a> Cell<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), number: f64::NAN }
    }

    pub fn parsed(text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        Self { number: fast_float2::parse(&*text).unwrap_or(f64::NAN), text }
    }
}

impl Deref for Cell<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.text
    }
}

/// The items of `1, 2, 3`, `1,2,3`, `1; 2; 3` or `1 2 3`. Where a space follows each comma that
/// separates, any other comma is a decimal one.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    let between = [";", ", ", " ,", " "].into_iter().find(|between| list.trim().contains(between)).unwrap_or(",");
    list.split(between).map(str::trim).filter(move |item| !item.is_empty() || between != " ")
}

/// Gives each value of a cell such as `(1, 2, 3)` a cell of its own.
pub fn spread(cells: Vec<Cell<'_>>) -> Vec<Cell<'_>> {
    let mut spread = Vec::new();
    for cell in cells {
        match cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).filter(|list| list.len() < LONGEST_VECTOR)
        {
            Some(list) => spread.extend(items(list).map(|item| Cell::new(item.to_string()))),
            None => spread.push(cell),
        }
    }
    spread
}

/// The text between the quotes that `text` starts with, and their length in all.
fn unquote(text: &str) -> Option<(Cow<'_, str>, usize)> {
    let (mut end, mut has_doubled) = (1, false);
    loop {
        end += text[end..].find('"')?;
        if !text[end + 1..].starts_with('"') {
            let inner = text[1..end].trim();
            return Some((if has_doubled { inner.replace("\"\"", "\"").into() } else { inner.into() }, end + 1));
        }
        (end, has_doubled) = (end + 2, true);
    }
}
