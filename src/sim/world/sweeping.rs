//! Keeps a fast body from passing through a thin one that can move.
//!
//! The engine sweeps a fast body against fixed shapes only. Against the others it relies on contacts found a little
//! ahead, and against a planar robot not even on those. So a body that is about to sink deep into one is told, for
//! that tick alone, to look as far ahead as it travels.

use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::{Collider, PhysicsWorld, QueryFilter, RigidBody, RigidBodyHandle};

use super::{Entity, World};
use crate::scenario::Motion;

impl World {
    /// Returns the bodies that look ahead, for [`Self::stop_looking_ahead`] after the step.
    pub(super) fn look_ahead(&mut self) -> Vec<RigidBodyHandle> {
        let (dt_s, mut looking) = (self.dt_s() as f32, Vec::new());
        for &object in &self.moving {
            let Entity { motion: Motion::Dynamic, hold: None, body: Some(handle), inner_radius, .. } =
                self.entities[object]
            else {
                continue;
            };
            let (body, deep) = (&self.physics.bodies[handle], inner_radius / 2.0);
            if body.linvel().length_squared() * dt_s * dt_s > deep * deep
                && body.soft_ccd_prediction() == 0.0
                && body.colliders().iter().any(|&own| self.would_sink(handle, &self.physics.colliders[own]))
            {
                looking.push(handle);
            }
        }
        let PhysicsWorld { bodies, colliders, broad_phase, integration_parameters: settings, .. } = &mut self.physics;
        for &handle in &looking {
            let travel = bodies[handle].linvel().length() * dt_s;
            bodies[handle].set_soft_ccd_prediction(2.0 * travel);
            for &own in bodies[handle].colliders() {
                broad_phase.set_aabb(settings, own, colliders[own].compute_broad_phase_aabb(settings, bodies));
            }
        }
        looking
    }

    pub(super) fn stop_looking_ahead(&mut self, looking: Vec<RigidBodyHandle>) {
        for handle in looking {
            self.physics.bodies[handle].set_soft_ccd_prediction(0.0);
        }
    }

    /// Whether a shape would end this tick deep in a movable body, with no contact to stop it.
    fn would_sink(&self, handle: RigidBodyHandle, shape: &Collider) -> bool {
        let (physics, dt_s) = (&self.physics, self.dt_s() as f32);
        let velocity = physics.bodies[handle].linvel();
        let is_joined = |other| physics.impulse_joints.joints_between(handle, other).next().is_some();
        let can_meet = |_, other: &Collider| !other.parent().is_some_and(is_joined);
        let movable = QueryFilter::exclude_fixed().exclude_rigid_body(handle).predicate(&can_meet);
        let options =
            ShapeCastOptions { stop_at_penetration: false, ..ShapeCastOptions::with_max_time_of_impact(dt_s) };
        let Some((other, hit)) = physics.cast_shape(shape.position(), velocity, shape.shape(), options, movable) else {
            return false;
        };
        let Some(other): Option<&RigidBody> = physics.colliders[other].parent().map(|own| &physics.bodies[own]) else {
            return false;
        };
        let gap = -velocity.dot(hit.normal1) * hit.time_of_impact;
        let closing = (other.velocity_at_point(hit.witness1) - velocity).dot(hit.normal1) * dt_s;
        let is_foreseen =
            other.soft_ccd_prediction() == 0.0 && gap < physics.integration_parameters.prediction_distance();
        !is_foreseen && closing - gap > shape.shape().ccd_thickness() / 2.0
    }
}
