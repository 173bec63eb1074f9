//! Lines from bytes, in one encoding and with any line end, in bounded memory.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, Chain, Cursor, Read};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::TextEncoding;
use super::number::is_cut;
use crate::model::text::encoding_of;
use crate::model::{Error, Result, limits};

const READ_BYTES: usize = 256 << 10;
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
    /// The number of a last line that seems to stop inside a value.
    pub cut_line: OnceLock<u64>,
}

/// The bytes that decided the encoding, and then the rest.
type Decoded<R> = DecodeReaderBytes<Chain<Cursor<Vec<u8>>, R>, Vec<u8>>;

pub struct Lines<R> {
    /// The input until its encoding is decided, with what has been read of it and not passed on.
    plain: Option<(R, Vec<u8>)>,
    decoded: Option<Decoded<R>>,
    findings: Arc<Findings>,
    name: String,
    /// More may be written, so a line without its end is not yet a line.
    is_growing: bool,
    is_ended: bool,
    buffer: Vec<u8>,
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
            plain: Some((input, Vec::new())),
            decoded: None,
            findings: Arc::default(),
            name: name.into(),
            is_growing: false,
            is_ended: false,
            buffer: Vec::new(),
            start: 0,
            searched: 0,
            follows_return: false,
            ahead: VecDeque::new(),
            current: String::new(),
            number: 0,
        }
    }

    /// For a file still being written, whose reads fail with `WouldBlock` when it has nothing yet.
    pub fn growing(input: R, name: &str) -> Self {
        Self { is_growing: true, ..Self::new(input, name) }
    }

    pub fn with_encoding(self, encoding: Option<TextEncoding>) -> Self {
        let encoding = encoding.map_or_else(OnceLock::new, |TextEncoding(encoding)| encoding.into());
        Self { findings: Arc::new(Findings { encoding, ..Findings::default() }), ..self }
    }

    pub fn findings(&self) -> Arc<Findings> {
        self.findings.clone()
    }

    pub fn is_ended(&self) -> bool {
        self.is_ended
    }

    /// The first lines, which [`Self::next_line`] will still yield.
    pub fn head(&mut self) -> Result<&[String]> {
        self.look_ahead(HEAD_LINES)
    }

    /// Takes back the latest line, and shows it with those after it.
    pub fn sample_from(&mut self, latest: String) -> Result<&[String]> {
        self.ahead.push_front(latest);
        self.number -= 1;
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
                self.start += usize::from(self.buffer[self.start] == b'\n');
                self.searched = self.start;
            }
            if let Some(offset) = memchr::memchr2(b'\n', b'\r', &self.buffer[self.searched..]) {
                let line = self.start..self.searched + offset;
                self.follows_return = self.buffer[line.end] == b'\r';
                (self.start, self.searched) = (line.end + 1, line.end + 1);
                return Ok(Some(line));
            }
            self.searched = self.buffer.len();
            let number = self.number + self.ahead.len() as u64 + 1;
            if self.buffer.len() - self.start > limits::TEXT_LINE_BYTES {
                let cause = format!("the line is above the limit of {} MiB", limits::TEXT_LINE_BYTES >> 20);
                return Err(Error::new(cause).at(format!("{}:{number}", self.name)));
            }
            match self.fill() {
                Err(error) if !self.is_growing || error.kind() != io::ErrorKind::WouldBlock => {
                    return Err(Error::from(error).at(&self.name));
                }
                _ if self.searched < self.buffer.len() => {}
                _ if self.is_growing || self.start == self.buffer.len() => return Ok(None),
                _ => {
                    if is_cut(&self.buffer[self.start..], &self.buffer[..self.start]) {
                        self.findings.cut_line.get_or_init(|| number);
                    }
                    self.buffer.push(b'\n');
                }
            }
        }
    }

    fn fill(&mut self) -> io::Result<()> {
        let (is_first, dropped) = (self.buffer.is_empty(), self.start.saturating_sub(KEPT_BYTES));
        self.buffer.drain(..dropped);
        (self.start, self.searched) = (self.start - dropped, self.searched - dropped);
        let read = |input: &mut dyn Read, bytes: &mut Vec<u8>| {
            bytes.reserve(READ_BYTES + 1);
            input.take(READ_BYTES as u64).read_to_end(bytes).map(|count| count < READ_BYTES)
        };
        if let Some((mut input, mut bytes)) = self.plain.take() {
            let mut is_ended = read(&mut input, &mut bytes);
            // ASCII reads the same in every candidate, so the decision waits for some other byte.
            let is_ascii = bytes.is_ascii() && !(is_first && bytes.contains(&0));
            let is_too_early = is_first && self.is_growing && bytes.len() < 4;
            if is_too_early || (is_ascii && self.findings.encoding.get().is_none()) {
                if !is_too_early {
                    self.buffer.append(&mut bytes);
                }
                self.plain = Some((input, bytes));
                return is_ended.map(|is_ended| self.is_ended = is_ended);
            } else if matches!(is_ended, Ok(false)) {
                is_ended = read(&mut input, &mut bytes);
            }
            let is_whole = if self.is_growing { false } else { is_ended? };
            let encoding = *self.findings.encoding.get_or_init(|| encoding_of(&bytes, is_whole));
            let mut builder = DecodeReaderBytesBuilder::new();
            builder.encoding(Some(encoding)).bom_override(true);
            self.decoded = Some(builder.build_with_buffer(Cursor::new(bytes).chain(input), vec![0; READ_BYTES])?);
        }
        if let Some(decoded) = &mut self.decoded {
            self.is_ended = read(decoded, &mut self.buffer)?;
        }
        Ok(())
    }
}

/// The buffer holds only ASCII and the decoder's UTF-8, which this checks faster than `std` does.
/// Joined files have a byte order mark at each join.
fn text_of(line: &[u8]) -> &str {
    match UTF_8.decode_without_bom_handling_and_without_replacement(line) {
        Some(Cow::Borrowed(text)) => text.strip_prefix('\u{feff}').unwrap_or(text),
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
