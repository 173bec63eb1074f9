//! The other streams of a session's file: their markers, and when each has samples.

use std::path::Path;

use super::gaps::Gaps;
use super::marks;
use super::notes::{Lane, MarkKind};
use super::run::Run;
use crate::formats::ReadOptions;
use crate::formats::open::Choice;
use crate::model::{Event, Extent, Result, Source};
use crate::session::Session;

const MOST_LANES: usize = 64;
/// Of an irregular stream, whose every sample is drawn.
const MOST_INSTANTS: usize = 1_000;
/// A simulation has each marker both as a message and in a stream.
const SAME_MARKER_S: f64 = 1e-3;

/// Adds them to the notes of a run that shows the file with these options.
pub fn post(run: &Run, path: &Path, options: &ReadOptions) -> Result<()> {
    let mut choice = options.clock_only();
    choice.streams.clone_from(&options.streams);
    let mut session = Session::read(&[path], &choice, Choice::One, &drop)?;
    session.open_others()?;
    session.drop_astray().iter().for_each(|warning| run.note(|notes| notes.warn(warning)));
    if session.streams.len() == 1 {
        return Ok(());
    }
    let markers = session.markers_as(session.timestamps())?;
    let markers: Vec<_> = markers.iter().map(|(time_s, text)| marks::marker(*time_s, text)).collect();
    let main = session.main;
    let others = session.streams.iter_mut().enumerate().filter(|(index, _)| Some(*index) != main).take(MOST_LANES);
    let lanes = others.map(|(_, stream)| lane(&mut stream.input)).collect::<Result<_>>()?;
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

fn lane(source: &mut dyn Source) -> Result<Lane> {
    let mut gaps = Gaps::default();
    let mut extent = Extent::default();
    let mut instants = Vec::new();
    source.seek(f64::NEG_INFINITY)?;
    while let Some(event) = source.next_event()? {
        let Event::Sample(sample) = event else { continue };
        let time_s = sample.time_s;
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
