//! The other streams of a session's file: their markers, and when each has samples.

use std::path::Path;

use super::gaps::Gaps;
use super::marks;
use super::notes::{Lane, MarkKind};
use super::run::Run;
use crate::formats::ReadOptions;
use crate::formats::xdf::Timestamps;
use crate::model::{Event, Extent, Header, Result, Source};
use crate::session::Session;

const MOST_LANES: usize = 64;
/// Of an irregular stream, whose every sample is drawn.
const MOST_INSTANTS: usize = 1_000;
/// No clock drifts by more. A larger difference between two clocks' durations is a reset.
const MOST_DRIFT: f64 = 0.01;
/// A simulation has each marker both as a message and in a stream.
const SAME_MARKER_S: f64 = 1e-3;

/// Adds them to the notes of a run that shows the stream with this header, on these `timestamps`.
pub fn post(run: &Run, path: &Path, shown: &Header, timestamps: Option<Timestamps>) -> Result<()> {
    let open = |timestamps| Session::open(path, &ReadOptions { timestamps, ..ReadOptions::default() }, &[]);
    let as_shown = open(timestamps)?;
    let is_shown = |header: &Header| (&header.name, &header.source_id) == (&shown.name, &shown.source_id);
    let own = as_shown.streams.iter().position(|stream| is_shown(stream.input.header()));
    let Some(own) = own.filter(|_| as_shown.streams.len() > 1) else { return Ok(()) };
    let mut session = open(Some(Timestamps::Synchronized))?;
    let extent = |session: &Session| session.streams.get(own).and_then(|own| own.input.extent()).unwrap_or_default();
    let to_bar = clock_change(extent(&session), extent(&as_shown));

    let markers: Vec<_> =
        session.markers()?.iter().map(|(time_s, text)| marks::marker(to_bar(*time_s), text)).collect();
    let others = session.streams.iter_mut().enumerate().filter(|(index, _)| *index != own).take(MOST_LANES);
    let lanes = others.map(|(_, stream)| lane(&mut stream.input, &to_bar)).collect::<Result<_>>()?;
    run.note(|notes| {
        notes.lanes = lanes;
        notes.marks.retain(|mark| {
            let first = markers.partition_point(|other| other.time_s < mark.time_s - SAME_MARKER_S);
            let mut near = markers[first..].iter().take_while(|other| other.time_s < mark.time_s + SAME_MARKER_S);
            mark.kind != MarkKind::Marker || near.all(|other| other.text != mark.text)
        });
        marks::add(notes, "markers", markers.into_iter());
    });
    Ok(())
}

/// From one clock to another, given the same stream's extent on each.
fn clock_change(from: Extent, to: Extent) -> impl Fn(f64) -> f64 {
    let ratio = (to.last_s - to.first_s) / (from.last_s - from.first_s);
    let ratio = if (ratio - 1.0).abs() < MOST_DRIFT { ratio } else { 1.0 };
    move |time_s| to.first_s + (time_s - from.first_s) * ratio
}

fn lane(source: &mut dyn Source, to_bar: &dyn Fn(f64) -> f64) -> Result<Lane> {
    let (mut gaps, mut extent, mut instants) = (Gaps::default(), Extent::default(), Vec::new());
    source.seek(f64::NEG_INFINITY)?;
    while let Some(event) = source.next_event()? {
        let Event::Sample(sample) = event else { continue };
        let time_s = to_bar(sample.time_s);
        gaps.add(time_s);
        extent.include(time_s);
        if instants.len() <= MOST_INSTANTS {
            instants.push([time_s; 2]);
        }
    }
    let header = source.header();
    let stretches = if instants.is_empty() || (header.rate_hz == 0.0 && instants.len() <= MOST_INSTANTS) {
        instants
    } else {
        let edges = [&[extent.first_s], gaps.found().as_flattened(), &[extent.last_s]].concat();
        edges.as_chunks().0.to_vec()
    };
    Ok(Lane { name: header.name.clone(), stream_type: header.stream_type.clone(), samples: extent.frames, stretches })
}
