//! What a page and the server say to each other; page/types.js is the other side.
//!
//! A question is JSON. Its answer is a little-endian `u32`, that many bytes of JSON, then `f32`s:
//! ten for each object, then three for each object at each point of the trail.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::stage::{Set, Stream};
use super::{Held, Place, Stage, State};
use crate::model::{Error, Packet, Result, Shape, Value};
use crate::pipeline::Control;
use crate::render::{Appearance, Color, Look, size_of};

/// Farther than this, a move is a slip of the page and would upset the physics.
const FARTHEST_MOVE_M: f64 = 1e5;

/// The numbers of what the page already has, and what it wants.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    stream: u64,
    notes: u64,
    picture: u64,
    messages: Vec<u64>,
    /// Absent when the page has the picture of a recording that it wants.
    place: Option<Place>,
    #[serde(rename = "move")]
    moved: Option<Move>,
    /// Lines of `replay --control`.
    controls: Vec<String>,
}

#[derive(Deserialize)]
struct Move {
    object: String,
    position: [f64; 3],
}

pub fn answer(stage: &Stage, question: &[u8]) -> Result<Vec<u8>> {
    let mut question: Question = serde_json::from_slice(question).map_err(Error::new)?;
    let set = stage.set();
    let mut json = json!({ "state": set.state, "status": set.status, "can_move": set.moves.is_some() });
    let mut floats = Vec::<f32>::new();
    if let Some(remote) = &set.remote {
        let controls = question.controls.iter().filter_map(|line| line.parse().ok());
        controls.filter(|control| *control != Control::Quit).for_each(|control| remote.send(control));
        json["replay"] = json!(remote.position());
    }
    if question.notes != set.notes_number {
        json["notes"] = json!(*set.notes);
        json["notes"]["number"] = set.notes_number.into();
    }
    if let Some(stream) = &set.stream {
        if question.stream != set.stream_number {
            json["stream"] = describe(stream, set.stream_number, stage.appearance());
            question = Question { place: Some(question.place.unwrap_or_default()), ..Question::default() };
        }
        if let Some(moved) = &question.moved {
            forward(moved, stream, &set);
        }
        json["vitals"] = json!(stream.show.vitals());
        match question.place.map_or(Ok(None), |place| stream.show.picture(place, question.picture)) {
            Ok(None) => {}
            Ok(Some(picture)) => {
                floats.extend(picture.transforms.iter().flat_map(|transform| transform.channels()));
                floats.extend(picture.trail.iter().flat_map(|(_, positions)| positions.as_flattened()));
                json["picture"] = json!({
                    "number": picture.number,
                    "time_s": picture.time_s,
                    "frame": picture.frame,
                    "trail_s": picture.trail.iter().map(|(time_s, _)| *time_s).collect::<Json>(),
                    "messages": picture.messages.iter().map(|held| message(held, &question.messages)).collect::<Json>(),
                });
            }
            Err(error) => (json["state"], json["status"]) = (json!(State::Failed), error.to_string().into()),
        }
    }
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    Ok([&(text.len() as u32).to_le_bytes(), &text[..], bytemuck::cast_slice(&floats)].concat())
}

fn forward(moved: &Move, stream: &Stream, set: &Set) {
    let is_sound = moved.position.iter().all(|value| value.abs() <= FARTHEST_MOVE_M)
        && stream.header.objects.iter().any(|object| object.name == moved.object);
    if let Some(moves) = set.moves.as_ref().filter(|_| is_sound) {
        let [x, y, z] = moved.position;
        // A full queue means that the simulation is not advancing; the page shows as much.
        let _ =
            moves.try_send(Packet::new("move").with("object", &*moved.object).with("x", x).with("y", y).with("z", z));
    }
}

fn describe(stream: &Stream, number: u64, appearance: &Appearance) -> Json {
    let header = &stream.header;
    let looks = appearance.looks(&header.objects, header.scene.as_ref());
    let objects = header.objects.iter().zip(&looks).map(|(object, look)| {
        json!({
            "name": object.name,
            "entity_type": object.entity_type,
            "color": look.color,
            "type_color": Color::of_entity_type(&object.entity_type),
            "pieces": pieces(look),
            "is_marker": look.is_marker,
            "is_fixed": look.is_fixed,
            "has_label": look.has_label,
            "has_trail": look.has_trail,
        })
    });
    let mounts = header.scene.iter().flat_map(|scene| &scene.mounts).map(|mount| {
        json!({
            "robot": mount.robot,
            "link": mount.link,
            "name": mount.name,
            "kind": mount.kind,
            "position": mount.position,
            "rotation": mount.rotation,
            "field_of_view": mount.field_of_view,
            "zone": mount.zone.map(|zone| json!({ "form": form(zone), "size": size_of(zone) })),
        })
    });
    json!({
        "number": number,
        "title": stream.title,
        "rate_hz": header.rate_hz,
        "extent": stream.show.extent().map(|e| json!({ "frames": e.frames, "first_s": e.first_s, "last_s": e.last_s })),
        "objects": objects.collect::<Json>(),
        "mounts": mounts.collect::<Json>(),
    })
}

fn pieces(look: &Look) -> Json {
    let pieces = look.pieces.iter().map(|piece| {
        json!({
            "form": form(piece.shape),
            "size": size_of(piece.shape),
            "position": piece.position,
            "rotation": piece.rotation,
            "color": piece.color,
            "opacity": piece.opacity,
        })
    });
    pieces.collect()
}

fn form(shape: Shape) -> &'static str {
    match shape {
        Shape::Box { .. } => "box",
        Shape::Sphere { .. } => "sphere",
        Shape::Cylinder { .. } => "cylinder",
        Shape::Cone { .. } => "cone",
    }
}

fn message(Held { number, message }: &Held, known: &[u64]) -> Json {
    if known.contains(number) {
        return json!({ "number": number });
    }
    // Numbers go as text, since JSON has no NaN and JavaScript no 64-bit integer.
    let variables = message.packet.variables.iter().map(|(name, value)| {
        let (kind, text) = match value {
            Value::Integer(integer) => ("i", integer.to_string()),
            Value::Real(real) => ("f", real.to_string()),
            Value::Bool(truth) => ("b", truth.to_string()),
            Value::Text(text) => ("s", text.clone()),
            Value::Bytes(bytes) => ("x", BASE64_STANDARD.encode(bytes)),
        };
        json!({ "name": name, "type": kind, "text": text })
    });
    json!({
        "number": number,
        "kind": message.kind.name(),
        "robot": message.robot,
        "name": message.packet.name,
        "variables": variables.collect::<Json>(),
    })
}
