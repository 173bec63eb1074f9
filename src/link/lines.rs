//! Cuts the bytes that a program sends into packets, in bounded memory.

use crate::model::limits::LINK_LINE_BYTES;
use crate::model::{Error, Packet, Result};

#[derive(Default)]
pub(super) struct Lines {
    bytes: Vec<u8>,
    /// Where the next line starts in `bytes`.
    start: usize,
    /// The line under way was too long and has been refused.
    is_skipping: bool,
    /// Bytes taken out so far.
    pub consumed: u64,
}

impl Lines {
    /// Adds what has arrived. Call it only once [`Self::next_packet`] has run dry.
    pub fn extend(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.start));
        self.bytes.extend_from_slice(bytes);
    }

    /// The next packet, or what is wrong with the next line. Blank lines are ignored.
    pub fn next_packet(&mut self) -> Option<Result<Packet>> {
        loop {
            let rest = &self.bytes[self.start..];
            let end = memchr::memchr(b'\n', rest);
            let line = &rest[..end.unwrap_or(rest.len())];
            let is_too_long = line.strip_suffix(b"\r").unwrap_or(line).len() > LINK_LINE_BYTES;
            if end.is_none() && !is_too_long {
                return None;
            }
            let length = line.len() + usize::from(end.is_some());
            self.start += length;
            self.consumed += length as u64;
            if std::mem::replace(&mut self.is_skipping, end.is_none()) {
                continue;
            } else if is_too_long {
                return Some(Err(Error::new(format!("the line is above the limit of {} KiB", LINK_LINE_BYTES >> 10))));
            } else if !line.trim_ascii().is_empty() {
                return Some(
                    str::from_utf8(line).map_err(|_| Error::new("the line is not UTF-8")).and_then(str::parse),
                );
            }
        }
    }

    /// Once nothing more can come: refuses a last line without its end, which may have been cut.
    pub fn take_remainder(&mut self) -> Option<Error> {
        let is_cut = !self.is_skipping && !self.bytes[self.start..].trim_ascii().is_empty();
        self.start = self.bytes.len();
        is_cut.then(|| Error::new("the last line has no line end, so it is ignored"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8], piece: usize) -> Vec<String> {
        let (mut lines, mut read) = (Lines::default(), Vec::new());
        for piece in bytes.chunks(piece) {
            lines.extend(piece);
            while let Some(packet) = lines.next_packet() {
                read.push(packet.map_or_else(|error| error.to_string(), |packet| packet.name));
            }
            assert!(lines.bytes.len() <= LINK_LINE_BYTES + 1 + piece.len());
        }
        read.extend(lines.take_remainder().map(|error| error.to_string()));
        read
    }

    #[test]
    fn how_the_bytes_are_cut_does_not_matter() {
        for piece in 1..12 {
            assert_eq!(
                read(b"a x:i=1\r\n\n \nb\xe9\nc\nd x:f=0.", piece),
                ["a", "the line is not UTF-8", "c", "the last line has no line end, so it is ignored"]
            );
        }
    }

    #[test]
    fn a_line_past_the_limit_is_refused_once_and_the_next_is_read() {
        let line = |length: usize| format!("a x:s={}\r\n", "y".repeat(length - 6));
        let text = [line(LINK_LINE_BYTES), line(LINK_LINE_BYTES + 1), line(5 * LINK_LINE_BYTES), "b\n".into()].concat();
        let refusal = "the line is above the limit of 64 KiB";
        for piece in [1_000, 1 << 20] {
            assert_eq!(read(text.as_bytes(), piece), ["a", refusal, refusal, "b"]);
        }
    }
}
