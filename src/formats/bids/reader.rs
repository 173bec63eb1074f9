//! Reads a `*_motion.tsv` by the files beside it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::sidecars::{self, Sidecars};
use super::space::Space;
use super::{LEVEL, NAME, PARTS};
use crate::coords::{Axes, LengthUnit};
use crate::formats::mocap::stated;
use crate::import::names::allowed_name;
use crate::import::table::{Column, Export, ObjectColumns, Row, RowEnds, Separator, Sheet, Text, Times, Zeros};
use crate::import::{Collector, TimeUnit};
use crate::io::text::unguarded;
use crate::model::text::{counted, excerpt, some_of};
use crate::model::{Error, Result, limits};

/// A row of `*_channels.tsv`.
struct Channel {
    index: usize,
    name: String,
    /// An index into [`PARTS`].
    part: Option<usize>,
    is_latency: bool,
    point: String,
    units: String,
    reference_frame: String,
    is_bad: bool,
    rate_hz: Option<f64>,
}

/// A file with column headers and no sidecar is an ordinary table.
pub fn matches(path: &str, head: &[String]) -> bool {
    let is_bare = || head.first().is_some_and(|line| line.starts_with(|c: char| c.is_ascii_digit() || c == '-'));
    let is_named = sidecars::entities(path).is_some_and(|entities| entities.contains("tracksys-"));
    (is_named && is_bare()) || (sidecars::entities(path).is_some() && !sidecars::find(path, "channels.tsv").is_empty())
}

pub fn read_file(lines: Text<'_>, collector: &mut Collector<'_>) -> Result<()> {
    read(lines, &Sidecars::of(&collector.file)?, collector)
}

fn read(lines: Text<'_>, sidecars: &Sidecars, collector: &mut Collector<'_>) -> Result<()> {
    let (name, text) = &sidecars.channels;
    let channels = channels(text).map_err(|error| error.at(name))?;
    let description = sidecars.description()?;
    let plan = plan(&channels, &description, collector).map_err(|error| error.at(&collector.file))?;
    let mut sheet = Sheet::new(lines, Separator::TAB, collector);
    // Zero is a value too, so only a whole position of zeros is missing.
    sheet.missing = missing_value(&description).filter(|&value| value != 0.0);
    sheet.expect("its first frame")?;
    if sheet.width < channels.len() || sheet.row.width() > channels.len() {
        let width = counted(sheet.width, "cell");
        let count = channels.len();
        return Err(sheet.error(format!(
            "the row has {width} between {}s, and {name} lists {count} channels",
            sheet.separator.name
        )));
    }
    // Files from before the specification was settled repeat the names.
    if !sheet.row.is_words() {
        sheet.hold();
    } else if channels.iter().any(|channel| channel.name != sheet.row.cell(channel.index)) {
        return Err(sheet.error(format!("the column headers are not the names in {name}, in its order")));
    }
    plan.read(&mut sheet, collector)
}

fn channels(text: &str) -> Result<Vec<Channel>> {
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').flexible(true).from_reader(text.as_bytes());
    let row = |cells: &csv::StringRecord| Row(cells.iter().map(|cell| cell.trim().into()).collect());
    let titles = row(reader.headers().map_err(Error::new)?);
    if let Some(title) = ["component", "type", "tracked_point"].iter().find(|title| titles.index_of(title).is_none()) {
        return Err(Error::new(format!("there is no column {title:?}, which Motion-BIDS requires")));
    }
    let mut channels = Vec::new();
    for cells in reader.records() {
        let cells = row(&cells.map_err(Error::new)?);
        if cells.0.iter().all(String::is_empty) {
            continue;
        } else if channels.len() == limits::COLUMNS {
            return Err(Error::new(format!("the file is above the limit of {} channels", limits::COLUMNS)));
        }
        let cell =
            |title| titles.index_of(title).map(|index| cells.cell(index)).filter(|&cell| cell != "n/a").unwrap_or("");
        let kind = cell("type").to_uppercase();
        let component = cell("component").to_lowercase();
        channels.push(Channel {
            index: channels.len(),
            name: cell("name").into(),
            part: PARTS.iter().position(|&part| part == (&kind, &component)),
            is_latency: kind == "LATENCY",
            point: unguarded(cell("tracked_point")).into(),
            units: cell("units").to_lowercase(),
            reference_frame: cell("reference_frame").into(),
            is_bad: cell("status").eq_ignore_ascii_case("bad"),
            rate_hz: stated::rate_in(cell("sampling_frequency")),
        });
    }
    Ok(channels)
}

fn plan(channels: &[Channel], description: &Value, collector: &mut Collector<'_>) -> Result<Export> {
    let poses = || channels.iter().filter(|channel| channel.part.is_some());
    // Poses in two reference frames do not share a world.
    let Some(first) = poses().find(|channel| channel.reference_frame == LEVEL).or(poses().next()) else {
        return Err(Error::new("no channel is a position (POS) or an orientation (ORNT)"));
    };
    let level = &first.reference_frame;
    let mut points = Vec::new();
    let mut places = BTreeMap::new();
    let mut ignored = Vec::new();
    for channel in channels.iter().filter(|channel| !channel.is_latency) {
        let part = match channel.part {
            Some(part) if channel.reference_frame == *level => part,
            _ => {
                ignored.push(channel.name.clone());
                continue;
            }
        };
        let place = *places.entry(&channel.point).or_insert(points.len());
        if place == points.len() {
            points.push((&channel.point, [None; PARTS.len()]));
        }
        if points[place].1[part].replace(channel).is_some() {
            let point = excerpt(&channel.point);
            let (kind, component) = PARTS[part];
            return Err(Error::new(format!("the tracked point {point:?} has two channels of {kind} {component}")));
        }
    }
    stated::note_ignored(&ignored, collector);
    let read: Vec<&Channel> = poses().filter(|channel| channel.reference_frame == *level).collect();
    doubt_bad_channels(&read, collector);

    let levels = description["reference_frame"]["Levels"].as_object();
    let only_level =
        levels.filter(|levels| levels.len() == 1 && level.is_empty()).and_then(|levels| levels.values().next());
    let keys = levels.and_then(|levels| levels.get(level)).or(only_level).filter(|keys| keys.is_object());
    let space = Space::new(keys.unwrap_or(description), collector);
    let mut unit = None;
    let objects = points.iter().map(|(name, parts)| body(name, parts, &space, &mut unit, collector));
    Ok(Export {
        format: NAME,
        objects: objects.collect::<Result<_>>()?,
        times: times(channels, &read, description, collector),
        axes: Axes { frame: space.frame, unit: unit.unwrap_or(LengthUnit::METRE) },
        width: channels.len(),
        ends: RowEnds::Even,
        zeros: if missing_value(description) == Some(0.0) { Zeros::Missing } else { Zeros::Origin },
        frames: None,
    })
}

/// Values that the data set itself calls bad are read only if the user says so.
fn doubt_bad_channels(read: &[&Channel], collector: &mut Collector<'_>) {
    let options = collector.options;
    let wanted = read.iter().map(|channel| (channel, allowed_name(&channel.point)));
    let wanted: Vec<_> = wanted.filter(|(_, name)| options.selection.wants(name)).collect();
    let bad = || wanted.iter().filter(|(channel, _)| channel.is_bad);
    let objects: BTreeSet<&str> = bad().map(|(_, name)| name.as_str()).collect();
    if objects.is_empty() || options.keep_invalid {
        return;
    }
    let error = Error::new(format!("the status of {} is bad", some_of(bad().map(|(channel, _)| &channel.name))))
        .with_help("leave their objects out with --exclude, or read them with --keep-invalid");
    collector.doubt(if wanted.iter().all(|(_, name)| objects.contains(name.as_str())) {
        error.with_remedy("keep-invalid", true)
    } else {
        error.with_remedy("exclude", Vec::from_iter(objects).join(","))
    });
}

/// The number that stands for a value that is missing, besides `n/a` and NaN.
fn missing_value(description: &Value) -> Option<f64> {
    let stated = &description["MissingValues"];
    stated.as_f64().or_else(|| stated.as_str()?.trim().parse().ok())
}

/// `poses` are the channels that are read.
fn times(channels: &[Channel], poses: &[&Channel], description: &Value, collector: &mut Collector<'_>) -> Times {
    let rate_of = |key: &str| description[key].as_f64().filter(|&rate_hz| rate_hz > 0.0);
    let Some(latency) = channels.iter().find(|channel| channel.is_latency) else {
        let rate_hz = rate_of("SamplingFrequencyEffective").or(rate_of("SamplingFrequency"));
        let rate_hz = stated::rate_hz(rate_hz, collector);
        let differs = |channel: &&&Channel| channel.rate_hz.is_some_and(|own_hz| (own_hz / rate_hz - 1.0).abs() > 0.05);
        let others = some_of(poses.iter().filter(differs).map(|channel| &channel.name));
        if others.is_empty() {
            return Times::Rows { rate_hz };
        } else if collector.options.rate_hz.is_none() {
            let error = Error::new(format!("the file's rate, {rate_hz} Hz, is not the sampling_frequency of {others}"));
            collector.doubt(error.with_help("pass the rate of its rows with --rate HZ").with_remedy("rate", rate_hz));
        }
        return Times::Rows { rate_hz: stated::rate_hz(None, collector) };
    };
    let unit = collector.options.time_unit.or(TimeUnit::named(&latency.units)).unwrap_or(TimeUnit::SECOND);
    Times::Stamps { column: latency.index, per_second: unit.per_second, rate_hz: None }
}

/// The first position sets `unit`.
fn body(
    name: &str,
    parts: &[Option<&Channel>; PARTS.len()],
    space: &Space,
    unit: &mut Option<LengthUnit>,
    collector: &mut Collector<'_>,
) -> Result<ObjectColumns> {
    let mut columns = [None; PARTS.len()];
    for (part, channel) in parts.iter().enumerate() {
        let Some(channel) = channel else { continue };
        let factor = match part {
            0..3 => {
                let own = stated::unit(&channel.units, LengthUnit::METRE, collector);
                unit.get_or_insert(own).per_metre / own.per_metre
            }
            3..6 => stated::radians(&channel.units, channel.index, collector),
            _ => 1.0,
        };
        columns[part] = Some(Column { index: Some(channel.index), factor });
    }
    let [x, y, z, about_x, about_y, about_z, quaternion @ ..] = columns;
    let mut filled = |triple: [Option<Column>; 3], part: &str| {
        if triple.iter().all(Option::is_none) {
            return None;
        } else if triple.iter().any(Option::is_none) {
            collector.report.warn(format!("the {part} of {} lacks an axis, which is 0", excerpt(name)));
        }
        Some(triple.map(|column| column.unwrap_or(Column { index: None, factor: 1.0 })))
    };
    let position = filled([x, y, z], "position").map(|own| space.vector(own));
    let orientation = match quaternion {
        [Some(x), Some(y), Some(z), Some(w)] => Some(space.quaternion([x, y, z, w], collector)),
        [None, None, None, None] => {
            filled([about_x, about_y, about_z], "orientation").map(|own| space.angles(own)).transpose()?
        }
        _ => return Err(Error::new(format!("the quaternion of {:?} lacks a channel", excerpt(name)))),
    };
    Ok(ObjectColumns::tracked(name, position, orientation))
}

/// Reads the channels, their description and the motion, with a form feed between them.
#[cfg(any(fuzzing, test))]
pub fn fuzz(bytes: &[u8]) -> Result<impl crate::Source> {
    let mut files = bytes.split(|&byte| byte == 0xc);
    let mut sidecar = || ("sidecar".to_string(), String::from_utf8_lossy(files.next().unwrap_or_default()).into());
    let sidecars = Sidecars { channels: sidecar(), descriptions: vec![sidecar()] };
    let options = crate::import::ImportOptions::default();
    let mut collector = Collector::new(&options, false);
    read(Text::new(Box::new(files.next().unwrap_or_default()), "fuzz"), &sidecars, &mut collector)?;
    Ok(collector.finish()?.0)
}
