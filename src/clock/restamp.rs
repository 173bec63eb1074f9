//! `--shift` and `--dejitter`: a stream with other timestamps, which a copy keeps too.

use super::placement::is_apart;
use super::survey::Survey;
use crate::model::{Event, Extent, Header, OwnedEvent, Result, Source, Stamps, delegate};
use crate::spec::cadence::GAP_FACTOR;

pub struct Restamped<S> {
    source: S,
    header: Header,
    shift_s: f64,
    /// What is added to the times of the clock offsets: nothing, if the shift brings the samples to them.
    offsets_shift_s: f64,
    /// Each evenly spaced stretch: its first frame, that one's timestamp, and the interval.
    lines: Vec<(u64, f64, f64)>,
    frame: u64,
    event: OwnedEvent,
}

impl<S: Source> Restamped<S> {
    /// With `is_even`, each stretch between gaps is spaced by a least-squares line.
    pub fn new(mut source: S, shift_s: f64, is_even: bool) -> Result<Self> {
        let header = Header { provenance: None, ..source.header().clone() };
        let segments = super::fit::segments(&source.stamps()?.offsets);
        let are_apart = matches!(&segments[..], [only] if is_apart(source.extent().unwrap_or_default(), only));
        let lines = if is_even { lines(&Survey::of(&mut source)?, 1.0 / header.rate_hz) } else { Vec::new() };
        let offsets_shift_s = if are_apart { 0.0 } else { shift_s };
        Ok(Self { source, header, shift_s, offsets_shift_s, lines, frame: 0, event: OwnedEvent::default() })
    }

    fn stamp_of(&self, frame: u64, stamp_s: f64) -> f64 {
        let line = self.lines[..self.lines.partition_point(|line| line.0 <= frame)].last();
        line.map_or(stamp_s, |(first, first_s, step_s)| first_s + (frame - first) as f64 * step_s) + self.shift_s
    }
}

fn lines(survey: &Survey, period_s: f64) -> Vec<(u64, f64, f64)> {
    /// Bounds the search, and the size of a burst.
    const MOST_AHEAD: usize = 4096;
    let stamps = &survey.stamps;
    // A wait is a gap unless the samples after it make up for it, as those of a burst do.
    let breaks_at = |frame: usize| {
        let periods = (stamps[frame] - stamps[frame - 1]) / period_s;
        let mut ahead = stamps[frame..].iter().zip(1..).take(((4.0 * periods) as usize).min(MOST_AHEAD));
        let is_made_up = |(stamp_s, count): (&f64, u32)| {
            stamp_s - stamps[frame - 1] < (f64::from(count) + GAP_FACTOR - 1.0) * period_s
        };
        let is_back = periods.is_nan() || periods * period_s < -1.0;
        survey.follows_gap(frame) || is_back || (periods > GAP_FACTOR && !ahead.any(is_made_up))
    };
    let mut edges: Vec<_> = (0..stamps.len()).filter(|&frame| frame == 0 || breaks_at(frame)).collect();
    edges.push(stamps.len());
    let line = |edge: &[usize]| {
        let own = &stamps[edge[0]..edge[1]];
        let count = own.len() as f64;
        let middle = (count - 1.0) / 2.0;
        let mean_s = own.iter().map(|stamp_s| stamp_s - own[0]).sum::<f64>() / count;
        let moment: f64 =
            own.iter().zip(0u32..).map(|(stamp_s, index)| (f64::from(index) - middle) * (stamp_s - own[0])).sum();
        let step_s = if own.len() > 1 { moment / (count * (count * count - 1.0) / 12.0) } else { 0.0 };
        (edge[0] as u64, own[0] + mean_s - middle * step_s, step_s)
    };
    edges.windows(2).map(line).collect()
}

impl<S: Source> Source for Restamped<S> {
    delegate!(self => self.source; take_warnings, is_complete, is_ordered);

    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        match self.source.next_event()? {
            None => return Ok(None),
            Some(Event::ClockOffset { time_s, offset_s }) => {
                return Ok(Some(Event::ClockOffset { time_s: time_s + self.offsets_shift_s, offset_s }));
            }
            Some(event) => self.event.set(event),
        }
        if let Some(sample) = self.event.sample() {
            self.event.set_time(self.stamp_of(self.frame, sample.time_s));
            self.frame += 1;
        } else if let Some(time_s) = self.event.get().time_s() {
            self.event.set_time(time_s + self.shift_s);
        }
        Ok(Some(self.event.get()))
    }

    fn extent(&self) -> Option<Extent> {
        let Extent { frames, first_s, last_s } = self.source.extent()?;
        Some(Extent {
            frames,
            first_s: self.stamp_of(0, first_s),
            last_s: self.stamp_of(frames.saturating_sub(1), last_s),
        })
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        self.frame = 0;
        self.source.seek(if self.lines.is_empty() { time_s - self.shift_s - 1e-3 } else { f64::NEG_INFINITY })
    }

    /// Whoever shifts a stream has settled where it belongs.
    fn stamps(&mut self) -> Result<Stamps> {
        let mut stamps = Stamps::read(self)?;
        let stored = self.source.stamps()?;
        stamps.counted_frames = stored.counted_frames;
        stamps.arrivals = stored.arrivals.filter(|_| self.shift_s == 0.0);
        Ok(stamps)
    }
}
