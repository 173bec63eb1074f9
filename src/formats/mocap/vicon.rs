//! The CSV of Vicon's Tracker and Nexus: sections, each with a rate and a header of its own.

use std::ops::Range;

use super::stated;
use crate::coords::{Axes, Frame, LengthUnit};
use crate::formats::format::TextExport;
use crate::import::Collector;
use crate::import::names::Names;
use crate::import::table::{
    Cell, Export, ObjectColumns, Orientation, Row, RowEnds, Separator, Sheet, Text, Times, Zeros, columns, filled,
};
use crate::model::text::{excerpt, some_of};
use crate::model::{Error, Result};

pub static FORMAT: TextExport = TextExport::new("Vicon CSV", |_, head| separator(head).is_some(), read);

const POSE_SECTIONS: [&str; 3] = ["Objects", "Segments", "Trajectories"];
/// Forces, events, and angles between segments.
const OTHER_SECTIONS: [&str; 4] = ["Devices", "Events", "Joints", "Model Outputs"];

#[derive(Default)]
struct SectionHeader {
    rate_hz: Option<f64>,
    /// Each above the first column of its group.
    names: Row,
    titles: Row,
    units: Row,
    /// The export of a graph has no section, and other rotations.
    is_graph: bool,
}

fn separator(head: &[String]) -> Option<Separator> {
    let has = |line: &str, separator: Separator, wanted: &str| {
        line.split(separator.text).any(|cell| cell.trim_matches([' ', '"']).eq_ignore_ascii_case(wanted))
    };
    let row = head
        .iter()
        .position(|line| ["Sub Frame", "sub frame", "SUB FRAME"].iter().any(|title| line.contains(title)))?;
    let separator = Separator::MARKS.into_iter().find(|&separator| has(&head[row], separator, "Sub Frame"))?;
    // A table that only kept the titles of its frames is an ordinary one, unless it has Vicon's rotations.
    let has_units = head[row + 1..].iter().take(4).any(|line| has(line, separator, "mm"));
    let names_section = |line: &String| section_named(line.trim_matches(|c: char| !c.is_alphabetic())).is_some();
    (has_units || has(&head[row], separator, "RX") || head[..row].iter().any(names_section)).then_some(separator)
}

fn section_named(text: &str) -> Option<&'static str> {
    POSE_SECTIONS.into_iter().chain(OTHER_SECTIONS).find(|name| name.eq_ignore_ascii_case(text))
}

fn is_section(cells: &[Cell<'_>]) -> bool {
    section_named(&cells[0]).is_some() && filled(cells).len() == 1
}

fn read(mut lines: Text<'_>, collector: &mut Collector<'_>) -> Result<()> {
    let separator = separator(lines.head()?).unwrap_or(Separator::COMMA);
    let mut sheet = Sheet::new(lines, separator, collector);
    let mut header = SectionHeader::default();
    let mut names = Names::default();
    let mut ignored = Vec::new();
    let mut sections = Vec::new();
    let mut has_poses = false;
    while sheet.advance()? {
        if let Some(section) = section_named(sheet.row.cell(0))
            && sheet.row.width() == 1
        {
            if sections.contains(&section) {
                let error = sheet.error(format!("the section {section} starts again"));
                return Err(error.with_help("if exports were joined, convert each by itself"));
            }
            sections.push(section);
            header = SectionHeader::default();
            if OTHER_SECTIONS.contains(&section) {
                ignored.push(format!("the section {section}"));
                skip_section(&mut sheet)?;
            }
        } else if sheet.row.starts_with("Frame") {
            header.read_titles(&mut sheet)?;
            let plan = header.plan(&mut ignored, collector).map_err(|error| error.at(sheet.place()))?;
            has_poses |= plan.is_some();
            match plan {
                Some(plan) => plan.read_section(&mut sheet, &mut names, is_section, collector)?,
                None => skip_section(&mut sheet)?,
            }
        } else if sheet.row.cell(0).is_empty() {
            header.names = sheet.row.clone();
        } else if sheet.row.width() == 1 && !sections.is_empty() {
            header.rate_hz = header.rate_hz.or(stated::rate_in(sheet.row.cell(0)));
        }
    }
    if !has_poses {
        let held = if ignored.is_empty() {
            "no column header that starts with \"Frame\"".into()
        } else {
            format!("only {}", some_of(&ignored))
        };
        return Err(Error::new(format!("the export holds no poses: it has {held}"))
            .at(&collector.file)
            .with_help("export Objects from Tracker, or Segments or Trajectories from Nexus, in global coordinates"));
    }
    stated::note_ignored(&ignored, collector);
    Ok(())
}

fn skip_section(sheet: &mut Sheet<'_>) -> Result<()> {
    if sheet.read_until(|cells, _, _| Ok(is_section(cells)))? {
        sheet.hold();
    }
    Ok(())
}

impl SectionHeader {
    /// From the row that starts with `Frame`.
    fn read_titles(&mut self, sheet: &mut Sheet<'_>) -> Result<()> {
        self.titles = sheet.row.clone();
        sheet.expect("its first frame")?;
        self.is_graph = sheet.row.cell(0).is_empty() && sheet.row.index_of("TX").is_some();
        if self.is_graph {
            self.names = std::mem::replace(&mut self.titles, sheet.row.clone());
            sheet.expect("its first frame")?;
        }
        if sheet.row.cell(0).is_empty() || sheet.row.is_words() {
            self.units = sheet.row.clone();
        } else {
            sheet.hold();
        }
        Ok(())
    }

    /// `None` if no group of columns is a pose.
    fn plan(&self, ignored: &mut Vec<String>, collector: &mut Collector<'_>) -> Result<Option<Export>> {
        let mut objects = Vec::new();
        let mut unit = None;
        for group in self.groups() {
            let label = self.names.cell(group.start).to_string();
            match self.body(group, &mut unit, collector)? {
                Some(body) => objects.push(body),
                None => ignored.extend(Some(label).filter(|label| !label.is_empty())),
            }
        }
        if objects.is_empty() {
            return Ok(None);
        }
        Ok(Some(Export {
            format: FORMAT.name,
            objects,
            times: Times::Frames { first: 1.0, rate_hz: stated::rate_hz(self.rate_hz, collector) },
            axes: Axes::new(stated::frame_or(Frame::Ros, collector), unit),
            width: self.titles.width(),
            ends: RowEnds::Ragged,
            zeros: Zeros::Lost,
            frames: None,
        }))
    }

    /// A group ends at the next name, or where a title comes again.
    fn groups(&self) -> Vec<Range<usize>> {
        let mut groups: Vec<Range<usize>> = Vec::new();
        for index in 2..self.titles.width() {
            let title = self.titles.cell(index);
            match groups.last_mut() {
                Some(group) if self.names.cell(index).is_empty() && self.titles.cell(group.start) != title => {
                    group.end = index + 1;
                }
                _ => groups.push(index..index + 1),
            }
        }
        groups
    }

    /// The first position sets `unit`.
    fn body(
        &self,
        group: Range<usize>,
        unit: &mut Option<LengthUnit>,
        collector: &mut Collector<'_>,
    ) -> Result<Option<ObjectColumns>> {
        let label = self.names.cell(group.start);
        if label.starts_with("Local ") {
            return Ok(None);
        }
        let find = |title: &str| group.clone().find(|&index| self.titles.cell(index).eq_ignore_ascii_case(title));
        let triple = |[x, y, z]: [&str; 3]| Some([find(x)?, find(y)?, find(z)?]);
        for titles in [["TX", "TY", "TZ"], ["X", "Y", "Z"], ["RX", "RY", "RZ"]] {
            if triple(titles).is_none() && titles.iter().any(|title| find(title).is_some()) {
                return Err(Error::new(format!("{:?} lacks one of the columns {}", excerpt(label), titles.join(", "))));
            }
        }
        let mut position = None;
        // Velocities and accelerations have such titles too, in mm/s and mm/s².
        let indices = triple(["TX", "TY", "TZ"]).or_else(|| triple(["X", "Y", "Z"]));
        if let Some(indices) = indices.filter(|indices| !self.units.cell(indices[0]).contains('/')) {
            let own = stated::unit(self.units.cell(indices[0]), LengthUnit::MILLIMETRE, collector);
            position = Some(columns(indices, unit.get_or_insert(own).per_metre / own.per_metre));
        }
        let (style, name) = split_label(label);
        let orientation = match (triple(["RX", "RY", "RZ"]), find("RW")) {
            (None, _) => None,
            (Some([x, y, z]), Some(w)) => Some(Orientation::Quaternion(columns([x, y, z, w], 1.0))),
            (Some(_), None) if self.is_graph || !(style.is_empty() || style.eq_ignore_ascii_case("Helical")) => {
                return Err(Error::new(format!("the angles of {:?} are no rotation vector", excerpt(label)))
                    .with_help("export the trial as CSV, with helical or quaternion rotations"));
            }
            (Some(indices), None) => {
                let radians = stated::radians(self.units.cell(indices[0]), indices[0], collector);
                Some(Orientation::Vector(columns(indices, radians)))
            }
        };
        Ok((position.is_some() || orientation.is_some()).then(|| ObjectColumns::tracked(name, position, orientation)))
    }
}

/// `Global Angle (Quaternion) Cart:Cart` gives the style `Quaternion` and the name `Cart`.
fn split_label(label: &str) -> (&str, &str) {
    let mut style = "";
    let mut name = label;
    if let Some(rest) = label.strip_prefix("Global Angle") {
        name = rest.trim_start();
        if let Some((inside, after)) = name.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            style = inside;
            name = after.trim_start();
        }
    } else if let Some((_, after)) = label.split_once("Position - ") {
        name = after;
    }
    match name.split_once(':') {
        Some((subject, segment)) if subject == segment => (style, subject),
        _ => (style, name),
    }
}
