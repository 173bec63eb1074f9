//! A file that is written as things happen, and must survive whatever happens next.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::formats::xdf;
use crate::model::file::has_extension;
use crate::model::{Error, Event, Header, Result, Sink};
use crate::tape;

/// Half of the second that a crash may lose; the other half is for the disk.
const FLUSH_INTERVAL: Duration = Duration::from_millis(500);

/// A sink that puts everything on the disk twice a second. Pass it [`Event::Idle`] too.
pub struct Recording {
    writer: Writer,
    path: PathBuf,
    /// When the oldest event that is not on the disk came.
    unflushed_since: Option<Instant>,
}

enum Writer {
    Tape(Box<tape::Writer<Durable>>),
    Xdf(Box<xdf::Writer<Durable>>),
}

impl Recording {
    /// Refuses the name of a format that a crash would leave unreadable, before anything is waited for.
    pub fn check_name(path: &Path) -> Result<()> {
        if path.extension().is_none() || has_extension(path, "ptape") || has_extension(path, "xdf") {
            return Ok(());
        }
        Err(Error::new("a recording is a .ptape or an .xdf file")
            .at(path.display())
            .with_help("record to a .ptape, then use `posetape convert`"))
    }

    /// The name of file `number` of a recording whose structure changed: `run.ptape`, `run-2.ptape`.
    pub fn numbered(path: &Path, number: u32) -> PathBuf {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}."));
        name.push(path.extension().unwrap_or("ptape".as_ref()));
        path.with_file_name(name)
    }

    /// `file` is the one at `path`, whose extension chooses the format.
    pub fn new(file: File, path: &Path, header: &Header) -> Result<Self> {
        let writer = if has_extension(path, "xdf") {
            xdf::Writer::new(Durable(file), header).map(|writer| Writer::Xdf(Box::new(writer)))
        } else {
            tape::Writer::new(Durable(file), header).map(|writer| Writer::Tape(Box::new(writer)))
        };
        let writer = writer.map_err(|error| error.at(path.display()))?;
        let mut recording = Self { writer, path: path.into(), unflushed_since: None };
        recording.flush()?;
        // A new name is on the disk only once its folder is. Windows cannot open a folder, and need not.
        let folder = std::path::absolute(path).ok().and_then(|path| File::open(path.parent()?).ok());
        folder.inspect(|folder| drop(folder.sync_all()));
        Ok(recording)
    }

    fn sink(&mut self) -> &mut dyn Sink {
        match &mut self.writer {
            Writer::Tape(writer) => &mut **writer,
            Writer::Xdf(writer) => &mut **writer,
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.unflushed_since = None;
        match &mut self.writer {
            Writer::Tape(writer) => writer.flush(),
            Writer::Xdf(writer) => writer.flush(),
        }
        .map_err(|error| self.failure(error))
    }

    fn failure(&self, error: Error) -> Error {
        error.at(self.path.display()).with_help("the file still opens, and holds what came before its last second")
    }
}

impl Sink for Recording {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        if !matches!(event, Event::Idle) {
            self.sink().write(event).map_err(|error| self.failure(error))?;
            self.unflushed_since.get_or_insert_with(Instant::now);
        }
        if self.unflushed_since.is_some_and(|since| since.elapsed() >= FLUSH_INTERVAL) {
            self.flush()?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.sink().finish().map_err(|error| self.failure(error))
    }
}

/// A file whose `flush` outlasts a loss of power.
struct Durable(File);

impl Write for Durable {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        // A pipe or a device has nothing to synchronise, and says so with an error.
        if self.0.metadata()?.is_file() { self.0.sync_data() } else { Ok(()) }
    }
}
