//! Shows a live LSL stream, through its losses and restarts.

use std::time::{Duration, Instant};

use super::Live;
use super::findings::Reporter;
use crate::lsl::Inlet;
use crate::model::{Event, Result, Sink, Source, Stop};
use crate::view::State;

/// How long a stream may take to start before its silence is a finding.
const GRACE: Duration = Duration::from_secs(2);

/// Goes on until `stop`.
pub fn show_stream(live: &Live, mut inlet: Inlet, stop: &Stop, warn: &dyn Fn(&str)) -> Result<()> {
    let stage = live.stage();
    loop {
        let mut feed = live.show(inlet.header())?;
        let mut reporter = Reporter::new(stage, inlet.header(), warn);
        let (connected, mut is_lost, mut has_samples) = (Instant::now(), false, false);
        live.say("Connected. The stream has sent no sample yet.");
        while let Some(event) = inlet.next_event()?.filter(|_| !stop.is_requested()) {
            has_samples |= matches!(event, Event::Sample(_));
            reporter.add(event);
            feed.write(event)?;
            match (std::mem::replace(&mut is_lost, inlet.is_lost()), is_lost) {
                (false, true) => {
                    stage.announce(State::Lost, "The stream is lost. It is picked up again if it comes back.")
                }
                (true, false) => stage.announce(State::Showing, ""),
                _ => {}
            }
            if reporter.is_due() && (has_samples || connected.elapsed() > GRACE) {
                reporter.post(&mut inlet);
            }
        }
        reporter.post(&mut inlet);
        if stop.is_requested() || !inlet.advance() {
            return Ok(());
        }
    }
}
