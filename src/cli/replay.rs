//! `posetape replay`.

use std::path::PathBuf;

use indicatif::ProgressBar;

use super::broadcast_options::{self, BroadcastOptions, say_sent};
use super::input::InputOptions;
use super::{Outcome, console, parse, signals};
use crate::lsl::broadcast::{Broadcast, Preview, Timeline};
use crate::model::{Error, Event, Result, Sink, Source, limits};

/// Stream a file to LSL at its own rate
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  posetape replay run.ptape --wait
  posetape replay session.xdf --loop --speed 2
  posetape replay --follow Saved/Logs/Game.log
  posetape replay run.ptape --fault dropout,nan --seed 3")]
pub struct Args {
    /// A recording, an engine log or a table
    file: PathBuf,
    /// Play this many times faster; timestamps and the nominal rate follow
    #[arg(long, value_name = "X", default_value = "1", value_parser = parse::positive)]
    speed: f64,
    /// Start again at the end, until stopped
    #[arg(long = "loop")]
    is_looping: bool,
    /// Start this long after the first frame
    #[arg(long, value_name = "SECONDS", value_parser = parse::non_negative)]
    start: Option<f64>,
    /// Stop before this long after the first frame
    #[arg(long, value_name = "SECONDS", value_parser = parse::positive)]
    end: Option<f64>,
    /// Skip any longer pause in the file
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse::positive)]
    max_gap: f64,
    /// Stream an engine log while the game is still writing it
    #[arg(long, conflicts_with_all = ["speed", "is_looping", "start", "end", "max_gap"])]
    follow: bool,
    /// With --follow: the objects to expect, so that the stream need not reopen when they appear
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "follow")]
    objects: Vec<String>,
    /// The seed of --fault
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    #[command(flatten)]
    broadcast: BroadcastOptions,
    #[command(flatten)]
    input: InputOptions,
}

/// Timestamps are sums of rounded numbers: a frame this close to a bound is on it.
const ROUNDING_S: f64 = 1e-6;

pub fn run(args: Args) -> Result<Outcome> {
    args.broadcast.lsl.apply()?;
    if args.follow { follow(&args) } else { replay(&args) }.map(|()| Outcome::Done)
}

/// One stream after another, since a new object needs a new stream (section 9).
fn follow(args: &Args) -> Result<()> {
    let mut log = crate::formats::Follower::new(&args.file, &args.input.read_options()?, &args.objects)?;
    let stop = signals::end_gracefully();
    log.take_warnings().into_iter().for_each(console::warn);
    let mut options = args.broadcast.clone();
    while log.next_event()?.is_some() && !stop.is_requested() {}
    while !stop.is_requested() && log.next_stream()? {
        console::warn_of(&mut log);
        let mut broadcast = options.open(log.header(), "followed", None, args.seed)?;
        let mut send_all = || {
            while let Some(event) = log.next_event()?.filter(|_| !stop.is_requested()) {
                broadcast.write(event)?;
                console::warn_of(&mut log);
            }
            Ok(())
        };
        send_all().and(broadcast.finish())?;
        say_sent(&broadcast);
        options.forget_source_id();
    }
    console::warn_of(&mut log);
    Ok(())
}

fn replay(args: &Args) -> Result<()> {
    let mut source = Box::new(args.input.open(&args.file)?);
    let preview = Preview::of(&mut *source)?;
    console::warn_of(&mut *source);
    let mut header = source.header().clone();
    header.rate_hz *= args.speed;
    if header.rate_hz > 0.0 && args.speed > 1.0 {
        limits::check_rate(header.rate_hz).map_err(|error| error.at(format!("--speed {}", args.speed)))?;
    }
    let first_s = preview.first_s.ok_or_else(|| Error::new("there is no sample to replay").at(args.file.display()))?;
    let bound = |seconds: Option<f64>| seconds.map(|seconds| first_s + seconds - ROUNDING_S);
    let bounds = (bound(args.start), bound(args.end));
    // Before anyone is made to wait for it.
    if !lap(&mut *source, bounds, |_| Ok(false))? {
        let duration_s = source.extent().map_or(0.0, |extent| extent.last_s - first_s);
        return Err(Error::new(format!("no frame lies between --start and --end; the last is at {duration_s:.3} s"))
            .at(args.file.display()));
    }

    let content = format!("{} {:?}", preview.fingerprint, (args.start, args.end));
    let timeline = Timeline::new(args.speed, preview.seam_s, args.max_gap);
    let mut broadcast = args.broadcast.open(&header, &content, Some(timeline), args.seed)?;
    let is_whole_once = !args.is_looping && bounds == (None, None);
    let bar = console::progress(source.extent().filter(|_| is_whole_once).map(|extent| extent.frames), "samples");
    let played = play(&mut *source, bounds, args.is_looping, &mut broadcast, &bar);
    drop(bar);
    played.and(broadcast.finish())?;
    broadcast_options::end(broadcast);
    Ok(())
}

/// The timestamps of `--start` and `--end`.
type Bounds = (Option<f64>, Option<f64>);

fn play(
    source: &mut dyn Source,
    bounds: Bounds,
    is_looping: bool,
    broadcast: &mut Broadcast,
    bar: &ProgressBar,
) -> Result<()> {
    let stop = signals::end_gracefully();
    loop {
        let had_samples = lap(source, bounds, |event| {
            broadcast.write(event)?;
            bar.set_position(broadcast.sent());
            Ok(!stop.is_requested())
        })?;
        console::warn_of(source);
        if !is_looping || !had_samples || stop.is_requested() {
            return Ok(());
        }
        broadcast.start_over();
    }
}

/// Hands `take` the samples within the bounds, until it declines more. Returns whether there was one.
fn lap(
    source: &mut dyn Source,
    (start_s, end_s): Bounds,
    mut take: impl FnMut(Event<'_>) -> Result<bool>,
) -> Result<bool> {
    source.seek(start_s.unwrap_or(f64::NEG_INFINITY))?;
    let mut has_started = false;
    while let Some(event) = source.next_event()? {
        let Event::Sample(sample) = event else { continue };
        if end_s.is_some_and(|end_s| sample.time_s >= end_s) {
            break;
        }
        has_started |= start_s.is_none_or(|start_s| sample.time_s >= start_s);
        if has_started && !take(event)? {
            break;
        }
    }
    Ok(has_started)
}
