//! The one loop: moves a stream from a source into sinks.

use std::time::Duration;

use crate::model::{Header, Result, Sink, Source};

const READY_POLL: Duration = Duration::from_millis(5);

/// Follows a run, and can stop it. `()` is one that ignores everything, warnings included.
pub trait Observer {
    /// A stream begins: the first, or one that came back with another structure.
    fn begin(&mut self, header: &Header) {
        let _ = header;
    }

    /// This many samples of the present stream have gone by.
    fn progress(&mut self, samples: u64) {
        let _ = samples;
    }

    /// The source or a sink has something to say.
    fn warn(&mut self, warning: &str) {
        let _ = warning;
    }

    /// Asked before each event. What has already arrived from a live source is still delivered.
    fn should_stop(&mut self) -> bool {
        false
    }
}

impl Observer for () {}

/// Gathers the warnings.
impl Observer for Vec<String> {
    fn warn(&mut self, warning: &str) {
        self.push(warning.into());
    }
}

/// Why a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The source ended, or a sink had all that it needs.
    Finished,
    /// The observer stopped it.
    Stopped,
    /// The stream came back with another structure, which a sink could not follow. The source has
    /// the new header, and can be run into other sinks.
    Restarted,
}

/// Writes every event to every sink, then finishes the sinks. After a failure they are aborted, so
/// that a recording keeps what came before it; the first error is the one returned.
pub fn run(source: &mut dyn Source, sinks: &mut [&mut dyn Sink], observer: &mut dyn Observer) -> Result<Ending> {
    let mut outcome = run_streams(source, sinks, observer);
    for sink in sinks.iter_mut() {
        if outcome.is_err() {
            drop(sink.abort());
        } else if let Err(error) = sink.finish() {
            outcome = Err(error);
        }
    }
    pass_on_warnings(source, sinks, observer);
    outcome
}

fn run_streams(source: &mut dyn Source, sinks: &mut [&mut dyn Sink], observer: &mut dyn Observer) -> Result<Ending> {
    let mut is_draining = false;
    loop {
        observer.begin(source.header());
        pass_on_warnings(source, sinks, observer);
        if !wait_until_ready(source, sinks, observer) {
            return Ok(Ending::Stopped);
        }
        if let Some(ending) = run_stream(source, sinks, observer, &mut is_draining)? {
            return Ok(ending);
        }
        if !source.next_stream()? {
            // Asked once more, since the signal that stops us may also be what ended a pipe.
            return Ok(if is_draining || observer.should_stop() { Ending::Stopped } else { Ending::Finished });
        }
        let mut can_follow = true;
        for sink in sinks.iter_mut() {
            can_follow &= sink.restart(source.header())?;
        }
        if !can_follow {
            return Ok(Ending::Restarted);
        }
    }
}

/// Returns false if the observer stops the wait.
pub(crate) fn wait_until_ready(
    source: &mut dyn Source,
    sinks: &mut [&mut dyn Sink],
    observer: &mut dyn Observer,
) -> bool {
    while !sinks.iter().all(|sink| sink.is_ready()) {
        if observer.should_stop() {
            return false;
        }
        std::thread::sleep(READY_POLL);
        pass_on_warnings(source, sinks, observer);
    }
    true
}

/// `None` when the stream itself has ended.
fn run_stream(
    source: &mut dyn Source,
    sinks: &mut [&mut dyn Sink],
    observer: &mut dyn Observer,
    is_draining: &mut bool,
) -> Result<Option<Ending>> {
    let mut samples = 0;
    loop {
        if !*is_draining && observer.should_stop() {
            *is_draining = source.drain();
            if !*is_draining {
                return Ok(Some(Ending::Stopped));
            }
        }
        let Some(event) = source.next_event()? else { return Ok(None) };
        for sink in sinks.iter_mut() {
            sink.write(event)?;
        }
        if event.any_sample().is_some() {
            samples += 1;
            observer.progress(samples);
        }
        pass_on_warnings(source, sinks, observer);
        if sinks.iter().any(|sink| sink.is_done()) {
            return Ok(Some(Ending::Finished));
        }
    }
}

fn pass_on_warnings(source: &mut dyn Source, sinks: &mut [&mut dyn Sink], observer: &mut dyn Observer) {
    for warning in source.take_warnings() {
        observer.warn(&warning);
    }
    for warning in sinks.iter_mut().flat_map(|sink| sink.take_warnings()) {
        observer.warn(&warning);
    }
}
