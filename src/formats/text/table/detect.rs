//! Finds a table's separator and title row among its first lines.

use std::borrow::Cow;

use super::object::vector;
use super::split::{SEPARATORS, split};
use super::titles::{Field, Title, Unit};
use super::wide;
use crate::formats::text::ReadOptions;
use crate::formats::text::number::Written;
use crate::model::{Error, Result};

/// How far down a title row may be, in lines that are not blank.
const TITLE_LINES: usize = 100;
/// Enough of a line to tell what it is.
const JUDGED_CELLS: usize = 500;
const TUM_TITLES: [&str; 8] = ["timestamp", "tx", "ty", "tz", "qx", "qy", "qz", "qw"];

/// How a table is laid out on its lines.
#[derive(Debug, Clone, PartialEq)]
pub struct Shape {
    pub separator: u8,
    pub titles: Vec<String>,
    /// The line that the titles are on, or else the first row.
    pub title_line: u64,
    /// Up to here, no line is a row.
    pub skipped_lines: u64,
}

pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('#') || line.starts_with("//")
}

/// Empty rows, as spreadsheets save them, are separators alone.
pub fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '|' | '"'))
}

fn is_value(cell: &str) -> bool {
    Written::read(cell).is_some() || vector(cell).is_some()
}

impl Shape {
    /// `None` if these first lines are not those of a table.
    pub fn detect(head: &[String], options: &ReadOptions) -> Option<Self> {
        let lines: Vec<(u64, &str)> =
            (1..).zip(head.iter().map(String::as_str)).filter(|(_, line)| !is_blank(line)).collect();
        let mut best: Option<((bool, usize), Self)> = None;
        for (index, &(number, line)) in lines.iter().enumerate().take(TITLE_LINES) {
            let below: Vec<_> =
                lines[index + 1..].iter().filter(|(_, line)| !is_comment(line)).take(2).copied().collect();
            for separator in SEPARATORS {
                if let Some((score, shape)) = Self::titled(number, line, &below, separator, options)
                    && best.as_ref().is_none_or(|(best, _)| score > *best)
                {
                    best = Some((score, shape));
                }
            }
            // Below a row of values there are no more titles to find.
            if best.as_ref().is_some_and(|((fits, known), _)| *fits && *known >= 3 && !is_comment(line)) {
                break;
            }
        }
        best.map(|(_, shape)| shape).or_else(|| Self::untitled(&lines, options))
    }

    /// With a score: whether the row below fits the titles, and how many of them are known.
    fn titled(
        number: u64,
        line: &str,
        below: &[(u64, &str)],
        separator: u8,
        options: &ReadOptions,
    ) -> Option<((bool, usize), Self)> {
        let line = line.trim_start_matches(['#', '/']);
        if separator != b' ' && !line.as_bytes().contains(&separator) {
            return None;
        }
        let mut titles = titles_in(split(line, separator)?, separator);
        if titles.iter().take(JUDGED_CELLS).any(|title| is_value(title)) {
            return None;
        }
        let fields: Vec<Field> = titles.iter().take(JUDGED_CELLS).filter_map(|title| field_of(title)).collect();
        let mentioned = titles.iter().filter(|title| options.columns.mentions(title)).count();
        if mentioned == 0 && fields.iter().all(|field| field.group().is_none()) {
            return None;
        }
        let mut rows = below.iter().filter_map(|&(number, line)| Some((number, split(line, separator)?))).peekable();
        let units = rows.next_if(|(_, cells)| is_unit_row(cells));
        for (title, unit) in titles.iter_mut().zip(units.iter().flat_map(|(_, cells)| cells)) {
            let with_unit = format!("{title} {unit}");
            if Unit::read(unit).is_some() && field_of(&with_unit).is_some() {
                *title = with_unit;
            }
        }
        let components = fields.iter().filter(|field| matches!(field, Field::Component(..))).count();
        let has_vector = fields.iter().any(|field| matches!(field, Field::Vector(_)));
        let row = rows.next().map(|(_, cells)| cells);
        let fits = row.as_ref().is_some_and(|row| row.len() == titles.len() && row.iter().any(|cell| is_value(cell)));
        // A sentence may well hold the word "position".
        let is_prose = separator == b' ' && !fits && fields.len() * 2 <= titles.len().min(JUDGED_CELLS);
        if is_prose || (components < 2 && mentioned == 0 && !(has_vector && fits && fields.len() > 1)) {
            return None;
        }
        let skipped_lines = units.map_or(number, |(number, _)| number);
        Some(((fits, fields.len() + mentioned), Self { separator, titles, title_line: number, skipped_lines }))
    }

    /// A TUM trajectory, or a table that `--columns` describes by number.
    fn untitled(lines: &[(u64, &str)], options: &ReadOptions) -> Option<Self> {
        let is_numbered = options.columns.is_by_number();
        if !is_numbered && !options.columns.is_empty() {
            return None;
        }
        let separators: &[u8] = if is_numbered { &SEPARATORS } else { b" " };
        let mut rows = lines.iter().filter(|(_, line)| !is_comment(line)).take(TITLE_LINES);
        rows.find_map(|&(number, line)| {
            separators.iter().find_map(|&separator| {
                let cells = split(line, separator)?;
                let values = || cells.iter().take(JUDGED_CELLS).filter(|cell| is_value(cell)).count();
                let titles = match cells.len() {
                    count @ 2.. if is_numbered && values() * 2 >= count.min(JUDGED_CELLS) => {
                        (1..=count).map(|number| format!("column {number}")).collect()
                    }
                    8 if !is_numbered && values() == 8 => TUM_TITLES.map(String::from).into(),
                    _ => return None,
                };
                Some(Self { separator, titles, title_line: number, skipped_lines: number - 1 })
            })
        })
    }

    /// Whether a row is titles again, as where files were joined. Other titles are an error,
    /// since the rows below them would be misread.
    pub fn is_repeated_in(&self, cells: &[Cow<'_, str>]) -> Result<bool> {
        if cells.iter().any(|cell| is_numeral(cell)) {
            return Ok(false);
        }
        let again = titles_in(cells.to_vec(), self.separator);
        // A row of units may have been added to ours.
        let is_same = |(new, old): (&String, &String)| {
            new.eq_ignore_ascii_case(old) || old.rsplit_once(' ').is_some_and(|(old, _)| new.eq_ignore_ascii_case(old))
        };
        if again.iter().zip(&self.titles).all(is_same) {
            return Ok(true);
        }
        let is_of_pose = |title: &&String| field_of(title).and_then(Field::group).is_some();
        if again.iter().take(JUDGED_CELLS).filter(is_of_pose).count() > 1 {
            return Err(Error::new(format!("these titles are not those of line {}", self.title_line))
                .with_help("save each table in a file of its own, and name them all to merge them"));
        }
        Ok(false)
    }
}

/// Quicker than [`is_value`], and true of some cell in nearly every row of values.
fn is_numeral(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',' | b'-' | b':'))
}

fn field_of(title: &str) -> Option<Field> {
    Title::read(title).or_else(|| wide::split(title).map(|(_, title, _)| title)).map(|title| title.field)
}

fn is_unit_row(cells: &[Cow<'_, str>]) -> bool {
    cells.iter().any(|cell| Unit::read(cell).is_some()) && !cells.iter().any(|cell| is_value(cell))
}

/// Between spaces, `x [mm]` is still one title.
fn titles_in(cells: Vec<Cow<'_, str>>, separator: u8) -> Vec<String> {
    let mut titles: Vec<String> = Vec::new();
    for cell in cells {
        match titles.last_mut() {
            Some(title) if separator == b' ' && cell.starts_with(['[', '(']) => title.extend([" ", &cell]),
            _ => titles.push(cell.into_owned()),
        }
    }
    titles
}
