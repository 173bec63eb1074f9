//! A stream that starts again at its end.

use crate::model::{Event, Header, OwnedEvent, Result, Source, delegate};

/// A source that can seek, played without end. Its times go on rising from lap to lap.
pub struct Looped<S> {
    source: S,
    header: Header,
    interval_s: f64,
    /// The times of the first and the latest sample of the first lap.
    span_s: Option<(f64, f64)>,
    lap: u64,
    has_samples: bool,
    event: OwnedEvent,
}

impl<S: Source> Looped<S> {
    /// Each lap's first sample comes `interval_s` after the last one of the lap before.
    pub fn new(source: S, interval_s: f64) -> Self {
        let header = Header { provenance: None, ..source.header().clone() };
        Self { source, header, interval_s, span_s: None, lap: 0, has_samples: false, event: OwnedEvent::default() }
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
                self.lap += 1;
                continue;
            };
            if let Event::Sample(sample) = event {
                self.has_samples = true;
                if self.lap == 0 {
                    self.span_s.get_or_insert((sample.time_s, sample.time_s)).1 = sample.time_s;
                }
            }
            self.event.set(event);
            if let Some((time_s, (first_s, last_s))) = event.time_s().zip(self.span_s).filter(|_| self.lap > 0) {
                // A product, so that rounding errors do not add up.
                self.event.set_time(time_s + self.lap as f64 * (last_s - first_s + self.interval_s));
            }
            return Ok(Some(self.event.get()));
        }
    }
}
