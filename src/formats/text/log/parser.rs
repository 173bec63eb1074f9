//! Reads a log line by line, remembering what a later line may lean on.

use super::message::{Message, MessageReader};
use super::pattern::Pattern;
use super::prefix::{Prefixed, Prefixes, Stamp, Time};
use super::templates::Templates;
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
    /// Left in the parser's fields, since copying it about was a fifth of a conversion's time.
    Pose,
}

pub struct Parser {
    /// The latest pose, whose it is, and what its values mean.
    pub pose: Pose,
    pub name: String,
    pub origin: Origin,
    /// Of the latest line that has one.
    pub stamp: Stamp,
    pub is_unreal: bool,
    /// Unity has shown itself, so that no shape is taken for Unreal's.
    is_unity: bool,
    options: ReadOptions,
    unnamed: String,
    pattern: Option<(Pattern, Layout)>,
    reader: MessageReader,
    templates: Templates,
    prefixes: Prefixes,
    /// The stamp of the latest pose, and the parts that `name` has had in a row.
    latest: Option<(Stamp, Parts)>,
    heading: Heading,
    is_print_string: bool,
    is_from_engine: bool,
}

impl Parser {
    /// `unnamed` is the name of an object that the log does not name.
    pub fn new(options: &ReadOptions, unnamed: String) -> Result<Self> {
        let pattern = options
            .pattern
            .clone()
            .map(|pattern| Layout::new(&pattern.titles, options).map(|layout| (pattern, layout)));
        Ok(Self {
            pose: Pose::default(),
            name: String::new(),
            origin: Origin { axes: Axes::STREAM, is_stream: false },
            stamp: Stamp::default(),
            is_unreal: false,
            is_unity: false,
            options: options.clone(),
            unnamed,
            pattern: pattern.transpose().map_err(|error| error.at("--pattern"))?,
            reader: MessageReader::default(),
            templates: Templates::default(),
            prefixes: Prefixes::default(),
            latest: None,
            heading: Heading::default(),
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
        let line = self.prefixes.split(text);
        if !self.is_unreal && line.is_unreal() {
            // From here on, parentheses are read otherwise.
            (self.is_unreal, self.templates) = (true, Templates::default());
        }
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
            Ok(()) => Ok(Parsed::Pose),
            Err(Fault::Skip(reason)) => Ok(Parsed::Skipped(reason)),
            Err(Fault::Fatal(error)) => Err(error),
        }
    }

    #[inline]
    fn by_shapes(&mut self, line: &Prefixed<'_>) -> Result<(), Fault> {
        let message = match self.templates.read(line.message, &mut self.pose) {
            Some(_) if self.is_from_engine => return Err(Fault::Skip(Skip::Engine)),
            Some(message) => message,
            None => self.by_general_reader(line).map_err(Fault::Skip)?,
        };
        let (parts, mut earlier_parts) = (self.pose.parts(), 0);
        let meaning = self.reader.meaning(message.before, self.is_print_string);
        if meaning.naming > Naming::None {
            self.name.clone_from(&meaning.name);
        } else if let Some(name) =
            self.heading.name(message.after, line, self.stamp, self.is_print_string, &mut self.reader)
        {
            name.clone_into(&mut self.name);
        } else {
            // A rotation on the line after a position is the same object's.
            match self.latest.filter(|&(stamp, given)| stamp.frame == self.stamp.frame && given & parts == 0) {
                Some((_, given)) => earlier_parts = given,
                None => self.name.clone_from(&self.unnamed),
            }
        }
        self.heading.text.clear();
        self.latest = Some((self.stamp, earlier_parts | parts));
        let has_unreal_shape = message.is_unreal;
        let frame = self.frame(has_unreal_shape)?;
        self.origin.axes = Axes::new(frame, self.options.unit);
        self.pose.settle_angles(self.options.angle_unit, if self.is_unreal { Frame::Unreal } else { frame })
    }

    #[inline(never)]
    fn by_general_reader<'a>(&mut self, line: &Prefixed<'a>) -> Result<Message<'a>, Skip> {
        match self.reader.read(line.message, self.is_unreal) {
            Ok(_) | Err(Skip::Unclear) if self.is_from_engine => Err(Skip::Engine),
            Ok((pose, message)) => {
                self.templates.learn(line.message, pose, message, self.is_unreal);
                self.pose = pose;
                Ok(message)
            }
            Err(reason) => {
                self.is_unity |= !line.has_prefix() && line.is_from_unity();
                if line.has_prefix() && !self.is_from_engine && line.message.len() <= HEADING_BYTES {
                    line.message.clone_into(&mut self.heading.text);
                    self.heading.stamp = self.stamp;
                }
                Err(reason)
            }
        }
    }

    #[inline(never)]
    fn by_pattern(&mut self, line: &Prefixed<'_>, text: &str) -> Result<(), Fault> {
        let cells = self.pattern.as_mut().and_then(|(pattern, _)| pattern.cells(line.message, text));
        let (Some(cells), Some((_, layout))) = (cells, &self.pattern) else { return Err(Fault::Skip(Skip::NoMatch)) };
        let numbers = match self.options.decimal {
            Some(mark) => Numbers::with(mark),
            None if cells.iter().any(|cell| cell.contains(',')) => Numbers::learn(cells.iter().copied(), false),
            None => Numbers::with(DecimalMark::Point),
        };
        let row = layout.read_row(&cells, numbers)?;
        if layout.objects.is_empty() {
            self.is_from_engine = false;
            self.by_shapes(line)?;
        } else {
            self.origin.axes = layout.axes(self.frame(false)?, self.options.unit).map_err(Fault::Fatal)?;
            self.name.clone_from(&self.unnamed);
            self.pose = layout.objects[0].read(&cells, numbers, self.origin)?;
        }
        if let Some(name) = row.name {
            self.name = name.into_owned();
        }
        if row.time_s.is_some() || row.frame.is_some() {
            let time = row.time_s.map(Time::Seconds).or(self.stamp.time);
            self.stamp = Stamp { time, frame: row.frame.map(|frame| frame as u64) };
        }
        Ok(())
    }

    #[inline]
    fn frame(&self, has_unreal_shape: bool) -> Result<Frame, Fault> {
        let is_unreal = self.is_unreal || (has_unreal_shape && !self.is_unity);
        self.options.frame.or(is_unreal.then_some(Frame::Unreal)).ok_or_else(|| {
            Fault::Fatal(
                Error::new("the values do not say which frame they are in")
                    .with_help("pass --from unity for Unity's vectors, or --from unreal, ros, ned, gltf or blender"),
            )
        })
    }
}

/// The message just before, if it held no pose.
#[derive(Default)]
struct Heading {
    text: String,
    stamp: Stamp,
}

impl Heading {
    /// The name in the text `after` a line's numbers, or else in this heading.
    fn name<'r>(
        &self,
        after: &str,
        line: &Prefixed<'_>,
        stamp: Stamp,
        is_print_string: bool,
        reader: &'r mut MessageReader,
    ) -> Option<&'r str> {
        // A separate message must be little more than a name to be taken for a heading.
        let heading_needs = match line.has_prefix() {
            false => Some(Naming::Prose),
            true => (self.stamp.frame == stamp.frame && self.text.split_whitespace().count() <= 3)
                .then_some(Naming::Explicit),
        };
        let (text, _) =
            [(after, Some(Naming::Explicit)), (&self.text, heading_needs)].into_iter().find(|&(text, needed)| {
                !text.is_empty() && needed.is_some_and(|needed| reader.meaning(text, is_print_string).naming >= needed)
            })?;
        Some(&reader.meaning(text, is_print_string).name)
    }
}
