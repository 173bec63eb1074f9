//! What concerns all of a recording's streams: simulating one, and making a session of it.

use std::path::Path;

use super::stream::Reader;
use super::{Gatherer, Stream, marker_stream};
use crate::clock::Timestamps;
use crate::formats::WriteOptions;
use crate::formats::format::Streams;
use crate::model::{Error, Event, Result, Source};
use crate::pipeline::{self, Ending, Observer, markers};
use crate::scenario::Scenario;
use crate::session::{Session, Stretch};
use crate::simulation::Simulation;

/// The streams that `posetape simulate` would write.
pub fn simulate(scenario: &Scenario, observer: &mut dyn Observer) -> Result<Vec<Stream<'static>>> {
    let mut simulation = Simulation::new(scenario)?;
    let mut poses = Gatherer::new(simulation.header(), simulation.extent().unwrap_or_default().frames);
    if pipeline::run(&mut simulation, &mut [&mut poses], observer)? == Ending::Stopped {
        return Err(Error::new("interrupted"));
    }
    with_markers(poses.into_stream(Some(simulation.digests().samples)), scenario.has_markers())
}

/// A simulation's poses and, if its scenario has events, the Markers stream that its messages hold.
pub fn with_markers(poses: Stream<'static>, has_markers: bool) -> Result<Vec<Stream<'static>>> {
    let marker = |event| match event {
        Event::Message(message) => Some((message.time_s, markers::text_of(message)?.into())),
        _ => None,
    };
    let found: Vec<_> = poses.about.others.iter().filter_map(|(_, event)| marker(event.get())).collect();
    let stream = has_markers.then(|| marker_stream(&poses.about, &found)).transpose()?;
    Ok([poses].into_iter().chain(stream).collect())
}

/// The streams with their times, or with their timestamps where those have been kept. The first is the main one.
pub(crate) fn session<'a>(
    streams: Vec<Stream<'a>>,
    timestamps: Timestamps,
    observer: &mut dyn Observer,
) -> Result<Session<Reader<'a>>> {
    let is_original = streams.iter().any(|stream| stream.about.stored.is_original);
    let mut sources = Vec::new();
    for stream in streams {
        let has_provenance = stream.about.header.provenance.is_some();
        let is_edited = has_provenance && Some(stream.digest(observer)?) != stream.about.stored.origin;
        let mut source = stream.into_source(timestamps);
        if is_edited {
            source.header.provenance = None;
        }
        sources.push(source);
    }
    Session::of(sources, is_original.then_some(Timestamps::Original))
}

/// Writes every stream, or the first and a warning if the format holds one. A stop leaves no file.
pub fn save(streams: &[Stream<'_>], path: &Path, options: &WriteOptions, observer: &mut dyn Observer) -> Result<()> {
    let (format, _) = options.check(path)?;
    let timestamps = if format.holds.stamps { Timestamps::Original } else { Timestamps::Synchronized };
    let mut session = session(streams.iter().map(Stream::borrowed).collect(), timestamps, observer)?;
    if format.holds.streams == Streams::One {
        session.keep_first(1);
    }
    if let Some((path, loss)) = streams.first().and_then(|stream| stream.about.stored.file.clone()) {
        session.files.paths = vec![path];
        session.files.loss = loss;
    }
    session.write(path, options, Stretch::default(), observer).map(drop)
}
