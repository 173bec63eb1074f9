//! Several streams played as one, so that they are trimmed, looped and paced together, and parted again.

use super::heads::Heads;
use crate::clock::Clock;
use crate::model::{Event, Extent, Header, Result, Sample, Sink, Source};

/// The first of some streams on one clock, with the others' samples among its events.
pub struct Joined<S> {
    heads: Heads<S>,
    extent: Extent,
    last_s: f64,
}

impl<S: Source> Joined<S> {
    pub fn new(sources: Vec<S>) -> Self {
        let extent = sources.iter().filter_map(Source::extent).fold(Extent::default(), Extent::join);
        let clocks: Vec<_> = sources.iter().map(|source| Clock::new(source.header())).collect();
        Self { heads: Heads::new(sources.into_iter().zip(clocks)), extent, last_s: extent.first_s }
    }
}

impl<S: Source> Source for Joined<S> {
    fn header(&self) -> &Header {
        self.heads.sources[0].header()
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        let Some((time_s, index)) = self.heads.take()? else { return Ok(None) };
        let event = self.heads.event(index);
        let Event::Sample(sample) = event else { return Ok(Some(if index == 0 { event } else { Event::Idle })) };
        // One stream's step back is not a jump of the whole session: that sample goes out at once.
        self.last_s = self.last_s.max(time_s);
        let sample = Sample { time_s: self.last_s, ..sample };
        Ok(Some(if index == 0 { Event::Sample(sample) } else { Event::SampleOf(index, sample) }))
    }

    fn extent(&self) -> Option<Extent> {
        Some(self.extent)
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        self.last_s = self.extent.first_s;
        self.heads.seek(time_s)
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.heads.take_warnings()
    }

    fn is_complete(&self) -> bool {
        self.heads.are_complete()
    }

    fn is_ordered(&self) -> bool {
        self.heads.sources.iter().all(Source::is_ordered)
    }
}

/// The sink of a replay: it hands each stream's samples to that stream's sink.
pub struct Split<S> {
    /// In the order of the replay's headers.
    pub sinks: Vec<S>,
}

impl<S: Sink + Send> Split<S> {
    /// Takes a sink for each stream.
    pub fn new(sinks: Vec<S>) -> Self {
        Self { sinks }
    }
}

impl<S: Sink + Send> Sink for Split<S> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::SampleOf(index, sample) => {
                self.sinks.get_mut(index).map_or(Ok(()), |sink| sink.write(Event::Sample(sample)))
            }
            Event::ClockOffset { .. } | Event::Idle => self.sinks.iter_mut().try_for_each(|sink| sink.write(event)),
            _ => self.sinks.first_mut().map_or(Ok(()), |sink| sink.write(event)),
        }
    }

    /// Side by side, since an outlet lingers.
    fn finish(&mut self) -> Result<()> {
        std::thread::scope(|scope| {
            let threads: Vec<_> = self.sinks.iter_mut().map(|sink| scope.spawn(|| sink.finish())).collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.sinks.iter_mut().flat_map(Sink::take_warnings).collect()
    }

    fn restart(&mut self, header: &Header) -> Result<bool> {
        self.sinks.first_mut().map_or(Ok(true), |sink| sink.restart(header))
    }

    fn is_ready(&self) -> bool {
        self.sinks.iter().all(Sink::is_ready)
    }
}
