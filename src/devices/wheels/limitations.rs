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
/// An overlap deeper than this is no longer the give of a contact.
const PINCH: f32 = 0.003;
const USE_ROLLING: &str = "give its drive \"model\": \"rolling\"";

/// Each field is cleared once its warning is given.
pub struct Limitations {
    watches_steps: bool,
    /// How far below the robot its floor was at the start. A robot may have none at all.
    floor: Option<f32>,
    /// The deepest overlap so far, for motors without a limit on their force.
    pinch: Option<f32>,
}

impl Limitations {
    pub fn new(has_force_limit: bool) -> Self {
        Self { watches_steps: true, floor: None, pinch: (!has_force_limit).then_some(0.0) }
    }

    /// Call it after each tick's physics.
    pub fn watch(&mut self, context: &mut Context<'_>) {
        self.watch_pinch(context);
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

    fn watch_pinch(&mut self, context: &mut Context<'_>) {
        let Some(before) = self.pinch else { return };
        let world = &*context.world;
        let Some(overlap) = world.deepest_overlap_near(context.robot) else { return };
        self.pinch = Some(overlap.depth);
        // It waits for the overlap to stop growing, so as to give its whole depth.
        if before > PINCH && overlap.depth <= before * 1.01 {
            self.pinch = None;
            let (object, other) =
                (world.name(overlap.object), overlap.other.map_or("the ground", |own| world.name(own)));
            context.warn(format!(
                "it presses {object} {:.0} mm into {other}, since nothing limits its force; give its motors a max_force",
                before * 1000.0
            ));
        }
    }
}

fn floor_below(world: &World, robot: usize, drive: Vec3) -> Option<f32> {
    world.drop_below(drive.with_y(world.underside(robot) + ABOVE), DEEPEST_FLOOR)
}
