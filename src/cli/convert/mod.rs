//! `posetape convert`.

mod summary;

use std::path::{Path, PathBuf};

use super::input::{InputOptions, open_all};
use super::observer::Terminal;
use super::{Outcome, console, given, parse};
use crate::coords::{Axes, Frame, LengthUnit};
use crate::formats::text::read_pose;
use crate::formats::{self, Input, OutputFormat, WriteOptions};
use crate::inspect::Summary;
use crate::model::{Error, Result, Source};
use crate::pipeline::{self, Trimmed};

/// Convert logs, tables and recordings between formats and frames.
#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = AFTER_HELP)]
pub struct Args {
    /// The file to read, then the file to write; - is standard input or output. Several logs or
    /// tables merge into one stream
    #[arg(value_name = "FILE", required_unless_present = "pose")]
    files: Vec<PathBuf>,

    /// The frame to write [default: stream; ros for TUM and MCAP]
    #[arg(long, value_name = "FRAME")]
    to: Option<Frame>,

    /// The length unit to write; --unit does the same when the input is in the stream's frame
    #[arg(long, value_name = "UNIT")]
    to_unit: Option<LengthUnit>,

    /// ptape, xdf, csv, jsonl, tum, mcap or glb [default: by the extension; csv for -]
    #[arg(long)]
    format: Option<OutputFormat>,

    /// Start this many seconds after the first sample
    #[arg(long, value_name = "S", value_parser = parse::non_negative)]
    start: Option<f64>,

    /// End just before this many seconds after the first sample
    #[arg(long, value_name = "S", value_parser = parse::positive)]
    end: Option<f64>,

    /// Print the summary and write nothing; with one input, the output can be left out
    #[arg(long)]
    dry_run: bool,

    /// Convert this one pose instead of a file
    #[arg(long, value_name = "TEXT", conflicts_with = "files", allow_hyphen_values = true)]
    pose: Option<String>,

    /// Replace an existing output
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    input: InputOptions,
}

const USAGE: &str = "posetape convert [OPTIONS] <IN>... <OUT>\n       posetape convert [OPTIONS] --pose <TEXT>";

const AFTER_HELP: &str = "\
Reads .ptape, XDF, Unreal and Unity logs, tables (CSV, TUM, EuRoC, AirSim) and JSON Lines.
Writes .ptape, .xdf, .csv, .jsonl, .tum, .mcap and .glb.

Examples:
  posetape convert Game.log run.ptape
  posetape convert Game.log --dry-run
  posetape convert poses.csv run.xdf --from unreal --rate 60
  posetape convert head_movement_T001.csv hand_movement_T001.csv trial.ptape
  posetape convert run.ptape enemy.tum --only Enemy_00 --start 2 --end 10
  posetape convert --from unreal --pose \"X=100 Y=0 Z=0 P=0 Y=90 R=0\"";

const POSE_OPTIONS: [&str; 9] =
    ["--pose", "--from", "--unit", "--to", "--to-unit", "--angle-unit", "--decimal", "--fix-scale", "--keep-invalid"];
/// With one of these, whoever converts a recording expects other numbers than they would get.
const TEXT_OPTIONS: [&str; 6] = ["--from", "--columns", "--pattern", "--session", "--time-unit", "--fix-scale"];

pub fn run(args: Args) -> Result<Outcome> {
    match &args.pose {
        Some(text) => convert_pose(text, &args),
        None => convert_files(&args),
    }
    .map(|()| Outcome::Done)
}

fn convert_pose(text: &str, args: &Args) -> Result<()> {
    given::only(&POSE_OPTIONS, "to --pose");
    let transform = read_pose(text, &args.input.read_options()?).map_err(|error| error.at("--pose"))?;
    let axes = Axes::new(args.to.unwrap_or_default(), args.to_unit);
    let converted = axes.express(&transform);
    let listed = |values: &[f64]| {
        // Rounded, so that what is left of a right angle's cosine shows as 0.
        let shown = values.iter().map(|value| (((value * 1e7).round() / 1e7 + 0.0) as f32).to_string());
        shown.collect::<Vec<_>>().join(", ")
    };
    console::say_table(&[
        ["frame".into(), axes.to_string()],
        ["position".into(), listed(&converted.position)],
        ["rotation".into(), listed(&converted.rotation)],
        ["scale".into(), listed(&converted.scale)],
    ])
}

fn convert_files(args: &Args) -> Result<()> {
    let (inputs, output) = args.paths()?;
    let path = output.unwrap_or(Path::new("-"));
    let &Args { format, to: frame, to_unit: unit, force, dry_run, .. } = args;
    let mut writing = WriteOptions { format, frame, unit, force, dry_run };
    writing.check(path)?;
    pipeline::check_range(args.start, args.end)?;
    given::force_needs_a_file(output.filter(|_| !dry_run));

    let mut reading = args.input.read_options()?;
    reading.unit_may_be_outputs = args.to.is_some() && args.to_unit.is_none();
    let mut input = open_all(&inputs, &reading)?;
    if !input.report.is_unit_used && writing.unit.is_none() {
        writing.unit = reading.unit;
        input.report.unused_options.retain(|flag| *flag != "--unit");
    }
    check_unused(&input, inputs[0])?;
    // The summary lists the skipped lines.
    input.warnings.clear();
    let report = std::mem::take(&mut input.report);

    let mut source = Trimmed::new(input, args.start, args.end)?;
    let header = source.header().with_source_id();
    let (format, axes) = writing.check(path)?;
    let mut file = formats::create(path, &header, &writing)?;
    let mut summary = Summary::new(&header);
    let mut terminal = Terminal::new(&source, "frames");
    pipeline::run(&mut source, &mut [&mut file, &mut summary], &mut terminal)?;
    drop(terminal);

    let fate = if dry_run { " (not written)" } else { "" };
    let written = output.map(|_| format!("{}: {}, frame {axes}{fate}", file.name, format.name()));
    let keeps_messages = format.writer.keeps_messages || output.is_none();
    let text = summary::Conversion { inputs, report, header, summary, written, keeps_messages }.describe();
    if path == Path::new("-") && !dry_run {
        console::note(text);
        return Ok(());
    }
    console::say(text)
}

fn check_unused(input: &Input, path: &Path) -> Result<()> {
    for flag in &input.report.unused_options {
        if input.is_recording && TEXT_OPTIONS.contains(flag) {
            let cause = format!("{flag} is for logs and tables; a recording is always in the stream's own terms");
            let help = if *flag == "--from" { "to write another frame, pass --to" } else { "leave it out" };
            return Err(Error::new(cause).at(path.display()).with_help(help));
        }
        console::warn(format!("{flag} does not apply to {}", path.display()));
    }
    Ok(())
}

impl Args {
    fn paths(&self) -> Result<(Vec<&Path>, Option<&Path>)> {
        let mut inputs: Vec<&Path> = self.files.iter().map(PathBuf::as_path).collect();
        let output = if inputs.len() > 1 { inputs.pop() } else { None };
        if output.is_none() && !self.dry_run {
            return Err(Error::new("no output is named")
                .with_help("name it last, as in `convert Game.log run.ptape`, or pass --dry-run"));
        }
        Ok((inputs, output))
    }
}
