//! `foxglove.FrameTransforms` in JSON.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Link, seconds};
use crate::coords::Foreign;
use crate::formats::export::{push_json_text, push_number};
use crate::model::{Error, Result};

pub const SCHEMA_NAME: &str = "foxglove.FrameTransforms";

#[derive(Deserialize)]
struct FrameTransforms {
    transforms: Vec<FrameTransform>,
}

#[derive(Deserialize)]
struct FrameTransform {
    timestamp: Time,
    parent_frame_id: String,
    child_frame_id: String,
    translation: Vector,
    rotation: Quaternion,
}

#[derive(Deserialize)]
struct Time {
    sec: u32,
    nsec: u32,
}

#[derive(Deserialize)]
struct Vector {
    x: f64,
    y: f64,
    z: f64,
}

#[derive(Deserialize)]
struct Quaternion {
    x: f64,
    y: f64,
    z: f64,
    w: f64,
}

pub fn decode(message: &[u8]) -> Result<Vec<Link>> {
    let message: FrameTransforms = serde_json::from_slice(message).map_err(Error::new)?;
    let link = |FrameTransform { timestamp, parent_frame_id, child_frame_id, translation, rotation }| Link {
        stamp_s: seconds(timestamp.sec, timestamp.nsec),
        parent: parent_frame_id,
        child: child_frame_id,
        position: [translation.x, translation.y, translation.z],
        rotation: [rotation.x, rotation.y, rotation.z, rotation.w],
    };
    Ok(message.transforms.into_iter().map(link).collect())
}

/// Appends one message, of the poses of children of `parent`.
pub fn encode<'a>(message: &mut Vec<u8>, time_ns: u64, parent: &str, poses: impl Iterator<Item = (&'a str, Foreign)>) {
    let sec = time_ns / 1_000_000_000;
    let nsec = time_ns % 1_000_000_000;
    let start =
        format!(r#"{{"timestamp":{{"sec":{sec},"nsec":{nsec}}},"parent_frame_id":"{parent}","child_frame_id":"#);
    message.extend_from_slice(b"{\"transforms\":[");
    for (child, pose) in poses {
        message.extend_from_slice(start.as_bytes());
        push_json_text(message, child);
        push_vector(message, b",\"translation\":", &pose.position);
        push_vector(message, b",\"rotation\":", &pose.rotation);
        message.extend_from_slice(b"},");
    }
    message.pop_if(|last| *last == b',');
    message.extend_from_slice(b"]}");
}

fn push_vector(message: &mut Vec<u8>, key: &[u8], values: &[f64]) {
    message.extend_from_slice(key);
    for (opening, &value) in [b"{\"x\":", b",\"y\":", b",\"z\":", b",\"w\":"].into_iter().zip(values) {
        message.extend_from_slice(opening);
        push_number(message, value as f32);
    }
    message.push(b'}');
}

/// Foxglove requires every field.
pub fn schema() -> String {
    let record = |title: &str, fields: &[(&str, Json)]| {
        let required: Json = fields.iter().map(|&(key, _)| key).collect();
        json!({ "title": title, "type": "object", "properties": Json::from_iter(fields.to_vec()), "required": required })
    };
    let numbers = ["x", "y", "z", "w"].map(|key| (key, json!({ "type": "number" })));
    let up_to = |maximum: u32| json!({ "type": "integer", "minimum": 0, "maximum": maximum });
    let transform = [
        ("timestamp", record("time", &[("sec", up_to(u32::MAX)), ("nsec", up_to(999_999_999))])),
        ("parent_frame_id", json!({ "type": "string" })),
        ("child_frame_id", json!({ "type": "string" })),
        ("translation", record("foxglove.Vector3", &numbers[..3])),
        ("rotation", record("foxglove.Quaternion", &numbers)),
    ];
    let transforms = json!({ "type": "array", "items": record("foxglove.FrameTransform", &transform) });
    record(SCHEMA_NAME, &[("transforms", transforms)]).to_string()
}
