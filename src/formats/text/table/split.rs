//! Cuts a line into cells.
//!
//! The csv crate would misread three things that people's tables hold: runs of spaces as one
//! separator, a quote after padding (`a, "b,c"`), and a vector such as `(1, 2, 3)` that Unity
//! printed into a row without quotes.

use std::borrow::Cow;

use crate::model::limits::COLUMNS;

/// The separators that are tried, in order. A space stands for any run of spaces and tabs.
pub const SEPARATORS: [u8; 5] = *b"\t;,| ";
const LONGEST_VECTOR: usize = 400;

/// The trimmed cells; `None` if a quote is left open, for the next line to close. Past
/// [`COLUMNS`], the rest of the line is one cell.
pub fn split(line: &str, separator: u8) -> Option<Vec<Cow<'_, str>>> {
    let is_padding = |c: char| c.is_whitespace() && (separator == b' ' || c != char::from(separator));
    let end_of = |text: &str| match separator {
        b' ' => memchr::memchr2(b' ', b'\t', text.as_bytes()),
        _ => text.bytes().position(|byte| byte == separator),
    };
    let mut cells = Vec::with_capacity(16);
    let mut rest = line.trim_end_matches(is_padding);
    loop {
        rest = rest.trim_start_matches(is_padding);
        let (quoted, from) = match rest.as_bytes() {
            _ if cells.len() == COLUMNS => (None, rest.len()),
            [b'"', ..] => unquote(rest).map(|(text, length)| (Some(text), length))?,
            [b'(' | b'[', ..] | [b'V' | b'R', b'(', ..] => {
                let close = rest.bytes().take(LONGEST_VECTOR).position(|byte| byte == b')' || byte == b']');
                (None, close.unwrap_or(0))
            }
            _ => (None, 0),
        };
        let end = end_of(&rest[from..]).map(|offset| from + offset);
        let length = end.unwrap_or(rest.len());
        cells.push(
            quoted.filter(|_| rest[from..length].trim().is_empty()).unwrap_or_else(|| rest[..length].trim_end().into()),
        );
        match end {
            Some(end) => rest = &rest[end + 1..],
            None => return Some(cells),
        }
    }
}

/// The text between the quotes that `text` starts with, and their length in all.
fn unquote(text: &str) -> Option<(Cow<'_, str>, usize)> {
    let (mut end, mut has_doubled) = (1, false);
    loop {
        end += text[end..].find('"')?;
        if !text[end + 1..].starts_with('"') {
            let inner = text[1..end].trim();
            return Some((if has_doubled { inner.replace("\"\"", "\"").into() } else { inner.into() }, end + 1));
        }
        (end, has_doubled) = (end + 2, true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_parentheses_keep_a_cell_together() {
        assert_eq!(split(r#" a , "b,""c""" ,(1, 2, 3),,"#, b',').unwrap(), ["a", r#"b,"c""#, "(1, 2, 3)", "", ""]);
        assert_eq!(split(r#"a,"open"#, b','), None);
    }

    #[test]
    fn a_run_of_spaces_is_one_separator_and_a_run_of_tabs_is_not() {
        assert_eq!(split("  1   2\t 3 ", b' ').unwrap(), ["1", "2", "3"]);
        assert_eq!(split("\t1\t\t2", b'\t').unwrap(), ["", "1", "", "2"]);
    }
}
