//! `posetape record`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::lsl_options::{StreamOptions, limited};
use super::observer::Terminal;
use super::{Outcome, console, given, parse, signals};
use crate::formats::{Recording, output_name};
use crate::inspect::Continuity;
use crate::lsl::Inlet;
use crate::model::text::counted;
use crate::model::{Error, Result, Source};
use crate::pipeline::{self, Ending};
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
    stream: StreamOptions,
}

pub fn run(args: Args) -> Result<Outcome> {
    Recording::check(&args.output, args.force)?;
    given::force_needs_a_file(Some(&args.output));
    if args.all_streams || !args.wanted.is_empty() {
        return record_session(args).map(|()| Outcome::Done);
    }
    let mut inlet = limited(args.stream.connect()?, args.duration, args.until_lost);
    signals::end_gracefully();
    let mut ending = record(&mut inlet, &args.output, args.force)?;
    while ending == Ending::Restarted {
        if args.output == Path::new("-") {
            return Err(Error::new("standard output holds one stream, and this one came back with another structure")
                .with_help("record to a file, and the next streams get files of their own"));
        }
        // Later files are never replaced: nobody named them.
        ending = record(&mut inlet, &Recording::next_path(&args.output), false)?;
    }
    Ok(Outcome::Done)
}

/// Writes one file, until it is over or the structure changes.
fn record(inlet: &mut Inlet, path: &Path, force: bool) -> Result<Ending> {
    let mut file = Recording::create(path, inlet.header(), force)?;
    let name = output_name(path);
    console::note(format!("recording {} to {name}; Ctrl-C stops", console::stream(inlet.header())));
    let (mut continuity, dropped_before) = (Continuity::new(inlet.header()), inlet.dropped());
    let mut terminal = Terminal::counting(None, "samples");
    let ending = pipeline::run(inlet, &mut [&mut file, &mut continuity], &mut terminal)?;
    let (samples, dropped) = (terminal.samples, inlet.dropped() - dropped_before);
    drop(terminal);
    let status = Status {
        samples,
        dropped,
        missing: continuity.missing(),
        restarts: continuity.restarts(),
        ..Status::default()
    };
    console::say_beside(Some(path), format!("{name}: {}", counts(&status)))?;
    Ok(ending)
}

fn counts(&Status { samples, dropped, missing, restarts, .. }: &Status) -> String {
    let missing = if missing > dropped { format!(", about {missing} missing") } else { String::new() };
    format!("{}, {dropped} dropped, {}{missing}", counted(samples, "sample"), counted(restarts, "restart"))
}

fn record_session(args: Args) -> Result<()> {
    args.stream.lsl.apply()?;
    let recorder = Recorder {
        query: args.stream.query(),
        wanted: args.wanted,
        timeout: args.stream.timeout(),
        duration: args.duration.map(Duration::from_secs_f64),
        until_lost: args.until_lost,
        replace: args.force,
        validates: io::stderr().is_terminal(),
    };
    let (name, mut lines) = (output_name(&args.output), Vec::new());
    let mut show = |statuses: &[Status]| {
        signals::end_gracefully();
        for status in &statuses[lines.len()..] {
            console::note(format!(
                "recording {:?}, type {:?}, to {name}; Ctrl-C stops",
                status.name, status.stream_type
            ));
            lines.push(console::Line::new());
        }
        lines.iter().zip(statuses).for_each(|(line, status)| line.set(&live_line(status)));
    };
    let statuses = recorder.record(&args.output, &mut Terminal::without_bar(), &mut show)?;
    drop(lines);
    for status in &statuses {
        console::say_beside(Some(&args.output), format!("{name}: {:?}: {}", status.name, counts(status)))?;
    }
    Ok(())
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
