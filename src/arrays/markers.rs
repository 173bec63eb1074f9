//! The markers of a recording's streams, as a list that can be edited.

use std::collections::BTreeMap;

use super::{About, Gatherer, Stream};
use crate::formats::markers::MarkerReader;
use crate::model::{Error, Event, Result, Sample, Sink, Values};
use crate::pipeline::markers::{encode, header_beside};

type Marker = (f64, String);

/// In order of time.
pub fn markers(streams: &[Stream<'_>]) -> Vec<Marker> {
    let mut found: Vec<_> = streams.iter().flat_map(of_stream).collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found
}

fn of_stream(stream: &Stream<'_>) -> Vec<Marker> {
    let mut found = Vec::new();
    let Some(mut reader) = MarkerReader::new(&stream.about.header) else { return found };
    if let Some(before) = &stream.about.stored.before {
        reader.add(Sample::new(0.0, Values::Bytes(before)), &mut Vec::new());
    }
    stream.samples().for_each(|sample| reader.add(sample, &mut found));
    found
}

/// The Markers stream that goes with these poses, and is on their clock.
pub fn marker_stream(poses: &About, markers: &[Marker]) -> Result<Stream<'static>> {
    let mut stream = Gatherer::new(&header_beside(&poses.header)?, 0);
    if poses.stored.is_original {
        let offsets = poses.others.iter().map(|(_, event)| event.get());
        offsets.filter(|event| matches!(event, Event::ClockOffset { .. })).for_each(|offset| stream.set_aside(offset));
    }
    for (time_s, text) in markers {
        stream.write(Event::Sample(Sample::new(*time_s, Values::Bytes(&encode(text)))))?;
    }
    Ok(stream.into_stream(None))
}

/// One of the streams beside the poses, after an edit.
pub enum Edited {
    /// The one with this index.
    Unchanged(usize),
    New(Stream<'static>),
}

/// The streams beside `poses` once their markers are the `wanted` ones. A stream that loses all of its
/// markers goes, and new markers go into the poses' own Markers stream.
pub fn set_markers(poses: &About, streams: &[Stream<'_>], wanted: Vec<Marker>) -> Result<Vec<Edited>> {
    let mut unclaimed = BTreeMap::<_, usize>::new();
    for (time_s, text) in &wanted {
        *unclaimed.entry((time_s.to_bits(), text.clone())).or_default() += 1;
    }
    let mut claim = |(time_s, text): &Marker| match unclaimed.get_mut(&(time_s.to_bits(), text.clone())) {
        Some(count @ 1..) => {
            *count -= 1;
            true
        }
        _ => false,
    };
    let own_name = header_beside(&poses.header)?.name;
    let mut edited = Vec::new();
    for (index, stream) in streams.iter().enumerate().filter(|(_, stream)| stream.about.header.name != own_name) {
        let header = &stream.about.header;
        let found = of_stream(stream);
        let stays: Vec<bool> = found.iter().map(&mut claim).collect();
        if !stays.contains(&false) {
            edited.push(Edited::Unchanged(index));
        } else if stays.contains(&true) && found.len() != stream.times.len() {
            return Err(Error::new(format!(
                "the markers of {:?} are changes in its channels, so they go only all together",
                header.name
            ))
            .with_help("edit that stream's data"));
        } else if stays.contains(&true) {
            let mut kept = Gatherer::new(header, 0);
            stream
                .samples()
                .zip(stays)
                .filter(|(_, stays)| *stays)
                .try_for_each(|(sample, _)| kept.write(Event::Sample(sample)))?;
            edited.push(Edited::New(kept.into_stream(None)));
        }
    }
    let mut added: Vec<_> = wanted.into_iter().filter(claim).collect();
    added.sort_by(|a, b| a.0.total_cmp(&b.0));
    if !added.is_empty() {
        edited.push(Edited::New(marker_stream(poses, &added)?));
    }
    Ok(edited)
}
