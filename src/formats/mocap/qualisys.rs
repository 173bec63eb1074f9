//! The TSV of Qualisys Track Manager: markers (3D) or rigid bodies (6D).

use super::plan::{self, Body, Orientation, Plan, Times, Zeros, columns};
use super::rows;
use super::sheet::{Row, Sheet, Text, separator_after};
use crate::coords::{Axes, Frame, LengthUnit};
use crate::formats::format::TextExport;
use crate::import::Collector;
use crate::model::text::excerpt;
use crate::model::{Error, Result};

pub static FORMAT: TextExport = TextExport::new("Qualisys TSV", |_, head| separator(head).is_some(), read);

/// X, Y, Z, three angles, the residual, then the rotation matrix column by column.
const BODY_COLUMNS: usize = 16;
const MATRIX_START: usize = 7;
const EXPORT_AGAIN: &str = "export 3D or 6DOF data from QTM as TSV, with its header and its column header";

#[derive(Default)]
struct Header {
    frames: Option<u64>,
    rate_hz: Option<f64>,
    /// What `DATA_INCLUDED` says.
    content: String,
    names: Vec<String>,
    titles: Option<Row>,
}

fn separator(head: &[String]) -> Option<u8> {
    separator_after(head, "NO_OF_FRAMES").or_else(|| separator_after(head, "NO_OF_SAMPLES"))
}

fn read(mut lines: Text<'_>, collector: &mut Collector<'_>) -> Result<()> {
    let separator = separator(lines.head()?).unwrap_or(b'\t');
    let mut sheet = Sheet::new(lines, separator, collector)?;
    let header = Header::read(&mut sheet, collector)?;
    let plan = header.plan(&sheet, collector).map_err(|error| error.at(&collector.file))?;
    plan::note_format(FORMAT.name, plan.axes, collector);
    rows::read(&plan, &mut sheet, collector)
}

impl Header {
    /// Holds the sheet at the first frame.
    fn read(sheet: &mut Sheet<'_>, collector: &mut Collector<'_>) -> Result<Self> {
        let mut header = Self::default();
        loop {
            sheet.expect("its first frame")?;
            if !sheet.is_words() && !header.content.is_empty() {
                sheet.hold();
                return Ok(header);
            }
            let (row, value) = (sheet.row(), sheet.cell(1));
            match sheet.cell(0).to_uppercase().as_str() {
                "NO_OF_FRAMES" => header.frames = value.parse().ok(),
                "FREQUENCY" => header.rate_hz = plan::rate_in(value),
                "DATA_INCLUDED" => header.content = value.into(),
                "MARKER_NAMES" | "BODY_NAMES" => header.names = row.0[1..].to_vec(),
                "TRANSLATION_ORIGIN" | "ROTATION_ORIGIN" if !row.0[1..].iter().all(|cell| is_global(cell)) => {
                    let doubt = "some bodies are relative to another origin, and are read as if it were the world's";
                    collector.report.warn(format!("{}: {doubt}", sheet.place()));
                }
                _ if row.0.iter().any(|title| is_title_of(title, 'X')) && !sheet.starts_with("EVENT") => {
                    header.titles = Some(row)
                }
                _ => {}
            }
        }
    }

    /// The sheet is at the first frame.
    fn plan(&self, sheet: &Sheet<'_>, collector: &mut Collector<'_>) -> Result<Plan> {
        let (lead, bodies, width) = match self.content.to_uppercase().as_str() {
            _ if self.names.is_empty() => {
                Err(format!("the file holds {}, and names no marker or body", excerpt(&self.content)))
            }
            "3D" => self.markers(sheet),
            "6D" => self.rigid_bodies(sheet),
            _ => Err(format!("the file holds {}, which is neither 3D nor 6D", excerpt(&self.content))),
        }
        .map_err(|cause| Error::new(cause).with_help(EXPORT_AGAIN))?;
        let time_column = match &self.titles {
            Some(titles) => titles.index_of("Time"),
            None => (lead == 2).then_some(1),
        };
        let times = match time_column {
            Some(column) => Times::Stamps { column, per_second: 1.0, rate_hz: self.rate_hz },
            None => Times::Rows { rate_hz: plan::stated_rate(self.rate_hz, collector)? },
        };
        let frame = plan::frame_or(Frame::Ros, collector);
        let axes = Axes { frame, unit: plan::unit_or(LengthUnit::MILLIMETRE, collector) };
        Ok(Plan { bodies, times, axes, width, is_ragged: true, zeros: Zeros::Lost, frames: self.frames })
    }

    /// How many columns come before the first marker, the markers, and the width of a row.
    fn markers(&self, sheet: &Sheet<'_>) -> Result<(usize, Vec<Body>, usize), String> {
        let count = self.names.len();
        let (starts, width): (Vec<usize>, usize) = if let Some(titles) = &self.titles {
            (triples(titles), titles.0.len())
        } else {
            // The frame and the time come together or not at all.
            let lead = sheet.filled_width() % 3;
            if lead == 1 || sheet.filled_width() > lead + 3 * count {
                return Err(misfit(sheet, count));
            }
            ((0..count).map(|marker| lead + 3 * marker).collect(), lead + 3 * count)
        };
        if starts.len() != count {
            return Err(format!("MARKER_NAMES lists {count}, and the column header {}", starts.len()));
        }
        Ok((starts[0], self.names.iter().zip(&starts).map(|(name, &start)| Body::marker(name, start)).collect(), width))
    }

    /// Likewise. The matrix is read, since the angles follow a setting that the file does not state.
    fn rigid_bodies(&self, sheet: &Sheet<'_>) -> Result<(usize, Vec<Body>, usize), String> {
        let count = self.names.len();
        let titled = self.titles.as_ref().and_then(|titles| triples(titles).first().copied());
        // QTM leaves an empty column between two bodies.
        let layouts =
            [0, 2].map(|lead| [BODY_COLUMNS + 1, BODY_COLUMNS].map(|stride| (titled.unwrap_or(lead), stride)));
        let width = |&(lead, stride): &(usize, usize)| lead + stride * (count - 1) + BODY_COLUMNS;
        let mut layouts = layouts.into_iter().flatten();
        let (lead, stride) = match titled {
            Some(lead) if sheet.cell(lead + BODY_COLUMNS).is_empty() => (lead, BODY_COLUMNS + 1),
            _ => layouts.find(|layout| width(layout) == sheet.filled_width()).ok_or_else(|| misfit(sheet, count))?,
        };
        let bodies = self.names.iter().enumerate().map(|(body, name)| {
            let start = lead + stride * body;
            let matrix = [0, 3, 6, 1, 4, 7, 2, 5, 8].map(|element| start + MATRIX_START + element);
            Body { orientation: Some(Orientation::Matrix(columns(matrix, 1.0))), ..Body::marker(name, start) }
        });
        Ok((lead, bodies.collect(), width(&(lead, stride))))
    }
}

/// Where each X, Y and Z start.
fn triples(titles: &Row) -> Vec<usize> {
    let is_start =
        |&index: &usize| (index..).zip("XYZ".chars()).all(|(index, axis)| is_title_of(titles.cell(index), axis));
    (0..titles.0.len()).filter(is_start).collect()
}

fn is_global(origin: &str) -> bool {
    origin.is_empty() || origin.to_lowercase().starts_with("global")
}

/// Whether a title is `X` or `Heel X`.
fn is_title_of(title: &str, axis: char) -> bool {
    title
        .strip_suffix([axis, axis.to_ascii_lowercase()])
        .is_some_and(|name| name.is_empty() || name.ends_with([' ', '_']))
}

fn misfit(sheet: &Sheet<'_>, count: usize) -> String {
    format!("the {} cells of line {} do not fit the {count} names", sheet.filled_width(), sheet.line().number)
}
