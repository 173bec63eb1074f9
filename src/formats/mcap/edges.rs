//! Each frame's poses in its parent, in order of time, in one temporary file.
//!
//! Nodes stamp their transforms ahead or behind, so a bag is in order only frame by frame.

use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};

use crate::io::spool::Spool;
use crate::model::{Error, Result};

/// Poses are spooled so many at a time, and may come so many late.
const BLOCK_POSES: usize = 128;
/// A pose that is older than its frame's latest by this much is on another clock.
const LATEST_S: f64 = 1.0;

/// The time, the parent, the position and the rotation.
type Stored = [f64; 9];

/// A frame's pose in its parent at one time.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamped {
    pub time_s: f64,
    /// An index among the frames' names.
    pub parent: usize,
    /// [`lost`] where the source says so.
    pub pose: Isometry3<f64>,
}

/// A pose that is not known. Whatever is composed with it, or interpolated from it, is lost too.
pub fn lost() -> Isometry3<f64> {
    Isometry3::translation(f64::NAN, f64::NAN, f64::NAN)
}

fn are_same(one: &Stored, other: &Stored) -> bool {
    one.iter().zip(other).all(|(one, other)| one == other || (one.is_nan() && other.is_nan()))
}

impl Stamped {
    fn stored(&self) -> Stored {
        let at = self.pose.translation;
        let turn = self.pose.rotation;
        [self.time_s, self.parent as f64, at.x, at.y, at.z, turn.i, turn.j, turn.k, turn.w]
    }

    fn from_stored([time_s, parent, x, y, z, i, j, k, w]: Stored) -> Self {
        let rotation = UnitQuaternion::new_unchecked(Quaternion::new(w, i, j, k));
        Self { time_s, parent: parent as usize, pose: Isometry3::from_parts(Vector3::new(x, y, z).into(), rotation) }
    }
}

/// What became of a pose that was added.
#[derive(PartialEq)]
pub enum Added {
    Kept,
    /// Another pose has its stamp already. As in tf2, the first stays.
    Repeated,
    TooLate,
}

/// The poses of one frame. All are added before the first is taken.
#[derive(Default)]
pub struct Edge {
    /// One, unless files overlap in time. Poses are added to the last.
    runs: Vec<Run>,
    /// The number of the file that gave the last pose.
    file: usize,
}

impl Edge {
    /// The pose with the latest time in the last run.
    pub fn latest(&self) -> Option<Stamped> {
        self.runs.last()?.tail.last().copied().map(Stamped::from_stored)
    }

    /// A file's first pose may go back any way if the bag `overlaps` there: it received the message no later
    /// than the last of an earlier file.
    pub fn add(&mut self, stamped: &Stamped, file: usize, overlaps: bool, spool: &mut Spool) -> Result<Added> {
        let may_go_back = std::mem::replace(&mut self.file, file) != file && overlaps;
        if let Some(run) = self.runs.last_mut() {
            let added = run.add(stamped, spool)?;
            if added != Added::TooLate || !may_go_back {
                return Ok(added);
            }
        }
        self.runs.push(Run { first_s: stamped.time_s, tail: vec![stamped.stored()], ..Run::default() });
        Ok(Added::Kept)
    }

    /// The mean time from one pose to the next, before any is taken; infinite for a single pose.
    pub fn mean_interval_s(&self) -> f64 {
        let intervals: usize = self.runs.iter().map(|run| run.count().saturating_sub(1)).sum();
        let span_s: f64 = self.runs.iter().filter_map(|run| Some(run.tail.last()?[0] - run.first_s)).sum();
        if intervals == 0 { f64::INFINITY } else { span_s / intervals as f64 }
    }

    /// Forgets the latest pose.
    pub fn pop(&mut self) {
        self.runs.last_mut().and_then(|run| run.tail.pop());
    }

    /// The next pose in time. Two files that differ at one stamp are not of one recording.
    pub fn take(&mut self, spool: &mut Spool) -> Result<Option<Stamped>> {
        self.runs.iter_mut().try_for_each(|run| run.refill(spool))?;
        let heads = self.runs.iter().filter_map(|run| run.due.last());
        let Some(&next) = heads.min_by(|one, other| one[0].total_cmp(&other[0])) else { return Ok(None) };
        for run in &mut self.runs {
            if run.due.pop_if(|head| head[0] == next[0]).is_some_and(|head| !are_same(&head, &next)) {
                return Err(Error::new(format!("two files give different poses at {:.3} s", next[0]))
                    .with_help("they are of different runs: read one file at a time"));
            }
        }
        Ok(Some(Stamped::from_stored(next)))
    }
}

/// Poses that came nearly in order.
#[derive(Default)]
struct Run {
    first_s: f64,
    /// Where its blocks start in the spool.
    blocks: Vec<u64>,
    next_block: usize,
    /// The poses after the last block.
    tail: Vec<Stored>,
    /// The poses being taken, the next one last.
    due: Vec<Stored>,
}

impl Run {
    fn count(&self) -> usize {
        self.blocks.len() * BLOCK_POSES + self.tail.len()
    }

    fn add(&mut self, stamped: &Stamped, spool: &mut Spool) -> Result<Added> {
        let place = self.tail.partition_point(|&[time_s, ..]| time_s <= stamped.time_s);
        let is_late = self.tail.last().is_some_and(|&[latest_s, ..]| stamped.time_s < latest_s - LATEST_S);
        if is_late || (place == 0 && !self.blocks.is_empty()) {
            return Ok(Added::TooLate);
        } else if let Some(same) = self.tail[..place].last().filter(|[time_s, ..]| *time_s == stamped.time_s) {
            return Ok(if are_same(same, &stamped.stored()) { Added::Kept } else { Added::Repeated });
        }
        if place == 0 {
            self.first_s = stamped.time_s;
        }
        self.tail.insert(place, stamped.stored());
        if self.tail.len() == 2 * BLOCK_POSES {
            self.blocks.push(spool.append(self.tail[..BLOCK_POSES].as_flattened())?);
            self.tail.drain(..BLOCK_POSES);
        }
        Ok(Added::Kept)
    }

    fn refill(&mut self, spool: &mut Spool) -> Result<()> {
        if self.due.is_empty() {
            if let Some(&offset) = self.blocks.get(self.next_block) {
                self.next_block += 1;
                self.due.resize(BLOCK_POSES, Stored::default());
                spool.read_at(offset, self.due.as_flattened_mut())?;
            } else {
                self.due = std::mem::take(&mut self.tail);
            }
            self.due.reverse();
        }
        Ok(())
    }
}
