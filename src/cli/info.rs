//! `posetape info`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::input::InputOptions;
use super::{Outcome, console};
use crate::model::text::counted;
use crate::model::{Digester, Digests, Event, Extent, Header, MessageKind, Result, Source};
use crate::pipeline::copy_while;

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

/// What reading the whole file found, since only that shows whether it is whole.
struct Content {
    extent: Extent,
    digests: Digests,
    is_complete: bool,
    gaps: u64,
    clock_offsets: u64,
    messages: u64,
    scores: BTreeMap<String, f64>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut source = args.input.open(&args.file)?;
    let content = (!args.xml).then(|| read(&mut *source)).transpose()?;
    console::warn_of(&mut *source);
    match content {
        None => console::say_document(&source.header().xml)?,
        Some(content) if args.json => console::say_json(&to_json(source.header(), &content))?,
        Some(content) => console::say_table(&to_rows(&args.file, source.header(), &content))?,
    }
    Ok(Outcome::Done)
}

fn read(source: &mut dyn Source) -> Result<Content> {
    let mut digester = Digester::new(source.header());
    let (mut extent, mut scores) = (Extent::default(), BTreeMap::new());
    let (mut gaps, mut clock_offsets, mut messages) = (0, 0, 0);
    let bar = console::progress(source.extent().map(|extent| extent.frames), "frames");
    copy_while(source, &mut [], |event| {
        digester.add(event);
        match event {
            Event::Sample(sample) => {
                extent.include(sample.time_s);
                bar.set_position(extent.frames);
            }
            Event::Message(message) => {
                messages += 1;
                let score = message.packet.real("score").filter(|_| message.kind == MessageKind::Score);
                scores.extend(score.map(|score| (message.robot.clone(), score)));
            }
            Event::ClockOffset { .. } => clock_offsets += 1,
            Event::Gap => gaps += 1,
            Event::Idle => {}
        }
        true
    })?;
    Ok(Content {
        extent,
        digests: digester.digests(),
        is_complete: source.is_complete(),
        gaps,
        clock_offsets,
        messages,
        scores,
    })
}

/// From the first frame to the end of the last one's period, so that it is what `--duration` asked for.
pub(super) fn duration_s(header: &Header, extent: Extent) -> f64 {
    let period_s = if header.rate_hz > 0.0 && extent.frames > 0 { 1.0 / header.rate_hz } else { 0.0 };
    ((extent.last_s - extent.first_s + period_s) * 1e9).round() / 1e9
}

fn to_json(header: &Header, content: &Content) -> serde_json::Value {
    json!({
        "name": header.name,
        "type": header.stream_type,
        "source_id": header.source_id,
        "channel_format": header.format.name(),
        "channel_count": header.channel_count,
        "rate": header.rate_hz,
        "frames": content.extent.frames,
        "first_timestamp": (content.extent.frames > 0).then_some(content.extent.first_s),
        "last_timestamp": (content.extent.frames > 0).then_some(content.extent.last_s),
        "duration": duration_s(header, content.extent),
        "digest": content.digests.samples.to_string(),
        "readings_digest": content.digests.readings.map(|digest| digest.to_string()),
        "complete": content.is_complete,
        "gaps": content.gaps,
        "clock_offsets": content.clock_offsets,
        "messages": content.messages,
        "scores": content.scores,
        "seed": header.provenance.as_ref().map(|provenance| provenance.seed),
        "engine_version": header.provenance.as_ref().map(|provenance| provenance.engine_version),
        "objects": header.objects,
    })
}

fn to_rows(file: &Path, header: &Header, content: &Content) -> Vec<[String; 2]> {
    let nonzero = |count: u64| (count > 0).then(|| count.to_string());
    let scores: Vec<_> = content.scores.iter().map(|(robot, score)| format!("{robot} {score}")).collect();
    let facts = [
        ("file", Some(file.display().to_string())),
        ("name", Some(header.name.clone())),
        ("type", Some(header.stream_type.clone())),
        ("source id", Some(header.source_id.clone())),
        ("channels", Some(format!("{} {}", header.channel_count, header.format.name()))),
        ("rate", Some(console::rate(header.rate_hz))),
        ("frames", Some(content.extent.frames.to_string())),
        ("duration", Some(format!("{:.3} s", duration_s(header, content.extent)))),
        ("complete", Some(if content.is_complete { "yes" } else { "no" }.into())),
        ("digest", Some(content.digests.samples.to_string())),
        ("readings digest", content.digests.readings.map(|digest| digest.to_string())),
        (
            "simulated",
            header.provenance.as_ref().map(|run| format!("seed {}, engine {}", run.seed, run.engine_version)),
        ),
        ("marked gaps", nonzero(content.gaps)),
        ("clock offsets", nonzero(content.clock_offsets)),
        ("robot messages", nonzero(content.messages)),
        ("scores", (!scores.is_empty()).then(|| scores.join(", "))),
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
