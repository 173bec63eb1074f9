//! What looks wrong in a run's angles, quaternions and far positions, and whether it is a doubt.

use std::f64::consts::FRAC_PI_2;

use super::pose::{Convention, Pose, Rotation};
use super::{ImportOptions, Location, Report};
use crate::coords::Frame;
use crate::model::Error;
use crate::model::text::counted;

/// A stream's 32-bit positions are this coarse only beyond 16 km.
const ROUNDING_M: f64 = 5e-4;
/// What is borne of an object that strays far from the others, as one that falls out of the world does.
const STRAY_ROUNDING_M: f64 = 0.01;
const FULL_TURN_RAD: f64 = 6.3;
/// Angles that differ by less are the same in either unit.
const ANGLE_NOISE: f64 = 2e-3;
/// Even a quaternion printed to one decimal is this close to unit length.
const QUATERNION_ERROR: f64 = 0.1;

#[derive(Default)]
pub struct Anomalies {
    /// How many quaternions were normalised.
    normalised: u64,
    /// How many were too far from unit length for rounding, and where the first was.
    no_rotations: Option<(u64, String)>,
    /// The greatest rounding of a position in metres, and the first position that had much.
    rounded: Option<(f64, [f64; 3])>,
    far_poses: u64,
    /// The least and greatest of each angle whose unit nothing states.
    angles: Option<[(f64, f64); 3]>,
    /// Whether some three angles are too long for part of a quaternion.
    exceeds_quaternion: bool,
    /// The frame of such angles, if its tools may as well print radians.
    open_frame: Option<Frame>,
}

impl Anomalies {
    /// For a quaternion that is `error` from unit length. Returns whether it is a rotation all the same.
    pub fn note_normalised(&mut self, error: f64, file: &str, location: Location<'_>) -> bool {
        if error <= QUATERNION_ERROR {
            self.normalised += 1;
        } else {
            self.no_rotations.get_or_insert_with(|| (0, location.within(file))).0 += 1;
        }
        error <= QUATERNION_ERROR
    }

    #[cold]
    pub fn note_far(&mut self, pose: &Pose, convention: &Convention, options: &ImportOptions) {
        self.far_poses += 1;
        let metres =
            pose.position_from(options.origin).unwrap_or_default().map(|value| value / convention.axes.unit.per_metre);
        let error_m = metres.into_iter().map(|value| (f64::from(value as f32) - value).abs()).fold(0.0, f64::max);
        if error_m > ROUNDING_M && error_m.is_finite() {
            let (greatest_m, _) = self.rounded.get_or_insert((error_m, pose.position.unwrap_or_default()));
            *greatest_m = greatest_m.max(error_m);
        }
    }

    /// For a pose whose angles, if it has any, were taken for degrees.
    #[inline]
    pub fn note_angles(&mut self, pose: &Pose, frame: Frame) {
        let Some(Rotation::Euler(angles) | Rotation::PitchYawRoll(angles)) = pose.rotation else { return };
        let square: f64 = angles.iter().map(|angle| angle * angle).sum();
        if !square.is_finite() {
            return;
        }
        self.exceeds_quaternion |= square > 1.0 + ANGLE_NOISE;
        if pose.has_open_angles(frame) {
            self.open_frame = Some(frame);
        }
        let ranges = self.angles.get_or_insert(angles.map(|angle| (angle, angle)));
        for ((least, greatest), angle) in ranges.iter_mut().zip(angles) {
            *least = least.min(angle);
            *greatest = greatest.max(angle);
        }
    }

    /// `as_quaternions` is the `--columns` that would read a table's angles as quaternions without their w.
    pub fn judge_angles(&self, as_quaternions: Option<&str>, report: &mut Report) -> Option<Error> {
        let ranges = self.angles?;
        let is_small = ranges.iter().all(|&(least, greatest)| least.abs().max(greatest) <= FULL_TURN_RAD);
        let is_quarter_turns =
            |angle: f64| angle.abs() > 1.0 && (angle - (angle / FRAC_PI_2).round() * FRAC_PI_2).abs() < ANGLE_NOISE;
        let matters = ranges.iter().any(|&(least, greatest)| greatest - least > ANGLE_NOISE || is_quarter_turns(least));
        if let Some(columns) = as_quaternions
            && matters
            && !self.exceeds_quaternion
        {
            let error =
                Error::new("the rotations never leave ±1: they may be quaternions that lack their w, or angles");
            let help = "name them qx, qy and qz with --columns, or pass --angle-unit rad or --angle-unit deg";
            return Some(error.with_help(help).with_remedy("columns", columns));
        } else if let Some(frame) = self.open_frame {
            return Some(open_angles(frame).with_remedy("angle-unit", if is_small { "rad" } else { "deg" }));
        } else if is_small && matters {
            let error = Error::new(format!("the angles never leave ±{FULL_TURN_RAD}, so they may be radians"));
            return Some(error.with_help(ANGLE_HELP).with_remedy("angle-unit", "rad"));
        }
        report.note_assumed("angles in degrees", "--angle-unit");
        None
    }

    /// Of a run with so many `poses`. The doubt has its place.
    pub fn judge_quaternions(&self, poses: u64, report: &mut Report) -> Option<Error> {
        if self.normalised > 0 {
            report.note_detail("rounded", format!("{}, now of unit length", counted(self.normalised, "quaternion")));
        }
        let (count, place) = self.no_rotations.as_ref()?;
        let cause = format!("{} far from unit length", counted(*count, "quaternion"));
        if 2 * count <= poses {
            report.warn(format!("left out {cause}, first at {place}"));
            return None;
        }
        let error = Error::new(format!("there are {cause}, so these values may be no quaternions")).at(place);
        Some(
            error
                .with_help("name the right ones with --columns, or keep them as they are with --keep-invalid")
                .with_remedy("keep-invalid", true),
        )
    }

    /// Another unit that is in doubt would `scale` the positions.
    pub fn judge_far(&self, poses: u64, scale: f64, options: &ImportOptions, report: &mut Report) -> Option<Error> {
        let (error_m, position) = self.rounded?;
        let error_m = error_m * scale;
        let is_usual = 3 * self.far_poses >= poses;
        let rounding =
            format!("positions far from the origin are rounded by up to {error_m:.3} m in a stream's 32 bits");
        if options.origin.is_some()
            || options.keep_invalid
            || error_m <= if is_usual { ROUNDING_M } else { STRAY_ROUNDING_M }
        {
            report.note_detail("rounded", rounding);
            return None;
        }
        let [x, y, z] = position.map(|value| value.round() + 0.0);
        let help = format!("pass --origin {x},{y},{z} to subtract that point first, or --origin 0,0,0 to bear it");
        let origin = if is_usual { format!("{x},{y},{z}") } else { "0,0,0".into() };
        Some(Error::new(rounding).with_help(help).with_remedy("origin", origin))
    }
}

const ANGLE_HELP: &str = "pass --angle-unit deg or --angle-unit rad";

pub fn open_angles(frame: Frame) -> Error {
    Error::new(format!("angles in the frame {} may be degrees or radians", frame.name())).with_help(ANGLE_HELP)
}
