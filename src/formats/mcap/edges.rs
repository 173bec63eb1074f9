//! Each frame's poses in its parent, in order of time, in one temporary file.
//!
//! Nodes stamp their transforms ahead or behind, so a bag is in order only frame by frame.

use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};

use crate::io::spool::Spool;
use crate::model::Result;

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
    pub pose: Isometry3<f64>,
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

/// The poses of one frame. All are added before the first is taken.
#[derive(Default)]
pub struct Edge {
    /// Where its blocks start in the spool.
    blocks: Vec<u64>,
    next_block: usize,
    /// The poses after the last block.
    tail: Vec<Stored>,
    /// The poses being taken, the next one last.
    due: Vec<Stored>,
}

impl Edge {
    /// The pose with the latest time so far.
    pub fn latest(&self) -> Option<Stamped> {
        self.tail.last().copied().map(Stamped::from_stored)
    }

    /// Returns whether the pose could be put in its place.
    pub fn add(&mut self, stamped: &Stamped, spool: &mut Spool) -> Result<bool> {
        let place = self.tail.partition_point(|&[time_s, ..]| time_s <= stamped.time_s);
        let is_late = self.tail.last().is_some_and(|&[latest_s, ..]| stamped.time_s < latest_s - LATEST_S);
        if is_late || (place == 0 && !self.blocks.is_empty()) {
            return Ok(false);
        } else if self.tail[..place].last() == Some(&stamped.stored()) {
            return Ok(true);
        }
        self.tail.insert(place, stamped.stored());
        if self.tail.len() == 2 * BLOCK_POSES {
            self.blocks.push(spool.append(self.tail[..BLOCK_POSES].as_flattened())?);
            self.tail.drain(..BLOCK_POSES);
        }
        Ok(true)
    }

    /// Leaves only this pose.
    pub fn replace(&mut self, stamped: &Stamped) {
        *self = Self { tail: vec![stamped.stored()], ..Self::default() };
    }

    pub fn take(&mut self, spool: &mut Spool) -> Result<Option<Stamped>> {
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
        Ok(self.due.pop().map(Stamped::from_stored))
    }
}
