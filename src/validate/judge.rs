//! Judges a whole file, or a live stream for a while.

use std::io::Read;
use std::path::Path;

use super::{Report, Validator, saved};
use crate::formats::open::{Choice, Opened};
use crate::formats::{Peeked, ReadOptions};
use crate::model::file::has_extension;
use crate::model::{Error, Header, Result, Source, limits};
use crate::pipeline::{self, Observer, Trimmed};
use crate::spec::xml;

/// What to check.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Options {
    /// How much: by default all of a file, and 5 s of a live stream or up to 30 s with `calibration`.
    pub duration_s: Option<f64>,
    /// Also check the frame: an object must go 1 m forward, then turn 90° to its right.
    pub calibration: bool,
}

impl Options {
    fn validator(self, header: &Header) -> Validator {
        let mut validator = Validator::new(header);
        if self.calibration {
            validator.expect_calibration();
        }
        validator
    }

    /// How long a live stream is listened to, at most.
    pub(crate) fn live_s(self) -> f64 {
        /// Long enough for a person to perform the test.
        const CALIBRATION_S: f64 = 30.0;
        self.duration_s.unwrap_or(if self.calibration { CALIBRATION_S } else { super::validator::LIVE_S })
    }
}

/// Judges a recording, a saved header, or a log or a table as it is, not as a conversion would fix it.
pub fn file(
    path: impl AsRef<Path>,
    reading: &ReadOptions,
    options: Options,
    observer: &mut dyn Observer,
) -> Result<Report> {
    let path = path.as_ref();
    let input = path.display().to_string();
    let file = Peeked::new(path)?;
    if file.format.is_none() && (has_extension(path, "xml") || saved::is_xml(&file.start)) {
        let report = saved_header(file, options).map_err(|error| error.at(&input))?;
        return Ok(Report { input, ..report });
    }
    let mut reading = reading.clone();
    reading.import.keep_invalid = true;
    let opened = Opened::after_peek(file, &[path], &reading, Choice::One, &drop)?;
    let is_recording = opened.inputs[0].is_recording;
    let mut file = opened.into_one();
    // What the emitter sent is judged, not what can be made of it.
    file.rewind_as(reading.import.timestamps.unwrap_or(crate::clock::Timestamps::Original))?;
    // What is wrong with a recording belongs in the report, and how text was understood does not.
    if !is_recording {
        file.warnings.drain(..).for_each(|warning| observer.warn(&warning));
    }
    whole(file, input, options, observer)
}

/// Judges a source that has an end. The report calls it `input`.
pub(crate) fn whole(
    source: impl Source,
    input: String,
    options: Options,
    observer: &mut dyn Observer,
) -> Result<Report> {
    let mut source = Trimmed::new(source, None, options.duration_s)?.samples_only()?;
    let validator = options.validator(source.header());
    Ok(Report { input, ..judge(&mut source, validator, observer)? })
}

/// Judges a live stream. Of the reading options, those that choose objects and a rate apply.
#[cfg(feature = "lsl")]
pub fn live(
    inlet: &mut crate::lsl::Inlet,
    reading: &ReadOptions,
    options: Options,
    observer: &mut dyn Observer,
) -> Result<Report> {
    let mut source = reading.adapt(Box::new(&mut *inlet as &mut (dyn Source + Send)))?;
    let mut validator = options.validator(source.header());
    validator.expect_live(crate::lsl::local_clock, options.live_s());
    let mut report = judge(&mut source, validator, observer)?;
    drop(source);
    if inlet.dropped() > 0 {
        let samples = crate::model::text::counted(inlet.dropped(), "sample");
        report.remarks.push(format!("this machine dropped {samples}, which can show as gaps"));
    }
    Ok(Report { input: super::report::LIVE.into(), ..report })
}

fn saved_header(file: Peeked, options: Options) -> Result<Report> {
    if options.calibration {
        return Err(Error::new("a saved header has no samples for --calibration to follow"));
    }
    // UTF-16 takes two bytes for each of the header's.
    let most = 2 * limits::HEADER_BYTES;
    let mut bytes = Vec::new();
    file.into_bytes().take(most as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > most {
        return Err(xml::too_large());
    }
    Ok(saved::judge(&bytes)?.report())
}

fn judge(source: &mut dyn Source, mut validator: Validator, observer: &mut dyn Observer) -> Result<Report> {
    let mut remarks = Remarks { observer, remarks: Vec::new() };
    pipeline::run(source, &mut [&mut validator], &mut remarks)?;
    Ok(Report { remarks: remarks.remarks, ..validator.report() })
}

/// Keeps the source's warnings for the report.
struct Remarks<'a> {
    observer: &'a mut dyn Observer,
    remarks: Vec<String>,
}

impl Observer for Remarks<'_> {
    fn begin(&mut self, header: &Header) {
        self.observer.begin(header);
    }

    fn progress(&mut self, samples: u64) {
        self.observer.progress(samples);
    }

    fn warn(&mut self, warning: &str) {
        self.remarks.push(warning.into());
    }

    fn should_stop(&mut self) -> bool {
        self.observer.should_stop()
    }
}
