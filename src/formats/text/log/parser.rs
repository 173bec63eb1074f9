//! Reads a log line by line, remembering what a later line may lean on.

use super::message::MessageReader;
use super::pattern::Pattern;
use super::prefix::{Prefixed, Stamp, Time};
use super::words::Naming;
use crate::coords::{Axes, Frame};
use crate::formats::text::number::Numbers;
use crate::formats::text::pose::{Fault, Origin, Parts, Pose};
use crate::formats::text::report::Skip;
use crate::formats::text::table::Layout;
use crate::formats::text::{DecimalMark, ReadOptions};
use crate::model::{Error, Result};

/// A line of at most this length may be a heading for the poses below it.
const HEADING_BYTES: usize = 200;

/// What a line is.
pub enum Parsed {
    Blank,
    Skipped(Skip),
    /// The game or a level starts.
    Restart,
    /// For the object [`Parser::name`], at [`Parser::stamp`].
    Pose(Pose, Origin),
}

pub struct Parser {
    /// Of the latest pose.
    pub name: String,
    /// Of the latest line that has one.
    pub stamp: Stamp,
    pub is_unreal: bool,
    options: ReadOptions,
    unnamed: String,
    pattern: Option<(Pattern, Layout)>,
    reader: MessageReader,
    /// The stamp of the latest pose, and the parts that `name` has had in a row.
    latest: Option<(Stamp, Parts)>,
    /// The message just before, if it held no pose.
    heading: String,
    heading_stamp: Stamp,
    is_print_string: bool,
    is_from_engine: bool,
}

impl Parser {
    /// `unnamed` is the name of an object that the log does not name.
    pub fn new(options: &ReadOptions, unnamed: String) -> Result<Self> {
        let pattern = options
            .pattern
            .clone()
            .map(|pattern| Layout::of_groups(&pattern.titles, options).map(|layout| (pattern, layout)));
        Ok(Self {
            name: String::new(),
            stamp: Stamp::default(),
            is_unreal: false,
            options: options.clone(),
            unnamed,
            pattern: pattern.transpose()?,
            reader: MessageReader::default(),
            latest: None,
            heading: String::new(),
            heading_stamp: Stamp::default(),
            is_print_string: false,
            is_from_engine: false,
        })
    }

    /// Whether a pattern's bare times were taken for seconds.
    pub fn is_time_unit_assumed(&self) -> bool {
        self.pattern.as_ref().is_some_and(|(_, layout)| layout.is_time_unit_assumed())
    }

    #[inline]
    pub fn parse(&mut self, text: &str) -> Result<Parsed> {
        let text = text.trim_ascii();
        if text.is_empty() {
            return Ok(Parsed::Blank);
        }
        let line = Prefixed::split(text);
        self.is_unreal = self.is_unreal || line.is_unreal();
        if line.stamp.time.is_some() {
            self.stamp = line.stamp;
        }
        if line.has_prefix() {
            self.is_print_string = line.category == "LogBlueprintUserMessages";
            self.is_from_engine = !self.is_print_string && line.category != "LogTemp" && line.is_from_engine();
        }
        if line.starts_play() {
            return Ok(Parsed::Restart);
        }
        let read = if self.pattern.is_some() { self.by_pattern(&line, text) } else { self.by_shapes(&line) };
        match read {
            Ok((pose, axes)) => Ok(Parsed::Pose(pose, Origin { axes, is_stream: false })),
            Err(Fault::Skip(reason)) => Ok(Parsed::Skipped(reason)),
            Err(Fault::Fatal(error)) => Err(error),
        }
    }

    #[inline]
    fn by_shapes(&mut self, line: &Prefixed<'_>) -> Result<(Pose, Axes), Fault> {
        let message = match self.reader.read(line.message, self.is_unreal) {
            Ok(_) | Err(Skip::Unclear) if self.is_from_engine => return Err(Fault::Skip(Skip::Engine)),
            Ok(message) => message,
            Err(reason) => {
                if line.has_prefix() && !self.is_from_engine && line.message.len() <= HEADING_BYTES {
                    line.message.clone_into(&mut self.heading);
                    self.heading_stamp = self.stamp;
                }
                return Err(Fault::Skip(reason));
            }
        };
        let (parts, mut earlier_parts) = (message.pose.parts(), 0);
        let meaning = self.reader.meaning(message.before, self.is_print_string);
        if meaning.naming > Naming::None {
            self.name.clone_from(&meaning.name);
        } else if !self.name_from_context(message.after, line.has_prefix()) {
            // A rotation on the line after a position is the same object's.
            match self.latest.filter(|&(stamp, given)| stamp.frame == self.stamp.frame && given & parts == 0) {
                Some((_, given)) => earlier_parts = given,
                None => self.name.clone_from(&self.unnamed),
            }
        }
        self.heading.clear();
        self.latest = Some((self.stamp, earlier_parts | parts));
        Ok((
            message.pose.in_unit(self.options.angle_unit),
            Axes::new(self.frame(message.is_unreal)?, self.options.unit),
        ))
    }

    /// Looks after the numbers, then in the line before.
    fn name_from_context(&mut self, after: &str, has_prefix: bool) -> bool {
        let is_same_frame = self.heading_stamp.frame == self.stamp.frame;
        // A separate message must be little more than a name to be taken for a heading.
        let heading_needs = match has_prefix {
            false => Some(Naming::Prose),
            true => (is_same_frame && self.heading.split_whitespace().count() <= 3).then_some(Naming::Explicit),
        };
        for (text, needed) in [(after, Some(Naming::Explicit)), (&self.heading, heading_needs)] {
            let Some(needed) = needed.filter(|_| !text.is_empty()) else { continue };
            let meaning = self.reader.meaning(text, self.is_print_string);
            if meaning.naming >= needed {
                self.name.clone_from(&meaning.name);
                return true;
            }
        }
        false
    }

    fn by_pattern(&mut self, line: &Prefixed<'_>, text: &str) -> Result<(Pose, Axes), Fault> {
        let cells = self.pattern.as_mut().and_then(|(pattern, _)| pattern.cells(line.message, text));
        let (Some(cells), Some((_, layout))) = (cells, &self.pattern) else { return Err(Fault::Skip(Skip::NoMatch)) };
        let numbers = match self.options.decimal {
            Some(mark) => Numbers::with(mark),
            None if cells.iter().any(|cell| cell.contains(',')) => Numbers::learn(cells.iter().copied(), false),
            None => Numbers::with(DecimalMark::Point),
        };
        let row = layout.read_row(&cells, numbers)?;
        let read = if layout.objects.is_empty() {
            self.is_from_engine = false;
            self.by_shapes(line)?
        } else {
            let axes = layout.axes(self.frame(false)?, self.options.unit).map_err(Fault::Fatal)?;
            self.name.clone_from(&self.unnamed);
            (layout.objects[0].read(&cells, numbers, false)?, axes)
        };
        if let Some(name) = row.name {
            self.name = name.into_owned();
        }
        if row.time_s.is_some() || row.frame.is_some() {
            let time = row.time_s.map(Time::Seconds).or(self.stamp.time);
            self.stamp = Stamp { time, frame: row.frame.map(|frame| frame as u64) };
        }
        Ok(read)
    }

    #[inline]
    fn frame(&self, has_unreal_shape: bool) -> Result<Frame, Fault> {
        self.options.frame.or((self.is_unreal || has_unreal_shape).then_some(Frame::Unreal)).ok_or_else(|| {
            Fault::Fatal(
                Error::new("the values do not say which frame they are in")
                    .with_help("pass --from unity for Unity's vectors, or --from unreal, ros, ned, gltf or blender"),
            )
        })
    }
}
