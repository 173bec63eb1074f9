//! Finds vectors, rotators and quaternions in text, however an engine printed them.

use std::ops::Range;

use crate::formats::text::number::{self, Written};

/// No printed vector is longer, even of `%f` and the largest floats.
const LONGEST: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    /// `X=1 Y=2 Z=3` or `V(X=1, Z=3)`.
    Vector([f64; 3]),
    /// Pitch, yaw and roll.
    Rotator([f64; 3]),
    /// `Yaw=90`, which may as well be about something else.
    SomeAngles([f64; 3]),
    Quaternion([f64; 4]),
    /// Translation, rotator and scale, as `1,2,3|0,90,0|1,1,1`.
    Transform([[f64; 3]; 3]),
    /// `(1, 2, 3)`, as Unity prints it.
    Triple([f64; 3]),
    /// `(0, 0, 0, 1)`.
    Quadruple([f64; 4]),
    /// Three bare numbers after a colon.
    Bare([f64; 3]),
    Incomplete,
}

/// The first shape at or after `from`, and where it lies.
#[inline]
pub fn find(text: &str, from: usize) -> Option<(Shape, Range<usize>)> {
    let bytes = text.as_bytes();
    let mut at = from;
    loop {
        at += bytes[at..].iter().position(|byte| matches!(byte, b'=' | b':' | b'(' | b'|'))?;
        let found = match bytes[at] {
            b'(' => compact(bytes, from, at).or_else(|| tuple(text, at)),
            b'|' => transform(bytes, from, at),
            b'=' => keyed_before(bytes, from, at),
            _ => keyed_before(bytes, from, at).or_else(|| after_colon(bytes, at)),
        };
        if found.is_some() {
            return found;
        }
        at += 1;
    }
}

#[inline]
fn skip(bytes: &[u8], mut at: usize, is_skipped: impl Fn(u8) -> bool) -> usize {
    while bytes.get(at).is_some_and(|&byte| is_skipped(byte)) {
        at += 1;
    }
    at
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

const X: u8 = 1;
const Y: u8 = 2;
const Z: u8 = 4;
const W: u8 = 8;
const PITCH: u8 = 16;
const ROLL: u8 = 32;

/// Values with their keys. Yaw shares the place of `Y`.
#[derive(Default)]
struct Keyed {
    values: [f64; 6],
    keys: u8,
    is_vector: bool,
    is_rotator: bool,
    has_long_key: bool,
    /// The values written like `1,234`, and whether any other has no decimal comma.
    doubtful: u8,
    lacks_comma: bool,
    end: usize,
}

impl Keyed {
    /// Reads `key=value` pairs from `start` for as long as they belong together.
    #[inline]
    fn read(bytes: &[u8], start: usize) -> Self {
        let mut keyed = Self { end: start, ..Self::default() };
        let mut at = start;
        while let Some(end) = keyed.read_pair(bytes, at) {
            keyed.end = end;
            at = skip(bytes, end, |byte| is_blank(byte) || byte == b',' || byte == b';');
        }
        // A locale with decimal commas gives one to every value; otherwise it marks thousands.
        if keyed.doubtful != 0 && keyed.lacks_comma {
            for (_, value) in keyed.values.iter_mut().enumerate().filter(|(slot, _)| keyed.doubtful >> slot & 1 != 0) {
                *value = (*value * 1000.0).round();
            }
        }
        keyed
    }

    #[inline]
    fn read_pair(&mut self, bytes: &[u8], start: usize) -> Option<usize> {
        let key_end = skip(bytes, start, |byte| byte.is_ascii_alphabetic());
        let (key, is_long) = key(&bytes[start..key_end])?;
        let (is_vector, is_rotator) = (key & (X | Z | W) != 0, is_long || key & (PITCH | ROLL) != 0);
        if self.keys & key != 0 || (is_vector && self.is_rotator) || (is_rotator && self.is_vector) {
            return None;
        }
        let mut at = skip(bytes, key_end, is_blank);
        match bytes.get(at)? {
            b'=' | b':' => at = skip(bytes, at + 1, is_blank),
            _ if is_long && at > key_end => {}
            _ => return None,
        }
        let (mut value, length) = number::leading(&bytes[at..])?;
        let mut end = at + length;
        if matches!(bytes[end..], [b',', b'0'..=b'9', ..]) {
            end = skip(bytes, end, |byte| byte.is_ascii_digit() || byte == b',' || byte == b'.');
            end -= bytes[..end].iter().rev().take_while(|byte| !byte.is_ascii_digit()).count();
            match Written::read(std::str::from_utf8(&bytes[at..end]).ok()?)? {
                Written::Either(either, _) => (value, self.doubtful) = (either, self.doubtful | key),
                Written::Plain(plain, _) => {
                    (value, self.lacks_comma) = (plain, self.lacks_comma | bytes[at..end].contains(&b'.'))
                }
            }
        } else {
            self.lacks_comma |= value.is_finite();
        }
        self.values[key.trailing_zeros() as usize] = value;
        self.keys |= key;
        self.is_vector |= is_vector;
        self.is_rotator |= is_rotator;
        self.has_long_key |= is_long;
        Some(end)
    }

    #[inline]
    fn shape(&self) -> Option<Shape> {
        let [x, y, z, w, pitch, roll] = self.values;
        Some(match self.keys {
            keys if keys == X | Y | Z => Shape::Vector([x, y, z]),
            keys if keys == X | Y | Z | W => Shape::Quaternion([x, y, z, w]),
            keys if keys == PITCH | Y | ROLL => Shape::Rotator([pitch, y, roll]),
            _ if self.has_long_key => Shape::SomeAngles([pitch, y, roll]),
            keys if keys.count_ones() > 1 => Shape::Incomplete,
            _ => return None,
        })
    }
}

/// A key's place, and whether it is a whole word.
#[inline]
fn key(word: &[u8]) -> Option<(u8, bool)> {
    if let [letter] = word {
        return Some((1 << b"XYZWPR".iter().position(|&key| key == letter.to_ascii_uppercase())?, false));
    }
    let long = [(&b"pitch"[..], PITCH), (b"yaw", Y), (b"roll", ROLL)];
    long.into_iter().find(|(name, _)| word.eq_ignore_ascii_case(name)).map(|(_, key)| (key, true))
}

/// The pairs whose first sign is at `sign`.
#[inline]
fn keyed_before(bytes: &[u8], from: usize, sign: usize) -> Option<(Shape, Range<usize>)> {
    let end = from + bytes[from..sign].trim_ascii_end().len();
    let start = end - bytes[from..end].iter().rev().take(6).take_while(|&&byte| is_word(byte)).count();
    key(&bytes[start..end])?;
    let keyed = Keyed::read(bytes, start);
    Some((keyed.shape()?, start..keyed.end))
}

/// `Rotation: Pitch 0 Yaw 90 Roll 0` or `Translation: 1 2 3`.
#[inline]
fn after_colon(bytes: &[u8], colon: usize) -> Option<(Shape, Range<usize>)> {
    let start = skip(bytes, colon + 1, is_blank);
    if bytes[start..].starts_with(b"Pitch ") {
        let keyed = Keyed::read(bytes, start);
        return Some((keyed.shape()?, start..keyed.end));
    } else if !bytes.get(start).is_some_and(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'n' | b'i')) {
        return None;
    }
    let (values, end) = three(bytes, start, |byte| is_blank(byte) || byte == b',')?;
    // With a fourth number it is something else, or decimal commas have split it.
    let after = skip(bytes, end, |byte| is_blank(byte) || byte == b',');
    match number::leading(&bytes[after..]) {
        _ if bytes.get(end) == Some(&b'|') => None,
        Some(_) => Some((Shape::Incomplete, start..end)),
        None => Some((Shape::Bare(values), start..end)),
    }
}

#[inline]
fn three(bytes: &[u8], start: usize, is_between: impl Fn(u8) -> bool) -> Option<([f64; 3], usize)> {
    let (mut values, mut end) = ([0.0; 3], start);
    for (index, value) in values.iter_mut().enumerate() {
        let at = if index == 0 { start } else { Some(skip(bytes, end, &is_between)).filter(|&at| at > end)? };
        let length;
        (*value, length) = number::leading(&bytes[at..])?;
        end = at + length;
    }
    Some((values, end))
}

/// `V(X=1.00, Z=2.00)` or `R(0)`: zeros are left out.
fn compact(bytes: &[u8], from: usize, open: usize) -> Option<(Shape, Range<usize>)> {
    let is_vector = match bytes[from..open] {
        [.., before, _] if is_word(before) => return None,
        [.., letter @ (b'V' | b'R')] => letter == b'V',
        _ => return None,
    };
    let mut keyed = Keyed::read(bytes, open + 1);
    if keyed.keys == 0 {
        keyed.end += usize::from(bytes.get(keyed.end) == Some(&b'0'));
    }
    let [x, y, z, _, pitch, roll] = keyed.values;
    let shape = if is_vector { Shape::Vector([x, y, z]) } else { Shape::Rotator([pitch, y, roll]) };
    let is_mixed = if is_vector { keyed.is_rotator } else { keyed.is_vector };
    (keyed.end > open + 1 && bytes.get(keyed.end) == Some(&b')') && !is_mixed)
        .then_some((shape, open - 1..keyed.end + 1))
}

fn tuple(text: &str, open: usize) -> Option<(Shape, Range<usize>)> {
    let rest = &text.as_bytes()[open + 1..];
    // Before the search for the end, since most parentheses hold words.
    number::leading(rest.trim_ascii_start())?;
    let close = open + 1 + memchr::memchr(b')', &rest[..rest.len().min(LONGEST)])?;
    Some((listed(&text[open + 1..close])?, open..close + 1))
}

/// Three or four numbers with something between them. Old versions of Unity print decimal commas
/// in many locales, and then a space after each comma that separates.
pub fn listed(text: &str) -> Option<Shape> {
    number::leading(text.trim_start().as_bytes())?;
    let split = |between: &str| {
        let (mut values, mut count) = ([0.0; 4], 0);
        for item in text.split(between).map(str::trim).filter(|item| !item.is_empty() || between != " ") {
            let read = || fast_float2::parse(item.replace(',', ".")).ok();
            *values.get_mut(count)? = fast_float2::parse(item).ok().or_else(read)?;
            count += 1;
        }
        let [x, y, z, _] = values;
        (count >= 3).then_some(if count == 3 { Shape::Triple([x, y, z]) } else { Shape::Quadruple(values) })
    };
    // Never both, or a pair such as `(0,5, 1,5)` would be four numbers.
    let comma = if text.contains(", ") { ", " } else { "," };
    [comma, ";", " "].into_iter().find_map(split)
}

/// `1,2,3|0,90,0|1,1,1`, from its first bar.
#[inline]
fn transform(bytes: &[u8], from: usize, bar: usize) -> Option<(Shape, Range<usize>)> {
    let mut commas = 0;
    let is_inside = |&&byte: &&u8| {
        commas += usize::from(byte == b',');
        commas < 3 && byte.is_ascii_graphic() && !matches!(byte, b':' | b'=' | b'|' | b'[' | b']' | b'"' | b'\'')
    };
    let mut start = bar - bytes[from..bar].iter().rev().take(LONGEST).take_while(is_inside).count();
    start += usize::from(bytes[start] == b'(');
    if commas < 2 {
        return None;
    }
    let read = || {
        let (mut parts, mut end) = ([[0.0; 3]; 3], start);
        for (index, part) in parts.iter_mut().enumerate() {
            let at = if index == 0 { start } else { bytes.get(end).filter(|&&byte| byte == b'|').map(|_| end + 1)? };
            (*part, end) = three(bytes, at, |byte| byte == b',')?;
        }
        Some((Shape::Transform(parts), start..end))
    };
    read().or(Some((Shape::Incomplete, start..bar + 1)))
}
