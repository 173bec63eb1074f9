//! Several sources, read in step by time.

#[cfg(feature = "lsl")]
use crate::model::Extent;
use crate::model::{Event, OwnedEvent, Result, Source};

/// Holds the next event of each source.
pub struct Heads<S> {
    pub sources: Vec<S>,
    heads: Vec<Head>,
}

#[derive(Default)]
struct Head {
    event: OwnedEvent,
    state: State,
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Taken,
    Held,
    Ended,
}

impl<S: Source> Heads<S> {
    pub fn new(sources: Vec<S>) -> Self {
        Self { heads: sources.iter().map(|_| Head::default()).collect(), sources }
    }

    /// The source whose next event comes first, and that event. One without a time does not wait.
    pub fn earliest(&mut self) -> Result<Option<(usize, Event<'_>)>> {
        for (source, head) in self.sources.iter_mut().zip(&mut self.heads) {
            if head.state == State::Taken {
                let event = source.next_event()?;
                head.state = if event.is_some() { State::Held } else { State::Ended };
                head.event.set(event.unwrap_or(Event::Idle));
            }
        }
        let time_s =
            |head: &Head| head.event.get().time_s().filter(|time_s| !time_s.is_nan()).unwrap_or(f64::NEG_INFINITY);
        let held = self.heads.iter().enumerate().filter(|(_, head)| head.state == State::Held);
        let earliest = held.min_by(|(_, a), (_, b)| time_s(a).total_cmp(&time_s(b)));
        Ok(earliest.map(|(index, head)| (index, head.event.get())))
    }

    /// Lets a source go on to its next event.
    pub fn take(&mut self, index: usize) {
        self.heads[index].state = State::Taken;
    }

    pub fn seek(&mut self, time_s: f64) -> Result<()> {
        for index in 0..self.sources.len() {
            self.sources[index].seek(time_s)?;
            self.take(index);
        }
        Ok(())
    }

    /// Of all the samples together.
    #[cfg(feature = "lsl")]
    pub fn extent(&self) -> Extent {
        let extents = self.sources.iter().filter_map(Source::extent).filter(|extent| extent.frames > 0);
        let join = |a: Extent, b: Extent| Extent {
            frames: a.frames + b.frames,
            first_s: a.first_s.min(b.first_s),
            last_s: a.last_s.max(b.last_s),
        };
        extents.reduce(join).unwrap_or_default()
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        self.sources.iter_mut().flat_map(Source::take_warnings).collect()
    }

    pub fn are_complete(&self) -> bool {
        self.sources.iter().all(Source::is_complete)
    }

    #[cfg(feature = "lsl")]
    pub fn are_ordered(&self) -> bool {
        self.sources.iter().all(Source::is_ordered)
    }
}
