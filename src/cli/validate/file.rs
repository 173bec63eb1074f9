//! Judges a file: a recording, a log, a table or a saved header.

use std::io::Read;
use std::path::Path;

use super::{Args, Verdict, validator_for};
use crate::cli::console;
use crate::formats::Peeked;
use crate::model::file::has_extension;
use crate::model::{Error, Event, Result, Source, limits};
use crate::validate::saved;

pub fn judge(path: &Path, args: &Args) -> Result<Verdict> {
    let input = path.display().to_string();
    let file = Peeked::new(path)?;
    if file.format.is_none() && (has_extension(path, "xml") || saved::is_xml(&file.start)) {
        let mut saved_xml = Vec::new();
        file.into_bytes().take(2 * limits::HEADER_BYTES as u64 + 4).read_to_end(&mut saved_xml)?;
        if args.calibration {
            return Err(Error::new("a saved header has no samples for --calibration to follow").at(&input));
        }
        let report = saved::judge(&saved_xml).map_err(|error| error.at(&input))?.report();
        return Ok(Verdict { input, name: None, report, remarks: Vec::new(), strict: args.strict });
    }
    let mut source = file.open(&args.input.read_options()?, &drop)?;
    let mut validator = validator_for(source.header(), args);
    let bar = console::progress(source.extent().map(|extent| extent.frames), "samples");
    let mut first_s = None;
    while let Some(event) = source.next_event()? {
        if let Event::Sample(sample) = event {
            let elapsed_s = sample.time_s - *first_s.get_or_insert(sample.time_s);
            if args.duration.is_some_and(|duration_s| elapsed_s >= duration_s) {
                break;
            } else if validator.samples().is_multiple_of(256) {
                bar.set_position(validator.samples());
            }
        }
        validator.add(event);
    }
    let (name, remarks) = (Some(source.header().name.clone()), source.take_warnings());
    Ok(Verdict { input, name, report: validator.report(), remarks, strict: args.strict })
}
