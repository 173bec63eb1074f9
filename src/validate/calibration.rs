//! Section 6: the test of the frame, in which an object goes 1 m forward, then turns 90° right.

use nalgebra::Vector3;

use super::Rule;
use super::correction::Reading;
use super::finding::{Findings, Place, Short, found, rules, tuple};
use super::manoeuvre::{ANGLE_TOLERANCE_DEG, Attempt, Follower, is_identity, pose};

const DISTANCE_TOLERANCE: f64 = 0.05;
/// The cosine of the 10° by which a direction may miss its axis.
const ALIGNED: f64 = 0.985;

rules! {
    NOT_SEEN = "calibration-not-seen", Error, "6", Calibration, [Frame],
        "One object makes a straight move, then a turn.",
        "Start an object facing forward, move it 1 m forward, then turn it 90° to its right, all within `--duration`.";
    AXIS = "calibration-axis", Error, "6", Calibration, [Frame],
        "Forward is along Z.",
        "Reorder the position so that X is right, Y up and Z forward. From Unreal, send (Y, Z, X).";
    SIGN = "calibration-sign", Error, "6", Calibration, [Frame],
        "Forward is +Z.",
        "Negate PosZ. From a right-handed frame with Y up, negate RotX and RotY as well.";
    UNIT = "calibration-unit", Error, "6", Calibration, [Frame],
        "The move is 1 m long, within 5%.",
        "Convert positions to metres, once.";
    START = "calibration-start", Error, "6", Calibration, [Frame],
        "An object that faces forward has the quaternion (0, 0, 0, 1), within 5°.",
        "Send W last, start the test facing forward, and leave the mesh's own rotation out.";
    TURN_AXIS = "calibration-turn-axis", Error, "6", Calibration, [Frame],
        "The turn is about Y.",
        "Reorder the quaternion as the position. From Unreal, send (qy, qz, qx, qw).";
    TURN_SIGN = "calibration-turn-sign", Error, "6", Calibration, [Frame],
        "A turn to the right is positive about Y.",
        "The frame is left-handed. From a right-handed one with Y up, negate RotX and RotY.";
    TURN_ANGLE = "calibration-turn-angle", Error, "6", Calibration, [Frame],
        "The turn is of 90°, within 5°.",
        "Build the quaternion from half the angle, in radians: (0, sin(θ/2), 0, cos(θ/2)).";
}

/// A rule, what was found and what was expected.
type Fault = (&'static Rule, String, &'static str);

/// Follows every object, and keeps the attempt that comes closest.
#[derive(Debug, Clone, Default)]
pub struct Calibration {
    followers: Vec<Option<Follower>>,
    /// Among the attempts that have ended, with the object's index.
    best: Option<(usize, Attempt)>,
    time_s: f64,
}

impl Calibration {
    pub fn add(&mut self, time_s: f64, blocks: &[[f32; 10]]) {
        self.time_s = time_s;
        self.followers.resize(blocks.len(), None);
        for (index, (follower, block)) in self.followers.iter_mut().zip(blocks).enumerate() {
            let Some(pose) = pose(block) else { continue };
            if let Some(ended) = follower.get_or_insert_with(|| Follower::new(pose)).add(time_s, pose) {
                self.best = closest(self.best.into_iter().chain([(index, ended)]));
            }
        }
    }

    /// Whether the test is over and passed, so that there is nothing more to wait for.
    pub fn has_passed(&self) -> bool {
        let settled = self.followers.iter().flatten().filter(|follower| follower.has_settled(self.time_s));
        settled
            .filter_map(Follower::attempt)
            .chain(self.best.map(|best| best.1))
            .any(|attempt| faults(&attempt).is_empty())
    }

    fn closest(&self) -> Option<(usize, Attempt)> {
        let ongoing =
            self.followers.iter().enumerate().filter_map(|(index, one)| Some((index, one.as_ref()?.attempt()?)));
        closest(self.best.into_iter().chain(ongoing))
    }

    /// The readings of the numbers under which the test passes, the likeliest first.
    pub fn readings(&self) -> Vec<Reading> {
        let Some((_, attempt)) = self.closest() else { return Vec::new() };
        Reading::all().into_iter().filter(|reading| faults(&reading.apply(&attempt)).is_empty()).collect()
    }

    pub fn check(&self, names: &[String], findings: &mut Findings) {
        let Some((index, attempt)) = self.closest() else {
            return findings
                .add(&NOT_SEEN, || found("no object moved or turned", "1 m forward, then 90° to the right"));
        };
        for (rule, fault, expected) in faults(&attempt) {
            findings.add(rule, || Place::object(&names[index]).has(fault, expected));
        }
    }
}

/// The way back from a test is an attempt too, but it does not start facing forward.
fn closest(attempts: impl Iterator<Item = (usize, Attempt)>) -> Option<(usize, Attempt)> {
    attempts.min_by_key(|(_, attempt)| {
        (attempt.turned.is_none(), attempt.moved.is_none(), !is_identity(&attempt.start), faults(attempt).len())
    })
}

fn faults(attempt: &Attempt) -> Vec<Fault> {
    let mut faults = Vec::new();
    match attempt.moved {
        Some(moved) => check_move(&moved, &mut faults),
        None => faults.push((&NOT_SEEN, "it turned without moving first".into(), "1 m forward before the turn")),
    }
    check_turn(attempt, &mut faults);
    faults
}

/// The axis that a direction follows, as `+Z` or `-X`.
fn axis_of(direction: &Vector3<f64>) -> Option<&'static str> {
    let axis = direction.iamax();
    let names = if direction[axis] > 0.0 { ["+X", "+Y", "+Z"] } else { ["-X", "-Y", "-Z"] };
    (direction[axis].abs() >= ALIGNED * direction.norm()).then_some(names[axis])
}

fn check_move(moved: &Vector3<f64>, faults: &mut Vec<Fault>) {
    let by = tuple(moved.iter().copied());
    match axis_of(moved) {
        Some("+Z") => {}
        Some("-Z") => faults.push((&SIGN, format!("forward came out as -Z, {by}: the sign is wrong"), "+Z")),
        Some(axis) => faults.push((&AXIS, format!("forward came out on the {axis} axis, {by}"), "+Z")),
        None => faults.push((&AXIS, format!("forward came out as {by}, along no axis"), "+Z")),
    }
    if (moved.norm() - 1.0).abs() > DISTANCE_TOLERANCE {
        let is_about = |length: f64| (moved.norm() / length - 1.0).abs() <= 0.2;
        let units = [
            (100.0, ": the unit is centimetres (cm), so divide by 100"),
            (1000.0, ": the unit is millimetres (mm), so divide by 1000"),
            (10.0, ": the unit is decimetres, so divide by 10"),
            (3.2808, ": the unit is feet, so multiply by 0.3048"),
            (39.37, ": the unit is inches, so multiply by 0.0254"),
            (0.01, ": metres were divided by 100 as if they were centimetres"),
        ];
        let unit = units.into_iter().find(|&(length, _)| is_about(length)).map_or("", |(_, unit)| unit);
        faults.push((&UNIT, format!("1 m came out as {}{unit}", Short(moved.norm())), "1"));
    }
}

fn check_turn(Attempt { start, turned, .. }: &Attempt, faults: &mut Vec<Fault>) {
    if !is_identity(start) {
        let is_w_first = start.i.abs() > ALIGNED;
        let cause = if is_w_first { ": W is first" } else { "" };
        faults.push((&START, format!("it starts at {}{cause}", tuple(start.coords.iter().copied())), "(0, 0, 0, 1)"));
        if is_w_first {
            return;
        }
    }
    let Some(turned) = turned else {
        return faults.push((&NOT_SEEN, "it moved and did not turn".into(), "90° to the right after the move"));
    };
    let turn = (turned * start.inverse()).scaled_axis();
    let (to, angle_deg) = (tuple(turned.coords.iter().copied()), turn.norm().to_degrees());
    let expected = "+Y, (0, 0.7071, 0, 0.7071)";
    match axis_of(&turn) {
        Some("+Y") => {}
        // Half a turn has no side.
        Some("-Y") if angle_deg > 180.0 - ANGLE_TOLERANCE_DEG => {}
        Some("-Y") => {
            faults.push((&TURN_SIGN, format!("it turned left, about -Y, to {to}: the sign is wrong"), expected))
        }
        Some(axis) => faults.push((&TURN_AXIS, format!("it turned about the {axis} axis, to {to}"), expected)),
        None => faults.push((&TURN_AXIS, format!("it turned about a slanted axis, to {to}"), expected)),
    }
    if (angle_deg - 90.0).abs() > ANGLE_TOLERANCE_DEG {
        faults.push((&TURN_ANGLE, format!("it turned by {angle_deg:.0}°"), "90°"));
    }
}
