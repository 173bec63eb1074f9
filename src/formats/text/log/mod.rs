//! Engine logs as they are: poses among everything else that a game prints.

mod clock;
mod message;
mod parser;
mod pattern;
mod prefix;
pub(super) mod shapes;
mod single;
mod templates;
#[cfg(test)]
mod tests;
pub(super) mod words;

use std::io::Read;

pub(super) use clock::LogClock;
use message::MessageReader;
pub(super) use parser::{Parsed, Parser};
pub(crate) use pattern::Pattern;
use prefix::{Prefixed, Time};
pub(crate) use single::read_pose;

use super::lines::{Line, Lines};
use super::report::Skip;
use super::tracks::Moment;
use super::{Collector, UNNAMED};
use crate::model::{Error, Result};

/// Without a colon, it may as well be titles that start with one such as `LogId`.
pub fn is_unreal_line(text: &str) -> bool {
    text.contains(':') && Prefixed::split(text.trim_ascii()).is_unreal()
}

pub fn has_pose(text: &str) -> bool {
    MessageReader::default().read(text, false).is_ok()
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
            Parsed::Pose => frames.add(&parser, line, collector)?,
        }
    }
    collector.report.note_format(if parser.is_unreal { "Unreal log" } else { "log" }, parser.origin.axes);
    collector.report.is_unit_used = true;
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
        let rank = collector.rank(&parser.name, None, line)?;
        let is_repeated = stamp.time.is_none()
            && rank.zip(self.moment).is_some_and(|(rank, moment)| collector.given(rank, moment) & pose.parts() != 0);
        if self.clock.advance(stamp, is_repeated) {
            let time_s = match self.clock.time() {
                Some(Time::Date(ms)) => collector.since_origin_s(ms),
                Some(Time::Seconds(seconds)) => seconds,
                None => self.clock.index as f64 / collector.options.rate_hz.unwrap_or(1.0),
            };
            self.moment = Some(Moment { time_s, step: self.clock.index });
            if after.is_some() {
                collector.join_at(time_s);
            }
        }
        let Some((rank, moment)) = rank.zip(self.moment) else { return Ok(()) };
        if collector.is_merge && collector.goes_back(rank, moment.time_s) {
            return Err(collector.overlap(&parser.name, line));
        }
        collector.put(rank, moment, pose, &parser.origin, line)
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
