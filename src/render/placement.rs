//! Where a shape stands: a map from its unit form, which fills the cube from -1 to 1, to the world.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

use super::look::Piece;
use crate::model::{Shape, Transform};

pub type Vector = [f32; 3];

/// The lengths of the box around a shape.
pub fn size_of(shape: Shape) -> Vector {
    match shape {
        Shape::Box { size } => size,
        Shape::Sphere { radius } => [2.0 * radius; 3],
        Shape::Cylinder { radius, height } | Shape::Cone { radius, height } => [2.0 * radius, height, 2.0 * radius],
    }
}

pub fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// An affine map, in plain arithmetic whose order is fixed here: camera images reach a digest.
#[derive(Debug, Clone, Copy)]
pub struct Placement {
    /// Where X, Y and Z go.
    pub axes: [Vector; 3],
    pub origin: Vector,
}

impl Placement {
    pub fn new(transform: &Transform) -> Self {
        let [x, y, z, w] = transform.rotation;
        let turned = [
            [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + z * w), 2.0 * (x * z - y * w)],
            [2.0 * (x * y - z * w), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + x * w)],
            [2.0 * (x * z + y * w), 2.0 * (y * z - x * w), 1.0 - 2.0 * (x * x + y * y)],
        ];
        let axes = std::array::from_fn(|axis| turned[axis].map(|value| value * transform.scale[axis]));
        Self { axes, origin: transform.position }
    }

    /// Places a piece's unit form in its object's frame.
    pub fn of_piece(piece: &Piece) -> Self {
        let scale = size_of(piece.shape).map(|length| length / 2.0);
        Self::new(&Transform { position: piece.position, rotation: piece.rotation, scale })
    }

    pub fn direction(&self, direction: Vector) -> Vector {
        std::array::from_fn(|i| dot(self.axes.map(|axis| axis[i]), direction))
    }

    pub fn point(&self, point: Vector) -> Vector {
        let moved = self.direction(point);
        std::array::from_fn(|i| moved[i] + self.origin[i])
    }

    /// `inner` first, then this.
    pub fn after(&self, inner: &Self) -> Self {
        Self { axes: inner.axes.map(|axis| self.direction(axis)), origin: self.point(inner.origin) }
    }

    /// `None` for a flattened or non-finite placement.
    pub fn inverse(&self) -> Option<Self> {
        let [x, y, z] = self.axes;
        let rows = [cross(y, z), cross(z, x), cross(x, y)];
        let determinant = dot(x, rows[0]);
        let axes = std::array::from_fn(|axis| rows.map(|row| row[axis] / determinant));
        let origin = Self { axes, origin: [0.0; 3] }.direction(self.origin).map(|value| -value);
        (determinant.is_normal() && origin.iter().all(|value| value.is_finite())).then_some(Self { axes, origin })
    }

    /// The corners of the unit cube; two are joined by an edge when their indices differ by one bit.
    pub fn corners(&self) -> [Vector; 8] {
        std::array::from_fn(|index| self.point([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 })))
    }
}
