//! Text as people save it: bytes of any usual encoding become text here, whole or as they arrive, and
//! a cell loses the guard that keeps a spreadsheet from running it.

use std::borrow::Cow;
use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub const READ_BYTES: usize = 256 << 10;
/// Enough to show a byte order mark, or UTF-16 without one.
const MARK_BYTES: usize = 4;

/// The encoding of a file, from all of it or from a sample.
pub fn encoding_of(bytes: &[u8], is_whole: bool) -> &'static Encoding {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, _)), _) => encoding,
        // The detector knows no UTF-16. Our formats start with ASCII, whose other byte is then zero.
        (_, [1..=255, 0, _, 0, ..]) => UTF_16LE,
        (_, [0, 1..=255, 0, _, ..]) => UTF_16BE,
        // A sample may end inside a character, which `error_len` tells from a wrong byte.
        _ if !str::from_utf8(bytes).is_err_and(|error| is_whole || error.error_len().is_some()) => UTF_8,
        // Only other alphabets fill whole words. From a lone `µ` on every row, the detector makes Japanese.
        _ if !bytes.windows(4).any(|run| run.iter().all(|byte| !byte.is_ascii())) => WINDOWS_1252,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, is_whole);
            detector.guess(None, Utf8Detection::Allow)
        }
    }
}

/// A whole saved file as text.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_of(bytes, true).decode(bytes).0
}

/// Decodes a file piece by piece. encoding_rs_io would need the encoding before the first byte, and
/// a log may be ASCII for a gigabyte.
pub struct TextReader<R> {
    input: R,
    /// More may be written, and reads fail with `WouldBlock` until it is.
    pub is_growing: bool,
    /// `None` while all is ASCII, which reads the same in every candidate.
    pub encoding: Option<&'static Encoding>,
    decoder: Option<Decoder>,
    /// What has been read, and is not text yet.
    bytes: Vec<u8>,
}

impl<R: Read> TextReader<R> {
    pub fn new(input: R) -> Self {
        Self { input, is_growing: false, encoding: None, decoder: None, bytes: Vec::new() }
    }

    /// Appends the next piece to `text`, which is empty only at the start of the file. Returns whether
    /// the input has ended. What was read before an error is appended too.
    pub fn read_into(&mut self, text: &mut String) -> io::Result<bool> {
        let mut is_ended = self.read_bytes();
        if text.is_empty() && self.is_growing && self.bytes.len() < MARK_BYTES {
            return is_ended;
        }
        let may_be_utf16 = text.is_empty() && self.bytes.contains(&0);
        if self.encoding.is_none() && (may_be_utf16 || !self.bytes.is_ascii()) {
            // The first such byte may be the last of its piece, which is too little to judge by.
            if matches!(is_ended, Ok(false)) {
                is_ended = self.read_bytes();
            }
            let is_whole = !self.is_growing && matches!(is_ended, Ok(true));
            self.encoding = Some(encoding_of(&self.bytes, is_whole));
        }
        self.decode_into(text, matches!(is_ended, Ok(true)));
        is_ended
    }

    fn read_bytes(&mut self) -> io::Result<bool> {
        self.bytes.reserve(READ_BYTES + 1);
        let count = self.input.by_ref().take(READ_BYTES as u64).read_to_end(&mut self.bytes)?;
        Ok(count < READ_BYTES)
    }

    fn decode_into(&mut self, text: &mut String, is_last: bool) {
        let mut ascii = UTF_8.new_decoder_without_bom_handling();
        let decoder = match self.encoding {
            // This one follows a byte order mark, whatever the encoding.
            Some(encoding) => self.decoder.get_or_insert_with(|| encoding.new_decoder()),
            None => &mut ascii,
        };
        text.reserve(decoder.max_utf8_buffer_length(self.bytes.len()).expect("a read is small"));
        let _ = decoder.decode_to_string(&self.bytes, text, is_last);
        self.bytes.clear();
        // A decoder that has been told of the end may not be used again.
        if is_last {
            *decoder = decoder.encoding().new_decoder_without_bom_handling();
        }
    }
}

/// Whether a spreadsheet would run this text. Leading apostrophes are looked through, so that a
/// reader can always take back the one that is added.
pub fn is_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// Without the apostrophe that keeps a spreadsheet from running it.
pub fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_decodes_to_the_same_text() {
        let utf16 = |bytes: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        for saved in [
            "{é}".as_bytes().to_vec(),
            "\u{feff}{é}".as_bytes().to_vec(),
            b"{\xe9}".to_vec(),
            utf16(u16::to_le_bytes, "\u{feff}{é}"),
            utf16(u16::to_le_bytes, "{é}"),
            utf16(u16::to_be_bytes, "{é}"),
        ] {
            assert_eq!(decode(&saved), "{é}");
        }
    }
}
