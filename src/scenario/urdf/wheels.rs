//! Measures a drive from the joints of its wheels.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use urdf_rs::Joint;

use super::tree::Tree;
use crate::model::{Error, Mesh, Result};
use crate::scenario::pose::{Pose, Vector, tidy, triple};
use crate::scenario::{DeviceKind, DeviceSpec, PartSpec, ShapeSpec};

/// How far a wheel may be from where its drive's model has it, in metres, and how far turned, as a sine.
const OFF_PLACE: f64 = 0.002;
const OFF_AXIS: f64 = 0.03;

/// In the base's frame, along ROS's axes.
pub struct Wheel {
    joint: String,
    /// Where it touches the floor.
    foot: Vector,
    axis: Vector,
    radius: f64,
}

impl Wheel {
    /// `shapes` are in its link's frame. Without a round one, it has `usual_radius`.
    pub fn new(
        tree: &Tree<'_>,
        joint: &Joint,
        shapes: &[PartSpec],
        meshes: &BTreeMap<String, Mesh>,
        usual_radius: f64,
    ) -> Result<Self> {
        let ((body, pose), axis) = (tree.links[&*joint.child.link], tree.axis(joint)?);
        if body != 0 {
            return Err(Error::new("it is on a joint that moves").with_help("list that joint in locked_joints"));
        }
        let tyre = |part: &PartSpec| match &part.shape {
            &ShapeSpec::Cylinder { radius, .. } | &ShapeSpec::Sphere { radius } => {
                Some((radius, axis.dot(&Vector::from(part.position))))
            }
            ShapeSpec::Mesh { file, stretch, .. } => {
                let place = Pose::new(part.position, part.rotation_deg);
                let (mut radius, mut ends) = (0.0_f64, [f64::MAX, f64::MIN]);
                for vertex in meshes[file].vertices() {
                    let point = place.point(Vector::from(vertex.map(f64::from)).component_mul(&Vector::from(*stretch)));
                    radius = radius.max(point.cross(&axis).norm());
                    ends = [ends[0].min(point.dot(&axis)), ends[1].max(point.dot(&axis))];
                }
                Some((radius, ends[0].midpoint(ends[1])))
            }
            _ => None,
        };
        let widest = shapes.iter().filter_map(tyre).max_by(|one, other| one.0.total_cmp(&other.0));
        let (radius, offset) = widest.unwrap_or((usual_radius, 0.0));
        let to_ros = tree.axes.transpose();
        Ok(Self {
            joint: joint.name.clone(),
            foot: to_ros * pose.point(axis * offset) - Vector::z() * radius,
            axis: to_ros * pose.turn * axis,
            radius,
        })
    }
}

/// Gives a drive its place and its lengths.
pub fn fit(device: &mut DeviceSpec, wheels: &[Wheel], tree: &Tree<'_>) -> Result<()> {
    let count = wheels.len() as f64;
    let middle = wheels.iter().map(|wheel| wheel.foot).sum::<Vector>() / count;
    let places: Vec<_> = wheels.iter().map(|wheel| wheel.foot - middle).collect();
    let reach = |axis: usize| places.iter().map(|place| place[axis].abs()).fold(0.0, f64::max);
    let is_on_a_side = |(wheel, place): (&Wheel, &Vector)| {
        wheel.axis.xz().norm() < OFF_AXIS && reach(1) - place.y.abs() < OFF_PLACE && reach(1) > OFF_PLACE
    };
    let has_two_sides = wheels.iter().zip(&places).all(is_on_a_side);
    let mut is_given = device.position != [0.0; 3] || device.rotation_deg != [0.0; 3];
    let mut set = |field: &mut f64, value: f64| is_given |= std::mem::replace(field, tidy(value)) != 0.0;
    let (fits, layout) = match &mut device.kind {
        DeviceKind::Differential { width, .. } => {
            set(width, 2.0 * reach(1));
            (wheels.len() == 2 && has_two_sides && reach(0) < OFF_PLACE, "two wheels on one axle, along y")
        }
        DeviceKind::Tracks { width, length, .. } => {
            set(width, 2.0 * reach(1));
            set(length, 2.0 * reach(0));
            (has_two_sides && reach(0) > OFF_PLACE, "a row of wheels on each side, with their axles along y")
        }
        DeviceKind::Omni { radius, wheels: number, .. } => {
            set(radius, places.iter().map(|place| place.xy().norm()).sum::<f64>() / count);
            *number = wheels.len() as u32;
            let is_there = |index: usize| {
                let (sine, cosine) = libm::sincos(TAU * (index as f64 + 0.5) / count);
                let outward = Vector::new(cosine, sine, 0.0);
                let mut all = wheels.iter().zip(&places);
                all.any(|(wheel, place)| {
                    (place - outward * *radius).norm() < OFF_PLACE && wheel.axis.cross(&outward).norm() < OFF_AXIS
                })
            };
            (
                (0..wheels.len()).all(is_there),
                "wheels evenly around a circle, with their axles outward and forward between two",
            )
        }
        _ => unreachable!("only a drive has wheel joints"),
    };
    if is_given {
        return Err(Error::new("these give the drive's place and lengths, so leave those out"));
    } else if !fits || reach(2) > OFF_PLACE {
        let error = Error::new(format!("this drive has {layout}, on one floor, and these joints are not so"));
        return Err(error.with_help("list them in locked_joints instead, and give the drive its own lengths"));
    }
    device.position = triple(tree.axes * middle);
    let is_omni = matches!(device.kind, DeviceKind::Omni { .. });
    let joint_state = |(wheel, place): (&Wheel, &Vector)| {
        let around = (libm::atan2(place.y, place.x) / TAU).rem_euclid(1.0);
        let (index, forward) = if is_omni {
            ((around * count) as u8, Vector::z().cross(place))
        } else {
            (u8::from(place.y < 0.0), Vector::x())
        };
        (wheel.joint.clone(), (index, wheel.axis.cross(&Vector::z()).dot(&forward).signum() as i8))
    };
    if let Some(drive) = device.kind.drive_mut() {
        drive.joint_states = wheels.iter().zip(&places).map(joint_state).collect();
        drive.wheel_radius = tidy(wheels.iter().map(|wheel| wheel.radius).sum::<f64>() / count);
    }
    Ok(())
}
