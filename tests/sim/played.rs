//! A whole run held in memory, to ask questions of.

use posetape::scenario::Scenario;
use posetape::simulation::Simulation;
use posetape::{Event, Header, Message, MessageKind, Packet, Source, Transform, Values};
use serde_json::{Value, json};

use crate::support::Folder;

pub const GRAVITY: f64 = 9.81;

pub struct Played {
    pub header: Header,
    pub frames: Vec<Vec<Transform>>,
    pub messages: Vec<Message>,
    pub warnings: Vec<String>,
}

pub fn scenario(json: &Value) -> Scenario {
    Scenario::parse(json.to_string().as_bytes(), "test").unwrap()
}

pub fn play(json: &Value) -> Played {
    Played::of(&mut Simulation::new(&scenario(json)).unwrap())
}

/// From a file in this folder, so that it can name others.
pub fn play_file(folder: &Folder, json: &Value) -> Played {
    folder.write("world.json", json.to_string());
    Played::of(&mut Simulation::new(&Scenario::open(folder.path("world.json")).unwrap()).unwrap())
}

pub fn play_built_in(name: &str, changes: &[(&str, &str)]) -> Played {
    let mut scenario = Scenario::built_in(name).unwrap();
    scenario.set(changes.iter().copied()).unwrap();
    Played::of(&mut Simulation::new(&scenario).unwrap())
}

/// Some fields of `base`, replaced or added.
pub fn with(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}

pub fn cuboid(name: &str, size: [f64; 3], position: [f64; 3]) -> Value {
    json!({ "name": name, "position": position, "shapes": [{ "type": "box", "size": size }] })
}

pub fn fixed(name: &str, size: [f64; 3], position: [f64; 3]) -> Value {
    with(cuboid(name, size, position), json!({ "motion": "fixed" }))
}

/// In the ros frame: a robot of 10 kg, 0.3 m wide, at the origin among `others`, that sends each
/// packet and then waits.
pub fn robot_world(duration_s: f64, devices: Value, script: &[(&str, f64)], others: &[Value]) -> Value {
    let shapes = json!([{ "type": "box", "size": [0.3, 0.3, 0.2], "position": [0, 0, 0.1] }]);
    let mut robot = json!({ "name": "robot", "shapes": shapes, "mass": 10, "devices": devices });
    if !script.is_empty() {
        let steps = script.iter().map(|(packet, wait_s)| json!({ "type": "send", "packet": packet, "wait_s": wait_s }));
        robot["script"] = json!({ "steps": steps.collect::<Vec<_>>() });
    }
    let objects = [&[robot], others].concat();
    json!({ "frame": "ros", "duration_s": duration_s, "ground": {}, "solver": { "length_scale": 0.1 }, "objects": objects })
}

#[track_caller]
pub fn assert_near<const N: usize>(actual: [f64; N], expected: [f64; N], tolerance: f64) {
    let is_near = actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() <= tolerance);
    assert!(is_near, "{actual:?} is not within {tolerance} of {expected:?}");
}

pub fn reals<const N: usize>(packet: &Packet, names: [&str; N]) -> [f64; N] {
    names.map(|name| packet.real(name).unwrap_or_else(|| panic!("no {name} in {packet}")))
}

impl Played {
    pub fn of(source: &mut dyn Source) -> Self {
        let (frames, messages, warnings) = Default::default();
        let mut played = Self { header: source.header().clone(), frames, messages, warnings };
        while let Some(event) = source.next_event().unwrap() {
            match event {
                Event::Sample(sample) => {
                    let Values::Float32(values) = sample.values else { panic!("not floats") };
                    played.frames.push(values.as_chunks().0.iter().map(Transform::from_channels).collect());
                }
                Event::Message(message) => played.messages.push(message.clone()),
                _ => {}
            }
        }
        played.warnings = source.take_warnings();
        played
    }

    /// The objects of the scenario, as a recording stores them.
    pub fn stored_objects(&self) -> Vec<Value> {
        json!(self.header.provenance)["scenario"]["objects"].as_array().unwrap().clone()
    }

    /// An object's transform in every frame.
    pub fn track(&self, name: &str) -> Vec<Transform> {
        let object = self.header.objects.iter().position(|object| object.name == name).unwrap();
        self.frames.iter().map(|frame| frame[object]).collect()
    }

    /// At the nearest frame.
    pub fn at(&self, name: &str, time_s: f64) -> Transform {
        self.track(name)[((time_s * self.header.rate_hz).round() as usize).min(self.frames.len() - 1)]
    }

    pub fn position(&self, name: &str, time_s: f64) -> [f64; 3] {
        self.at(name, time_s).position.map(f64::from)
    }

    pub fn rotation(&self, name: &str, time_s: f64) -> [f64; 4] {
        self.at(name, time_s).rotation.map(f64::from)
    }

    /// As a robot programmer sees an upright object: forward, left, and its heading to the left.
    pub fn planar(&self, name: &str, time_s: f64) -> [f64; 3] {
        let ([x, _, z], [_, sine, _, cosine]) = (self.position(name, time_s), self.rotation(name, time_s));
        [z, -x, -2.0 * (sine / cosine).atan()]
    }

    pub fn readings(&self, device: &str) -> Vec<&Message> {
        self.messages.iter().filter(|own| own.kind == MessageKind::Reading && own.packet.name == device).collect()
    }

    /// The last reading up to a time.
    pub fn reading(&self, device: &str, time_s: f64) -> &Packet {
        &self.readings(device).iter().rfind(|reading| reading.time_s <= time_s + 1e-9).unwrap().packet
    }

    pub fn score(&self, robot: &str) -> f64 {
        let last = self.messages.iter().rfind(|own| own.kind == MessageKind::Score && own.robot == robot);
        last.unwrap().packet.real("score").unwrap()
    }
}
