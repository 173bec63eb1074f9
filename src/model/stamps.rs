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
    last_s: Option<f64>,
    follows_gap: bool,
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
            Event::ClockOffset { time_s, offset_s } => self.offsets.push(Offset { time_s, offset_s }),
            Event::Message(message) => self.has_packets |= !message.robot.is_empty(),
            Event::Gap => self.follows_gap = true,
            _ => {}
        }
    }

    pub fn add_stamp(&mut self, time_s: f64) {
        if time_s.is_finite() {
            self.has_reset |= self.follows_gap && self.last_s.is_some_and(|last_s| time_s < last_s);
            self.last_s = Some(time_s);
            self.follows_gap = false;
        }
    }
}
