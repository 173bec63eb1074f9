//! What behaviours and sensors may ask of the world. Solid shapes are where the last tick left them.

use rapier3d::parry::query::contact;
use rapier3d::prelude::{Aabb, Collider, ColliderHandle, ContactPair, QueryFilter, Ray};

use super::World;
use super::bodies::{engine_shape, object_of};
use crate::model::{Error, Part, Result, Shape, Transform};
use crate::sim::math::{Pose, Vec2, Vec3, Vec3Swizzles, part_pose, pose_of};

/// Surfaces closer than this, times the solver's length scale, are touching.
const TOUCHING: f32 = 0.001;
/// Up to this many, trying each shape beats searching the tree.
const FEW_SHAPES: usize = 8;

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
        let collider = |leaf| self.physics.colliders.get_unknown_gen(leaf).map(|(collider, _)| collider);
        let (leaf, distance) = self.physics.query_pipeline().bvh.cast_ray(&ray, range, |leaf, nearest| {
            let is_own = |collider| from.is_some_and(|from| self.is_shape_of(collider, from));
            cast(collider(leaf).filter(|&collider| !is_own(collider))?, &ray, nearest)
        })?;
        Some(Hit { object: object_of(collider(leaf)?), distance })
    }

    /// The distances that [`Self::ray`] finds along several directions from one origin. A level fan often
    /// passes over all but a few shapes, and trying those in turn is quicker than a search for each ray.
    pub(crate) fn fan(&self, origin: Vec3, directions: &[Vec3], range: f32, from: usize) -> Vec<Option<f32>> {
        let ends = directions.iter().map(|direction| origin + *direction * range);
        let bounds = ends.fold(Aabb::new(origin, origin), |own, end| Aabb::new(own.mins.min(end), own.maxs.max(end)));
        let near = self.physics.intersect_aabb_conservative(bounds, QueryFilter::new()).map(|(_, collider)| collider);
        let others = near.filter(|collider| !self.is_shape_of(collider, from));
        let shapes: Vec<_> = others.take(FEW_SHAPES + 1).collect();
        let distance = |direction: &Vec3| {
            if shapes.len() > FEW_SHAPES {
                return Some(self.ray(origin.into(), (*direction).into(), range, Some(from))?.distance);
            }
            let ray = Ray::new(origin, direction.try_normalize()?);
            let nearest = shapes.iter().fold(range, |nearest, shape| cast(shape, &ray, nearest).unwrap_or(nearest));
            (nearest < range).then_some(nearest)
        };
        directions.iter().map(distance).collect()
    }

    /// The objects with a solid shape whose origin is in this volume, in the stream's order.
    pub(crate) fn standing_in(&self, shape: Shape, pose: Pose) -> Vec<usize> {
        let near =
            self.physics.intersect_aabb_conservative(engine_shape(shape).compute_aabb(&pose), QueryFilter::new());
        let mut objects = objects_of(near);
        objects.retain(|&object| shape.holds(pose, self.transforms[object].position.into()));
        objects
    }

    /// The objects that have a solid shape in this volume, in the stream's order.
    pub fn overlapping(&self, shape: Shape, at: &Transform) -> Vec<usize> {
        objects_of(self.physics.intersect_shape(pose_of(at), &*engine_shape(shape), QueryFilter::new()))
    }

    /// Whether a point is in any shape of an object, solid or detection-only.
    pub fn contains(&self, object: usize, point: [f32; 3]) -> bool {
        let point = self.pose(object).inverse_transform_point(point.into());
        // An exact mesh has no inside, so the box around it counts.
        let is_in_hull = |part: &Part| {
            part.mesh.is_none()
                || !self.solid(part).is_convex()
                || self.solid(part).contains_point(&part_pose(part), point)
        };
        self.entities[object].parts.iter().any(|part| part.shape.holds(part_pose(part), point) && is_in_hull(part))
    }

    /// The object with this name, which must have a shape for anything to be in it.
    pub(crate) fn find_zone(&self, name: &str) -> Result<usize> {
        let zone = self.find(name)?;
        if self.entity(zone).parts.is_empty() {
            return Err(Error::new(format!("{name} has no shape, so nothing can be in it")));
        }
        Ok(zone)
    }

    /// Whether an object's origin is in a shape of `zone`.
    pub(crate) fn is_in_zone(&self, object: usize, zone: usize) -> bool {
        self.contains(zone, self.transforms[object].position)
    }

    /// Every point at which an object touches something.
    pub fn contacts(&self, object: usize) -> Vec<Contact> {
        let mut contacts = Vec::new();
        for &own in &self.entities[object].colliders {
            self.physics.narrow_phase.contact_pairs_with(own).for_each(|pair| self.touches(own, pair, &mut contacts));
        }
        contacts
    }

    /// The objects that one touches, by their shapes alone: before the first tick there are no contacts.
    pub(crate) fn touching(&self, object: usize) -> Vec<usize> {
        let margin = TOUCHING * self.solver.length_scale as f32;
        let touched = self.entities[object].colliders.iter().flat_map(|&handle| {
            let own = &self.physics.colliders[handle];
            let near = self.physics.intersect_aabb_conservative(own.compute_collision_aabb(margin), QueryFilter::new());
            near.filter(move |(_, other)| {
                matches!(contact(own.position(), own.shape(), other.position(), other.shape(), margin), Ok(Some(_)))
            })
        });
        objects_of(touched)
    }

    /// Whether an object is `owner`, one of its links, or carried by either.
    pub(crate) fn belongs_to(&self, object: usize, owner: usize) -> bool {
        let mut chain = std::iter::successors(Some(object), |&own| self.carrier(own));
        chain.any(|own| own == owner || self.entities[own].machine == Some(owner))
    }

    fn is_shape_of(&self, collider: &Collider, owner: usize) -> bool {
        object_of(collider).is_some_and(|object| self.belongs_to(object, owner))
    }

    /// The height of an object's solid shapes, as it stands now.
    pub(crate) fn height(&self, object: usize) -> f32 {
        let tops = self.entities[object].colliders.iter().map(|&own| self.physics.colliders[own].compute_aabb().maxs.y);
        tops.fold(f32::MIN, f32::max) - self.underside(object)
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

fn objects_of<'a>(found: impl Iterator<Item = (ColliderHandle, &'a Collider)>) -> Vec<usize> {
    let mut objects: Vec<_> = found.filter_map(|(_, collider)| object_of(collider)).collect();
    objects.sort_unstable();
    objects.dedup();
    objects
}

/// The distance to a collider along a ray. The engine finds a cylinder by iteration, which is slower
/// and less exact than this closed form, and robots' worlds are full of them.
fn cast(collider: &Collider, ray: &Ray, range: f32) -> Option<f32> {
    let Some(cylinder) = collider.shape().as_cylinder() else {
        return collider.shape().cast_ray(collider.position(), ray, range, true);
    };
    /// The stretch of the ray that is within `half` of an axis or a plane, given its part across it.
    fn within(origin: Vec2, direction: Vec2, half: f32) -> Option<(f32, f32)> {
        let rate = direction.length_squared();
        if rate < 1e-12 {
            return (origin.length() <= half).then_some((0.0, f32::INFINITY));
        }
        let closest = -origin.dot(direction) / rate;
        let room = half * half - (origin + direction * closest).length_squared();
        (room >= 0.0).then(|| (room / rate).sqrt()).map(|reach| (closest - reach, closest + reach))
    }
    let Ray { origin, dir } = ray.inverse_transform_by(collider.position());
    let side = within(origin.xz(), dir.xz(), cylinder.radius)?;
    let ends = within(Vec2::X * origin.y, Vec2::X * dir.y, cylinder.half_height)?;
    Some(side.0.max(ends.0).max(0.0)).filter(|&entry| entry <= side.1.min(ends.1).min(range))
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
