//! Vectors and poses, and the way from a scenario's frame to the stream's.

pub use rapier3d::glamx::{Mat3, Pose3 as Pose, Quat, Vec2, Vec3, Vec3Swizzles};

use super::Random;
use crate::coords::Frame;
use crate::model::{Part, Shape, Transform};
use crate::scenario::{Region, ShapeSpec, Triple};

pub fn pose_of(transform: &Transform) -> Pose {
    Pose::from_parts(transform.position.into(), Quat::from_array(transform.rotation))
}

pub fn transform_of(pose: Pose) -> Transform {
    Transform { position: pose.translation.into(), rotation: pose.rotation.to_array(), ..Transform::IDENTITY }
}

pub fn part(shape: Shape, pose: Pose) -> Part {
    Part {
        shape,
        position: pose.translation.into(),
        rotation: pose.rotation.to_array(),
        detection_only: false,
        mesh: None,
    }
}

pub fn part_pose(part: &Part) -> Pose {
    Pose::from_parts(part.position.into(), Quat::from_array(part.rotation))
}

/// A turn about a unit axis. The angle is an `f64`, so that it stays exact after days of turning.
pub fn turn(axis: Vec3, angle_rad: f64) -> Quat {
    let (sine, cosine) = libm::sincos(angle_rad / 2.0);
    Quat::from_vec4((axis * sine as f32).extend(cosine as f32))
}

/// The rotation that faces `forward` with its top toward `up`; none if they are in line.
pub fn facing(forward: Vec3, up: Vec3) -> Option<Quat> {
    let forward = forward.try_normalize()?;
    let right = Some(up.cross(forward)).filter(|right| right.length_squared() > 1e-8)?.normalize();
    Some(Quat::from_rotation_axes(right, forward.cross(right), forward).normalize())
}

/// Of a rotation's two quaternions, the one next to `previous`, so that channels never jump.
pub fn continuing(rotation: Quat, previous: Quat) -> Quat {
    if rotation.dot(previous) < 0.0 { -rotation } else { rotation }
}

/// A box along the world's axes.
#[derive(Debug, Clone, Copy)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub fn sample(&self, random: &mut Random) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| random.between(self.min[axis].into(), self.max[axis].into()) as f32))
    }
}

/// Reads a scenario's values, which are along its own axes.
#[derive(Debug, Clone, Copy)]
pub struct Space(pub Frame);

impl Space {
    pub fn vector(self, vector: Triple) -> Vec3 {
        Vec3::from_array(self.0.vector_to_stream(vector).map(|value| value as f32))
    }

    /// A torque or an angular velocity, which a mirror reverses.
    pub fn axial(self, vector: Triple) -> Vec3 {
        self.vector(vector) * self.0.handedness() as f32
    }

    pub fn size(self, size: Triple) -> Vec3 {
        Vec3::from_array(self.0.size_to_stream(size).map(|value| value as f32))
    }

    pub fn rotation(self, degrees: Triple) -> Quat {
        let [(sx, cx), (sy, cy), (sz, cz)] = degrees.map(|angle| libm::sincos(angle.to_radians() / 2.0));
        let turned = [
            sx * cy * cz - cx * sy * sz,
            cx * sy * cz + sx * cy * sz,
            cx * cy * sz - sx * sy * cz,
            cx * cy * cz + sx * sy * sz,
        ];
        // Half a turn leaves 6e-17 where there should be 0.
        Quat::from_array(
            self.0.rotation_to_stream(turned).map(|part| if part.abs() < 1e-15 { 0.0 } else { part as f32 }),
        )
    }

    pub fn pose(self, position: Triple, rotation_deg: Triple) -> Pose {
        Pose::from_parts(self.vector(position), self.rotation(rotation_deg))
    }

    pub fn bounds(self, region: &Region) -> Bounds {
        let (one, other) = (self.vector(region.min), self.vector(region.max));
        Bounds { min: one.min(other), max: one.max(other) }
    }

    /// Any but a mesh.
    pub fn shape(self, shape: &ShapeSpec) -> Shape {
        match *shape {
            ShapeSpec::Sphere { radius } => Shape::Sphere { radius: radius as f32 },
            ShapeSpec::Box { size } => Shape::Box { size: self.size(size).into() },
            ShapeSpec::Cylinder { radius, height } => Shape::Cylinder { radius: radius as f32, height: height as f32 },
            ShapeSpec::Cone { radius, height } => Shape::Cone { radius: radius as f32, height: height as f32 },
            ShapeSpec::Mesh { .. } => unreachable!("only an object or an arm has a mesh, and the world makes those"),
        }
    }
}
