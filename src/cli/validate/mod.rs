//! `posetape validate`.

mod file;
mod json;
mod junit;
mod live;
mod text;

use std::path::PathBuf;

use super::input::InputOptions;
use super::lsl_options::StreamOptions;
use super::{Outcome, console, parse, signals};
use crate::model::{Header, Result};
use crate::validate::{Report, Validator};

const EXAMPLES: &str = "\
Examples:
  posetape validate                               Check the live Transforms stream for 5 s
  posetape validate --name MyGame --calibration   Also check its frame, while you move an object
  posetape validate session.xdf --strict          Check a recording, warnings included
  posetape validate header.xml --format junit     Check a saved header, for CI

Exit status: 0 it conforms, 1 it does not, 2 it could not be checked.";

/// Check a live stream or a file against the Transforms specification
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
// A table or a log is judged as it is, not as `convert` would mend it.
#[command(mut_arg("keep_invalid", |arg| arg.default_value("true").hide(true)))]
#[command(mut_arg("fix_scale", |arg| arg.hide(true)))]
pub struct Args {
    /// A .ptape, an XDF, a saved header (XML), or anything that convert reads [default: the live stream]
    #[arg(conflicts_with_all = ["name", "source_id", "stream_type"])]
    file: Option<PathBuf>,
    /// How much to check [default: all of a file; 5 s live, or up to 30 s with --calibration]
    #[arg(long, value_name = "SECONDS", value_parser = parse::positive)]
    duration: Option<f64>,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Check the frame: an object must go 1 m forward, then turn 90° to its right
    #[arg(long)]
    calibration: bool,
    #[command(flatten)]
    live: StreamOptions,
    #[command(flatten)]
    input: InputOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
}

/// What each form of the report is made from.
struct Verdict {
    /// The file's path, or `live stream`.
    input: String,
    /// The stream's name, which a saved header need not have.
    name: Option<String>,
    report: Report,
    /// On the container or the connection: no findings.
    remarks: Vec<String>,
    strict: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let verdict = match &args.file {
        Some(path) => file::judge(path, &args)?,
        None => live::judge(&args)?,
    };
    signals::exit_if_aborted();
    match args.format {
        Format::Text => console::say_styled(text::render(&verdict))?,
        Format::Json => console::say_json(&json::render(&verdict))?,
        Format::Junit => console::say_document(junit::render(&verdict).as_bytes())?,
    }
    Ok(if verdict.report.is_ok(args.strict) { Outcome::Done } else { Outcome::Found })
}

fn validator_for(header: &Header, args: &Args) -> Validator {
    let mut validator = Validator::new(header);
    if args.calibration {
        validator.expect_calibration();
    }
    validator
}
