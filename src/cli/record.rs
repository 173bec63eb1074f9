//! `posetape record`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::lsl_options::StreamOptions;
use super::observer::Terminal;
use super::{Outcome, console, given, parse, signals};
use crate::formats::Recording;
use crate::inspect::Continuity;
use crate::lsl::Inlet;
use crate::model::text::counted;
use crate::model::{Error, Result, Source};
use crate::pipeline::{self, Ending};

/// Record a live stream, valid or not
///
/// The header, the samples and their timestamps are kept bit for bit, with the clock offsets. A source that restarts continues the file after a marked gap; one that comes back with another structure starts FILE-2, FILE-3 and so on.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  posetape record -o run.ptape
  posetape record -o run.xdf --name TransformSim --duration 60")]
pub struct Args {
    /// The .ptape or .xdf file to write, or - for a .ptape on standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Stop this long after connecting [default: at Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = parse::positive)]
    duration: Option<f64>,
    /// Stop when the source is lost, instead of waiting for it to come back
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
    let mut inlet = args.stream.connect()?;
    signals::end_gracefully();
    if let Some(duration_s) = args.duration {
        inlet = inlet.ending_after(Duration::from_secs_f64(duration_s));
    }
    if args.until_lost {
        inlet = inlet.until_lost();
    }
    let mut ending = record(&mut inlet, &args.output, args.force)?;
    while ending == Ending::Restarted {
        if is_piped(&args.output) {
            return Err(Error::new("standard output holds one stream, and this one came back with another structure")
                .with_help("record to a file, and the next streams get files of their own"));
        }
        // Later files are never replaced: nobody named them.
        ending = record(&mut inlet, &Recording::next_path(&args.output), false)?;
    }
    Ok(Outcome::Done)
}

fn is_piped(path: &Path) -> bool {
    path == Path::new("-")
}

/// Writes one file, until it is over or the structure changes.
fn record(inlet: &mut Inlet, path: &Path, force: bool) -> Result<Ending> {
    let mut file = Recording::create(path, inlet.header(), force)?;
    let name = if is_piped(path) { "standard output".into() } else { path.display().to_string() };
    console::note(format!("recording {} to {name}; Ctrl-C stops", console::stream(inlet.header())));
    let (mut continuity, dropped_before) = (Continuity::new(inlet.header()), inlet.dropped());
    let mut terminal = Terminal::counting(None, "samples");
    let ending = pipeline::run(inlet, &mut [&mut file, &mut continuity], &mut terminal)?;
    let (samples, restarts) = (counted(terminal.samples, "sample"), counted(continuity.restarts(), "restart"));
    drop(terminal);
    let summary = format!("{name}: {samples}, {} dropped, {restarts}", inlet.dropped() - dropped_before);
    if is_piped(path) {
        console::note(summary);
    } else {
        console::say(summary)?;
    }
    Ok(ending)
}
