//! `posetape record`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::lsl_options::StreamOptions;
use super::{Outcome, console, parse, signals};
use crate::formats::recording::Recording;
use crate::lsl::Inlet;
use crate::model::text::counted;
use crate::model::{Event, Result, Sink, Source};
use crate::validate::cadence::Cadence;

/// Record a live stream, valid or not
///
/// The header, the samples and their timestamps are kept bit for bit, with the clock offsets. A source that restarts continues the file after a marked gap; one that comes back with another structure starts FILE-2, FILE-3 and so on.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  posetape record -o run.ptape
  posetape record -o run.xdf --name TransformSim --duration 60")]
pub struct Args {
    /// The .ptape or .xdf file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Stop this long after connecting [default: at Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = parse::positive)]
    duration: Option<f64>,
    /// Stop when the source is lost, instead of waiting for it to come back
    #[arg(long)]
    until_lost: bool,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    stream: StreamOptions,
}

pub fn run(args: Args) -> Result<Outcome> {
    Recording::check(&args.output, args.force)?;
    let mut inlet = args.stream.connect()?;
    let stop = signals::end_gracefully();
    let end = args.duration.map(|duration_s| Instant::now() + Duration::from_secs_f64(duration_s));
    let is_over = |inlet: &Inlet| {
        stop.is_requested() || end.is_some_and(|end| Instant::now() >= end) || (args.until_lost && inlet.is_lost())
    };
    record(&mut inlet, &args.output, args.force, is_over)?;
    // Later files are never replaced: nobody named them.
    let mut later = std::iter::repeat_with(|| Recording::next_path(&args.output));
    while let Some(path) = inlet.advance().then(|| later.next()).flatten() {
        record(&mut inlet, &path, false, is_over)?;
    }
    Ok(Outcome::Done)
}

/// Writes one file, until it is over or the structure changes.
fn record(inlet: &mut Inlet, path: &Path, force: bool, is_over: impl Fn(&Inlet) -> bool) -> Result<()> {
    let mut recording = Recording::create(path, inlet.header(), force)?;
    console::note(format!("recording {} to {}; Ctrl-C stops", console::stream(inlet.header()), path.display()));
    let bar = console::progress(None, "samples");
    let (mut cadence, mut samples, mut restarts) = (Cadence::default(), 0u64, 0u64);
    let dropped_before = inlet.dropped();
    // Once it is over: how many of the samples that had arrived by then are still to be written.
    let mut left = None;
    loop {
        left = left.or_else(|| is_over(inlet).then(|| inlet.waiting()));
        let Some(event) = (left != Some(0)).then(|| inlet.next_event()).transpose()?.flatten() else { break };
        recording.write(event)?;
        match event {
            Event::Sample(sample) => {
                cadence.add(sample.time_s);
                samples += 1;
                bar.set_position(samples);
                left = left.map(|left| left - 1);
            }
            Event::Gap => {
                cadence.interrupt();
                restarts += 1;
            }
            Event::Idle => left = left.map(|_| 0),
            _ => {}
        }
        console::warn_of(inlet);
    }
    drop(bar);
    console::warn_of(inlet);
    recording.finish()?;

    let gaps = cadence.measures().and_then(|measures| measures.gaps).filter(|_| inlet.header().rate_hz > 0.0);
    if let Some(gaps) = gaps {
        console::warn(format!(
            "{} in the timestamps, the first at sample {}, the longest of {:.3} s",
            counted(gaps.count, "gap"),
            gaps.first.sample,
            gaps.longest_s
        ));
    }
    console::say(format!(
        "{}: {}, {} dropped, {}",
        path.display(),
        counted(samples, "sample"),
        inlet.dropped() - dropped_before,
        counted(restarts, "restart")
    ))
}
