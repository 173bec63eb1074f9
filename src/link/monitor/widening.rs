//! A recording that gains objects as it goes.
//!
//! A file has one header, so each time it is written again with the wider one. That way there is
//! always one file, which holds everything up to the last flush, whenever the process may die.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::formats::recording::Recording;
use crate::model::{Error, Event, Header, Object, Result, Sample, Sink, Source, Values};
use crate::tape::Reader;

pub struct WideningFile {
    path: PathBuf,
    /// `None` once finished; a failure to widen leaves the narrower file so.
    recording: Option<Recording>,
}

impl WideningFile {
    /// `file` is the empty .ptape at `path`.
    pub fn new(file: File, path: &Path, name: &str, rate_hz: f64) -> Result<Self> {
        // Debug packets may come before any pose, and a header needs an object.
        let header = Header::transforms(name, rate_hz, vec![Object::new("none", "Neutral")])?;
        Ok(Self { path: path.into(), recording: Some(Recording::in_file(file, path, &header)?) })
    }

    /// Takes a header with more objects. In earlier frames they stand where `sample` has them.
    pub fn widen(&mut self, header: &Header, sample: &[f32]) -> Result<()> {
        self.finish()?;
        let here = |error: std::io::Error| Error::from(error).at(self.path.display());
        let target = std::fs::canonicalize(&self.path).map_err(here)?;
        let folder = target.parent().unwrap_or(Path::new("."));
        let temporary = tempfile::Builder::new().prefix(".posetape-").make_in(folder, |path| File::create_new(path));
        let (file, temporary) = temporary.map_err(here)?.into_parts();
        let (mut reader, mut wider) = (Reader::open(&self.path)?, Recording::in_file(file, &self.path, header)?);
        let mut wide = sample.to_vec();
        while let Some(event) = reader.next_event()? {
            match event {
                Event::Sample(Sample { time_s, values: Values::Float32(narrow) }) => {
                    wide.iter_mut().zip(narrow).for_each(|(slot, value)| *slot = *value);
                    wider.write(Event::sample(time_s, &wide))
                }
                other => wider.write(other),
            }?;
        }
        wider.flush()?;
        // Windows replaces no file that is open.
        drop(reader);
        temporary.persist(&target).map_err(|failure| here(failure.error))?;
        self.recording = Some(wider);
        Ok(())
    }
}

impl Sink for WideningFile {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        self.recording.iter_mut().try_for_each(|recording| recording.write(event))
    }

    fn finish(&mut self) -> Result<()> {
        self.recording.take().map_or(Ok(()), |mut recording| recording.finish())
    }
}
