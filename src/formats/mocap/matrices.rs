//! A pose matrix on each line, as KITTI and phone loggers write them, perhaps after a time.

use csv::StringRecord;

use super::plan::{self, Body, Orientation, Plan, Times, Zeros, columns};
use super::rows;
use super::sheet::{SPACES, Sheet, Splitter, Text, loose_number};
use crate::coords::Axes;
use crate::formats::format::TextExport;
use crate::import::{Collector, Skip};
use crate::model::{Error, Result};

pub static FORMAT: TextExport = TextExport::new("pose matrices", |_, head| Layout::of(head).is_some(), read);

/// Titles and notes above the first matrix.
const TITLE_LINES: usize = 10;
/// So many of the first lines must hold a rotation.
const PROVING_ROWS: usize = 3;
/// Times that step by this much are more likely milliseconds than seconds.
const DOUBTFUL_STEP: f64 = 4.0;
/// As microseconds, whole numbers that step by this much would be over 2 s apart.
const NANOSECOND_STEP: f64 = 2e6;

struct Layout {
    separator: u8,
    /// The numbers of the first lines.
    rows: Vec<Vec<f64>>,
    /// 1 if a time or an index comes first.
    lead: usize,
    /// A whole 4×4 matrix may be written column by column.
    is_by_column: bool,
}

impl Layout {
    fn of(head: &[String]) -> Option<Self> {
        let is_row = |line: &&String| !line.trim_start().starts_with('#') && line.contains(char::is_numeric);
        let lines: Vec<&String> = head.iter().filter(is_row).collect();
        [SPACES, b';', b',', b'|'].into_iter().find_map(|separator| Self::with(separator, &lines))
    }

    fn with(separator: u8, lines: &[&String]) -> Option<Self> {
        let (mut splitter, mut cells) = (Splitter::new(separator), StringRecord::new());
        let mut numbers = |line: &&String| {
            splitter.split(line, &mut cells);
            let filled = cells.iter().map(|cell| cell.trim_matches([' ', '"'])).filter(|cell| !cell.is_empty());
            // Between spaces, a comma that ends a cell is a separator.
            filled.map(|cell| loose_number(cell).filter(|_| !cell.ends_with(','))).collect::<Option<Vec<f64>>>()
        };
        let is_matrix = |row: &Vec<f64>| matches!(row.len(), 12 | 13 | 16 | 17);
        let first = lines.iter().take(TITLE_LINES).position(|line| numbers(line).as_ref().is_some_and(is_matrix))?;
        let mut rows: Vec<Vec<f64>> = lines[first..].iter().filter_map(numbers).collect();
        let width = rows[0].len();
        rows.retain(|row| row.len() == width);
        let lead = width % 4;
        let is_by_column = width >= 16 && rows.iter().any(|row| row[lead + 12..lead + 15] != [0.0; 3]);
        let layout = Self { separator, rows, lead, is_by_column };
        let is_pose = |row: &Vec<f64>| {
            let bottom = || [0, 1, 2, 3].map(|column| row[layout.index(3, column)]);
            plan::rotation_of(&layout.rotation().map(|index| row[index])).is_some()
                && (width < 16 || bottom() == [0.0, 0.0, 0.0, 1.0])
        };
        // An ordinary table may start at rest, with ones and zeros in the same places.
        let is_mostly_poses = || 2 * layout.rows.iter().filter(|row| is_pose(row)).count() > layout.rows.len();
        let is_proven = layout.rows.iter().take(PROVING_ROWS).all(is_pose) && is_mostly_poses();
        is_proven.then_some(layout)
    }

    fn index(&self, row: usize, column: usize) -> usize {
        self.lead + if self.is_by_column { 4 * column + row } else { 4 * row + column }
    }

    fn rotation(&self) -> [usize; 9] {
        std::array::from_fn(|element| self.index(element / 3, element % 3))
    }

    fn times(&self, collector: &mut Collector<'_>) -> Result<Times> {
        let untimed = |collector: &mut Collector<'_>| {
            plan::stated_rate(None, collector)
                .map_err(|error| error.with_help("pass its rate with --rate HZ; KITTI's is about 10"))
        };
        if self.lead == 0 {
            return Ok(Times::Rows { rate_hz: untimed(collector)? });
        }
        let stamps = |per_second| Times::Stamps { column: 0, per_second, rate_hz: None };
        if let Some(unit) = collector.options.time_unit {
            return Ok(stamps(unit.per_second));
        }
        let mut steps: Vec<f64> = self.rows.windows(2).map(|pair| pair[1][0] - pair[0][0]).collect();
        steps.sort_by(f64::total_cmp);
        let step = steps.get(steps.len() / 2).copied().unwrap_or(0.0);
        let is_whole = self.rows.iter().all(|row| row[0].fract() == 0.0);
        let (unit, per_second) = if is_whole && step == 1.0 {
            let rate_hz = untimed(collector).map_err(|error| {
                error.with_help("pass --rate HZ if the first column counts frames, or --time-unit s if it is seconds")
            })?;
            return Ok(Times::Frames { column: 0, first: 0.0, rate_hz });
        } else if is_whole && step >= NANOSECOND_STEP {
            ("ns", 1e9)
        } else if step < DOUBTFUL_STEP && (!is_whole || steps.is_empty()) {
            ("s", 1.0)
        } else {
            return Err(Error::new(format!("the times step by about {step:.0}, and do not say their unit"))
                .with_help("pass --time-unit s, ms, us or ns"));
        };
        collector.report.note_assumed(format!("times in {unit}"), "--time-unit");
        Ok(stamps(per_second))
    }

    fn plan(&self, collector: &mut Collector<'_>) -> Result<Plan> {
        let frame = collector.options.frame.ok_or_else(|| {
            let rate = if self.lead == 0 { "; the file has no times, so pass --rate HZ too" } else { "" };
            Error::new("pose matrices do not say which frame they are in").with_help(format!(
                "pass --from opencv (KITTI: Y down), --from gltf (ARKit, ARCore: Y up) or --from ros (Z up){rate}"
            ))
        })?;
        let body = Body {
            name: collector.name_from_file(),
            position: Some(columns([0, 1, 2].map(|row| self.index(row, 3)), 1.0)),
            orientation: Some(Orientation::Matrix(columns(self.rotation(), 1.0))),
        };
        Ok(Plan {
            bodies: vec![body],
            times: self.times(collector)?,
            axes: Axes { frame, unit: plan::unit_or(Axes::new(frame, None).unit, collector) },
            width: self.rows[0].len(),
            is_ragged: false,
            zeros: Zeros::Lost,
            frames: None,
        })
    }
}

fn read(mut lines: Text<'_>, collector: &mut Collector<'_>) -> Result<()> {
    let layout = Layout::of(lines.head()?).ok_or_else(|| Error::new("no line is a matrix").at(&collector.file))?;
    let plan = layout.plan(collector).map_err(|error| error.at(&collector.file))?;
    plan::note_format(FORMAT.name, plan.axes, collector);
    let mut sheet = Sheet::new(lines, layout.separator, collector)?;
    loop {
        sheet.expect("its first matrix")?;
        if !sheet.is_words() && sheet.filled_width() >= plan.width {
            sheet.hold();
            return rows::read(&plan, &mut sheet, collector);
        }
        collector.skip(if sheet.is_words() { Skip::NoPose } else { Skip::ShortRow }, sheet.line());
    }
}
