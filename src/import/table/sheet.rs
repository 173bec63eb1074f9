//! Steps through the rows of an export, whose header only its own reader understands.

use std::fmt::Display;
use std::io::Read;
use std::sync::Arc;

use super::{Cell, SAMPLED_CELLS, Separator};
use crate::import::Collector;
use crate::import::lines::{Findings, Line, Lines};
use crate::import::number::Numbers;
use crate::model::{Error, Result, limits};

pub type Text<'a> = Lines<Box<dyn Read + 'a>>;

/// A file at one of its rows.
pub struct Sheet<'a> {
    lines: Text<'a>,
    pub separator: Separator,
    file: String,
    pub row: Row,
    /// How many cells the row has, empty ones at its end included.
    pub width: usize,
    /// A number that the file writes for a value that it does not have.
    pub missing: Option<f64>,
    line_number: u64,
    text: String,
}

impl<'a> Sheet<'a> {
    /// `separator` is the one that the header shows; `--separator` overrides it.
    pub fn new(lines: Text<'a>, separator: Separator, collector: &Collector<'_>) -> Self {
        let separator = collector.options.separator.unwrap_or(separator);
        let file = collector.file.clone();
        Self {
            lines,
            separator,
            file,
            row: Row::default(),
            width: 0,
            missing: None,
            line_number: 0,
            text: String::new(),
        }
    }

    /// Passes on each row that holds anything and is no comment, with the count of empty rows just before
    /// it, and stops at the first for which `is_last` holds. Returns whether there is one.
    pub fn read_until(&mut self, mut is_last: impl FnMut(&[Cell<'_>], Line<'_>, u64) -> Result<bool>) -> Result<bool> {
        let mut empty_rows = 0;
        while let Some(line) = self.lines.next_line()? {
            if is_comment(line.text) {
                continue;
            }
            // A stray quote ends with its line, so that it never swallows the next.
            let closed;
            let mut cells = match self.separator.split(line.text) {
                Some(cells) => cells,
                None => {
                    closed = format!("{}\"", line.text);
                    self.separator.split(&closed).unwrap_or_default()
                }
            };
            if cells.iter().all(Cell::is_empty) {
                empty_rows += u64::from(cells.len() > 1);
                continue;
            }
            if self.missing.is_some() {
                cells
                    .iter_mut()
                    .filter(|cell| cell.in_any_style() == self.missing)
                    .for_each(|cell| *cell = Cell::new("n/a"));
            }
            self.line_number = line.number;
            if cells.len() > limits::COLUMNS {
                let cause = format!("the row is above the limit of {} columns", limits::COLUMNS);
                return Err(Error::new(cause).at(line.place(&self.file)));
            } else if is_last(&cells, line, std::mem::take(&mut empty_rows))? {
                self.row = Row(filled(&cells).iter().map(|cell| cell.to_string()).collect());
                self.width = cells.len();
                line.text.clone_into(&mut self.text);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes to the next row. Returns whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.read_until(|_, _, _| Ok(true))
    }

    /// Goes to a row that the format requires.
    pub fn expect(&mut self, what: &str) -> Result<()> {
        if self.advance()? { Ok(()) } else { Err(self.error(format!("the file ends before {what}"))) }
    }

    /// Makes this row the next one again.
    pub fn hold(&mut self) {
        self.lines.take_back(self.text.clone());
    }

    /// Decides how numbers are written, from the rows that come next.
    pub fn numbers(&mut self, collector: &mut Collector<'_>) -> Result<Numbers> {
        let lines = self.lines.head()?.iter().filter(|line| !is_comment(line));
        let rows = lines.filter_map(|line| self.separator.split(line)).filter(|cells| !is_words(&cells[0]));
        let sample: Vec<Cell<'_>> = rows.flatten().filter(|cell| !cell.is_empty()).take(SAMPLED_CELLS).collect();
        let texts = sample.iter().map(|cell| &**cell);
        let numbers = Numbers::sniff(texts, self.separator.setting(), collector.options.decimal);
        self.separator.note(&mut collector.report);
        collector.report.note_detail("numbers", numbers.describe());
        Ok(numbers)
    }

    pub fn findings(&self) -> Arc<Findings> {
        self.lines.findings()
    }

    pub fn line(&self) -> Line<'_> {
        Line { number: self.line_number, text: &self.text }
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.line_number.max(1))
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(cause).at(self.place())
    }
}

/// A row of a header, up to the last cell that holds anything.
#[derive(Clone, Default)]
pub struct Row(pub Vec<String>);

impl Row {
    /// Empty past the end of the row.
    pub fn cell(&self, index: usize) -> &str {
        self.0.get(index).map_or("", String::as_str)
    }

    pub fn width(&self) -> usize {
        self.0.len()
    }

    pub fn starts_with(&self, keyword: &str) -> bool {
        self.cell(0).eq_ignore_ascii_case(keyword)
    }

    pub fn is_words(&self) -> bool {
        is_words(&Cell::new(self.cell(0)))
    }

    pub fn index_of(&self, title: &str) -> Option<usize> {
        self.0.iter().position(|cell| cell.eq_ignore_ascii_case(title))
    }

    /// The cell after `key`.
    pub fn value_of(&self, key: &str) -> Option<&str> {
        self.index_of(key).map(|index| self.cell(index + 1))
    }
}

/// Up to the last cell that holds anything.
pub fn filled<'a, 'b>(cells: &'a [Cell<'b>]) -> &'a [Cell<'b>] {
    &cells[..cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)]
}

/// Whether a row that starts with this cell is a header or a note.
pub fn is_words(first: &Cell<'_>) -> bool {
    !first.starts_with(|c: char| c.is_ascii_digit()) && !first.is_absent() && first.in_any_style().is_none()
}

/// A spreadsheet's error in the first cell starts with `#` too.
fn is_comment(line: &str) -> bool {
    let errors = ["N/A", "DIV/0!", "VALUE!", "REF!", "NUM!", "NAME?"];
    line.trim_start().strip_prefix('#').is_some_and(|rest| !errors.iter().any(|error| rest.starts_with(error)))
}
