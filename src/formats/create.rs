//! Writes a file of any format, which appears under its name only once it is whole.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use super::OutputFormat;
use super::staged::{Staged, refuse_existing};
use crate::coords::{Axes, Frame, LengthUnit};
use crate::model::{Digests, Error, Event, Header, Result, Sink};

/// How to write a file. By default its extension chooses the format, and nothing is replaced.
#[derive(Debug, Clone, Default)]
pub struct WriteOptions {
    pub(crate) format: Option<OutputFormat>,
    pub(crate) frame: Option<Frame>,
    pub(crate) unit: Option<LengthUnit>,
    pub(crate) force: bool,
    /// Go through the writing, for its errors and warnings, and keep nothing.
    pub(crate) dry_run: bool,
}

impl WriteOptions {
    /// Sets `format`, `to`, `to-unit`, `force` or `dry-run`, to a value spelt as `posetape convert`
    /// takes it. A switch takes `true` or `false`.
    pub fn with(mut self, option: &str, value: &str) -> Result<Self> {
        self.set(option, value).map_err(|error| error.at(format!("--{option}")))?;
        Ok(self)
    }

    fn set(&mut self, option: &str, value: &str) -> Result<()> {
        match option {
            "format" => self.format = Some(value.parse()?),
            "to" => self.frame = Some(value.parse()?),
            "to-unit" => self.unit = Some(value.parse()?),
            "force" => self.force = value.parse().map_err(Error::new)?,
            "dry-run" => self.dry_run = value.parse().map_err(Error::new)?,
            _ => return Err(Error::new("there is no such writing option")),
        }
        Ok(())
    }

    /// The format and the axes for `path`. It refuses all that can be refused before a long read.
    pub(crate) fn check(&self, path: &Path) -> Result<(OutputFormat, Axes)> {
        let is_standard_output = path == Path::new("-");
        let format = match self.format.or_else(|| OutputFormat::of(path)) {
            Some(format) => format,
            None if is_standard_output => "csv".parse()?,
            None => {
                return Err(Error::new("the name does not say which format to write")
                    .at(path.display())
                    .with_help(format!("end it in one of {}, or pass --format", OutputFormat::list("."))));
            }
        };
        let axes = format.axes(self.frame, self.unit)?;
        if self.dry_run {
            return Ok((format, axes));
        }
        if !is_standard_output {
            refuse_existing(path, self.force)?;
        } else if !format.writer.is_text && io::stdout().is_terminal() {
            return Err(Error::new(format!("{} is not text for a terminal", format.name()))
                .with_help("name a file, or pipe it on"));
        }
        Ok((format, axes))
    }

    /// What to write to, and what gives it its name.
    pub(super) fn start(&self, path: &Path) -> Result<(Option<Staged>, Box<dyn Write + Send>)> {
        if self.dry_run {
            return Ok((None, Box::new(io::sink())));
        }
        Staged::create(path, self.force).map(|(staged, out)| (Some(staged), out))
    }
}

/// A file being written. [`Sink::finish`] gives it its name; aborting or dropping it leaves nothing.
pub struct Output {
    /// `None` once finished, since Windows renames no file that is open.
    sink: Option<Box<dyn Sink>>,
    staged: Option<Staged>,
    /// What messages call it.
    pub(crate) name: String,
    warnings: Vec<String>,
    final_digests: Option<Digests>,
}

/// Starts a file for a stream with this header. `-` is standard output, in CSV by default.
pub fn create(path: impl AsRef<Path>, header: &Header, options: &WriteOptions) -> Result<Output> {
    let path = path.as_ref();
    let (format, axes) = options.check(path)?;
    let (name, (staged, out)) = (super::output_name(path), options.start(path)?);
    let sink = (format.writer.create)(out, header, axes).map_err(|error| error.at(&name))?;
    Ok(Output { staged, ..Output::around(sink, name) })
}

impl Output {
    pub(super) fn around(sink: Box<dyn Sink>, name: String) -> Self {
        Self { sink: Some(sink), staged: None, name, warnings: Vec::new(), final_digests: None }
    }
}

impl Sink for Output {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        let Some(sink) = &mut self.sink else { return Ok(()) };
        sink.write(event).map_err(|error| error.at(&self.name))
    }

    fn finish(&mut self) -> Result<()> {
        let (Some(mut sink), staged) = (self.sink.take(), self.staged.take()) else { return Ok(()) };
        sink.finish().map_err(|error| error.at(&self.name))?;
        self.warnings = sink.take_warnings();
        self.final_digests = sink.stored_digests();
        drop(sink);
        staged.map_or(Ok(()), Staged::commit)
    }

    fn stored_digests(&self) -> Option<Digests> {
        self.sink.as_ref().map_or(self.final_digests, |sink| sink.stored_digests())
    }

    fn abort(&mut self) -> Result<()> {
        (self.sink, self.staged) = (None, None);
        Ok(())
    }

    fn take_warnings(&mut self) -> Vec<String> {
        match &mut self.sink {
            Some(sink) => sink.take_warnings(),
            None => std::mem::take(&mut self.warnings),
        }
    }
}
