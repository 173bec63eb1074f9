//! `posetape record`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use super::lsl_options::StreamOptions;
use super::observer::Terminal;
use super::{Outcome, console, given, parse, signals};
use crate::io::staged::output_name;
use crate::model::Result;
use crate::model::text::counted;
use crate::session::{Recorder, Status};

/// Record a live stream, valid or not
///
/// The header, the samples and their timestamps are kept bit for bit, with the clock offsets. A source that restarts continues the file after a marked gap; one that comes back with another structure starts FILE-2, FILE-3 and so on.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  posetape record -o run.ptape
  posetape record -o session.xdf --all-streams
  posetape record -o session.ptape --stream Transforms --stream EEG --stream Markers
  posetape record -o run.xdf --name TransformSim --duration 60")]
pub struct Args {
    /// The .ptape or .xdf file to write, or - for a .ptape on standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Record every stream in reach, and those that appear later
    #[arg(long)]
    all_streams: bool,
    /// Record each stream with this name, type or source id (repeatable)
    #[arg(long = "stream", value_name = "NAME", conflicts_with = "all_streams")]
    wanted: Vec<String>,
    /// Stop this long after connecting [default: at Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = parse::positive)]
    duration: Option<f64>,
    /// Stop when the source is lost (of several, when all are), instead of waiting for it to come back
    #[arg(long)]
    until_lost: bool,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    live: StreamOptions,
}

pub fn run(args: Args) -> Result<Outcome> {
    given::force_needs_a_file(Some(&args.output));
    args.live.lsl.apply()?;
    let is_single = !args.all_streams && args.wanted.is_empty();
    let recorder = Recorder {
        query: if is_single { args.live.query_for_one() } else { args.live.query() },
        wanted: args.wanted,
        timeout: args.live.timeout(),
        duration: args.duration.map(Duration::from_secs_f64),
        until_lost: args.until_lost,
        replace: args.force,
        validates: io::stderr().is_terminal(),
        is_single,
    };
    let mut lines = Vec::new();
    let mut show = |statuses: &[Status]| {
        signals::end_gracefully();
        for status in &statuses[lines.len()..] {
            console::note(format!("recording {} to {}; Ctrl-C stops", status.description, output_name(&status.path)));
            lines.push(console::Line::new());
        }
        lines.iter().zip(statuses).for_each(|(line, status)| line.set(&live_line(status)));
    };
    let statuses = recorder.record(&args.output, &mut Terminal::without_bar(), &mut show)?;
    drop(lines);
    for status in &statuses {
        let stream = if is_single { String::new() } else { format!("{:?}: ", status.name) };
        console::say_beside(Some(&args.output), format!("{}: {stream}{}", output_name(&status.path), counts(status)))?;
    }
    Ok(Outcome::Done)
}

fn counts(&Status { samples, dropped, missing, restarts, .. }: &Status) -> String {
    let missing = if missing > dropped { format!(", about {missing} missing") } else { String::new() };
    format!("{}, {dropped} dropped, {}{missing}", counted(samples, "sample"), counted(restarts, "restart"))
}

fn live_line(status: &Status) -> String {
    let rate = if status.is_lost { "LOST".into() } else { format!("{:.1} Hz", status.rate_hz) };
    let verdict = match &status.findings {
        None => String::new(),
        Some((rules, _)) if rules.is_empty() => "; conforms".into(),
        Some((rules, is_ok)) => format!("; {}: {}", if *is_ok { "conforms, with" } else { "FAILS" }, rules.join(", ")),
    };
    format!("{:16} {rate:>10}  {}{verdict}", status.name, counts(status))
}
