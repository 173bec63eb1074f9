//! Lists a stream's packets, one to a line.

use std::collections::BTreeSet;
use std::io::Write;

use wildmatch::WildMatch;

use crate::coords::slack_s;
use crate::model::text::{printable, some_of};
use crate::model::{Event, Message, Result, Sink, Source};
use crate::pipeline::selection::wildcard;

/// A program that invents packet names without end must not fill the memory.
const REMEMBERED_NAMES: usize = 1_000;

/// Which packets are wanted. An empty list wants all.
pub struct MessageFilter {
    pub names: Vec<String>,
    pub robots: Vec<String>,
    /// Counted from the first sample, or the first packet if that is not known.
    pub start_s: Option<f64>,
    pub end_s: Option<f64>,
}

/// The sink behind `posetape messages`. It warns of a name that matches nothing.
pub struct MessageList<W> {
    out: W,
    names: Choice,
    robots: Choice,
    range_s: std::ops::Range<f64>,
    first_s: Option<f64>,
    has_messages: bool,
    warnings: Vec<String>,
}

/// Patterns, each with whether it has matched, and the words that they have been tried on.
struct Choice {
    patterns: Vec<(WildMatch, bool)>,
    seen: BTreeSet<String>,
}

impl Choice {
    fn new(patterns: &[String]) -> Self {
        Self { patterns: patterns.iter().map(|pattern| (wildcard(pattern), false)).collect(), seen: BTreeSet::new() }
    }

    fn wants(&mut self, word: &str) -> bool {
        if self.seen.len() < REMEMBERED_NAMES && !self.seen.contains(word) {
            self.seen.insert(word.into());
        }
        let mut is_wanted = self.patterns.is_empty();
        for (_, has_matched) in self.patterns.iter_mut().filter(|(pattern, _)| pattern.matches(word)) {
            (is_wanted, *has_matched) = (true, true);
        }
        is_wanted
    }

    fn warnings(&self, option: &str, noun: &str) -> Vec<String> {
        let unmatched = self.patterns.iter().filter(|(_, has_matched)| !has_matched);
        unmatched
            .map(|(pattern, _)| format!("{option} {pattern} matches no {noun}: there are {}", some_of(&self.seen)))
            .collect()
    }
}

impl<W: Write> MessageList<W> {
    pub fn new(source: &dyn Source, filter: MessageFilter, out: W) -> Self {
        let extent = source.extent().filter(|extent| extent.frames > 0 && extent.first_s.is_finite());
        Self {
            out,
            names: Choice::new(&filter.names),
            robots: Choice::new(&filter.robots),
            range_s: filter.start_s.unwrap_or(f64::NEG_INFINITY)..filter.end_s.unwrap_or(f64::INFINITY),
            first_s: extent.map(|extent| extent.first_s),
            has_messages: false,
            warnings: Vec::new(),
        }
    }
}

impl<W: Write> Sink for MessageList<W> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        let Event::Message(Message { time_s, kind, robot, packet, .. }) = event else { return Ok(()) };
        self.has_messages = true;
        let elapsed_s = time_s - *self.first_s.get_or_insert(*time_s);
        let robot = if robot.is_empty() { "-" } else { robot };
        let (is_named, is_robots) = (self.names.wants(&packet.name), self.robots.wants(robot));
        if is_named && is_robots && self.range_s.contains(&(elapsed_s + slack_s(*time_s))) {
            let line = format!("{elapsed_s:.6} {robot} {} {packet}", kind.name());
            writeln!(self.out, "{}", printable(&line))?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.warnings = match self.has_messages {
            true => [self.names.warnings("--only", "packet"), self.robots.warnings("--robot", "robot")].concat(),
            false => vec!["the file holds no packets".into()],
        };
        Ok(self.out.flush()?)
    }

    fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}
