//! Reads the frames of a file strictly by its plan.

use super::plan::{Plan, Times, Zeros};
use super::sheet::{SPACES, Sheet};
use crate::import::names::Names;
use crate::import::pose::{Convention, Pose};
use crate::import::tracks::Moment;
use crate::import::{Collector, Skip};
use crate::model::text::{counted, some_of};
use crate::model::{Error, Result};

/// What became of one object.
struct Tally {
    name: String,
    /// `None` if it is not wanted.
    object_index: Option<usize>,
    lost: u64,
    at_origin: u64,
}

struct Rows<'a> {
    plan: &'a Plan,
    tallies: Vec<Tally>,
    frames: u64,
    /// The next row's place among the rows, empty and skipped ones included.
    index: u64,
    last_s: f64,
    last_width: usize,
    /// Where the latest row is, if it looks cut.
    cut_at: Option<String>,
    /// How many rows have too many cells, and where the first is.
    long_rows: Option<(u64, String)>,
}

/// Reads to the end of the file.
pub fn read(plan: &Plan, sheet: &mut Sheet<'_>, collector: &mut Collector<'_>) -> Result<()> {
    read_section(plan, sheet, &mut Names::default(), |_| false, collector)
}

/// Reads up to a row that `is_end`, and holds the sheet there.
pub fn read_section(
    plan: &Plan,
    sheet: &mut Sheet<'_>,
    names: &mut Names,
    is_end: fn(&Sheet<'_>) -> bool,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let mut tallies = Vec::new();
    for body in &plan.bodies {
        let name = names.unique(&body.name, collector).map_err(|error| error.at(sheet.place()))?;
        tallies.push(Tally {
            object_index: collector.index_of(&name, None, sheet.line())?,
            name,
            lost: 0,
            at_origin: 0,
        });
    }
    let mut rows = Rows {
        plan,
        tallies,
        frames: 0,
        index: 0,
        last_s: f64::NEG_INFINITY,
        last_width: 0,
        cut_at: None,
        long_rows: None,
    };
    let mut words_at = None;
    while sheet.advance()? {
        if is_end(sheet) {
            sheet.hold();
            break;
        } else if sheet.is_words() {
            words_at.get_or_insert_with(|| sheet.place());
            collector.skip(Skip::NoPose, sheet.line());
        } else if let Some(place) = words_at {
            // It may be another header, with other objects.
            return Err(Error::new("this is no frame, and more frames follow it")
                .at(place)
                .with_help("if exports were joined, convert each by itself; otherwise remove the line"));
        } else {
            rows.read_row(sheet, collector)?;
        }
    }
    let long_rows = rows.long_rows.take().map(|(count, place)| {
        format!(
            "{place}: the row has values past the header's {} columns ({} in all)",
            plan.width,
            counted(count, "such row")
        )
    });
    if rows.frames == 0 {
        return Err(long_rows.map_or_else(|| sheet.error("the file holds no whole frame"), Error::new));
    } else if let Some(long_rows) = long_rows {
        collector.report.warn(format!("{long_rows}, and is left out"));
    }
    rows.report(collector);
    Ok(())
}

impl Rows<'_> {
    fn read_row(&mut self, sheet: &Sheet<'_>, collector: &mut Collector<'_>) -> Result<()> {
        let (plan, line) = (self.plan, sheet.line());
        let index = if self.index == 0 { 0 } else { self.index + sheet.empty_rows };
        self.index = index + 1;
        if sheet.width() > plan.width && sheet.filled_width() > plan.width {
            self.long_rows.get_or_insert_with(|| (0, sheet.place())).0 += 1;
            return Ok(());
        }
        let time_s = if self.is_short(sheet) { None } else { time_s(plan.times, index, sheet)? };
        let Some(time_s) = time_s else {
            collector.skip(if self.is_short(sheet) { Skip::ShortRow } else { Skip::EmptyCell }, line);
            return Ok(());
        };
        if time_s < self.last_s && !collector.options.keep_invalid {
            let error = sheet.error(format!("the time goes back from {} s to {time_s} s", self.last_s));
            return Err(error.with_help("sort the rows by time; if exports were joined, convert each by itself"));
        }
        let is_cut = sheet.width() < self.last_width.min(plan.width) && sheet.filled_width() == sheet.width();
        self.cut_at = is_cut.then(|| sheet.place());
        (self.last_s, self.last_width) = (time_s, sheet.width());
        self.frames += 1;

        let (moment, convention) = (Moment { time_s, step: index }, Convention { axes: plan.axes, is_stream: false });
        for (body, tally) in plan.bodies.iter().zip(&mut self.tallies) {
            let Some(object_index) = tally.object_index else { continue };
            check_merge(object_index, &tally.name, time_s, sheet, collector)?;
            let mut pose = body.read(sheet)?;
            let is_at_origin = pose.position == Some([0.0; 3]);
            // A body that a matrix of zeros does not mark as lost may well be at the origin.
            let is_lost = plan.zeros == Zeros::Missing || (plan.zeros == Zeros::Lost && pose.rotation.is_none());
            if is_at_origin && is_lost {
                pose = Pose::default();
            }
            let is_whole = pose.position.is_some() == body.position.is_some()
                && pose.rotation.is_some() == body.orientation.is_some();
            tally.lost += u64::from(!is_whole);
            tally.at_origin += u64::from(is_at_origin);
            collector.put(object_index, moment, &pose, &convention, line)?;
        }
        Ok(())
    }

    /// Whether a cell is missing, which may have moved those after it.
    fn is_short(&self, sheet: &Sheet<'_>) -> bool {
        let width = sheet.width();
        if width >= self.plan.width {
            return false;
        } else if !self.plan.is_ragged || sheet.separator() == SPACES {
            return true;
        }
        let mut spans = self.plan.bodies.iter().map(|body| body.span());
        sheet.filled_width() == width && spans.any(|(first, last)| first < width && width <= last)
    }

    fn report(&self, collector: &mut Collector<'_>) {
        let (file, frames) = (&collector.file, self.frames);
        if let Some(stated) = self.plan.frames.filter(|&stated| stated > frames) {
            collector.report.warn(format!("{file}: the header counts {stated} frames, and the file holds {frames}"));
        }
        if let Some(place) = &self.cut_at {
            collector.report.warn(format!("{place}: the last row ends early, so its last value may be cut"));
        }
        let lost = self.tallies.iter().filter(|tally| tally.lost > 0);
        let lost = some_of(lost.map(|tally| format!("{} in {}", tally.name, counted(tally.lost, "frame"))));
        if !lost.is_empty() {
            collector.report.note_detail("lost", format!("{lost}; each keeps its last pose"));
        }
        let jumping = self.tallies.iter().filter(|tally| tally.at_origin > 0 && tally.at_origin + tally.lost < frames);
        let jumping = some_of(jumping.map(|tally| &tally.name));
        if self.plan.zeros == Zeros::Doubtful && !jumping.is_empty() {
            let doubt = "is read as the origin, though some programs write it for a lost marker";
            collector.report.warn(format!("{file}: 0, 0, 0 {doubt}; some frames of {jumping} hold it"));
        }
    }
}

/// Refuses a second file that gives an object's poses for the same stretch of time.
pub fn check_merge(
    object_index: usize,
    name: &str,
    time_s: f64,
    sheet: &Sheet<'_>,
    collector: &Collector<'_>,
) -> Result<()> {
    if collector.is_merge && collector.goes_back(object_index, time_s) {
        return Err(collector.overlap(name, sheet.line()));
    }
    Ok(())
}

/// `None` if the row has none.
fn time_s(times: Times, index: u64, sheet: &Sheet<'_>) -> Result<Option<f64>> {
    let time_s = match times {
        Times::Rows { rate_hz } => Some(index as f64 / rate_hz),
        Times::Frames { column, first, rate_hz } => sheet.number(column)?.map(|frame| (frame - first) / rate_hz),
        Times::Stamps { column, per_second, rate_hz } => sheet.number(column)?.map(|stamp| match rate_hz {
            Some(rate_hz) => unrounded_s(stamp / per_second, sheet.cell(column), rate_hz),
            None => stamp / per_second,
        }),
    };
    match time_s {
        Some(time_s) if !time_s.is_finite() => Err(sheet.error("the time is not finite")),
        _ => Ok(time_s),
    }
}

/// At 150 Hz, `0.007` stands for 1/150 s: left as it is, the cadence would look uneven.
fn unrounded_s(time_s: f64, written: &str, rate_hz: f64) -> f64 {
    let decimals = written.rsplit_once(['.', ',']).map_or(0, |(_, digits)| digits.trim_end_matches('0').len());
    let rounding_s = 0.51 * libm::exp10(-(decimals.max(3) as f64));
    let on_grid_s = (time_s * rate_hz).round() / rate_hz;
    if (on_grid_s - time_s).abs() <= rounding_s { on_grid_s } else { time_s }
}
