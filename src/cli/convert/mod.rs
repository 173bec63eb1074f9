//! `posetape convert`.

mod summary;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use summary::Summary;

use super::input::{InputOptions, open_all};
use super::output::{Staged, refuse_existing};
use super::{Outcome, console, parse};
use crate::coords::{Axes, Frame, LengthUnit};
use crate::formats::text::read_pose;
use crate::formats::{Format, Opened, Trim};
use crate::model::{Error, Event, Header, Result, Sink, Source};
use crate::spec::{derive_source_id, rewrite_info};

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
    format: Option<Format>,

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

pub fn run(args: Args) -> Result<Outcome> {
    match &args.pose {
        Some(text) => convert_pose(text, &args),
        None => convert_files(&args),
    }
    .map(|()| Outcome::Done)
}

fn convert_pose(text: &str, args: &Args) -> Result<()> {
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
    let format = args.format.map_or_else(|| Format::of(output.unwrap_or(Path::new("-"))), Ok)?;
    let is_piped = output == Some(Path::new("-")) && !args.dry_run;
    args.check(format, output.filter(|_| !args.dry_run))?;

    let mut options = args.input.read_options()?;
    options.unit_may_be_outputs = args.to.is_some() && args.to_unit.is_none();
    let Opened { mut source, report, .. } = open_all(&inputs, &options)?;
    if let Some(flag) = report.unused_options.first() {
        return Err(Error::new(format!(
            "{flag} is for logs and tables; a recording is always in the stream's own terms"
        ))
        .at(inputs[0].display())
        .with_help(if *flag == "--from" { "to write another frame, pass --to" } else { "leave it out" }));
    }
    let axes = format.axes(args.to, args.to_unit.or(options.unit.filter(|_| !report.is_unit_used)))?;
    let trim = Trim { first_s: source.extent().unwrap_or_default().first_s, start_s: args.start, end_s: args.end };
    let header = output_header(source.header(), trim);

    let (staged, out) = match output.filter(|_| !args.dry_run) {
        Some(path) => Staged::create(path, args.force).map(|(staged, out)| (Some(staged), out))?,
        None => (None, Box::new(io::sink()) as _),
    };
    let place = output.map_or("the output".into(), |path| {
        if is_piped { "standard output".into() } else { path.display().to_string() }
    });
    let mut sink = format.writer(out, &header, axes).map_err(|error| error.at(&place))?;
    let mut summary = Summary::new(&inputs, report, header, format);
    copy(&mut *source, (!args.dry_run).then_some(&mut *sink), trim, &mut summary, &place)?;
    drop(sink);
    console::warn_of(&mut *source);
    if summary.extent.frames == 0 && !trim.is_whole() {
        let duration_s = source.extent().map_or(0.0, |extent| extent.last_s - extent.first_s);
        return Err(Error::new("no sample lies between --start and --end")
            .with_help(format!("they count from the first sample, and the last is {duration_s:.3} s after it")));
    }
    staged.map(Staged::commit).transpose()?;
    let written = output.map(|_| {
        format!("{place}: {}, frame {axes}{}", format.name(), if args.dry_run { " (not written)" } else { "" })
    });
    summary.print(written, is_piped)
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

    /// Refuses what can be refused before a long read.
    fn check(&self, format: Format, output: Option<&Path>) -> Result<()> {
        format.axes(self.to, self.to_unit)?;
        match output {
            _ if self.start.zip(self.end).is_some_and(|(start, end)| start >= end) => {
                Err(Error::new("--start must come before --end"))
            }
            Some(path) if path != Path::new("-") => refuse_existing(path, self.force),
            Some(_) if !format.is_text() && io::stdout().is_terminal() => {
                Err(Error::new(format!("{} is not text for a terminal", format.name()))
                    .with_help("name a file, or pipe it on"))
            }
            _ => Ok(()),
        }
    }
}

fn output_header(input: &Header, trim: Trim) -> Header {
    let mut header = input.clone();
    if !trim.is_whole() {
        header.provenance = None;
    }
    if header.source_id.trim().is_empty() {
        header.source_id = derive_source_id(&header, &[]);
        header.xml = rewrite_info(&header);
    }
    header
}

fn copy(
    source: &mut dyn Source,
    mut sink: Option<&mut dyn Sink>,
    trim: Trim,
    summary: &mut Summary,
    place: &str,
) -> Result<()> {
    let progress = console::progress(source.extent().map(|extent| extent.frames), "frames");
    let mut frames = 0u64;
    while let Some(event) = source.next_event()? {
        if trim.keeps(event) {
            summary.count(event);
            sink.iter_mut().try_for_each(|sink| sink.write(event)).map_err(|error| error.at(place))?;
        }
        frames += u64::from(matches!(event, Event::Sample(_)));
        if frames.is_multiple_of(256) {
            progress.set_position(frames);
        }
    }
    sink.iter_mut().try_for_each(|sink| sink.finish()).map_err(|error| error.at(place))
}
