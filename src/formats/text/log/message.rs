//! The pose that the shapes and labels of one message amount to.

use std::collections::HashMap;

use super::shapes::{self, Shape};
use super::words::{Naming, Role, name_in, role_in};
use crate::formats::text::pose::{Pose, Rotation};
use crate::formats::text::report::Skip;

/// More than any one pose has, with its velocities.
const MOST_SHAPES: usize = 12;
/// Bounds the memory of texts that never repeat.
const REMEMBERED_TEXTS: usize = 30_000;
const REMEMBERED_BYTES: usize = 200;

/// The text around a pose.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Message<'a> {
    /// Whether it is in an Unreal log, or has a shape that only Unreal prints.
    pub is_unreal: bool,
    pub before: &'a str,
    pub after: &'a str,
}

/// What a stretch of words says.
#[derive(Debug, Clone)]
pub struct Meaning {
    label: Label,
    pub naming: Naming,
    pub name: String,
}

/// What those words say of a vector that follows them.
#[derive(Debug, Clone, Copy, Default)]
struct Label {
    role: Option<Role>,
    has_words: bool,
    /// They hold a name such as `Enemy_2`, which no quantity has.
    has_numbered_name: bool,
}

/// Reads messages. A log says the same few words on every frame, so each text is studied once.
#[derive(Default)]
pub struct MessageReader {
    /// For other messages, and for those of Print String.
    known: [HashMap<Box<str>, usize>; 2],
    texts: Vec<Known>,
    latest: usize,
}

struct Known {
    text: Box<str>,
    is_print_string: bool,
    meaning: Meaning,
    /// The text that came next the last time, and so most likely will again.
    next: usize,
}

/// The vectors of a message, by what they may be.
#[derive(Default)]
struct Candidates {
    pose: Pose,
    some_angles: Option<[f64; 3]>,
    /// A vector after "Rotation", and whether it was in parentheses.
    turned: Option<([f64; 3], bool)>,
    unlabelled: Option<[f64; 3]>,
    has_second_unlabelled: bool,
    is_unclear: bool,
    leftover: Option<Skip>,
}

impl MessageReader {
    #[inline]
    pub fn meaning(&mut self, text: &str, is_print_string: bool) -> &Meaning {
        let is_it = |known: &Known| *known.text == *text && known.is_print_string == is_print_string;
        let likely = self.texts.get(self.latest).map(|latest| latest.next).filter(|&next| is_it(&self.texts[next]));
        self.latest = likely.unwrap_or_else(|| self.look_up(text, is_print_string));
        &self.texts[self.latest].meaning
    }

    fn look_up(&mut self, text: &str, is_print_string: bool) -> usize {
        let is_after_long = self.texts.last().is_some_and(|known| known.text.len() > REMEMBERED_BYTES);
        if self.texts.len() >= REMEMBERED_TEXTS || is_after_long {
            *self = Self::default();
        }
        let index = self.known[usize::from(is_print_string)].get(text).copied().unwrap_or_else(|| {
            let ((role, has_words), mut name) = (role_in(text), String::new());
            let naming = name_in(text, is_print_string, &mut name);
            let has_numbered_name = name.contains(|c: char| c.is_ascii_digit());
            let meaning = Meaning { label: Label { role, has_words, has_numbered_name }, naming, name };
            self.known[usize::from(is_print_string)].insert(text.into(), self.texts.len());
            self.texts.push(Known { text: text.into(), is_print_string, meaning, next: 0 });
            self.texts.len() - 1
        });
        self.texts[self.latest].next = index;
        index
    }

    /// In an Unreal log, numbers in parentheses need a label, since the engine prints no pose so.
    pub fn read<'a>(&mut self, text: &'a str, is_unreal_log: bool) -> Result<(Pose, Message<'a>), Skip> {
        let mut found = Candidates::default();
        let (mut start, mut end, mut count, mut is_unreal) = (None, 0, 0, false);
        let mut label_start = 0;
        while let Some((shape, range)) = shapes::find(text, end) {
            count += 1;
            if count > MOST_SHAPES {
                return Err(Skip::Unclear);
            }
            let label = match shape {
                Shape::Vector(_) | Shape::Triple(_) | Shape::Quadruple(_) | Shape::Bare(_) => {
                    self.meaning(&text[label_start..range.start], false).label
                }
                _ => Label::default(),
            };
            end = range.end;
            if found.add(shape, label, is_unreal_log) {
                let is_listed = matches!(shape, Shape::Triple(_) | Shape::Quadruple(_) | Shape::Bare(_));
                is_unreal = is_unreal || is_unreal_log || (!is_listed && is_spelt_as_by_unreal(&text[range.clone()]));
                (start, label_start) = (start.or(Some(range.start)), end);
            }
        }
        let pose = found.resolve(is_unreal_log)?;
        Ok((pose, Message { is_unreal, before: &text[..start.unwrap_or(0)], after: &text[end..] }))
    }
}

/// Any program may print `x=1 y=2 z=3` or `X: 1, Y: 2, Z: 3`, which say nothing of the frame.
fn is_spelt_as_by_unreal(shape: &str) -> bool {
    let is_free_form =
        shape.starts_with(char::is_lowercase) || [":", " =", ", "].iter().any(|mark| shape.contains(mark));
    !is_free_form || shape.starts_with("V(") || shape.starts_with("R(")
}

impl Candidates {
    /// Returns false for numbers that are no vector after all.
    #[inline]
    fn add(&mut self, shape: Shape, label: Label, is_unreal_log: bool) -> bool {
        fn set<T>(slot: &mut Option<T>, value: T) -> bool {
            slot.replace(value).is_some()
        }
        let Label { role, has_words, has_numbered_name } = label;
        let is_listed = matches!(shape, Shape::Triple(_) | Shape::Bare(_));
        let is_twice = match (shape, role) {
            (Shape::Incomplete, _) => self.leave(Skip::Incomplete),
            (Shape::Bare(_), None) => return false,
            (Shape::Triple(_) | Shape::Quadruple(_), None) if is_unreal_log => self.leave(Skip::Unclear),
            // A label may lie, but these shapes cannot.
            (Shape::Rotator(angles), _) => set(&mut self.pose.rotation, Rotation::PitchYawRoll(angles)),
            (Shape::SomeAngles(angles), _) => set(&mut self.some_angles, angles),
            (Shape::Transform([position, angles, scale]), _) => {
                set(&mut self.pose.position, position)
                    | set(&mut self.pose.rotation, Rotation::PitchYawRoll(angles))
                    | set(&mut self.pose.scale, scale)
            }
            (_, Some(Role::Other)) => self.leave(Skip::OtherVector),
            (Shape::Quaternion(values) | Shape::Quadruple(values), _) => {
                set(&mut self.pose.rotation, Rotation::Quaternion(values))
            }
            (Shape::Vector(vector) | Shape::Triple(vector) | Shape::Bare(vector), role) => match role {
                Some(Role::Position) => set(&mut self.pose.position, vector),
                Some(Role::Scale) => set(&mut self.pose.scale, vector),
                Some(_) => set(&mut self.turned, (vector, is_listed)),
                None if self.pose.position.or(self.unlabelled).is_none() => set(&mut self.unlabelled, vector),
                // Position, rotation and scale with no word between them.
                None if self.pose.rotation.is_some() && !has_words => set(&mut self.pose.scale, vector),
                None => {
                    self.has_second_unlabelled |= self.pose.position.is_none() || !has_words || has_numbered_name;
                    false
                }
            },
        };
        self.is_unclear |= is_twice;
        true
    }

    fn leave(&mut self, reason: Skip) -> bool {
        self.leftover.get_or_insert(reason);
        false
    }

    #[inline]
    fn resolve(mut self, is_unreal_log: bool) -> Result<Pose, Skip> {
        let pose = &mut self.pose;
        if self.is_unclear || self.has_second_unlabelled {
            return Err(Skip::Unclear);
        }
        pose.position = pose.position.or(self.unlabelled);
        match self.turned {
            // Beside a true rotation, it is the labels that are swapped.
            Some((vector, _)) if pose.rotation.is_some() => pose.position = pose.position.or(Some(vector)),
            // Either pitch, yaw and roll, or roll, pitch and yaw.
            Some((_, true)) if is_unreal_log => return Err(Skip::Unclear),
            Some((degrees, _)) => pose.rotation = Some(Rotation::Euler(degrees)),
            None => {}
        }
        if pose.position.is_some() {
            pose.rotation = pose.rotation.or(self.some_angles.map(Rotation::PitchYawRoll));
        }
        if pose.parts() == 0 { Err(self.leftover.unwrap_or(Skip::NoPose)) } else { Ok(self.pose) }
    }
}
