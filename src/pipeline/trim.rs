//! A stretch of a stream.

use std::collections::{BTreeMap, VecDeque};

use super::resets::Resets;
use crate::coords::slack_s;
use crate::model::{Error, Event, Extent, Header, Message, OwnedEvent, Result, Source, delegate};

/// A program that invents packet names without end must not fill the memory.
const HELD_MESSAGES: usize = 4096;

/// The part of a source between two times, counted in seconds from its first sample.
///
/// It starts with the scores and packets that held at its start, and keeps every clock offset,
/// since the fit of a clock needs them all.
pub struct Trimmed<S> {
    source: S,
    header: Header,
    start_s: Option<f64>,
    end_s: Option<f64>,
    /// Whether what lies before the start, and after the end, may be left unread.
    can_skip: bool,
    can_end_early: bool,
    is_samples_only: bool,
    /// It has had a sample, or needs none.
    is_satisfied: bool,
    first_s: Option<f64>,
    reading: Reading,
    event: OwnedEvent,
    message: Option<Message>,
}

/// What a rewind forgets.
struct Reading {
    resets: Resets,
    /// The latest message of each robot, kind and name before the start, in their order.
    held: BTreeMap<(String, &'static str, String), (u64, Message)>,
    messages_read: u64,
    /// Those same messages, on their way out before the event that was read last.
    opening: Option<VecDeque<Message>>,
    /// Where the last sample with a time was, counted from the first.
    elapsed_s: f64,
    is_over: bool,
}

impl Reading {
    fn new(header: &Header) -> Self {
        let (held, messages_read, opening, elapsed_s, is_over) = Default::default();
        Self { resets: Resets::new(header), held, messages_read, opening, elapsed_s, is_over }
    }

    fn hold(&mut self, message: &Message) {
        let key = (message.robot.clone(), message.kind.name(), message.packet.name.clone());
        // A command to the world happens once; it does not hold.
        if !message.robot.is_empty() && (self.held.len() < HELD_MESSAGES || self.held.contains_key(&key)) {
            self.held.insert(key, (self.messages_read, message.clone()));
        }
        self.messages_read += 1;
    }

    fn open_at(&mut self, time_s: f64) {
        let mut held: Vec<_> = std::mem::take(&mut self.held).into_values().collect();
        held.sort_by_key(|(number, _)| *number);
        self.opening = Some(held.into_iter().map(|(_, message)| Message { time_s, ..message }).collect());
    }
}

pub fn check_range(start_s: Option<f64>, end_s: Option<f64>) -> Result<()> {
    if start_s.zip(end_s).is_some_and(|(start_s, end_s)| start_s >= end_s) {
        return Err(Error::new("--start must come before --end"));
    }
    Ok(())
}

impl<S: Source> Trimmed<S> {
    /// From `start_s` up to, but not including, `end_s`. Reading fails if no sample lies between them.
    pub fn new(source: S, start_s: Option<f64>, end_s: Option<f64>) -> Result<Self> {
        check_range(start_s, end_s)?;
        let mut header = source.header().clone();
        if start_s.is_some() || end_s.is_some() {
            header.provenance = None;
        }
        Ok(Self {
            first_s: source.extent().map(|extent| extent.first_s).filter(|first_s| first_s.is_finite()),
            can_end_early: source.extent().is_none(),
            reading: Reading::new(&header),
            source,
            header,
            start_s,
            end_s,
            can_skip: false,
            is_samples_only: false,
            is_satisfied: false,
            event: OwnedEvent::default(),
            message: None,
        })
    }

    /// Gives up the clock offsets, and the messages from before the stretch, so that a long file need
    /// not be read there.
    pub fn samples_only(mut self) -> Result<Self> {
        (self.is_samples_only, self.can_skip) = (true, self.source.is_ordered());
        self.can_end_early |= self.can_skip;
        if self.start_s.is_some() && self.can_skip {
            self.seek(f64::NEG_INFINITY)?;
        }
        Ok(self)
    }

    /// Makes a stretch without samples no error, as for one of several streams.
    pub(crate) fn maybe_empty(self) -> Self {
        Self { is_satisfied: true, ..self }
    }

    fn is_whole(&self) -> bool {
        self.start_s.is_none() && self.end_s.is_none()
    }

    /// Copies the next event that is kept into `event`, if there is one.
    fn read(&mut self) -> Result<bool> {
        let reading = &mut self.reading;
        while !reading.is_over {
            let Some(event) = self.source.next_event()? else { break };
            // An event without a usable time goes where the sample before it went.
            let time_s = reading.resets.time_of(event).filter(|time_s| time_s.is_finite());
            let elapsed_s = time_s.map(|time_s| time_s - *self.first_s.get_or_insert(time_s) + slack_s(time_s));
            let elapsed_s = elapsed_s.unwrap_or(reading.elapsed_s);
            let is_early = self.start_s.is_some_and(|start_s| elapsed_s < start_s);
            let is_late = self.end_s.is_some_and(|end_s| elapsed_s >= end_s);
            let is_inside = !is_early && !is_late;
            match event {
                Event::Sample(_) => {
                    reading.elapsed_s = elapsed_s;
                    self.is_satisfied |= is_inside;
                    reading.is_over = is_late && self.can_end_early;
                }
                Event::Message(message) if is_early => reading.hold(message),
                _ => {}
            }
            let is_kept = match event {
                Event::ClockOffset { .. } => !self.is_samples_only,
                Event::Lost | Event::Idle => true,
                _ => is_inside,
            };
            if is_kept {
                if let Some(time_s) = event.time_s().filter(|_| !reading.held.is_empty()) {
                    reading.open_at(time_s);
                }
                self.event.set(event);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn nothing_between(&self) -> Error {
        let last_s = self.reading.elapsed_s;
        Error::new("no sample lies between --start and --end")
            .with_help(format!("they count from the first sample, and the last one read is at {last_s:.3} s"))
    }
}

impl<S: Source> Source for Trimmed<S> {
    delegate!(self => self.source; take_warnings, is_complete, is_ordered, drain);

    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        if self.is_whole() {
            return self.source.next_event();
        }
        if self.reading.opening.is_none() && !self.read()? {
            let is_empty = self.start_s.is_none() && self.source.extent().is_some_and(|extent| extent.frames == 0);
            return if self.is_satisfied || is_empty { Ok(None) } else { Err(self.nothing_between()) };
        }
        self.message = self.reading.opening.as_mut().and_then(VecDeque::pop_front);
        if let Some(message) = &self.message {
            return Ok(Some(Event::Message(message)));
        }
        self.reading.opening = None;
        Ok(Some(self.event.get()))
    }

    fn extent(&self) -> Option<Extent> {
        self.source.extent().filter(|_| self.is_whole())
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        if self.is_whole() {
            return self.source.seek(time_s);
        }
        self.reading = Reading::new(&self.header);
        let start_s = self.first_s.map(|first_s| first_s + self.start_s.unwrap_or(0.0)).filter(|_| self.can_skip);
        self.source.seek(start_s.map_or(f64::NEG_INFINITY, |start_s| time_s.max(start_s - slack_s(start_s))))
    }

    fn next_stream(&mut self) -> Result<bool> {
        let has_next = !self.reading.is_over && self.source.next_stream()?;
        if has_next {
            self.header = self.source.header().clone();
        }
        Ok(has_next)
    }
}
