//! Judges a live stream.

use super::{Args, Verdict, validator_for};
use crate::cli::console;
use crate::lsl::local_clock;
use crate::model::text::counted;
use crate::model::{Error, Event, Result, Source};
use crate::validate::FIRST_SAMPLE_S;

const LIVE_S: f64 = 5.0;
/// Long enough for a person to perform the test.
const CALIBRATION_S: f64 = 30.0;

pub fn judge(args: &Args) -> Result<Verdict> {
    if args.input.stream.is_some() {
        return Err(Error::new("--stream chooses among the streams of a file").with_help("use --name for a live one"));
    }
    let mut inlet = args.live.connect()?;
    let name = inlet.header().name.clone();
    let mut validator = validator_for(inlet.header(), args);
    let duration_s = args.duration.unwrap_or(if args.calibration { CALIBRATION_S } else { LIVE_S });
    console::note(format!("Listening to {name:?} for {duration_s} s"));
    if args.calibration {
        console::note("Move one object 1 m forward, then turn it 90° to its right");
    }
    let bar = console::progress(None, "samples");
    let start_s = local_clock();
    validator.add_live(Event::Idle, start_s, false);
    let mut has_offset = false;
    loop {
        let has_waited = inlet.waiting() > 1;
        let Some(event) = inlet.next_event()? else { break };
        let now_s = local_clock();
        has_offset |= matches!(event, Event::ClockOffset { .. });
        validator.add_live(event, now_s, has_waited);
        bar.set_position(validator.samples());
        // However short the check, the first sample and the clock get their time.
        let elapsed_s = now_s - start_s;
        let is_judgeable = elapsed_s > FIRST_SAMPLE_S || (validator.samples() > 0 && has_offset);
        if is_judgeable && (elapsed_s >= duration_s || (elapsed_s >= LIVE_S && validator.has_passed_calibration())) {
            break;
        }
    }
    if let Some(successor) = inlet.successor() {
        validator.add_successor(inlet.header(), successor);
    } else if inlet.is_lost() {
        validator.close();
    }
    let mut remarks = inlet.take_warnings();
    if inlet.dropped() > 0 {
        remarks.push(format!("this machine dropped {}, which can show as gaps", counted(inlet.dropped(), "sample")));
    }
    Ok(Verdict {
        input: "live stream".into(),
        name: Some(name),
        report: validator.report(),
        remarks,
        strict: args.strict,
    })
}
