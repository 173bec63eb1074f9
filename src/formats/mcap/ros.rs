//! The ROS 2 messages that hold poses, in CDR.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Link, seconds};
use crate::coords::Foreign;
use crate::model::{Error, Result};

pub const TF_MESSAGE: &str = "tf2_msgs/msg/TFMessage";

/// A string is read as bytes, since the `cdr` crate allocates whatever length a string claims.
type Bytes = Vec<u8>;

#[derive(Serialize, Deserialize)]
struct Header<Text> {
    sec: i32,
    nanosec: u32,
    frame_id: Text,
}

/// Also the start of an `Odometry`.
#[derive(Serialize, Deserialize)]
struct TransformStamped<Text> {
    header: Header<Text>,
    child_frame_id: Text,
    translation: [f64; 3],
    rotation: [f64; 4],
}

/// Also the start of a `PoseWithCovarianceStamped`.
#[derive(Deserialize)]
struct PoseStamped {
    header: Header<Bytes>,
    position: [f64; 3],
    orientation: [f64; 4],
}

pub fn decode_transforms(message: &[u8]) -> Result<Vec<Link>> {
    Ok(deserialize::<Vec<_>>(message)?.into_iter().map(link).collect())
}

pub fn decode_transform(message: &[u8]) -> Result<Vec<Link>> {
    Ok(vec![link(deserialize(message)?)])
}

pub fn decode_pose(message: &[u8]) -> Result<Vec<Link>> {
    let PoseStamped { header, position, orientation } = deserialize(message)?;
    Ok(vec![link(TransformStamped {
        header,
        child_frame_id: Vec::new(),
        translation: position,
        rotation: orientation,
    })])
}

fn deserialize<T: DeserializeOwned>(message: &[u8]) -> Result<T> {
    // The other representations, such as parameter lists, place their fields differently.
    if !matches!(message, [0, 0 | 1, ..]) {
        return Err(Error::new("it is not plain CDR of version 1")
            .with_help("if the bag's messages are compressed, write it again with `ros2 bag convert`"));
    }
    cdr::deserialize(message).map_err(|_| Error::new("it ends before its last field"))
}

fn link(TransformStamped { header, child_frame_id, translation, rotation }: TransformStamped<Bytes>) -> Link {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end_matches('\0').into();
    Link {
        stamp_s: seconds(header.sec, header.nanosec),
        parent: text(&header.frame_id),
        child: text(&child_frame_id),
        position: translation,
        rotation,
    }
}

/// Appends one `TFMessage`, of the poses of children of `parent`.
pub fn encode<'a>(
    message: &mut Vec<u8>,
    time_ns: u64,
    parent: &'a str,
    poses: impl Iterator<Item = (&'a str, Foreign)>,
) -> Result<()> {
    // To tf2 the time 0 means "the latest", so evo would start a path with its last pose.
    let time_ns = time_ns.max(1);
    let sec = (time_ns / 1_000_000_000) as i32;
    let nanosec = (time_ns % 1_000_000_000) as u32;
    let transforms = poses.map(|(child_frame_id, pose)| TransformStamped {
        header: Header { sec, nanosec, frame_id: parent },
        child_frame_id,
        translation: pose.position,
        rotation: pose.rotation,
    });
    cdr::serialize_into::<_, _, _, cdr::CdrLe>(message, &transforms.collect::<Vec<_>>(), cdr::Infinite)
        .map_err(Error::new)
}

/// The fields of a `TFMessage`, then those of each type within it.
pub fn tf_schema() -> String {
    let types = [
        (
            "geometry_msgs/TransformStamped",
            "std_msgs/Header header\nstring child_frame_id\ngeometry_msgs/Transform transform",
        ),
        ("std_msgs/Header", "builtin_interfaces/Time stamp\nstring frame_id"),
        ("builtin_interfaces/Time", "int32 sec\nuint32 nanosec"),
        ("geometry_msgs/Transform", "geometry_msgs/Vector3 translation\ngeometry_msgs/Quaternion rotation"),
        ("geometry_msgs/Vector3", "float64 x\nfloat64 y\nfloat64 z"),
        ("geometry_msgs/Quaternion", "float64 x 0\nfloat64 y 0\nfloat64 z 0\nfloat64 w 1"),
    ];
    let rule = "=".repeat(80);
    let within = types.map(|(name, fields)| format!("{rule}\nMSG: {name}\n{fields}\n")).concat();
    format!("geometry_msgs/TransformStamped[] transforms\n{within}")
}
