//! The frames of a log that is still being written, each as soon as it is whole.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::tail::Tail;
use crate::import::directory::Directory;
use crate::import::lines::{Line, Lines};
use crate::import::log::{LogClock, Parsed, Parser};
use crate::import::pose::{Fault, Parts, Update};
use crate::import::report::Skip;
use crate::import::{ImportOptions, Report, UNNAMED};
use crate::model::{Object, Result, Transform};

/// After this long without a line, a frame is taken to be whole.
const SILENCE: Duration = Duration::from_millis(50);
/// One call reads no more, so that its caller can still stop.
const LINES_AT_ONCE: usize = 20_000;

/// What a look at the file came to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Progress {
    /// [`LiveFrames::transforms`] holds a whole frame, logged at this time.
    Frame(Option<f64>),
    /// There is more to read at once.
    Busy,
    Waiting,
}

pub struct LiveFrames {
    lines: Lines<Tail>,
    state: State,
}

struct State {
    path: PathBuf,
    name: String,
    options: ImportOptions,
    declared: Vec<String>,
    parser: Parser,
    clock: LogClock,
    directory: Directory,
    /// Each object's transform, with the parts that the current frame has given.
    objects: Vec<Update>,
    /// When the current frame last grew, and its logged time.
    open: Option<(Duration, Option<f64>)>,
    /// The line of the parser's pose, if that showed the current frame to be whole and starts the next.
    waiting: Option<(u64, String)>,
    /// Still reading what the file held before we came, of which only the end matters.
    is_catching_up: bool,
    report: Report,
}

impl LiveFrames {
    pub fn new(path: &Path, options: &ImportOptions, declared: &[String]) -> Result<Self> {
        let name = path.display().to_string();
        let mut state = State {
            path: path.into(),
            parser: Parser::new(options, UNNAMED.into())?,
            name,
            options: options.clone(),
            declared: declared.to_vec(),
            clock: LogClock::default(),
            directory: Directory::default(),
            objects: Vec::new(),
            open: None,
            waiting: None,
            is_catching_up: true,
            report: Report::default(),
        };
        state.forget_objects()?;
        Ok(Self { lines: state.lines(), state })
    }

    /// Whether a frame has begun, which may yet bring more objects.
    pub fn is_in_frame(&self) -> bool {
        self.state.open.is_some()
    }

    pub fn objects(&self) -> &[Object] {
        &self.state.directory.objects
    }

    pub fn transforms(&self) -> impl Iterator<Item = &Transform> {
        self.state.objects.iter().map(|object| &object.transform)
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.state.report.warnings)
    }

    pub fn poll(&mut self, now: Duration) -> Result<Progress> {
        let state = &mut self.state;
        if let Some((number, text)) = state.waiting.take() {
            state.add(Line { number, text: &text }, now)?;
        }
        for _ in 0..LINES_AT_ONCE {
            let Some(line) = self.lines.next_line()? else { return self.at_end(now) };
            let parsed = state.parser.parse(line.text).map_err(|error| error.at(line.place(&state.name)))?;
            let is_past = state.open.is_some() && !state.is_catching_up && state.clock.is_past(state.parser.stamp);
            match parsed {
                Parsed::Pose if is_past => state.waiting = Some((line.number, line.text.into())),
                Parsed::Pose => state.add(line, now)?,
                Parsed::Restart => state.clock.restart(),
                Parsed::Skipped(reason) => state.skip(reason, line),
                Parsed::Blank => {}
                Parsed::Unplanned => {
                    let text = line.text.to_string();
                    state.parser.decide(self.lines.sample_from(text)?).map_err(|error| error.at(&state.name))?;
                }
            }
            if is_past || state.waiting.is_some() {
                return Ok(state.close());
            }
        }
        Ok(Progress::Busy)
    }

    fn at_end(&mut self, now: Duration) -> Result<Progress> {
        let state = &mut self.state;
        let was_catching_up = std::mem::take(&mut state.is_catching_up);
        let is_replaced = self.lines.is_ended();
        if state.open.is_some_and(|(since, _)| was_catching_up || is_replaced || now >= since + SILENCE) {
            return Ok(state.close());
        } else if is_replaced {
            state.report.warn(format!("{} was started anew, and is read from its beginning", state.name));
            (state.parser, state.clock) = (Parser::new(&state.options, UNNAMED.into())?, LogClock::default());
            self.lines = state.lines();
            return Ok(Progress::Busy);
        }
        Ok(Progress::Waiting)
    }
}

impl State {
    fn lines(&self) -> Lines<Tail> {
        Lines::growing(Tail::new(self.path.clone()), &self.name).with_encoding(self.options.encoding)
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
        Progress::Frame(self.open.take().and_then(|(_, time_s)| time_s))
    }

    fn skip(&mut self, reason: Skip, line: Line<'_>) {
        if reason.is_loss() && self.report.skip(reason, &self.name, line) {
            self.report.warn(format!(
                "skipping lines with {}, first at {}",
                reason.reason(),
                self.report.skipped[&reason].example
            ));
        }
    }

    fn add(&mut self, line: Line<'_>, now: Duration) -> Result<()> {
        let Parser { stamp, pose, convention, .. } = self.parser;
        if self.clock.session_break(stamp).is_some() && self.is_catching_up {
            self.forget_objects()?;
        }
        let index = self.directory.index_of(&self.parser.name, None, &self.options.selection);
        let Some(index) = index.map_err(|error| error.at(line.place(&self.name)))? else { return Ok(()) };
        self.objects.resize(self.directory.objects.len(), Update::NOTHING);
        let is_repeated = self.objects[index].parts & pose.parts() != 0;
        if self.clock.advance(stamp, is_repeated) && is_repeated && !self.is_catching_up {
            self.waiting = Some((line.number, line.text.into()));
            return Ok(());
        }
        self.open = Some((now, self.clock.time().map(|time| time.seconds())));
        match pose.stream_values(convention, &self.options) {
            Ok((update, _)) => self.objects[index].take(&update, Parts::MAX),
            Err(Fault::Skip(reason)) => self.skip(reason, line),
            Err(Fault::Fatal(error)) => return Err(error.at(line.place(&self.name))),
        }
        Ok(())
    }
}
