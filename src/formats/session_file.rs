//! Writes several streams into one file or data set, each through a sink of its own.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::table::{Create, Folder, Several};
use super::{Output, OutputFormat, WriteOptions};
use crate::coords::Axes;
use crate::io::shared::SharedOutput;
use crate::io::staged::Staged;
use crate::model::{Error, Header, Result, Sink, Source};

pub struct SessionFile {
    target: Target,
    format: OutputFormat,
    axes: Axes,
    streams: u32,
    path: PathBuf,
    /// The files that [`Self::finish`] names.
    staged: Vec<Staged>,
    warnings: Vec<String>,
}

enum Target {
    /// `several` is `None` if it is known to get one stream.
    File {
        out: SharedOutput,
        several: Option<&'static Several>,
    },
    Folder(Box<dyn Folder>),
    Closed,
}

impl Target {
    fn file(out: Box<dyn Write + Send>, several: Option<&'static Several>, path: &Path) -> Result<Self> {
        let mut out = SharedOutput::new(out);
        several.map_or(Ok(()), |several| put(&mut out, &(several.start)(), path))?;
        Ok(Self::File { out, several })
    }
}

fn put(out: &mut SharedOutput, bytes: &[u8], path: &Path) -> Result<()> {
    let written: io::Result<()> = out.write_all(bytes).and_then(|()| out.flush());
    written.map_err(|error| Error::from(error).at(super::output_name(path)))
}

impl SessionFile {
    /// For `count` streams. The file gets its name at [`Self::finish`].
    pub fn create(path: &Path, options: &WriteOptions, count: usize) -> Result<Self> {
        let (format, axes) = options.check(path)?;
        if let Create::Folder(create) = format.writer.create {
            return Ok(Self::new(Target::Folder(create(path, options, axes)?), format, axes, path));
        }
        let several = (count > 1).then(|| several_of(format, path)).transpose()?;
        let (staged, out) = options.start(path)?;
        Ok(Self {
            staged: staged.into_iter().collect(),
            ..Self::new(Target::file(out, several, path)?, format, axes, path)
        })
    }

    /// For streams that come as they please. It is written under its own name, and survives a crash.
    #[cfg(feature = "lsl")]
    pub fn record(path: &Path, replace: bool) -> Result<(Self, super::recording::Syncer)> {
        let format = super::recording::format_of(path)?;
        let (axes, several) = (format.axes(None, None)?, Some(several_of(format, path)?));
        let (out, syncer) = super::recording::Syncer::create(path, replace)?;
        Ok((Self::new(Target::file(out, several, path)?, format, axes, path), syncer))
    }

    fn new(target: Target, format: OutputFormat, axes: Axes, path: &Path) -> Self {
        Self { target, format, axes, streams: 0, path: path.into(), staged: Vec::new(), warnings: Vec::new() }
    }

    #[cfg(feature = "cli")]
    pub fn holds_several(&self) -> bool {
        !matches!(self.target, Target::File { several: None, .. })
    }

    /// Whether it has no place for clock offsets, so that its streams must come on one clock.
    pub fn needs_one_clock(&self) -> bool {
        self.format.format.is_folder()
    }

    /// The sink of one more stream. Finish it before the file.
    pub fn add(&mut self, header: &Header) -> Result<Output> {
        Ok(Output::around(self.sink(header)?, super::output_name(&self.path)))
    }

    fn sink(&mut self, header: &Header) -> Result<Box<dyn Sink>> {
        // Column headers and the binding of channels come from the XML.
        let header = &*header.current();
        self.streams += 1;
        let sink = match &mut self.target {
            Target::File { out, several: Some(several) } => (several.add)(Box::new(out.clone()), self.streams, header),
            Target::File { out, several: None } => self.format.create(Box::new(out.clone()), header, self.axes),
            Target::Folder(folder) => folder.add(header),
            Target::Closed => Err(Error::new("the file is closed")),
        };
        sink.map_err(|error| error.at(super::output_name(&self.path)))
    }

    /// Likewise for a live stream, which is flushed twice a second.
    #[cfg(feature = "lsl")]
    pub fn add_live(&mut self, header: &Header) -> Result<super::Recording> {
        let name = super::output_name(&self.path);
        Ok(super::Recording::around(self.sink(header)?, name))
    }

    /// Writes the end, and leaves only the naming to [`Self::finish`].
    pub fn close(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.target, Target::Closed) {
            Target::File { mut out, several } => {
                several.map_or(Ok(()), |several| put(&mut out, &(several.end)(), &self.path))?;
                out.close();
                let is_alone = self.streams == 1 && several.is_some_and(|several| several.is_another_version);
                if is_alone && self.staged.is_empty() && self.path.is_file() {
                    self.rewrite_as_one()?;
                }
            }
            Target::Folder(mut folder) => {
                (self.staged, self.warnings) = folder.finish().map_err(|error| error.at(self.path.display()))?;
            }
            Target::Closed => {}
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.close()?;
        self.staged.drain(..).try_for_each(Staged::commit)
    }

    /// Those on the whole, once it is closed. Each stream's sink has its own.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// So that every earlier release opens it.
    fn rewrite_as_one(&self) -> Result<()> {
        let mut input = super::open(&self.path, &super::ReadOptions::default())?;
        let options = WriteOptions { format: Some(self.format), force: true, ..WriteOptions::default() };
        let mut output = super::create(&self.path, input.header(), &options)?;
        while let Some(event) = input.next_event()? {
            output.write(event)?;
        }
        // Windows replaces no file that is open.
        drop(input);
        output.finish()
    }
}

fn several_of(format: OutputFormat, path: &Path) -> Result<&'static Several> {
    format.writer.several.as_ref().ok_or_else(|| {
        Error::new(format!("{} holds one stream", format.name()))
            .at(super::output_name(path))
            .with_help("write a .ptape or an .xdf, or choose one with --stream")
    })
}
