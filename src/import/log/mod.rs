//! Engine logs as they are: poses among everything else that a game prints.

mod clock;
mod forms;
mod message;
mod parser;
mod pattern;
mod plan;
mod prefix;
mod shapes;
#[cfg(feature = "cli")]
mod single;
#[cfg(test)]
mod tests;
mod tokens;
pub(super) mod words;

use std::io::Read;

pub(super) use clock::LogClock;
use message::Message;
pub(super) use parser::{Parsed, Parser};
pub(crate) use pattern::Pattern;
use prefix::{Prefixed, Time};
#[cfg(feature = "cli")]
pub(crate) use single::read_pose;
use tokens::Tokens;

use super::lines::{Line, Lines};
use super::number::Numbers;
use super::pose::{Fault, Pose};
use super::report::Skip;
use super::tracks::Moment;
use super::{Collector, UNNAMED};
use crate::model::{Error, Result};

/// A table's row may start with a word such as `LogCabin`, so a category needs its colon.
pub fn is_unreal_line(text: &str) -> bool {
    let (text, line) = (text.trim_ascii(), Prefixed::split(text.trim_ascii()));
    line.is_unreal()
        && (line.stamp.frame.is_some() || line.category.is_empty() || text.contains(&format!("{}:", line.category)))
}

pub fn has_pose(text: &str) -> bool {
    Message::read(text, &Tokens::new(text), false).is_ok()
}

/// The values in text such as `X=1,5 Y=2 Z=3`, which show a file's number style.
pub fn keyed_numbers(text: &str) -> impl Iterator<Item = &str> {
    Tokens::new(text).keyed(text)
}

/// The vector or the rotation in a table's cell. A vector comes as a position.
pub fn read_cell(text: &str, numbers: Numbers) -> Result<Pose, Fault> {
    let (tokens, none) = (Tokens::new(text), || Fault::Skip(Skip::NotANumber));
    let mut pose = shapes::find(&tokens.pieces, 0).and_then(|found| found.shape.alone()).ok_or_else(none)?;
    for value in pose.parts_mut().into_iter().flatten().filter(|place| **place > 0.0) {
        let (range, spelling) = &tokens.numbers[*value as usize - 1];
        *value = spelling.read(&text[range.start..], numbers).ok_or_else(none)?.0?;
    }
    Ok(pose)
}

pub fn read(mut lines: Lines<impl Read>, collector: &mut Collector<'_>) -> Result<()> {
    let unnamed = if collector.is_merge { collector.name_from_file() } else { UNNAMED.into() };
    let mut parser = Parser::new(collector.options, unnamed)?;
    let mut frames = Frames::default();
    while let Some(line) = lines.next_line()? {
        match parser.parse(line.text).map_err(|error| error.at(collector.place(line)))? {
            Parsed::Blank => {}
            Parsed::Skipped(reason) => collector.skip(reason, line),
            Parsed::Restart => {
                frames.clock.restart();
                collector.skip(Skip::NoPose, line);
            }
            Parsed::Unplanned => {
                let text = line.text.to_string();
                parser.decide(lines.sample_from(text)?).map_err(|error| error.at(&collector.file))?;
            }
            Parsed::Pose => frames.add(&parser, line, collector)?,
        }
    }
    parser.describe(&mut collector.report);
    if let (poses, Some(others)) = collector.tally(Skip::OtherLabel)
        && others.count > 10 * poses
    {
        let warning = format!("most vectors were not taken for positions, first at {}", others.example);
        collector.report.warn(warning + "; if they are, choose them with --pattern");
    }
    collector.is_time_unit_assumed |= parser.is_time_unit_assumed();
    Ok(())
}

/// Gives each pose its moment.
#[derive(Default)]
struct Frames {
    clock: LogClock,
    moment: Option<Moment>,
    /// The first pose without a time, and how many there are, until one with a time comes.
    untimed: Option<(u64, String, u64)>,
}

impl Frames {
    #[inline]
    fn add(&mut self, parser: &Parser, line: Line<'_>, collector: &mut Collector<'_>) -> Result<()> {
        let (stamp, pose) = (parser.stamp, &parser.pose);
        if stamp.time.is_none() {
            self.untimed.get_or_insert_with(|| (line.number, line.text.into(), 0)).2 += 1;
            collector.is_untimed = true;
        } else if let Some(untimed) = self.untimed.take() {
            self.drop_untimed(untimed, collector)?;
        }
        let after = self.clock.session_break(stamp);
        if let Some(after) = after {
            collector.begin_session(line, after)?;
        }
        let object_index = collector.index_of(&parser.name, None, line)?;
        let is_repeated = stamp.time.is_none()
            && object_index
                .zip(self.moment)
                .is_some_and(|(object_index, moment)| collector.given(object_index, moment) & pose.parts() != 0);
        if self.clock.advance(stamp, is_repeated) {
            let time_s = match self.clock.time() {
                Some(Time::Date(ms)) => collector.since_origin_s(ms),
                Some(time) => time.seconds(),
                None => self.clock.index as f64 / collector.options.rate_hz.unwrap_or(1.0),
            };
            self.moment = Some(Moment { time_s, step: self.clock.index });
            if after.is_some() {
                collector.join_at(time_s);
            }
        }
        let Some((object_index, moment)) = object_index.zip(self.moment) else { return Ok(()) };
        if collector.goes_back(object_index, moment.time_s) {
            if collector.is_merge {
                return Err(collector.overlap(&parser.name, line));
            } else if !collector.options.keep_invalid {
                collector.skip(Skip::OutOfOrder, line);
                return Ok(());
            }
        }
        if !parser.is_unreal && collector.options.angle_unit.is_none() {
            collector.doubts().note_angles(pose);
        }
        collector.put(object_index, moment, pose, &parser.convention, line)
    }

    /// The engine stamps no line until it has started up.
    fn drop_untimed(&mut self, (number, text, count): (u64, String, u64), collector: &mut Collector<'_>) -> Result<()> {
        let first = Line { number, text: &text };
        if collector.is_merge {
            return Err(Error::new("this pose has no time, so the files cannot be lined up").at(collector.place(first)));
        }
        collector.start_again();
        (0..count).for_each(|_| collector.skip(Skip::Untimed, first));
        self.clock = LogClock::default();
        Ok(())
    }
}
