//! Gives a recording whose clock steps back a clock that only advances, which a time axis needs.

use crate::model::Header;
use crate::spec::DEFAULT_RATE_HZ;

/// A step back of less than this is jitter, after which the clock is still right.
const RESET_S: f64 = 1.0;
const NUDGE_S: f64 = 1e-6;

pub struct SteadyTime {
    period_s: f64,
    offset_s: f64,
    last_s: Option<f64>,
}

impl SteadyTime {
    pub fn new(header: &Header) -> Self {
        let rate_hz = if header.rate_hz >= 1e-3 { header.rate_hz } else { DEFAULT_RATE_HZ };
        Self { period_s: 1.0 / rate_hz, offset_s: 0.0, last_s: None }
    }

    /// The time of the next sample: its own, for as long as the timestamps increase.
    pub fn advance(&mut self, stamp_s: f64) -> f64 {
        let own_s = stamp_s + self.offset_s;
        let time_s = match self.last_s {
            None if own_s.is_finite() => own_s,
            None => 0.0,
            Some(last_s) if !own_s.is_finite() => last_s + self.period_s,
            Some(last_s) if own_s > last_s => own_s,
            Some(last_s) if last_s - own_s < RESET_S => (last_s + NUDGE_S).max(last_s.next_up()),
            Some(last_s) => {
                self.offset_s += last_s + self.period_s - own_s;
                last_s + self.period_s
            }
        };
        *self.last_s.insert(time_s)
    }

    pub fn last_s(&self) -> Option<f64> {
        self.last_s
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Object;

    #[test]
    fn a_reset_carries_on_and_jitter_is_only_nudged() {
        let mut clock = SteadyTime::new(&Header::transforms("a", 2.0, vec![Object::new("a", "Civil")]).unwrap());
        let times = [10.0, 10.5, 10.25, 11.5, 0.0, 0.5, f64::NAN, 1.5].map(|stamp_s| clock.advance(stamp_s));
        assert_eq!(times, [10.0, 10.5, 10.5 + NUDGE_S, 11.5, 12.0, 12.5, 13.0, 13.5]);
    }
}
