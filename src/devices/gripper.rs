//! Takes what reaches into its zone while it is closed, and lets all of it go when opened.

use super::{Context, Device, flag};
use crate::link::{DeviceInfo, ValueType};
use crate::model::{Packet, Result, Shape};
use crate::scenario::GripperSpec;
use crate::sim::World;
use crate::sim::math::{Space, Vec3};

/// A suction cup rides out a jolt that is shorter than this.
const GIVE_S: f32 = 0.05;

pub struct Gripper {
    spec: GripperSpec,
    zone: Shape,
    is_closed: bool,
    held: Vec<Held>,
    /// What has broken away. It is not taken again until the gripper has opened.
    lost: Vec<usize>,
}

struct Held {
    object: usize,
    /// After the last tick.
    velocity: Vec3,
    /// What it takes to hold it, smoothed.
    force: Vec3,
}

impl Held {
    /// The gripper gives whatever force gravity and the object's contacts leave unexplained.
    fn weigh(&mut self, world: &World) {
        let (velocity, dt_s) = (Vec3::from(world.velocity(self.object)), world.dt_s() as f32);
        let acceleration = (velocity - self.velocity) / dt_s + Vec3::Y * world.gravity();
        let pressed: Vec3 = world.contacts(self.object).iter().map(|own| Vec3::from(own.normal) * own.force).sum();
        let force = acceleration * world.entity(self.object).mass as f32 + pressed;
        self.force += (force - self.force) * (dt_s / (GIVE_S + dt_s));
        self.velocity = velocity;
    }
}

impl Gripper {
    pub fn new(spec: &GripperSpec, space: Space) -> Self {
        Self {
            spec: spec.clone(),
            zone: space.shape(&spec.zone.shape),
            is_closed: false,
            held: Vec::new(),
            lost: Vec::new(),
        }
    }

    fn nearest(&self, context: &Context<'_>) -> Option<usize> {
        let (world, place) = (&*context.world, context.pose().translation);
        let distance = |object: usize| world.pose(object).translation.distance_squared(place);
        (world.overlapping(self.zone, &context.transform()).into_iter())
            .filter(|&object| world.is_loose(object) && world.matches(object, &self.spec.only))
            .filter(|&object| world.entity(object).mass <= self.spec.max_mass && !self.lost.contains(&object))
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
        self.held.retain(|held| context.world.carrier(held.object) == Some(context.host));
        if !self.is_closed {
            self.held.drain(..).for_each(|held| context.world.release(held.object));
            self.lost.clear();
        } else if self.held.len() < self.spec.capacity as usize
            && let Some(object) = self.nearest(context)
        {
            let mut raised = context.world.pose(object);
            raised.translation.y += self.spec.lift as f32;
            context.world.carry_at(context.host, object, context.world.pose(context.host).inv_mul(&raised))?;
            self.held.push(Held { object, velocity: context.world.velocity(object).into(), force: Vec3::ZERO });
        }
        Ok(())
    }

    fn observe(&mut self, context: &mut Context<'_>) {
        let Some(break_force) = self.spec.break_force else { return };
        self.held.iter_mut().for_each(|held| held.weigh(context.world));
        for held in self.held.extract_if(.., |held| f64::from(held.force.length()) > break_force) {
            context.world.release(held.object);
            self.lost.push(held.object);
        }
    }

    fn read(&mut self, _: &mut Context<'_>, reading: Packet) -> Packet {
        reading.with("closed", self.is_closed).with("count", self.held.len() as i64)
    }
}
