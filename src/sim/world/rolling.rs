//! What a robot on sprung wheels needs of the world: its own inertia, and the surfaces near its hubs.

use std::ops::{Add, Mul, Sub};

use rapier3d::prelude::{Aabb, ActiveHooks, QueryFilter};

use super::World;
use super::bodies::object_of;
use crate::sim::math::{Bounds, Mat3, Pose, Vec3, part_pose};

/// Of a centre of mass, and about it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Velocity {
    pub linear: Vec3,
    pub angular: Vec3,
}

/// A dynamic object with all that it carries itself, in the world.
pub(crate) struct FreeBody {
    pub mass: f32,
    pub inverse_inertia: Mat3,
    /// Of mass.
    pub center: Vec3,
    pub velocity: Velocity,
}

/// The point of a solid shape that is nearest to a hub.
#[derive(Clone, Copy)]
pub(crate) struct Surface {
    /// `None` for the ground.
    pub object: Option<usize>,
    pub point: Vec3,
    /// Out of the shape.
    pub normal: Vec3,
    /// Negative inside it.
    pub distance: f32,
    pub friction: f32,
    pub velocity: Vec3,
}

impl World {
    /// Has an object's contacts found anew on each tick, which the engine does for any shape with a hook. Otherwise
    /// it keeps them over small moves, and the side of a low step stays a wall once the robot is above it.
    pub(crate) fn refresh_contacts(&mut self, object: usize) {
        for &handle in &self.entities[object].colliders {
            let collider = &mut self.physics.colliders[handle];
            collider.set_active_hooks(collider.active_hooks() | ActiveHooks::FILTER_CONTACT_PAIRS);
        }
    }

    pub(crate) fn free_body(&self, object: usize) -> FreeBody {
        let body = self.body(object).expect("a dynamic object has a solid shape");
        let own = &body.mass_properties().local_mprops;
        let axes = Mat3::from_quat(*body.rotation() * own.principal_inertia_local_frame);
        FreeBody {
            mass: body.mass(),
            inverse_inertia: axes * Mat3::from_diagonal(own.inv_principal_inertia) * axes.transpose(),
            center: *body.position() * own.local_com,
            velocity: Velocity { linear: body.linvel(), angular: body.angvel() },
        }
    }

    /// The mass of a robot, its links and all that they carry.
    pub(crate) fn whole_mass(&self, robot: usize) -> f32 {
        let members = std::iter::once(&robot).chain(&self.entities[robot].links);
        members.filter_map(|&member| self.body(member)).map(|body| body.mass()).sum()
    }

    /// The box around an object's solid shapes, along the axes of a frame on it.
    pub(crate) fn bounds_from(&self, object: usize, frame: Pose) -> Bounds {
        let mut bounds = Bounds { min: Vec3::MAX, max: Vec3::MIN };
        for part in self.entities[object].parts.iter().filter(|part| !part.detection_only) {
            let own = self.solid(part).compute_aabb(&frame.inv_mul(&part_pose(part)));
            bounds = Bounds { min: bounds.min.min(own.mins), max: bounds.max.max(own.maxs) };
        }
        bounds
    }

    /// Each surface within `reach` of a hub, with that hub's index, in their order. The robot's own are left out.
    pub(crate) fn surfaces_near(&self, hubs: &[Vec3], reach: f32, robot: usize) -> Vec<(usize, Surface)> {
        let around = Aabb::from_points(hubs.iter().flat_map(|&hub| [hub - reach, hub + reach]));
        let (mass, mut found) = (self.body(robot).map_or(0.0, |body| body.mass()), Vec::new());
        for (_, collider) in self.physics.intersect_aabb_conservative(around, QueryFilter::new()) {
            let object = object_of(collider);
            if object.is_some_and(|object| self.belongs_to(object, robot)) {
                continue;
            }
            // A light object moves as the wheel kicks it. Answering that motion would make both shake.
            let body = collider.parent().map(|own| &self.physics.bodies[own]);
            let carrier = body.filter(|body| !body.is_dynamic() || body.mass() >= mass);
            for (index, &hub) in hubs.iter().enumerate() {
                let nearest = collider.shape().project_point(collider.position(), hub, false);
                let (outward, side) = (hub - nearest.point, if nearest.is_inside { -1.0 } else { 1.0 });
                let (point, distance) = (nearest.point, outward.length() * side);
                if distance.abs() <= reach
                    && let Some(normal) = (outward * side).try_normalize()
                {
                    let velocity = carrier.map_or(Vec3::ZERO, |body| body.velocity_at_point(point));
                    let friction = collider.friction();
                    found.push((index, Surface { object, point, normal, distance, friction, velocity }));
                }
            }
        }
        found.sort_by_key(|(hub, surface)| (*hub, surface.object));
        found
    }

    /// Pushes an object, or what carries it, at a point for this tick. It does nothing to one that is not dynamic.
    pub(crate) fn push_at(&mut self, object: usize, force: Vec3, point: Vec3) {
        if let Some(handle) = self.entities[self.root(object)].body
            && self.physics.bodies[handle].is_dynamic()
        {
            self.physics.bodies[handle].add_force_at_point(force, point, true);
            self.forced.push(handle);
        }
    }

    /// The velocity of a point that is fixed to an object, and its spin; none unless the physics moves it.
    pub(crate) fn motion_at(&self, object: usize, point: Vec3) -> Option<Velocity> {
        let body = self.body(self.root(object)).filter(|body| body.is_dynamic())?;
        Some(Velocity { linear: body.velocity_at_point(point), angular: body.angvel() })
    }
}

impl Add for Velocity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl Sub for Velocity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { linear: self.linear - other.linear, angular: self.angular - other.angular }
    }
}

impl Mul<f32> for Velocity {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}
