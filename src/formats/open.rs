//! Opens files by content, then by extension.

use std::path::{Path, PathBuf};

use super::ReadOptions;
use super::peeked::{Peeked, bag_files};
use super::table::{Format, Parts, Reader};
use crate::import::{self as text, Report, Skip};
use crate::model::{Error, Result, Source, delegate};
use crate::pipeline::{Merged, Resampled};
use crate::spec::binding_warning;

/// A file of any format, as a source that can seek and knows its extent. Its first warnings are
/// those on what was lost in reading it.
pub struct Input {
    source: Box<dyn Source + Send>,
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line uses it"))]
    pub(crate) report: Report,
    /// Its header was stored, not inferred, and it opens without being read through.
    pub(crate) is_recording: bool,
    pub(crate) warnings: Vec<String>,
}

impl Source for Input {
    delegate!(self => self.source; header, next_event, extent, seek, is_complete, is_ordered);

    fn take_warnings(&mut self) -> Vec<String> {
        self.warnings.drain(..).chain(self.source.take_warnings()).collect()
    }
}

/// Opens a recording, a ROS 2 bag, an engine log or a table. `-` is standard input.
pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Input> {
    merge(&[path.as_ref()], options, &drop)
}

/// Opens one file, or merges several recordings, or several logs, tables or files of a bag, into one
/// stream. `on_read` is told of their bytes as they are read.
pub fn merge(paths: &[&Path], options: &ReadOptions, on_read: &dyn Fn(u64)) -> Result<Input> {
    let name = name_of(paths);
    let mut files = Vec::new();
    for path in paths {
        files.extend(bag_files(path).unwrap_or_else(|| vec![path.into()]));
    }
    let (first, others) = files.split_first().ok_or_else(|| Error::new("no file is named"))?;
    let first = Peeked::new(first)?;
    if others.is_empty() {
        return first.open(options, on_read);
    }
    if first.is_recording() {
        return merge_recordings(first, others, &name, options);
    }
    let format = first.format;
    let peeked = std::iter::once(Ok(first)).chain(others.iter().map(|path| Peeked::new(path)));
    read_through(format, &mut peeked.map(|file| file?.into_part(format, on_read)), &name, true, options)
}

/// What messages call these inputs.
pub(super) fn name_of(paths: &[&Path]) -> String {
    if let [path] = paths { path.display().to_string() } else { "the merged files".into() }
}

fn merge_recordings(first: Peeked, others: &[PathBuf], name: &str, options: &ReadOptions) -> Result<Input> {
    let (mut sources, mut report) = (Vec::new(), Report::default());
    for file in std::iter::once(Ok(first)).chain(others.iter().map(|path| Peeked::new(path))) {
        let file = file?;
        sources.push((file.name.clone(), file.open_recording(options, &mut report)?));
    }
    Input::adapted(Box::new(Merged::new(sources)?), report, name, options)
}

/// Reads text, or the parts of a `format` that has no index.
fn read_through(
    format: Option<&Format>,
    parts: Parts<'_, '_>,
    name: &str,
    is_merge: bool,
    options: &ReadOptions,
) -> Result<Input> {
    let (mut source, report) =
        if let Some(Format { reader: Some(Reader::Parts { options: used, read, .. }), .. }) = format {
            let (source, report) = read(parts, name, options)?;
            (source, Report { unused_options: options.unused_beyond(used), ..report })
        } else {
            let (source, report) = text::read(parts, is_merge, options, Format::text_reader)?;
            (Box::new(source) as _, Report { unused_options: options.unused_by_text(), ..report })
        };
    source = options.finish_reading(source).map_err(|error| error.at(name))?;
    if let Some(rate_hz) = options.rate_hz.filter(|_| !report.is_rate_used) {
        source = Box::new(Resampled::new(source, rate_hz)?);
    }
    Ok(Input::new(source, report, false, name))
}

impl Input {
    /// Of a recording.
    pub(super) fn adapted(
        source: Box<dyn Source + Send>,
        mut report: Report,
        name: &str,
        options: &ReadOptions,
    ) -> Result<Self> {
        report.warnings.extend(binding_warning(source.header()).map(|warning| format!("{name}: {warning}")));
        report.axes.extend(options.recorded_axes());
        Ok(Self::new(options.adapt(source).map_err(|error| error.at(name))?, report, true, name))
    }

    /// Of a stream that is in no file.
    #[cfg(feature = "cli")]
    pub(crate) fn around(source: Box<dyn Source + Send>) -> Self {
        Self::new(source, Report::default(), true, "")
    }

    /// Applies the clock offsets, and drops them.
    pub(crate) fn synchronized(self) -> Result<Self> {
        Ok(Self { source: super::xdf::synchronize(self.source)?, ..self })
    }

    pub(super) fn new(source: Box<dyn Source + Send>, report: Report, is_recording: bool, name: &str) -> Self {
        let unused = report.unused_options.iter().map(|flag| format!("{flag} does not apply to {name}"));
        let skipped = report.skipped_lines(Skip::is_loss).map(|line| format!("skipped {line}"));
        let warnings = unused.chain(skipped).chain(report.warnings.iter().cloned()).collect();
        Self { source, report, is_recording, warnings }
    }
}

impl Peeked {
    pub fn open(self, options: &ReadOptions, on_read: &dyn Fn(u64)) -> Result<Input> {
        if let Some(folder) = &self.folder {
            return merge(&[folder], options, on_read);
        }
        let (name, format) = (self.name.clone(), self.format);
        if !self.is_recording() {
            return read_through(format, &mut [self.into_part(format, on_read)].into_iter(), &name, false, options);
        }
        let mut report = Report::default();
        Input::adapted(self.open_recording(options, &mut report)?, report, &name, options)
    }

    fn open_recording(self, options: &ReadOptions, report: &mut Report) -> Result<Box<dyn Source + Send>> {
        let name = self.name.clone();
        let (file, binary) = self.into_recording(options, report)?;
        (binary.open)(file, &name, options)
    }
}
