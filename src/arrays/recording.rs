//! What concerns all of a recording's streams: simulating one, its markers, and saving it.

use std::path::Path;

use super::{Gatherer, Stream};
use crate::formats::markers::{has_markers, marker_texts};
use crate::formats::{SessionFile, WriteOptions};
use crate::model::text::some_of;
use crate::model::{Error, Event, Header, Result, Sample, Sink, Source, Values};
use crate::pipeline::{self, Ending, Observer, markers};
use crate::scenario::Scenario;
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
    let stream = has_markers.then(|| marker_stream(&poses.about.header, &found)).transpose()?;
    Ok([poses].into_iter().chain(stream).collect())
}

/// The Markers stream that goes with these poses.
pub fn marker_stream(poses: &Header, texts: &[(f64, String)]) -> Result<Stream<'static>> {
    let mut stream = Gatherer::new(&markers::header_beside(poses)?, 0);
    for (time_s, text) in texts {
        stream.write(Event::Sample(Sample { time_s: *time_s, values: Values::Bytes(&markers::encode(text)) }))?;
    }
    Ok(stream.into_stream(None))
}

/// Each value of each stream of strings or of type `Markers`, as text, in order of time.
pub fn markers(streams: &[Stream<'_>]) -> Vec<(f64, String)> {
    let mut found = Vec::new();
    for stream in streams.iter().filter(|stream| has_markers(&stream.about.header)) {
        for sample in stream.samples() {
            let texts = marker_texts(stream.about.header.format, sample.values);
            found.extend(texts.into_iter().map(|text| (sample.time_s, text)));
        }
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found
}

/// Writes every stream, or the first and a warning if the format holds one. A stop leaves no file.
pub fn save(streams: &[Stream<'_>], path: &Path, options: &WriteOptions, observer: &mut dyn Observer) -> Result<()> {
    let (format, _) = options.check(path)?;
    let holds_several = format.writer.several.is_some() || format.format.is_folder();
    let (kept, left_out) = streams.split_at(if holds_several { streams.len() } else { streams.len().min(1) });
    let mut file = SessionFile::create(path, options, kept.len())?;
    for stream in kept {
        let mut header = stream.about.header.with_source_id();
        if header.provenance.is_some() && Some(stream.digest(observer)?) != stream.about.origin {
            header.provenance = None;
        }
        let mut source = stream.borrowed().into_source();
        if pipeline::run(&mut source, &mut [&mut file.add(&header)?], observer)? == Ending::Stopped {
            return Err(Error::new("interrupted"));
        }
    }
    file.finish()?;
    file.take_warnings().iter().for_each(|warning| observer.warn(warning));
    if !left_out.is_empty() {
        let names = some_of(left_out.iter().map(|stream| format!("{:?}", stream.about.header.name)));
        observer.warn(&format!("{} holds one stream; a .ptape or an .xdf would have {names} too", format.name()));
    }
    Ok(())
}
