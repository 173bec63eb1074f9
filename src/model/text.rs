//! Wording for messages, and text that is safe to show.

use std::borrow::Cow;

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
    fn terminal_commands_are_shown_not_obeyed() {
        assert_eq!(printable("a\x1b[2J\rb\n"), "a\\u{1b}[2J\\rb\n");
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        assert_eq!(nearest("drvie", ["front", "drive"]), Some("drive"));
        assert_eq!(nearest("my_state", ["front", "drive"]), None);
    }
}
