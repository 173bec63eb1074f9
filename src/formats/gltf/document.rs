//! The JSON half of a binary glTF file.

use std::ops::Range;

use serde_json::{Value, json};

use crate::model::Object;

const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
/// The corners of the marker: its tip, then its base.
const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, -0.25], [-0.125, 0.0, 0.125], [0.125, 0.0, 0.125], [0.0, 0.125, 0.125]];

/// The triangles of a small dart that shows an object's forward and up.
pub fn marker() -> [f32; 36] {
    let triangles = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3].map(|corner| CORNERS[corner]);
    std::array::from_fn(|index| triangles[index / 3][index % 3])
}

/// The document, and the size of the binary data that it describes: the marker, then `keys` values
/// of each of the `moving` spans of a row, of which `first` is the first.
pub fn describe(
    name: &str,
    objects: &[Object],
    first: &[f32],
    moving: &[Range<usize>],
    keys: usize,
    last_s: f32,
) -> (Vec<u8>, u64) {
    let mut bytes = size_of_val(&marker()) as u64;
    let mut views = vec![json!({ "buffer": 0, "byteLength": bytes, "target": ARRAY_BUFFER })];
    let mut accessors = vec![json!({
        "bufferView": 0, "componentType": FLOAT, "count": 12, "type": "VEC3",
        "min": [-0.125, 0, -0.25], "max": [0.125, 0.125, 0.125],
    })];
    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    for span in moving {
        let length = keys as u64 * span.len() as u64 * 4;
        let mut accessor = json!({ "bufferView": views.len(), "componentType": FLOAT, "count": keys });
        if span.start == 0 {
            (accessor["type"], accessor["min"], accessor["max"]) = (json!("SCALAR"), json!([0]), json!([last_s]));
        } else {
            let path = match (span.start - 1) % 10 {
                0 => "translation",
                3 => "rotation",
                _ => "scale",
            };
            accessor["type"] = json!(format!("VEC{}", span.len()));
            channels
                .push(json!({ "sampler": samplers.len(), "target": { "node": (span.start - 1) / 10, "path": path } }));
            samplers.push(json!({ "input": 1, "output": accessors.len(), "interpolation": "LINEAR" }));
        }
        views.push(json!({ "buffer": 0, "byteOffset": bytes, "byteLength": length }));
        accessors.push(accessor);
        bytes += length;
    }
    let nodes = objects.iter().zip(first[1..].chunks(10)).map(|(object, values)| {
        json!({
            "name": object.name, "mesh": 0, "extras": { "entity_type": object.entity_type },
            "translation": values[..3], "rotation": values[3..7], "scale": values[7..],
        })
    });
    let mut document = json!({
        "asset": { "version": "2.0", "generator": "posetape" },
        "scene": 0,
        "scenes": [{ "name": name, "nodes": (0..objects.len()).collect::<Vec<_>>() }],
        "meshes": [{ "name": "marker", "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "buffers": [{ "byteLength": bytes }],
    });
    (document["nodes"], document["bufferViews"], document["accessors"]) =
        (nodes.collect(), views.into(), accessors.into());
    if !channels.is_empty() {
        let animation = [("name", name.into()), ("samplers", samplers.into()), ("channels", Value::from(channels))];
        document["animations"] = vec![Value::from_iter(animation)].into();
    }
    (document.to_string().into_bytes(), bytes)
}
