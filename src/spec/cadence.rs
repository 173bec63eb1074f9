//! Measures the rate, the gaps and the evenness of timestamps, in memory that does not grow with
//! their number. Validation, conversion and recording all use these measures.

use std::collections::BTreeMap;

/// With fewer samples, nothing is measured.
pub const LEAST_SAMPLES: u64 = 10;
/// An interval over this many times the median is a gap.
pub const GAP_FACTOR: f64 = 3.0;
/// An interval further than this share from the median is uneven.
pub const UNEVEN_DEVIATION: f64 = 0.25;
/// A cadence with more than this share of uneven intervals is not steady.
pub const UNEVEN_SHARE: f64 = 0.05;
const BURST_FACTOR: f64 = 10.0;
const LARGEST_BURST: u64 = 1024;
/// Keeps the rounding of timestamps from tipping an interval that is exactly on a threshold.
const SLACK: f64 = 1.0 + 1e-6;

/// The way from one timestamp to the next.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    /// The index and the timestamp of the later sample.
    pub sample: u64,
    pub time_s: f64,
    pub interval_s: f64,
}

/// Steps of one kind.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Steps {
    pub count: u64,
    pub first: Step,
    pub total_s: f64,
    pub longest_s: f64,
}

impl Steps {
    fn of(first: Step) -> Self {
        Self { count: 1, first, total_s: first.interval_s, longest_s: first.interval_s }
    }

    fn and(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            first: if other.first.sample < self.first.sample { other.first } else { self.first },
            total_s: self.total_s + other.total_s,
            longest_s: self.longest_s.max(other.longest_s),
        }
    }

    fn mean_s(&self) -> f64 {
        self.total_s / self.count as f64
    }
}

/// What the timestamps so far amount to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measures {
    /// The median interval; 0 if most timestamps repeat, and then no step is a gap or uneven.
    pub median_s: f64,
    /// From the mean of the intervals that are not gaps.
    pub rate_hz: f64,
    pub gaps: Option<Steps>,
    /// Among the intervals that are not gaps.
    pub uneven: Option<Steps>,
    pub uneven_share: f64,
    /// The waits between bursts of samples that are stamped at almost one time. They are then no gaps.
    pub bursts: Option<Steps>,
}

impl Measures {
    /// Whether one rate describes the stream, gaps aside.
    pub fn is_steady(&self) -> bool {
        self.median_s > 0.0 && self.uneven_share <= UNEVEN_SHARE
    }
}

/// Takes timestamps in stream order.
#[derive(Debug, Clone, Default)]
pub struct Cadence {
    samples: u64,
    last_s: Option<f64>,
    /// Intervals that agree to 1 part in 4,096 share an entry.
    bins: BTreeMap<u64, Steps>,
    /// One stray timestamp spoils the intervals on both sides of it, so those next to a step back
    /// are left out: the latest waits here until the following one is known.
    pending: Option<Step>,
    skips_next: bool,
    backwards: Option<Steps>,
    repeats: Option<Steps>,
}

impl Cadence {
    /// Takes the next sample's timestamp. One that is not finite counts as a sample and no more.
    pub fn add(&mut self, time_s: f64) {
        let sample = self.samples;
        self.samples += 1;
        if !time_s.is_finite() {
            return self.interrupt();
        }
        let Some(last_s) = self.last_s.replace(time_s) else {
            self.skips_next = false;
            return;
        };
        let step = Step { sample, time_s, interval_s: time_s - last_s };
        let tally = |steps: Option<Steps>| Some(steps.map_or(Steps::of(step), |steps| steps.and(Steps::of(step))));
        if step.interval_s < 0.0 {
            (self.backwards, self.pending, self.skips_next) = (tally(self.backwards), None, true);
            return;
        } else if step.interval_s == 0.0 {
            self.repeats = tally(self.repeats);
        }
        if !std::mem::take(&mut self.skips_next)
            && let Some(settled) = self.pending.replace(step)
        {
            add_to(&mut self.bins, settled);
        }
    }

    /// Leaves the next interval out of the measures, as after a restart of the source.
    pub fn interrupt(&mut self) {
        self.skips_next = true;
    }

    pub fn samples(&self) -> u64 {
        self.samples
    }

    /// The timestamps that are earlier than the one before.
    pub fn backwards(&self) -> Option<Steps> {
        self.backwards
    }

    /// The timestamps that equal the one before.
    pub fn repeats(&self) -> Option<Steps> {
        self.repeats
    }

    /// `None` with under [`LEAST_SAMPLES`] samples, or if time never moved forward.
    pub fn measures(&self) -> Option<Measures> {
        if self.samples < LEAST_SAMPLES {
            return None;
        }
        let mut bins = self.bins.clone();
        self.pending.into_iter().for_each(|step| add_to(&mut bins, step));
        let count: u64 = bins.values().map(|bin| bin.count).sum();
        let ranked = |rank: u64| {
            let mut passed = 0;
            let holder = bins.values().find(|bin| {
                passed += bin.count;
                passed > rank
            });
            holder.map(Steps::mean_s)
        };
        let (lower_s, upper_s) = (ranked(count.checked_sub(1)? / 2)?, ranked(count / 2)?);
        let median_s = if lower_s == 0.0 { 0.0 } else { lower_s.midpoint(upper_s) };

        let is_off = |interval_s: f64| median_s > 0.0 && (interval_s / median_s - 1.0).abs() > UNEVEN_DEVIATION * SLACK;
        let those =
            |test: &dyn Fn(f64) -> bool| bins.values().copied().filter(|bin| test(bin.mean_s())).reduce(Steps::and);
        // Bursts recur, at even waits that dwarf the intervals within them.
        let waits = those(&|interval_s| median_s > 0.0 && interval_s > BURST_FACTOR * median_s);
        let waits = waits.filter(|waits| waits.count >= 3 && waits.count * LARGEST_BURST >= count);
        let within_s = those(&|interval_s| interval_s <= BURST_FACTOR * median_s).map_or(0.0, |steps| steps.total_s);
        let bursts = waits.filter(|waits| waits.total_s > BURST_FACTOR * within_s);
        let pace_s = bursts.map_or(Some(median_s), |waits| ranked(count - 1 - waits.count / 2))?;
        let is_gap = |interval_s: f64| median_s > 0.0 && interval_s > GAP_FACTOR * pace_s * SLACK;
        let usual = those(&|interval_s| !is_gap(interval_s)).filter(|usual| usual.total_s > 0.0)?;
        let uneven = those(&|interval_s| !is_gap(interval_s) && is_off(interval_s));
        Some(Measures {
            median_s,
            // The first burst has no wait before it.
            rate_hz: bursts.map_or(1.0 / usual.mean_s(), |waits| {
                (1.0 - 1.0 / (waits.count + 1) as f64) * (usual.count + 1) as f64 / usual.total_s
            }),
            bursts,
            gaps: those(&is_gap),
            uneven,
            uneven_share: uneven.map_or(0.0, |uneven| uneven.count as f64 / usual.count as f64),
        })
    }
}

fn add_to(bins: &mut BTreeMap<u64, Steps>, step: Step) {
    // Positive floats sort as their bits do. The clamp bounds the number of entries.
    let key = if step.interval_s == 0.0 { 0 } else { step.interval_s.clamp(1e-7, 1e6).to_bits() >> 40 };
    bins.entry(key).and_modify(|bin| *bin = bin.and(Steps::of(step))).or_insert(Steps::of(step));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cadence(times: impl IntoIterator<Item = f64>) -> Cadence {
        let mut cadence = Cadence::default();
        times.into_iter().for_each(|time_s| cadence.add(time_s));
        cadence
    }

    fn at_60_hz(frames: impl IntoIterator<Item = u32>) -> Cadence {
        cadence(frames.into_iter().map(|frame| 5000.0 + f64::from(frame) / 60.0))
    }

    #[test]
    fn times_rounded_to_milliseconds_are_steady() {
        let measures = cadence((0..601).map(|frame| (f64::from(frame) * 1000.0 / 60.0).round() / 1000.0)).measures();
        assert!(measures.is_some_and(|m| m.is_steady() && m.gaps.is_none() && (m.rate_hz - 60.0).abs() < 1e-9));
    }

    #[test]
    fn three_lost_samples_are_a_gap_and_two_are_not() {
        assert_eq!(at_60_hz((0..50).chain(52..99)).measures().unwrap().gaps, None);
        let measures = at_60_hz((0..50).chain(53..99)).measures().unwrap();
        assert_eq!(measures.gaps.map(|gaps| (gaps.count, gaps.first.sample)), Some((1, 50)));
        assert!((measures.rate_hz - 60.0).abs() < 1e-6);
    }

    #[test]
    fn over_one_interval_in_twenty_must_be_off_for_an_uneven_cadence() {
        let losing = |lost: u32| at_60_hz((0..=100 + lost).filter(|frame| frame % 10 != 5 || frame / 10 >= lost));
        assert!(losing(5).measures().unwrap().is_steady());
        assert!(!losing(6).measures().unwrap().is_steady());
    }

    #[test]
    fn a_stray_timestamp_is_a_step_back_and_no_gap() {
        for stray in [3, 900] {
            let cadence = at_60_hz((0..50).chain([stray]).chain(51..99));
            assert_eq!((cadence.backwards().unwrap().count, cadence.measures().unwrap().gaps), (1, None));
        }
    }

    #[test]
    fn nine_samples_or_a_stopped_clock_measure_nothing() {
        assert_eq!(at_60_hz(0..9).measures(), None);
        assert!(at_60_hz(0..10).measures().is_some());
        assert_eq!(at_60_hz([7; 20]).measures(), None);
    }

    #[test]
    fn samples_stamped_in_batches_keep_their_mean_rate() {
        let measures = at_60_hz((0..401).map(|frame| frame / 4 * 4)).measures().unwrap();
        assert!((measures.rate_hz - 60.0).abs() < 1e-6 && measures.gaps.is_none() && !measures.is_steady());
    }
}
