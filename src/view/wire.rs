//! What a page and the server say to each other; page/types.js is the other side.
//!
//! A question is JSON. Its answer is a little-endian `u32`, that many bytes of JSON, then `f32`s:
//! ten for each object, then three for each object at each point of the trail.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::board::Held;
use super::chart::Subject;
use super::describe::describe;
use super::run::{Set, State, Stream};
use super::show::{Picture, Place};
use super::stage::Stage;
use crate::model::{Error, Packet, Result, Value};
use crate::pipeline::{Control, Remote};

/// Farther than this, a move is a slip of the page and would upset the physics.
const FARTHEST_MOVE_M: f64 = 1e5;

/// The numbers of what the page already has, and what it wants.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    /// The page has just been loaded.
    is_first: bool,
    /// The run that the numbers belong to.
    run: String,
    stream: u64,
    notes: u64,
    picture: u64,
    messages: Vec<u64>,
    chart: u64,
    /// Absent when the page has the picture of a recording that it wants.
    place: Option<Place>,
    subject: Option<Subject>,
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
    let question: Question = serde_json::from_slice(question).map_err(Error::new)?;
    if question.is_first {
        stage.reload();
    }
    Ok(answer_to(stage, question))
}

/// All that there is to know, for a page that has not asked.
pub fn farewell(stage: &Stage) -> Vec<u8> {
    answer_to(stage, Question::default())
}

fn answer_to(stage: &Stage, mut question: Question) -> Vec<u8> {
    let run = stage.run();
    let set = run.set();
    if question.run != run.id {
        question = Question { place: question.place.filter(|_| question.is_first), ..Question::default() };
    }
    let (state, status) = set.condition();
    let mut json = json!({
        "run": run.id,
        "state": state,
        "status": status,
        "is_over": set.is_over,
        "can_move": set.moves.is_some(),
    });
    let mut floats = Vec::new();
    if let Some(remote) = &set.remote {
        json["replay"] = drive(remote, &question.controls, &set);
    }
    if question.notes != set.notes_number {
        json["notes"] = json!(*set.notes);
        json["notes"]["number"] = set.notes_number.into();
    }
    if let Some(stream) = &set.stream {
        if question.stream != set.stream_number {
            json["stream"] = describe(stream, &set, stage);
            question = Question { place: question.place, ..Question::default() };
        }
        if let Some(moved) = &question.moved {
            forward(moved, stream, &set);
        }
        let is_live = stream.show.span().is_none();
        let place = question.place.or(is_live.then(Place::default)).filter(|_| state != State::Replaced);
        match place.map_or(Ok(None), |place| stream.show.picture(place, question.picture)) {
            Ok(None) => {}
            Ok(Some(shown)) => json["picture"] = picture(&shown, &question.messages, &mut floats),
            Err(error) => run.fail(&error),
        }
        let chart = question.subject.and_then(|subject| stream.show.chart(&subject));
        if let Some(chart) = chart.filter(|chart| chart.number != question.chart) {
            json["chart"] = json!(*chart);
        }
        (json["span"], json["vitals"]) = (json!(stream.show.span()), json!(stream.show.vitals()));
    }
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    [&(text.len() as u32).to_le_bytes(), &text[..], bytemuck::cast_slice(&floats)].concat()
}

/// Passes on a page's controls, and says where the replay is.
fn drive(remote: &Remote, lines: &[String], set: &Set) -> Json {
    let controls = lines.iter().filter_map(|line| line.parse().ok());
    controls.filter(|control| *control != Control::Quit).for_each(|control| remote.send(control));
    let position = remote.position();
    let mut json = json!(position);
    json["frames"] = json!(set.replayed.map(|(span, _)| span.frames));
    json["frame"] = json!(set.replayed.and_then(|(span, rate_hz)| span.frame_at(position.time_s, rate_hz)));
    json
}

fn picture(picture: &Picture, known: &[u64], floats: &mut Vec<f32>) -> Json {
    floats.extend(picture.transforms.iter().flat_map(|transform| transform.channels()));
    floats.extend(picture.trail.iter().flat_map(|(_, positions)| positions.as_flattened()));
    json!({
        "number": picture.number,
        "time_s": picture.time_s,
        "until_s": picture.until_s,
        "frame": picture.frame,
        "trail_s": picture.trail.iter().map(|(time_s, _)| *time_s).collect::<Json>(),
        "messages": picture.messages.iter().map(|held| message(held, known)).collect::<Json>(),
    })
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
        "time_s": message.time_s,
        "kind": message.kind.name(),
        "robot": message.robot,
        "name": message.packet.name,
        "variables": variables.collect::<Json>(),
    })
}
