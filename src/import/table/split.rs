//! Cuts a line into cells.
//!
//! The csv crate would misread three things that people's tables hold: runs of spaces as one
//! separator, a quote after padding (`a, "b,c"`), and a vector such as `(1, 2, 3)` that Unity
//! printed into a row without quotes.

use std::borrow::Cow;
use std::str::FromStr;

use super::{Cell, Content};
use crate::import::Report;
use crate::import::number::Setting;
use crate::model::Error;
use crate::model::limits::COLUMNS;

const LONGEST_VECTOR: usize = 400;

/// What stands between a row's cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Separator {
    pub name: &'static str,
    pub text: &'static str,
}

impl Separator {
    pub const TAB: Self = Self { name: "tab", text: "\t" };
    pub const BAR: Self = Self { name: "bar", text: "|" };
    pub const SEMICOLON: Self = Self { name: "semicolon", text: ";" };
    pub const COMMA: Self = Self { name: "comma", text: "," };
    /// Any run of spaces and tabs.
    pub const SPACE: Self = Self { name: "space", text: " " };
    /// Between numbers with decimal commas, as Unity prints them.
    pub const COMMA_SPACE: Self = Self { name: "comma-space", text: ", " };
    /// In the order that they are tried.
    pub const ALL: [Self; 6] = [Self::TAB, Self::SEMICOLON, Self::COMMA, Self::COMMA_SPACE, Self::BAR, Self::SPACE];
    /// Those that are one visible character or a tab, as in a tracker's header.
    pub const MARKS: [Self; 4] = [Self::COMMA, Self::SEMICOLON, Self::TAB, Self::BAR];

    pub(super) fn setting(self) -> Setting {
        if self == Self::SEMICOLON { Setting::Semicolons } else { Setting::Table }
    }

    pub(super) fn note(self, report: &mut Report) {
        report.note_detail("separator", format!("{} (--separator)", self.name));
    }

    /// The trimmed cells; `None` if a quote is left open, for the next line to close. Past
    /// [`COLUMNS`], the rest of the line is one cell.
    pub fn split(self, line: &str) -> Option<Vec<Cell<'_>>> {
        let is_space = self == Self::SPACE;
        let mark = self.text.as_bytes()[0];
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
            let text = match quoted {
                Some(text) if rest[from..length].trim().is_empty() => text,
                _ => rest[..length].trim_end().into(),
            };
            cells.push(Content::Text(text).into());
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
        && let Ok((number, length)) = fast_float2::parse_partial(rest)
        && rest.as_bytes().get(length) == Some(&mark)
    {
        cells.push(Cell::parsed(&rest[..length], number));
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
    let mut end = 1;
    loop {
        end += text[end..].find('"')?;
        if !text[end + 1..].starts_with('"') {
            let inner = text[1..end].trim();
            let inner = if inner.contains('"') { inner.replace("\"\"", "\"").into() } else { inner.into() };
            return Some((inner, end + 1));
        }
        end += 2;
    }
}
