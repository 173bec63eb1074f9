//! Several sources, read in step by time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::clock::Clock;
use crate::model::{Event, OwnedEvent, Result, Source};

/// Holds the next event of each source.
pub struct Heads<S> {
    pub sources: Vec<S>,
    clocks: Vec<Clock>,
    events: Vec<OwnedEvent>,
    /// The sources that hold an event, by its time and then in their own order.
    waiting: BinaryHeap<Reverse<(Time, usize)>>,
    /// Those whose event has been taken.
    taken: Vec<usize>,
}

/// An event without a time does not wait, so it has the least.
#[derive(Clone, Copy, PartialEq)]
struct Time(f64);

impl Eq for Time {}

impl PartialOrd for Time {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Time {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl<S: Source> Heads<S> {
    /// Each source with the clock that gives its times.
    pub fn new(clocked: impl IntoIterator<Item = (S, Clock)>) -> Self {
        let (sources, clocks): (Vec<_>, Vec<_>) = clocked.into_iter().unzip();
        let events = sources.iter().map(|_| OwnedEvent::default()).collect();
        Self { taken: (0..sources.len()).collect(), sources, clocks, events, waiting: BinaryHeap::new() }
    }

    /// Takes the event that comes first, and returns its time and its source's index.
    pub fn take(&mut self) -> Result<Option<(f64, usize)>> {
        while let Some(index) = self.taken.pop() {
            let Some(event) = self.sources[index].next_event()? else { continue };
            let time_s = self.clocks[index].time_of(event).filter(|time_s| !time_s.is_nan());
            self.events[index].set(event);
            self.waiting.push(Reverse((Time(time_s.unwrap_or(f64::NEG_INFINITY)), index)));
        }
        let earliest = self.waiting.pop().map(|Reverse((Time(time_s), index))| (time_s, index));
        self.taken.extend(earliest.map(|(_, index)| index));
        Ok(earliest)
    }

    /// Takes the samples that other sources hold with the timestamp of the one just taken, and returns
    /// every source that is taken.
    pub fn take_simultaneous(&mut self, stamp_s: f64) -> Vec<usize> {
        while let Some(&Reverse((_, index))) = self.waiting.peek()
            && self.events[index].sample().is_some_and(|sample| sample.time_s.to_bits() == stamp_s.to_bits())
        {
            self.waiting.pop();
            self.taken.push(index);
        }
        self.taken.clone()
    }

    /// The event that was taken from a source.
    pub fn event(&self, index: usize) -> Event<'_> {
        self.events[index].get()
    }

    pub fn seek(&mut self, time_s: f64) -> Result<()> {
        self.waiting.clear();
        self.taken = (0..self.sources.len()).collect();
        self.sources.iter_mut().zip(&mut self.clocks).try_for_each(|(source, clock)| clock.seek(source, time_s))
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        self.sources.iter_mut().flat_map(Source::take_warnings).collect()
    }

    pub fn are_complete(&self) -> bool {
        self.sources.iter().all(Source::is_complete)
    }
}
