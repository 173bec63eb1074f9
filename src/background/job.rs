//! Work on a thread of its own, which its caller can wait for and still be interrupted.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::model::{Error, ErrorKind, Result, Stop, limits, lock};
use crate::pipeline::Observer;

const POLL: Duration = Duration::from_millis(2);

/// The thread's observer, which its caller reads.
#[derive(Default)]
pub struct Progress {
    pub stop: Stop,
    pub samples: AtomicU64,
    warnings: Mutex<Vec<String>>,
    outcome: OnceLock<Result<()>>,
    waiter: Mutex<Option<std::thread::Thread>>,
}

impl Observer for &Progress {
    fn progress(&mut self, samples: u64) {
        self.samples.store(samples, Ordering::Relaxed);
    }

    fn warn(&mut self, warning: &str) {
        lock(&self.warnings).push(warning.into());
    }

    fn should_stop(&mut self) -> bool {
        self.stop.is_requested()
    }
}

/// Dropping it asks the work to stop, and does not wait.
pub struct Job(pub Arc<Progress>);

impl Job {
    pub fn start(work: impl FnOnce(&Progress) -> Result<()> + Send + 'static) -> Result<Self> {
        let progress = Arc::<Progress>::default();
        let own = Arc::clone(&progress);
        std::thread::Builder::new().name("posetape".into()).spawn(move || {
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&own)));
            own.outcome.get_or_init(|| {
                outcome.unwrap_or_else(|_| Err(Error::new("a thread failed").with_kind(ErrorKind::Io)))
            });
            lock(&own.waiter).iter().for_each(std::thread::Thread::unpark);
        })?;
        Ok(Self(progress))
    }

    pub fn has_ended(&self) -> bool {
        self.0.outcome.get().is_some()
    }

    /// Waits until `is_done` or the work ends, and passes on its warnings and its error. Returns false
    /// if the time runs out first.
    pub fn wait(
        &self,
        is_done: impl Fn() -> bool,
        timeout: Option<Duration>,
        observer: &mut dyn Observer,
    ) -> Result<bool> {
        let start = Instant::now();
        *lock(&self.0.waiter) = Some(std::thread::current());
        loop {
            let (is_done, outcome) = (is_done(), self.0.outcome.get());
            let warnings = std::mem::take(&mut *lock(&self.0.warnings));
            warnings.iter().for_each(|warning| observer.warn(warning));
            if is_done || outcome.is_some() {
                return outcome.cloned().unwrap_or(Ok(())).map(|()| true);
            } else if observer.should_stop() {
                return Err(Error::new("interrupted"));
            } else if timeout.is_some_and(|timeout| start.elapsed() >= timeout) {
                return Ok(false);
            }
            std::thread::park_timeout(POLL);
        }
    }

    /// Ends the work in good order.
    pub fn stop(&self, observer: &mut dyn Observer) -> Result<()> {
        self.0.stop.request();
        self.wait(|| false, None, observer).map(drop)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.stop.request();
    }
}

/// Does work that does not always ask its observer, such as reading a log through. If `observer`
/// stops, this returns at once, and the work ends by itself.
pub fn run<T: Send + 'static>(
    work: impl FnOnce(&mut dyn Observer) -> Result<T> + Send + 'static,
    observer: &mut dyn Observer,
) -> Result<T> {
    let (sender, result) = std::sync::mpsc::channel();
    let job = Job::start(move |mut progress| work(&mut progress).map(|value| drop(sender.send(value))))?;
    job.wait(|| false, None, observer)?;
    result.recv().map_err(Error::new)
}

/// The seconds that a program gave for `option`.
pub fn duration(option: &str, seconds: f64) -> Result<Duration> {
    // Not to wait at all is a timeout, but no duration.
    let may_be_zero = option != "--duration";
    limits::check_option(seconds, may_be_zero).map(Duration::from_secs_f64).map_err(|error| error.at(option))
}
