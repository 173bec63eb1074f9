//! The sensors that cast rays: distance and lidar.

use std::f64::consts::TAU;

use super::{Context, Device, direction, level};
use crate::link::DeviceInfo;
use crate::model::Packet;
use crate::sim::math::{Pose, Vec3};

fn measured(context: &mut Context<'_>, distance: f32, range: f64) -> f64 {
    context.measure(distance.into()).clamp(0.0, range)
}

pub struct Distance {
    pub range: f64,
}

impl Device for Distance {
    fn info(&self, name: &str) -> DeviceInfo {
        DeviceInfo::new(name, "distance").with_detail("range", self.range)
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        let Pose { translation, rotation, .. } = context.pose();
        let ahead = rotation * Vec3::Z;
        let hit = context.world.ray(translation.into(), ahead.into(), self.range as f32, Some(context.robot));
        let distance = hit.map(|hit| measured(context, hit.distance, self.range));
        reading.with("distance", distance.unwrap_or(self.range)).with("hit", distance.is_some())
    }
}

pub struct Lidar {
    range: f64,
    first_rad: f64,
    step_rad: f64,
    directions: Vec<Vec3>,
}

impl Lidar {
    pub fn new(range: f64, beams: u32, field_of_view_deg: f64) -> Self {
        let span_rad = field_of_view_deg.to_radians();
        // Around a whole circle, the last beam must not repeat the first.
        let (first_rad, step_rad) =
            (-span_rad / 2.0, span_rad / f64::from(if span_rad < TAU { beams - 1 } else { beams }));
        let directions = (0..beams).map(|beam| level(direction(first_rad + step_rad * f64::from(beam)))).collect();
        Self { range, first_rad, step_rad, directions }
    }
}

impl Device for Lidar {
    fn info(&self, name: &str) -> DeviceInfo {
        DeviceInfo::new(name, "lidar")
            .with_detail("range", self.range)
            .with_detail("beams", self.directions.len() as i64)
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        let (pose, mut ranges) = (context.pose(), Vec::with_capacity(self.directions.len() * size_of::<f32>()));
        let directions: Vec<_> = self.directions.iter().map(|&direction| pose.rotation * direction).collect();
        for distance in context.world.fan(pose.translation, &directions, self.range as f32, context.robot) {
            let range = if context.drops_out() {
                0.0
            } else {
                distance.map_or(self.range, |distance| measured(context, distance, self.range))
            };
            ranges.extend((range as f32).to_le_bytes());
        }
        reading.with("first", self.first_rad).with("step", self.step_rad).with("ranges", ranges)
    }
}
