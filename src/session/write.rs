//! Writes a session, or a stretch of it, to a file.

use std::path::Path;

use super::{Session, Stream};
use crate::formats::xdf::ClockFit;
use crate::formats::{Output, SessionFile, WriteOptions};
use crate::inspect::Summary;
use crate::model::{Error, Event, Result, Sink, Source};
use crate::pipeline::{self, Ending, Faulty, Observer, Trimmed, check_range};

/// A stretch of a session, in seconds from [`Session::first_s`]. The end is left out.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stretch {
    /// `None` from the beginning.
    pub start_s: Option<f64>,
    /// `None` to the end.
    pub end_s: Option<f64>,
}

impl Session {
    /// Writes a stretch of every stream, with its own timestamps and clock offsets, and returns a
    /// summary of each. Several streams need a .ptape, an XDF or BIDS, which gets them on the
    /// recorder's clock. A stop leaves no file. Windows does not replace a file that the session reads.
    pub fn write(
        &mut self,
        path: impl AsRef<Path>,
        options: &WriteOptions,
        stretch: Stretch,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Summary>> {
        let (mut file, summaries) = self.stage(path.as_ref(), options, stretch, observer)?;
        file.finish().map(|()| summaries)
    }

    /// Likewise, but the file has no name until it is finished, so that the session can be closed first.
    pub(crate) fn stage(
        &mut self,
        path: &Path,
        options: &WriteOptions,
        stretch: Stretch,
        observer: &mut dyn Observer,
    ) -> Result<(SessionFile, Vec<Summary>)> {
        check_range(stretch.start_s, stretch.end_s)?;
        let mut file = SessionFile::create(path, options, self.streams.len())?;
        let is_whole = stretch == Stretch::default();
        let first_s = if is_whole && !file.needs_one_clock() { 0.0 } else { self.first_s()? };
        let mut summaries = Vec::new();
        for stream in &mut self.streams {
            let clock = file.needs_one_clock().then(|| stream.clock.fit.clone());
            let (source, offsets) = stream.stretch(first_s, stretch)?;
            let (faults, seed, log) = &self.faults;
            let faults = if source.header().objects.is_empty() { &[] } else { &faults[..] };
            let mut source = Faulty::new(source, faults, *seed)?.logged(log.clone());
            let header = source.header().clone();
            let (mut sink, mut summary) = (OnClock { sink: file.add(&header)?, clock }, Summary::new(&header));
            for (time_s, offset_s) in offsets {
                sink.write(Event::ClockOffset { time_s, offset_s })?;
                summary.write(Event::ClockOffset { time_s, offset_s })?;
            }
            if pipeline::run(&mut source, &mut [&mut sink, &mut summary], observer)? == Ending::Stopped {
                return Err(Error::new("interrupted"));
            }
            summaries.push(summary);
        }
        if !is_whole && summaries.iter().all(|summary| summary.extent.frames == 0) {
            return Err(Error::new("no sample lies between --start and --end")
                .at(&self.name)
                .with_help("they count from the earliest first sample of the chosen streams"));
        }
        file.close()?;
        file.take_warnings().iter().for_each(|warning| observer.warn(warning));
        Ok((file, summaries))
    }
}

/// Moves a stream's samples to the recorder's clock, if it is given one.
struct OnClock {
    sink: Output,
    clock: Option<ClockFit>,
}

impl Sink for OnClock {
    fn write(&mut self, mut event: Event<'_>) -> Result<()> {
        if let (Event::Sample(sample), Some(clock)) = (&mut event, &self.clock) {
            sample.time_s = clock.synchronize(sample.time_s, 0);
        }
        self.sink.write(event)
    }

    fn finish(&mut self) -> Result<()> {
        self.sink.finish()
    }

    fn abort(&mut self) -> Result<()> {
        self.sink.abort()
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.sink.take_warnings()
    }
}

type Offsets = Vec<(f64, f64)>;

impl Stream {
    /// Its part of a stretch that counts from `first_s`, and the clock offsets that this leaves out.
    fn stretch(&mut self, first_s: f64, stretch: Stretch) -> Result<(Trimmed<&mut dyn Source>, Offsets)> {
        let (mut start_s, mut end_s, mut offsets) = (None, None, Vec::new());
        let (clock, is_whole) = (&self.clock, stretch == Stretch::default());
        if !is_whole {
            let own_first_s = self.input.extent().unwrap_or_default().first_s;
            let own = |elapsed_s: f64| clock.fit.stored(first_s + elapsed_s) - own_first_s;
            (start_s, end_s) = (stretch.start_s.map(own), stretch.end_s.map(own));
            offsets.clone_from(&clock.offsets);
        }
        self.input.seek(f64::NEG_INFINITY)?;
        // The scores that hold in a match may have been given at any time before.
        let is_match = self.input.header().scene.is_some();
        let source = Trimmed::new(&mut self.input as &mut dyn Source, start_s, end_s)?.maybe_empty();
        Ok(if is_match || is_whole { (source, Vec::new()) } else { (source.samples_only()?, offsets) })
    }
}
