//! A free measuring wheel, which never slips: it counts the travel of its mount along its own forward.

use super::{Context, Device};
use crate::link::DeviceInfo;
use crate::model::{Packet, Result};
use crate::scenario::EncoderSpec;
use crate::sim::math::{Pose, Vec3};

pub struct Encoder {
    spec: EncoderSpec,
    /// Where it was before the physics. A jump made in the viewer comes earlier, and is not counted.
    before: Pose,
    travel_m: f64,
}

impl Encoder {
    pub fn new(spec: &EncoderSpec, start: Pose) -> Self {
        Self { spec: spec.clone(), before: start, travel_m: 0.0 }
    }
}

impl Device for Encoder {
    fn info(&self, name: &str) -> DeviceInfo {
        DeviceInfo::new(name, "encoder").with_detail("counts_per_m", self.spec.counts_per_m)
    }

    fn actuate(&mut self, context: &mut Context<'_>) -> Result<()> {
        // A behaviour has already set a prescribed robot's next pose by now.
        if context.world.motion_at(context.host, Vec3::ZERO).is_some() {
            self.before = context.pose();
        }
        Ok(())
    }

    fn observe(&mut self, context: &mut Context<'_>) {
        let now = context.pose();
        let forward = (self.before.rotation * Vec3::Z + now.rotation * Vec3::Z).normalize_or_zero();
        self.travel_m += f64::from((now.translation - self.before.translation).dot(forward));
        self.before = now;
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        let counts = self.travel_m * self.spec.counts_per_m * (1.0 + self.spec.scale_error);
        reading.with("count", context.measure(counts).round() as i64)
    }
}
