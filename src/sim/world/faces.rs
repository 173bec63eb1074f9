//! Finds the contacts of a shape that is wholly over a flat face as on a plane, in closed form.
//!
//! The engine searches by iteration. In 32-bit floats that goes wrong now and then, and a can that rolls over a table
//! is thrown in the air.

use rapier3d::parry::query::details::{
    NormalConstraints, contact_manifold_halfspace_pfm, contact_manifolds_trimesh_shape_shapes,
};
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance, ShapeIntersection,
    Unsupported,
};
use rapier3d::parry::shape::{HalfSpace, PolygonalFeature, Shape, Triangle, TypedShape};
use rapier3d::prelude::{ContactData, ContactManifold, ContactManifoldData};

use super::round::ON_SIDE;
use crate::sim::math::{Pose, Vec3, Vec3Swizzles};

/// The search is exact enough for a cylinder that stands on a box, unless the box is this many times as wide.
const VAST: f32 = 64.0;

/// The engine's own queries, but for that.
pub struct Faces;

/// The normal and the centre of the face of `flat` that `other`, at `pose` in its frame, is wholly over.
fn face_under(flat: &dyn Shape, other: &dyn Shape, pose: &Pose) -> Option<(Vec3, Vec3)> {
    let center = pose.translation;
    let corner = || {
        let bounds = other.compute_aabb(pose);
        bounds.mins.abs().max(bounds.maxs.abs())
    };
    let (radius, half_height, side) = match flat.as_typed_shape() {
        // Two boxes have a closed form of their own.
        TypedShape::Cuboid(cuboid) if other.as_cuboid().is_none() => {
            let half = cuboid.half_extents;
            let axis = (center.abs() - half).max_position();
            let normal = Vec3::AXES[axis] * center[axis].signum();
            let is_standing = other.as_cylinder().is_some_and(|own| {
                (pose.rotation * Vec3::Y)[axis].abs() >= ON_SIDE && half.max_element() < VAST * own.radius
            });
            let is_over = || (0..3).all(|own| own == axis || corner()[own] <= half[own]);
            return (!is_standing && center[axis].abs() > half[axis] && is_over()).then_some((normal, normal * half));
        }
        TypedShape::Cylinder(cylinder) => (cylinder.radius, cylinder.half_height, center.y.signum()),
        TypedShape::Cone(cone) => (cone.radius, cone.half_height, -1.0),
        _ => return None,
    };
    let is_over = center.y * side > half_height && corner().xz().length() <= radius;
    is_over.then_some((Vec3::Y * side, Vec3::Y * side * half_height))
}

/// The contacts with a mesh's triangle of a shape that is on one side of its plane. None if an edge may come first.
fn on_triangle(
    triangle: &Triangle,
    other: &dyn Shape,
    pose: &Pose,
    reach: f32,
    is_second: bool,
) -> Option<ContactManifold> {
    /// A shape that is no farther than this from the plane rests on it.
    const RESTING: f32 = 0.001;
    let (features, _) = other.as_polygonal_feature_map().filter(|_| other.as_cuboid().is_none())?;
    let normal = triangle.normal()?;
    let normal = normal * normal.dot(pose.translation - triangle.a).signum();
    let toward = pose.rotation.inverse() * -normal;
    let gap = (*pose * features.local_support_point(toward) - triangle.a).dot(normal);
    if gap < -RESTING {
        return None;
    }
    let (mut found, mut feature) = (ContactManifold::new(), PolygonalFeature::default());
    (found.local_n1, found.local_n2) = if is_second { (toward, normal) } else { (normal, toward) };
    if gap <= reach {
        features.local_support_feature(toward, &mut feature);
        PolygonalFeature::contacts(
            pose,
            &pose.inverse(),
            normal,
            toward,
            &(*triangle).into(),
            &feature,
            &mut found,
            is_second,
        );
    }
    (gap < RESTING || gap > reach || !found.points.is_empty()).then_some(found)
}

macro_rules! as_usual {
    ($($method:ident($($name:ident: $type:ty),*) -> $result:ty;)*) => {$(
        fn $method(&self, $($name: $type),*) -> Result<$result, Unsupported> {
            DefaultQueryDispatcher.$method($($name),*)
        }
    )*};
}

impl QueryDispatcher for Faces {
    as_usual! {
        intersection_test(pose: &Pose, one: &dyn Shape, other: &dyn Shape) -> ShapeIntersection;
        distance(pose: &Pose, one: &dyn Shape, other: &dyn Shape) -> ShapeDistance;
        contact(pose: &Pose, one: &dyn Shape, other: &dyn Shape, reach: f32) -> Option<Contact>;
        closest_points(pose: &Pose, one: &dyn Shape, other: &dyn Shape, reach: f32) -> ClosestPoints;
        cast_shapes(pose: &Pose, velocity: Vec3, one: &dyn Shape, other: &dyn Shape, options: ShapeCastOptions)
            -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(
            motion: &NonlinearRigidMotion, one: &dyn Shape, other_motion: &NonlinearRigidMotion, other: &dyn Shape,
            start_s: f32, end_s: f32, stops_inside: bool
        ) -> Option<ShapeCastHit>;
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Faces {
    fn contact_manifold_convex_convex(
        &self,
        pose: &Pose,
        one: &dyn Shape,
        other: &dyn Shape,
        normals: Option<&dyn NormalConstraints>,
        other_normals: Option<&dyn NormalConstraints>,
        reach: f32,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        let found = match (one.as_triangle(), other.as_triangle()) {
            (Some(triangle), _) => on_triangle(triangle, other, pose, reach, false),
            (_, Some(triangle)) => on_triangle(triangle, one, &pose.inverse(), reach, true),
            _ => None,
        };
        let Some(mut found) = found else {
            return DefaultQueryDispatcher.contact_manifold_convex_convex(
                pose,
                one,
                other,
                normals,
                other_normals,
                reach,
                manifold,
            );
        };
        found.match_contacts(&manifold.points);
        (manifold.points, manifold.local_n1, manifold.local_n2) = (found.points, found.local_n1, found.local_n2);
        Ok(())
    }

    fn contact_manifolds(
        &self,
        pose: &Pose,
        one: &dyn Shape,
        other: &dyn Shape,
        reach: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        if one.as_trimesh().is_some() != other.as_trimesh().is_some() {
            contact_manifolds_trimesh_shape_shapes(self, pose, one, other, reach, manifolds, workspace);
            return Ok(());
        }
        for (flat, other, is_second) in [(one, other, false), (other, one, true)] {
            let Some((features, border)) = other.as_polygonal_feature_map() else { continue };
            let pose = if is_second { pose.inverse() } else { *pose };
            let Some((normal, center)) = face_under(flat, other, &pose) else { continue };
            manifolds.resize_with(1, ContactManifold::new);
            let (plane, from_face) =
                (HalfSpace::new(normal), Pose::from_parts(pose.translation - center, pose.rotation));
            contact_manifold_halfspace_pfm(&from_face, &plane, features, border, reach, &mut manifolds[0], is_second);
            for point in &mut manifolds[0].points {
                *if is_second { &mut point.local_p2 } else { &mut point.local_p1 } += center;
            }
            return Ok(());
        }
        DefaultQueryDispatcher.contact_manifolds(pose, one, other, reach, manifolds, workspace)
    }
}
