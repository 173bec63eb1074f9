//! A recording that gains objects as it goes.
//!
//! A file has one header, so each time it is written again with the wider one. That way there is
//! always one file, which holds everything up to the last flush, whenever the process may die.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::model::{Error, Event, Header, Object, Result, Sample, Sink, Source, Values};
use crate::tape::{Reader, Writer};

pub struct Recording {
    path: PathBuf,
    /// `None` once widening has failed, which leaves the narrower file finished.
    writer: Option<Writer<File>>,
}

impl Recording {
    /// `file` is the empty file at `path`.
    pub fn new(file: File, path: &Path, name: &str, rate_hz: f64) -> Result<Self> {
        // Debug packets may come before any pose, and a header needs an object.
        let header = Header::transforms(name, rate_hz, vec![Object::new("none", "Neutral")])?;
        let writer = Writer::new(file, &header).map_err(|error| error.at(path.display()))?;
        Ok(Self { path: std::fs::canonicalize(path).unwrap_or_else(|_| path.into()), writer: Some(writer) })
    }

    /// Takes a header with more objects. In earlier frames they stand where `sample` has them.
    pub fn widen(&mut self, header: &Header, sample: &[f32]) -> Result<()> {
        self.finish()?;
        self.writer = Some(self.rewrite(header, sample.to_vec()).map_err(|error| error.at(self.path.display()))?);
        Ok(())
    }

    fn rewrite(&self, header: &Header, mut wide: Vec<f32>) -> Result<Writer<File>> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        let temporary = tempfile::Builder::new().prefix(".posetape-").make_in(folder, |path| File::create_new(path))?;
        let (file, temporary) = temporary.into_parts();
        let (mut reader, mut writer) = (Reader::open(&self.path)?, Writer::new(file, header)?);
        while let Some(event) = reader.next_event()? {
            match event {
                Event::Sample(Sample { time_s, values: Values::Float32(narrow) }) => {
                    wide.iter_mut().zip(narrow).for_each(|(slot, value)| *slot = *value);
                    writer.write(Event::sample(time_s, &wide))
                }
                other => writer.write(other),
            }?;
        }
        writer.flush()?;
        drop(reader);
        temporary.persist(&self.path).map_err(|failure| Error::from(failure.error))?;
        Ok(writer)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.with_writer(Writer::flush)
    }

    fn with_writer(&mut self, act: impl FnOnce(&mut Writer<File>) -> Result<()>) -> Result<()> {
        self.writer.as_mut().map_or(Ok(()), act).map_err(|error| error.at(self.path.display()))
    }
}

impl Sink for Recording {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        self.with_writer(|writer| writer.write(event))
    }

    fn finish(&mut self) -> Result<()> {
        let finished = self.with_writer(Writer::finish);
        self.writer = None;
        finished
    }
}
