//! Numbers as C runtimes print them, and as spreadsheets save them in any locale.

use super::DecimalMark;
use super::pose::Fault;
use super::report::Skip;
use crate::model::Error;
use crate::model::text::excerpt;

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

/// A number, as far as its own text can tell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Written {
    /// With the decimal mark that it proves, if any.
    Plain(f64, Option<DecimalMark>),
    /// One mark before exactly three digits: the value if that is the decimal mark.
    Either(f64, DecimalMark),
}

/// Thousands marks that can be nothing else.
fn is_grouping(c: char) -> bool {
    c.is_whitespace() || c == '\'' || c == '\u{2019}'
}

impl Written {
    pub fn read(cell: &str) -> Option<Self> {
        // Nearly every number is this plain, and needs no copy.
        if cell.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'))
            && let Ok(value) = fast_float2::parse(cell)
        {
            let Some((whole, decimals)) = cell.trim_start_matches('-').split_once('.') else {
                return Some(Self::Plain(value, None));
            };
            let is_either = decimals.len() == 3 && is_first_group(whole);
            let mark = DecimalMark::Point;
            return Some(if is_either { Self::Either(value, mark) } else { Self::Plain(value, Some(mark)) });
        }
        // Words are turned away before anything is allocated, save `nan` and `inf`.
        if cell.starts_with(|c: char| c.is_alphabetic()) && leading(cell.as_bytes()).is_none() {
            return None;
        }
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
        let before = &text[..last];
        let after = &text[last + 1..];
        if before.contains(symbol) {
            return Some(Self::Plain(whole(&ungrouped(&text, symbol)?)?, Some(other_mark)));
        }
        let integer = if before.contains(other) { ungrouped(before, other)? } else { before.into() };
        let value = whole(&format!("{integer}.{after}"))?;
        let is_either = !cell.contains(is_grouping) && ungrouped(&text, symbol).is_some();
        Some(if is_either { Self::Either(value, mark) } else { Self::Plain(value, Some(mark)) })
    }
}

fn digits_at_start(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn is_first_group(text: &str) -> bool {
    (1..=3).contains(&text.len()) && digits_at_start(text) == text.len() && !text.starts_with('0')
}

/// An integer without its thousands marks, if they are where such marks go.
fn ungrouped(text: &str, mark: char) -> Option<String> {
    let mut groups = text.trim_start_matches(['-', '+']).split(mark);
    (groups.next().is_some_and(is_first_group) && groups.all(|group| group.len() == 3 && digits_at_start(group) == 3))
        .then(|| text.replace(mark, ""))
}

/// Where numbers stand, which says what to expect of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Table,
    /// Semicolons between cells suggest decimal commas.
    Semicolons,
    /// The engine's own vectors have decimal points, even beside text in the player's locale.
    Log,
}

/// A file's number style. Each array is for the point, then the comma.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Numbers {
    /// Whether it is the decimal mark in a number such as `1,234`; `None` if nothing says.
    is_decimal: [Option<bool>; 2],
    /// Whether the sample had it as a decimal mark beyond doubt.
    is_proven: [bool; 2],
}

impl Numbers {
    /// Decimal points, and no opinion on commas.
    pub const PLAIN: Self = Self { is_decimal: [Some(true), None], is_proven: [false; 2] };

    /// Decides from a sample of a file's numbers, and from `--decimal`.
    pub fn sniff(
        sample: impl IntoIterator<Item = impl AsRef<str>>,
        setting: Setting,
        given: Option<DecimalMark>,
    ) -> Self {
        let mut is_proven = [false; 2];
        let mut groups = [false; 2];
        let mut has_spaces = false;
        for text in sample {
            let text = text.as_ref();
            if let Some(Written::Plain(value, Some(mark))) = Written::read(text)
                && value.is_finite()
            {
                is_proven[mark as usize] = true;
                groups[1 - mark as usize] |= text.contains([',', '.'][mark as usize]);
                has_spaces |= text.contains(is_grouping);
            }
        }
        let is_log = setting == Setting::Log;
        let is_decimal = [DecimalMark::Point, DecimalMark::Comma].map(|mark| {
            let own = mark as usize;
            let is_point = mark == DecimalMark::Point;
            let may_be_engines = is_log && is_point && !groups[own];
            match (given, is_proven[own], is_proven[1 - own]) {
                _ if may_be_engines && (is_proven[own] || has_spaces) => Some(true),
                (Some(given), ..) => Some(given == mark),
                (_, true, true) => (is_log && !groups[own]).then_some(true),
                (_, false, true) if may_be_engines => None,
                (_, false, false) => (is_point || setting == Setting::Semicolons).then_some(true),
                (_, is_proven, _) => Some(is_proven),
            }
        });
        Self { is_decimal, is_proven }
    }

    /// Whether a number as C prints it means what it seems to.
    #[inline]
    pub fn has_points(self) -> bool {
        self.is_decimal[0] == Some(true)
    }

    pub fn parse(self, text: &str) -> Result<f64, Fault> {
        if self.has_points()
            && let Ok(value) = fast_float2::parse(text)
        {
            return Ok(value);
        }
        let is_foreign = |mark: usize| self.is_decimal[mark] == Some(false) && !self.is_proven[mark];
        match Written::read(text).ok_or(Fault::Skip(Skip::NotANumber))? {
            Written::Plain(value, Some(mark)) if value.is_finite() && is_foreign(mark as usize) => {
                Err(Fault::Skip(Skip::OtherStyle))
            }
            Written::Plain(value, _) => Ok(value),
            Written::Either(value, mark) => match self.is_decimal[mark as usize] {
                Some(is_decimal) => Ok(if is_decimal { value } else { (value * 1000.0).round() }),
                None => Err(Fault::Fatal(
                    Error::new(format!("the mark in {} may be the decimal one or stand for thousands", excerpt(text)))
                        .with_help("pass --decimal comma or --decimal point")
                        .with_remedy("decimal", if text.contains(',') { "comma" } else { "point" }),
                )),
            },
        }
    }

    /// For the summary.
    pub fn describe(self) -> String {
        let style = match [0, 1].map(|mark| self.is_proven[mark] || self.is_decimal[mark] == Some(true)) {
            [true, false] => "decimal point",
            [false, true] => "decimal comma",
            _ => "decimal point or comma",
        };
        format!("{style} (--decimal)")
    }
}

/// Whether a file's last line, which has no end, stops at fewer decimals than the like lines above it.
pub fn is_cut(last: &[u8], above: &[u8]) -> bool {
    let marks: &[u8] = if last.iter().any(|byte| b";\t=".contains(byte)) { b".," } else { b"." };
    let words =
        |line: &[u8]| line.iter().filter(|byte| !b"0123456789-+e ".contains(byte) && !marks.contains(byte)).count();
    let decimals = |line: &[u8]| {
        let digits = line.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let has_mark = line[..line.len() - digits].last().is_some_and(|byte| marks.contains(byte));
        (digits > 0 || has_mark).then_some(if has_mark { digits } else { 0 })
    };
    let last_words = words(last);
    let lines = above.rsplit(|byte| b"\r\n".contains(byte));
    let usual: Vec<usize> = lines.filter(|line| words(line) == last_words).filter_map(decimals).take(20).collect();
    match (decimals(last), usual.iter().min(), usual.iter().max()) {
        // Where trailing zeros are left out, a decimal or two fewer is chance.
        (Some(own), Some(&least), Some(&most)) => own + if least == most { 0 } else { 2 } < least,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, sample: &[&str], setting: Setting) -> Option<f64> {
        Numbers::sniff(sample, setting, None).parse(text).ok()
    }

    #[test]
    fn a_file_with_both_marks_has_only_numbers_that_show_their_own() {
        let mixed = |cell| read(cell, &["0.5", "0,5"], Setting::Table);
        for cell in ["-1234.5", "-1234,5", "-1,234.5", "-1.234,5", "−1\u{202f}234,5", "-1'234.5", "-1,2345E+03"] {
            assert_eq!(mixed(cell), Some(-1234.5), "{cell}");
        }
        for cell in ["1 2 3", "1,2,3", "12 cm", "", "info", "1.2.3,4", "1,234"] {
            assert_eq!(mixed(cell), None, "{cell}");
        }
    }

    #[test]
    fn three_digits_after_a_mark_follow_the_rest_of_the_file() {
        assert_eq!(read("1,234", &["0.5"], Setting::Table), Some(1234.0));
        assert_eq!(read("1,234", &["0,5"], Setting::Table), Some(1.234));
        assert_eq!(read("1.234", &["0,5"], Setting::Semicolons), Some(1234.0));
        assert_eq!(read("1.234", &["1.000,5"], Setting::Log), Some(1234.0));
        assert_eq!(read("1.234", &["0,5", "0.000"], Setting::Log), Some(1.234));
        assert_eq!(read("1.234", &["0,5"], Setting::Log), None);
    }

    #[test]
    fn windows_spellings_of_nan_are_read_whole() {
        for text in ["-nan(ind)", "-1.#IND00", "1.#QNAN0", "nan"] {
            let (value, length) = leading(format!("{text} Y=").as_bytes()).unwrap();
            assert!(value.is_nan() && length == text.len(), "{text}");
        }
    }
}
