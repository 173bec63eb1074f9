//! Cuts a file into lines, with any line end, in bounded memory.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use encoding_rs::Encoding;

use super::TextEncoding;
use super::number::is_cut;
use crate::io::text::TextReader;
use crate::model::{Error, Result, limits};

/// Kept behind the current line, to compare a last line with those above it.
const KEPT_BYTES: usize = 32 << 10;
/// Enough lines to get past a title and see how a table writes its numbers.
pub const HEAD_LINES: usize = 500;
/// A log has other lines between its poses, and may print some of those seldom.
const SAMPLE_LINES: usize = 5000;
pub const SAMPLE_BYTES: usize = 2 << 20;

/// A line without its end.
#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    /// Counted from 1.
    pub number: u64,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn place(self, file: &str) -> String {
        format!("{file}:{}", self.number)
    }
}

/// What is learnt of a file only as it is read.
#[derive(Default)]
pub struct Findings {
    /// Unset for ASCII.
    pub encoding: OnceLock<&'static Encoding>,
    /// The number of a last line that has no end.
    pub unended_line: OnceLock<u64>,
    /// Its text, if it seems to stop inside a value. Then it is left out.
    pub cut_text: OnceLock<String>,
}

pub struct Lines<R> {
    reader: TextReader<R>,
    findings: Arc<Findings>,
    name: String,
    is_ended: bool,
    /// Text, so that it is checked once and not line by line.
    buffer: String,
    /// Where the next line starts in `buffer`, and how far it is known to have no end.
    start: usize,
    searched: usize,
    follows_return: bool,
    /// Lines that were looked at ahead of their turn.
    ahead: VecDeque<String>,
    current: String,
    number: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R, name: &str) -> Self {
        Self {
            reader: TextReader::new(input),
            findings: Arc::default(),
            name: name.into(),
            is_ended: false,
            buffer: String::new(),
            start: 0,
            searched: 0,
            follows_return: false,
            ahead: VecDeque::new(),
            current: String::new(),
            number: 0,
        }
    }

    /// For a file still being written, in which a line without its end is not yet a line.
    pub fn growing(input: R, name: &str) -> Self {
        let mut lines = Self::new(input, name);
        lines.reader.is_growing = true;
        lines
    }

    pub fn with_encoding(mut self, encoding: Option<TextEncoding>) -> Self {
        self.reader.encoding = encoding.map(|TextEncoding(encoding)| encoding);
        self
    }

    pub fn findings(&self) -> Arc<Findings> {
        self.findings.clone()
    }

    pub fn is_ended(&self) -> bool {
        self.is_ended
    }

    /// The next lines, which [`Self::next_line`] will still yield.
    pub fn head(&mut self) -> Result<&[String]> {
        self.look_ahead(HEAD_LINES)
    }

    /// Makes the latest line the next one again.
    pub fn take_back(&mut self, latest: String) {
        self.ahead.push_front(latest);
        self.number -= 1;
    }

    /// Takes back the latest line, and shows it with those after it.
    pub fn sample_from(&mut self, latest: String) -> Result<&[String]> {
        self.take_back(latest);
        self.look_ahead(SAMPLE_LINES)
    }

    fn look_ahead(&mut self, count: usize) -> Result<&[String]> {
        let mut bytes: usize = self.ahead.iter().map(String::len).sum();
        while self.ahead.len() < count && (bytes < SAMPLE_BYTES || self.ahead.len() < 3) {
            let Some(range) = self.find_line()? else { break };
            bytes += range.len();
            self.ahead.push_back(text_of(&self.buffer[range]).into());
        }
        Ok(self.ahead.make_contiguous())
    }

    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        let text = if let Some(text) = self.ahead.pop_front() {
            self.current = text;
            &self.current
        } else {
            let Some(range) = self.find_line()? else { return Ok(None) };
            text_of(&self.buffer[range])
        };
        self.number += 1;
        Ok(Some(Line { number: self.number, text }))
    }

    fn find_line(&mut self) -> Result<Option<Range<usize>>> {
        loop {
            if self.follows_return && self.start < self.buffer.len() {
                self.follows_return = false;
                self.start += usize::from(self.buffer.as_bytes()[self.start] == b'\n');
                self.searched = self.start;
            }
            if let Some(offset) = memchr::memchr2(b'\n', b'\r', &self.buffer.as_bytes()[self.searched..]) {
                let line = self.start..self.searched + offset;
                self.follows_return = self.buffer.as_bytes()[line.end] == b'\r';
                self.start = line.end + 1;
                self.searched = self.start;
                return Ok(Some(line));
            }
            self.searched = self.buffer.len();
            let number = self.number + self.ahead.len() as u64 + 1;
            if self.buffer.len() - self.start > limits::TEXT_LINE_BYTES {
                let cause = format!("the line is above the limit of {} MiB", limits::TEXT_LINE_BYTES >> 20);
                return Err(Error::new(cause).at(format!("{}:{number}", self.name)));
            }
            match self.fill() {
                Err(error) if !self.reader.is_growing || error.kind() != io::ErrorKind::WouldBlock => {
                    return Err(Error::from(error).at(&self.name));
                }
                _ if self.searched < self.buffer.len() => {}
                _ if self.reader.is_growing || self.start == self.buffer.len() => return Ok(None),
                _ => {
                    let (above, last) = self.buffer.as_bytes().split_at(self.start);
                    self.findings.unended_line.get_or_init(|| number);
                    if is_cut(last, above) {
                        self.findings.cut_text.get_or_init(|| self.buffer[self.start..].into());
                        self.start = self.buffer.len();
                        return Ok(None);
                    }
                    self.buffer.push('\n');
                }
            }
        }
    }

    fn fill(&mut self) -> io::Result<()> {
        let dropped = self.buffer.floor_char_boundary(self.start.saturating_sub(KEPT_BYTES));
        self.buffer.drain(..dropped);
        self.start -= dropped;
        self.searched -= dropped;
        let is_ended = self.reader.read_into(&mut self.buffer);
        if let Some(encoding) = self.reader.encoding {
            self.findings.encoding.get_or_init(|| encoding);
        }
        self.is_ended = is_ended?;
        Ok(())
    }
}

/// Joined files have a byte order mark at each join.
fn text_of(line: &str) -> &str {
    line.strip_prefix('\u{feff}').unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::text::READ_BYTES;

    fn all(mut lines: Lines<impl Read>) -> Vec<String> {
        std::iter::from_fn(|| lines.next_line().unwrap().map(|line| line.text.to_string())).collect()
    }

    #[test]
    fn every_encoding_and_line_end_gives_the_same_lines() {
        let text = "aé\r\n\rb\nc";
        let utf16 = |bytes: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        let marked = format!("\u{feff}{text}");
        for saved in [
            text.into(),
            marked.clone().into(),
            b"a\xe9\r\n\rb\nc".to_vec(),
            utf16(u16::to_le_bytes, &marked),
            utf16(u16::to_be_bytes, text),
        ] {
            assert_eq!(all(Lines::new(&saved[..], "")), ["aé", "", "b", "c"]);
        }
        assert_eq!(all(Lines::new(&b"a\nb"[..], "")), ["a", "b"]);
    }

    #[test]
    fn a_line_end_or_a_character_may_be_split_between_two_reads() {
        let long = "x".repeat(READ_BYTES - 1);
        assert_eq!(all(Lines::new(format!("{long}\r\nb").as_bytes(), "")), [&long, "b"]);
        let marked = format!("\u{feff}{}", "é🦀".repeat(READ_BYTES / 2));
        assert!(all(Lines::new(marked.as_bytes(), "")) == [&marked[3..]]);
        let wide = format!("{}🦀", &long[..long.len() / 2]);
        let saved: Vec<u8> = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(all(Lines::new(&saved[..], "")), [wide]);
    }

    #[test]
    fn a_growing_file_keeps_its_unfinished_line() {
        assert_eq!(all(Lines::growing(&b"whole\nhal"[..], "")), ["whole"]);
    }

    #[test]
    fn an_endless_line_is_refused() {
        let error = Lines::new(io::repeat(b'x'), "big.log").next_line().unwrap_err();
        assert_eq!(error.message(), "big.log:1: the line is above the limit of 16 MiB");
    }
}
