//! Poses and inertias along a scenario's own axes, for putting its parts together.

use nalgebra::{Matrix3, Vector3};

use super::Triple;

pub type Vector = Vector3<f64>;
pub type Matrix = Matrix3<f64>;

/// XX, YY, ZZ, XY, XZ and YZ of the tensor.
pub type Inertia = [f64; 6];

#[derive(Clone, Copy)]
pub struct Pose {
    pub position: Vector,
    /// A rotation, or one with a reflection.
    pub turn: Matrix,
}

impl Pose {
    pub const IDENTITY: Self =
        Self { position: Vector::new(0.0, 0.0, 0.0), turn: Matrix::new(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0) };

    pub fn new(position: Triple, rotation_deg: Triple) -> Self {
        let [x, y, z] = rotation_deg.map(f64::to_radians);
        Self { position: position.into(), turn: about(2, z) * about(1, y) * about(0, x) }
    }

    pub fn point(&self, point: Vector) -> Vector {
        self.position + self.turn * point
    }

    /// `inner`, which is in this pose's frame, in the frame that this pose is in.
    pub fn then(&self, inner: &Self) -> Self {
        Self { position: self.point(inner.position), turn: self.turn * inner.turn }
    }

    /// The same pose along other axes, to which `axes` takes a vector.
    pub fn along(&self, axes: &Matrix) -> Self {
        Self { position: axes * self.position, turn: axes * self.turn * axes.transpose() }
    }

    /// Its position and its `rotation_deg`.
    pub fn written(&self) -> (Triple, Triple) {
        // Each angle is taken from what the last one leaves, so they fit together even where two axes are in line.
        let z = libm::atan2(tidy(self.turn[(1, 0)]), tidy(self.turn[(0, 0)]));
        let rest = about(2, -z) * self.turn;
        let (x, y) = (libm::atan2(-rest[(1, 2)], rest[(1, 1)]), libm::atan2(-rest[(2, 0)], rest[(0, 0)]));
        (triple(self.position), [x, y, z].map(|angle| tidy(angle.to_degrees())))
    }
}

fn about(axis: usize, angle_rad: f64) -> Matrix {
    let (sine, cosine) = libm::sincos(angle_rad);
    let (from, to) = ((axis + 1) % 3, (axis + 2) % 3);
    let mut turn = Matrix::identity();
    (turn[(from, from)], turn[(to, to)]) = (cosine, cosine);
    (turn[(to, from)], turn[(from, to)]) = (sine, -sine);
    turn
}

/// Without the dust of rounding, and never -0, which JSON does not keep.
pub fn tidy(value: f64) -> f64 {
    (value * 1e10).round() / 1e10 + 0.0
}

pub fn triple(vector: Vector) -> Triple {
    <Triple>::from(vector).map(tidy)
}

pub fn tensor([xx, yy, zz, xy, xz, yz]: Inertia) -> Matrix {
    Matrix::new(xx, xy, xz, xy, yy, yz, xz, yz, zz)
}

pub fn inertia(tensor: &Matrix) -> Inertia {
    [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)].map(|entry| tensor[entry] + 0.0)
}

/// Whether a body with this inertia resists a turn about every axis.
pub fn is_possible(inertia: Inertia) -> bool {
    let [xx, yy, _, xy, ..] = inertia;
    xx > 0.0 && xx * yy > xy * xy && tensor(inertia).determinant() > 0.0
}
