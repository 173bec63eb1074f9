//! A stream that starts again at its end.

use crate::model::{Event, Header, OwnedEvent, Result, Source, delegate};

/// A source that can seek, played without end. Its times go on rising from lap to lap.
pub struct Looped<S> {
    source: S,
    header: Header,
    interval_s: f64,
    /// What is added to this lap's times, and the latest sample's with it.
    shift_s: f64,
    last_s: Option<f64>,
    has_samples: bool,
    event: OwnedEvent,
}

impl<S: Source> Looped<S> {
    /// Each lap's first sample comes `interval_s` after the last one of the lap before.
    pub fn new(source: S, interval_s: f64) -> Self {
        let header = Header { provenance: None, ..source.header().clone() };
        Self {
            source,
            header,
            interval_s,
            shift_s: 0.0,
            last_s: None,
            has_samples: false,
            event: OwnedEvent::default(),
        }
    }
}

impl<S: Source> Source for Looped<S> {
    delegate!(self => self.source; take_warnings, is_complete);

    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        loop {
            let Some(event) = self.source.next_event()? else {
                if !std::mem::take(&mut self.has_samples) {
                    return Ok(None);
                }
                self.source.seek(f64::NEG_INFINITY)?;
                continue;
            };
            if let Some(sample) = event.any_sample() {
                if let Some(last_s) = self.last_s.filter(|_| !self.has_samples) {
                    self.shift_s = last_s + self.interval_s - sample.time_s;
                }
                (self.has_samples, self.last_s) = (true, Some(sample.time_s + self.shift_s));
            }
            self.event.set(event);
            if let Some(time_s) = event.time_s() {
                self.event.set_time(time_s + self.shift_s);
            }
            return Ok(Some(self.event.get()));
        }
    }
}
