//! Lines from bytes, in any usual encoding and with any line end, in bounded memory.
//!
//! UTF-16 is decoded here because a decoding reader ends for good where a growing file only pauses.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;

use encoding_rs::{Decoder, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::model::text::detect_encoding;
use crate::model::{Error, Result, limits};

const READ_BYTES: u64 = 128 << 10;
/// Enough lines to get past a title and see how a table writes its numbers.
const HEAD_LINES: usize = 500;
const HEAD_BYTES: usize = 4 << 20;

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

pub struct Lines<R> {
    input: R,
    name: String,
    /// More may be written, so a line without its end is not yet a line.
    is_growing: bool,
    /// `None` until enough has been read to tell; then the decoder, if the text is UTF-16.
    utf16: Option<Option<Decoder>>,
    buffer: Vec<u8>,
    /// Where the next line starts in `buffer`, and how far it is known to have no end.
    start: usize,
    searched: usize,
    follows_return: bool,
    /// Lines that were looked at ahead of their turn.
    head: VecDeque<String>,
    current: String,
    number: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R, name: &str) -> Self {
        Self {
            input,
            name: name.into(),
            is_growing: false,
            utf16: None,
            buffer: Vec::new(),
            start: 0,
            searched: 0,
            follows_return: false,
            head: VecDeque::new(),
            current: String::new(),
            number: 0,
        }
    }

    /// For a file still being written: `None` means "nothing yet".
    pub fn growing(input: R, name: &str) -> Self {
        Self { is_growing: true, ..Self::new(input, name) }
    }

    pub fn input(&self) -> &R {
        &self.input
    }

    /// The first lines, which [`Self::next_line`] will still yield.
    pub fn head(&mut self) -> Result<&[String]> {
        if !self.head.is_empty() {
            return Ok(self.head.make_contiguous());
        }
        let (mut head, mut bytes) = (VecDeque::new(), 0);
        while head.len() < HEAD_LINES && (bytes < HEAD_BYTES || head.len() < 3) {
            let Some(line) = self.next_line()? else { break };
            bytes += line.text.len();
            head.push_back(line.text.to_string());
        }
        (self.head, self.number) = (head, 0);
        Ok(self.head.make_contiguous())
    }

    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        let text = if let Some(text) = self.head.pop_front() {
            self.current = text;
            &self.current
        } else {
            let Some(range) = self.find_line()? else { return Ok(None) };
            let bytes = &self.buffer[range];
            // Judged line by line, since a log may be plain ASCII for its first gigabyte.
            match UTF_8.decode_without_bom_handling_and_without_replacement(bytes) {
                Some(Cow::Borrowed(text)) => text,
                _ => {
                    self.current = WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned();
                    &self.current
                }
            }
        };
        self.number += 1;
        // Files that were joined have a byte order mark at each seam.
        Ok(Some(Line { number: self.number, text: text.strip_prefix('\u{feff}').unwrap_or(text) }))
    }

    fn find_line(&mut self) -> Result<Option<Range<usize>>> {
        loop {
            if self.utf16.is_some() {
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
            }
            if self.buffer.len() - self.start > limits::TEXT_LINE_BYTES {
                let cause = format!("the line is above the limit of {} MiB", limits::TEXT_LINE_BYTES >> 20);
                return Err(Error::new(cause).at(format!("{}:{}", self.name, self.number + 1)));
            }
            if self.fill().map_err(|error| Error::from(error).at(&self.name))? {
                continue;
            } else if self.is_growing || self.start == self.buffer.len() {
                return Ok(None);
            } else if self.utf16.is_none() {
                self.utf16 = Some(None);
            } else {
                self.buffer.push(b'\n');
            }
        }
    }

    /// Returns whether there was more to read.
    fn fill(&mut self) -> io::Result<bool> {
        self.buffer.drain(..self.start);
        (self.start, self.searched) = (0, self.searched - self.start);
        let mut input = (&mut self.input).take(READ_BYTES);
        let count = if let Some(Some(decoder)) = &mut self.utf16 {
            let mut raw = Vec::new();
            input.read_to_end(&mut raw)?;
            decode(decoder, &raw, &mut self.buffer);
            raw.len()
        } else {
            self.buffer.reserve(READ_BYTES as usize + 1);
            input.read_to_end(&mut self.buffer)?
        };
        if self.utf16.is_none() && self.buffer.len() >= 4 {
            let (encoding, mark) = detect_encoding(&self.buffer[..4]);
            self.buffer.drain(..mark);
            let is_utf16 = encoding == UTF_16LE || encoding == UTF_16BE;
            let decoder = self.utf16.insert(is_utf16.then(|| encoding.new_decoder_without_bom_handling()));
            if let Some(decoder) = decoder {
                decode(decoder, &std::mem::take(&mut self.buffer), &mut self.buffer);
            }
        }
        Ok(count > 0)
    }
}

fn decode(decoder: &mut Decoder, bytes: &[u8], text: &mut Vec<u8>) {
    let end = text.len();
    text.resize(end + decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0), 0);
    let (_, _, written, _) = decoder.decode_to_utf8(bytes, &mut text[end..], false);
    text.truncate(end + written);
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
        let long = "x".repeat(READ_BYTES as usize - 1);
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
