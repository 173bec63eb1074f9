//! Writes a file of any format, which appears under its name only once it is whole.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use super::bids::Entities;
use super::table::Create;
use super::{OutputFormat, SessionFile};
use crate::coords::{Axes, Frame, LengthUnit};
use crate::io::staged::{Staged, refuse_existing};
use crate::model::{Digests, Error, Event, Header, Result, Sink};

type Stage = fn(&Path, bool) -> Result<(Staged, Box<dyn Write + Send>)>;
type Started = (Option<Staged>, Box<dyn Write + Send>);

/// How to write a file. By default its extension chooses the format, and nothing is replaced.
#[derive(Debug, Clone, Default)]
pub struct WriteOptions {
    pub(crate) format: Option<OutputFormat>,
    pub(crate) frame: Option<Frame>,
    pub(crate) unit: Option<LengthUnit>,
    pub(crate) force: bool,
    /// Go through the writing, for its errors and warnings, and keep nothing.
    pub(crate) dry_run: bool,
    pub(crate) entities: Entities,
}

impl WriteOptions {
    /// Sets `format`, `to`, `to-unit`, `force` or `dry-run`, or for BIDS `subject`, `task` or `bids`, to
    /// a value spelt as `posetape convert` takes it. A switch takes `true` or `false`.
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
            "subject" => self.entities.set_subject(value)?,
            "task" => self.entities.set_task(value)?,
            "bids" => self.entities.set_others(value)?,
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
        if let Create::Folder(create) = format.writer.create {
            return create(path, self, axes).map(|_| (format, axes));
        } else if self.entities != Entities::default() {
            return Err(Error::new(format!("--subject, --task and --bids are for BIDS, not {}", format.name()))
                .with_help("pass --format bids, or leave them out"));
        } else if self.dry_run {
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
    pub(super) fn start(&self, path: &Path) -> Result<Started> {
        self.start_by(Staged::create, path)
    }

    pub(super) fn start_with_folders(&self, path: &Path) -> Result<Started> {
        self.start_by(Staged::with_folders, path)
    }

    fn start_by(&self, create: Stage, path: &Path) -> Result<Started> {
        if self.dry_run {
            return Ok((None, Box::new(io::sink())));
        }
        create(path, self.force).map(|(staged, out)| (Some(staged), out))
    }
}

/// A file being written. [`Sink::finish`] gives it its name; aborting or dropping it leaves nothing.
pub struct Output {
    /// `None` once finished, since Windows renames no file that is open.
    sink: Option<Box<dyn Sink>>,
    /// `None` for one stream of a file that another finishes.
    file: Option<SessionFile>,
    /// What messages call it.
    pub(crate) name: String,
    warnings: Vec<String>,
    final_digests: Option<Digests>,
}

/// Starts a file for a stream with this header. `-` is standard output, in CSV by default. For the
/// format `bids`, the path is the folder of a data set.
pub fn create(path: impl AsRef<Path>, header: &Header, options: &WriteOptions) -> Result<Output> {
    let mut file = SessionFile::create(path.as_ref(), options, 1)?;
    let output = file.add(header)?;
    Ok(Output { file: Some(file), ..output })
}

impl Output {
    pub(super) fn around(sink: Box<dyn Sink>, name: String) -> Self {
        Self { sink: Some(sink), file: None, name, warnings: Vec::new(), final_digests: None }
    }
}

impl Sink for Output {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        let Some(sink) = &mut self.sink else { return Ok(()) };
        sink.write(event).map_err(|error| error.at(&self.name))
    }

    fn finish(&mut self) -> Result<()> {
        let (Some(mut sink), file) = (self.sink.take(), self.file.take()) else { return Ok(()) };
        sink.finish().map_err(|error| error.at(&self.name))?;
        self.warnings = sink.take_warnings();
        self.final_digests = sink.stored_digests();
        drop(sink);
        let Some(mut file) = file else { return Ok(()) };
        file.finish()?;
        self.warnings.extend(file.take_warnings());
        Ok(())
    }

    fn stored_digests(&self) -> Option<Digests> {
        self.sink.as_ref().map_or(self.final_digests, |sink| sink.stored_digests())
    }

    fn abort(&mut self) -> Result<()> {
        (self.sink, self.file) = (None, None);
        Ok(())
    }

    fn take_warnings(&mut self) -> Vec<String> {
        match &mut self.sink {
            Some(sink) => sink.take_warnings(),
            None => std::mem::take(&mut self.warnings),
        }
    }
}
