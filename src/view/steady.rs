//! The clock of the bar: a recording's own, made to only advance.

use std::fs::File;
use std::io::BufReader;

use super::playhead::Seekable;
use crate::clock::Clock;
use crate::model::{Event, Header, Message, Result, Sample, Sink, Source};
use crate::pipeline::{self, Observer};
use crate::tape;

/// Takes a recording's events from its start.
pub struct BarClock {
    steady: Clock,
    /// What was added to the last sample's timestamp.
    shift_s: f64,
    /// No timestamp has had to be changed.
    pub is_ordered: bool,
}

impl BarClock {
    pub fn new(header: &Header) -> Self {
        Self { steady: Clock::new(header), shift_s: 0.0, is_ordered: true }
    }

    pub fn of_sample(&mut self, sample: Sample<'_>) -> f64 {
        let time_s = self.steady.advance(sample.time_s);
        self.is_ordered &= time_s == sample.time_s;
        self.shift_s = time_s - sample.time_s;
        time_s
    }

    /// A message stays as long after the last sample as it was.
    pub fn of_message(&self, message: &Message) -> f64 {
        let time_s = message.time_s + self.shift_s;
        if time_s.is_finite() { time_s } else { self.steady.last_s().unwrap_or_default() }
    }
}

/// A copy of `source` on that clock, in a temporary file that has no name.
pub fn copy(source: &mut dyn Source, observer: &mut dyn Observer) -> Result<Seekable> {
    let file = tempfile::tempfile()?;
    let mut copy = Copier { writer: tape::Writer::new(&file, source.header())?, clock: BarClock::new(source.header()) };
    source.seek(f64::NEG_INFINITY)?;
    pipeline::run(source, &mut [&mut copy], observer)?;
    drop(copy);
    Ok(Box::new(tape::Reader::new(BufReader::new(file), "the temporary copy")?))
}

struct Copier<'a> {
    writer: tape::Writer<&'a File>,
    clock: BarClock,
}

impl Sink for Copier<'_> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Sample(sample) => {
                self.writer.write(Event::Sample(Sample { time_s: self.clock.of_sample(sample), ..sample }))
            }
            Event::Message(message) => {
                let time_s = self.clock.of_message(message);
                self.writer.write(Event::Message(&Message { time_s, ..message.clone() }))
            }
            other => self.writer.write(other),
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.writer.finish()
    }
}
