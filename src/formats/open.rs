//! Opens files by content, then by extension.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use super::ReadOptions;
use super::table::{Format, Reader};
use super::text::{self, Report, STANDARD_INPUT, Skip};
use crate::model::{Error, Result, Source, delegate, file};
use crate::pipeline::Resampled;
use crate::spec::binding_warning;

/// Enough to tell a file's format.
const START_BYTES: u64 = 4096;

/// A file of any format, as a source that can seek and knows its extent. Its first warnings are
/// those on what was lost in reading it.
pub struct Input {
    source: Box<dyn Source + Send>,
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

/// Opens a recording, an engine log or a table. `-` is standard input.
pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Input> {
    Peeked::new(path.as_ref())?.open(options, &drop)
}

/// Opens one file, or merges several logs or tables into one stream. `on_read` is told of the bytes
/// of text as they are read.
pub fn merge(paths: &[&Path], options: &ReadOptions, on_read: &dyn Fn(u64)) -> Result<Input> {
    if let [path] = paths {
        return Peeked::new(path)?.open(options, on_read);
    }
    let texts = paths.iter().map(|path| Peeked::new(path)?.into_text(on_read));
    open_text(texts, "the merged files", true, options)
}

fn open_text<'a>(
    texts: impl IntoIterator<Item = Result<text::Input<'a>>>,
    name: &str,
    is_merge: bool,
    options: &ReadOptions,
) -> Result<Input> {
    let (source, mut report) = text::read(texts, is_merge, options)?;
    report.unused_options = options.unused_by_text();
    let mut source: Box<dyn Source + Send> = Box::new(source);
    if let Some(rate_hz) = options.rate_hz.filter(|_| !report.is_rate_used) {
        source = Box::new(Resampled::new(source, rate_hz)?);
    }
    Ok(Input::new(source, report, false, name))
}

impl Input {
    fn new(source: Box<dyn Source + Send>, report: Report, is_recording: bool, name: &str) -> Self {
        let unused = report.unused_options.iter().map(|flag| format!("{flag} does not apply to {name}"));
        let skipped = report.skipped_lines(Skip::is_loss).map(|line| format!("skipped {line}"));
        let warnings = unused.chain(skipped).chain(report.warnings.iter().cloned()).collect();
        Self { source, report, is_recording, warnings }
    }
}

/// A file whose first bytes have been looked at.
pub struct Peeked {
    pub name: String,
    /// `None` for text.
    pub format: Option<&'static Format>,
    pub start: Vec<u8>,
    rest: Rest,
}

enum Rest {
    File(File),
    /// It can be read only once.
    Pipe(Box<dyn Read>),
}

impl Peeked {
    pub fn new(path: &Path) -> Result<Self> {
        let (name, mut rest) = if path == Path::new("-") {
            (STANDARD_INPUT.to_string(), Rest::Pipe(Box::new(io::stdin())))
        } else {
            let file = file::open(path)?;
            (path.display().to_string(), if path.is_file() { Rest::File(file) } else { Rest::Pipe(Box::new(file)) })
        };
        let reader: &mut dyn Read = match &mut rest {
            Rest::File(file) => file,
            Rest::Pipe(pipe) => pipe,
        };
        let mut start = Vec::new();
        reader.take(START_BYTES).read_to_end(&mut start).map_err(|error| Error::from(error).at(&name))?;
        Ok(Self { name, format: Format::of_binary(&start, path), start, rest })
    }

    /// The whole file, from its first byte.
    pub fn into_bytes(self) -> impl Read {
        let rest = match self.rest {
            Rest::File(file) => Box::new(file),
            Rest::Pipe(pipe) => pipe,
        };
        Cursor::new(self.start).chain(rest)
    }

    pub fn open(self, options: &ReadOptions, on_read: &dyn Fn(u64)) -> Result<Input> {
        let name = self.name.clone();
        let Some(Format { name: format, reader: Some(Reader::Binary { magic, options: used, open }), .. }) =
            self.format
        else {
            return open_text([self.into_text(on_read)], &name, false, options);
        };
        let file = self.into_file(magic).map_err(|error| Error::from(error).at(&name))?;
        let mut report = Report { formats: vec![format], ..Report::default() };
        report.unused_options = options.unused_by_recording(used);
        let source = open(file, &name, options, &mut report)?;
        report.warnings.extend(binding_warning(source.header()).map(|warning| format!("{name}: {warning}")));
        let source = options.adapt(source).map_err(|error| error.at(&name))?;
        Ok(Input::new(source, report, true, &name))
    }

    fn into_text(self, on_read: &dyn Fn(u64)) -> Result<text::Input<'_>> {
        let name = self.name.clone();
        if self.format.is_some() {
            return Err(Error::new("only logs and tables can be merged").at(name).with_help("convert it to CSV first"));
        }
        Ok(text::Input { name, bytes: Box::new(Counted { input: self.into_bytes(), on_read }) })
    }

    /// A pipe is copied to a temporary file, since a binary format's reader seeks.
    fn into_file(self, magic: &[u8]) -> io::Result<File> {
        let mut file = match self.rest {
            Rest::File(file) => file,
            Rest::Pipe(_) => {
                // The start alone is enough to be refused, and a device may never end.
                let most = if self.start.starts_with(magic) { u64::MAX } else { START_BYTES };
                let mut copy = tempfile::tempfile()?;
                io::copy(&mut self.into_bytes().take(most), &mut copy)?;
                copy
            }
        };
        file.rewind()?;
        Ok(file)
    }
}

struct Counted<'a, R> {
    input: R,
    on_read: &'a dyn Fn(u64),
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        (self.on_read)(count as u64);
        Ok(count)
    }
}
