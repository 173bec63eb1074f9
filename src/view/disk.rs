//! Shows the file at a path: as it is, with its other streams, and anew once it has changed and a page is loaded.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, SystemTime};

use super::playhead::Seekable;
use super::run::{Run, State};
use super::{Viewer, file, others};
use crate::formats::{self, Input, ReadOptions};
use crate::model::{Error, Result, Source, Stop, lock};
use crate::pipeline::Observer;
use crate::spec::Receiver;

const POLL: Duration = Duration::from_millis(50);
/// So much of each end of a file tells one that has grown from another one.
const END_BYTES: u64 = 4096;

/// A file that has something to show.
pub struct OpenFile {
    path: PathBuf,
    options: ReadOptions,
    input: Input,
    version: Option<Version>,
}

impl OpenFile {
    /// Reads a log or a table as `validate` does, wrong values included, unless `options` ask to fix scales.
    /// `on_read` is told of the bytes as they are read.
    pub fn new(path: &Path, options: &ReadOptions, on_read: &dyn Fn(u64)) -> Result<Self> {
        let options = ReadOptions { keep_invalid: !options.fix_scale, ..options.clone() };
        let version = Version::of(path);
        let mut input = formats::merge(&[path], &options, on_read)?;
        Receiver::new(input.header()).map_err(|error| error.at(path.display()))?;
        if options.fix_scale && !input.is_recording {
            let caveat =
                "with --fix-scale the values are shown and judged as convert would write them, not as they are";
            input.warnings.push(caveat.into());
        }
        Ok(Self { path: path.into(), options, input, version })
    }

    fn show(self, run: &Arc<Run>, observer: &mut dyn Observer) -> Result<()> {
        let Self { path, options, input, .. } = self;
        // Text would be parsed all over again, and a pipe cannot be.
        let opens_again = input.is_recording && path.is_file();
        let twin = opens_again.then(|| formats::open(&path, &options)).transpose()?;
        let header = input.header().clone();
        file::show(run, &title_of(&path), Box::new(input), twin.map(|twin| Box::new(twin) as Seekable), observer)?;
        if opens_again
            && !observer.should_stop()
            && let Err(error) = others::post(run, &path, &header, options.timestamps)
        {
            run.note(|notes| notes.warn(&format!("the other streams are not shown: {}", error.message())));
        }
        Ok(())
    }
}

fn title_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// What a file was like when it was read.
#[derive(Clone)]
struct Version {
    stamp: (u64, Option<SystemTime>),
    ends: Option<Vec<u8>>,
}

#[derive(PartialEq)]
enum Change {
    Grown,
    Replaced,
}

impl Version {
    /// `None` for a pipe, and for a file that is not there.
    fn of(path: &Path) -> Option<Self> {
        let stamp = stamp_of(path)?;
        Some(Self { stamp, ends: ends_of(path, stamp.0) })
    }

    fn change(&self, path: &Path) -> Option<Change> {
        let (length, _) = self.stamp;
        match stamp_of(path) {
            Some(stamp) if stamp == self.stamp => None,
            Some((now, _)) if now > length && ends_of(path, length) == self.ends => Some(Change::Grown),
            _ => Some(Change::Replaced),
        }
    }
}

fn stamp_of(path: &Path) -> Option<(u64, Option<SystemTime>)> {
    let metadata = path.metadata().ok().filter(|own| path != Path::new("-") && (own.is_file() || own.is_dir()))?;
    Some((metadata.len(), metadata.modified().ok()))
}

/// The first bytes of a file, and those before `length`.
fn ends_of(path: &Path, length: u64) -> Option<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    for start in [0, length.saturating_sub(END_BYTES)] {
        file.seek(SeekFrom::Start(start)).ok()?;
        file.by_ref().take(length.min(END_BYTES)).read_to_end(&mut bytes).ok()?;
    }
    Some(bytes)
}

/// One reading of the file, which goes on in the background.
#[derive(Clone)]
struct Reading {
    run: Arc<Run>,
    version: Option<Version>,
    stop: Stop,
    /// Warnings, and the error that ends the command.
    news: mpsc::Sender<Result<String>>,
}

impl Observer for Reading {
    fn warn(&mut self, warning: &str) {
        // Nobody listens once the command is ending.
        let _ = self.news.send(Ok(warning.into()));
    }

    fn should_stop(&mut self) -> bool {
        self.stop.is_requested()
    }
}

impl Reading {
    /// A failure of the first reading ends the command. A later one leaves it to wait for a better file.
    fn start(&self, is_first: bool, open: impl FnOnce() -> Result<OpenFile> + Send + 'static) {
        let mut own = self.clone();
        let read = move || {
            let Err(error) = open().and_then(|file| file.show(&Arc::clone(&own.run), &mut own)) else { return };
            own.run.fail(&error);
            let _ = own.news.send(if is_first { Err(error) } else { Ok(error.message().into()) });
        };
        if let Err(error) = std::thread::Builder::new().name("survey".into()).spawn(read) {
            self.run.fail(&Error::from(error));
        }
    }

    fn is_outdated(&self, path: &Path) -> bool {
        self.version.as_ref().map_or_else(|| stamp_of(path).is_some(), |version| version.change(path).is_some())
    }

    fn tell_of_changes(&self, path: &Path) {
        let (title, advice) = (title_of(path), "Reload the page to read it again.");
        match self.version.as_ref().and_then(|version| version.change(path)) {
            // What was read is still true.
            Some(Change::Grown) if self.run.set().condition().0 == State::Showing => {
                self.run.announce(State::Showing, format!("{title} has grown. {advice}"));
            }
            Some(Change::Replaced) => {
                self.stop.request();
                self.run.announce(State::Replaced, format!("{title} has been changed or removed. {advice}"));
            }
            _ => {}
        }
    }
}

impl Viewer {
    /// Shows a file until the observer stops.
    pub(crate) fn show_path(&self, file: OpenFile, observer: &mut dyn Observer) -> Result<()> {
        self.warn_of_unused_rules(file.input.header(), observer);
        let (path, options, (news, heard)) = (file.path.clone(), file.options.clone(), mpsc::channel());
        let first = Reading { run: self.stage().run(), version: file.version.clone(), stop: Stop::default(), news };
        first.start(true, || Ok(file));
        let current = Arc::new(Mutex::new(first));

        let (shared, own_path) = (Arc::clone(&current), path.clone());
        self.stage().set_on_load(Arc::new(move |stage| {
            let mut reading = lock(&shared);
            if reading.is_outdated(&own_path) {
                reading.stop.request();
                (reading.run, reading.version, reading.stop) =
                    (stage.begin_run(), Version::of(&own_path), Stop::default());
                reading.run.announce(State::Loading, format!("Reading {}", title_of(&own_path)));
                let (path, options) = (own_path.clone(), options.clone());
                reading.start(false, move || OpenFile::new(&path, &options, &drop));
            }
        }));
        while !observer.should_stop() {
            match heard.recv_timeout(POLL) {
                Ok(news) => observer.warn(&news?),
                Err(_) => lock(&current).tell_of_changes(&path),
            }
        }
        lock(&current).stop.request();
        Ok(())
    }
}
