//! What only a stream's timestamps can tell: which of them are wild, and where each segment of its clock starts.

use std::ops::Range;

use super::fit::{Segment, median};
use crate::model::{Event, Result, Source, Stamps};

/// Longer than any rest within one recording.
pub const FAR_S: f64 = 12.0 * 3600.0;
/// A timestamp this far outside the span of the clock offsets is not on the clock that they measure.
pub const UNMEASURED_S: f64 = 60.0;
/// A regular stream that goes back by less only jitters.
const JITTER_S: f64 = 1.0;
/// More in a row are a stretch on another clock, and no slip.
const MOST_WILD: usize = 8;
/// A smaller step of the clock is not worth any sample, and is no gap.
pub const SLIGHT_STEP_S: f64 = 0.02;

/// Every timestamp of a stream.
pub struct Survey {
    pub stamps: Vec<f64>,
    /// The frames that come after a marked gap.
    pub gaps: Vec<usize>,
    /// Frames with a wild timestamp, and the one that their cadence gives them.
    pub placed: Vec<(u64, f64)>,
    pub left_out: Vec<Range<u64>>,
}

/// Whether some may be wild.
pub fn is_suspect(stamps: &Stamps, rate_hz: f64) -> bool {
    let least_leap_s = if rate_hz > 0.0 && !stamps.offsets.is_empty() { UNMEASURED_S } else { FAR_S };
    stamps.leap_s > least_leap_s || stamps.fall_s > if rate_hz > 0.0 { JITTER_S } else { FAR_S }
}

impl Survey {
    pub fn of(source: &mut dyn Source) -> Result<Self> {
        let mut survey = Self { stamps: Vec::new(), gaps: Vec::new(), placed: Vec::new(), left_out: Vec::new() };
        while let Some(event) = source.next_event()? {
            match event {
                Event::Sample(sample) => survey.stamps.push(sample.time_s),
                Event::Gap => survey.gaps.push(survey.stamps.len()),
                _ => {}
            }
        }
        source.seek(f64::NEG_INFINITY).map(|()| survey)
    }

    pub fn follows_gap(&self, frame: usize) -> bool {
        self.gaps.binary_search(&frame).is_ok()
    }

    /// Finds the few timestamps that leap away and come back, or lie far off at either end.
    pub fn mend(&mut self, rate_hz: f64, segments: &[Segment]) {
        let (count, period_s) = (self.stamps.len(), 1.0 / rate_hz);
        let is_unmeasured = |stamp_s: f64| {
            let is_near =
                |own: &Segment| (own.first_s() - UNMEASURED_S..own.last_s() + UNMEASURED_S).contains(&stamp_s);
            !segments.is_empty() && !segments.iter().any(is_near)
        };
        let is_wild_end = |survey: &Self, frame: usize, [outer, inner]: [usize; 2]| {
            let [outer_s, inner_s] = [survey.stamps[outer], survey.stamps[inner]];
            let step_s = (outer_s - inner_s).abs();
            let is_off = rate_hz > 0.0 && step_s > UNMEASURED_S && is_unmeasured(outer_s) && !is_unmeasured(inner_s);
            let is_far = step_s > FAR_S && (segments.is_empty() || is_unmeasured(outer_s));
            !survey.follows_gap(frame) && (is_off || is_far)
        };
        let most = MOST_WILD.min(count.saturating_sub(1) / 3);
        let first = (1..=most).rfind(|&frame| is_wild_end(self, frame, [frame - 1, frame])).unwrap_or(0);
        let end = (count - most..count).find(|&frame| is_wild_end(self, frame, [frame, frame - 1])).unwrap_or(count);
        // Where all are far apart, that is the stream's own pace.
        let is_sparse = median(self.stamps.windows(2).take(99).map(|pair| pair[1] - pair[0]).collect()) > FAR_S / 100.0;
        if is_sparse {
            return;
        }
        let least_s = if rate_hz > 0.0 { JITTER_S.max(4.0 * period_s) } else { FAR_S };
        let mut frame = first + 1;
        let mut wild = Vec::new();
        while frame < end {
            let before_s = self.stamps[frame - 1];
            let away_s = (self.stamps[frame] - before_s).abs();
            let is_back = |&next: &usize| {
                let step_s = self.stamps[next] - before_s;
                step_s >= 0.0
                    && step_s < away_s / 2.0
                    && (self.stamps[next] - self.stamps[next - 1]).abs() > away_s / 2.0
            };
            let is_away = away_s > least_s && !self.follows_gap(frame);
            match (frame + 1..end.min(frame + MOST_WILD + 1))
                .take_while(|&next| is_away && !self.follows_gap(next))
                .find(is_back)
            {
                Some(next) => wild.push(std::mem::replace(&mut frame, next + 1)..next),
                None => frame += 1,
            }
        }
        // At the start, only samples that keep the cadence among themselves show that none was lost.
        let is_paced = |pair: &[f64]| ((pair[1] - pair[0]) * rate_hz - 1.0).abs() < 0.5;
        let is_start_paced = self.stamps[..first].windows(2).all(|pair| is_paced(pair) || pair[0] == pair[1]);
        if first > 0 {
            let first_s = self.stamps[first] - first as f64 * period_s;
            self.settle(0..first, (rate_hz > 0.0 && is_start_paced).then_some([first_s, period_s]));
        }
        for frames in wild {
            let before_s = self.stamps[frames.start - 1];
            let step_s = (self.stamps[frames.end] - before_s) / (frames.len() + 1) as f64;
            let fits = (step_s * rate_hz - 1.0).abs() * ((frames.len() + 1) as f64) < 0.5;
            self.settle(frames, fits.then_some([before_s + step_s, step_s]));
        }
        // What an outlet sends as it closes may be rubbish in its values too.
        self.settle(end..count, None);
    }

    /// Places frames from a first timestamp on by a step, or leaves them out.
    fn settle(&mut self, frames: Range<usize>, line: Option<[f64; 2]>) {
        for (index, frame) in frames.clone().enumerate() {
            self.stamps[frame] = line.map_or(f64::NAN, |[first_s, step_s]| first_s + index as f64 * step_s);
            self.placed.extend(line.map(|_| (frame as u64, self.stamps[frame])));
        }
        if line.is_none() && !frames.is_empty() {
            self.left_out.push(frames.start as u64..frames.end as u64);
        }
    }

    /// The first frame of each segment but the first.
    pub fn starts(&mut self, segments: &[Segment]) -> Vec<u64> {
        let mut starts = Vec::new();
        let mut frame = 0;
        for pair in segments.windows(2) {
            let (last_s, first_s) = (pair[0].last_s(), pair[1].first_s());
            let floor = frame;
            // By default, once a timestamp is as near to the next segment's offsets as to its own.
            let is_next = |stamp_s: &f64| (stamp_s - last_s).abs() >= (stamp_s - first_s).abs();
            let rest = &self.stamps[floor..];
            frame += match rest.windows(2).position(|pair| pair[1] < pair[0] - JITTER_S).filter(|_| first_s < last_s) {
                Some(fall) => fall + 1,
                None => rest.iter().position(is_next).unwrap_or(rest.len()),
            };
            let step_s = (pair[1].offset_at(first_s) - pair[0].offset_at(last_s)).abs();
            let is_between = |stamp_s: &&f64| last_s < **stamp_s && **stamp_s < first_s;
            let from = frame - self.stamps[floor..frame].iter().rev().take_while(is_between).count();
            let to = frame + self.stamps[frame..].iter().take_while(is_between).count();
            if from < to {
                match self.outstanding(from..to) {
                    Some(start) => frame = start,
                    None if step_s < SLIGHT_STEP_S => {}
                    None => self.settle(from..to, None),
                }
            }
            starts.push(frame as u64);
        }
        self.left_out.sort_by_key(|frames| frames.start);
        starts
    }

    /// The frame, among these or just after them, before which the stream evidently broke off.
    fn outstanding(&self, frames: Range<usize>) -> Option<usize> {
        let inner = frames.start.max(1)..(frames.end + 1).min(self.stamps.len());
        if let Some(frame) = inner.clone().find(|&frame| self.follows_gap(frame)) {
            return Some(frame);
        }
        let mut intervals: Vec<_> = inner.map(|frame| (self.stamps[frame] - self.stamps[frame - 1], frame)).collect();
        let usual_s = median(intervals.iter().map(|(interval_s, _)| *interval_s).collect());
        intervals.iter_mut().for_each(|(interval_s, _)| *interval_s = (*interval_s - usual_s).abs());
        intervals.sort_by(|a, b| b.0.total_cmp(&a.0));
        let [(most_s, frame), (second_s, _), _, ..] = intervals[..] else { return None };
        (most_s > usual_s / 2.0 && most_s > 3.0 * second_s).then_some(frame)
    }
}
