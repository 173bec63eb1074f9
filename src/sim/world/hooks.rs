//! Which contacts get more care than the engine gives them. It finds those of a shape with a hook anew on each tick.

use rapier3d::prelude::{ActiveHooks, ColliderHandle, ContactModificationContext, PhysicsHooks, PhysicsWorld};

use super::machines::Belts;
use super::{Entity, World, round};
use crate::scenario::Motion;
use crate::sim::math::Vec3;

/// The engine looks again only after a move as long as its foresight. A body that goes this far in a tick would then
/// be too deep already. One that goes farther than the foresight is looked at on each tick anyway.
const FAST_TRAVEL: f32 = 0.002;
/// On a shape that is no belt, it asks for [`round::correct`].
pub(super) const CORRECT: ActiveHooks = ActiveHooks::MODIFY_SOLVER_CONTACTS;

pub(super) struct Hooks<'a> {
    pub belts: &'a Belts,
    pub tick: u64,
}

impl PhysicsHooks for Hooks<'_> {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        let asks =
            |own: ColliderHandle| context.colliders[own].active_hooks().contains(CORRECT) && !self.belts.has(own);
        if asks(context.collider1) || asks(context.collider2) {
            round::correct(context, self.tick);
        }
        self.belts.slide(context);
    }
}

impl World {
    /// Gives a hook to each loose shape that is fast, or has lain on a round side. The rest cost nothing.
    pub(super) fn choose_hooks(&mut self) {
        let squared_speed = |travel: f32| travel * travel * (self.tick_hz * self.tick_hz) as f32;
        let fast = squared_speed(FAST_TRAVEL)..squared_speed(self.physics.integration_parameters.prediction_distance());
        let PhysicsWorld { islands, bodies, colliders, .. } = &mut self.physics;
        for body in islands.active_bodies().map(|handle| &bodies[handle]) {
            let Entity { motion: Motion::Dynamic, machine: None, .. } = self.entities[body.user_data as usize] else {
                continue;
            };
            let is_fast = fast.contains(&body.linvel().length_squared());
            for &handle in body.colliders() {
                let collider = &colliders[handle];
                let mut hooks = collider.active_hooks();
                hooks.set(ActiveHooks::FILTER_CONTACT_PAIRS, is_fast);
                if round::side_toward(collider, Vec3::NEG_Y).is_some() {
                    hooks |= CORRECT;
                }
                if hooks != collider.active_hooks() {
                    colliders[handle].set_active_hooks(hooks);
                }
            }
        }
    }
}
