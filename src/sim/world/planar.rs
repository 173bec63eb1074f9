//! Planar robots: bodies that keep level, and pass over their floor without touching it.

use rapier3d::prelude::{Collider, Group, InteractionGroups, QueryFilter, Ray};

use super::World;
use super::bodies::object_of;
use crate::model::limits::FLOOR_LEVELS;
use crate::model::{Error, Result};
use crate::scenario::Motion;
use crate::sim::math::Vec3;

/// A fixed shape is floor if it rises no higher than this above a robot's underside.
const FLOOR_MARGIN: f32 = 0.001;
/// An edge up to this high is a step that wheels might climb, and not a wall.
const HIGHEST_STEP: f32 = 0.02;

/// A wheeled robot with all that it carries, in the world.
pub(crate) struct Planar {
    pub mass: f32,
    /// About the vertical through `center`.
    pub inertia: f32,
    /// Of mass.
    pub center: Vec3,
    pub velocity: Vec3,
    /// In radians per second, to the right.
    pub turn_rate: f32,
}

impl World {
    /// Keeps a robot upright and at its height. Call it once every fixed object is added.
    pub(crate) fn keep_level(&mut self, robot: usize, max_speed: f64) -> Result<()> {
        let handle = self.body_of(robot);
        let body = &mut self.physics.bodies[handle];
        body.set_enabled_translations(true, false, true, true);
        body.set_enabled_rotations(false, true, false, true);
        body.enable_gyroscopic_forces(false);
        // It finds contacts a tick's travel ahead, so that no wall is too thin to stop it.
        body.set_soft_ccd_prediction((max_speed / self.tick_hz) as f32);

        let reach = self.underside(robot) + FLOOR_MARGIN;
        let entities = &self.entities;
        let floor_top = |collider: &Collider| match object_of(collider) {
            None => Some(f32::MIN),
            Some(object) if entities[object].motion == Motion::Fixed => {
                Some(collider.compute_aabb().maxs.y).filter(|&top| top <= reach)
            }
            Some(_) => None,
        };
        // Robots whose highest floor is the same have the same floors, and share a group.
        let highest = self.physics.colliders.iter().filter_map(|(_, own)| floor_top(own)).fold(f32::MIN, f32::max);
        let level = self.floor_levels.iter().position(|&own| own == highest).unwrap_or(self.floor_levels.len());
        if level == FLOOR_LEVELS {
            let error = Error::new(format!("planar robots stand at more heights than the limit of {FLOOR_LEVELS}"));
            return Err(error.at("model").with_help("give some of them \"model\": \"rolling\""));
        } else if level == self.floor_levels.len() {
            self.floor_levels.push(highest);
        }
        let group = Group::from_bits_retain(1 << level);
        for (_, collider) in self.physics.colliders.iter_mut() {
            if collider.parent() == Some(handle) {
                collider.set_collision_groups(InteractionGroups::all().with_memberships(group));
            } else if floor_top(collider).is_some() {
                let groups = collider.collision_groups();
                collider.set_collision_groups(groups.with_filter(groups.filter - group));
            }
        }
        Ok(())
    }

    pub(crate) fn planar(&self, robot: usize) -> Planar {
        let body = self.body(robot).expect("a wheeled robot has a solid shape");
        let own = &body.mass_properties().local_mprops;
        let up = body.rotation().inverse() * Vec3::Y;
        Planar {
            mass: body.mass(),
            inertia: up.dot(own.reconstruct_inertia_matrix() * up),
            center: body.center_of_mass(),
            velocity: body.linvel(),
            turn_rate: body.angvel().y,
        }
    }

    /// The height of the lowest point of an object's solid shapes.
    pub(crate) fn underside(&self, object: usize) -> f32 {
        let colliders = self.entities[object].colliders.iter();
        colliders.map(|&own| self.physics.colliders[own].compute_aabb().mins.y).fold(f32::MAX, f32::min)
    }

    /// How far below a point the nearest fixed surface is, if there is one within `range`.
    pub(crate) fn drop_below(&self, point: Vec3, range: f32) -> Option<f32> {
        let hit = self.physics.cast_ray(&Ray::new(point, Vec3::NEG_Y), range, true, QueryFilter::only_fixed());
        hit.map(|(_, distance)| distance)
    }

    /// A fixed ramp or low step that a level robot is up against.
    pub(crate) fn step_in_the_way(&self, robot: usize) -> Option<usize> {
        /// Far enough past the edge to be above the obstacle.
        const INSIDE: f32 = 0.002;
        for contact in self.contacts(robot) {
            let Some(other) = contact.other.filter(|&other| self.entities[other].motion == Motion::Fixed) else {
                continue;
            };
            let normal = Vec3::from(contact.normal);
            let above = (Vec3::from(contact.point) + normal * INSIDE).with_y(self.underside(robot) + HIGHEST_STEP);
            let is_low = self.drop_below(above, HIGHEST_STEP).is_some_and(|drop| drop > 0.0);
            if contact.force > 0.0 && (is_low || normal.y < -0.5) {
                return Some(other);
            }
        }
        None
    }
}
