//! `posetape relay`.

use super::broadcast_options::{self, announce, field};
use super::fault_options::FaultOptions;
use super::input::InputOptions;
use super::lsl_options::{StreamOptions, limited};
use super::observer::Terminal;
use super::{Outcome, console, given, parse, signals};
use crate::formats::ReadOptions;
use crate::lsl::{Outlet, Playback};
use crate::model::{Error, Result, Source};
use crate::pipeline;

/// Pass a live stream on under another name, corrected
///
/// The new stream conforms, keeps the source's timestamps on this machine's clock, and stays open while the source restarts. `posetape validate --calibration` prints the options that a wrong emitter needs.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  posetape relay --name Contractor --as Fixed --from unreal --quaternion-order wxyz
  posetape relay --name Tracker --as Head --only Head --rate 30
  posetape relay --name Tracker --as Flaky --fault freeze:HandR@2..3")]
pub struct Args {
    /// The name of the new stream
    #[arg(long = "as", value_name = "NAME", value_parser = field)]
    new_name: String,
    /// Stop this long after connecting [default: at Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = parse::positive)]
    duration: Option<f64>,
    /// Stop when the source is lost, instead of waiting for it to come back
    #[arg(long)]
    until_lost: bool,
    /// The seed of --fault
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// Replace the fault log if it exists
    #[arg(long, hide_short_help = true)]
    force: bool,
    #[command(flatten)]
    stream: StreamOptions,
    #[command(flatten)]
    faults: FaultOptions,
    #[command(flatten)]
    input: InputOptions,
}

pub fn run(args: Args) -> Result<Outcome> {
    let reading = ReadOptions { trusts_recordings: false, conforms: true, ..args.input.read_options()? };
    if reading.unit.is_some() && reading.frame.is_none() {
        return Err(Error::new("--unit corrects a stream only beside --from")
            .with_help("if its axes are right, pass --from stream"));
    }
    given::unused(&reading.unused_by_recording(&[]), "to a live stream");
    args.faults.check_seed();
    args.faults.check_force();
    let inlet = args.stream.connect()?.waiting_for_offsets();
    if inlet.header().name == args.new_name {
        return Err(Error::new(format!(
            "the source is named {:?} too, so receivers could not tell them apart",
            args.new_name
        ))
        .at("--as"));
    }
    signals::end_gracefully();
    console::note(format!("relaying {}", console::stream(inlet.header())));
    let inlet = limited(inlet, args.duration, args.until_lost);
    let (fault_log, content) = (args.faults.log(args.force)?, inlet.header().source_id.clone());
    let (name, faults) = (Some(args.new_name), args.faults.fault);
    let playback = Playback { name, faults, fault_seed: args.seed, fault_log, ..Playback::default() };
    let mut source = playback.relay(reading.adapt(Box::new(inlet))?, &content)?;
    let (mut outlet, mut terminal) =
        (Outlet::open(source.header())?, Terminal::counting(None, "samples").announcing(announce));
    pipeline::run(&mut source, &mut [&mut outlet], &mut terminal)?;
    broadcast_options::end(outlet, terminal);
    Ok(Outcome::Done)
}
