//! Where streams come from and where they go.

use super::{Error, Event, Header, Result};

/// A stream being read: a file, a simulation, an LSL inlet.
pub trait Source {
    /// What the stream says of itself.
    fn header(&self) -> &Header;

    /// The next event, or `None` at the end. A live source yields [`Event::Idle`] rather than
    /// block for more than a fraction of a second.
    fn next_event(&mut self) -> Result<Option<Event<'_>>>;

    /// How much there is, when that is known without reading it.
    fn extent(&self) -> Option<Extent> {
        None
    }

    /// Goes to an event at or before the last sample whose timestamp is at most `time_s`, or to
    /// the start if there is none. The caller reads on from there; `f64::NEG_INFINITY` rewinds.
    fn seek(&mut self, time_s: f64) -> Result<()> {
        let _ = time_s;
        Err(Error::new("this source can only be read once, from start to end"))
    }

    /// What the user should be told, gathered since the last call.
    fn take_warnings(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// False once the source has turned out to be cut short or damaged.
    fn is_complete(&self) -> bool {
        true
    }
}

/// The size of a finite stream.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Extent {
    /// The number of samples.
    pub frames: u64,
    /// The first sample's timestamp.
    pub first_s: f64,
    /// The last sample's timestamp.
    pub last_s: f64,
}

impl Extent {
    /// Counts one more sample.
    pub(crate) fn include(&mut self, time_s: f64) {
        if self.frames == 0 {
            self.first_s = time_s;
        }
        self.last_s = time_s;
        self.frames += 1;
    }
}

/// A stream being written. Its header was given when it was made.
pub trait Sink {
    /// Takes the next event, ignoring kinds that it has no place for.
    fn write(&mut self, event: Event<'_>) -> Result<()>;

    /// Writes whatever is held back. Call it once, last: dropping a sink finishes nothing.
    fn finish(&mut self) -> Result<()>;
}
