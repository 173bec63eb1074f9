//! OptiTrack Motive's CSV, from format version 1.2 on.

use std::f64::consts::PI;

use super::stated;
use crate::coords::{Axes, Frame, LengthUnit};
use crate::formats::format::TextExport;
use crate::import::Collector;
use crate::import::table::{
    Export, ObjectColumns, Orientation, Row, RowEnds, Separator, Sheet, Text, Times, Zeros, columns,
};
use crate::model::text::excerpt;
use crate::model::{Error, Result};

pub static FORMAT: TextExport = TextExport::new("OptiTrack Motive CSV", |_, head| separator(head).is_some(), read);

/// Type, name, ID, parent and quantity, with room to spare.
const HEADER_ROWS: usize = 16;
const KINDS: [&str; 5] = ["Rigid Body", "Bone", "Marker", "Rigid Body Marker", "Bone Marker"];
const EXPORT_AGAIN: &str = "export the take again from Motive, with its header";

/// The columns of one rigid body, bone or marker.
#[derive(Default)]
struct Asset {
    /// In lower case.
    kind: String,
    name: String,
    position: [Option<usize>; 3],
    rotation: [Option<usize>; 4],
}

fn separator(head: &[String]) -> Option<Separator> {
    let has_rate = |line: &String| line.to_lowercase().contains("frame rate");
    // People delete the first line, so that the rest loads as a table.
    let is_trimmed = |separator: &Separator| {
        let quantities = ["Position"; 3].join(separator.text);
        head.iter().take(HEADER_ROWS).any(|line| line.contains(&quantities))
    };
    match stated::separator_after(head, "Format Version") {
        Some(separator) if head.iter().any(has_rate) => Some(separator),
        _ => stated::separator_after(head, "Frame").filter(is_trimmed),
    }
}

fn read(mut lines: Text<'_>, collector: &mut Collector<'_>) -> Result<()> {
    let separator = separator(lines.head()?).unwrap_or(Separator::COMMA);
    let mut sheet = Sheet::new(lines, separator, collector);
    let mut settings = Row::default();
    let mut header = Vec::new();
    loop {
        sheet.expect("the column headers, which start with \"Frame\"")?;
        if sheet.row.starts_with("Format Version") {
            settings = sheet.row.clone();
            header.clear();
            continue;
        }
        header.push(sheet.row.clone());
        if sheet.row.starts_with("Frame") {
            break;
        } else if header.len() == HEADER_ROWS {
            return Err(sheet.error("no column header starts with \"Frame\"").with_help(EXPORT_AGAIN));
        }
    }
    let plan = plan(&settings, &header, collector).map_err(|error| error.at(&collector.file))?;
    plan.read(&mut sheet, collector)
}

fn plan(settings: &Row, header: &[Row], collector: &mut Collector<'_>) -> Result<Export> {
    let is_kinds = |row: &Row| KINDS.iter().any(|kind| row.index_of(kind).is_some());
    let assets = match &header[header.iter().position(is_kinds).unwrap_or(0)..] {
        [kinds, names, .., quantities, titles] => assets(kinds, names, quantities, titles),
        [names, quantities, titles] => assets(&Row::default(), names, quantities, titles),
        [quantities, titles] => assets(&Row::default(), &Row::default(), quantities, titles),
        _ => Vec::new(),
    };
    // A rigid body's own markers repeat the measured ones, as solved.
    let choices: [fn(&Asset) -> bool; 3] =
        [|asset| asset.rotation[0].is_some(), |asset| asset.kind == "marker", |_| true];
    let Some(is_chosen) = choices.into_iter().find(|is_chosen| assets.iter().any(is_chosen)) else {
        return Err(Error::new("the export holds no rigid body, bone or marker")
            .with_help("export the take again from Motive with one of them turned on; solve its assets first"));
    };
    let (chosen, ignored): (Vec<Asset>, Vec<Asset>) = assets.into_iter().partition(is_chosen);
    let ignored: Vec<String> = ignored.iter().map(|asset| format!("{} ({})", asset.name, asset.kind)).collect();
    stated::note_ignored(&ignored, collector);
    let is_local = settings.value_of("Coordinate Space").is_some_and(|space| space.eq_ignore_ascii_case("Local"));
    if is_local && chosen.iter().any(|asset| asset.kind.contains("bone")) {
        return Err(Error::new("the bones are in local coordinates, each relative to its parent")
            .with_help("export the take again from Motive with Use World Coordinates on, or as BVH"));
    }

    let rotation_type = settings.value_of("Rotation Type").unwrap_or_default();
    let objects = chosen.into_iter().map(|asset| asset.into_body(rotation_type)).collect::<Result<Vec<_>>>()?;
    if objects.iter().any(|body| matches!(body.orientation, Some(Orientation::Angles { .. }))) {
        let note =
            format!("the angles {rotation_type} turn about moving axes; an export with quaternions leaves no doubt");
        collector.report.note_detail("assumed", note);
    }
    let titles = &header[header.len() - 1];
    let rate_hz = settings.value_of("Export Frame Rate").and_then(stated::rate_in);
    let times = match titles.index_of("Time").or(titles.index_of("Time (Seconds)")) {
        Some(column) => Times::Stamps { column, per_second: 1.0, rate_hz },
        None => Times::Frames { first: 0.0, rate_hz: stated::rate_hz(rate_hz, collector) },
    };
    let unit = stated::unit(settings.value_of("Length Units").unwrap_or_default(), LengthUnit::METRE, collector);
    Ok(Export {
        format: FORMAT.name,
        objects,
        times,
        axes: Axes { frame: stated::frame_or(Frame::Gltf, collector), unit },
        width: header.iter().map(Row::width).max().unwrap_or(0),
        ends: RowEnds::Ragged,
        zeros: Zeros::Lost,
        frames: settings.value_of("Total Exported Frames").and_then(|count| count.parse().ok()),
    })
}

fn assets(kinds: &Row, names: &Row, quantities: &Row, titles: &Row) -> Vec<Asset> {
    let mut assets: Vec<Asset> = Vec::new();
    for (index, title) in titles.0.iter().enumerate() {
        let Some(axis) = ["x", "y", "z", "w"].iter().position(|axis| axis.eq_ignore_ascii_case(title)) else {
            continue;
        };
        let is_rotation = quantities.cell(index).eq_ignore_ascii_case("Rotation");
        let is_position = quantities.cell(index).eq_ignore_ascii_case("Position") && axis < 3;
        if !is_rotation && !is_position {
            continue;
        }
        let kind = kinds.cell(index).to_lowercase();
        let name = names.cell(index);
        // Two assets in a row may have one name.
        let goes_on = assets
            .last_mut()
            .is_some_and(|asset| asset.kind == kind && asset.name == name && asset.slot(is_rotation, axis).is_none());
        if !goes_on {
            assets.push(Asset { kind, name: name.into(), ..Asset::default() });
        }
        let last = assets.len() - 1;
        *assets[last].slot(is_rotation, axis) = Some(index);
    }
    assets
}

impl Asset {
    fn slot(&mut self, is_rotation: bool, axis: usize) -> &mut Option<usize> {
        if is_rotation { &mut self.rotation[axis] } else { &mut self.position[axis] }
    }

    fn into_body(self, rotation_type: &str) -> Result<ObjectColumns> {
        let lacks = |part| Error::new(format!("{:?} lacks a column of its {part}", excerpt(&self.name)));
        let position = match self.position {
            [Some(x), Some(y), Some(z)] => Some(columns([x, y, z], 1.0)),
            [None, None, None] => None,
            _ => return Err(lacks("position").with_help(EXPORT_AGAIN)),
        };
        let orientation = match (self.rotation, stated::rotation_order(rotation_type)) {
            ([None, None, None, None], _) => None,
            ([Some(x), Some(y), Some(z), Some(w)], _) => Some(Orientation::Quaternion(columns([x, y, z, w], 1.0))),
            ([Some(x), Some(y), Some(z), None], Some(axes)) => {
                Some(Orientation::Angles { axes, columns: columns(axes.map(|axis| [x, y, z][axis]), PI / 180.0) })
            }
            _ => return Err(lacks("quaternion, and the Rotation Type is no order of angles").with_help(EXPORT_AGAIN)),
        };
        Ok(ObjectColumns::tracked(&self.name, position, orientation))
    }
}
