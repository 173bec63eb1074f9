//! The streams of several recordings, as those of one.

use std::collections::BTreeMap;

use super::format::Boxed;
use crate::clock::{Clock, Clocked, Timestamps};
use crate::model::{Header, Result, Source};
use crate::options::ReadOptions;
use crate::pipeline::{Merged, are_alike};
use crate::spec::{Listed, choose_stream};

/// A stream that several files have is merged by time. Unless several streams are asked for, so are the
/// files' own choices: their poses, or the stream that is named.
pub fn merge(mut files: Vec<(String, Vec<(u32, Boxed)>)>, options: &ReadOptions) -> Result<Vec<(u32, Boxed)>> {
    if files.len() == 1 {
        return Ok(files.remove(0).1);
    }
    let joins_choices = !options.asks_for_several();
    let wanted = options.streams.first().map(String::as_str);
    let mut groups: Vec<Vec<(String, Boxed)>> = Vec::new();
    let mut indices = BTreeMap::new();
    for (name, streams) in files {
        let listed: Vec<_> = streams.iter().map(|(number, source)| Listed::of(*number, source)).collect();
        let chosen = choose_stream(&listed, &[], wanted).ok();
        // One file may have several streams of one identity.
        let mut repeats = BTreeMap::new();
        for (number, source) in streams {
            let header = source.header();
            let is_choice = joins_choices && chosen == Some(number) && (wanted.is_some() || !header.objects.is_empty());
            let identity = (!is_choice).then(|| identity(header));
            let repeat = *repeats.entry(identity.clone()).and_modify(|count| *count += 1).or_insert(0);
            let index = *indices.entry((identity, repeat)).or_insert(groups.len());
            if index == groups.len() {
                groups.push(Vec::new());
            }
            groups[index].push((name.clone(), source));
        }
    }
    let timestamps = options.import.timestamps;
    (1..).zip(groups).map(|(number, parts)| Ok((number, merge_parts(parts, timestamps)?))).collect()
}

fn identity(header: &Header) -> [String; 3] {
    [&header.name, &header.stream_type, &header.source_id].map(String::clone)
}

/// The parts of one emitter's stream keep their timestamps and offsets. Any others have only the
/// recorder's clock in common.
fn merge_parts(mut parts: Vec<(String, Boxed)>, timestamps: Option<Timestamps>) -> Result<Boxed> {
    if parts.len() == 1 {
        return Ok(parts.remove(0).1);
    }
    let mut clocked = Vec::new();
    let mut arrivals = None;
    for (name, mut source) in parts {
        let stamps = source.stamps()?;
        let clock = Clock::of(&mut source, &stamps)?;
        arrivals = arrivals.or(clock.astray().and(stamps.arrivals));
        clocked.push((name, Clocked::new(source, clock, true)));
    }
    let first = clocked[0].1.header();
    let is_one_stream =
        clocked.iter().all(|(_, own)| identity(own.header()) == identity(first) && are_alike(own.header(), first));
    let sampled =
        || clocked.iter().map(|(_, own)| own).filter(|own| own.extent().is_some_and(|extent| extent.frames > 0));
    let has_offsets = |own: &Clocked<Boxed>| !own.clock().segment().1.is_empty();
    let keeps_stamps = is_one_stream && (sampled().all(has_offsets) || !sampled().any(has_offsets));
    if keeps_stamps {
        // So that their offsets come in order.
        clocked.sort_by(|(_, a), (_, b)| {
            a.extent().unwrap_or_default().first_s.total_cmp(&b.extent().unwrap_or_default().first_s)
        });
    }
    for (_, part) in &mut clocked {
        part.is_synchronized = !keeps_stamps && timestamps != Some(Timestamps::Original);
    }
    let clock_of = |part: &Clocked<Boxed>| if keeps_stamps { part.unapplied() } else { Clock::new(part.header()) };
    let clocks = clocked.iter().map(|(_, part)| clock_of(part)).collect();
    let mut merged = Merged::by_clocks(clocked, clocks)?;
    // Only the order of a part's own file can show that it is on another clock.
    merged.stamps.arrivals = arrivals;
    Ok(Box::new(merged))
}
