//! `posetape convert`.

mod sessions;
mod summary;

use std::path::{Path, PathBuf};

use super::fault_options::FaultOptions;
use super::input::{InputOptions, open_all};
use super::observer::Terminal;
use super::{Outcome, console, given, parse};
use crate::coords::{Axes, Frame, LengthUnit};
use crate::formats::{self, Input, OutputFormat, ReadOptions, SessionFile, WriteOptions};
use crate::import::read_pose;
use crate::inspect::Summary;
use crate::model::text::{counted, some_of};
use crate::model::{Error, Result, Source};
use crate::pipeline::{self, Fault, FaultLog, Faulty, Trimmed};

/// Convert logs, tables and recordings between formats and frames.
#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = AFTER_HELP)]
pub struct Args {
    /// The file to read, then the file to write; - is standard input or output. Several inputs
    /// merge by time
    #[arg(value_name = "FILE", required_unless_present = "pose")]
    files: Vec<PathBuf>,

    /// The frame to write [default: stream; ros for TUM and MCAP]
    #[arg(long, value_name = "FRAME")]
    to: Option<Frame>,

    /// The length unit to write; --unit does the same when the input is in the stream's frame
    #[arg(long, value_name = "UNIT")]
    to_unit: Option<LengthUnit>,

    /// ptape, xdf, csv, parquet, jsonl, tum, mcap, ros2, glb or bids [default: by the extension; csv for -]
    #[arg(long)]
    format: Option<OutputFormat>,

    /// For BIDS: the subject's label, such as 01
    #[arg(long, value_name = "LABEL", hide_short_help = true)]
    subject: Option<String>,

    /// For BIDS: the task's name
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    task: Option<String>,

    /// For BIDS: the other entities of the files' names, as in ses=2,tracksys=vive,acq=left,run=1
    #[arg(long, value_name = "KEY=LABEL", hide_short_help = true)]
    bids: Vec<String>,

    /// Start this many seconds after the first sample
    #[arg(long, value_name = "S", value_parser = parse::non_negative)]
    start: Option<f64>,

    /// End just before this many seconds after the first sample
    #[arg(long, value_name = "S", value_parser = parse::positive)]
    end: Option<f64>,

    /// Keep every stream of the file, in a .ptape, an XDF or BIDS; or repeat --stream
    #[arg(long, conflicts_with = "input_stream")]
    all_streams: bool,

    /// Write a file for each stretch between these two markers; {n} in its name counts from 1
    #[arg(long, value_name = "OPENING,CLOSING", conflicts_with_all = ["start", "end"])]
    between: Option<String>,

    /// With --between: keep this much more on each side
    #[arg(long, value_name = "S", default_value = "0", value_parser = parse::non_negative, requires = "between")]
    pad: f64,

    /// Convert each input by itself into this folder, and go on past a bad one
    #[arg(long, value_name = "DIR", requires = "format")]
    out_dir: Option<PathBuf>,

    /// The seed of --fault
    #[arg(long, value_name = "N", default_value = "0", hide_short_help = true)]
    seed: u64,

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

    #[command(flatten)]
    faults: FaultOptions,
}

const USAGE: &str = "posetape convert [OPTIONS] <IN>... <OUT>\n       posetape convert [OPTIONS] <IN>... --out-dir <DIR> --format <FORMAT>\n       posetape convert [OPTIONS] --pose <TEXT>";

const AFTER_HELP: &str = "\
Reads .ptape, XDF, MCAP and ROS 2 bags, Unreal and Unity logs, tables (CSV, TUM, EuRoC, KITTI),
Parquet, JSON Lines, and exports of Motive, Vicon, Qualisys, TRC, BVH and Motion-BIDS, gzipped or not.
Writes .ptape, .xdf, .csv, .parquet, .jsonl, .tum, .mcap, ROS 2 bags, .glb and Motion-BIDS.

Examples:
  posetape convert Game.log run.ptape
  posetape convert Game.log --dry-run
  posetape convert poses.csv run.xdf --from unreal --rate 60
  posetape convert head_movement_T001.csv hand_movement_T001.csv trial.ptape
  posetape convert run.ptape enemy.tum --only Enemy_00 --start 2 --end 10
  posetape convert wrong.xdf fixed.ptape --from unreal --quaternion-order wxyz
  posetape convert session.xdf trial-{n}.xdf --all-streams --between trial_start,trial_end
  posetape convert session.xdf study --format bids --subject 01 --task walking
  posetape convert --from unreal --pose \"X=100 Y=0 Z=0 P=0 Y=90 R=0\"";

const POSE_OPTIONS: [&str; 9] =
    ["--pose", "--from", "--unit", "--to", "--to-unit", "--angle-unit", "--decimal", "--fix-scale", "--keep-invalid"];
/// With one of these, whoever converts a recording expects other numbers than they would get.
const TEXT_OPTIONS: [&str; 5] = ["--columns", "--pattern", "--session", "--time-unit", "--fix-scale"];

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
    pipeline::check_range(args.start, args.end)?;
    args.faults.check_seed();
    args.faults.fault.iter().try_for_each(Fault::check_for_file)?;
    if let Some(folder) = &args.out_dir {
        return convert_each(args, folder);
    }
    let (inputs, output) = args.paths()?;
    given::force_needs_a_file(output.filter(|_| !args.dry_run));
    args.writing()?.check(output.unwrap_or(Path::new("-")))?;
    convert(args, inputs, output, args.fault_log()?)
}

fn convert_each(args: &Args, folder: &Path) -> Result<()> {
    let (inputs, writing): (Vec<&Path>, _) = (args.files.iter().map(PathBuf::as_path).collect(), args.writing()?);
    let outputs = formats::batch::outputs(&inputs, folder, args.format, args.between.is_some())?;
    if !args.dry_run {
        std::fs::create_dir_all(folder).map_err(|error| Error::from(error).at(folder.display()))?;
    }
    let (log, mut failed) = (args.fault_log()?, Vec::new());
    for (input, output) in inputs.iter().zip(&outputs) {
        let checked = writing.check(output);
        if let Err(error) = checked.and_then(|_| convert(args, vec![input], Some(output), log.clone())) {
            console::error(&error);
            failed.push(input.display().to_string());
        }
        console::say("")?;
    }
    if failed.is_empty() {
        return Ok(());
    }
    let files = counted(inputs.len(), "file");
    Err(Error::new(format!("{} of {files} could not be converted: {}", failed.len(), some_of(&failed))))
}

fn convert(args: &Args, inputs: Vec<&Path>, output: Option<&Path>, log: Option<FaultLog>) -> Result<()> {
    let (path, dry_run, mut writing) = (output.unwrap_or(Path::new("-")), args.dry_run, args.writing()?);
    // A data set is expected to have the markers too.
    let takes_all = args.format.is_some_and(|format| format.format.is_folder())
        && args.input.stream.is_empty()
        && formats::is_recording_file(inputs[0])?;
    if args.input.is_session(args.all_streams || takes_all) || args.between.is_some() {
        return sessions::convert(args, &inputs, output, log);
    }
    let reading = ReadOptions { trusts_recordings: false, ..args.input.read_options()? };
    let mut input = open_all(&inputs, &reading)?;
    if input.is_recording && reading.frame.is_none() && writing.unit.is_none() {
        writing.unit = reading.unit;
        input.report.unused_options.retain(|flag| *flag != "--unit");
    }
    check_unused(&input, inputs[0])?;
    // The summary lists the skipped lines.
    input.warnings.clear();
    let report = std::mem::take(&mut input.report);

    let source = Trimmed::new(input, args.start, args.end)?;
    let mut source = Faulty::new(source, &args.faults.fault, args.seed)?.logged(log);
    let header = source.header().with_source_id();
    let (format, axes) = writing.check(path)?;
    let mut file = SessionFile::create(path, &writing, 1)?;
    let mut sink = file.add(&header)?;
    let mut summary = Summary::new(&header);
    let mut terminal = Terminal::new(&source, "frames");
    pipeline::run(&mut source, &mut [&mut sink, &mut summary], &mut terminal)?;
    // The output may be the input, and Windows replaces no file that is open.
    drop((terminal, source));
    file.finish()?;
    file.take_warnings().iter().for_each(console::warn);

    let fate = if dry_run { " (not written)" } else { "" };
    let written = output.map(|_| format!("{}: {}, frame {axes}{fate}", sink.name, format.name()));
    let keeps_messages = format.writer.keeps_messages || output.is_none();
    let text = summary::Conversion { inputs, report, header, summary, written, keeps_messages }.describe();
    console::say_beside((!dry_run).then_some(path), text)
}

fn check_unused(input: &Input, path: &Path) -> Result<()> {
    for flag in &input.report.unused_options {
        if input.is_recording && TEXT_OPTIONS.contains(flag) {
            let cause = format!("{flag} is for logs and tables, and this is a recording");
            return Err(Error::new(cause).at(path.display()).with_help("leave it out"));
        } else if *flag == "--quaternion-order" {
            let help = "name a table's columns in their order, as in --columns time,x,y,z,qw,qx,qy,qz";
            return Err(Error::new(format!("{flag} is for recordings")).at(path.display()).with_help(help));
        }
        console::warn(format!("{flag} does not apply to {}", path.display()));
    }
    Ok(())
}

impl Args {
    fn writing(&self) -> Result<WriteOptions> {
        let &Self { format, to: frame, to_unit: unit, force, dry_run, .. } = self;
        let mut options = WriteOptions { format, frame, unit, force, dry_run, ..WriteOptions::default() };
        let named = [("subject", self.subject.as_slice()), ("task", self.task.as_slice()), ("bids", &self.bids)];
        for (option, values) in named {
            options = values.iter().try_fold(options, |options, value| options.with(option, value))?;
        }
        Ok(options)
    }

    fn fault_log(&self) -> Result<Option<FaultLog>> {
        if self.dry_run {
            given::unused(&["--fault-log"], "when no file is written");
            return Ok(None);
        }
        self.faults.log(self.force)
    }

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
