//! Picks "a straight move, then a turn" out of one object's poses. It goes by shape and not by
//! time, so the test may be typed into an editor, eased, done by hand or repeated.

use nalgebra::{Quaternion, UnitQuaternion, Vector3};

/// Directions are taken over this share of a metre, or of the move if that is longer, to see past noise.
const STEP: f64 = 0.03;
/// A shorter move is none, in whatever unit the emitter uses.
const LEAST_MOVE: f64 = 0.008;
/// A smaller change of orientation is no turn.
const LEAST_TURN_DEG: f64 = 20.0;
pub const ANGLE_TOLERANCE_DEG: f64 = 5.0;

type Rotation = UnitQuaternion<f64>;

pub fn is_identity(rotation: &Rotation) -> bool {
    rotation.angle().to_degrees() <= ANGLE_TOLERANCE_DEG
}

/// One go at the test.
#[derive(Debug, Clone, Copy)]
pub struct Attempt {
    /// The last straight move before the turn.
    pub moved: Option<Vector3<f64>>,
    pub start: Rotation,
    /// The orientation furthest from `start`.
    pub turned: Option<Rotation>,
}

/// The turn so far, with the move that had been made when it last grew by a degree.
#[derive(Debug, Clone, Copy)]
struct Turn {
    furthest: Rotation,
    moved: Vector3<f64>,
    noted_deg: f64,
    noted_s: f64,
}

#[derive(Debug, Clone)]
pub struct Follower {
    start: Rotation,
    /// The last straight move that has ended, and the one under way, which ends at `anchor`.
    leg: Vector3<f64>,
    piece: Vector3<f64>,
    anchor: Vector3<f64>,
    position: Vector3<f64>,
    turn: Option<Turn>,
}

/// A block's pose, with the receiver's reading of a zero quaternion; `None` if it is not finite.
pub fn pose(block: &[f32; 10]) -> Option<(Vector3<f64>, Rotation)> {
    let [px, py, pz, x, y, z, w, ..] = block.map(f64::from);
    let rotation = Rotation::try_new(Quaternion::new(w, x, y, z), 0.0).unwrap_or_default();
    block[..7].iter().all(|value| value.is_finite()).then(|| (Vector3::new(px, py, pz), rotation))
}

impl Follower {
    pub fn new((anchor, start): (Vector3<f64>, Rotation)) -> Self {
        Self { start, leg: Vector3::zeros(), piece: Vector3::zeros(), anchor, position: anchor, turn: None }
    }

    /// Takes the next pose, and returns the attempt that it ends, if any.
    pub fn add(&mut self, time_s: f64, (position, rotation): (Vector3<f64>, Rotation)) -> Option<Attempt> {
        self.position = position;
        let step = position - self.anchor;
        if step.norm() > STEP * (self.leg.norm().max(self.piece.norm())).max(1.0) {
            if cosine(&step, &self.piece) < 0.5 {
                (self.leg, self.piece) = (join(self.leg, self.piece), Vector3::zeros());
            }
            self.piece += step;
            self.anchor = position;
        }
        let from_start_deg = |rotation: &Rotation| self.start.angle_to(rotation).to_degrees();
        let angle_deg = from_start_deg(&rotation);
        // Back where it started, or, for one who joined in mid-turn, where it should have.
        if self.turn.is_some() && (angle_deg < ANGLE_TOLERANCE_DEG || is_identity(&rotation)) {
            let ended = self.attempt();
            let start = if angle_deg < ANGLE_TOLERANCE_DEG { self.start } else { Rotation::identity() };
            *self = Self::new((position, start));
            return ended;
        }
        let (furthest, moved) = (rotation, self.moved());
        if angle_deg > self.turn.map_or(LEAST_TURN_DEG, |turn| turn.noted_deg + 1.0) {
            self.turn = Some(Turn { furthest, moved, noted_deg: angle_deg, noted_s: time_s });
        } else if let Some(turn) = self.turn.filter(|turn| angle_deg > from_start_deg(&turn.furthest)) {
            self.turn = Some(Turn { furthest, ..turn });
        }
        None
    }

    fn moved(&self) -> Vector3<f64> {
        join(self.leg, self.piece) + (self.position - self.anchor)
    }

    /// The attempt under way, if the object has done anything.
    pub fn attempt(&self) -> Option<Attempt> {
        let moved = self.turn.map_or(self.moved(), |turn| turn.moved);
        let moved = Some(moved).filter(|moved| moved.norm() > LEAST_MOVE);
        let turned = self.turn.map(|turn| turn.furthest);
        (moved.is_some() || turned.is_some()).then_some(Attempt { moved, start: self.start, turned })
    }

    /// Whether the turn has stopped growing for a second.
    pub fn has_settled(&self, time_s: f64) -> bool {
        self.turn.is_some_and(|turn| time_s - turn.noted_s >= 1.0)
    }
}

/// A piece continues the leg if it goes the same way or is a small correction, and else replaces it.
fn join(leg: Vector3<f64>, piece: Vector3<f64>) -> Vector3<f64> {
    if piece.norm() < 0.2 * leg.norm() || cosine(&leg, &piece) > 0.9 { leg + piece } else { piece }
}

fn cosine(a: &Vector3<f64>, b: &Vector3<f64>) -> f64 {
    a.dot(b) / (a.norm() * b.norm()).max(f64::MIN_POSITIVE)
}
