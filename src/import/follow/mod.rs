//! A live stream from a log that a game is still writing.

mod frames;
mod tail;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::time::{Duration, Instant};

use frames::{LiveFrames, Progress};

use super::ImportOptions;
use crate::model::{Error, Event, Header, Result, Source};
use crate::spec::DEFAULT_NAME;

const POLL: Duration = Duration::from_millis(5);
/// The engine writes its log in bursts. Their frames are spread out as they were logged, but a
/// little faster and never further apart than this, so that a backlog always clears.
const LONGEST_SPACING_S: f64 = 0.1;
const CATCH_UP: f64 = 0.98;

/// The time since following began, and a way to let it pass.
trait Timer: Send {
    fn now(&self) -> Duration;
    fn sleep(&mut self, duration: Duration);
}

impl Timer for Instant {
    fn now(&self) -> Duration {
        self.elapsed()
    }

    fn sleep(&mut self, duration: Duration) {
        std::thread::sleep(duration);
    }
}

/// An engine log that is still being written, as one stream after another: each ends when the log
/// shows a new object. It yields each sample when it is due, timed from when following began.
pub struct Follower {
    frames: LiveFrames,
    timer: Box<dyn Timer>,
    rate_hz: Option<f64>,
    header: Header,
    /// When the frame that has been read, and not yet shown, is due.
    due: Option<Duration>,
    /// When the frame before was due, and its logged time.
    previous: (Duration, Option<f64>),
    /// The latest frame shown; empty before the first.
    channels: Vec<f32>,
    /// With a rate: when the next sample is due, in periods.
    tick: u64,
}

impl Follower {
    pub(crate) fn start(
        path: &Path,
        options: &ImportOptions,
        declared: &[String],
        is_binary: bool,
        warnings: Vec<String>,
    ) -> Result<Self> {
        if is_binary
            || path == Path::new("-")
            || path.is_dir()
            || super::table::is_expected(&path.to_string_lossy(), options)
        {
            return Err(Error::new("only a log file can be followed")
                .at(path.display())
                .with_help("leave --follow out"));
        }
        let mut frames = LiveFrames::new(path, options, declared)?;
        frames.frame.report.warnings.extend(warnings);
        if !path.exists() {
            frames.frame.report.warn(format!("{} does not exist yet; waiting for it", path.display()));
        }
        Ok(Self {
            frames,
            timer: Box::new(Instant::now()),
            rate_hz: options.rate_hz,
            header: Header::pending(DEFAULT_NAME, 0.0),
            due: None,
            previous: (Duration::ZERO, None),
            channels: Vec::new(),
            tick: 0,
        })
    }

    /// Before the first stream: reads on, and says whether its objects are known.
    fn knows_objects(&mut self) -> Result<bool> {
        if self.due.is_some() || self.read()? != Progress::Waiting {
            return Ok(self.due.is_some());
        }
        self.timer.sleep(POLL);
        Ok(self.frames.frame.grown.is_none() && !self.frames.frame.objects.is_empty())
    }

    fn read(&mut self) -> Result<Progress> {
        let now = self.timer.now();
        let progress = self.frames.poll(now)?;
        if let Progress::Frame(time_s) = progress {
            let (previous_due, previous_s) = self.previous;
            let logged_s = time_s.zip(previous_s).map(|(time_s, previous_s)| time_s - previous_s);
            let spacing_s = logged_s.or(self.rate_hz.map(f64::recip)).unwrap_or(0.0) * CATCH_UP;
            // Never zero, so that timestamps keep increasing.
            let due = now.max(previous_due + Duration::from_secs_f64(spacing_s.clamp(1e-4, LONGEST_SPACING_S)));
            self.due = Some(due);
            self.previous = (due, time_s);
        }
        Ok(progress)
    }

    /// With a rate: when the next sample is due. After a stall, the missed ones are not made up for.
    fn next_tick(&mut self, now: Duration) -> Option<Duration> {
        if self.channels.is_empty() {
            return None;
        }
        let rate_hz = self.rate_hz?;
        self.tick = self.tick.max(((now.as_secs_f64() - LONGEST_SPACING_S) * rate_hz).ceil() as u64);
        Some(Duration::try_from_secs_f64(self.tick as f64 / rate_hz).unwrap_or(Duration::MAX))
    }
}

impl Source for Follower {
    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        if self.header.is_pending() {
            return Ok(if self.knows_objects()? { None } else { Some(Event::Idle) });
        }
        let is_busy = self.due.is_none() && self.read()? != Progress::Waiting;
        if self.due.is_some() && self.frames.frame.objects.len() != self.header.objects.len() {
            return Ok(None);
        }
        let now = self.timer.now();
        if let Some(due) = self.due.take_if(|due| *due <= now) {
            if self.channels.is_empty() {
                self.tick = (now.as_secs_f64() * self.rate_hz.unwrap_or(0.0)).ceil() as u64;
            }
            self.channels.clear();
            self.channels.extend(self.frames.frame.objects.iter().flat_map(|object| object.transform.channels()));
            if self.rate_hz.is_none() {
                return Ok(Some(Event::sample(due.as_secs_f64(), &self.channels)));
            }
        } else if !is_busy {
            let wake = [self.due, self.next_tick(now)].into_iter().flatten().fold(now + POLL, Duration::min);
            self.timer.sleep(wake.saturating_sub(now));
        }
        let now = self.timer.now();
        let Some(tick) = self.next_tick(now).filter(|&tick| tick <= now) else { return Ok(Some(Event::Idle)) };
        self.tick += 1;
        Ok(Some(Event::sample(tick.as_secs_f64(), &self.channels)))
    }

    fn next_stream(&mut self) -> Result<bool> {
        let objects = self.frames.frame.directory.objects.clone();
        self.header = Header::transforms(DEFAULT_NAME, self.rate_hz.unwrap_or(0.0), objects)?;
        self.channels.clear();
        Ok(true)
    }

    fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.frames.frame.report.warnings)
    }
}
