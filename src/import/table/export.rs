//! A table whose header states its objects and its times, as a tracker's export does. A program wrote
//! it, so what would be a slip in a person's table is damage here, and a blank is a lost object.

use std::ops::Range;

use super::cell::measured;
use super::layout::RowLabels;
use super::losses::{Losses, Zeros};
use super::sheet::{Sheet, filled, is_words};
use super::{Cell, Columns, ObjectColumns, Rows, Separator};
use crate::coords::Axes;
use crate::import::lines::Line;
use crate::import::names::Names;
use crate::import::number::Numbers;
use crate::import::{Collector, Skip};
use crate::model::text::counted;
use crate::model::{Error, Result};

/// What an export's header states.
pub struct Export {
    pub format: &'static str,
    pub objects: Vec<ObjectColumns>,
    pub times: Times,
    pub axes: Axes,
    /// No row has a value beyond so many cells.
    pub width: usize,
    /// A row may end early, after any object.
    pub is_ragged: bool,
    pub zeros: Zeros,
    /// How many frames the header counts.
    pub frames: Option<u64>,
}

#[derive(Clone, Copy)]
pub enum Times {
    /// A rounded time is put back on the grid of `rate_hz`. The number `missing` is no time.
    Stamps {
        column: usize,
        per_second: f64,
        rate_hz: Option<f64>,
        missing: Option<f64>,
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
        self.is_ragged &= sheet.separator != Separator::SPACE;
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
        let mut rows = Rows::of_export(Losses::new(self.zeros, wanted.len()), collector);
        let columns = Columns::of_export(wanted, numbers, self.axes);
        let mut frames = Frames { spans, ..Frames::default() };
        let has_more = sheet.read_until(|cells, line, empty_rows| {
            if is_end(cells) {
                return Ok(true);
            } else if frames.is_frame(&self, cells, line, empty_rows, collector)? {
                let time_s = frames.time_s(self.times, cells, numbers, line, collector)?;
                if time_s.is_some() {
                    frames.count(cells, self.width, line);
                    let labels = RowLabels { time_s, ..RowLabels::default() };
                    rows.put(&columns, cells, &labels, frames.index, line, collector)?;
                }
            }
            Ok(false)
        })?;
        if has_more {
            sheet.hold();
        }
        frames.report(&self, sheet, collector)?;
        rows.report_losses(&columns, frames.count, collector);
        Ok(())
    }
}

/// The widths of a row that ends inside this object.
fn span(object: &ObjectColumns) -> Range<usize> {
    let indices = || object.columns().map(|(_, index)| index + 1);
    indices().min().unwrap_or(0)..indices().max().unwrap_or(0)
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
    /// The latest row, if it looks cut.
    cut_line: Option<u64>,
    /// The first row that has too many cells, and how many do.
    long_rows: Option<(u64, u64)>,
}

impl Frames {
    /// Counts a row that is none.
    fn is_frame(
        &mut self,
        export: &Export,
        cells: &[Cell<'_>],
        line: Line<'_>,
        empty_rows: u64,
        collector: &mut Collector<'_>,
    ) -> Result<bool> {
        if is_words(&cells[0]) {
            self.words_line.get_or_insert(line.number);
            collector.skip(Skip::NoPose, line);
            return Ok(false);
        } else if let Some(number) = self.words_line {
            // It may be another header, with other objects.
            return Err(Error::new("this is no frame, and more frames follow it")
                .at(format!("{}:{number}", collector.file))
                .with_help("if exports were joined, convert each by itself; otherwise remove the line"));
        }
        self.index = Some(self.index.map_or(0, |index| index + 1 + empty_rows));
        let filled_width = filled(cells).len();
        if filled_width > export.width {
            self.long_rows.get_or_insert((line.number, 0)).1 += 1;
            return Ok(false);
        }
        // A missing cell may have moved those after it.
        let ends_in_object =
            || filled_width == cells.len() && self.spans.iter().any(|span| span.contains(&cells.len()));
        let is_short = cells.len() < export.width && (!export.is_ragged || ends_in_object());
        if is_short {
            collector.skip(Skip::ShortRow, line);
        }
        Ok(!is_short)
    }

    /// `None`, and the line is counted, if the row has no time.
    fn time_s(
        &mut self,
        times: Times,
        cells: &[Cell<'_>],
        numbers: Numbers,
        line: Line<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<Option<f64>> {
        let here = |error: Error| error.at(collector.place(line));
        let Some(time_s) = times.read(cells, self.index.unwrap_or(0), numbers).map_err(here)? else {
            collector.skip(Skip::EmptyCell, line);
            return Ok(None);
        };
        if !time_s.is_finite() {
            return Err(here(Error::new("the time is not finite")));
        } else if let Some(last_s) = self.last_s.replace(time_s)
            && time_s < last_s
            && !collector.options.keep_invalid
        {
            let error = here(Error::new(format!("the time goes back from {last_s} s to {time_s} s")));
            return Err(error.with_help("sort the rows by time; if exports were joined, convert each by itself"));
        }
        Ok(Some(time_s))
    }

    fn count(&mut self, cells: &[Cell<'_>], width: usize, line: Line<'_>) {
        let is_cut = cells.len() < self.last_width.min(width) && filled(cells).len() == cells.len();
        self.cut_line = is_cut.then_some(line.number);
        self.last_width = cells.len();
        self.count += 1;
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
        if let Some(number) = self.cut_line {
            report.warn(format!("{file}:{number}: the last row ends early, so its last value may be cut"));
        }
        Ok(())
    }
}

impl Times {
    /// Seconds in this column, perhaps rounded from the rate.
    pub fn seconds(column: usize, rate_hz: Option<f64>) -> Self {
        Self::Stamps { column, per_second: 1.0, rate_hz, missing: None }
    }

    fn read(self, cells: &[Cell<'_>], index: u64, numbers: Numbers) -> Result<Option<f64>> {
        Ok(match self {
            Self::Rows { rate_hz } => Some(index as f64 / rate_hz),
            Self::Frames { first, rate_hz } => measured(cells, 0, numbers)?.map(|frame| (frame - first) / rate_hz),
            Self::Stamps { column, per_second, rate_hz, missing } => {
                let stamp = measured(cells, column, numbers)?.filter(|&stamp| Some(stamp) != missing);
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
