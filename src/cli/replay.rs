//! `posetape replay`.

use std::path::PathBuf;

use super::broadcast_options::{self, BroadcastOptions};
use super::input::InputOptions;
use super::{Outcome, given, parse};
use crate::formats::Follower;
use crate::lsl::Playback;
use crate::model::Result;
use crate::pipeline;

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

pub fn run(args: Args) -> Result<Outcome> {
    args.broadcast.lsl.apply()?;
    if args.broadcast.fault.is_empty() {
        given::unused(&["--seed"], "without --fault");
    }
    let Args { speed, is_looping, start: start_s, end: end_s, max_gap: max_gap_s, .. } = args;
    let playback = Playback { speed, is_looping, start_s, end_s, max_gap_s, ..args.broadcast.playback(args.seed) };
    let mut source = if args.follow {
        playback.live(Follower::new(&args.file, &args.input.read_options()?, &args.objects)?, "followed")?
    } else {
        playback.file(args.input.open(&args.file)?).map_err(|error| error.at(args.file.display()))?
    };
    let (mut outlet, mut terminal) = args.broadcast.open(&source)?;
    pipeline::run(&mut source, &mut [&mut outlet], &mut terminal)?;
    broadcast_options::end(outlet, terminal);
    Ok(Outcome::Done)
}
