//! Puts the stream of any recording on the recorder's clock, as reading an XDF does.

use super::Timestamps;
use super::clock::ClockFit;
use crate::model::{Event, Extent, Header, OwnedEvent, Result, Source, delegate};

/// A source whose clock offsets are applied, then dropped, so that nothing applies them twice.
pub struct Synchronized {
    source: Box<dyn Source + Send>,
    header: Header,
    clock: ClockFit,
    segment: usize,
    extent: Extent,
    is_ordered: bool,
    event: OwnedEvent,
}

/// For a format whose timestamps are as they were sent, unless the user asks otherwise.
pub fn on_clock(source: impl Source + Send + 'static, wanted: Option<Timestamps>) -> Result<Box<dyn Source + Send>> {
    let source = Box::new(source);
    if wanted == Some(Timestamps::Synchronized) { synchronize(source) } else { Ok(source) }
}

/// The time and the offset of each measurement from here to the end. It then rewinds `source`.
pub fn clock_offsets(source: &mut dyn Source) -> Result<Vec<(f64, f64)>> {
    let mut offsets = Vec::new();
    while let Some(event) = source.next_event()? {
        if let Event::ClockOffset { time_s, offset_s } = event {
            offsets.push((time_s, offset_s));
        }
    }
    source.seek(f64::NEG_INFINITY)?;
    Ok(offsets)
}

/// Reads `source` through twice, for its offsets and then for its extent. Without offsets, it stays as it is.
pub fn synchronize(mut source: Box<dyn Source + Send>) -> Result<Box<dyn Source + Send>> {
    let clock = ClockFit::through(&clock_offsets(&mut source)?);
    if clock.is_empty() {
        return Ok(source);
    }
    let header = Header { provenance: None, ..source.header().clone() };
    let (extent, event) = (Extent::default(), OwnedEvent::default());
    let mut synchronized = Synchronized { source, header, clock, segment: 0, extent, is_ordered: true, event };
    while let Some(event) = synchronized.next_event()? {
        let Event::Sample(sample) = event else { continue };
        let time_s = sample.time_s;
        synchronized.is_ordered &= synchronized.extent.frames == 0 || synchronized.extent.last_s <= time_s;
        synchronized.extent.include(time_s);
    }
    synchronized.seek(f64::NEG_INFINITY)?;
    Ok(Box::new(synchronized))
}

impl Source for Synchronized {
    delegate!(self => self.source; take_warnings, is_complete);

    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        while let Some(event) = self.source.next_event()? {
            match event {
                Event::ClockOffset { .. } => continue,
                Event::Sample(sample) => self.segment = self.clock.segment_of(sample.time_s, self.segment),
                _ => {}
            }
            self.event.set(event);
            if let Some(stored_s) = event.time_s() {
                self.event.set_time(self.clock.synchronize(stored_s, self.segment));
            }
            return Ok(Some(self.event.get()));
        }
        Ok(None)
    }

    fn extent(&self) -> Option<Extent> {
        Some(self.extent)
    }

    /// Across a reset a stored time may come twice, so only the start is a sure place.
    fn seek(&mut self, time_s: f64) -> Result<()> {
        self.segment = 0;
        self.source.seek(self.clock.stored_before(time_s).unwrap_or(f64::NEG_INFINITY))
    }

    fn is_ordered(&self) -> bool {
        self.is_ordered
    }
}
