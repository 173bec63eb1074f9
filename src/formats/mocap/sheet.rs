//! Lines as rows of cells, with one separator and one decimal mark for the whole file.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::Read;

use csv::StringRecord;

use crate::import::lines::Line;
use crate::import::{Collector, DecimalMark, Lines};
use crate::model::text::excerpt;
use crate::model::{Error, Result, limits};

pub type Text<'a> = Lines<Box<dyn Read + 'a>>;

/// Stands for any run of white space.
pub const SPACES: u8 = b' ';
/// How far down a header may start, and how many rows show the decimal mark.
const JUDGED_LINES: usize = 100;
/// What programs write for a value that they do not have.
const ABSENT: [&str; 7] = ["", "nan", "-nan", "n/a", "#n/a", "na", "null"];

/// The separator that follows `keyword`, if one of the first lines starts with it.
pub fn separator_after(head: &[String], keyword: &str) -> Option<u8> {
    head.iter().take(JUDGED_LINES).find_map(|line| {
        let (start, rest) = line.trim_start_matches([' ', '"']).split_at_checked(keyword.len())?;
        if !start.eq_ignore_ascii_case(keyword) {
            return None;
        }
        match rest.trim_start_matches([' ', '"']).bytes().next()? {
            separator @ (b',' | b';' | b'\t' | b'|') => Some(separator),
            _ => rest.starts_with(' ').then_some(SPACES),
        }
    })
}

/// A number in a header, where a spreadsheet may have left either decimal mark.
pub fn loose_number(cell: &str) -> Option<f64> {
    cell.trim().replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite())
}

/// Splits one line at a time, so that a stray quote never swallows the next.
pub struct Splitter {
    separator: u8,
    reader: csv::Reader<VecDeque<u8>>,
}

impl Splitter {
    pub fn new(separator: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator);
        Self { separator, reader: builder.from_reader(VecDeque::new()) }
    }

    pub fn split(&mut self, line: &str, cells: &mut StringRecord) {
        cells.clear();
        if self.separator == SPACES {
            cells.extend(line.split_whitespace());
            return;
        }
        self.reader.get_mut().extend(line.as_bytes());
        self.reader.get_mut().push_back(b'\n');
        // A reader that has met the end of its input reads no more.
        if !self.reader.read_record(cells).unwrap_or(false) {
            *self = Self::new(self.separator);
        }
    }
}

/// A file at one of its rows.
pub struct Sheet<'a> {
    lines: Text<'a>,
    splitter: Splitter,
    decimal: DecimalMark,
    file: String,
    cells: StringRecord,
    line_number: u64,
    text: String,
    is_held: bool,
    /// How many rows of empty cells came just before this one.
    pub empty_rows: u64,
    /// A number that the file writes for a value that it does not have.
    pub missing: Option<f64>,
}

impl<'a> Sheet<'a> {
    pub fn new(mut lines: Text<'a>, separator: u8, collector: &Collector<'_>) -> Result<Self> {
        let mut splitter = Splitter::new(separator);
        let decimal = match collector.options.decimal {
            Some(mark) => mark,
            None => decimal_mark(lines.head()?, &mut splitter),
        };
        let (file, cells, text) = (collector.file.clone(), StringRecord::new(), String::new());
        Ok(Self {
            lines,
            splitter,
            decimal,
            file,
            cells,
            line_number: 0,
            text,
            is_held: false,
            empty_rows: 0,
            missing: None,
        })
    }

    /// Goes to the next row that holds anything and is no comment. Returns whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        if std::mem::take(&mut self.is_held) {
            return Ok(true);
        }
        self.empty_rows = 0;
        while let Some(line) = self.lines.next_line()? {
            if is_comment(line.text) {
                continue;
            }
            self.splitter.split(line.text, &mut self.cells);
            if self.cells.iter().all(|cell| cell.trim().is_empty()) {
                self.empty_rows += u64::from(self.cells.len() > 1);
                continue;
            }
            self.line_number = line.number;
            line.text.clone_into(&mut self.text);
            if self.cells.len() > limits::COLUMNS {
                return Err(self.error(format!("the row is above the limit of {} columns", limits::COLUMNS)));
            }
            return Ok(true);
        }
        self.cells.clear();
        Ok(false)
    }

    /// Goes to a row that the format requires.
    pub fn expect(&mut self, what: &str) -> Result<()> {
        if self.advance()? { Ok(()) } else { Err(self.error(format!("the file ends before {what}"))) }
    }

    /// Goes to the next row whose first cell is `keyword`.
    pub fn find(&mut self, keyword: &str) -> Result<()> {
        loop {
            self.expect(&format!("a row that starts with {keyword:?}"))?;
            if self.starts_with(keyword) {
                return Ok(());
            }
        }
    }

    /// Makes [`Self::advance`] stay at this row once.
    pub fn hold(&mut self) {
        self.is_held = true;
    }

    pub fn separator(&self) -> u8 {
        self.splitter.separator
    }

    /// How many cells the row has, empty ones included.
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// How many cells the row has, up to the last that holds anything.
    pub fn filled_width(&self) -> usize {
        (0..self.width()).rfind(|&index| !self.cell(index).is_empty()).map_or(0, |last| last + 1)
    }

    /// Empty past the end of the row.
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).unwrap_or_default().trim_matches(|c: char| c.is_whitespace() || c == '"')
    }

    pub fn row(&self) -> Row {
        Row((0..self.filled_width()).map(|index| self.cell(index).to_string()).collect())
    }

    pub fn starts_with(&self, keyword: &str) -> bool {
        self.cell(0).eq_ignore_ascii_case(keyword)
    }

    /// Whether the row starts with words, as a header or a note does.
    pub fn is_words(&self) -> bool {
        self.cell(0).starts_with(|c: char| !c.is_ascii_digit()) && self.number(0).is_err()
    }

    /// `None` for a value that is absent.
    pub fn number(&self, index: usize) -> Result<Option<f64>> {
        let cell = self.cell(index);
        match parse(cell, self.decimal) {
            Some(value) => Ok(Some(value).filter(|&value| !value.is_nan() && Some(value) != self.missing)),
            None if ABSENT.iter().any(|word| word.eq_ignore_ascii_case(cell)) => Ok(None),
            None => {
                let mark = if self.decimal == DecimalMark::Point { "point" } else { "comma" };
                let (column, cell) = (index + 1, excerpt(cell));
                Err(self.error(format!("column {column} holds {cell:?}, which is no number with a decimal {mark}")))
            }
        }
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

/// A row of a header.
#[derive(Default)]
pub struct Row(pub Vec<String>);

impl Row {
    /// Empty past the end of the row.
    pub fn cell(&self, index: usize) -> &str {
        self.0.get(index).map_or("", String::as_str)
    }

    pub fn index_of(&self, title: &str) -> Option<usize> {
        self.0.iter().position(|cell| cell.eq_ignore_ascii_case(title))
    }

    /// The cell after `key`.
    pub fn value_of(&self, key: &str) -> Option<&str> {
        self.index_of(key).map(|index| self.cell(index + 1))
    }
}

/// A spreadsheet's error in the first cell starts with `#` too.
fn is_comment(line: &str) -> bool {
    let errors = ["N/A", "DIV/0!", "VALUE!", "REF!", "NUM!", "NAME?"];
    line.trim_start().strip_prefix('#').is_some_and(|rest| !errors.iter().any(|error| rest.starts_with(error)))
}

/// The mark that comes last in most numbers. None of these programs groups thousands, so `1,234`
/// counts for the comma.
fn decimal_mark(head: &[String], splitter: &mut Splitter) -> DecimalMark {
    let (mut cells, mut points, mut commas) = (StringRecord::new(), 0, 0);
    let is_numeral = |text: &str| text.trim_start_matches([' ', '\t', '"', '-']).starts_with(char::is_numeric);
    for line in head.iter().filter(|line| is_numeral(line)).take(JUDGED_LINES) {
        splitter.split(line, &mut cells);
        for cell in cells.iter().filter(|cell| is_numeral(cell)) {
            match cell.bytes().rfind(|byte| matches!(byte, b'.' | b',')) {
                Some(b'.') => points += 1,
                Some(_) => commas += 1,
                None => {}
            }
        }
    }
    if commas > points { DecimalMark::Comma } else { DecimalMark::Point }
}

fn parse(cell: &str, decimal: DecimalMark) -> Option<f64> {
    let (mark, group) = if decimal == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    if let Some(value) = fast_float2::parse(cell).ok().filter(|_| !cell.contains(group)) {
        return Some(value);
    }
    if let Some(magnitude) = cell.strip_prefix('\u{2212}').filter(|rest| rest.starts_with(char::is_numeric)) {
        return parse(magnitude, decimal).map(|value| -value);
    }
    // A spreadsheet may have grouped the thousands, which only a decimal mark after them proves.
    let (whole, fraction) = cell.split_once(mark)?;
    let groups: Vec<&str> = whole.split([group, ' ', '\u{a0}', '\u{202f}', '\'']).collect();
    if groups[1..].iter().any(|digits| digits.len() != 3) {
        return None;
    }
    fast_float2::parse(format!("{}.{fraction}", groups.concat())).ok()
}
