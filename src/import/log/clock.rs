//! Which lines of a log make one frame, and which frames one run.

use super::prefix::{Stamp, Time};
use crate::import::runs::Break;

/// Without a pose for this long, the game was not being played.
const PAUSE_S: f64 = 60.0;
/// No frame lasts longer, and threads never log this far out of order.
const FRAME_S: f64 = 1.0;

#[derive(Debug, Default)]
pub struct LogClock {
    /// The first stamp of the current frame.
    frame: Option<Stamp>,
    /// Of the current frame, in its run.
    pub index: u64,
    /// How often play had started by the latest pose.
    starts: u64,
}

impl LogClock {
    /// Begins a new run if something parts a pose with this stamp from the one before.
    #[inline]
    pub fn run_break(&mut self, stamp: Stamp, starts: u64) -> Option<Break> {
        let is_restarted = std::mem::replace(&mut self.starts, starts) != starts;
        let found = match seconds_between(self.frame?, stamp) {
            _ if is_restarted => Break::Restart,
            Some(seconds) if seconds > PAUSE_S => Break::Pause { seconds },
            Some(seconds) if seconds < -FRAME_S => Break::TimeGoesBack,
            _ => return None,
        };
        *self = Self { starts, ..Self::default() };
        Some(found)
    }

    /// Whether this stamp alone shows that the current frame is over.
    #[inline]
    pub fn is_past(&self, stamp: Stamp) -> bool {
        self.frame.is_none_or(|frame| match (frame.frame.zip(stamp.frame), seconds_between(frame, stamp)) {
            // The counter wraps, so the same number may come round again.
            (Some((current, new)), seconds) => current != new || seconds.is_some_and(|seconds| seconds > FRAME_S),
            (None, seconds) => seconds.is_some_and(|seconds| seconds != 0.0),
        })
    }

    /// Moves to the frame of a pose, and returns whether that is a new one. Without a stamp, only
    /// an object that `is_repeated` can show that.
    #[inline]
    pub fn advance(&mut self, stamp: Stamp, is_repeated: bool) -> bool {
        let is_new = self.is_past(stamp) || (is_repeated && stamp == Stamp::default());
        if is_new {
            self.index += u64::from(self.frame.is_some());
            self.frame = Some(stamp);
        }
        is_new
    }

    /// The current frame's.
    pub fn time(&self) -> Option<Time> {
        self.frame?.time
    }
}

#[inline]
fn seconds_between(from: Stamp, to: Stamp) -> Option<f64> {
    if from.time? == to.time? { Some(0.0) } else { Some(to.time?.seconds() - from.time?.seconds()) }
}
