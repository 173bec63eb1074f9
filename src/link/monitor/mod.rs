//! A real robot's packets as a stream: its last poses, sampled at a steady rate, and what it says.

mod widening;

use std::time::{Duration, Instant};

pub use widening::WideningFile;

use crate::link::{Heard, Listener};
use crate::model::{Header, Result, Stop};

const POLL: Duration = Duration::from_millis(4);
/// The least time between two headers, so that objects which appear together share one.
const SETTLE: Duration = Duration::from_millis(250);
/// After a stop, how many more times to read connections that still have something.
const LAST_POLLS: usize = 100;

/// Where a [`Monitor`]'s findings go.
pub trait Audience {
    /// The objects are now these, and `sample` places them. A stream's objects are fixed (section
    /// 9), so this ends one stream and begins another.
    fn begin(&mut self, header: &Header, sample: &[f32]) -> Result<()>;
    fn hear(&mut self, heard: Heard) -> Result<()>;
    /// One frame; `sample` is empty until there is an object.
    fn frame(&mut self, time_s: f64, sample: &[f32]) -> Result<()>;
}

pub struct Monitor {
    pub listener: Listener,
    pub name: String,
    pub rate_hz: f64,
}

impl Monitor {
    /// Runs for `frames` frames, or until stopped.
    pub fn run(&mut self, frames: u64, stop: &Stop, audience: &mut dyn Audience) -> Result<()> {
        let start = Instant::now();
        let (mut shown, mut next_header) = (0, start);
        for frame in 0..frames {
            let due_s = frame as f64 / self.rate_hz;
            let is_last = self.listen_until(start, due_s, stop, audience)? || frame + 1 == frames;
            let (poses, now) = (&self.listener.poses, Instant::now());
            if poses.objects().len() > shown && (now >= next_header || is_last) {
                shown = poses.objects().len();
                let header = Header::transforms(&self.name, self.rate_hz, poses.objects().to_vec())?;
                audience.begin(&header, &poses.sample(shown))?;
                // A long recording is slow to widen: spend at most a tenth of the time on that.
                next_header = now + SETTLE.max(now.elapsed() * 10);
            }
            audience.frame(due_s, &poses.sample(shown))?;
            if is_last {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether it was stopped.
    fn listen_until(&mut self, start: Instant, due_s: f64, stop: &Stop, audience: &mut dyn Audience) -> Result<bool> {
        loop {
            let (is_stopped, now_s) = (stop.is_requested(), start.elapsed().as_secs_f64());
            for _ in 0..if is_stopped { LAST_POLLS } else { 1 } {
                self.listener.poll(now_s.min(due_s)).into_iter().try_for_each(|heard| audience.hear(heard))?;
            }
            if is_stopped || now_s >= due_s {
                return Ok(is_stopped);
            }
            std::thread::sleep(Duration::from_secs_f64((due_s - now_s).min(POLL.as_secs_f64())));
        }
    }
}
