//! The nominal rate that logged times amount to.

use crate::model::{Error, Extent, limits};
use crate::spec::cadence::{Cadence, LEAST_SAMPLES, Steps, UNEVEN_DEVIATION};

/// For bare times that step by too much for seconds: the doubt, and how many of the likeliest unit make a second.
pub fn doubtful_step(step: f64) -> Option<(Error, f64)> {
    let (unit, per_second) = match step {
        2e6.. => ("ns", 1e9),
        2e3.. => ("us", 1e6),
        4.0.. => ("ms", 1e3),
        _ => return None,
    };
    let error = Error::new(format!("the times step by about {step:.0}, and do not say their unit"));
    Some((error.with_help("pass --time-unit s, ms, us or ns").with_remedy("time-unit", unit), per_second))
}

/// Takes the samples' times in order.
#[derive(Debug, Default)]
pub struct Timing {
    pub extent: Extent,
    cadence: Cadence,
    /// Kept for streams too short for the validator's measures.
    first_intervals_s: Vec<f64>,
}

impl Timing {
    pub fn add(&mut self, time_s: f64) {
        if (1..LEAST_SAMPLES).contains(&self.extent.frames) {
            self.first_intervals_s.push(time_s - self.extent.last_s);
        }
        self.extent.include(time_s);
        self.cadence.add(time_s);
    }

    pub fn gaps(&self) -> Option<Steps> {
        self.cadence.measures()?.gaps
    }

    fn duration_s(&self) -> f64 {
        self.extent.last_s - self.extent.first_s
    }

    /// 0 with fewer than three samples.
    pub fn usual_interval_s(&self) -> f64 {
        match self.cadence.measures() {
            Some(measures) => measures.median_s,
            None if self.extent.frames < 3 => 0.0,
            None => self.first_intervals_s.iter().copied().fold(f64::INFINITY, f64::min),
        }
    }

    /// The measured rate, in no more digits than the times support; 0 for an uneven cadence.
    pub fn rate_hz(&self) -> f64 {
        let mean_s = self.duration_s() / (self.extent.frames as f64 - 1.0);
        let is_even = |interval_s: &f64| (interval_s / mean_s - 1.0).abs() <= UNEVEN_DEVIATION;
        let (rate_hz, usual_s) = match (self.cadence.measures(), self.first_intervals_s.first()) {
            (Some(measures), _) if measures.is_steady() => (measures.rate_hz, measures.median_s),
            (None, Some(&first_s)) if self.first_intervals_s.iter().all(is_even) => (1.0 / mean_s, first_s),
            _ => return 0.0,
        };
        // Rounded times show as a usual interval unlike the mean; the ends are as far off.
        let doubt = (2.0 * (usual_s - 1.0 / rate_hz).abs() / self.duration_s()).clamp(1e-6, 0.01);
        let rounded = [1.0, 10.0, 100.0, 1e3, 1e4, 1e5].map(|scale| (rate_hz * scale).round() / scale);
        let rate_hz = rounded.into_iter().find(|rounded| (rounded / rate_hz - 1.0).abs() <= doubt).unwrap_or(rate_hz);
        if limits::check_rate(rate_hz).is_ok() { rate_hz } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate_of(times: impl IntoIterator<Item = f64>) -> f64 {
        let mut timing = Timing::default();
        times.into_iter().for_each(|time_s| timing.add(time_s));
        timing.rate_hz()
    }

    #[test]
    fn the_rate_has_the_digits_that_the_times_support() {
        assert_eq!(rate_of((0..30).map(|frame| (f64::from(frame) * 1000.0 / 60.0).round() / 1000.0)), 60.0);
        assert_eq!(rate_of((0..30).map(|frame| f64::from(frame) / 59.94)), 59.94);
        assert_eq!(rate_of([3.0, 3.5, 4.0]), 2.0);
    }

    #[test]
    fn an_uneven_cadence_or_one_sample_has_no_rate() {
        assert_eq!(rate_of((0..30).map(|frame| f64::from(frame * 4 - frame % 2))), 0.0);
        assert_eq!(rate_of([0.0, 0.1, 1.0]), 0.0);
        assert_eq!(rate_of([1.0]), 0.0);
    }
}
