//! ROS 2's standard messages: their definitions, and their bytes in plain CDR.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::{Error, Result};

/// A type of message, as `package/Name`.
#[derive(Clone, Copy, PartialEq)]
pub struct Type(&'static str);

pub const CLOCK: Type = Type("rosgraph_msgs/Clock");
pub const IMU: Type = Type("sensor_msgs/Imu");
pub const JOINT_STATE: Type = Type("sensor_msgs/JointState");
pub const LASER_SCAN: Type = Type("sensor_msgs/LaserScan");
pub const ODOMETRY: Type = Type("nav_msgs/Odometry");
pub const POSE_STAMPED: Type = Type("geometry_msgs/PoseStamped");
pub const TF_MESSAGE: Type = Type("tf2_msgs/TFMessage");
pub const STRING: Type = Type("std_msgs/String");
pub const TWIST: Type = Type("geometry_msgs/Twist");
pub const TWIST_STAMPED: Type = Type("geometry_msgs/TwistStamped");

#[rustfmt::skip]
const FIELDS: &[(&str, &[&str])] = &[
    ("builtin_interfaces/Time", &["int32 sec", "uint32 nanosec"]),
    ("geometry_msgs/Point", &["float64 x", "float64 y", "float64 z"]),
    ("geometry_msgs/Pose", &["geometry_msgs/Point position", "geometry_msgs/Quaternion orientation"]),
    ("geometry_msgs/PoseStamped", &["std_msgs/Header header", "geometry_msgs/Pose pose"]),
    ("geometry_msgs/PoseWithCovariance", &["geometry_msgs/Pose pose", "float64[36] covariance"]),
    ("geometry_msgs/Quaternion", &["float64 x 0", "float64 y 0", "float64 z 0", "float64 w 1"]),
    ("geometry_msgs/Transform", &["geometry_msgs/Vector3 translation", "geometry_msgs/Quaternion rotation"]),
    ("geometry_msgs/TransformStamped", &["std_msgs/Header header", "string child_frame_id", "geometry_msgs/Transform transform"]),
    ("geometry_msgs/Twist", &["geometry_msgs/Vector3 linear", "geometry_msgs/Vector3 angular"]),
    ("geometry_msgs/TwistStamped", &["std_msgs/Header header", "geometry_msgs/Twist twist"]),
    ("geometry_msgs/TwistWithCovariance", &["geometry_msgs/Twist twist", "float64[36] covariance"]),
    ("geometry_msgs/Vector3", &["float64 x", "float64 y", "float64 z"]),
    ("nav_msgs/Odometry", &[
        "std_msgs/Header header", "string child_frame_id",
        "geometry_msgs/PoseWithCovariance pose", "geometry_msgs/TwistWithCovariance twist",
    ]),
    ("rosgraph_msgs/Clock", &["builtin_interfaces/Time clock"]),
    ("sensor_msgs/Imu", &[
        "std_msgs/Header header",
        "geometry_msgs/Quaternion orientation", "float64[9] orientation_covariance",
        "geometry_msgs/Vector3 angular_velocity", "float64[9] angular_velocity_covariance",
        "geometry_msgs/Vector3 linear_acceleration", "float64[9] linear_acceleration_covariance",
    ]),
    ("sensor_msgs/JointState", &[
        "std_msgs/Header header", "string[] name", "float64[] position", "float64[] velocity", "float64[] effort",
    ]),
    ("sensor_msgs/LaserScan", &[
        "std_msgs/Header header", "float32 angle_min", "float32 angle_max", "float32 angle_increment",
        "float32 time_increment", "float32 scan_time", "float32 range_min", "float32 range_max",
        "float32[] ranges", "float32[] intensities",
    ]),
    ("std_msgs/Header", &["builtin_interfaces/Time stamp", "string frame_id"]),
    ("std_msgs/String", &["string data"]),
    ("tf2_msgs/TFMessage", &["geometry_msgs/TransformStamped[] transforms"]),
];

impl Type {
    /// As `package/msg/Name`.
    pub fn name(self) -> String {
        self.0.replace('/', "/msg/")
    }

    /// Its fields, then those of each type within it, as a bag stores them.
    pub fn definition(self) -> String {
        let mut types = vec![self.0];
        let mut text = String::new();
        let mut done = 0;
        while let Some(&name) = types.get(done) {
            if done > 0 {
                text += &format!("{}\nMSG: {name}\n", "=".repeat(80));
            }
            for field in FIELDS.iter().filter(|(own, _)| *own == name).flat_map(|(_, fields)| *fields) {
                text += &format!("{field}\n");
                let inner = field.split([' ', '[']).next().unwrap_or_default();
                if inner.contains('/') && !types.contains(&inner) {
                    types.push(inner);
                }
            }
            done += 1;
        }
        text
    }
}

/// A position, and a rotation as x, y, z, w.
pub type Pose = ([f64; 3], [f64; 4]);
/// A parent frame, its child, and where that is in it.
pub type Placement<'a> = (&'a str, &'a str, Pose);

/// A covariance of zeros is one that is not known.
const UNKNOWN: [[f64; 6]; 6] = [[0.0; 6]; 6];

/// CDR has no names, so a tuple of the fields in their order is the message.
fn encode(fields: impl Serialize) -> Vec<u8> {
    cdr::serialize::<_, _, cdr::CdrLe>(&fields, cdr::Infinite).expect("the fields are plain data")
}

/// Read a string as bytes, since the `cdr` crate allocates whatever length a string claims.
pub fn decode<T: DeserializeOwned>(message: &[u8]) -> Result<T> {
    // The other representations, such as parameter lists, place their fields differently.
    if !matches!(message, [0, 0 | 1, ..]) {
        return Err(Error::new("it is not plain CDR of version 1")
            .with_help("if the bag's messages are compressed, write it again with `ros2 bag convert`"));
    }
    cdr::deserialize(message).map_err(|_| Error::new("it ends before its last field"))
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').into()
}

fn time(time_ns: u64) -> (i32, u32) {
    // To tf2 the time 0 means "the latest", so evo would start a path with its last pose.
    let time_ns = time_ns.max(1);
    ((time_ns / 1_000_000_000) as i32, (time_ns % 1_000_000_000) as u32)
}

pub(super) fn clock(time_ns: u64) -> Vec<u8> {
    encode(time(time_ns))
}

pub fn transforms<'a>(time_ns: u64, placements: impl IntoIterator<Item = Placement<'a>>) -> Vec<u8> {
    encode(placements.into_iter().map(|placement| (time(time_ns), placement)).collect::<Vec<_>>())
}

pub(super) fn pose(time_ns: u64, frame: &str, pose: Pose) -> Vec<u8> {
    encode((time(time_ns), frame, pose))
}

/// The speeds are along the child's own axes.
pub(super) fn odometry(time_ns: u64, placement: Placement<'_>, linear: [f64; 3], angular: [f64; 3]) -> Vec<u8> {
    encode((time(time_ns), placement, UNKNOWN, linear, angular, UNKNOWN))
}

pub(super) fn imu(time_ns: u64, frame: &str, rates: [f64; 3], force: [f64; 3], variance: f64) -> Vec<u8> {
    // A covariance that starts with -1 says that there is no orientation.
    let orientation = ([0.0, 0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0; 6]);
    let covariance = [[variance, 0.0, 0.0], [0.0, variance, 0.0], [0.0, 0.0, variance]];
    encode((time(time_ns), frame, orientation, rates, covariance, force, covariance))
}

pub(super) struct Scan {
    pub first_rad: f64,
    pub step_rad: f64,
    pub period_s: f64,
    pub range_m: f64,
    pub ranges: Vec<f32>,
}

pub(super) fn scan(time_ns: u64, frame: &str, scan: Scan) -> Vec<u8> {
    let last_rad = scan.first_rad + scan.step_rad * (scan.ranges.len() as f64 - 1.0);
    let figures = [scan.first_rad, last_rad, scan.step_rad, 0.0, scan.period_s, 0.0, scan.range_m];
    encode((time(time_ns), frame, figures.map(|figure| figure as f32), scan.ranges, Vec::<f32>::new()))
}

/// A list is empty if its values are not measured.
#[derive(Default)]
pub(super) struct JointState {
    pub names: Vec<String>,
    pub positions: Vec<f64>,
    pub velocities: Vec<f64>,
}

pub(super) fn joint_state(time_ns: u64, state: &JointState) -> Vec<u8> {
    encode((time(time_ns), "", &state.names, &state.positions, &state.velocities, Vec::<f64>::new()))
}
