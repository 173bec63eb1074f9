//! Shows a recording at once, then goes through it for what only the whole can tell: its bounds,
//! the validator's findings, and the messages that hold at each time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Live;
use super::findings::Reporter;
use super::moment::Board;
use super::playhead::Playhead;
use crate::model::{Event, MessageKind, Result, Source, Stop};
use crate::pipeline::retime::{SteadyTime, retimed};
use crate::spec::Receiver;
use crate::view::{Show, State};

/// A pass that is not over after the first of these rests for the second, while the browser starts.
const QUICK_PASS: Duration = Duration::from_millis(100);
const REST: Duration = Duration::from_millis(1200);

type Opened = Box<dyn Source + Send>;

/// Returns once the recording has been gone through; the page is still served after that. `reopen`
/// gives a second reader, so that the page need not wait for the first. Without it, the page reads a copy.
pub fn show_file(
    live: &Live,
    title: &str,
    mut source: Opened,
    reopen: Option<&dyn Fn() -> Result<Opened>>,
    stop: &Stop,
    warn: &dyn Fn(&str),
) -> Result<()> {
    let stage = live.stage();
    let header = source.header().clone();
    let mut reporter = Reporter::new(stage, &header, warn);
    stage.appearance().unused_rules(&header.objects).into_iter().for_each(|warning| reporter.warn(warning));
    let present = |source| {
        let playhead = Arc::new(Playhead::new(source));
        stage.present(title, &header, Arc::clone(&playhead) as Arc<dyn Show>);
        stage.announce(State::Showing, "");
        playhead
    };
    stage.announce(State::Loading, format!("Reading {title}"));
    let (playhead, mut whole) = match reopen {
        Some(reopen) => (present(source), reopen()?),
        None => (present(retimed(&mut *source, stop)?), source),
    };
    whole.seek(f64::NEG_INFINITY)?;
    let is_ordered = survey(live, &mut *whole, &playhead, Some(&mut reporter), stop)?;
    if !is_ordered && !stop.is_requested() {
        reporter
            .warn(format!("{title}: the timestamps do not always increase, so the samples are shown in file order"));
        if reopen.is_some() {
            stage.announce(State::Loading, format!("Putting {title} on one clock"));
            let playhead = present(retimed(&mut *whole, stop)?);
            whole.seek(f64::NEG_INFINITY)?;
            survey(live, &mut *whole, &playhead, None, stop)?;
        }
    }
    Ok(())
}

/// Says whether the timestamps always increase.
fn survey(
    live: &Live,
    source: &mut dyn Source,
    playhead: &Playhead,
    mut reporter: Option<&mut Reporter<'_>>,
    stop: &Stop,
) -> Result<bool> {
    let mut receiver = Receiver::new(source.header())?;
    let (mut clock, mut board) = (SteadyTime::new(source.header()), Board::default());
    let (mut low, mut high) = ([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);
    let (mut checkpoint_s, mut measured_s, mut is_ordered) = (f64::NEG_INFINITY, f64::NEG_INFINITY, true);
    let (spacing_s, mut started) = (playhead.checkpoint_spacing_s(), Some(Instant::now()));
    while let Some(event) = source.next_event()?.filter(|_| !stop.is_requested()) {
        match event {
            Event::Sample(sample) => {
                let time_s = clock.advance(sample.time_s);
                is_ordered &= time_s == sample.time_s;
                if time_s >= checkpoint_s + spacing_s {
                    checkpoint_s = time_s;
                    playhead.add_checkpoint(time_s, &board);
                    if started.take_if(|started| started.elapsed() > QUICK_PASS).is_some() {
                        std::thread::sleep(REST);
                    }
                }
                // The bounds only aim the camera, so a few samples do.
                if time_s >= measured_s + spacing_s / 10.0 {
                    measured_s = time_s;
                    let positions = receiver.exact(sample.values).iter().map(|transform| transform.position);
                    for position in positions.filter(|position| position.iter().all(|value| value.is_finite())) {
                        low = std::array::from_fn(|axis| low[axis].min(position[axis]));
                        high = std::array::from_fn(|axis| high[axis].max(position[axis]));
                    }
                }
            }
            // Readings are large, and come again within the seconds that a seek reads anyway.
            Event::Message(message) if message.kind != MessageKind::Reading => board.post(message),
            _ => {}
        }
        if let Some(reporter) = &mut reporter {
            reporter.add(event);
            if reporter.is_due() {
                reporter.post(source);
            }
        }
    }
    playhead.add_checkpoint(f64::INFINITY, &board);
    if let Some(reporter) = reporter.filter(|_| !stop.is_requested()) {
        reporter.post(source);
    }
    live.stage().note(|notes| notes.bounds = (low[0] <= high[0]).then_some([low, high]));
    Ok(is_ordered)
}
