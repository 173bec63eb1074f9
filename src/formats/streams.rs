//! Opens several streams, of one file or of many.

use std::path::Path;

use super::{Input, Peeked, ReadOptions};
use crate::import::Report;
use crate::io::shared::SharedInput;
use crate::model::{Error, Header, Result, Source};
use crate::pipeline::Merged;
use crate::spec::{Listed, choose_stream, streams_called};

/// A stream, with its stretch from each file that has one.
struct Found {
    number: u32,
    stretches: Vec<(String, Box<dyn Source + Send>)>,
}

/// The streams that `wanted` names, or without it all, each with its number. A stream that several
/// files have is merged by time. The options that change a stream apply to those with objects.
pub fn open_streams(paths: &[&Path], options: &ReadOptions, wanted: &[&str]) -> Result<Vec<(u32, Input)>> {
    let name = super::open::name_of(paths);
    let (mut found, mut unreadable, mut report) = (Vec::<Found>::new(), Vec::new(), Report::default());
    for path in paths {
        let peeked = Peeked::new(path)?;
        if !peeked.is_recording() && paths.len() == 1 {
            return open_text_or_bag(peeked, path, options, wanted);
        }
        let (own_name, earlier) = (peeked.name.clone(), found.len());
        let (file, binary) = peeked.into_recording(options, &mut report)?;
        for (number, source) in (binary.each)(SharedInput::new(file), &own_name, options)? {
            match source {
                Err(error) => unreadable.push((number, error)),
                Ok(source) => {
                    let number = if paths.len() == 1 { number } else { found.len() as u32 + 1 };
                    match found[..earlier]
                        .iter_mut()
                        .find(|own| is_same_stream(own.stretches[0].1.header(), source.header()))
                    {
                        Some(own) => own.stretches.push((own_name.clone(), source)),
                        None => found.push(Found { number, stretches: vec![(own_name.clone(), source)] }),
                    }
                }
            }
        }
    }
    keep_wanted(&mut found, &unreadable, wanted).map_err(|error| error.at(&name))?;
    if wanted.is_empty() {
        let left_out =
            |(number, error): &(u32, Error)| format!("{name}: leaving out stream {number}: {}", error.message());
        report.warnings.extend(unreadable.iter().map(left_out));
    }
    // Where none has objects, the options go to all, which refuse them.
    let has_objects = |source: &dyn Source| !source.header().objects.is_empty();
    let any_has_objects = found.iter().any(|own| has_objects(&*own.stretches[0].1));
    let mut inputs = Vec::new();
    for Found { number, mut stretches } in found {
        let source = if stretches.len() == 1 { stretches.remove(0).1 } else { Box::new(Merged::new(stretches)?) };
        let report = std::mem::take(&mut report);
        let input = if has_objects(&*source) || !any_has_objects {
            Input::adapted(source, report, &name, options)?
        } else {
            Input::new(source, report, true, &name)
        };
        inputs.push((number, input));
    }
    Ok(inputs)
}

fn is_same_stream(a: &Header, b: &Header) -> bool {
    (&a.name, &a.stream_type, &a.source_id) == (&b.name, &b.stream_type, &b.source_id)
}

fn keep_wanted(found: &mut Vec<Found>, unreadable: &[(u32, Error)], wanted: &[&str]) -> Result<()> {
    let listed: Vec<_> = found.iter().map(|own| Listed::of(own.number, &*own.stretches[0].1)).collect();
    if listed.is_empty() {
        choose_stream(&listed, unreadable, None)?;
    }
    let numbers =
        wanted.iter().map(|wanted| streams_called(&listed, unreadable, wanted)).collect::<Result<Vec<_>>>()?;
    found.retain(|own| wanted.is_empty() || numbers.iter().any(|numbers| numbers.contains(&own.number)));
    Ok(())
}

/// Text has one stream. A bag is read again for each topic.
fn open_text_or_bag(peeked: Peeked, path: &Path, options: &ReadOptions, wanted: &[&str]) -> Result<Vec<(u32, Input)>> {
    if wanted.is_empty() || peeked.format.is_none() {
        let options = ReadOptions { stream: wanted.first().map(|&name| name.into()), ..options.clone() };
        return Ok(vec![(1, peeked.open(&options, &drop)?)]);
    }
    let topic =
        |(number, &name): (u32, &&str)| Ok((number, super::open(path, &options.clone().with("stream", name)?)?));
    (1..).zip(wanted).map(topic).collect()
}
