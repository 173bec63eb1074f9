//! `posetape validate`.

mod json;
mod junit;
mod text;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::input::InputOptions;
use super::lsl_options::StreamOptions;
use super::{Outcome, console, parse, signals};
use crate::model::text::counted;
use crate::model::{Error, Event, Header, Result, Source, limits};
use crate::net::local_clock;
use crate::spec::validate::{FIRST_SAMPLE_S, Report, Validator, saved};

const LIVE_S: f64 = 5.0;
/// Long enough for a person to perform the test.
const CALIBRATION_S: f64 = 30.0;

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
        Some(path) => judge_file(path, &args)?,
        None => judge_live(&args)?,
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

fn judge_file(path: &Path, args: &Args) -> Result<Verdict> {
    let input = path.display().to_string();
    // A pipe can be read only once, and its start decides who reads it.
    let spooled = spool(path).map_err(|error| Error::from(error).at(&input))?;
    let path = spooled.as_deref().unwrap_or(path);
    if let Some(xml) = read_if_xml(path).map_err(|error| error.at(&input))? {
        if args.calibration {
            return Err(Error::new("a saved header has no samples for --calibration to follow").at(&input));
        }
        let report = saved::judge(&xml).map_err(|error| error.at(&input))?.report();
        return Ok(Verdict { input, name: None, report, remarks: Vec::new(), strict: args.strict });
    }
    let mut source = args.input.open(path)?;
    let mut validator = validator_for(source.header(), args);
    let bar = console::progress(source.extent().map(|extent| extent.frames), "samples");
    let mut first_s = None;
    while let Some(event) = source.next_event()? {
        if let Event::Sample(sample) = event {
            let elapsed_s = sample.time_s - *first_s.get_or_insert(sample.time_s);
            if args.duration.is_some_and(|duration_s| elapsed_s >= duration_s) {
                break;
            } else if validator.samples().is_multiple_of(256) {
                bar.set_position(validator.samples());
            }
        }
        validator.add(event);
    }
    let (name, remarks) = (Some(source.header().name.clone()), source.take_warnings());
    Ok(Verdict { input, name, report: validator.report(), remarks, strict: args.strict })
}

/// Copies standard input or a named pipe to a temporary file.
fn spool(path: &Path) -> io::Result<Option<tempfile::TempPath>> {
    let mut pipe: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
        Box::new(File::open(path)?)
    } else {
        return Ok(None);
    };
    let (mut file, copy) = tempfile::NamedTempFile::with_prefix("posetape-input-")?.into_parts();
    let leftover = copy.to_path_buf();
    signals::on_abort(move || drop(std::fs::remove_file(leftover)));
    io::copy(&mut pipe, &mut file)?;
    Ok(Some(copy))
}

/// The whole file, if it is XML. One that cannot be opened is left to the other readers to explain.
fn read_if_xml(path: &Path) -> Result<Option<Vec<u8>>> {
    let Some(mut file) = File::open(path).ok().filter(|_| path.is_file()) else { return Ok(None) };
    let mut bytes = Vec::new();
    (&mut file).take(4096).read_to_end(&mut bytes)?;
    let is_named_xml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xml"));
    let is_binary = bytes.starts_with(crate::tape::MAGIC) || bytes.starts_with(crate::formats::xdf::MAGIC);
    if is_binary || !(is_named_xml || saved::is_xml(&bytes)) {
        return Ok(None);
    }
    // UTF-16 takes two bytes for each of the header's.
    let most = 2 * limits::HEADER_BYTES as u64;
    if file.metadata()?.len() > most {
        return Err(Error::new(format!("the header is above the limit of {} MiB", limits::HEADER_BYTES >> 20)));
    }
    file.take(most).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

fn judge_live(args: &Args) -> Result<Verdict> {
    if args.input.stream.is_some() {
        return Err(Error::new("--stream chooses among the streams of a file").with_help("use --name for a live one"));
    }
    let mut inlet = args.live.connect()?;
    let name = inlet.header().name.clone();
    let mut validator = validator_for(inlet.header(), args);
    let duration_s = args.duration.unwrap_or(if args.calibration { CALIBRATION_S } else { LIVE_S });
    console::note(format!("Listening to {name:?} for {duration_s} s"));
    if args.calibration {
        console::note("Move one object 1 m forward, then turn it 90° to its right");
    }
    let bar = console::progress(None, "samples");
    let start_s = local_clock();
    validator.add_live(Event::Idle, start_s, false);
    let mut has_offset = false;
    loop {
        let has_waited = inlet.waiting() > 1;
        let Some(event) = inlet.next_event()? else { break };
        let now_s = local_clock();
        has_offset |= matches!(event, Event::ClockOffset { .. });
        validator.add_live(event, now_s, has_waited);
        bar.set_position(validator.samples());
        // However short the check, the first sample and the clock get their time.
        let elapsed_s = now_s - start_s;
        let is_judgeable = elapsed_s > FIRST_SAMPLE_S || (validator.samples() > 0 && has_offset);
        if is_judgeable && (elapsed_s >= duration_s || (elapsed_s >= LIVE_S && validator.has_passed_calibration())) {
            break;
        }
    }
    if let Some(successor) = inlet.successor() {
        validator.add_successor(inlet.header(), successor);
    } else if inlet.is_lost() {
        validator.close();
    }
    let mut remarks = inlet.take_warnings();
    if inlet.dropped() > 0 {
        remarks.push(format!("this machine dropped {}, which can show as gaps", counted(inlet.dropped(), "sample")));
    }
    Ok(Verdict {
        input: "live stream".into(),
        name: Some(name),
        report: validator.report(),
        remarks,
        strict: args.strict,
    })
}
