//! The devices that a file can declare. These comments are the descriptions in the JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::file::{MAX_RATE_HZ, Triple, count, is_default, ratio};
use super::{ArmSpec, CameraSpec, ConveyorSpec, Drive, GripperSpec, LegsSpec, ShapeSpec};
use crate::model::limits;

/// A sensor or an actuator. It faces the robot's forward unless it is turned.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct DeviceSpec {
    /// The name that its packets carry.
    pub name: String,
    #[serde(flatten)]
    pub kind: DeviceKind,
    /// The arm of this robot, or the link of its URDF, that it is mounted on. Its position and rotation are then the link's own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on: Option<String>,
    /// From the robot's origin.
    #[serde(default)]
    pub position: Triple,
    /// Turns about the robot's X, then Y, then Z.
    #[serde(default)]
    pub rotation_deg: Triple,
    /// Readings per second. By default 60 for a sensor, 10 for a camera, and none for an actuator.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(min = 0, max = MAX_RATE_HZ))]
    pub rate_hz: Option<f64>,
    /// What spoils its readings.
    #[serde(default, skip_serializing_if = "is_default")]
    pub noise: Noise,
    /// Its readings arrive, and its commands take effect, this much later.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(min = 0, max = 10))]
    pub latency_s: f64,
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
        #[serde(default, skip_serializing_if = "is_default")]
        #[schemars(range(min = 0.001, max = 100))]
        width: f64,
        #[serde(flatten)]
        drive: Drive,
        /// Where the rolling model's casters touch the floor, from the mount. By default at the front and the back.
        #[serde(default, skip_serializing_if = "is_default")]
        #[schemars(length(max = limits::OBJECT_PARTS))]
        casters: Option<Vec<Triple>>,
    },
    /// Two tracks, which steer by skidding.
    Tracks {
        /// From the middle of one track to the middle of the other.
        #[serde(default, skip_serializing_if = "is_default")]
        #[schemars(range(min = 0.001, max = 100))]
        width: f64,
        /// How much of each lies on the floor.
        #[serde(default, skip_serializing_if = "is_default")]
        #[schemars(range(min = 0.001, max = 100))]
        length: f64,
        #[serde(flatten)]
        drive: Drive,
    },
    /// Omnidirectional wheels around a circle.
    Omni {
        /// From the centre to each wheel.
        #[serde(default, skip_serializing_if = "is_default")]
        #[schemars(range(min = 0.001, max = 100))]
        radius: f64,
        /// How many.
        #[serde(default = "count::<3>")]
        #[schemars(range(min = 3, max = 8))]
        wheels: u32,
        #[serde(flatten)]
        drive: Drive,
    },
    /// Pairs of legs, each with a motor at the hip and one at the knee.
    Legs(LegsSpec),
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
    /// A free measuring wheel, which rolls along the device's forward.
    Encoder(EncoderSpec),
    /// An accelerometer and a gyroscope.
    Imu(ImuSpec),
    /// The list of what the robot carries.
    Carried {},
    /// Takes objects from a zone, carries them and releases them.
    Gripper(GripperSpec),
    /// A belt that moves what touches it, stores it at its far end and ejects it.
    Conveyor(ConveyorSpec),
    /// One motorised link that slides or swings.
    Arm(ArmSpec),
    /// A device that a Rust program supplies.
    Custom {},
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct EncoderSpec {
    /// Counts for each metre that it rolls, as its program is told.
    #[serde(default = "ratio::<10_000, 1>")]
    #[schemars(range(min = 0.001, max = 1e9))]
    pub counts_per_m: f64,
    /// The share by which it counts too many, as a wheel that is too small does.
    #[serde(default)]
    #[schemars(range(min = -1, max = 1))]
    pub scale_error: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct ImuSpec {
    /// Each value's bias is a random walk, with this standard deviation after one second.
    #[serde(default)]
    #[schemars(range(min = 0))]
    pub drift: f64,
    /// The share by which each value is too large.
    #[serde(default)]
    #[schemars(range(min = -1, max = 1))]
    pub scale_error: f64,
}

/// A volume centred on a device.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Zone {
    #[serde(flatten)]
    pub shape: ShapeSpec,
}

impl DeviceKind {
    /// The volume that it watches or reaches into.
    pub fn zone(&self) -> Option<&Zone> {
        match self {
            Self::Contact { zone } => zone.as_ref(),
            Self::Elements { zone, .. } | Self::Gripper(GripperSpec { zone, .. }) => Some(zone),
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

    pub fn drive(&self) -> Option<&Drive> {
        match self {
            Self::Differential { drive, .. } | Self::Tracks { drive, .. } | Self::Omni { drive, .. } => Some(drive),
            _ => None,
        }
    }

    pub fn drive_mut(&mut self) -> Option<&mut Drive> {
        match self {
            Self::Differential { drive, .. } | Self::Tracks { drive, .. } | Self::Omni { drive, .. } => Some(drive),
            _ => None,
        }
    }

    pub fn is_wheels(&self) -> bool {
        self.drive().is_some()
    }
}
