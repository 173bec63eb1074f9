//! Where a ray enters the unit form of each shape.

use rapier3d::parry::query::{Ray, RayCast};
use rapier3d::parry::shape::TriMesh;

use super::super::placement::{Vector, dot};
use crate::model::{Mesh, Shape};

pub struct Hit {
    /// In lengths of the ray's direction; negative behind its origin.
    pub depth: f32,
    /// Outwards, of any length.
    pub normal: Vector,
}

/// A mesh, sorted for rays.
pub struct Triangles(TriMesh);

impl Triangles {
    pub fn new(mesh: &Mesh) -> Self {
        let vertices = mesh.vertices().iter().map(|&vertex| vertex.into()).collect();
        Self(TriMesh::new(vertices, mesh.triangles().to_vec()).expect("a mesh has a triangle"))
    }

    /// The first triangle ahead, from either side.
    pub fn meet(&self, origin: Vector, direction: Vector) -> Option<Hit> {
        let ray = Ray::new(origin.into(), direction.into());
        let hit = self.0.cast_local_ray_and_get_normal(&ray, f32::MAX, false)?;
        Some(Hit { depth: hit.time_of_impact, normal: (hit.normal * -hit.normal.dot(ray.dir).signum()).into() })
    }
}

pub fn enter(shape: Shape, origin: Vector, direction: Vector) -> Option<Hit> {
    let at = |depth: f32| -> Vector { std::array::from_fn(|i| origin[i] + depth * direction[i]) };
    // Solving from the point nearest the centre keeps a small, distant shape precise.
    let nearest = || -dot(origin, direction) / dot(direction, direction);
    match shape {
        Shape::Box { .. } => enter_cube(origin, direction),
        Shape::Sphere { .. } => {
            let (shift, start) = (nearest(), at(nearest()));
            let depth =
                shift + entering_root(dot(direction, direction), dot(start, direction), dot(start, start) - 1.0)?;
            Some(Hit { depth, normal: at(depth) })
        }
        Shape::Cylinder { .. } | Shape::Cone { .. } => {
            // The radius at height y is `middle + slope * y`.
            let (middle, slope) = if matches!(shape, Shape::Cone { .. }) { (0.5, -0.5) } else { (1.0, 0.0) };
            let side = || {
                let (shift, [x, y, z], [dx, dy, dz]) = (nearest(), at(nearest()), direction);
                let (radius, growth) = (middle + slope * y, slope * dy);
                let a = dx * dx + dz * dz - growth * growth;
                let depth =
                    shift + entering_root(a, x * dx + z * dz - radius * growth, x * x + z * z - radius * radius)?;
                let [x, y, z] = at(depth);
                (y.abs() <= 1.0).then_some(Hit { depth, normal: [x, -slope * (middle + slope * y), z] })
            };
            let cap = || {
                let y = if direction[1] > 0.0 { -1.0 } else { 1.0 };
                let depth = (y - origin[1]) / direction[1];
                let ([x, _, z], radius) = (at(depth), middle + slope * y);
                (x * x + z * z <= radius * radius).then_some(Hit { depth, normal: [0.0, y, 0.0] })
            };
            cap().or_else(side)
        }
    }
}

/// The root at which `a t² + 2 half_b t + c` turns negative.
fn entering_root(a: f32, half_b: f32, c: f32) -> Option<f32> {
    let discriminant = half_b * half_b - a * c;
    if discriminant < 0.0 {
        return None;
    }
    // Two forms of one root: each avoids subtracting nearly equal numbers.
    let root = discriminant.sqrt();
    Some(if half_b < 0.0 { c / (root - half_b) } else { -(half_b + root) / a })
}

fn enter_cube(origin: Vector, direction: Vector) -> Option<Hit> {
    let (mut entry, mut exit, mut face) = (f32::NEG_INFINITY, f32::INFINITY, 0);
    for axis in 0..3 {
        let side = direction[axis].signum();
        let near = (-side - origin[axis]) / direction[axis];
        if near > entry {
            (entry, face) = (near, axis);
        }
        exit = exit.min((side - origin[axis]) / direction[axis]);
    }
    let normal = std::array::from_fn(|axis| if axis == face { -direction[axis].signum() } else { 0.0 });
    (entry <= exit).then_some(Hit { depth: entry, normal })
}
