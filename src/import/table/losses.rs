//! Counts the frames in which a tracker had lost each object.

use super::ObjectColumns;
use crate::import::Collector;
use crate::import::pose::Pose;
use crate::model::text::{counted, some_of};

/// What a position of three zeros means.
#[derive(Clone, Copy, PartialEq)]
pub enum Zeros {
    Origin,
    /// Lost, unless it has a rotation.
    Lost,
    /// Lost, as the file states.
    Missing,
    /// The origin, though some programs write it for a lost marker.
    Doubtful,
}

#[derive(Clone, Copy, Default)]
struct FrameCounts {
    lost: u64,
    at_origin: u64,
}

pub struct Losses {
    zeros: Zeros,
    objects: Vec<FrameCounts>,
}

impl Losses {
    pub fn new(zeros: Zeros, objects: usize) -> Self {
        Self { zeros, objects: vec![FrameCounts::default(); objects] }
    }

    /// Empties a pose whose zeros mean that it is lost.
    pub fn judge(&mut self, index: usize, object: &ObjectColumns, pose: &mut Pose) {
        let is_at_origin = pose.position == Some([0.0; 3]);
        // A body that a matrix of zeros does not mark as lost may well be at the origin.
        if is_at_origin && (self.zeros == Zeros::Missing || (self.zeros == Zeros::Lost && pose.rotation.is_none())) {
            *pose = Pose::default();
        }
        let is_whole = pose.position.is_some() == object.position.is_some()
            && pose.rotation.is_some() == object.orientation.is_some();
        self.objects[index].lost += u64::from(!is_whole);
        self.objects[index].at_origin += u64::from(is_at_origin);
    }

    pub fn report(&self, objects: &[ObjectColumns], frames: u64, collector: &mut Collector<'_>) {
        let named = objects.iter().filter_map(|object| object.name.as_ref()).zip(&self.objects);
        let lost = named.clone().filter(|(_, counts)| counts.lost > 0);
        let lost = some_of(lost.map(|(name, counts)| format!("{name} in {}", counted(counts.lost, "frame"))));
        if !lost.is_empty() {
            collector.report.note_detail("lost", format!("{lost}; each keeps its last pose"));
        }
        let jumping = named.filter(|(_, counts)| counts.at_origin > 0 && counts.at_origin + counts.lost < frames);
        let jumping = some_of(jumping.map(|(name, _)| name));
        if self.zeros == Zeros::Doubtful && !jumping.is_empty() {
            let doubt = "is read as the origin, though some programs write it for a lost marker";
            collector.report.warn(format!("{}: 0, 0, 0 {doubt}; some frames of {jumping} hold it", collector.file));
        }
    }
}
