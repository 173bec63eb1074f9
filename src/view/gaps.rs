//! Finds each gap of a stream, as the validator defines one, in memory that does not grow with the stream.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::spec::cadence::{Cadence, GAP_FACTOR};

const MOST_GAPS: usize = 1_000;

#[derive(Default)]
pub struct Gaps {
    cadence: Cadence,
    last_s: Option<f64>,
    /// The bits of each interval's length, which sort as the lengths do, then of its start and its end.
    longest: BinaryHeap<Reverse<[u64; 3]>>,
}

impl Gaps {
    pub fn add(&mut self, time_s: f64) {
        self.cadence.add(time_s);
        let Some(last_s) = self.last_s.replace(time_s).filter(|&last_s| last_s < time_s) else { return };
        let interval = [time_s - last_s, last_s, time_s].map(f64::to_bits);
        if self.longest.len() < MOST_GAPS {
            self.longest.push(Reverse(interval));
        } else if let Some(mut shortest) = self.longest.peek_mut().filter(|shortest| shortest.0[0] < interval[0]) {
            *shortest = Reverse(interval);
        }
    }

    /// The timestamps on each side of the longest gaps, in order of time.
    pub fn found(&self) -> Vec<[f64; 2]> {
        let measures = self.cadence.measures();
        let Some((median_s, gaps)) = measures.and_then(|own| Some((own.median_s, own.gaps?))) else {
            return Vec::new();
        };
        let longest_first = self.longest.clone().into_sorted_vec().into_iter().take(gaps.count as usize);
        let intervals = longest_first.map(|Reverse([_, start, end])| [start, end].map(f64::from_bits));
        let mut found: Vec<_> = intervals.filter(|[start_s, end_s]| end_s - start_s > GAP_FACTOR * median_s).collect();
        found.sort_by(|a, b| a[0].total_cmp(&b[0]));
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_found_among_more_intervals_than_are_kept() {
        let mut gaps = Gaps::default();
        let is_missing = |frame: &u32| (100..110).contains(frame) || (4000..4003).contains(frame) || *frame == 2000;
        (0..5000).filter(|frame| !is_missing(frame)).for_each(|frame| gaps.add(f64::from(frame) / 4.0));
        assert_eq!(gaps.found(), [[24.75, 27.5], [999.75, 1000.75]]);
    }
}
