//! A pose matrix on each line, as KITTI and phone loggers write them, perhaps after a time.

use super::stated;
use crate::coords::{Axes, Frame};
use crate::formats::format::TextExport;
use crate::import::table::{
    Export, ObjectColumns, Orientation, RowEnds, Separator, Sheet, Text, Times, Zeros, columns, rotation_of,
};
use crate::import::timing::doubtful_step;
use crate::import::{Collector, Skip};
use crate::model::{Error, Result};

pub static FORMAT: TextExport = TextExport::new("pose matrices", |_, head| Matrices::of(head).is_some(), read);

/// Titles and notes above the first matrix.
const TITLE_LINES: usize = 10;
/// So many of the first lines must hold a rotation.
const PROVING_ROWS: usize = 3;
const KITTI_RATE_HZ: f64 = 10.0;
/// As microseconds, whole numbers that step by this much would be over 2 s apart.
const NANOSECOND_STEP: f64 = 2e6;

struct Matrices {
    separator: Separator,
    /// The numbers of the first lines.
    rows: Vec<Vec<f64>>,
    /// 1 if a time or an index comes first.
    lead: usize,
    /// A whole 4×4 matrix may be written column by column.
    is_by_column: bool,
}

impl Matrices {
    fn of(head: &[String]) -> Option<Self> {
        let is_row = |line: &&String| !line.trim_start().starts_with('#') && line.contains(char::is_numeric);
        let lines: Vec<&String> = head.iter().filter(is_row).collect();
        [Separator::SPACE, Separator::SEMICOLON, Separator::COMMA, Separator::BAR]
            .into_iter()
            .find_map(|separator| Self::with(separator, &lines))
    }

    fn with(separator: Separator, lines: &[&String]) -> Option<Self> {
        let numbers = |line: &&String| {
            // Between spaces, a comma that ends a cell is a separator.
            let number = |cell: &str| if cell.ends_with(',') { None } else { stated::number(cell) };
            let cells = separator.split(line)?;
            cells.iter().filter(|cell| !cell.is_empty()).map(|cell| number(cell)).collect::<Option<Vec<f64>>>()
        };
        let is_matrix = |row: &Vec<f64>| matches!(row.len(), 12 | 13 | 16 | 17);
        let first = lines.iter().take(TITLE_LINES).position(|line| numbers(line).as_ref().is_some_and(is_matrix))?;
        let mut rows: Vec<Vec<f64>> = lines[first..].iter().filter_map(numbers).collect();
        let width = rows[0].len();
        rows.retain(|row| row.len() == width);
        let lead = width % 4;
        let is_by_column = width >= 16 && rows.iter().any(|row| row[lead + 12..lead + 15] != [0.0; 3]);
        let matrices = Self { separator, rows, lead, is_by_column };
        let is_pose = |row: &Vec<f64>| {
            let bottom = || [0, 1, 2, 3].map(|column| row[matrices.index(3, column)]);
            rotation_of(&matrices.rotation().map(|index| row[index])).is_some()
                && (width < 16 || bottom() == [0.0, 0.0, 0.0, 1.0])
        };
        // An ordinary table may start at rest, with ones and zeros in the same places.
        let is_mostly_poses = || 2 * matrices.rows.iter().filter(|row| is_pose(row)).count() > matrices.rows.len();
        let is_proven = matrices.rows.iter().take(PROVING_ROWS).all(is_pose) && is_mostly_poses();
        is_proven.then_some(matrices)
    }

    fn index(&self, row: usize, column: usize) -> usize {
        self.lead + if self.is_by_column { 4 * column + row } else { 4 * row + column }
    }

    fn rotation(&self) -> [usize; 9] {
        std::array::from_fn(|element| self.index(element / 3, element % 3))
    }

    fn times(&self, collector: &mut Collector<'_>) -> Times {
        if self.lead == 0 {
            let help = "pass its rate with --rate HZ; KITTI's is about 10";
            return Times::Rows { rate_hz: stated::given_rate_hz(KITTI_RATE_HZ, help, collector) };
        }
        let stamps = |per_second| Times::Stamps { column: 0, per_second, rate_hz: None };
        if let Some(unit) = collector.options.time_unit {
            return stamps(unit.per_second);
        }
        let mut steps: Vec<f64> = self.rows.windows(2).map(|pair| pair[1][0] - pair[0][0]).collect();
        steps.sort_by(f64::total_cmp);
        let step = steps.get(steps.len() / 2).copied().unwrap_or(0.0);
        let is_whole = self.rows.iter().all(|row| row[0].fract() == 0.0);
        let (unit, per_second) = if is_whole && step == 1.0 {
            let help = "pass --rate HZ if the first column counts frames, or --time-unit s if it is seconds";
            return Times::Frames { first: 0.0, rate_hz: stated::given_rate_hz(KITTI_RATE_HZ, help, collector) };
        } else if is_whole && step >= NANOSECOND_STEP {
            ("ns", 1e9)
        } else if let Some((doubt, per_second)) = doubtful_step(step) {
            collector.doubt(doubt);
            return stamps(per_second);
        } else {
            if is_whole && !steps.is_empty() {
                let error = Error::new("the times are whole numbers, and do not say their unit");
                collector.doubt(error.with_help("pass --time-unit s, ms, us or ns").with_remedy("time-unit", "ms"));
            }
            ("s", 1.0)
        };
        collector.report.note_assumed(format!("times in {unit}"), "--time-unit");
        stamps(per_second)
    }

    fn plan(&self, collector: &mut Collector<'_>) -> Export {
        let error = Error::new("pose matrices do not say which frame they are in")
            .with_help("pass --from opencv (KITTI: Y down), --from gltf (ARKit, ARCore: Y up) or --from ros (Z up)");
        let frame = stated::frame(if self.lead == 0 { Frame::OpenCv } else { Frame::Gltf }, error, collector);
        let position = columns([0, 1, 2].map(|row| self.index(row, 3)), 1.0);
        let orientation = Orientation::Matrix(columns(self.rotation(), 1.0));
        Export {
            format: FORMAT.name,
            objects: vec![ObjectColumns::tracked(&collector.name_from_file(), Some(position), Some(orientation))],
            times: self.times(collector),
            axes: Axes { frame, unit: stated::unit_or(Axes::new(frame, None).unit, collector) },
            width: self.rows[0].len(),
            ends: RowEnds::Even,
            zeros: Zeros::Lost,
            frames: None,
        }
    }
}

fn read(mut lines: Text<'_>, collector: &mut Collector<'_>) -> Result<()> {
    let matrices = Matrices::of(lines.head()?).ok_or_else(|| Error::new("no line is a matrix").at(&collector.file))?;
    let plan = matrices.plan(collector);
    let mut sheet = Sheet::new(lines, matrices.separator, collector);
    loop {
        sheet.expect("its first matrix")?;
        if !sheet.row.is_words() && sheet.row.width() >= plan.width {
            sheet.hold();
            return plan.read(&mut sheet, collector);
        }
        collector.skip(if sheet.row.is_words() { Skip::NoPose } else { Skip::ShortRow }, sheet.line());
    }
}
