//! An accelerometer and a gyroscope. A reading is the mean since the last, so that summing readings misses no knock.

use super::rig::Site;
use super::{Context, Device, from_above};
use crate::link::DeviceInfo;
use crate::model::Packet;
use crate::scenario::ImuSpec;
use crate::sim::math::{Pose, Quat, Vec3, continuing};
use crate::sim::{Random, Velocity};

const AXES: [&str; 6] = ["ax", "ay", "az", "gx", "gy", "gz"];

pub struct Imu {
    spec: ImuSpec,
    /// After the last tick.
    pose: Pose,
    velocity: Option<Vec3>,
    sums: [f64; 6],
    ticks: u32,
    biases: [f64; 6],
    /// Apart from the noise's, so that drift leaves the noise as it was.
    random: Random,
}

impl Imu {
    pub fn new(spec: &ImuSpec, site: &Site<'_>) -> Self {
        Self {
            spec: spec.clone(),
            pose: site.pose(),
            velocity: None,
            sums: [0.0; 6],
            ticks: 0,
            biases: [0.0; 6],
            random: site.world.random(&format!("{}/drift/{}", site.world.name(site.robot), site.name)),
        }
    }

    /// The engine's own velocity where there is one, since a difference of poses is coarse far from the origin.
    fn motion(&self, context: &Context<'_>) -> Velocity {
        let (now, tick_hz) = (context.pose(), context.world.tick_hz() as f32);
        context.world.motion_at(context.host, now.translation).unwrap_or_else(|| {
            let turned = continuing(now.rotation * self.pose.rotation.inverse(), Quat::IDENTITY);
            Velocity { linear: now.translation - self.pose.translation, angular: turned.xyz() * 2.0 } * tick_hz
        })
    }
}

/// The six values of a device that is turned by `rotation`, from vectors in the world.
fn sensed(context: &Context<'_>, rotation: Quat, acceleration: Vec3, spin: Vec3) -> [f64; 6] {
    let own = |vector: Vec3| {
        let vector = rotation.inverse() * vector;
        from_above(vector).extend(vector.y)
    };
    // The stream's frame is left-handed, so a spin changes sign.
    let (force, rate) = (own(acceleration + Vec3::Y * context.world.gravity()), own(-spin));
    [force.x, force.y, force.z, rate.x, rate.y, rate.z].map(f64::from)
}

impl Device for Imu {
    fn info(&self, name: &str) -> DeviceInfo {
        DeviceInfo::new(name, "imu")
    }

    fn observe(&mut self, context: &mut Context<'_>) {
        let (now, motion) = (context.pose(), self.motion(context));
        let change = motion.linear - self.velocity.unwrap_or(motion.linear);
        let halfway = (self.pose.rotation + continuing(now.rotation, self.pose.rotation)).normalize();
        let values = sensed(context, halfway, change * context.world.tick_hz() as f32, motion.angular);
        self.sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        (self.pose, self.velocity, self.ticks) = (now, Some(motion.linear), self.ticks.saturating_add(1));
    }

    fn read(&mut self, context: &mut Context<'_>, mut reading: Packet) -> Packet {
        let (sums, ticks) = (std::mem::take(&mut self.sums), f64::from(std::mem::take(&mut self.ticks)));
        let mut values = sums.map(|sum| sum / ticks);
        if ticks == 0.0 {
            // Before the first tick, nothing has accelerated it yet.
            let motion = context.world.motion_at(context.host, self.pose.translation);
            self.velocity = motion.map(|motion| motion.linear);
            values = sensed(context, self.pose.rotation, Vec3::ZERO, motion.unwrap_or_default().angular);
        }
        let step = self.spec.drift * (ticks * context.world.dt_s()).sqrt();
        for ((name, value), bias) in AXES.into_iter().zip(values).zip(&mut self.biases) {
            if step > 0.0 {
                *bias += step * self.random.normal();
            }
            reading = reading.with(name, context.measure(value * (1.0 + self.spec.scale_error) + *bias));
        }
        reading
    }
}
