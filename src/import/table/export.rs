//! A table whose header states its objects and its times, as a tracker's export does. A program wrote
//! it, so what would be a slip in a person's table is damage here, and a blank is a lost object.

use std::ops::Range;
use std::sync::Arc;

use super::cell::measured;
use super::layout::RowLabels;
use super::sheet::{Sheet, filled, is_words};
use super::{Cell, Columns, ObjectColumns, Orientation, Rows, Separator};
use crate::coords::Axes;
use crate::import::lines::{Findings, Line};
use crate::import::names::Names;
use crate::import::number::Numbers;
use crate::import::pose::{Pose, Rotation};
use crate::import::{Collector, Skip};
use crate::model::text::counted;
use crate::model::{Error, Result};

/// What an export's header states.
pub struct Export {
    pub format: &'static str,
    pub objects: Vec<ObjectColumns>,
    pub times: Times,
    pub axes: Axes,
    /// How many cells the header describes.
    pub width: usize,
    pub ends: RowEnds,
    pub zeros: Zeros,
    /// How many frames the header counts.
    pub frames: Option<u64>,
}

/// Where a row may end.
#[derive(Clone, Copy, PartialEq)]
pub enum RowEnds {
    Even,
    /// Early too, after any object.
    Ragged,
    /// Late too, after markers that have no name.
    Open,
}

/// What a position of three zeros means.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Zeros {
    #[default]
    Origin,
    /// Lost, unless the values of its rotation are not zeros.
    Lost,
    /// Lost, as the file states.
    Missing,
}

impl Zeros {
    #[inline]
    pub(super) fn is_lost(self, object: &ObjectColumns, pose: &Pose) -> bool {
        let is_zero_vector = || {
            matches!(object.orientation, Some(Orientation::Vector(_)))
                && pose.rotation == Some(Rotation::Quaternion([0.0, 0.0, 0.0, 1.0]))
        };
        self != Self::Origin
            && pose.position == Some([0.0; 3])
            && (self == Self::Missing || pose.rotation.is_none() || is_zero_vector())
    }
}

#[derive(Clone, Copy)]
pub enum Times {
    /// A rounded time is put back on the grid of `rate_hz`.
    Stamps {
        column: usize,
        per_second: f64,
        rate_hz: Option<f64>,
    },
    /// The first column counts frames, and number `first` is at 0 s.
    Frames {
        first: f64,
        rate_hz: f64,
    },
    Rows {
        rate_hz: f64,
    },
}

impl Export {
    /// Reads to the end of the file.
    pub fn read(self, sheet: &mut Sheet<'_>, collector: &mut Collector<'_>) -> Result<()> {
        self.read_section(sheet, &mut Names::default(), |_| false, collector)
    }

    /// Reads up to a row that `is_end`, and holds the sheet there.
    pub fn read_section(
        mut self,
        sheet: &mut Sheet<'_>,
        names: &mut Names,
        is_end: fn(&[Cell<'_>]) -> bool,
        collector: &mut Collector<'_>,
    ) -> Result<()> {
        collector.report.note_format(self.format, self.axes);
        if sheet.separator == Separator::SPACE {
            self.ends = RowEnds::Even;
        } else if sheet.separator == Separator::COMMA && self.ends == RowEnds::Open {
            // Decimal commas would pass for further markers.
            self.ends = RowEnds::Ragged;
        }
        let spans = self.objects.iter().map(span).collect();
        let mut wanted = Vec::new();
        for mut object in std::mem::take(&mut self.objects) {
            let name = names.unique(&object.name.unwrap_or_default(), collector);
            let name = name.map_err(|error| error.at(sheet.place()))?;
            if collector.index_of(&name, None, sheet.line())?.is_some() {
                object.name = Some(name);
                wanted.push(object);
            }
        }
        let numbers = sheet.numbers(collector)?;
        let mut rows = Rows::new(collector);
        if self.zeros == Zeros::Missing || !collector.options.keep_invalid {
            rows.zeros = self.zeros;
        }
        let columns = Columns::of_export(wanted, numbers, self.axes);
        let mut frames = Frames { spans, findings: sheet.findings(), ..Frames::default() };
        let has_more = sheet.read_until(|cells, line, empty_rows| {
            if is_end(cells) {
                return Ok(true);
            }
            frames.index = Some(frames.index.map_or(0, |index| index + 1 + empty_rows));
            if let Some(time_s) = frames.time_s(&self, cells, numbers, line, collector)? {
                let labels = RowLabels { time_s: Some(time_s), ..RowLabels::default() };
                rows.put(&columns, cells, &labels, frames.index, line, collector)?;
            }
            Ok(false)
        })?;
        if has_more {
            sheet.hold();
        }
        frames.report(&self, sheet, collector)
    }
}

/// The widths of a row that ends inside this object.
fn span(object: &ObjectColumns) -> Range<usize> {
    let indices = || object.columns().map(|(_, index)| index + 1);
    indices().min().unwrap_or(0)..indices().max().unwrap_or(0)
}

/// Whether the cells come in threes, each of which is filled or empty as a whole.
fn are_markers(cells: &[Cell<'_>]) -> bool {
    cells.chunks(3).all(|three| three.len() == 3 && three.iter().all(|cell| cell.is_empty() == three[0].is_empty()))
}

/// Tells whole frames from damaged ones. Lines go by their numbers.
#[derive(Default)]
struct Frames {
    spans: Vec<Range<usize>>,
    count: u64,
    /// The latest row's place among the rows, empty and skipped ones included.
    index: Option<u64>,
    last_s: Option<f64>,
    last_width: usize,
    words_line: Option<u64>,
    findings: Arc<Findings>,
    /// The first row that has too many cells, and how many do.
    long_rows: Option<(u64, u64)>,
}

impl Frames {
    /// `None`, and the row is counted, if it is no whole frame.
    fn time_s(
        &mut self,
        export: &Export,
        cells: &[Cell<'_>],
        numbers: Numbers,
        line: Line<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<Option<f64>> {
        let width = cells.len();
        let filled_width = filled(cells).len();
        let ends_in_object = || filled_width == width && self.spans.iter().any(|span| span.contains(&width));
        if is_words(&cells[0]) {
            self.words_line.get_or_insert(line.number);
            collector.skip(Skip::NoPose, line);
            return Ok(None);
        } else if let Some(number) = self.words_line {
            // It may be another header, with other objects.
            return Err(Error::new("this is no frame, and more frames follow it")
                .at(format!("{}:{number}", collector.file))
                .with_help("if exports were joined, convert each by itself; otherwise remove the line"));
        } else if filled_width > export.width && export.ends == RowEnds::Open && are_markers(&filled(cells)[2..]) {
            collector.report.note_ignored(vec!["markers without a name"]);
        } else if filled_width > export.width {
            self.long_rows.get_or_insert((line.number, 0)).1 += 1;
            return Ok(None);
        } else if width < export.width && (export.ends == RowEnds::Even || ends_in_object()) {
            // A missing cell may have moved those after it.
            collector.skip(Skip::ShortRow, line);
            return Ok(None);
        } else if width < self.last_width.min(export.width)
            && filled_width == width
            && self.findings.unended_line.get() == Some(&line.number)
        {
            collector.skip(Skip::Cut, line);
            return Ok(None);
        }
        let here = |error: Error| error.at(collector.place(line));
        let Some(time_s) = export.times.read(cells, self.index.unwrap_or(0), numbers).map_err(here)? else {
            collector.skip(Skip::EmptyCell, line);
            return Ok(None);
        };
        let last_s = self.last_s.replace(time_s).unwrap_or(time_s);
        if !time_s.is_finite() {
            return Err(here(Error::new("the time is not finite")));
        } else if time_s < last_s && !collector.options.keep_invalid {
            let error = here(Error::new(format!("the time goes back from {last_s} s to {time_s} s")));
            return Err(error.with_help("sort the rows by time; if exports were joined, convert each by itself"));
        }
        self.last_width = width;
        self.count += 1;
        Ok(Some(time_s))
    }

    fn report(&self, export: &Export, sheet: &Sheet<'_>, collector: &mut Collector<'_>) -> Result<()> {
        let Collector { file, report, .. } = collector;
        let long_rows = self.long_rows.map(|(number, count)| {
            let count = counted(count, "such row");
            format!("{file}:{number}: the row has values past the header's {} columns ({count} in all)", export.width)
        });
        if self.count == 0 {
            return Err(long_rows.map_or_else(|| sheet.error("the file holds no whole frame"), Error::new));
        } else if let Some(long_rows) = long_rows {
            report.warn(format!("{long_rows}, and is left out"));
        }
        if let Some(stated) = export.frames.filter(|&stated| stated > self.count) {
            report.warn(format!("{file}: the header counts {stated} frames, and the file holds {}", self.count));
        }
        Ok(())
    }
}

impl Times {
    fn read(self, cells: &[Cell<'_>], index: u64, numbers: Numbers) -> Result<Option<f64>> {
        Ok(match self {
            Self::Rows { rate_hz } => Some(index as f64 / rate_hz),
            Self::Frames { first, rate_hz } => measured(cells, 0, numbers)?.map(|frame| (frame - first) / rate_hz),
            Self::Stamps { column, per_second, rate_hz } => {
                let stamp = measured(cells, column, numbers)?;
                let time_s = stamp.map(|stamp| stamp / per_second);
                time_s.map(|time_s| rate_hz.map_or(time_s, |rate_hz| unrounded_s(time_s, &cells[column], rate_hz)))
            }
        })
    }
}

/// At 150 Hz, `0.007` stands for 1/150 s: left as it is, the cadence would look uneven.
fn unrounded_s(time_s: f64, written: &str, rate_hz: f64) -> f64 {
    let decimals = written.rsplit_once(['.', ',']).map_or(0, |(_, digits)| digits.trim_end_matches('0').len());
    let rounding_s = 0.51 * libm::exp10(-(decimals.max(3) as f64));
    let on_grid_s = (time_s * rate_hz).round() / rate_hz;
    if (on_grid_s - time_s).abs() <= rounding_s { on_grid_s } else { time_s }
}
