//! Text as people save it, and text that is safe to show them.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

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

/// Escapes whatever a terminal would obey rather than show, except line ends and tabs.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_obeyed = |c: char| {
        (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_obeyed) {
        return text.into();
    }
    text.chars().map(|c| if is_obeyed(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let allowed = (word.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// `1 frame`, `2 frames`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a text that may be very long.
pub fn excerpt(text: &str) -> String {
    let text = text.trim();
    text.char_indices().nth(200).map_or_else(|| text.into(), |(end, _)| format!("{}...", &text[..end]))
}

/// The first few of a list that may be very long.
pub fn some_of<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(12).map(|item| excerpt(item.as_ref())).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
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

    #[test]
    fn terminal_commands_are_shown_not_obeyed() {
        assert_eq!(printable("a\x1b[2J\rb\n"), "a\\u{1b}[2J\\rb\n");
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        assert_eq!(nearest("drvie", ["front", "drive"]), Some("drive"));
        assert_eq!(nearest("my_state", ["front", "drive"]), None);
    }
}
