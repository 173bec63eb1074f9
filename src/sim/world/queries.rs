//! What behaviours and sensors may ask of the world. Solid shapes are where the last tick left them.

use rapier3d::prelude::{Collider, ColliderHandle, ContactPair, QueryFilter, Ray};

use super::World;
use super::bodies::{engine_shape, object_of};
use crate::model::{Shape, Transform};
use crate::sim::math::{Pose, Vec3, part_pose, pose_of};

/// Surfaces closer than this, times the solver's length scale, are touching.
const TOUCHING: f32 = 0.001;

/// Where a ray meets a solid shape.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// `None` for the ground.
    pub object: Option<usize>,
    /// From the ray's origin.
    pub distance: f32,
}

/// One point at which an object touches something.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// What it touches; `None` for the ground.
    pub other: Option<usize>,
    /// In the world.
    pub point: [f32; 3],
    /// The unit direction from the object into the other.
    pub normal: [f32; 3],
    /// Along the normal, averaged over the last tick.
    pub force: f32,
}

impl World {
    /// The first solid shape within `range` along a ray. It passes through the object `from`, its
    /// links and what it carries.
    pub fn ray(&self, origin: [f32; 3], direction: [f32; 3], range: f32, from: Option<usize>) -> Option<Hit> {
        let ray = Ray::new(origin.into(), Vec3::from(direction).try_normalize()?);
        let is_seen = |_, collider: &Collider| match (from, object_of(collider)) {
            (Some(from), Some(object)) => !self.belongs_to(object, from),
            _ => true,
        };
        let (handle, distance) = self.physics.cast_ray(&ray, range, true, QueryFilter::new().predicate(&is_seen))?;
        Some(Hit { object: object_of(&self.physics.colliders[handle]), distance })
    }

    /// The objects that have a solid shape in this volume, in the stream's order.
    pub fn overlapping(&self, shape: Shape, at: &Transform) -> Vec<usize> {
        let shape = engine_shape(shape);
        let found = self.physics.intersect_shape(pose_of(at), &*shape, QueryFilter::new());
        let mut objects: Vec<_> = found.filter_map(|(_, collider)| object_of(collider)).collect();
        objects.sort_unstable();
        objects.dedup();
        objects
    }

    /// Whether a point is in any shape of an object, solid or detection-only.
    pub fn contains(&self, object: usize, point: [f32; 3]) -> bool {
        let point = self.pose(object).inverse_transform_point(point.into());
        self.entities[object].parts.iter().any(|part| part.shape.holds(part_pose(part), point))
    }

    /// Every point at which an object touches something.
    pub fn contacts(&self, object: usize) -> Vec<Contact> {
        let mut contacts = Vec::new();
        for &own in &self.entities[object].colliders {
            self.physics.narrow_phase.contact_pairs_with(own).for_each(|pair| self.touches(own, pair, &mut contacts));
        }
        contacts
    }

    /// Whether an object is `owner`, one of its links, or carried by either.
    pub(crate) fn belongs_to(&self, object: usize, owner: usize) -> bool {
        let mut chain = std::iter::successors(Some(object), |&own| self.carrier(own));
        chain.any(|own| own == owner || self.entities[own].machine == Some(owner))
    }

    /// The height of an object's solid shapes, as it stands now.
    pub(crate) fn height(&self, object: usize) -> f32 {
        let boxes = || self.entities[object].colliders.iter().map(|&own| self.physics.colliders[own].compute_aabb());
        boxes().map(|own| own.maxs.y).fold(f32::MIN, f32::max) - boxes().map(|own| own.mins.y).fold(f32::MAX, f32::min)
    }

    pub(super) fn touches(&self, own: ColliderHandle, pair: &ContactPair, contacts: &mut Vec<Contact>) {
        let colliders = &self.physics.colliders;
        let (Some(first), Some(second)) = (colliders.get(pair.collider1), colliders.get(pair.collider2)) else {
            return;
        };
        let (other, sign) = if pair.collider1 == own { (second, 1.0) } else { (first, -1.0) };
        for manifold in pair.solver_manifolds().iter().filter(|manifold| manifold.data.num_active_contacts() > 0) {
            for contact in &manifold.points {
                // The engine's own distance may be several ticks old.
                let point = first.position() * contact.local_p1;
                let gap = (second.position() * contact.local_p2 - point).dot(manifold.data.normal);
                if contact.data.impulse > 0.0 || gap <= TOUCHING * self.solver.length_scale as f32 {
                    contacts.push(Contact {
                        other: object_of(other),
                        point: point.into(),
                        normal: (manifold.data.normal * sign).into(),
                        force: contact.data.impulse * self.tick_hz as f32,
                    });
                }
            }
        }
    }
}

impl Shape {
    /// Whether this shape, placed at `pose`, has a point inside it.
    pub(crate) fn holds(self, pose: Pose, point: Vec3) -> bool {
        let point = pose.inverse_transform_point(point);
        let is_within = |radius: f32| point.x * point.x + point.z * point.z <= radius * radius;
        match self {
            Self::Sphere { radius } => point.length_squared() <= radius * radius,
            Self::Box { size } => point.abs().cmple(Vec3::from(size) / 2.0).all(),
            Self::Cylinder { radius, height } => point.y.abs() <= height / 2.0 && is_within(radius),
            Self::Cone { radius, height } => {
                point.y.abs() <= height / 2.0 && is_within(radius * (0.5 - point.y / height))
            }
        }
    }
}
