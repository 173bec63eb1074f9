//! A belt that moves what touches it, stacks it in a store at its far end, and ejects it again.

use super::rig::Site;
use super::{Context, Device, flag};
use crate::link::{DeviceInfo, ValueType};
use crate::model::{Packet, Result};
use crate::scenario::ConveyorSpec;
use crate::sim::Belt;
use crate::sim::math::{Pose, Vec3};

/// An object is stored at this share of the way from the belt's centre to its end, before it tips.
const INTAKE: f32 = 0.9;
const EJECT_PERIOD_S: f64 = 0.5;

pub struct Conveyor {
    belt: Belt,
    max_speed: f64,
    capacity: usize,
    intake: f32,
    store: Vec3,
    outlet: Option<Vec3>,
    eject_velocity: Vec3,
    speed: f64,
    is_ejecting: bool,
    next_eject_s: f64,
    /// From the bottom up, each with its height.
    stack: Vec<(usize, f32)>,
}

impl Conveyor {
    pub fn new(spec: &ConveyorSpec, site: &mut Site<'_>) -> Self {
        let size = site.space.size(spec.size);
        Self {
            belt: site.world.add_belt(site.host, size, site.mount),
            max_speed: spec.max_speed,
            capacity: spec.capacity as usize,
            intake: INTAKE * size.z / 2.0,
            store: site.space.vector(spec.store),
            outlet: spec.outlet.map(|outlet| site.space.vector(outlet)),
            eject_velocity: site.space.vector(spec.eject_velocity),
            speed: 0.0,
            is_ejecting: false,
            next_eject_s: 0.0,
            stack: Vec::new(),
        }
    }

    /// Holds an object at a place in the belt's frame, turned as it is now.
    fn hold(context: &mut Context<'_>, object: usize, place: Vec3) -> Result<()> {
        let rotation = context.world.pose(context.host).rotation.inverse() * context.world.pose(object).rotation;
        context.world.carry_at(context.host, object, Pose::from_parts(context.mount * place, rotation))
    }

    fn eject(&mut self, context: &mut Context<'_>, object: usize) -> Result<()> {
        if let Some(outlet) = self.outlet {
            Self::hold(context, object, outlet)?;
        }
        context.world.release(object);
        let velocity = Vec3::from(context.world.velocity(object)) + context.pose().rotation * self.eject_velocity;
        context.world.launch(object, velocity, Vec3::ZERO);
        self.next_eject_s = context.world.time_s() + EJECT_PERIOD_S;
        Ok(())
    }
}

impl Device for Conveyor {
    fn info(&self, name: &str) -> DeviceInfo {
        let info = DeviceInfo::new(name, "conveyor").with_limited_input("speed", self.max_speed);
        info.with_input("eject", ValueType::Bool).with_detail("capacity", self.capacity as i64)
    }

    fn command(&mut self, packet: &Packet) {
        self.speed = packet.real("speed").map_or(self.speed, |speed| speed.clamp(-self.max_speed, self.max_speed));
        self.is_ejecting = flag(packet, "eject").unwrap_or(self.is_ejecting);
    }

    fn actuate(&mut self, context: &mut Context<'_>) -> Result<()> {
        self.stack.retain(|&(object, _)| context.world.carrier(object) == Some(context.host));
        for rider in context.world.run_belt(self.belt, self.speed as f32) {
            let along = context.pose().inverse_transform_point(context.world.pose(rider).translation).z;
            if self.speed > 0.0
                && along >= self.intake
                && self.stack.len() < self.capacity
                && context.world.is_loose(rider)
            {
                let (below, height) =
                    (self.stack.iter().map(|(_, height)| height).sum::<f32>(), context.world.height(rider));
                Self::hold(context, rider, self.store + Vec3::Y * below)?;
                self.stack.push((rider, height));
            }
        }
        let is_due = self.is_ejecting && context.world.time_s() >= self.next_eject_s;
        self.stack.pop_if(|_| is_due).map_or(Ok(()), |(object, _)| self.eject(context, object))
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        reading.with("speed", context.measure(self.speed)).with("count", self.stack.len() as i64)
    }
}
