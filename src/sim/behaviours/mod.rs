//! What objects do on each tick: the [`Behaviour`] trait, and those that a file can choose.

mod acting;
mod paths;
mod wander;
mod waypoints;

use super::World;
use super::math::{Pose, Space, Vec3};
use crate::model::Result;
use crate::scenario::BehaviourSpec;

/// Something that an object does on every tick, after the commands and before the physics.
///
/// For a run to repeat on every platform, take randomness from [`World::random`], time from the
/// world, and trigonometry from the `libm` crate. A closure with the arguments of
/// [`tick`](Self::tick) is a behaviour.
pub trait Behaviour: Send {
    /// Acts on the world, for the object that has this behaviour. An error ends the simulation.
    fn tick(&mut self, world: &mut World, object: usize) -> Result<()>;
}

impl<F: FnMut(&mut World, usize) -> Result<()> + Send> Behaviour for F {
    fn tick(&mut self, world: &mut World, object: usize) -> Result<()> {
        self(world, object)
    }
}

/// Every behaviour with its object, in the order that they run.
#[derive(Default)]
pub(crate) struct Behaviours(Vec<(usize, Box<dyn Behaviour>)>);

impl Behaviours {
    pub fn add(&mut self, object: usize, behaviour: Box<dyn Behaviour>) {
        self.0.push((object, behaviour));
    }

    pub fn tick(&mut self, world: &mut World) -> Result<()> {
        self.0.iter_mut().try_for_each(|(object, behaviour)| behaviour.tick(world, *object))
    }
}

/// Makes the behaviour at this index in an object's list. It may turn the object for its start.
pub(super) fn build(
    spec: &BehaviourSpec,
    world: &mut World,
    object: usize,
    index: usize,
    space: Space,
) -> Result<Box<dyn Behaviour>> {
    Ok(match spec {
        BehaviourSpec::Wander(spec) => Box::new(wander::Wanderer::new(spec, world, object, index, space)),
        BehaviourSpec::Waypoints(spec) => Box::new(waypoints::Route::new(spec, world.local_pose(object), space)),
        BehaviourSpec::Orbit(spec) => Box::new(paths::orbit(spec, world, object, space)),
        BehaviourSpec::Spin { rate_deg_s } => Box::new(paths::spin(*rate_deg_s, world.local_pose(object), space)),
        BehaviourSpec::Follow(spec) => Box::new(paths::follow(spec, world, object)?),
        BehaviourSpec::Pulse { amplitude, period_s } => {
            Box::new(acting::pulse(*amplitude, *period_s, world.transforms()[object].scale))
        }
        BehaviourSpec::Force(spec) => Box::new(acting::force(spec.clone(), space)),
        BehaviourSpec::Carry(spec) => Box::new(acting::carry(spec.clone(), world, object, space)?),
    })
}

/// Shifts a path by however much anything else moves its object: the viewer, a carrier, or
/// another behaviour. The object then goes on from where it is, and two paths add up.
struct Shift {
    offset: Vec3,
    last: Vec3,
}

impl Shift {
    fn new(start: Pose) -> Self {
        Self { offset: Vec3::ZERO, last: start.translation }
    }

    fn steer(&mut self, world: &mut World, object: usize, mut on_path: Pose) {
        self.offset += world.local_pose(object).translation - self.last;
        on_path.translation += self.offset;
        self.last = on_path.translation;
        world.steer_local(object, on_path);
    }
}
