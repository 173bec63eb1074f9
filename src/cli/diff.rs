//! `posetape diff`.

use std::path::PathBuf;

use super::input::InputOptions;
use super::{Outcome, console, parse};
use crate::inspect::diff::{self, Comparison, Difference, Quantity, Tolerances};
use crate::model::text::counted;
use crate::model::{Header, Result, Source};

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
    #[command(flatten)]
    input: InputOptions,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (mut a, mut b) = (args.input.open(&args.a)?, args.input.open(&args.b)?);
    let are_recordings = a.is_recording && b.is_recording;
    console::warn_of(&mut a);
    console::warn_of(&mut b);
    if let Some(mismatch) = diff::mismatch(a.header(), b.header()) {
        console::say(format!("the files differ in {mismatch}"))?;
        return Ok(Outcome::Found);
    }
    let time_s = if args.ignore_time { f64::INFINITY } else { args.time_tolerance };
    let tolerances = Tolerances { value: args.tolerance, angle_deg: args.angle_tolerance, time_s };
    let bar = console::progress(a.extent().map(|extent| extent.frames), "frames");
    let comparison = diff::compare(&mut a, &mut b, tolerances, || bar.inc(1))?;
    drop(bar);
    console::warn_of(&mut a);
    console::warn_of(&mut b);

    let mut findings = findings(&comparison);
    match retyped(a.header(), b.header()) {
        Some(retyped) if are_recordings => findings.push(retyped),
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

fn findings(comparison: &Comparison) -> Vec<String> {
    let [a_frames, b_frames] = comparison.frames;
    let mut findings = Vec::new();
    if let Some(Difference { frame, place, values: [a, b], .. }) = &comparison.first {
        findings.push(format!("first at frame {frame}, {place}: {a} against {b}"));
        findings.push(format!("in {} of {}", comparison.frames_beyond, counted(a_frames.min(b_frames), "frame")));
    }
    if a_frames != b_frames {
        findings.push(format!("in length: {} against {b_frames}", counted(a_frames, "frame")));
    }
    findings
}

fn retyped(a: &Header, b: &Header) -> Option<String> {
    let (a, b) = a.objects.iter().zip(&b.objects).find(|(a, b)| a.entity_type != b.entity_type)?;
    Some(format!("the entity type of {}: {:?} against {:?}", a.name, a.entity_type, b.entity_type))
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
