//! The pose that the shapes and labels of one message amount to.

use std::ops::Range;

use super::shapes::{self, Found, Shape};
use super::tokens::Tokens;
use super::words::{Role, Subject, role_in};
use crate::import::pose::{Pose, Rotation};
use crate::import::report::Skip;

/// More than any one pose has, with its velocities.
const MOST_SHAPES: usize = 12;

pub struct Message {
    /// Each value is a number's place, as in a [`Shape`].
    pub pose: Pose,
    pub position: Position,
    /// Whether it is in an Unreal log, or has a shape that only Unreal prints.
    pub is_unreal: bool,
    /// The indices of its shapes' numbers, and how many bytes before the first belong to a shape.
    pub numbers: Range<usize>,
    pub lead: usize,
}

/// Whether a message has a position, and a word that calls it one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    None,
    Unlabelled,
    Labelled,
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

impl Message {
    /// In an Unreal log, numbers in parentheses need a label, since the engine prints no pose so.
    pub fn read(text: &str, tokens: &Tokens<'_>, is_unreal_log: bool) -> Result<Self, Skip> {
        let mut candidates = Candidates::default();
        let mut first = None;
        let mut next = 0;
        let mut count = 0;
        let mut label_start = 0;
        let mut is_unreal = is_unreal_log;
        while let Some(Found { shape, numbers, lead }) = shapes::find(&tokens.pieces, next) {
            next = numbers.end;
            count += 1;
            if count > MOST_SHAPES {
                return Err(Skip::Unclear);
            }
            let start = tokens.numbers[numbers.start].0.start - lead;
            let end = tokens.numbers[next - 1].0.end;
            if candidates.add(shape, &text[label_start..start], is_unreal_log) {
                let is_listed = matches!(shape, Shape::Triple(_) | Shape::Quadruple(_) | Shape::Bare(_));
                is_unreal |= !is_listed && is_spelt_as_by_unreal(&text[start..end]);
                first = first.or(Some((numbers.start, lead)));
                label_start = end;
            }
        }
        let is_labelled = candidates.pose.position.is_some();
        let pose = candidates.resolve(is_unreal_log)?;
        let (first, lead) = first.unwrap_or_default();
        let position = match pose.position {
            None => Position::None,
            Some(_) if is_labelled => Position::Labelled,
            Some(_) => Position::Unlabelled,
        };
        Ok(Self { pose, position, is_unreal, numbers: first..next, lead })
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
    fn add(&mut self, shape: Shape, label: &str, is_unreal_log: bool) -> bool {
        fn set<T>(slot: &mut Option<T>, value: T) -> bool {
            slot.replace(value).is_some()
        }
        let (role, has_words) = role_in(label);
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
            (Shape::Quaternion(values), _) => set(&mut self.pose.rotation, Rotation::Quaternion(values)),
            (_, Some(Role::Other)) => self.leave(Skip::OtherVector),
            (Shape::Quadruple(values), _) => set(&mut self.pose.rotation, Rotation::Quaternion(values)),
            (Shape::Vector(vector) | Shape::Triple(vector) | Shape::Bare(vector), role) => match role {
                Some(Role::Position) => set(&mut self.pose.position, vector),
                Some(Role::Scale) => set(&mut self.pose.scale, vector),
                Some(_) => set(&mut self.turned, (vector, is_listed)),
                None if self.pose.position.or(self.unlabelled).is_none() => set(&mut self.unlabelled, vector),
                // Position, rotation and scale with no word between them.
                None if self.pose.rotation.is_some() && !has_words => set(&mut self.pose.scale, vector),
                None => {
                    // No quantity has a name such as `Enemy_2`.
                    let has_numbered_name = Subject::new(label, "", false).name.contains(|c: char| c.is_ascii_digit());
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
