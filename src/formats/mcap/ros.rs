//! Reads the ROS 2 messages that hold poses.

use serde::Deserialize;

use super::{Link, seconds};
use crate::model::Result;
use crate::ros::messages::{decode, text};

pub const TF_MESSAGE: &str = "tf2_msgs/msg/TFMessage";

/// A string is read as bytes, since the `cdr` crate allocates whatever length a string claims.
type Bytes = Vec<u8>;

#[derive(Deserialize)]
struct Header {
    sec: i32,
    nanosec: u32,
    frame_id: Bytes,
}

/// Also the start of an `Odometry`.
#[derive(Deserialize)]
struct TransformStamped {
    header: Header,
    child_frame_id: Bytes,
    translation: [f64; 3],
    rotation: [f64; 4],
}

/// Also the start of a `PoseWithCovarianceStamped`.
#[derive(Deserialize)]
struct PoseStamped {
    header: Header,
    position: [f64; 3],
    orientation: [f64; 4],
}

pub fn decode_transforms(message: &[u8]) -> Result<Vec<Link>> {
    Ok(decode::<Vec<_>>(message)?.into_iter().map(link).collect())
}

pub fn decode_transform(message: &[u8]) -> Result<Vec<Link>> {
    Ok(vec![link(decode(message)?)])
}

pub fn decode_pose(message: &[u8]) -> Result<Vec<Link>> {
    let PoseStamped { header, position, orientation } = decode(message)?;
    Ok(vec![link(TransformStamped {
        header,
        child_frame_id: Vec::new(),
        translation: position,
        rotation: orientation,
    })])
}

fn link(TransformStamped { header, child_frame_id, translation, rotation }: TransformStamped) -> Link {
    Link {
        stamp_s: seconds(header.sec, header.nanosec),
        parent: text(&header.frame_id),
        child: text(&child_frame_id),
        position: translation,
        rotation,
    }
}
