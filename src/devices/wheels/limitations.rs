//! Tells the user, once each, when a scene asks of the planar model what it cannot do.

use crate::devices::Context;
use crate::sim::World;
use crate::sim::math::Vec3;

/// Ramps and edges are looked for this often.
const LOOKS_HZ: f64 = 10.0;
/// A floor that falls away by more than this is gone.
const DROP: f32 = 0.005;
/// The floor is looked for from a little above the underside, down to this far.
const ABOVE: f32 = 0.002;
const DEEPEST_FLOOR: f32 = 1.0;
const USE_ROLLING: &str = "give its drive \"model\": \"rolling\"";

/// Each field is cleared once its warning is given.
pub struct Limitations {
    watches_steps: bool,
    /// How far below the robot its floor was at the start. A robot may have none at all.
    floor: Option<f32>,
}

impl Limitations {
    pub fn new() -> Self {
        Self { watches_steps: true, floor: None }
    }

    /// Call it after each tick's physics.
    pub fn watch(&mut self, context: &mut Context<'_>) {
        let (world, robot) = (&*context.world, context.robot);
        if world.tick() == 1 {
            self.floor = floor_below(world, robot, context.pose().translation);
        }
        if !world.tick().is_multiple_of((world.tick_hz() / LOOKS_HZ) as u64) {
            return;
        }
        if self.watches_steps
            && let Some(step) = world.step_in_the_way(robot)
        {
            self.watches_steps = false;
            let step = world.name(step);
            context.warn(format!("{step} stops it like a wall, since the planar model cannot climb; {USE_ROLLING}"));
        }
        if let Some(start) = self.floor
            && floor_below(context.world, robot, context.pose().translation).is_none_or(|now| now > start + DROP)
        {
            self.floor = None;
            context.warn(format!("it drives on air, since the planar model cannot drop; {USE_ROLLING}"));
        }
    }
}

fn floor_below(world: &World, robot: usize, drive: Vec3) -> Option<f32> {
    world.drop_below(drive.with_y(world.underside(robot) + ABOVE), DEEPEST_FLOOR)
}
