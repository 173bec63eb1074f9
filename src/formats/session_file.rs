//! Writes several streams into one file, each through a sink of its own.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::shared::SharedOutput;
use super::staged::Staged;
use super::table::Several;
use super::{Output, OutputFormat, WriteOptions};
use crate::coords::Axes;
use crate::model::{Error, Header, Result, Sink, Source};

pub struct SessionFile {
    out: SharedOutput,
    format: OutputFormat,
    axes: Axes,
    /// `None` if it is known to get one stream.
    several: Option<&'static Several>,
    streams: u32,
    path: PathBuf,
    staged: Option<Staged>,
}

impl SessionFile {
    /// For `count` streams. The file gets its name at [`Self::finish`].
    pub fn create(path: &Path, options: &WriteOptions, count: usize) -> Result<Self> {
        let (format, axes) = options.check(path)?;
        let several = (count > 1).then(|| several_of(format, path)).transpose()?;
        let (staged, out) = options.start(path)?;
        let out = SharedOutput::new(out);
        Self { out, format, axes, several, streams: 0, path: path.into(), staged }.started()
    }

    /// For streams that come as they please. It is written under its own name, and survives a crash.
    #[cfg(feature = "lsl")]
    pub fn record(path: &Path, replace: bool) -> Result<(Self, super::recording::Syncer)> {
        super::Recording::check(path, replace)?;
        let format = super::recording::format_of(path)?;
        let (axes, several) = (format.axes(None, None)?, Some(several_of(format, path)?));
        let (out, syncer) = super::recording::Syncer::create(path, replace)?;
        let out = SharedOutput::new(out);
        let file = Self { out, format, axes, several, streams: 0, path: path.into(), staged: None };
        Ok((file.started()?, syncer))
    }

    fn started(mut self) -> Result<Self> {
        self.several.map_or(Ok(()), |several| self.put(&(several.start)()))?;
        Ok(self)
    }

    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        let written: io::Result<()> = self.out.write_all(bytes).and_then(|()| self.out.flush());
        written.map_err(|error| Error::from(error).at(super::output_name(&self.path)))
    }

    #[cfg(feature = "cli")]
    pub fn holds_several(&self) -> bool {
        self.several.is_some()
    }

    /// The sink of one more stream. Finish it before the file.
    pub fn add(&mut self, header: &Header) -> Result<Output> {
        Ok(Output::around(self.sink(header)?, super::output_name(&self.path)))
    }

    fn sink(&mut self, header: &Header) -> Result<Box<dyn Sink>> {
        self.streams += 1;
        let (out, name) = (Box::new(self.out.clone()), super::output_name(&self.path));
        let sink = match self.several {
            Some(several) => (several.add)(out, self.streams, header),
            None => (self.format.writer.create)(out, header, self.axes),
        };
        sink.map_err(|error| error.at(name))
    }

    /// Likewise for a live stream, which is flushed twice a second.
    #[cfg(feature = "lsl")]
    pub fn add_live(&mut self, header: &Header) -> Result<super::Recording> {
        let name = super::output_name(&self.path);
        Ok(super::Recording::around(self.sink(header)?, name))
    }

    pub fn finish(&mut self) -> Result<()> {
        self.several.map_or(Ok(()), |several| self.put(&(several.end)()))?;
        self.out.close();
        if self.streams == 1 && self.several.is_some_and(|several| several.is_another_version) && self.path.is_file() {
            return self.rewrite_as_one();
        }
        self.staged.take().map_or(Ok(()), Staged::commit)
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
