//! The TSV of Qualisys Track Manager: markers (3D) or rigid bodies (6D).

use super::stated;
use crate::coords::{Axes, Frame, LengthUnit};
use crate::formats::format::TextExport;
use crate::import::Collector;
use crate::import::table::{
    Export, ObjectColumns, Orientation, Row, RowEnds, Separator, Sheet, Text, Times, Zeros, columns,
};
use crate::model::text::excerpt;
use crate::model::{Error, Result};

pub static FORMAT: TextExport = TextExport::new("Qualisys TSV", |_, head| separator(head).is_some(), read);

/// X, Y, Z, three angles, the residual, then the rotation matrix column by column.
const BODY_COLUMNS: usize = 16;
const MATRIX_START: usize = 7;
const EXPORT_AGAIN: &str = "export 3D or 6DOF data from QTM as TSV, with its header and its column header";

#[derive(Default)]
struct Preamble {
    frames: Option<u64>,
    rate_hz: Option<f64>,
    /// What `DATA_INCLUDED` says.
    content: String,
    names: Vec<String>,
    titles: Option<Row>,
}

fn separator(head: &[String]) -> Option<Separator> {
    stated::separator_after(head, "NO_OF_FRAMES").or_else(|| stated::separator_after(head, "NO_OF_SAMPLES"))
}

fn read(mut lines: Text<'_>, collector: &mut Collector<'_>) -> Result<()> {
    let separator = separator(lines.head()?).unwrap_or(Separator::TAB);
    let mut sheet = Sheet::new(lines, separator, collector);
    let header = Preamble::read(&mut sheet, collector)?;
    let plan = header.plan(&sheet, collector).map_err(|error| error.at(&collector.file))?;
    plan.read(&mut sheet, collector)
}

impl Preamble {
    /// Holds the sheet at the first frame.
    fn read(sheet: &mut Sheet<'_>, collector: &mut Collector<'_>) -> Result<Self> {
        let mut header = Self::default();
        loop {
            sheet.expect("its first frame")?;
            if !sheet.row.is_words() && !header.content.is_empty() {
                sheet.hold();
                return Ok(header);
            }
            let row = &sheet.row;
            let value = row.cell(1);
            match sheet.row.cell(0).to_uppercase().as_str() {
                "NO_OF_FRAMES" => header.frames = value.parse().ok(),
                "FREQUENCY" => header.rate_hz = stated::rate_in(value),
                "DATA_INCLUDED" => header.content = value.into(),
                "MARKER_NAMES" | "BODY_NAMES" => header.names = row.0[1..].to_vec(),
                "TRANSLATION_ORIGIN" | "ROTATION_ORIGIN"
                    if !row.0[1..].iter().all(|cell| is_global(cell)) && !collector.options.keep_invalid =>
                {
                    let error = sheet.error("some bodies are relative to another origin than the world's");
                    let help = "export them in global coordinates, or read them as they are with --keep-invalid";
                    collector.defer(error.with_help(help).with_remedy("keep-invalid", true))?;
                }
                _ if row.0.iter().any(|title| is_title_of(title, 'X')) && !sheet.row.starts_with("EVENT") => {
                    header.titles = Some(row.clone())
                }
                _ => {}
            }
        }
    }

    /// The sheet is at the first frame.
    fn plan(&self, sheet: &Sheet<'_>, collector: &mut Collector<'_>) -> Result<Export> {
        let (lead, objects, width) = match self.content.to_uppercase().as_str() {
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
            None => Times::Rows { rate_hz: stated::rate_hz(self.rate_hz, collector) },
        };
        let frame = stated::frame_or(Frame::Ros, collector);
        let axes = Axes { frame, unit: stated::unit_or(LengthUnit::MILLIMETRE, collector) };
        Ok(Export {
            format: FORMAT.name,
            objects,
            times,
            axes,
            width,
            ends: RowEnds::Ragged,
            zeros: Zeros::Lost,
            frames: self.frames,
        })
    }

    /// How many columns come before the first marker, the markers, and the width of a row.
    fn markers(&self, sheet: &Sheet<'_>) -> Result<(usize, Vec<ObjectColumns>, usize), String> {
        let count = self.names.len();
        let (starts, width): (Vec<usize>, usize) = if let Some(titles) = &self.titles {
            (triples(titles), titles.width())
        } else {
            // The frame and the time come together or not at all.
            let lead = sheet.row.width() % 3;
            if lead == 1 || sheet.row.width() > lead + 3 * count {
                return Err(misfit(sheet, count));
            }
            ((0..count).map(|marker| lead + 3 * marker).collect(), lead + 3 * count)
        };
        if starts.len() != count {
            return Err(format!("MARKER_NAMES lists {count}, and the column header {}", starts.len()));
        }
        Ok((
            starts[0],
            self.names.iter().zip(&starts).map(|(name, &start)| ObjectColumns::marker(name, start)).collect(),
            width,
        ))
    }

    /// Likewise. The matrix is read, since the angles follow a setting that the file does not state.
    fn rigid_bodies(&self, sheet: &Sheet<'_>) -> Result<(usize, Vec<ObjectColumns>, usize), String> {
        let count = self.names.len();
        let titled = self.titles.as_ref().and_then(|titles| triples(titles).first().copied());
        // QTM leaves an empty column between two bodies.
        let layouts =
            [0, 2].map(|lead| [BODY_COLUMNS + 1, BODY_COLUMNS].map(|stride| (titled.unwrap_or(lead), stride)));
        let width = |&(lead, stride): &(usize, usize)| lead + stride * (count - 1) + BODY_COLUMNS;
        let mut layouts = layouts.into_iter().flatten();
        let (lead, stride) = match titled {
            Some(lead) if sheet.row.cell(lead + BODY_COLUMNS).is_empty() => (lead, BODY_COLUMNS + 1),
            _ => layouts.find(|layout| width(layout) == sheet.row.width()).ok_or_else(|| misfit(sheet, count))?,
        };
        let objects = self.names.iter().enumerate().map(|(body, name)| {
            let start = lead + stride * body;
            let matrix = [0, 3, 6, 1, 4, 7, 2, 5, 8].map(|element| start + MATRIX_START + element);
            ObjectColumns {
                orientation: Some(Orientation::Matrix(columns(matrix, 1.0))),
                ..ObjectColumns::marker(name, start)
            }
        });
        Ok((lead, objects.collect(), width(&(lead, stride))))
    }
}

/// Where each X, Y and Z start.
fn triples(titles: &Row) -> Vec<usize> {
    let is_start =
        |&index: &usize| (index..).zip("XYZ".chars()).all(|(index, axis)| is_title_of(titles.cell(index), axis));
    (0..titles.width()).filter(is_start).collect()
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
    format!("the {} cells of line {} do not fit the {count} names", sheet.row.width(), sheet.line().number)
}
