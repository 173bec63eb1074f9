//! TRC: the markers of Motion Analysis, OpenSim and many exporters.

use super::stated;
use crate::coords::{Axes, Frame, LengthUnit};
use crate::formats::format::TextExport;
use crate::import::Collector;
use crate::import::table::{Export, ObjectColumns, Row, RowEnds, Separator, Sheet, Text, Times, Zeros};
use crate::model::{Error, Result};

pub static FORMAT: TextExport = TextExport::new("TRC", |_, head| separator(head).is_some(), read);

/// The frame number and the time.
const LEAD_COLUMNS: usize = 2;

/// The first line may have spaces where the others have tabs.
fn separator(head: &[String]) -> Option<Separator> {
    let is_marked = |line: &String| line.to_lowercase().replace([' ', '_'], "").contains("pathfiletype");
    let is_trc = stated::separator_after(head, "PathFileType").is_some() || head.iter().take(1).any(is_marked);
    is_trc.then(|| stated::separator_after(head, "DataRate").unwrap_or(Separator::TAB))
}

fn read(mut lines: Text<'_>, collector: &mut Collector<'_>) -> Result<()> {
    let separator = separator(lines.head()?).unwrap_or(Separator::TAB);
    let mut sheet = Sheet::new(lines, separator, collector);
    while !sheet.row.starts_with("DataRate") {
        sheet.expect("a row that starts with \"DataRate\"")?;
    }
    let keys = sheet.row.clone();
    sheet.expect("the rate and the unit")?;
    let values = sheet.row.clone();
    let value_of = |key| keys.index_of(key).map_or("", |index| values.cell(index));
    collector.header_line = Some(sheet.line().number);
    let unit = stated::unit(value_of("Units"), LengthUnit::MILLIMETRE, collector);
    collector.header_line = None;
    sheet.expect("the markers' names")?;
    let names = marker_names(&sheet.row);
    if !sheet.row.cell(0).to_lowercase().starts_with("frame") || names.is_empty() {
        return Err(sheet.error("expected \"Frame#\", \"Time\" and the markers' names"));
    }
    sheet.expect("its first frame")?;
    if sheet.row.0.iter().any(|title| title.starts_with(['X', 'x'])) {
        sheet.expect("its first frame")?;
    }
    sheet.hold();
    // Some programs put an empty cell before each marker.
    let values = sheet.row.0.get(LEAD_COLUMNS..).unwrap_or_default();
    let is_whole =
        |three: &[String]| three.len() == 3 && three.iter().all(|cell| cell.is_empty() == three[0].is_empty());
    let is_spaced =
        values.len() % 4 == 0 && values.iter().step_by(4).all(String::is_empty) && !values.chunks(3).all(is_whole);
    let stride = if is_spaced { 4 } else { 3 };
    let error = Error::new("a TRC file does not say which frame it is in")
        .with_help("pass --from gltf if Y is up (OpenSim, Motive), or --from ros if Z is up (Vicon, Qualisys)");
    let frame = stated::frame(Frame::Gltf, error, collector);
    let objects = names
        .iter()
        .enumerate()
        .map(|(marker, name)| ObjectColumns::marker(name, LEAD_COLUMNS + stride * (marker + 1) - 3));
    let plan = Export {
        format: FORMAT.name,
        objects: objects.collect(),
        times: Times::Stamps { column: 1, per_second: 1.0, rate_hz: stated::rate_in(value_of("DataRate")) },
        axes: Axes { frame, unit },
        width: LEAD_COLUMNS + stride * names.len(),
        ends: if is_spaced { RowEnds::Ragged } else { RowEnds::Open },
        zeros: Zeros::Lost,
        frames: value_of("NumFrames").parse().ok(),
    };
    plan.read(&mut sheet, collector)
}

/// A name stands on every third column, though some programs leave no room between them.
fn marker_names(row: &Row) -> Vec<String> {
    let cells = row.0.get(LEAD_COLUMNS..).unwrap_or_default();
    if cells.iter().enumerate().all(|(index, cell)| index % 3 == 0 || cell.is_empty()) {
        return cells.iter().step_by(3).cloned().collect();
    }
    cells.iter().filter(|cell| !cell.is_empty()).cloned().collect()
}
