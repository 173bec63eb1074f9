//! `posetape compare`.

use std::path::PathBuf;

use super::{Outcome, console};
use crate::model::Result;
use crate::model::text::counted;
use crate::trials::Comparison;

/// Pair two runs of `trials` by seed, and say how much more the second scores
#[derive(clap::Args)]
#[command(after_help = "\
The interval is Student's, at 95%, for the mean of the differences b - a.

Examples:
  posetape compare old.jsonl new.jsonl
  posetape compare old.jsonl new.jsonl --json")]
pub struct Args {
    /// Results that `posetape trials` wrote
    a: PathBuf,
    /// Those to compare with them
    b: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let comparison = Comparison::of_files(&args.a, &args.b)?;
    if comparison.left_out > 0 {
        console::warn(format!("{} left out, for want of a score in both files", counted(comparison.left_out, "seed")));
    }
    if args.json {
        console::say_json(&comparison)?
    } else {
        console::say(&comparison)?
    }
    Ok(Outcome::Done)
}
