//! A stream on the clock of its replay: from zero, at a speed, and without jumps.

use crate::model::{Event, Extent, Header, OwnedEvent, Result, Source, delegate, limits};

/// A file full of jumps must not bury the terminal.
const JUMPS_TOLD: u64 = 5;

/// A source whose times count from 0 and keep its own spacing, but for jumps, which are closed up.
pub struct Retimed<S> {
    source: S,
    header: Header,
    timeline: Timeline,
    is_first_pass: bool,
    frame: u64,
    jumps: u64,
    event: OwnedEvent,
    warnings: Vec<String>,
}

impl<S: Source> Retimed<S> {
    /// Goes `speed` times as fast, and so does the nominal rate. A step back, or one longer than
    /// `max_gap_s`, becomes `interval_s`. Both are in the source's own seconds.
    pub fn new(source: S, speed: f64, max_gap_s: f64, interval_s: f64) -> Result<Self> {
        let mut header = Header { provenance: None, ..source.header().clone() };
        header.rate_hz *= speed;
        if !(speed > 0.0 && speed.is_finite()) || (header.rate_hz > 0.0 && speed > 1.0 && !header.objects.is_empty()) {
            limits::check_rate(header.rate_hz).map_err(|error| error.at(format!("--speed {speed}")))?;
        }
        header.update_xml();
        let timeline = Timeline { speed, interval_s, max_gap_s, anchor: (0.0, 0.0), last: None };
        let (frame, jumps, event, warnings) = Default::default();
        Ok(Self { source, header, timeline, is_first_pass: true, frame, jumps, event, warnings })
    }

    fn note_jump(&mut self, step_s: f64) {
        self.jumps += 1;
        let jump = if step_s < 0.0 {
            format!("{:.3} s backwards", -step_s)
        } else if step_s > 0.0 {
            format!("{step_s:.3} s forwards, which is more than --max-gap")
        } else {
            "to or from a timestamp that is not a number".into()
        };
        if self.jumps <= JUMPS_TOLD {
            self.warnings.push(format!("at frame {} time jumps {jump}; the jump is skipped", self.frame));
        }
    }
}

impl<S: Source> Source for Retimed<S> {
    delegate!(self => self.source; is_complete);

    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        let Some(event) = self.source.next_event()? else {
            if std::mem::take(&mut self.is_first_pass) && self.jumps > JUMPS_TOLD {
                self.warnings.push(format!("{} jumps in time were skipped in all", self.jumps));
            }
            return Ok(None);
        };
        self.event.set(event);
        match event {
            Event::Sample(sample) | Event::SampleOf(_, sample) => {
                let (time_s, jump_s) = self.timeline.place(sample.time_s);
                self.event.set_time(time_s);
                if let Some(step_s) = jump_s.filter(|_| self.is_first_pass) {
                    self.note_jump(step_s);
                }
                self.frame += 1;
            }
            Event::Message(message) => self.event.set_time(self.timeline.place_between(message.time_s)),
            // They measure a clock that is gone.
            Event::ClockOffset { .. } => self.event.set(Event::Idle),
            _ => {}
        }
        Ok(Some(self.event.get()))
    }

    /// The last time is that of a source without jumps.
    fn extent(&self) -> Option<Extent> {
        let Extent { frames, first_s, last_s } = self.source.extent()?;
        Some(Extent { frames, first_s: 0.0, last_s: (last_s - first_s) / self.timeline.speed })
    }

    /// Always goes to the start, since a time depends on every jump before it.
    fn seek(&mut self, _: f64) -> Result<()> {
        (self.timeline.last, self.frame) = (None, 0);
        self.source.seek(f64::NEG_INFINITY)
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.source.take_warnings().into_iter().chain(self.warnings.drain(..)).collect()
    }
}

struct Timeline {
    speed: f64,
    interval_s: f64,
    max_gap_s: f64,
    /// A timestamp and its place on the timeline. Places count from it, so errors do not add up.
    anchor: (f64, f64),
    /// The last timestamp and its place.
    last: Option<(f64, f64)>,
}

impl Timeline {
    /// A sample's new time, and the step to it if that is a jump.
    fn place(&mut self, time_s: f64) -> (f64, Option<f64>) {
        let step_s = self.last.map(|(last_s, _)| time_s - last_s);
        let jump_s = step_s.filter(|step_s| !(0.0..=self.max_gap_s).contains(step_s));
        let place_s = if jump_s.is_some() || self.last.is_none() {
            self.anchor = (time_s, self.last.map_or(0.0, |(_, place_s)| place_s + self.interval_s));
            self.anchor.1
        } else {
            self.anchor.1 + (time_s - self.anchor.0)
        };
        self.last = Some((time_s, place_s));
        (place_s / self.speed, jump_s)
    }

    /// A message's new time, which must not hold up the sample after it.
    fn place_between(&self, time_s: f64) -> f64 {
        let Some((last_s, place_s)) = self.last else { return 0.0 };
        let step_s = Some(time_s - last_s).filter(|step_s| (0.0..=self.max_gap_s).contains(step_s));
        (place_s + step_s.unwrap_or(0.0).min(self.interval_s)) / self.speed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pipeline::Looped;
    use crate::pipeline::tests::{file, times};

    #[test]
    fn laps_of_any_length_are_evenly_spaced() {
        for frames in [1, 2, 101] {
            let stamps: Vec<_> = (0..frames).map(|frame| 4000.0 + f64::from(frame) / 60.0).collect();
            let fast = Retimed::new(file(&stamps), 2.0, 60.0, 1.0 / 60.0).unwrap();
            let mut laps = Looped::new(fast, 1.0 / 120.0);
            for (time_s, sent) in times(&mut laps, stamps.len() * 100).into_iter().zip(0..) {
                assert!((time_s - f64::from(sent) / 120.0).abs() < 1e-9, "{frames}: {sent}");
            }
            assert_eq!(laps.take_warnings(), [""; 0]);
        }
    }

    #[test]
    fn irregular_spacing_is_kept_and_jumps_are_closed_up_and_told_once() {
        let stamps = [10.0, 10.25, 70.25, 3.0, 4.0, 65.0, f64::NAN, 66.0, 66.0];
        let mut laps = Looped::new(Retimed::new(file(&stamps), 1.0, 60.0, 0.5).unwrap(), 0.5);
        assert_eq!(times(&mut laps, 18)[..10], [0.0, 0.25, 60.25, 60.75, 61.75, 62.25, 62.75, 63.25, 63.25, 63.75]);
        let warnings = laps.take_warnings();
        assert!(warnings[0].starts_with("at frame 3 time jumps 67.250 s backwards"));
        assert!(warnings[1].contains("61.000 s forwards"));
        assert_eq!(warnings.len(), 4);
    }
}
