//! Takes what reaches into its zone while it is closed, and lets all of it go when opened.

use super::{Context, Device, flag};
use crate::link::{DeviceInfo, ValueType};
use crate::model::{Packet, Result, Shape};
use crate::scenario::GripperSpec;
use crate::sim::math::Space;

pub struct Gripper {
    spec: GripperSpec,
    zone: Shape,
    is_closed: bool,
    held: Vec<usize>,
}

impl Gripper {
    pub fn new(spec: &GripperSpec, space: Space) -> Self {
        Self { spec: spec.clone(), zone: space.shape(spec.zone.shape), is_closed: false, held: Vec::new() }
    }

    fn nearest(&self, context: &Context<'_>) -> Option<usize> {
        let (world, place) = (&*context.world, context.pose().translation);
        let distance = |object: usize| world.pose(object).translation.distance_squared(place);
        (world.overlapping(self.zone, &context.transform()).into_iter())
            .filter(|&object| world.is_loose(object) && world.matches(object, &self.spec.only))
            .filter(|&object| world.entity(object).mass <= self.spec.max_mass)
            .min_by(|&one, &other| distance(one).total_cmp(&distance(other)))
    }
}

impl Device for Gripper {
    fn info(&self, name: &str) -> DeviceInfo {
        let info = DeviceInfo::new(name, "gripper").with_input("close", ValueType::Bool);
        info.with_detail("capacity", i64::from(self.spec.capacity))
    }

    fn command(&mut self, packet: &Packet) {
        self.is_closed = flag(packet, "close").unwrap_or(self.is_closed);
    }

    fn actuate(&mut self, context: &mut Context<'_>) -> Result<()> {
        self.held.retain(|&object| context.world.carrier(object) == Some(context.robot));
        if !self.is_closed {
            self.held.drain(..).for_each(|object| context.world.release(object));
        } else if self.held.len() < self.spec.capacity as usize
            && let Some(object) = self.nearest(context)
        {
            let mut raised = context.world.pose(object);
            raised.translation.y += self.spec.lift as f32;
            context.world.carry_at(context.robot, object, context.world.pose(context.robot).inv_mul(&raised))?;
            self.held.push(object);
        }
        Ok(())
    }

    fn read(&mut self, _: &mut Context<'_>, reading: Packet) -> Packet {
        reading.with("closed", self.is_closed).with("count", self.held.len() as i64)
    }
}
