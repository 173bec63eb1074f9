//! One robot's devices: made from the scenario, and run in its order.

use std::collections::BTreeMap;

use super::{Context, Device, Shared, arm, camera, conveyor, gripper, legs, rays, sensors, wheels};
use crate::link::{RobotInfo, check_device_name};
use crate::model::{Error, Mount, Packet, Result};
use crate::scenario::{DeviceKind, DeviceSpec, Noise, ObjectSpec, within};
use crate::sim::math::{Pose, Space};
use crate::sim::{Random, World};

const SENSOR_RATE_HZ: f64 = 60.0;
/// Images are large.
const CAMERA_RATE_HZ: f64 = 10.0;

/// The devices that a program supplies, by the robot's name and their own.
pub type Supplied = BTreeMap<(String, String), Box<dyn Device>>;

pub struct Rig {
    /// The index of its object.
    pub robot: usize,
    pub info: RobotInfo,
    pub mounts: Vec<Mount>,
    slots: Vec<Slot>,
    shared: Shared,
}

struct Slot {
    device: Box<dyn Device>,
    mount: Pose,
    noise: Noise,
    random: Random,
    /// False for a device that loses parts of a reading instead.
    loses_whole_readings: bool,
    rate_hz: f64,
    readings: u64,
    due_tick: u64,
}

/// Where a device is being fitted.
pub(super) struct Site<'a> {
    pub world: &'a mut World,
    pub space: Space,
    pub robot: usize,
    pub name: &'a str,
    pub mount: Pose,
}

impl Rig {
    /// Fits a robot's devices, which may add objects to the world. An error starts with `devices[…]`.
    pub fn new(spec: &ObjectSpec, world: &mut World, space: Space, supplied: &mut Supplied) -> Result<Self> {
        let (robot, info) = (world.find(&spec.name)?, RobotInfo::new(&spec.name, world.dt_s(), Vec::new()));
        let mut rig = Self { robot, info, mounts: Vec::new(), slots: Vec::new(), shared: Shared::default() };
        for (index, own) in spec.devices.iter().enumerate() {
            let mut site =
                Site { world, space, robot, name: &own.name, mount: space.pose(own.position, own.rotation_deg) };
            rig.fit(own, &mut site, supplied).map_err(|error| within(&error, format!("devices[{index}]")))?;
        }
        Ok(rig)
    }

    fn fit(&mut self, spec: &DeviceSpec, site: &mut Site<'_>, supplied: &mut Supplied) -> Result<()> {
        check_device_name(&spec.name).map_err(|error| error.at("name"))?;
        let device = build(&spec.kind, site, supplied)?;
        let info = device.info(&spec.name);
        let sensor_rate_hz = if matches!(spec.kind, DeviceKind::Camera(_)) { CAMERA_RATE_HZ } else { SENSOR_RATE_HZ };
        let usual_rate_hz = if info.inputs.is_empty() { sensor_rate_hz.min(site.world.tick_hz()) } else { 0.0 };
        let rate_hz = spec.rate_hz.unwrap_or(usual_rate_hz);
        self.mounts.push(Mount {
            robot: self.info.name.clone(),
            name: spec.name.clone(),
            kind: info.kind.clone(),
            position: site.mount.translation.into(),
            rotation: site.mount.rotation.to_array(),
            field_of_view: spec.kind.field_of_view_deg().map(|degrees| degrees.to_radians() as f32),
            zone: spec.kind.zone().map(|zone| site.space.shape(zone.shape)),
        });
        self.info.devices.push(if rate_hz > 0.0 { info.with_detail("rate", rate_hz) } else { info });
        self.slots.push(Slot {
            device,
            mount: site.mount,
            noise: spec.noise,
            random: site.world.random(&format!("{}/device/{}", self.info.name, spec.name)),
            loses_whole_readings: !matches!(spec.kind, DeviceKind::Lidar { .. }),
            rate_hz,
            readings: 0,
            due_tick: if rate_hz > 0.0 { 0 } else { u64::MAX },
        });
        Ok(())
    }

    /// Offers a packet of the robot's program to every device.
    pub fn offer(&mut self, packet: &Packet) {
        for (slot, info) in self.slots.iter_mut().zip(&self.info.devices) {
            if info.name == packet.name { slot.device.command(packet) } else { slot.device.overhear(packet) }
        }
    }

    pub fn actuate(&mut self, world: &mut World) -> Result<()> {
        self.slots.iter_mut().try_for_each(|slot| {
            let (device, mut context) = slot.open(world, self.robot, &mut self.shared);
            device.actuate(&mut context)
        })
    }

    pub fn observe(&mut self, world: &mut World) {
        for slot in &mut self.slots {
            let (device, mut context) = slot.open(world, self.robot, &mut self.shared);
            device.observe(&mut context);
        }
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.shared.warnings)
    }

    /// Appends the readings that are due: reading k on the first tick at or after k over the rate.
    pub fn read(&mut self, world: &mut World, readings: &mut Vec<Packet>) {
        for (slot, info) in self.slots.iter_mut().zip(&self.info.devices) {
            if world.tick() < slot.due_tick {
                continue;
            }
            slot.readings += 1;
            slot.due_tick = world.ticks_in(slot.readings as f64 / slot.rate_hz).ceil() as u64;
            let may_be_lost = slot.loses_whole_readings;
            let (device, mut context) = slot.open(world, self.robot, &mut self.shared);
            let reading = device.read(&mut context, Packet::new(&info.name));
            if !(reading.variables.is_empty() || may_be_lost && context.drops_out()) {
                readings.push(reading);
            }
        }
    }
}

impl Slot {
    fn open<'a>(
        &'a mut self,
        world: &'a mut World,
        robot: usize,
        shared: &'a mut Shared,
    ) -> (&'a mut dyn Device, Context<'a>) {
        (
            &mut *self.device,
            Context { world, robot, mount: self.mount, noise: self.noise, random: &mut self.random, shared },
        )
    }
}

fn build(kind: &DeviceKind, site: &mut Site<'_>, supplied: &mut Supplied) -> Result<Box<dyn Device>> {
    use wheels::{Layout, Wheels};
    Ok(match kind {
        &DeviceKind::Differential { width, ref motors } => {
            Box::new(Wheels::new(Layout::Differential { width }, motors, site)?)
        }
        &DeviceKind::Tracks { width, length, ref motors } => {
            Box::new(Wheels::new(Layout::Tracks { width, length }, motors, site)?)
        }
        &DeviceKind::Omni { radius, wheels, ref motors } => {
            Box::new(Wheels::new(Layout::Omni { radius, wheels }, motors, site)?)
        }
        DeviceKind::Legs(spec) => Box::new(legs::Walker::new(spec, site)?),
        &DeviceKind::Distance { range } => Box::new(rays::Distance { range }),
        &DeviceKind::Lidar { range, beams, field_of_view_deg } => {
            Box::new(rays::Lidar::new(range, beams, field_of_view_deg))
        }
        DeviceKind::Camera(spec) => Box::new(camera::Camera::new(spec)?),
        DeviceKind::Contact { zone } => Box::new(sensors::Bumper::new(zone.map(|zone| site.space.shape(zone.shape)))),
        &DeviceKind::Elements { zone, capacity } => {
            Box::new(sensors::Elements { zone: site.space.shape(zone.shape), capacity })
        }
        DeviceKind::Odometry {} => Box::new(sensors::Odometry),
        DeviceKind::Carried {} => Box::new(sensors::Carried),
        DeviceKind::Gripper(spec) => Box::new(gripper::Gripper::new(spec, site.space)),
        DeviceKind::Conveyor(spec) => Box::new(conveyor::Line::new(spec, site)),
        DeviceKind::Arm(spec) => Box::new(arm::Arm::new(spec, site)?),
        DeviceKind::Custom {} => {
            supplied.remove(&(site.world.name(site.robot).into(), site.name.into())).ok_or_else(|| {
                let error = Error::new("only a program that supplies this device can run the scenario").at("type");
                error.with_help("in Rust, call Simulation::builder(&scenario).device(robot, name, device)")
            })?
        }
    })
}
