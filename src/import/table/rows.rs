//! Gives each row of a table its moment, and its poses to the collector.

use super::dialect::Dialect;
use super::layout::RowLabels;
use super::losses::Losses;
use super::totals::Totals;
use super::{Cell, Columns};
use crate::import::Collector;
use crate::import::lines::Line;
use crate::import::pose::{Fault, Pose};
use crate::import::report::Skip;
use crate::import::runs::Break;
use crate::import::tracks::Moment;
use crate::model::text::excerpt;
use crate::model::{Error, Result};

/// What the rows of one file have had so far.
#[derive(Default)]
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
    /// Only an export tells a lost object from one that a row is not about.
    pub(super) losses: Option<Losses>,
}

impl Rows {
    pub fn new(collector: &Collector<'_>) -> Self {
        Self { unnamed: collector.name_from_file(), before: tally(collector), ..Self::default() }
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
        match columns.layout.read_row(cells, columns.style.cells) {
            Ok(labels) => self.put(columns, cells, &labels, step, line, collector),
            Err(fault) => columns.fail(fault, cells, line, collector),
        }
    }

    /// Reads each object's pose. Here, and nowhere else, one turns out to have no value, and is left empty.
    fn read_poses(
        &mut self,
        columns: &Columns,
        cells: &[Cell<'_>],
        labels: &RowLabels<'_>,
        line: Line<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<()> {
        let objects = &columns.layout.objects;
        self.poses.resize(objects.len(), Pose::default());
        for (index, (object, pose)) in objects.iter().zip(&mut self.poses).enumerate() {
            *pose = Pose::default();
            if let Err(fault) = object.read_into(pose, cells, columns.style, columns.convention) {
                *pose = Pose::default();
                columns.fail(fault, cells, line, collector)?;
            } else if objects.len() == 1 && self.losses.is_none() && pose.parts() == 0 {
                // Only in a wide table are empty cells how an object stays silent.
                columns.fail(Fault::Skip(Skip::EmptyCell), cells, line, collector)?;
            }
            if let Some(losses) = &mut self.losses {
                losses.judge(index, object, pose);
            } else if pose.parts() == 0 {
                let name = object.name.as_deref().or(labels.name.as_deref()).unwrap_or(&self.unnamed);
                collector.doubts().note_lost(name);
            }
        }
        Ok(())
    }

    pub(super) fn put(
        &mut self,
        columns: &Columns,
        cells: &[Cell<'_>],
        labels: &RowLabels<'_>,
        step: Option<u64>,
        line: Line<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<()> {
        let Columns { layout, convention, .. } = columns;
        let rate_hz = collector.options.rate_hz.unwrap_or(1.0);
        let counted_s = labels.frame.map(|frame| (frame - *self.first_frame.get_or_insert(frame)) / rate_hz);
        let time_s = labels.time_s.or(counted_s);
        let entity_type = labels.entity_type.as_deref();
        collector.is_untimed |= labels.time_s.is_none();
        collector.is_time_unit_assumed |= layout.time.as_ref().is_some_and(|time| time.is_unit_assumed());
        self.read_poses(columns, cells, labels, line, collector)?;
        let poses = std::mem::take(&mut self.poses);
        for (object, pose) in layout.objects.iter().zip(&poses) {
            // An export's frame stays even if every object is lost.
            if pose.parts() == 0 && self.losses.is_none() {
                continue;
            }
            let name = object.name.as_deref().or(labels.name.as_deref()).unwrap_or(&self.unnamed);
            let Some(mut object_index) = collector.index_of(name, entity_type, line)? else { continue };
            if let Some(time_s) = time_s
                && !collector.options.keep_invalid
                && collector.goes_back(object_index, time_s)
            {
                if collector.is_merge {
                    return Err(collector.overlap(name, line));
                }
                collector.begin_session(line, Break::TimeGoesBack)?;
                collector.join_at(time_s);
                object_index = collector.index_of(name, entity_type, line)?.unwrap_or(object_index);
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
                self.check_parent(&parent.shown(), collector);
            }
            collector.put(object_index, moment, pose, convention, line)?;
        }
        self.poses = poses;
        Ok(())
    }

    fn check_parent(&mut self, parent: &str, collector: &mut Collector<'_>) {
        let first = self.parent.get_or_insert_with(|| parent.into());
        if !first.is_empty() && first != parent {
            let one = excerpt(&std::mem::take(first));
            let two = excerpt(parent);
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
        let poses = poses.saturating_sub(self.before.0);
        let replaced = replaced.saturating_sub(self.before.1);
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
