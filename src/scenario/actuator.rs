//! The settings of actuators. These comments are the descriptions in the JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::device::Zone;
use super::file::{Triple, count, is_default, ratio};
use super::{Filter, Inertia, PartSpec};
use crate::model::limits;

const WHEEL_RADIUS: f64 = 0.03;
/// Short of half a turn, where an angle would wrap.
pub const MOST_SWING_RAD: f64 = 3.0;

/// What wheels, tracks and omnidirectional wheels have in common.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Drive {
    #[serde(default)]
    pub motors: Motors,
    /// How it meets the floor; by default planar.
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: DriveModel,
    /// Of the rolling model's wheels and casters.
    #[serde(default = "wheel_radius", skip_serializing_if = "is_usual_radius")]
    #[schemars(range(min = 0.001, max = 10), extend("default" = WHEEL_RADIUS))]
    pub wheel_radius: f64,
    /// The joints of the robot's URDF that are its wheels. They give the drive its position, its lengths and wheel_radius.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = limits::OBJECT_PARTS))]
    pub wheel_joints: Vec<String>,
    /// For ROS's /joint_states: each joint's wheel (0 is the left or first), and -1 if it turns the other way, else 1. wheel_joints sets it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub joint_states: std::collections::BTreeMap<String, (u8, i8)>,
    /// For each wheel, left then right: the share by which it is larger than its motor and its odometry take it to be.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(inner(range(min = -0.5, max = 0.5)))]
    pub diameter_error: Vec<f64>,
}

fn wheel_radius() -> f64 {
    WHEEL_RADIUS
}

fn is_usual_radius(radius: &f64) -> bool {
    *radius == WHEEL_RADIUS
}

/// How a drive meets the floor.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DriveModel {
    /// The robot stays level, at its starting height.
    #[default]
    Planar,
    /// The robot is a free body on sprung wheels, which touch the floor at the mount's height.
    Rolling,
}

/// What drives each wheel or track.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Motors {
    /// The greatest surface speed.
    #[schemars(range(min = 0.001, max = 20))]
    pub max_speed: f64,
    /// How fast the surface speed may change; by default at once.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(range(min = 0.001))]
    pub max_acceleration: Option<f64>,
    /// The greatest force of each. Without it they reach any speed at once, and push as hard as the wheels grip.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(range(min = 0.001))]
    pub max_force: Option<f64>,
    /// The friction coefficient past which a wheel slips. The rolling model takes the floor's if that is less.
    #[schemars(range(min = 0, max = 10))]
    pub traction: f64,
    /// The force of each at a standstill and a duty cycle of 1. With free_speed, the drive takes PWM commands.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(range(min = 0.001))]
    pub stall_force: Option<f64>,
    /// The surface speed without a load, at a duty cycle of 1.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(range(min = 0.001, max = 20))]
    pub free_speed: Option<f64>,
    /// For each motor, left then right: the share by which it runs faster than it is told to. Odometry sees that.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(inner(range(min = -0.5, max = 0.5)))]
    pub speed_error: Vec<f64>,
}

impl Default for Motors {
    fn default() -> Self {
        Self {
            max_speed: 1.0,
            max_acceleration: None,
            max_force: None,
            traction: 1.0,
            stall_force: None,
            free_speed: None,
            speed_error: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(inline)]
pub struct LegsSpec {
    /// How many on each side.
    #[schemars(range(min = 3, max = 8))]
    pub pairs: u32,
    /// From the front hips to the back ones.
    #[schemars(range(min = 0.01, max = 100))]
    pub length: f64,
    /// From the left hips to the right ones.
    #[schemars(range(min = 0.01, max = 100))]
    pub width: f64,
    /// The length of a thigh, and of a shin.
    #[schemars(range(min = 0.01, max = 100))]
    pub segment: f64,
    /// The mass of a thigh, and of a shin.
    #[schemars(range(min = 0.001, max = 1000))]
    pub segment_mass: f64,
    /// The greatest torque of each motor.
    #[schemars(range(min = 0.001))]
    pub max_torque: f64,
    /// One whole cycle of the gait.
    #[schemars(range(min = 0.1, max = 100))]
    pub period_s: f64,
}

impl Default for LegsSpec {
    fn default() -> Self {
        Self { pairs: 3, length: 0.3, width: 0.24, segment: 0.08, segment_mass: 0.1, max_torque: 4.0, period_s: 0.8 }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
#[schemars(rename = "Gripper")]
pub struct GripperSpec {
    /// It takes dynamic objects that reach into this.
    pub zone: Zone,
    /// How many it can hold.
    #[serde(default = "count::<1>")]
    #[schemars(range(min = 1, max = 256))]
    pub capacity: u32,
    /// The heaviest object that it takes.
    #[serde(default = "ratio::<1, 1>")]
    #[schemars(range(min = 0))]
    pub max_mass: f64,
    /// It takes nothing else.
    #[serde(default)]
    pub only: Filter,
    /// How far it raises what it takes.
    #[serde(default)]
    #[schemars(range(min = 0, max = 100))]
    pub lift: f64,
    /// It loses an object that takes more force than this to hold, as a suction cup does.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(min = 0.001))]
    pub break_force: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct ConveyorSpec {
    /// The belt is a solid box, which runs toward the device's forward.
    #[schemars(inner(range(min = 0.001, max = 100)))]
    pub size: Triple,
    /// The greatest belt speed.
    #[serde(default = "ratio::<1, 2>")]
    #[schemars(range(min = 0.001, max = 100))]
    pub max_speed: f64,
    /// How many objects it stores. Once it is full, they fall off the end.
    #[serde(default)]
    #[schemars(range(max = 256))]
    pub capacity: u32,
    /// Where the first stored object is, from the belt's centre. The others stack on it.
    #[serde(default)]
    pub store: Triple,
    /// Where an ejected object appears, from the belt's centre; by default where it was stored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outlet: Option<Triple>,
    /// The velocity that it leaves with, along the belt's axes.
    #[serde(default)]
    #[schemars(inner(range(min = -100, max = 100)))]
    pub eject_velocity: Triple,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
#[schemars(rename = "Arm")]
pub struct ArmSpec {
    /// How it moves.
    pub joint: JointKind,
    /// The link is a box that reaches forward from the device's position.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(inner(range(min = 0.001, max = 100)))]
    pub size: Triple,
    /// The link's mass.
    #[serde(default = "ratio::<1, 5>")]
    #[schemars(range(min = 0.000001, max = 1000))]
    pub mass: f64,
    /// Its least position, in metres or radians. It starts at 0, or as near as its range allows.
    #[serde(default)]
    #[schemars(range(min = -100, max = 100))]
    pub min: f64,
    /// Its greatest position.
    #[schemars(range(min = -100, max = 100))]
    pub max: f64,
    /// In metres or radians per second.
    #[serde(default = "ratio::<1, 2>")]
    #[schemars(range(min = 0.001, max = 100))]
    pub max_speed: f64,
    /// In newtons or newton metres.
    #[serde(default = "ratio::<10, 1>")]
    #[schemars(range(min = 0.001))]
    pub max_force: f64,
    /// In the device's frame: what it slides along, or swings counter-clockwise about.
    #[serde(default, skip_serializing_if = "is_default")]
    pub axis: Option<Triple>,
    /// In place of size: the link's shapes, in the device's frame.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::OBJECT_SHAPES))]
    pub shapes: Vec<PartSpec>,
    /// As an object's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub center_of_mass: Option<Triple>,
    /// As an object's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inertia: Option<Inertia>,
}

/// How a link moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JointKind {
    /// Along the device's forward.
    Slide,
    /// About the device's up, counter-clockwise.
    Swing,
}
