//! Gives each row of a table its moment, and its poses to the collector.

use super::dialect::Dialect;
use super::totals::Totals;
use super::{Cell, Columns};
use crate::import::Collector;
use crate::import::lines::Line;
use crate::import::pose::{Fault, Pose};
use crate::import::report::Skip;
use crate::import::sessions::Break;
use crate::import::tracks::Moment;
use crate::model::text::excerpt;
use crate::model::{Error, Result};

/// What the rows of one file have had so far.
pub struct Rows {
    unnamed: String,
    /// The poses, and the replaced ones, of the files before this one.
    before: (u64, u64),
    parent: Option<String>,
    /// Of the latest row. Reading them all before any is used spares the processor a stall on each.
    poses: Vec<Pose>,
    first_frame: Option<f64>,
    /// Without times: the current frame, the latest object, and how often it has changed.
    index: u64,
    latest_index: Option<usize>,
    changes: usize,
    highest_index: usize,
    totals: Totals,
}

impl Rows {
    pub fn new(collector: &Collector<'_>) -> Self {
        Self {
            unnamed: collector.name_from_file(),
            before: tally(collector),
            parent: None,
            poses: Vec::new(),
            first_frame: None,
            index: 0,
            latest_index: None,
            changes: 0,
            highest_index: 0,
            totals: Totals::default(),
        }
    }

    pub fn of_table(columns: &Columns, collector: &Collector<'_>) -> Self {
        Self { totals: columns.totals.clone(), ..Self::new(collector) }
    }

    /// For a row of a table, rather than a record with keys of its own.
    pub fn add_of_table(
        &mut self,
        columns: &Columns,
        cells: &[Cell<'_>],
        line: Line<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<()> {
        if self.totals.is_total(cells).map_err(|error| error.at(collector.place(line)))? {
            collector.skip(Skip::Total, line);
            return Ok(());
        }
        let is_own = matches!(columns.layout.dialect, Dialect::Own | Dialect::Exported(_));
        self.add(columns, cells, is_own.then_some(line.number), line, collector)
    }

    /// Rows with a `step` are samples of their own, even at equal times.
    pub fn add(
        &mut self,
        columns: &Columns,
        cells: &[Cell<'_>],
        step: Option<u64>,
        line: Line<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<()> {
        let Columns { layout, style, convention, .. } = columns;
        let row = match layout.read_row(cells, style.cells) {
            Ok(row) => row,
            Err(fault) => return columns.fail(fault, cells, line, collector),
        };
        let rate_hz = collector.options.rate_hz.unwrap_or(1.0);
        let time_s = row.time_s.or(row.frame.map(|frame| (frame - *self.first_frame.get_or_insert(frame)) / rate_hz));
        collector.is_untimed |= row.time_s.is_none();
        collector.is_time_unit_assumed |= layout.time.as_ref().is_some_and(|time| time.is_unit_assumed());
        let mut poses = std::mem::take(&mut self.poses);
        poses.resize(layout.objects.len(), Pose::default());
        for (object, pose) in layout.objects.iter().zip(&mut poses).filter(|_| style.cells.has_points()) {
            object.read_plain(cells, *convention, pose);
        }
        for (object, pose) in layout.objects.iter().zip(&mut poses) {
            let name = object.name.as_deref().or(row.name.as_deref()).unwrap_or(&self.unnamed);
            if pose.parts() == 0 || !style.cells.has_points() {
                match object.read(cells, *style, *convention) {
                    Ok(read) if read.parts() != 0 => *pose = read,
                    other => {
                        collector.doubts().note_lost(name);
                        // In a wide table, empty cells are how an object stays silent.
                        if other.is_err() || layout.objects.len() == 1 {
                            columns.fail(
                                other.err().unwrap_or(Fault::Skip(Skip::EmptyCell)),
                                cells,
                                line,
                                collector,
                            )?;
                        }
                        continue;
                    }
                }
            }
            let Some(mut object_index) = collector.index_of(name, row.entity_type, line)? else { continue };
            if let Some(time_s) =
                time_s.filter(|&time_s| !collector.options.keep_invalid && collector.goes_back(object_index, time_s))
            {
                if collector.is_merge {
                    return Err(collector.overlap(name, line));
                }
                collector.begin_session(line, Break::TimeGoesBack)?;
                collector.join_at(time_s);
                object_index = collector.index_of(name, row.entity_type, line)?.unwrap_or(object_index);
            }
            let moment = match time_s {
                Some(time_s) => Moment { time_s, step: step.unwrap_or(0) },
                None => self.counted_moment(object_index, rate_hz, |moment| {
                    collector.given(object_index, moment) & pose.parts() != 0
                }),
            };
            if object.angle_unit.is_none() && layout.dialect != Dialect::UnityExperiment {
                collector.doubts().note_angles(pose);
            }
            if let Some(parent) = layout.parent.and_then(|column| cells.get(column)) {
                self.check_parent(parent, collector);
            }
            collector.put(object_index, moment, pose, convention, line)?;
        }
        self.poses = poses;
        Ok(())
    }

    fn check_parent(&mut self, parent: &str, collector: &mut Collector<'_>) {
        let first = self.parent.get_or_insert_with(|| parent.into());
        if !first.is_empty() && first != parent {
            let (one, two) = (excerpt(&std::mem::take(first)), excerpt(parent));
            collector.report.warn(format!(
                "the poses are relative to different frames, such as {one} and {two}, and are not composed; \
                 for world poses, convert the bag as MCAP"
            ));
        }
    }

    /// Without times, an object that comes again starts the next frame.
    fn counted_moment(&mut self, object_index: usize, rate_hz: f64, is_taken: impl Fn(Moment) -> bool) -> Moment {
        let moment = |index: u64| Moment { time_s: index as f64 / rate_hz, step: 0 };
        self.index += u64::from(is_taken(moment(self.index)));
        self.changes +=
            usize::from(self.latest_index.replace(object_index).is_some_and(|latest| latest != object_index));
        self.highest_index = self.highest_index.max(object_index);
        moment(self.index)
    }

    /// Refuses the tables that would give a stream, but not the one meant.
    pub fn finish(self, collector: &Collector<'_>) -> Result<()> {
        let (poses, replaced) = tally(collector);
        let (poses, replaced) = (poses.saturating_sub(self.before.0), replaced.saturating_sub(self.before.1));
        if self.changes > 0 && self.changes == self.highest_index && self.index > 0 {
            Err(Error::new("the rows are grouped by object and have no times, so they cannot be lined up")
                .at(&collector.file)
                .with_help("add a time or a frame column, or name it with --columns time=HEADER"))
        } else if let (_, Some(first)) = collector.tally(Skip::Replaced)
            && replaced > 1
            && replaced * 4 >= poses
        {
            let example = &first.example;
            Err(Error::new(format!(
                "{replaced} rows give an object a second pose at the same time, first at {example}"
            ))
            .with_help(
                "if they are different objects, pass --columns name=HEADER; if the times lost digits, save them in \
                 full, or name a better column with --columns time=HEADER",
            ))
        } else {
            Ok(())
        }
    }
}

fn tally(collector: &Collector<'_>) -> (u64, u64) {
    let (poses, replaced) = collector.tally(Skip::Replaced);
    (poses, replaced.map_or(0, |skipped| skipped.count))
}
