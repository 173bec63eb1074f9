//! What must be known of a whole recording before its first sample can be given a time.

use super::{Event, Result, Source};

/// One measurement: at `time_s` on the emitter's clock, the recorder's was `offset_s` ahead.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Offset {
    pub time_s: f64,
    pub offset_s: f64,
}

impl Offset {
    pub fn event(self) -> Event<'static> {
        Event::ClockOffset { time_s: self.time_s, offset_s: self.offset_s }
    }
}

/// A stream's clock offsets, and what else its timestamps show.
#[derive(Debug, Clone, Default)]
pub struct Stamps {
    pub offsets: Vec<Offset>,
    /// The source came back with an earlier timestamp than it left with.
    pub has_reset: bool,
    /// It has robots' packets, which hold until the next of their name.
    pub has_packets: bool,
    /// How many samples the recorder says that it wrote.
    pub counted_frames: Option<u64>,
    /// The longest step from one timestamp to the next, forward and back.
    pub leap_s: f64,
    pub fall_s: f64,
    pub arrivals: Option<Arrivals>,
    last_s: Option<f64>,
    follows_gap: bool,
    /// The first and the last that the recorder's clock is known to have shown since the last sample.
    witnessed: Option<[f64; 2]>,
}

/// What the order of a file says of how far the recorder's clock is ahead of a stream's.
#[derive(Debug, Clone, Copy)]
pub struct Arrivals {
    pub at_least_s: f64,
    pub at_most_s: f64,
    /// How many places between two samples say so.
    pub count: usize,
}

impl Stamps {
    /// Reads a source through, and rewinds it.
    pub fn read(source: &mut (impl Source + ?Sized)) -> Result<Self> {
        let mut stamps = Self::default();
        source.seek(f64::NEG_INFINITY)?;
        while let Some(event) = source.next_event()? {
            stamps.add(event);
        }
        source.seek(f64::NEG_INFINITY)?;
        Ok(stamps)
    }

    pub fn add(&mut self, event: Event<'_>) {
        match event {
            Event::Sample(sample) => self.add_stamp(sample.time_s),
            Event::ClockOffset { time_s, offset_s } => {
                self.offsets.push(Offset { time_s, offset_s });
                self.witness(time_s + offset_s);
            }
            Event::Message(message) => self.has_packets |= !message.robot.is_empty(),
            Event::Gap => self.follows_gap = true,
            _ => {}
        }
    }

    /// The recorder's clock showed `now_s` when it wrote this place of the file.
    pub fn witness(&mut self, now_s: f64) {
        let [first_s, last_s] = self.witnessed.unwrap_or([now_s; 2]);
        self.witnessed = Some([first_s.min(now_s), last_s.max(now_s)]);
    }

    pub fn add_stamp(&mut self, time_s: f64) {
        if !time_s.is_finite() {
            return;
        }
        let (witnessed, follows_gap) = (self.witnessed.take(), std::mem::take(&mut self.follows_gap));
        let Some(last_s) = self.last_s.replace(time_s) else { return };
        self.has_reset |= follows_gap && time_s < last_s;
        self.leap_s = self.leap_s.max(time_s - last_s);
        self.fall_s = self.fall_s.max(last_s - time_s);
        if let Some([first_s, latest_s]) = witnessed {
            let none = Arrivals { at_least_s: f64::NEG_INFINITY, at_most_s: f64::INFINITY, count: 0 };
            let arrivals = self.arrivals.get_or_insert(none);
            arrivals.at_least_s = arrivals.at_least_s.max(latest_s - time_s);
            arrivals.at_most_s = arrivals.at_most_s.min(first_s - last_s);
            arrivals.count += 1;
        }
    }
}
