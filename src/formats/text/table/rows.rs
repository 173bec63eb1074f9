//! Gives each row of a table its moment, and its poses to the collector.

use super::Layout;
use super::dialect::Dialect;
use super::object::vector;
use super::titles::{Field, Title};
use crate::coords::{Axes, Frame};
use crate::formats::text::lines::Line;
use crate::formats::text::number::Numbers;
use crate::formats::text::pose::{Fault, Origin};
use crate::formats::text::report::{Skip, excerpt, some_of};
use crate::formats::text::sessions::Break;
use crate::formats::text::time::clock_s;
use crate::formats::text::tracks::Moment;
use crate::formats::text::{Collector, DecimalMark, ReadOptions};
use crate::model::{Error, Result};

/// Titles, understood.
pub struct Columns {
    pub layout: Layout,
    pub numbers: Numbers,
    origin: Origin,
    titles: Vec<String>,
}

impl Columns {
    /// False only if these titles are sound and name no pose. A scale of nothing, at no time, is a setting.
    pub fn has_pose(titles: &[String], options: &ReadOptions) -> bool {
        let is_mapped = options.columns.is_empty() || titles.iter().any(|title| options.columns.mentions(title));
        let has_none = |layout: Layout| match &layout.objects[..] {
            [only] if only.has_only_scale() => layout.time.or(layout.frame).or(layout.name).is_none(),
            objects => objects.is_empty(),
        };
        is_mapped && !Layout::new(titles, options).is_ok_and(has_none)
    }

    pub fn is_time(title: &str, options: &ReadOptions) -> bool {
        options.columns.mentions(title)
            || Title::read(title).is_some_and(|title| matches!(title.field, Field::Time | Field::Frame))
    }

    /// `declared` is for a file that says its axes otherwise than by its titles.
    pub fn new(
        titles: &[String],
        declared: Option<Axes>,
        format: Option<&'static str>,
        collector: &mut Collector<'_>,
    ) -> Result<Self> {
        let options = collector.options;
        let mut layout = Layout::new(titles, options)?;
        if layout.objects.is_empty() {
            return Err(Error::new(format!("no position or rotation was found among {}", some_of(titles)))
                .with_help("name their columns, as in --columns x=East,y=North,z=Up"));
        }
        let frame = match declared {
            Some(axes) => options.frame.unwrap_or(axes.frame),
            None => layout.frame(titles, options)?,
        };
        let is_own = (layout.dialect == Dialect::Own || declared == Some(Axes::STREAM)) && frame == Frame::Stream;
        let axes = if is_own && options.frame.is_none() && options.unit_may_be_outputs {
            Axes::STREAM
        } else {
            collector.report.is_unit_used = true;
            layout.axes(frame, options.unit.or(declared.map(|axes| axes.unit)))?
        };
        collector.report.note_format(format.unwrap_or(layout.dialect.name()), axes);
        std::mem::take(&mut layout.warnings).into_iter().for_each(|warning| collector.report.warn(warning));
        let mut ignored: Vec<&str> = titles.iter().map(String::as_str).collect();
        layout.used_columns().for_each(|column| ignored[column] = "");
        ignored.retain(|title| !title.is_empty());
        if !ignored.is_empty() {
            collector.report.note_detail("ignored", some_of(ignored));
        }
        let origin = Origin { axes, is_stream: is_own && axes == Axes::STREAM };
        Ok(Self { layout, numbers: Numbers::with(DecimalMark::Point), origin, titles: titles.to_vec() })
    }

    /// Counts a line that cannot be read. The first example of each reason names the cell.
    fn fail(
        &self,
        fault: Fault,
        cells: &[impl AsRef<str>],
        line: Line<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<()> {
        let reason = match fault {
            Fault::Skip(reason) => reason,
            Fault::Fatal(error) => return Err(error.at(collector.place(line))),
        };
        let is_at_fault = |cell: &str| match reason {
            Skip::EmptyCell => cell.is_empty(),
            Skip::NotANumber => {
                !cell.is_empty()
                    && self.numbers.parse(cell).is_err()
                    && vector(cell).is_none()
                    && clock_s(cell).is_none()
            }
            _ => false,
        };
        let mut used =
            self.layout.used_columns().filter_map(|column| Some((&self.titles[column], cells.get(column)?.as_ref())));
        let culprit =
            (!collector.report.skipped.contains_key(&reason)).then(|| used.find(|(_, cell)| is_at_fault(cell)));
        let text = culprit.flatten().map(|(title, cell)| format!("{} is {:?}", excerpt(title), excerpt(cell)));
        collector.skip(reason, Line { text: text.as_deref().unwrap_or(line.text), ..line });
        Ok(())
    }
}

/// What the rows of one file have had so far.
pub struct Rows {
    unnamed: String,
    count: u64,
    replaced_before: u64,
    first_frame: Option<f64>,
    /// Without times: the current frame, the latest object, and how often it has changed.
    index: u64,
    latest_rank: Option<usize>,
    changes: usize,
    highest_rank: usize,
}

impl Rows {
    pub fn new(collector: &Collector<'_>) -> Self {
        Self {
            unnamed: collector.name_from_file(),
            count: 0,
            replaced_before: replaced(collector),
            first_frame: None,
            index: 0,
            latest_rank: None,
            changes: 0,
            highest_rank: 0,
        }
    }

    /// Rows with a `step` are samples of their own, even at equal times.
    pub fn add(
        &mut self,
        columns: &Columns,
        cells: &[impl AsRef<str>],
        step: Option<u64>,
        line: Line<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<()> {
        let Columns { layout, numbers, origin, .. } = columns;
        let row = match layout.read_row(cells, *numbers) {
            Ok(row) => row,
            Err(fault) => return columns.fail(fault, cells, line, collector),
        };
        let rate_hz = collector.options.rate_hz.unwrap_or(1.0);
        let time_s = row.time_s.or(row.frame.map(|frame| (frame - *self.first_frame.get_or_insert(frame)) / rate_hz));
        collector.is_untimed |= row.time_s.is_none();
        collector.is_time_unit_assumed |= layout.is_time_unit_assumed();
        for object in &layout.objects {
            let pose = match object.read(cells, *numbers, *origin) {
                Ok(pose) if pose.parts() != 0 => pose,
                // In a wide table, empty cells are how an object stays silent.
                Ok(_) if layout.objects.len() > 1 => continue,
                other => {
                    columns.fail(other.err().unwrap_or(Fault::Skip(Skip::EmptyCell)), cells, line, collector)?;
                    continue;
                }
            };
            let name = object.name.as_deref().or(row.name.as_deref()).unwrap_or(&self.unnamed);
            let Some(mut rank) = collector.rank(name, row.entity_type, line)? else { continue };
            if let Some(time_s) =
                time_s.filter(|&time_s| !collector.options.keep_invalid && collector.goes_back(rank, time_s))
            {
                if collector.is_merge {
                    return Err(collector.overlap(name, line));
                }
                collector.begin_session(line, Break::TimeGoesBack)?;
                collector.join_at(time_s);
                rank = collector.rank(name, row.entity_type, line)?.unwrap_or(rank);
            }
            let moment = match time_s {
                Some(time_s) => Moment { time_s, step: step.unwrap_or(0) },
                None => self.counted_moment(rank, rate_hz, |moment| collector.given(rank, moment) & pose.parts() != 0),
            };
            self.count += 1;
            collector.put(rank, moment, &pose, origin, line)?;
        }
        Ok(())
    }

    /// Without times, an object that comes again starts the next frame.
    fn counted_moment(&mut self, rank: usize, rate_hz: f64, is_taken: impl Fn(Moment) -> bool) -> Moment {
        let moment = |index: u64| Moment { time_s: index as f64 / rate_hz, step: 0 };
        self.index += u64::from(is_taken(moment(self.index)));
        self.changes += usize::from(self.latest_rank.replace(rank).is_some_and(|latest| latest != rank));
        self.highest_rank = self.highest_rank.max(rank);
        moment(self.index)
    }

    /// Refuses the tables that would give a stream, but not the one meant.
    pub fn finish(self, collector: &Collector<'_>) -> Result<()> {
        let replaced = replaced(collector) - self.replaced_before;
        if self.changes > 0 && self.changes == self.highest_rank && self.index > 0 {
            Err(Error::new("the rows are grouped by object and have no times, so they cannot be lined up")
                .at(&collector.file)
                .with_help("add a time or a frame column, or name it with --columns time=TITLE"))
        } else if replaced > 1 && replaced * 4 >= self.count {
            let example = &collector.report.skipped[&Skip::Replaced].example;
            Err(Error::new(format!(
                "{replaced} rows give an object a second pose at the same time, first at {example}"
            ))
            .with_help(
                "if they are different objects, pass --columns name=TITLE; if the times lost digits, save them in full",
            ))
        } else {
            Ok(())
        }
    }
}

fn replaced(collector: &Collector<'_>) -> u64 {
    collector.report.skipped.get(&Skip::Replaced).map_or(0, |skipped| skipped.count)
}
