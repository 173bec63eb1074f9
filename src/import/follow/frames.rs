//! The frames of a log that is still being written, each as soon as it is whole.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::tail::Tail;
use crate::import::directory::Directory;
use crate::import::lines::{Line, Lines};
use crate::import::log::{LogClock, Parser};
use crate::import::pose::{Fault, Parts, Update};
use crate::import::report::Skip;
use crate::import::{ImportOptions, Report, UNNAMED};
use crate::model::Result;

/// After this long without a line, a frame is taken to be whole.
const SILENCE: Duration = Duration::from_millis(50);
/// One call reads no more, so that its caller can still stop.
const LINES_AT_ONCE: usize = 20_000;

/// What a look at the file came to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Progress {
    /// [`OpenFrame::objects`] holds a whole frame, logged at this time.
    Frame(Option<f64>),
    /// There is more to read at once.
    Busy,
    Waiting,
}

pub struct LiveFrames {
    path: PathBuf,
    lines: Lines<Tail>,
    parser: Parser,
    pub frame: OpenFrame,
}

/// The latest poses, and the frame that they are part of.
#[derive(Default)]
pub struct OpenFrame {
    file: String,
    options: ImportOptions,
    declared: Vec<String>,
    clock: LogClock,
    pub directory: Directory,
    /// Each object's transform, with the parts that the current frame has given.
    pub objects: Vec<Update>,
    /// When the current frame last grew, and its logged time. Until it is closed, it may bring more objects.
    pub grown: Option<(Duration, Option<f64>)>,
    /// The line of the parser's pose, if that showed the current frame to be whole and starts the next.
    waiting: Option<(u64, String)>,
    /// Past what the file held before we came, of which only the end matters.
    is_live: bool,
    pub report: Report,
}

impl LiveFrames {
    pub fn new(path: &Path, options: &ImportOptions, declared: &[String]) -> Result<Self> {
        let file = path.display().to_string();
        let mut frame = OpenFrame { file, options: options.clone(), declared: declared.into(), ..OpenFrame::default() };
        frame.forget_objects()?;
        let (lines, parser) = frame.start_reading(path)?;
        Ok(Self { path: path.into(), lines, parser, frame })
    }

    pub fn poll(&mut self, now: Duration) -> Result<Progress> {
        let frame = &mut self.frame;
        if let Some((number, text)) = frame.waiting.take() {
            frame.add(&self.parser, Line { number, text: &text }, now)?;
        }
        let mut count = 0;
        let progress = self.parser.read(&mut self.lines, |parser, skipped, line| {
            let is_past = frame.grown.is_some() && frame.is_live && frame.clock.is_past(parser.stamp);
            match skipped {
                Some(reason) => frame.skip(reason, line),
                None if is_past => frame.waiting = Some((line.number, line.text.into())),
                None => frame.add(parser, line, now)?,
            }
            count += 1;
            if is_past || frame.waiting.is_some() {
                return Ok(ControlFlow::Break(frame.close()));
            }
            Ok(if count < LINES_AT_ONCE { ControlFlow::Continue(()) } else { ControlFlow::Break(Progress::Busy) })
        })?;
        progress.map_or_else(|| self.at_end(now), Ok)
    }

    fn at_end(&mut self, now: Duration) -> Result<Progress> {
        let frame = &mut self.frame;
        let was_live = std::mem::replace(&mut frame.is_live, true);
        let is_replaced = self.lines.is_ended();
        if frame.grown.is_some_and(|(since, _)| !was_live || is_replaced || now >= since + SILENCE) {
            return Ok(frame.close());
        } else if is_replaced {
            frame.report.warn(format!("{} was started anew, and is read from its beginning", frame.file));
            (self.lines, self.parser) = frame.start_reading(&self.path)?;
            return Ok(Progress::Busy);
        }
        Ok(Progress::Waiting)
    }
}

impl OpenFrame {
    fn start_reading(&mut self, path: &Path) -> Result<(Lines<Tail>, Parser)> {
        self.clock = LogClock::default();
        let lines = Lines::growing(Tail::new(path.into()), &self.file).with_encoding(self.options.encoding);
        Ok((lines, Parser::new(&self.options, &self.file, UNNAMED.into())?))
    }

    fn forget_objects(&mut self) -> Result<()> {
        self.directory = Directory::default();
        for name in &self.declared {
            self.directory.index_of(name, None, &self.options.selection)?;
        }
        self.objects = vec![Update::NOTHING; self.directory.objects.len()];
        Ok(())
    }

    fn close(&mut self) -> Progress {
        self.objects.iter_mut().for_each(|object| object.parts = 0);
        Progress::Frame(self.grown.take().and_then(|(_, time_s)| time_s))
    }

    fn skip(&mut self, reason: Skip, line: Line<'_>) {
        if reason.is_loss() && self.report.skip(reason, &self.file, line) {
            let example = &self.report.skipped[&reason].example;
            self.report.warn(format!("skipping lines with {}, first at {example}", reason.reason()));
        }
    }

    fn add(&mut self, parser: &Parser, line: Line<'_>, now: Duration) -> Result<()> {
        parser.check().map_err(|error| error.at(line.place(&self.file)))?;
        if self.clock.run_break(parser.stamp, parser.starts).is_some() && !self.is_live {
            self.forget_objects()?;
        }
        let index = self.directory.index_of(&parser.name, None, &self.options.selection);
        let Some(index) = index.map_err(|error| error.at(line.place(&self.file)))? else { return Ok(()) };
        self.objects.resize(self.directory.objects.len(), Update::NOTHING);
        let is_repeated = self.objects[index].parts & parser.pose.parts() != 0;
        if self.clock.advance(parser.stamp, is_repeated) && is_repeated && self.is_live {
            self.waiting = Some((line.number, line.text.into()));
            return Ok(());
        }
        self.grown = Some((now, self.clock.time().map(|time| time.seconds())));
        match parser.pose.stream_values(parser.convention, &self.options) {
            Ok((update, _)) => self.objects[index].take(&update, Parts::MAX),
            Err(Fault::Skip(reason)) => self.skip(reason, line),
            Err(Fault::Fatal(error)) => return Err(error.at(line.place(&self.file))),
        }
        Ok(())
    }
}
