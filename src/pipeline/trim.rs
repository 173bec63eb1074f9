//! The part of a stream between two times.

use std::collections::{BTreeMap, VecDeque};

use crate::clock::Clock;
use crate::coords::slack_s;
use crate::model::{Error, Event, Extent, Header, Message, OwnedEvent, Result, Source, Whole, delegate, limits};

/// A program that invents packet names without end must not fill the memory.
const HELD_MESSAGES: usize = 4096;
/// With more in every trial, the output would grow with the square of the session.
const REPEATED_OFFSETS: usize = 256;

/// A time range, in seconds from an origin. The end is left out.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stretch {
    /// `None` from the beginning.
    pub start_s: Option<f64>,
    /// `None` to the end.
    pub end_s: Option<f64>,
}

impl Stretch {
    pub(crate) fn is_whole(self) -> bool {
        self == Self::default()
    }

    /// Checks a range that a user gave.
    pub(crate) fn check(self) -> Result<Self> {
        for (option, value, may_be_zero) in [("--start", self.start_s, true), ("--end", self.end_s, false)] {
            value
                .map(|value| limits::check_option(value, may_be_zero))
                .transpose()
                .map_err(|error| error.at(option))?;
        }
        self.check_order()
    }

    fn check_order(self) -> Result<Self> {
        if self.start_s.zip(self.end_s).is_some_and(|(start_s, end_s)| start_s >= end_s) {
            return Err(Error::new("--start must come before --end"));
        }
        Ok(self)
    }
}

/// The part of a source between two times, counted in seconds from its first sample.
///
/// It starts with the scores and packets that held at its start, and keeps every clock offset,
/// since the fit of a clock needs them all.
pub struct Trimmed<S> {
    source: S,
    header: Header,
    clock: Clock,
    range: Stretch,
    origin_s: Option<f64>,
    /// The source's offsets go through. Otherwise `clock` gives those that the kept samples need.
    passes_offsets: bool,
    /// It is one of many parts, so a long list of offsets is not repeated in it.
    pub(crate) is_one_of_many: bool,
    /// Whether what lies before the start, and after the end, may be left unread.
    can_skip: bool,
    can_end_early: bool,
    /// It has had a sample, or needs none.
    is_satisfied: bool,
    /// The latest message of each robot, kind and name, with its place among all messages.
    held: BTreeMap<(String, &'static str, String), (u64, Message)>,
    messages_read: u64,
    /// The segment of the clock that the last kept event was in.
    segment: Option<usize>,
    /// Where the last sample with a time was, counted from the origin.
    elapsed_s: f64,
    /// The times of the samples that were kept, and of the last one alone.
    kept: Extent,
    time_s: f64,
    event: OwnedEvent,
    /// The time of `event`, if it lies past the end.
    ahead_s: Option<f64>,
    /// What goes out before anything more is read.
    queue: VecDeque<OwnedEvent>,
}

impl<S: Source> Trimmed<S> {
    /// From `start_s` up to, but not including, `end_s`. Reading fails if no sample lies between them.
    pub fn new(source: S, start_s: Option<f64>, end_s: Option<f64>) -> Result<Self> {
        let range = Stretch { start_s, end_s }.check_order()?;
        let mut header = source.header().clone();
        if !range.is_whole() {
            header.provenance = None;
        }
        Ok(Self {
            origin_s: source.extent().map(|extent| extent.first_s).filter(|first_s| first_s.is_finite()),
            can_end_early: source.extent().is_none(),
            clock: Clock::new(&header),
            source,
            header,
            range,
            passes_offsets: true,
            is_one_of_many: false,
            can_skip: false,
            is_satisfied: false,
            held: BTreeMap::new(),
            messages_read: 0,
            segment: None,
            elapsed_s: f64::NEG_INFINITY,
            kept: Extent::default(),
            time_s: f64::NAN,
            event: OwnedEvent::default(),
            ahead_s: None,
            queue: VecDeque::new(),
        })
    }

    /// Gives up the clock offsets, and the messages from before the stretch, so that a long file need
    /// not be read there.
    pub fn samples_only(mut self) -> Result<Self> {
        self.passes_offsets = false;
        self.can_skip = self.source.is_ordered();
        self.can_end_early |= self.can_skip;
        if self.range.start_s.is_some() && self.can_skip {
            self.seek(f64::NEG_INFINITY)?;
        }
        Ok(self)
    }

    /// One of a session's streams, which is cut by the times of `clock` and may have no sample there.
    pub(crate) fn of_session(source: S, clock: Clock, origin_s: f64, range: Stretch, can_skip: bool) -> Result<Self> {
        let is_ordered = clock.is_ordered(&source);
        let mut trimmed = Self {
            clock,
            origin_s: Some(origin_s),
            passes_offsets: false,
            can_skip: can_skip && is_ordered,
            can_end_early: is_ordered,
            is_satisfied: true,
            ..Self::new(source, range.start_s, range.end_s)?
        };
        trimmed.seek(f64::NEG_INFINITY)?;
        Ok(trimmed)
    }

    /// Goes on to another range. A source that cannot skip is read only once if the ranges follow each other.
    pub(crate) fn move_to(&mut self, range: Stretch) -> Result<()> {
        let follows = self.range.end_s.zip(range.start_s).is_some_and(|(end_s, start_s)| end_s <= start_s);
        self.range = range;
        self.kept = Extent::default();
        self.segment = None;
        if follows && self.can_end_early && !self.can_skip { Ok(()) } else { self.seek(f64::NEG_INFINITY) }
    }

    /// The last sample's time.
    pub(crate) fn time_s(&self) -> f64 {
        self.time_s
    }

    /// The times of the samples so far.
    pub(crate) fn times(&self) -> Extent {
        self.kept
    }

    pub(crate) fn clock(&self) -> &Clock {
        &self.clock
    }

    /// The next event, its time if it has one, and the clock that gave that.
    pub(crate) fn next_timed(&mut self) -> Result<Option<(Event<'_>, f64, &Clock)>> {
        if self.range.is_whole() {
            let event = self.source.next_event()?;
            self.time_s = event.and_then(|event| self.clock.time_of(event)).unwrap_or(self.time_s);
            if matches!(event, Some(Event::Sample(_))) && self.time_s.is_finite() {
                self.kept.include(self.time_s);
            }
            return Ok(event.map(|event| (event, self.time_s, &self.clock)));
        }
        if self.queue.is_empty() && !self.read()? {
            let is_empty = self.range.start_s.is_none() && self.source.extent().is_some_and(|own| own.frames == 0);
            return if self.is_satisfied || is_empty { Ok(None) } else { Err(self.nothing_between()) };
        }
        if let Some(event) = self.queue.pop_front() {
            self.event = event;
        }
        Ok(Some((self.event.get(), self.time_s, &self.clock)))
    }

    /// Copies the next event that is kept into `event`, or queues it behind what it needs. False at the end.
    fn read(&mut self) -> Result<bool> {
        loop {
            let time_s = match self.ahead_s.take() {
                Some(time_s) => Some(time_s),
                None => {
                    let Some(event) = self.source.next_event()? else { return Ok(false) };
                    self.event.set(event);
                    self.clock.time_of(event)
                }
            };
            self.time_s = time_s.unwrap_or(self.time_s);
            let time_s = time_s.filter(|time_s| time_s.is_finite());
            // An event without a usable time goes where the sample before it went.
            let elapsed_s = time_s.map(|time_s| time_s - *self.origin_s.get_or_insert(time_s) + slack_s(time_s));
            let elapsed_s = elapsed_s.unwrap_or(self.elapsed_s);
            let is_late = self.range.end_s.is_some_and(|end_s| elapsed_s >= end_s);
            let is_inside = !is_late && self.range.start_s.is_none_or(|start_s| elapsed_s >= start_s);
            if self.event.sample().is_some() {
                self.elapsed_s = elapsed_s;
                self.is_satisfied |= is_inside;
                if is_inside && let Some(time_s) = time_s {
                    self.kept.include(time_s);
                }
            }
            if is_late && self.can_end_early && time_s.is_some() {
                self.ahead_s = time_s;
                return Ok(false);
            }
            let is_kept = match self.event.get() {
                Event::ClockOffset { .. } => self.passes_offsets,
                Event::Lost | Event::Idle => true,
                _ => is_inside,
            };
            if is_kept {
                self.queue_opening();
            }
            self.hold();
            if is_kept {
                return Ok(true);
            }
        }
    }

    /// Before the first event of the range, and of each segment of the clock.
    fn queue_opening(&mut self) {
        let (segment, offsets) = self.clock.segment();
        let Some(time_s) = self.event.get().time_s() else { return };
        let before = self.segment.replace(segment);
        if before == Some(segment) {
            return;
        }
        if self.is_one_of_many && offsets.len() > REPEATED_OFFSETS {
            let length_s = self.range.end_s.unwrap_or_default() - self.range.start_s.unwrap_or_default();
            let ends = [time_s, time_s + length_s].into_iter().filter_map(|stamp_s| self.clock.fitted(stamp_s));
            self.queue.extend(ends.map(|offset| offset.event().into()));
        } else {
            self.queue.extend(offsets.iter().map(|offset| offset.event().into()));
        }
        if before.is_none() {
            let mut held: Vec<_> = self.held.values().collect();
            held.sort_by_key(|(number, _)| *number);
            let opening = held.into_iter().map(|(_, message)| Message { time_s, ..message.clone() });
            self.queue.extend(opening.map(|message| Event::Message(&message).into()));
        }
        self.queue.push_back(self.event.get().into());
    }

    fn hold(&mut self) {
        let Event::Message(message) = self.event.get() else { return };
        let key = (message.robot.clone(), message.kind.name(), message.packet.name.clone());
        // A command to the world happens once; it does not hold.
        if !message.robot.is_empty() && (self.held.len() < HELD_MESSAGES || self.held.contains_key(&key)) {
            self.held.insert(key, (self.messages_read, message.clone()));
        }
        self.messages_read += 1;
    }

    fn nothing_between(&self) -> Error {
        let last_s = self.elapsed_s.max(0.0);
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
        Ok(self.next_timed()?.map(|(event, ..)| event))
    }

    fn read_whole(&mut self, times: &mut [f64], values: &mut [f32], stop: &mut dyn FnMut() -> bool) -> Option<Whole> {
        self.range.is_whole().then(|| self.source.read_whole(times, values, stop))?
    }

    fn extent(&self) -> Option<Extent> {
        if self.range.is_whole() { self.source.extent() } else { None }
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        if self.range.is_whole() {
            self.clock.rewind();
            return self.source.seek(time_s);
        }
        self.held.clear();
        self.queue.clear();
        self.segment = None;
        self.ahead_s = None;
        self.elapsed_s = f64::NEG_INFINITY;
        let start_s = match self.origin_s {
            Some(origin_s) if self.can_skip => origin_s + self.range.start_s.unwrap_or(f64::NEG_INFINITY),
            _ => return self.clock.seek(&mut self.source, f64::NEG_INFINITY),
        };
        self.clock.seek(&mut self.source, time_s.max(start_s - slack_s(start_s)))
    }

    fn next_stream(&mut self) -> Result<bool> {
        let has_next = self.ahead_s.is_none() && self.source.next_stream()?;
        if has_next {
            self.header = self.source.header().clone();
        }
        Ok(has_next)
    }
}
