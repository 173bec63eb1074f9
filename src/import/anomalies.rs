//! What looks wrong in values that were read all the same: each becomes one warning.

use std::collections::BTreeSet;

use super::pose::{Convention, Pose, Rotation};
use super::{ImportOptions, Location, Report};
use crate::model::limits;
use crate::model::text::{counted, some_of};

/// A stream's 32-bit positions are this coarse only beyond 16 km.
const ROUNDING_M: f64 = 5e-4;
const FULL_TURN_RAD: f64 = 6.3;

#[derive(Default)]
pub struct Anomalies {
    /// How many quaternions were normalised, and where the first was.
    normalised: Option<(u64, String)>,
    /// The greatest rounding of a position in metres, and the first position that had much.
    rounded: Option<(f64, [f64; 3])>,
    /// The least and greatest of each angle whose unit was assumed.
    angles: Option<[(f64, f64); 3]>,
    /// Objects that some row failed to give a pose.
    lost: BTreeSet<String>,
}

impl Anomalies {
    pub fn note_normalised(&mut self, file: &str, location: Location<'_>) {
        self.normalised.get_or_insert_with(|| (0, location.within(file))).0 += 1;
    }

    #[cold]
    pub fn note_far(&mut self, pose: &Pose, convention: &Convention, options: &ImportOptions) {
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
    pub fn note_angles(&mut self, pose: &Pose) {
        if let Some(Rotation::Euler(angles) | Rotation::PitchYawRoll(angles)) = pose.rotation {
            let ranges = self.angles.get_or_insert(angles.map(|angle| (angle, angle)));
            for ((least, greatest), angle) in ranges.iter_mut().zip(angles) {
                *least = least.min(angle);
                *greatest = greatest.max(angle);
            }
        }
    }

    pub fn note_lost(&mut self, name: &str) {
        if self.lost.len() < limits::OBJECTS && name.len() <= limits::NAME_BYTES && !self.lost.contains(name) {
            self.lost.insert(name.into());
        }
    }

    /// `names` are those of the objects that had a pose, in order.
    pub fn report(&self, names: &[&str], options: &ImportOptions, report: &mut Report) {
        if let Some((count, place)) = &self.normalised {
            let count = counted(*count, "quaternion");
            report.warn(format!("normalised {count} not of unit length (too few decimals?), first at {place}"));
        }
        if let Some((error_m, position)) = self.rounded {
            let [x, y, z] = position.map(|value| value.round() + 0.0);
            report.warn(format!(
                "positions this far from the origin are rounded by up to {error_m:.3} m in a stream's 32 bits; \
                 pass --origin {x},{y},{z} to subtract that point first"
            ));
        }
        if let Some(ranges) = self.angles {
            report.note_assumed("angles in degrees", "--angle-unit");
            let is_small = ranges.iter().all(|&(least, greatest)| least.abs().max(greatest) <= FULL_TURN_RAD);
            if is_small && ranges.iter().any(|(least, greatest)| least < greatest) {
                report.warn(format!(
                    "the angles were read as degrees, but never leave ±{FULL_TURN_RAD}: they may be radians \
                     (--angle-unit rad), or part of a quaternion that lacks its w"
                ));
            }
        }
        let is_dropped = |name: &&String| options.selection.wants(name) && names.binary_search(&name.as_str()).is_err();
        let dropped = some_of(self.lost.iter().filter(is_dropped));
        if !dropped.is_empty() {
            report.warn(format!("no usable pose was found for {dropped}, which the stream therefore lacks"));
        }
    }
}
