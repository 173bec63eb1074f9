//! Finds vectors, rotators and quaternions, however an engine printed them, by the text between a
//! message's numbers. It never looks at a value.

use std::ops::Range;

use super::tokens::is_word;
use crate::import::pose::{Pose, Rotation};

/// Each value is a number's place in the message, counted from 1; 0 for a zero that was left out.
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

impl Shape {
    /// What it is without any label.
    pub fn alone(self) -> Option<Pose> {
        let (position, rotation) = match self {
            Self::Vector(places) | Self::Triple(places) => (Some(places), None),
            Self::Rotator(places) => (None, Some(Rotation::PitchYawRoll(places))),
            Self::Quaternion(places) | Self::Quadruple(places) => (None, Some(Rotation::Quaternion(places))),
            _ => return None,
        };
        Some(Pose { position, rotation, scale: None })
    }
}

pub struct Found {
    pub shape: Shape,
    /// The indices of its numbers.
    pub numbers: Range<usize>,
    /// How many bytes before its first number belong to it.
    pub lead: usize,
}

/// The first shape from the number `from` on. `pieces` are the texts around the numbers.
pub fn find(pieces: &[&str], from: usize) -> Option<Found> {
    (from..pieces.len() - 1).find_map(|first| {
        let before = pieces[first];
        let after = &pieces[first + 1..];
        let (shape, count, lead) = keyed(&pieces[first..], first).or_else(|| listed(before, after, first))?;
        Some(Found { shape, numbers: first..first + count, lead })
    })
}

const X: u8 = 1;
const Y: u8 = 2;
const Z: u8 = 4;
const W: u8 = 8;
const PITCH: u8 = 16;
const ROLL: u8 = 32;

/// The key that `piece` ends with, whether it is a whole word, and the text before it. Yaw shares `Y`.
pub fn key_before(piece: &str) -> Option<(u8, bool, &str)> {
    let signed = piece.trim_ascii_end().strip_suffix(['=', ':']);
    let text = signed.unwrap_or(piece).trim_ascii_end();
    let length = text.bytes().rev().take(6).take_while(|&byte| is_word(byte)).count();
    let (before, word) = text.split_at_checked(text.len() - length)?;
    if let [letter] = word.as_bytes() {
        let index = b"XYZWPR".iter().position(|&key| key == letter.to_ascii_uppercase())?;
        return signed.map(|_| (1 << index, false, before));
    }
    let (_, key) =
        [("pitch", PITCH), ("yaw", Y), ("roll", ROLL)].into_iter().find(|(name, _)| word.eq_ignore_ascii_case(name))?;
    Some((key, true, before))
}

/// `V(` or `R(` at the end of `text`: whether it is a vector.
fn compact(text: &str) -> Option<bool> {
    match text.as_bytes() {
        [.., before, _, _] if is_word(*before) => None,
        [.., letter @ (b'V' | b'R'), b'('] => Some(*letter == b'V'),
        _ => None,
    }
}

/// `key=value` pairs for as long as they belong together, with their count and their lead.
fn keyed(pieces: &[&str], first: usize) -> Option<(Shape, usize, usize)> {
    let (_, _, opening) = key_before(pieces[0])?;
    // In prose, as in "cannot roll 2 dice", a word is no key without its sign.
    if !pieces[0].trim_ascii_end().ends_with(['=', ':']) && !opening.trim_ascii_end().ends_with(':') {
        return None;
    }
    let mut places = [0.0; 6];
    let mut keys = 0;
    let mut has_long_key = false;
    let mut count = 0;
    let is_vector = |keys: u8| keys & (X | Z | W) != 0;
    for piece in &pieces[..pieces.len() - 1] {
        let Some((key, is_long, between)) = key_before(piece) else { break };
        let is_mixed = is_vector(keys | key) && (has_long_key || is_long || (keys | key) & (PITCH | ROLL) != 0);
        if keys & key != 0 || is_mixed || (count > 0 && !between.trim_matches([' ', '\t', ',', ';']).is_empty()) {
            break;
        }
        keys |= key;
        has_long_key |= is_long;
        count += 1;
        places[key.trailing_zeros() as usize] = (first + count) as f64;
    }
    let [x, y, z, w, pitch, roll] = places;
    let lead = pieces[0].len() - opening.len();
    let is_closed = pieces[count].starts_with(')');
    let shape = match compact(opening) {
        Some(true) if is_closed && keys & (PITCH | ROLL) == 0 && !has_long_key => {
            return Some((Shape::Vector([x, y, z]), count, lead + 2));
        }
        Some(false) if is_closed && !is_vector(keys) => {
            return Some((Shape::Rotator([pitch, y, roll]), count, lead + 2));
        }
        _ if keys == X | Y | Z => Shape::Vector([x, y, z]),
        _ if keys == X | Y | Z | W => Shape::Quaternion([x, y, z, w]),
        _ if keys == PITCH | Y | ROLL => Shape::Rotator([pitch, y, roll]),
        _ if has_long_key => Shape::SomeAngles([pitch, y, roll]),
        _ if count > 1 => Shape::Incomplete,
        _ => return None,
    };
    Some((shape, count, lead))
}

/// Numbers without keys. `after` starts with the text that follows the first.
fn listed(before: &str, after: &[&str], first: usize) -> Option<(Shape, usize, usize)> {
    let three = |start: usize| [1, 2, 3].map(|place| (first + start + place) as f64);
    let between = &after[..after.len() - 1];
    if between.starts_with(&[",", ",", "|", ",", ",", "|", ",", ","]) {
        return Some((Shape::Transform([three(0), three(3), three(6)]), 9, 0));
    } else if after.starts_with(&[",", ","]) && after.get(2).is_some_and(|piece| piece.starts_with('|')) {
        return Some((Shape::Incomplete, 3, 0));
    }
    let opening = before.trim_ascii_end();
    let marks: &[char] = if opening.ends_with('(') { &[' ', '\t', ',', ';'] } else { &[' ', '\t', ','] };
    let count =
        1 + between.iter().take_while(|piece| !piece.is_empty() && piece.trim_matches(marks).is_empty()).count();
    let closing = after[count - 1].trim_ascii_start().as_bytes();
    let lead = before.len() - opening.len();
    let [x, y, z] = three(0);
    Some(match (opening.as_bytes(), count, closing) {
        // `V(0)` and `R(0)`.
        (_, 1, [b')', ..]) if compact(before)? => (Shape::Vector([0.0; 3]), 1, 2),
        (_, 1, [b')', ..]) => (Shape::Rotator([0.0; 3]), 1, 2),
        ([.., b'('], 3, [b')', ..]) => (Shape::Triple([x, y, z]), 3, lead + 1),
        ([.., b'('], 4, [b')', ..]) => (Shape::Quadruple([x, y, z, z + 1.0]), 4, lead + 1),
        ([.., b':'], 3, _) => (Shape::Bare([x, y, z]), 3, 0),
        // With a fourth number it is something else, or decimal commas have split it.
        ([.., b':'], 4.., _) => (Shape::Incomplete, count, 0),
        _ => return None,
    })
}
