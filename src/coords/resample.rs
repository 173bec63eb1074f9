//! Turns samples at any times into samples at a fixed rate.

use super::interpolate;
use crate::model::Transform;

/// Each with whether it is missing.
type Poses = Vec<(Transform, bool)>;

/// Give it each sample with [`Self::push`], and after each take what is [`Self::due_s`].
#[derive(Debug, Clone)]
pub struct Resampler {
    rate_hz: f64,
    first_s: f64,
    /// Of the next sample out.
    index: u64,
    before: Option<(f64, Poses)>,
    after: Option<(f64, Poses)>,
    /// Whether `after` follows from `before`. If not, everything between them is missing.
    is_continuous: bool,
}

impl Resampler {
    /// Sample `k` will be at `first_s + k / rate_hz`.
    pub fn new(rate_hz: f64, first_s: f64) -> Self {
        Self { rate_hz, first_s, index: 0, before: None, after: None, is_continuous: true }
    }

    pub fn time_of(&self, index: u64) -> f64 {
        self.first_s + index as f64 / self.rate_hz
    }

    /// The last sample out at or before `time_s`.
    pub fn index_at(&self, time_s: f64) -> u64 {
        ((time_s + slack_s(time_s) - self.first_s) * self.rate_hz).floor() as u64
    }

    /// Forgets the samples given so far, and goes on from sample `index`.
    pub fn restart(&mut self, index: u64) {
        *self = Self { index, ..Self::new(self.rate_hz, self.first_s) };
    }

    /// Returns false, ignoring the sample, if its time is not finite or goes back.
    pub fn push(&mut self, time_s: f64, poses: impl Iterator<Item = (Transform, bool)>, is_continuous: bool) -> bool {
        if !time_s.is_finite() || self.after.as_ref().is_some_and(|(last_s, _)| time_s < *last_s) {
            return false;
        }
        let mut copy = self.before.take().map(|(_, spare)| spare).unwrap_or_default();
        copy.clear();
        copy.extend(poses);
        self.before = self.after.replace((time_s, copy));
        self.is_continuous = is_continuous;
        true
    }

    /// The time of the next sample out, once the samples given have reached it.
    pub fn due_s(&self) -> Option<f64> {
        let (last_s, _) = self.after.as_ref()?;
        Some(self.time_of(self.index)).filter(|&time_s| time_s <= last_s + slack_s(*last_s))
    }

    /// Replaces `channels` with the sample that is due, and `missing` with its flags.
    pub fn take(&mut self, channels: &mut Vec<f32>, missing: &mut Vec<bool>) {
        let time_s = self.time_of(self.index);
        self.index += 1;
        channels.clear();
        missing.clear();
        let Some((to_s, to)) = &self.after else { return };
        let (from_s, from) = self.before.as_ref().map_or((to_s, to), |(from_s, from)| (from_s, from));
        let is_between = time_s < to_s - slack_s(*to_s) && from_s != to_s;
        let fraction = (time_s - from_s) / (to_s - from_s);
        for ((from, was_missing), (to, is_missing)) in from.iter().zip(to) {
            let (pose, is_missing) = match is_between {
                false => (*to, *is_missing),
                true if self.is_continuous && !was_missing && !is_missing => (interpolate(from, to, fraction), false),
                true => (*from, true),
            };
            channels.extend(pose.channels());
            missing.push(is_missing);
        }
    }
}

/// Times this close are one instant, rounded in two ways.
pub fn slack_s(time_s: f64) -> f64 {
    1e-9 + 2.0 * f64::EPSILON * time_s.abs().min(1e12)
}
