//! `posetape diff`.

use std::path::PathBuf;

use super::input::InputOptions;
use super::observer::Terminal;
use super::{Outcome, console, given, parse};
use crate::coords::Frame;
use crate::inspect::{self, Difference, Quantity, Tolerances};
use crate::model::Result;
use crate::model::text::counted;
use crate::session::{Session, StreamComparison};

/// Compare two files, and name the first and the largest differences
///
/// Values must have the same bits unless a tolerance is given; q equals -q. Exit status 1 means that the files differ.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  posetape diff expected.ptape actual.ptape
  posetape diff run.ptape Game.log --tolerance 0.001 --angle-tolerance 0.1 --ignore-time")]
pub struct Args {
    /// A recording, an engine log or a table
    a: PathBuf,
    /// The one to compare it with
    b: PathBuf,
    /// How far each component of a position or a scale may differ
    #[arg(long, value_name = "METRES", value_parser = parse::non_negative)]
    tolerance: Option<f64>,
    /// How far rotations may differ
    #[arg(long, value_name = "DEGREES", value_parser = parse::non_negative)]
    angle_tolerance: Option<f64>,
    /// How far times, counted from each first frame, may differ
    #[arg(long, value_name = "SECONDS", default_value = "0.000001", value_parser = parse::non_negative)]
    time_tolerance: f64,
    /// Compare frame by frame, whatever their times
    #[arg(long)]
    ignore_time: bool,
    /// Compare every stream, paired by name and type; or repeat --stream
    #[arg(long, conflicts_with = "input_stream")]
    all_streams: bool,
    /// Name differences in this frame's axes, in metres: stream (unity), unreal, ros, ned, gltf (openxr, godot) or blender
    #[arg(long, value_name = "FRAME")]
    to: Option<Frame>,
    #[command(flatten)]
    input: InputOptions,
}

pub fn run(args: Args) -> Result<Outcome> {
    if args.ignore_time {
        given::unused(&["--time-tolerance"], "with --ignore-time");
    }
    let time_s = if args.ignore_time { f64::INFINITY } else { args.time_tolerance };
    let tolerances = Tolerances { value: args.tolerance, angle_deg: args.angle_tolerance, time_s };
    if args.input.is_session(args.all_streams) {
        return diff_sessions(&args, tolerances);
    }
    let (mut a, mut b) = (args.input.open(&args.a)?, args.input.open(&args.b)?);
    let mut terminal = Terminal::new(&a, "frames");
    let comparison = inspect::diff_in(args.to.unwrap_or_default(), &mut a, &mut b, tolerances, &mut terminal)?;
    drop(terminal);
    if let Some(mismatch) = &comparison.mismatch {
        console::say(format!("the files differ in {mismatch}"))?;
        return Ok(Outcome::Found);
    }

    let mut findings = comparison.findings();
    match &comparison.retyped {
        Some(retyped) if a.is_recording && b.is_recording => findings.push(retyped.clone()),
        Some(retyped) => console::note(format!("not counted, since a text file's are inferred: {retyped}")),
        None => {}
    }
    match findings.as_slice() {
        [] if comparison.largest.iter().all(|largest| largest.quantity == Quantity::Time) => {
            console::say(format!("same: {}", counted(comparison.frames[0], "frame")))?;
        }
        [] => console::say(format!("same within the tolerances: {}", counted(comparison.frames[0], "frame")))?,
        _ => console::say(format!("the files differ\n  {}", findings.join("\n  ")))?,
    }
    comparison.largest.iter().try_for_each(|difference| console::say(largest(difference)))?;
    Ok(if findings.is_empty() { Outcome::Done } else { Outcome::Found })
}

fn diff_sessions(args: &Args, tolerances: Tolerances) -> Result<Outcome> {
    let open = |path| Session::open(path, &args.input.session_options()?, &args.input.wanted());
    let streams = open(&args.a)?.diff_in(
        args.to.unwrap_or_default(),
        &mut open(&args.b)?,
        tolerances,
        &mut Terminal::without_bar(),
    )?;
    for StreamComparison { name, comparison, findings } in &streams {
        match comparison.as_ref().filter(|_| findings.is_empty()) {
            Some(comparison) => console::say(format!("{name:?}: same: {}", counted(comparison.frames[0], "frame")))?,
            None => console::say(format!("{name:?} differs\n  {}", findings.join("\n  ")))?,
        }
        comparison.iter().flat_map(|own| &own.largest).try_for_each(|difference| console::say(largest(difference)))?;
    }
    Ok(if streams.iter().all(|stream| stream.findings.is_empty()) { Outcome::Done } else { Outcome::Found })
}

fn largest(Difference { quantity, frame, place, size, .. }: &Difference) -> String {
    let (what, unit) = match quantity {
        Quantity::Time => ("time", " s"),
        Quantity::Position => ("position", " m"),
        Quantity::Rotation => ("rotation", " degrees"),
        Quantity::Scale => ("scale", ""),
        Quantity::Value => ("value", ""),
    };
    let size = if *size < 1e-3 { format!("{size:.2e}") } else { format!("{size:.4}") };
    format!("  largest in {what}: {size}{unit} at frame {frame}, {place}")
}
