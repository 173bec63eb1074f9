//! Several streams on one clock: poses, markers and EEG together. Each is an ordinary source with
//! an ordinary sink, so code for one stream never learns of the others. May import `model`, `coords`, `spec`,
//! `pipeline`, `formats`, `lsl`, `validate` and `inspect`.
//!
//! ```no_run
//! use posetape::formats::{ReadOptions, WriteOptions};
//! use posetape::session::{Session, Stretch};
//!
//! let mut session = Session::open("lab.xdf", &ReadOptions::default(), &[])?;
//! let first_minute = Stretch { start_s: None, end_s: Some(60.0) };
//! session.write("clip.ptape", &WriteOptions::default(), first_minute, &mut ())?;
//! # Ok::<(), posetape::Error>(())
//! ```

mod diff;
#[cfg(feature = "lsl")]
mod envelope;
mod markers;
#[cfg(feature = "lsl")]
mod recorder;
#[cfg(feature = "lsl")]
mod replay;
#[cfg(feature = "lsl")]
mod status;
mod write;

use std::path::Path;

pub use diff::StreamComparison;
#[cfg(feature = "lsl")]
pub use envelope::Split;
#[cfg(feature = "lsl")]
pub use recorder::Recorder;
#[cfg(feature = "lsl")]
pub use replay::Replay;
#[cfg(feature = "lsl")]
pub use status::Status;
pub use write::Stretch;

use crate::formats::xdf::{ClockFit, clock_offsets};
use crate::formats::{self, Input, ReadOptions};
use crate::inspect::Summary;
use crate::model::{Error, Result, Source};
use crate::pipeline::{self, Fault, FaultLog, Observer};

/// The streams of a file.
pub struct Session {
    /// In the file's order.
    pub streams: Vec<Stream>,
    /// What messages call the file.
    name: String,
    has_clocks: bool,
    faults: (Vec<Fault>, u64, Option<FaultLog>),
}

/// One stream of a [`Session`].
pub struct Stream {
    /// Its number in the file.
    pub number: u32,
    /// Its samples.
    pub input: Input,
    pub(crate) clock: StreamClock,
}

/// How a stream's timestamps lie on the recorder's clock, once its offsets have been read.
#[derive(Default)]
pub(crate) struct StreamClock {
    pub offsets: Vec<(f64, f64)>,
    pub fit: ClockFit,
}

impl Session {
    /// Opens the streams that `wanted` names, each by its name, number, source id or type; without
    /// any, all of them. Options that choose or correct objects apply to the streams that have some.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions, wanted: &[&str]) -> Result<Self> {
        Self::merge(&[path.as_ref()], options, wanted)
    }

    /// Likewise, from several recordings. A stream that several of them have is merged by time.
    pub fn merge(paths: &[&Path], options: &ReadOptions, wanted: &[&str]) -> Result<Self> {
        let inputs = formats::open_streams(paths, options, wanted)?.into_iter();
        let streams = inputs.map(|(number, input)| Stream { number, input, clock: StreamClock::default() }).collect();
        let name = paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
        Ok(Self { streams, name, has_clocks: false, faults: Default::default() })
    }

    /// Of streams that are in no file.
    #[cfg(feature = "cli")]
    pub(crate) fn of(sources: Vec<Box<dyn Source + Send>>, name: &str) -> Self {
        let stream = |(number, source)| Stream { number, input: Input::around(source), clock: StreamClock::default() };
        let streams = (1..).zip(sources).map(stream).collect();
        Self { streams, name: name.into(), has_clocks: false, faults: Default::default() }
    }

    /// Has [`Self::write`] get things wrong in the streams with objects.
    pub fn set_faults(&mut self, faults: &[Fault], seed: u64, log: Option<FaultLog>) -> Result<()> {
        faults.iter().try_for_each(Fault::check_for_file)?;
        if !faults.is_empty() && self.streams.iter().all(|stream| stream.input.header().objects.is_empty()) {
            return Err(Error::new("--fault strikes the streams with objects, and there is none").at(&self.name));
        }
        self.faults = (faults.into(), seed, log);
        Ok(())
    }

    /// The earliest first sample of the streams, on the recorder's clock. Times in a session count from it.
    pub fn first_s(&mut self) -> Result<f64> {
        self.read_clocks()?;
        Ok(self.streams.iter().filter_map(Stream::first_s).reduce(f64::min).unwrap_or_default())
    }

    /// Reads each stream through.
    pub fn summaries(&mut self, observer: &mut dyn Observer) -> Result<Vec<Summary>> {
        self.streams.iter_mut().map(|stream| stream.summary(observer)).collect()
    }

    fn read_clocks(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.has_clocks, true) {
            self.streams = self.streams.drain(..).map(Stream::with_clock).collect::<Result<_>>()?;
        }
        Ok(())
    }
}

impl Stream {
    pub(crate) fn summary(&mut self, observer: &mut dyn Observer) -> Result<Summary> {
        let mut summary = Summary::new(self.input.header());
        self.input.seek(f64::NEG_INFINITY)?;
        pipeline::run(&mut self.input, &mut [&mut summary], observer)?;
        Ok(summary)
    }

    pub(crate) fn with_clock(mut self) -> Result<Self> {
        self.input.seek(f64::NEG_INFINITY)?;
        let offsets = clock_offsets(&mut self.input)?;
        let fit = ClockFit::through(&offsets);
        // Across a reset, only the recorder's clock can say which samples lie between two times.
        if fit.has_resets() {
            return Ok(Self { input: self.input.synchronized()?, ..self });
        }
        Ok(Self { clock: StreamClock { offsets, fit }, ..self })
    }

    /// On the recorder's clock.
    fn first_s(&self) -> Option<f64> {
        self.input
            .extent()
            .filter(|extent| extent.frames > 0)
            .map(|extent| self.clock.fit.synchronize(extent.first_s, 0))
    }
}
