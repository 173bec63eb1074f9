//! Numbers as C runtimes print them, and as spreadsheets save them in any locale.

use super::DecimalMark;

/// The number that `text` starts with, and its length.
#[inline]
pub fn leading(text: &[u8]) -> Option<(f64, usize)> {
    let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
    match &text[length..] {
        // Microsoft's runtimes print `-nan(ind)`, and the older ones `1.#INF00`.
        [b'(', rest @ ..] if value.is_nan() => {
            Some((value, length + rest.iter().take(8).position(|&byte| byte == b')').map_or(0, |at| at + 2)))
        }
        [b'#', rest @ ..] if text[length - 1] == b'.' => {
            Some((f64::NAN, length + 1 + rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()))
        }
        // Not the start of a word such as "info".
        [next, ..] if !value.is_finite() && next.is_ascii_alphabetic() => None,
        _ => Some((value, length)),
    }
}

/// Why a cell gave no number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NumberFault {
    NotANumber,
    /// Such as `1,234`, where nothing else shows what the comma means.
    Ambiguous,
}

/// A cell's number, as far as the cell alone can tell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Written {
    /// With the decimal mark that it proves, if any.
    Plain(f64, Option<DecimalMark>),
    /// One mark before exactly three digits: the value if that is the decimal mark.
    Either(f64, DecimalMark),
}

impl Written {
    pub fn read(cell: &str) -> Option<Self> {
        // Words are turned away before anything is allocated, save `nan` and `inf`.
        if cell.starts_with(|c: char| c.is_alphabetic()) && leading(cell.as_bytes()).is_none() {
            return None;
        }
        let is_grouping = |c: char| c.is_whitespace() || c == '\'' || c == '\u{2019}';
        let text: String = cell.chars().filter(|&c| !is_grouping(c)).map(|c| if c == '−' { '-' } else { c }).collect();
        if cell.split(is_grouping).skip(1).any(|group| !group.is_empty() && digits_at_start(group) != 3) {
            return None;
        }
        let whole = |text: &str| leading(text.as_bytes()).filter(|&(_, length)| length == text.len()).map(|n| n.0);
        let Some(last) = text.rfind(['.', ',']) else { return Some(Self::Plain(whole(&text)?, None)) };
        let (symbol, other, mark, other_mark) = match text.as_bytes()[last] {
            b'.' => ('.', ',', DecimalMark::Point, DecimalMark::Comma),
            _ => (',', '.', DecimalMark::Comma, DecimalMark::Point),
        };
        let (before, after) = (&text[..last], &text[last + 1..]);
        if before.contains(symbol) {
            return Some(Self::Plain(whole(&ungrouped(&text, symbol)?)?, Some(other_mark)));
        }
        let integer = if before.contains(other) { ungrouped(before, other)? } else { before.into() };
        let value = whole(&format!("{integer}.{after}"))?;
        let is_either = text.len() == cell.len() && ungrouped(&text, symbol).is_some();
        Some(if is_either { Self::Either(value, mark) } else { Self::Plain(value, Some(mark)) })
    }
}

fn digits_at_start(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// An integer without its thousands marks, if they are where such marks go.
fn ungrouped(text: &str, mark: char) -> Option<String> {
    let mut groups = text.trim_start_matches(['-', '+']).split(mark);
    let is_digits = |group: &str| digits_at_start(group) == group.len();
    let is_first = |group: &str| is_digits(group) && (1..=3).contains(&group.len()) && !group.starts_with('0');
    (groups.next().is_some_and(is_first) && groups.all(|group| is_digits(group) && group.len() == 3))
        .then(|| text.replace(mark, ""))
}

/// For the point and the comma in a number such as `1,234`: whether it is the decimal mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Numbers {
    point_is_decimal: Option<bool>,
    comma_is_decimal: Option<bool>,
}

impl Numbers {
    pub fn with(mark: DecimalMark) -> Self {
        let is_point = mark == DecimalMark::Point;
        Self { point_is_decimal: Some(is_point), comma_is_decimal: Some(!is_point) }
    }

    /// Learns from a table's first cells. Semicolons between cells suggest decimal commas.
    pub fn learn(cells: impl IntoIterator<Item = impl AsRef<str>>, has_semicolons: bool) -> Self {
        let (mut point, mut comma) = (false, false);
        for cell in cells {
            if let Some(Written::Plain(_, Some(mark))) = Written::read(cell.as_ref()) {
                *if mark == DecimalMark::Point { &mut point } else { &mut comma } = true;
            }
        }
        match (point, comma) {
            (true, false) => Self::with(DecimalMark::Point),
            (false, true) => Self::with(DecimalMark::Comma),
            (true, true) => Self { point_is_decimal: None, comma_is_decimal: None },
            (false, false) => Self { point_is_decimal: Some(true), comma_is_decimal: has_semicolons.then_some(true) },
        }
    }

    pub fn parse(self, cell: &str) -> Result<f64, NumberFault> {
        if self.point_is_decimal == Some(true)
            && let Ok(value) = fast_float2::parse(cell)
        {
            return Ok(value);
        }
        match Written::read(cell).ok_or(NumberFault::NotANumber)? {
            Written::Plain(value, _) => Ok(value),
            Written::Either(value, mark) => {
                let is_decimal = if mark == DecimalMark::Point { self.point_is_decimal } else { self.comma_is_decimal };
                Ok(if is_decimal.ok_or(NumberFault::Ambiguous)? { value } else { (value * 1000.0).round() })
            }
        }
    }

    /// Rounds once, to `f32`. By way of `f64`, a few of the shortest spellings come back changed.
    pub fn parse_single(self, cell: &str) -> Result<f64, NumberFault> {
        match fast_float2::parse::<f32, _>(cell) {
            Ok(value) if self.point_is_decimal == Some(true) => Ok(value.into()),
            _ => self.parse(cell),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_that_shows_its_own_mark_reads_the_same_in_any_table() {
        let mixed = Numbers::learn(["0.5", "0,5"], false);
        for cell in ["-1234.5", "-1234,5", "-1,234.5", "-1.234,5", "−1\u{202f}234,5", "-1'234.5", "-1,2345E+03"] {
            assert_eq!(mixed.parse(cell), Ok(-1234.5), "{cell}");
        }
        assert_eq!(mixed.parse("1.234.567"), Ok(1_234_567.0));
        for cell in ["1 2 3", "1,2,3", "12 cm", "", "info", "1.2.3,4"] {
            assert_eq!(mixed.parse(cell), Err(NumberFault::NotANumber), "{cell}");
        }
    }

    #[test]
    fn three_digits_after_a_mark_follow_the_rest_of_the_table() {
        assert_eq!(Numbers::learn(["0.5"], false).parse("1,234"), Ok(1234.0));
        assert_eq!(Numbers::learn(["0,5"], false).parse("1,234"), Ok(1.234));
        assert_eq!(Numbers::learn(["0,5"], true).parse("1.234"), Ok(1234.0));
        assert_eq!(Numbers::learn(["7"], false).parse("1,234"), Err(NumberFault::Ambiguous));
    }

    #[test]
    fn windows_spellings_of_nan_are_read_whole() {
        for text in ["-nan(ind)", "-1.#IND00", "1.#QNAN0", "nan"] {
            let (value, length) = leading(format!("{text} Y=").as_bytes()).unwrap();
            assert!(value.is_nan() && length == text.len(), "{text}");
        }
    }

    #[test]
    fn a_single_is_rounded_only_once() {
        let read = Numbers::with(DecimalMark::Point).parse_single("7.038531e-26").unwrap();
        assert_eq!((read as f32).to_bits(), 0x15ae_43fd);
    }
}
