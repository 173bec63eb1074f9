//! Makes a source fit to be sent: named, in real time on the LSL clock, and with faults if asked.

use super::local_clock;
use super::preview::Preview;
use crate::model::{Error, Event, Header, Result, Source, delegate};
use crate::pipeline::{Fault, Faulty, Looped, Paced, Retimed, Trimmed};
use crate::spec;

/// How to play a source into an [`Outlet`](super::Outlet): the options of `emit` and `replay`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Playback {
    /// The stream's name, if not the source's own.
    pub name: Option<String>,
    /// The stream's type, if not the source's own.
    pub stream_type: Option<String>,
    /// By default it is derived from the name, the desc, the rate and the content.
    pub source_id: Option<String>,
    /// What to get wrong on purpose.
    pub faults: Vec<Fault>,
    /// The seed of the faults.
    pub fault_seed: u64,
    /// For a file: how many times faster. Timestamps and the nominal rate follow.
    pub speed: f64,
    /// For a file: where to start, counted from its first sample.
    pub start_s: Option<f64>,
    /// For a file: where to end, likewise.
    pub end_s: Option<f64>,
    /// For a file: any longer pause is skipped.
    pub max_gap_s: f64,
    /// For a file: start again at the end.
    pub is_looping: bool,
}

impl Default for Playback {
    fn default() -> Self {
        let (name, stream_type, source_id, faults, fault_seed, start_s, end_s, is_looping) = Default::default();
        Self {
            name,
            stream_type,
            source_id,
            faults,
            fault_seed,
            speed: 1.0,
            start_s,
            end_s,
            max_gap_s: 60.0,
            is_looping,
        }
    }
}

impl Playback {
    /// Plays a source that can seek.
    pub fn file<'a>(&self, mut source: impl Source + 'a) -> Result<Box<dyn Source + 'a>> {
        let preview = Preview::of(&mut source)?;
        if !preview.has_samples {
            return Err(Error::new("there is no sample to replay"));
        }
        let mut range = Trimmed::new(source, self.start_s, self.end_s)?.samples_only()?;
        // An empty range is refused before anyone is made to wait for it.
        while !matches!(range.next_event()?, None | Some(Event::Sample(_))) {}
        range.seek(f64::NEG_INFINITY)?;

        let content = format!("{} {:?}", preview.fingerprint, (self.start_s, self.end_s));
        let lap = Retimed::new(range, self.speed, self.max_gap_s, preview.interval_s)?;
        if self.is_looping {
            return self.live(Looped::new(lap, preview.interval_s / self.speed), &content);
        }
        self.live(lap, &content)
    }

    /// Plays a source at its own times: a simulation, or a log that is being followed. `content`
    /// tells what it will send from what another would, and goes into the source id.
    pub fn live<'a>(&self, source: impl Source + 'a, content: &str) -> Result<Box<dyn Source + 'a>> {
        // Faults change the structure, and the seed says how.
        let faults =
            if self.faults.is_empty() { String::new() } else { format!("{:?} {}", self.faults, self.fault_seed) };
        let header = source.header().clone();
        let mut named = Named { source, header, playback: self.clone(), content: format!("{content}{faults}") };
        named.rename()?;
        Ok(Box::new(Paced::on_clock(Faulty::new(named, &self.faults, self.fault_seed)?, local_clock)))
    }
}

struct Named<S> {
    source: S,
    header: Header,
    playback: Playback,
    content: String,
}

impl<S: Source> Named<S> {
    fn rename(&mut self) -> Result<()> {
        let Playback { name, stream_type, source_id, .. } = &mut self.playback;
        for text in [&*name, &*stream_type, &*source_id].into_iter().flatten() {
            spec::check_text("the text", text)?;
        }
        let header = &mut self.header;
        if header.is_pending() {
            return Ok(());
        }
        header.name = name.clone().unwrap_or_else(|| header.name.clone());
        header.stream_type = stream_type.clone().unwrap_or_else(|| header.stream_type.clone());
        // A chosen source id names one structure; the next gets a derived one.
        header.source_id = source_id.take().unwrap_or_else(|| spec::derive_source_id(header, self.content.as_bytes()));
        header.update_xml();
        Ok(())
    }
}

impl<S: Source> Source for Named<S> {
    delegate!(self => self.source; next_event, extent, take_warnings, is_complete);

    fn header(&self) -> &Header {
        &self.header
    }

    fn next_stream(&mut self) -> Result<bool> {
        let has_next = self.source.next_stream()?;
        if has_next {
            self.header = self.source.header().clone();
            self.rename()?;
        }
        Ok(has_next)
    }
}
