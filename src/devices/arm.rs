//! One motorised link, which is an object of the stream named after its robot and its device.

use std::f64::consts::FRAC_PI_2;

use super::rig::Site;
use super::{Context, Device};
use crate::link::DeviceInfo;
use crate::model::{Packet, Result, Shape};
use crate::scenario::{ArmSpec, JointKind};
use crate::sim::math::{Pose, Quat, Vec3, part, turn};
use crate::sim::{Joint, JointSpec};

pub struct Arm {
    spec: ArmSpec,
    joint: Joint,
    goal: f64,
}

impl Arm {
    pub fn new(spec: &ArmSpec, site: &mut Site<'_>) -> Result<Self> {
        let (size, base) = (site.space.size(spec.size), site.pose());
        let mut parts = site.world.parts(&spec.shapes, site.space, false)?;
        if size != Vec3::ZERO {
            parts.push(part(Shape::Box { size: size.into() }, Pose::from_translation(Vec3::Z * size.z / 2.0)));
        }
        let link = site.world.add_link(site.robot, site.name, parts, spec.mass, base)?;
        site.world.balance(link, spec.center_of_mass, spec.inertia, site.space);
        // The joint works along its X: turned to forward, or to down, about which left is positive.
        let (usual, sign, give) = match spec.joint {
            JointKind::Slide => (Vec3::Y, 1.0, 0.005),
            JointKind::Swing => (Vec3::Z, -1.0, 0.05),
        };
        let to_axis = spec.axis.map_or(turn(usual, -FRAC_PI_2), |axis| {
            let x = site.space.vector(axis).normalize() * sign;
            let y = x.any_orthonormal_vector();
            Quat::from_rotation_axes(x, y, x.cross(y)).normalize()
        });
        let joint = JointSpec {
            kind: spec.joint,
            frame: base * Pose::from_rotation(to_axis),
            limits: [spec.min as f32, spec.max as f32],
            max_force: spec.max_force as f32,
            give,
        };
        let mut joint = site.world.join(site.host, link, &joint);
        site.world.clear_of_chain(link);
        let goal = 0.0_f64.clamp(spec.min, spec.max);
        if goal != 0.0 {
            joint.start_at(site.world, goal);
        }
        Ok(Self { spec: spec.clone(), joint, goal })
    }
}

impl Device for Arm {
    fn info(&self, name: &str) -> DeviceInfo {
        DeviceInfo::new(name, "arm")
            .with_limited_input("position", self.spec.max)
            .with_detail("position_min", self.spec.min)
    }

    fn command(&mut self, packet: &Packet) {
        self.goal = packet.real("position").map_or(self.goal, |goal| goal.clamp(self.spec.min, self.spec.max));
    }

    fn actuate(&mut self, context: &mut Context<'_>) -> Result<()> {
        let step = self.spec.max_speed * context.world.dt_s();
        self.joint.approach(context.world, self.goal as f32, step as f32);
        Ok(())
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        reading.with("position", context.measure(self.joint.position(context.world)))
    }
}
