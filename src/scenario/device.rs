//! The devices that a file can declare. These comments are the descriptions in the JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::file::{Triple, is_default, ratio};
use super::{CameraSpec, Filter, ShapeSpec};

/// A sensor or an actuator. It faces the robot's forward unless it is turned.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct DeviceSpec {
    /// The name that its packets carry.
    pub name: String,
    #[serde(flatten)]
    pub kind: DeviceKind,
    /// From the robot's origin.
    #[serde(default)]
    pub position: Triple,
    /// Turns about the robot's X, then Y, then Z.
    #[serde(default)]
    pub rotation_deg: Triple,
    /// Readings per second. By default 60 for a sensor, 10 for a camera, and none for an actuator.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(min = 0, max = 10_000))]
    pub rate_hz: Option<f64>,
    /// What spoils its readings.
    #[serde(default, skip_serializing_if = "is_default")]
    pub noise: Noise,
}

/// What spoils each measured value, in that value's unit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Noise {
    /// The standard deviation of a normal error.
    #[schemars(range(min = 0))]
    pub deviation: f64,
    /// Added to every value.
    pub bias: f64,
    /// Values are rounded to multiples of this.
    #[schemars(range(min = 0))]
    pub quantum: f64,
    /// The chance that a reading, or one beam of a lidar, is lost.
    #[schemars(range(min = 0, max = 1))]
    pub dropout: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum DeviceKind {
    /// Two driven wheels on one axle.
    Differential {
        /// From one wheel to the other.
        #[schemars(range(min = 0.001, max = 100))]
        width: f64,
        #[serde(default)]
        motors: Motors,
    },
    /// Two tracks, which steer by skidding.
    Tracks {
        /// From the middle of one track to the middle of the other.
        #[schemars(range(min = 0.001, max = 100))]
        width: f64,
        /// How much of each lies on the floor.
        #[schemars(range(min = 0.001, max = 100))]
        length: f64,
        #[serde(default)]
        motors: Motors,
    },
    /// Omnidirectional wheels around a circle.
    Omni {
        /// From the centre to each wheel.
        #[schemars(range(min = 0.001, max = 100))]
        radius: f64,
        /// How many.
        #[serde(default = "count::<3>")]
        #[schemars(range(min = 3, max = 8))]
        wheels: u32,
        #[serde(default)]
        motors: Motors,
    },
    /// Pairs of legs, each with a motor at the hip and one at the knee.
    Legs(Legs),
    /// The distance along one ray.
    Distance {
        /// The farthest that it sees.
        #[serde(default = "ratio::<2, 1>")]
        #[schemars(range(min = 0.001, max = 10_000))]
        range: f64,
    },
    /// The distances along a fan of rays.
    Lidar {
        /// The farthest that it sees.
        #[serde(default = "ratio::<5, 1>")]
        #[schemars(range(min = 0.001, max = 10_000))]
        range: f64,
        /// Rays in each scan.
        #[serde(default = "count::<360>")]
        #[schemars(range(min = 2, max = 4096))]
        beams: u32,
        /// The angle that they span.
        #[serde(default = "ratio::<360, 1>")]
        #[schemars(range(min = 0.1, max = 360))]
        field_of_view_deg: f64,
    },
    /// Colour and depth images.
    Camera(CameraSpec),
    /// Whether something touches the robot, and how hard.
    Contact {
        /// Only contacts in this count; by default all of them.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        zone: Option<Zone>,
    },
    /// The kind, colour and place of each object that has a kind and whose origin is in a zone.
    Elements {
        zone: Zone,
        /// It reports at most this many, the nearest first.
        #[serde(default = "count::<8>")]
        #[schemars(range(min = 1, max = 256))]
        capacity: u32,
    },
    /// Where the robot's wheels say that it is.
    Odometry {},
    /// The list of what the robot carries.
    Carried {},
    /// Takes objects from a zone, carries them and releases them.
    Gripper(Gripper),
    /// A belt that moves what touches it, stores it at its far end and ejects it.
    Conveyor(Conveyor),
    /// One motorised link that slides or swings.
    Arm(Arm),
    /// A device that a Rust program supplies.
    Custom {},
}

fn count<const COUNT: u32>() -> u32 {
    COUNT
}

/// A volume centred on a device.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Zone {
    #[serde(flatten)]
    pub shape: ShapeSpec,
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
    /// The greatest force of each. Without it the motion is prescribed: only an obstacle stops it.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(range(min = 0.001))]
    pub max_force: Option<f64>,
    /// With max_force: the friction coefficient on the floor, past which a wheel slips.
    #[schemars(range(min = 0, max = 10))]
    pub traction: f64,
}

impl Default for Motors {
    fn default() -> Self {
        Self { max_speed: 1.0, max_acceleration: None, max_force: None, traction: 1.0 }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(inline)]
pub struct Legs {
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

impl Default for Legs {
    fn default() -> Self {
        Self { pairs: 3, length: 0.3, width: 0.24, segment: 0.08, segment_mass: 0.1, max_torque: 4.0, period_s: 0.8 }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Gripper {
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
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Conveyor {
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
pub struct Arm {
    /// How it moves.
    pub joint: JointKind,
    /// The link is a box that reaches forward from the device's position.
    #[schemars(inner(range(min = 0.001, max = 100)))]
    pub size: Triple,
    /// The link's mass.
    #[serde(default = "ratio::<1, 5>")]
    #[schemars(range(min = 0.001, max = 1000))]
    pub mass: f64,
    /// Its least position, in metres or radians. It starts at 0.
    #[serde(default)]
    #[schemars(range(min = -100, max = 0))]
    pub min: f64,
    /// Its greatest position.
    #[schemars(range(min = 0, max = 100))]
    pub max: f64,
    /// In metres or radians per second.
    #[serde(default = "ratio::<1, 2>")]
    #[schemars(range(min = 0.001, max = 100))]
    pub max_speed: f64,
    /// In newtons or newton metres.
    #[serde(default = "ratio::<10, 1>")]
    #[schemars(range(min = 0.001))]
    pub max_force: f64,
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

impl DeviceKind {
    /// The volume that it watches or reaches into.
    pub fn zone(&self) -> Option<Zone> {
        match *self {
            Self::Contact { zone } => zone,
            Self::Elements { zone, .. } | Self::Gripper(Gripper { zone, .. }) => Some(zone),
            _ => None,
        }
    }

    /// The angle that it sweeps.
    pub fn field_of_view_deg(&self) -> Option<f64> {
        match *self {
            Self::Lidar { field_of_view_deg, .. } | Self::Camera(CameraSpec { field_of_view_deg, .. }) => {
                Some(field_of_view_deg)
            }
            _ => None,
        }
    }

    pub fn is_wheels(&self) -> bool {
        matches!(self, Self::Differential { .. } | Self::Tracks { .. } | Self::Omni { .. })
    }
}
