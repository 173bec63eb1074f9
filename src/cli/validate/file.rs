//! Judges a file: a recording, a log, a table or a saved header.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{Args, Verdict, validator_for};
use crate::cli::{console, signals};
use crate::model::file::has_extension;
use crate::model::{Error, Event, Result, limits};
use crate::spec::xml;
use crate::validate::saved;

pub fn judge(path: &Path, args: &Args) -> Result<Verdict> {
    let input = path.display().to_string();
    // A pipe can be read only once, and its start decides who reads it.
    let spooled = spool(path).map_err(|error| Error::from(error).at(&input))?;
    let path = spooled.as_deref().unwrap_or(path);
    if let Some(saved_xml) = read_if_xml(path).map_err(|error| error.at(&input))? {
        if args.calibration {
            return Err(Error::new("a saved header has no samples for --calibration to follow").at(&input));
        }
        let report = saved::judge(&saved_xml).map_err(|error| error.at(&input))?.report();
        return Ok(Verdict { input, name: None, report, remarks: Vec::new(), strict: args.strict });
    }
    let mut source = args.input.open(path)?;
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

/// Copies standard input or a named pipe to a temporary file.
fn spool(path: &Path) -> io::Result<Option<tempfile::TempPath>> {
    let mut pipe: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
        Box::new(File::open(path)?)
    } else {
        return Ok(None);
    };
    let (mut file, copy) = tempfile::NamedTempFile::with_prefix("posetape-input-")?.into_parts();
    let leftover = copy.to_path_buf();
    signals::on_abort(move || drop(std::fs::remove_file(leftover)));
    io::copy(&mut pipe, &mut file)?;
    Ok(Some(copy))
}

/// The whole file, if it is XML. One that cannot be opened is left to the other readers to explain.
fn read_if_xml(path: &Path) -> Result<Option<Vec<u8>>> {
    let Some(mut file) = File::open(path).ok().filter(|_| path.is_file()) else { return Ok(None) };
    let mut bytes = Vec::new();
    (&mut file).take(4096).read_to_end(&mut bytes)?;
    let is_binary = bytes.starts_with(crate::tape::MAGIC) || bytes.starts_with(crate::formats::xdf::MAGIC);
    if is_binary || !(has_extension(path, "xml") || saved::is_xml(&bytes)) {
        return Ok(None);
    }
    // UTF-16 takes two bytes for each of the header's.
    let most = 2 * limits::HEADER_BYTES as u64;
    if file.metadata()?.len() > most {
        return Err(xml::too_large());
    }
    file.take(most).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}
