//! Differential wheels, tracks and omnidirectional wheels, in the planar or the rolling model.

mod layout;
mod limitations;
mod motors;
mod planar;
mod rolling;
mod suspension;

use std::f64::consts::{PI, TAU};

pub use self::layout::Layout;
use self::motors::{Drivetrain, Wheel};
use self::planar::PlanarModel;
use self::rolling::RollingModel;
use self::suspension::Suspension;
use super::rig::Site;
use super::{Context, Device};
use crate::link::DeviceInfo;
use crate::model::{Packet, Result};
use crate::scenario::{Drive, DriveModel, Triple};

pub struct Wheels {
    drive: Drivetrain,
    model: Model,
}

enum Model {
    Planar(PlanarModel),
    Rolling(RollingModel),
}

impl Wheels {
    pub fn new(layout: Layout, spec: &Drive, casters: Option<&[Triple]>, site: &mut Site<'_>) -> Result<Self> {
        let drive = Drivetrain::new(layout, spec);
        let model = match spec.model {
            DriveModel::Planar => Model::Planar(PlanarModel::new(&drive, site)?),
            DriveModel::Rolling => {
                site.world.refresh_contacts(site.robot);
                Model::Rolling(RollingModel::new(Suspension::new(&drive, spec.wheel_radius as f32, casters, site)))
            }
        };
        Ok(Self { drive, model })
    }
}

impl Device for Wheels {
    fn info(&self, name: &str) -> DeviceInfo {
        let Drivetrain { layout, spec: motors, .. } = &self.drive;
        let most = motors.max_speed.min(motors.free_speed.unwrap_or(f64::INFINITY));
        let sided = |kind, width| {
            DeviceInfo::new(name, kind)
                .with_limited_input("left", most)
                .with_limited_input("right", most)
                .with_detail("width", width)
        };
        let info = match *layout {
            Layout::Differential { width } => sided("differential", width),
            Layout::Tracks { width, length } => sided("tracks", width).with_detail("length", length),
            Layout::Omni { radius, .. } => (DeviceInfo::new(name, "omni").with_detail("radius", radius))
                .with_limited_input("vx", most)
                .with_limited_input("vy", most)
                .with_limited_input("omega", most / radius),
        };
        let (Some(stall_force), Some(free_speed)) = (motors.stall_force, motors.free_speed) else { return info };
        let info = layout.pwm_names().iter().fold(info, |info, name| info.with_limited_input(name, 1.0));
        info.with_detail("stall_force", stall_force).with_detail("free_speed", free_speed)
    }

    fn command(&mut self, packet: &Packet) {
        self.drive.command(packet);
    }

    fn actuate(&mut self, context: &mut Context<'_>) -> Result<()> {
        self.drive.aim(context.world.dt_s() as f32);
        match &mut self.model {
            Model::Planar(model) => model.actuate(&mut self.drive, context),
            Model::Rolling(model) => model.actuate(&mut self.drive, context),
        }
        Ok(())
    }

    fn observe(&mut self, context: &mut Context<'_>) {
        let counted = match &mut self.model {
            Model::Planar(model) => model.observe(&mut self.drive, context),
            Model::Rolling(_) => RollingModel::observe(&self.drive, context),
        };
        let ([forward, left, turned], [x, y, heading]) = (counted.to_array().map(f64::from), context.shared.odometry);
        let (sine, cosine) = libm::sincos(heading + turned / 2.0);
        let heading = PI - (PI - heading - turned).rem_euclid(TAU);
        context.shared.odometry = [x + forward * cosine - left * sine, y + forward * sine + left * cosine, heading];
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        let speeds = match self.drive.wheels[..] {
            [left, right] => [left.counted(), right.counted(), 0.0],
            _ => self.drive.twist(Wheel::counted).into(),
        };
        (self.drive.layout.speed_names().iter().zip(speeds))
            .fold(reading, |reading, (&name, speed)| reading.with(name, context.measure(speed.into())))
    }
}
