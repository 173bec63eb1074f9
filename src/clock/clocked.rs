//! A stream with its clock, read by its timestamps or by their times.

use super::Clock;
use crate::model::{Event, Extent, OwnedEvent, Result, Source, delegate};

/// Either way, a reset of the emitter's clock comes after a gap.
pub struct Clocked<S> {
    pub source: S,
    clock: Clock,
    /// The clock is applied, and its offsets are dropped, so that nothing applies them twice.
    pub is_synchronized: bool,
    event: OwnedEvent,
    /// `event` waits for the gap before it.
    is_waiting: bool,
    warning: Option<String>,
}

impl<S: Source> Clocked<S> {
    pub fn new(source: S, clock: Clock, is_synchronized: bool) -> Self {
        let warning = clock.warning().map(|warning| format!("the stream {:?}: {warning}", source.header().name));
        Self { warning, source, clock, is_synchronized, event: OwnedEvent::default(), is_waiting: false }
    }

    /// The clock that the events still need, at their start.
    pub fn unapplied(&self) -> Clock {
        let mut clock = if self.is_synchronized { Clock::new(self.header()) } else { self.clock.clone() };
        clock.rewind();
        clock
    }

    /// The stream's own, applied or not.
    pub fn clock(&self) -> &Clock {
        &self.clock
    }
}

impl<S: Source> Source for Clocked<S> {
    delegate!(self => self.source; header, is_complete);

    fn take_warnings(&mut self) -> Vec<String> {
        let mut warnings = self.source.take_warnings();
        if self.is_synchronized {
            warnings.extend(self.warning.take());
        }
        warnings
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        if self.clock.is_identity() || !(self.is_synchronized || self.clock.has_resets()) {
            return self.source.next_event();
        } else if std::mem::take(&mut self.is_waiting) {
            return Ok(Some(self.event.get()));
        }
        while let Some(event) = self.source.next_event()? {
            if self.is_synchronized && matches!(event, Event::ClockOffset { .. }) {
                continue;
            } else if self.is_synchronized && matches!(event, Event::Sample(_)) && self.clock.leaves_out_next() {
                let is_at_break = self.clock.is_at_break();
                self.clock.time_of(event);
                if is_at_break {
                    return Ok(Some(Event::Gap));
                }
                continue;
            }
            let at = &self.clock.at;
            self.is_waiting =
                matches!(event, Event::Sample(_)) && at.frame > 0 && !at.follows_gap && self.clock.is_at_break();
            self.event.set(event);
            if let Some(time_s) = self.clock.time_of(event)
                && self.is_synchronized
            {
                self.event.set_time(time_s);
            }
            return Ok(Some(if self.is_waiting { Event::Gap } else { self.event.get() }));
        }
        Ok(None)
    }

    fn extent(&self) -> Option<Extent> {
        if self.is_synchronized { self.clock.extent(&self.source) } else { self.source.extent() }
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        self.is_waiting = false;
        if self.is_synchronized || self.clock.has_resets() {
            return self.clock.seek(&mut self.source, time_s);
        }
        self.source.seek(time_s)
    }

    fn is_ordered(&self) -> bool {
        if self.is_synchronized {
            self.clock.is_ordered(&self.source)
        } else {
            !self.clock.has_resets() && self.source.is_ordered()
        }
    }
}
