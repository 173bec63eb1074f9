//! Opens files by content, then by extension.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use crate::formats::text::{self, Input, ReadOptions, Report, STANDARD_INPUT, SessionChoice};
use crate::formats::xdf;
use crate::model::file::{self, has_extension};
use crate::model::{Error, Result, Source};
use crate::pipeline::resample::Resampled;
use crate::pipeline::select::Selected;
use crate::tape;

/// A source that can seek and knows its extent, and how it was read.
pub struct Opened {
    pub source: Box<dyn Source + Send>,
    pub report: Report,
    /// It is a .ptape or an XDF: its header was stored, not inferred, and it opens without being read through.
    pub is_recording: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Tape,
    Xdf,
    Text,
}

/// A file whose first bytes have been looked at.
struct Peeked {
    name: String,
    kind: Kind,
    start: Vec<u8>,
    /// `Err` for what can be read only once, such as a pipe.
    rest: Result<File, Box<dyn Read>>,
}

/// Opens one file, or merges several logs or tables. `-` is standard input.
/// `on_read` is told of the bytes of text as they are read.
pub fn open(paths: &[&Path], options: &ReadOptions, on_read: &dyn Fn(u64)) -> Result<Opened> {
    let mut opened = match paths {
        [path] => match Peeked::new(path)? {
            peeked if peeked.kind == Kind::Text => open_text([peeked.into_text(on_read)], false, options)?,
            peeked => peeked.open_recording(options)?,
        },
        _ => open_text(paths.iter().map(|path| Peeked::new(path)?.into_text(on_read)), true, options)?,
    };
    if let Some(rate_hz) = options.rate_hz.filter(|_| !opened.report.is_rate_used) {
        opened.source = Box::new(Resampled::new(opened.source, rate_hz)?);
    }
    Ok(opened)
}

fn open_text<'a>(
    inputs: impl IntoIterator<Item = Result<Input<'a>>>,
    is_merge: bool,
    options: &ReadOptions,
) -> Result<Opened> {
    let (source, report) = text::read(inputs, is_merge, options)?;
    Ok(Opened { source: Box::new(source), report, is_recording: false })
}

impl Peeked {
    fn new(path: &Path) -> Result<Self> {
        let is_standard_input = path == Path::new("-");
        let name = if is_standard_input { STANDARD_INPUT.into() } else { path.display().to_string() };
        let mut rest: Result<File, Box<dyn Read>> = if is_standard_input {
            Err(Box::new(io::stdin()))
        } else {
            let file = file::open(path)?;
            if path.is_file() { Ok(file) } else { Err(Box::new(file)) }
        };
        let reader: &mut dyn Read = match &mut rest {
            Ok(file) => file,
            Err(pipe) => pipe,
        };
        let mut start = Vec::new();
        reader.take(tape::MAGIC.len() as u64).read_to_end(&mut start).map_err(|error| Error::from(error).at(&name))?;
        let kind = match &start[..] {
            start if start.starts_with(tape::MAGIC) => Kind::Tape,
            start if start.starts_with(xdf::MAGIC) => Kind::Xdf,
            _ if has_extension(path, "ptape") => Kind::Tape,
            _ if has_extension(path, "xdf") => Kind::Xdf,
            _ => Kind::Text,
        };
        Ok(Self { name, kind, start, rest })
    }

    fn into_text(self, on_read: &dyn Fn(u64)) -> Result<Input<'_>> {
        if self.kind != Kind::Text {
            return Err(Error::new("only logs and tables can be merged")
                .at(self.name)
                .with_help("convert it to CSV first"));
        }
        let rest = self.rest.map_or_else(|pipe| pipe, |file| Box::new(file));
        Ok(Input { name: self.name, bytes: Box::new(Cursor::new(self.start).chain(Counted { input: rest, on_read })) })
    }

    fn open_recording(self, options: &ReadOptions) -> Result<Opened> {
        let Self { name, kind, start, rest } = self;
        let spool = |pipe| {
            let mut file = tempfile::tempfile()?;
            io::copy(&mut Cursor::new(start).chain(pipe), &mut file).map(|_| file)
        };
        let file = rest.or_else(spool).and_then(|mut file| file.rewind().map(|()| file));
        let file = file.map_err(|error| Error::from(error).at(&name))?;
        let (format, mut source): (_, Box<dyn Source + Send>) = match kind {
            Kind::Xdf => {
                ("XDF", Box::new(xdf::Reader::new(file, &name, options.stream.as_deref(), options.timestamps)?))
            }
            _ => (".ptape", Box::new(tape::Reader::new(BufReader::new(file), &name)?)),
        };
        let mut report = Report { formats: vec![format], ..Report::default() };
        // Not an error, since `diff` reads a recording and a table with the same options.
        let text_options = [
            ("--from", options.frame.is_some_and(|frame| frame != crate::coords::Frame::Stream)),
            ("--columns", !options.columns.is_empty()),
            ("--pattern", options.pattern.is_some()),
            ("--session", options.session != SessionChoice::Only),
            ("--time-unit", options.time_unit.is_some()),
            ("--fix-scale", options.fix_scale),
        ];
        report.unused_options =
            text_options.into_iter().filter(|(_, is_given)| *is_given).map(|(flag, _)| flag).collect();
        if !options.selection.is_empty() {
            let (selected, warnings) = Selected::new(source, &options.selection).map_err(|error| error.at(&name))?;
            (source, report.warnings) = (Box::new(selected), warnings);
        }
        Ok(Opened { source, report, is_recording: true })
    }
}

struct Counted<'a> {
    input: Box<dyn Read>,
    on_read: &'a dyn Fn(u64),
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.input.read(buffer).inspect(|&count| (self.on_read)(count as u64))
    }
}
