//! Takes a message apart into its numbers and the text around them.

use std::ops::Range;

use super::shapes::key_before;
use crate::import::number::{self, Numbers};
use crate::import::pose::Fault;
use crate::import::report::Skip;

/// No printed vector is longer, even of `%f` and the largest floats.
const LONGEST_TUPLE: usize = 400;
/// Any further ones are left in the text.
const MOST_NUMBERS: usize = 1024;

/// What a comma inside a number may be, which depends on the text before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// As C prints it: a comma ends it.
    Plain,
    /// After a key such as `X=`: in the file's number style.
    Keyed,
    /// In a tuple that something else separates, as old versions of Unity print `(0,5, 1,5, 2,0)`.
    Listed,
}

pub struct Tokens<'a> {
    /// The text before each number, and after the last.
    pub pieces: Vec<&'a str>,
    pub numbers: Vec<(Range<usize>, Spelling)>,
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let mut tokens = Self { pieces: Vec::new(), numbers: Vec::new() };
        let mut at = 0;
        let mut piece_start = 0;
        let mut tuple_end = 0;
        while at < bytes.len() && tokens.numbers.len() < MOST_NUMBERS {
            let may_start = matches!(bytes[at], b'0'..=b'9' | b'-' | b'+' | b'.' | b'n' | b'N' | b'i' | b'I' | 0xe2);
            if may_start && Spelling::Keyed.length(&text[at..]).is_some() {
                let piece = &text[piece_start..at];
                if piece.trim_ascii_end().ends_with('(') {
                    tuple_end = at + spaced_tuple_length(&bytes[at..]).unwrap_or(0);
                }
                let spelling = match key_before(piece) {
                    Some(_) => Spelling::Keyed,
                    None if at < tuple_end => Spelling::Listed,
                    None => Spelling::Plain,
                };
                if let Some(length) = spelling.length(&text[at..]) {
                    tokens.pieces.push(piece);
                    tokens.numbers.push((at..at + length, spelling));
                    at += length;
                    piece_start = at;
                    continue;
                }
            }
            // The digits in a word such as `Enemy_2` or `obj-10` are no number.
            let word = bytes[at..].iter().take_while(|&&byte| is_word(byte)).count();
            let hyphen = if word > 0 && matches!(bytes[at + word..], [b'-', b'0'..=b'9', ..]) { 2 } else { 0 };
            at += word.max(1) + hyphen;
            at += bytes[at..].iter().take_while(|&&byte| hyphen > 0 && is_word(byte)).count();
        }
        tokens.pieces.push(&text[piece_start..]);
        tokens
    }

    /// The numbers that show a file's style.
    pub fn keyed(self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.numbers.into_iter().filter(|(_, spelling)| *spelling == Spelling::Keyed).map(|(range, _)| &text[range])
    }
}

/// Up to the closing parenthesis, unless bare commas separate.
fn spaced_tuple_length(rest: &[u8]) -> Option<usize> {
    let inner = rest[..rest.iter().take(LONGEST_TUPLE).position(|&byte| byte == b')')?].trim_ascii_end();
    inner.windows(2).any(|pair| matches!(pair, [b';', _] | [b' ', b'0'..=b'9' | b'-'])).then_some(inner.len())
}

impl Spelling {
    /// Of the number that `text` starts with.
    fn length(self, text: &str) -> Option<usize> {
        let marks: &[char] = match self {
            Self::Plain => &[],
            Self::Keyed => &[',', '.', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'],
            Self::Listed => &[','],
        };
        let mut rest = if self == Self::Keyed { text.strip_prefix('−').unwrap_or(text) } else { text };
        loop {
            rest = &rest[number::leading(rest.as_bytes())?.1..];
            match rest.strip_prefix(marks).filter(|more| more.starts_with(|c: char| c.is_ascii_digit())) {
                Some(more) => rest = more,
                None => return Some(text.len() - rest.len()),
            }
        }
    }

    /// The number that `text` starts with and its length, if no locale can have a part in it.
    #[inline(always)]
    pub fn read_short(self, text: &[u8], numbers: Numbers) -> Option<(f64, usize)> {
        let (value, length) = number::leading(text)?;
        let may_go_on = || matches!(text[length..], [b',' | b'.' | b'\'', b'0'..=b'9', ..] | [0x80..=0xff, ..]);
        (self == Self::Plain || (numbers.has_points() && !may_go_on())).then_some((value, length))
    }

    /// The value and the length of the number that `text` starts with, if it starts with one.
    #[inline(never)]
    pub fn read(self, text: &str, numbers: Numbers) -> Option<(Result<f64, Fault>, usize)> {
        let text = &text[..self.length(text)?];
        let value = match self {
            Self::Keyed => numbers.parse(text),
            _ => {
                let text = text.replace(',', ".");
                let whole = number::leading(text.as_bytes()).filter(|&(_, length)| length == text.len());
                whole.map(|(value, _)| value).ok_or(Fault::Skip(Skip::NotANumber))
            }
        };
        Some((value, text.len()))
    }
}
