//! `posetape info`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::input::InputOptions;
use super::observer::Terminal;
use super::{Outcome, console};
use crate::formats::{ReadOptions, is_recording_file};
use crate::inspect::Summary;
use crate::model::text::counted;
use crate::model::{Error, ErrorKind, Header, Result, Source};
use crate::pipeline;
use crate::session::Session;
use crate::simulation::Shares;

/// Describe a file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  posetape info run.ptape
  posetape info run.ptape --json
  posetape info session.xdf --stream Head --xml")]
pub struct Args {
    /// A recording, an engine log or a table
    file: PathBuf,
    /// Print JSON
    #[arg(long, conflicts_with = "xml")]
    json: bool,
    /// Print the stream's header, as it was sent
    #[arg(long)]
    xml: bool,
    #[command(flatten)]
    input: InputOptions,
}

const OBJECTS_LISTED: usize = 20;

pub fn run(args: Args) -> Result<Outcome> {
    let mut file = match args.input.open(&args.file) {
        Ok(file) => file,
        Err(error) if args.xml || !args.input.stream.is_empty() => return Err(error),
        Err(error) => return list_alone(&args, error),
    };
    if args.xml {
        console::warn_of(&mut file);
        console::say_document(&file.header().xml)?;
        return Ok(Outcome::Done);
    }
    // The whole file is read, since only that shows whether it is whole.
    let (mut summary, mut shares) = (Summary::new(file.header()), Shares::default());
    let mut terminal = Terminal::new(&file, "frames");
    pipeline::run(&mut file, &mut [&mut summary, &mut shares], &mut terminal)?;
    drop(terminal);
    let known = args.input.read_options()?.change_no_recording().then_some((file.header(), &summary));
    let others = if file.report.may_hold_several { streams_of(&args.file, known)? } else { None };
    if args.json {
        let mut json = to_json(file.header(), &summary, &shares, file.is_complete());
        json["streams"] = others.unwrap_or_else(|| vec![stream_json(1, file.header(), &summary)]).into();
        console::say_json(&json)?;
    } else {
        let mut rows = to_rows(&args.file, file.header(), &summary, &shares, file.is_complete());
        rows.extend(others.as_deref().map(stream_rows).unwrap_or_default());
        console::say_table(&rows)?;
    }
    Ok(Outcome::Done)
}

/// For a file in which no stream is the obvious one. Any other `error` stands.
fn list_alone(args: &Args, error: Error) -> Result<Outcome> {
    let is_undecided = error.kind() == ErrorKind::Ambiguous;
    let Some(streams) = is_undecided.then(|| streams_of(&args.file, None)).transpose()?.flatten() else {
        return Err(error);
    };
    if args.json {
        console::say_json(&json!({ "streams": streams }))?;
    } else {
        console::say_table(
            &[&[["file".into(), args.file.display().to_string()]], &stream_rows(&streams)[..]].concat(),
        )?;
        console::note("--stream says more of one");
    }
    Ok(Outcome::Done)
}

/// Every stream of a recording as it is stored, if it has several and can be read again. One that is
/// `known` is not read again.
fn streams_of(path: &Path, known: Option<(&Header, &Summary)>) -> Result<Option<Vec<Value>>> {
    if !is_recording_file(path)? {
        return Ok(None);
    }
    let mut session = Session::open(path, &ReadOptions::default(), &[])?;
    if session.streams.len() == 1 {
        return Ok(None);
    }
    // Two streams may have the same header.
    let count = |header: &Header| session.streams.iter().filter(|stream| stream.input.header() == header).count();
    let known = known.filter(|(header, _)| count(header) == 1);
    let mut streams = Vec::new();
    for stream in &mut session.streams {
        let header = stream.input.header().clone();
        let summary = match known {
            Some((own, summary)) if *own == header => summary,
            _ => &stream.summary(&mut ())?,
        };
        streams.push(stream_json(stream.number, &header, summary));
    }
    Ok(Some(streams))
}

fn stream_json(number: u32, header: &Header, summary: &Summary) -> Value {
    const FIELDS: [&str; 8] =
        ["name", "type", "source_id", "channel_format", "channel_count", "rate", "frames", "digest"];
    let mut whole = to_json(header, summary, &Shares::default(), true);
    [("number", number.into())].into_iter().chain(FIELDS.map(|field| (field, whole[field].take()))).collect()
}

fn stream_rows(streams: &[Value]) -> Vec<[String; 2]> {
    let row = |stream: &Value| {
        let [number, name, kind, channels, frames] =
            ["number", "name", "type", "channel_count", "frames"].map(|field| &stream[field]);
        let [format, digest] = ["channel_format", "digest"].map(|field| stream[field].as_str().unwrap_or_default());
        let rate = console::rate(stream["rate"].as_f64().unwrap_or_default());
        [
            format!("  {number}"),
            format!("{name}, type {kind}, {channels} {format}, {rate}, {frames} frames, digest {digest}"),
        ]
    };
    std::iter::once(["streams".into(), streams.len().to_string()]).chain(streams.iter().map(row)).collect()
}

fn to_json(header: &Header, summary: &Summary, shares: &Shares, is_complete: bool) -> Value {
    let digests = summary.digests();
    json!({
        "name": header.name,
        "type": header.stream_type,
        "source_id": header.source_id,
        "channel_format": header.format.name(),
        "channel_count": header.channel_count,
        "rate": header.rate_hz,
        "frames": summary.extent.frames,
        "first_timestamp": (summary.extent.frames > 0).then_some(summary.extent.first_s),
        "last_timestamp": (summary.extent.frames > 0).then_some(summary.extent.last_s),
        "duration": summary.duration_s(),
        "digest": digests.samples.to_string(),
        "readings_digest": digests.readings.map(|digest| digest.to_string()),
        "complete": is_complete,
        "gaps": summary.gaps,
        "clock_offsets": summary.clock_offsets,
        "messages": summary.messages,
        "scores": summary.scores,
        "shares": shares.to_json(),
        "seed": header.provenance.as_ref().map(|provenance| provenance.seed),
        "engine_version": header.provenance.as_ref().map(|provenance| provenance.engine_version),
        "objects": header.objects,
    })
}

fn to_rows(file: &Path, header: &Header, summary: &Summary, shares: &Shares, is_complete: bool) -> Vec<[String; 2]> {
    let digests = summary.digests();
    let nonzero = |count: u64| (count > 0).then(|| count.to_string());
    let scores: Vec<_> = summary.scores.iter().map(|(robot, score)| format!("{robot} {score}")).collect();
    let facts = [
        ("file", Some(file.display().to_string())),
        ("name", Some(header.name.clone())),
        ("type", Some(header.stream_type.clone())),
        ("source id", Some(header.source_id.clone())),
        ("channels", Some(format!("{} {}", header.channel_count, header.format.name()))),
        ("rate", Some(console::rate(header.rate_hz))),
        ("frames", Some(summary.extent.frames.to_string())),
        ("duration", Some(format!("{:.3} s", summary.duration_s()))),
        ("complete", Some(if is_complete { "yes" } else { "no" }.into())),
        ("digest", Some(digests.samples.to_string())),
        ("readings digest", digests.readings.map(|digest| digest.to_string())),
        (
            "simulated",
            header.provenance.as_ref().map(|run| format!("seed {}, engine {}", run.seed, run.engine_version)),
        ),
        ("marked gaps", nonzero(summary.gaps)),
        ("clock offsets", nonzero(summary.clock_offsets)),
        ("robot messages", nonzero(summary.messages)),
        ("scores", (!scores.is_empty()).then(|| scores.join(", "))),
        ("shares", shares.to_words()),
        ("objects", Some(header.objects.len().to_string())),
    ];
    let mut rows: Vec<_> = facts.into_iter().filter_map(|(label, fact)| Some([label.into(), fact?])).collect();
    let listed = header.objects.iter().take(OBJECTS_LISTED);
    rows.extend(listed.map(|object| [format!("  {}", object.name), object.entity_type.clone()]));
    if header.objects.len() > OBJECTS_LISTED {
        rows.push(["  ...".into(), format!("--json lists all {}", counted(header.objects.len(), "object"))]);
    }
    rows
}
