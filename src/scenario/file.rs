//! The top of a scenario file. These comments are the descriptions in the JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::include::Include;
use super::vary::Variation;
use super::{EventSpec, ObjectSpec, Rule};
use crate::coords::Frame;
use crate::model::{Mesh, limits};

pub type Triple = [f64; 3];

/// As a whole number, which is how the schema writes it.
pub const MAX_RATE_HZ: u32 = limits::RATE_HZ as u32;

/// A default value, as serde wants it: a function.
pub fn ratio<const NUMERATOR: i32, const DENOMINATOR: i32>() -> f64 {
    f64::from(NUMERATOR) / f64::from(DENOMINATOR)
}

pub fn count<const COUNT: u32>() -> u32 {
    COUNT
}

pub fn yes() -> bool {
    true
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A world for posetape to simulate. Units are SI unless a field's name says otherwise.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "posetape scenario", deny_unknown_fields)]
pub struct File {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema", default, skip_serializing)]
    #[schemars(!skip_serializing)]
    #[expect(dead_code, reason = "only editors read it")]
    schema: Option<String>,
    /// For people to read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// The axes of every position, size and rotation in this file. Lengths are always metres.
    #[serde(default)]
    pub frame: Axes,
    /// The seed of every random stream.
    #[serde(default)]
    pub seed: u64,
    /// How long it runs.
    #[serde(default = "ratio::<10, 1>")]
    #[schemars(range(min = 0.0001, max = 1e9))]
    pub duration_s: f64,
    /// Samples per second in the output. It never changes the motion.
    #[serde(default = "ratio::<60, 1>")]
    #[schemars(range(min = 0.000001, max = MAX_RATE_HZ))]
    pub rate_hz: f64,
    /// Simulation steps per second.
    #[serde(default = "ratio::<240, 1>")]
    #[schemars(range(min = 10, max = MAX_RATE_HZ))]
    pub tick_hz: f64,
    /// The downward acceleration.
    #[serde(default = "ratio::<981, 100>")]
    #[schemars(range(min = -1000, max = 1000))]
    pub gravity: f64,
    /// How contacts are solved.
    #[serde(default)]
    pub solver: Solver,
    /// An endless level floor at height 0, which is not an object of the stream.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ground: Option<Ground>,
    /// In the stream's order.
    #[schemars(length(max = limits::OBJECTS))]
    pub objects: Vec<ObjectSpec>,
    /// Other files' objects, which come after these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::OBJECTS))]
    pub include: Vec<Include>,
    /// A robot's score is the sum over its rules.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::SCORING_RULES))]
    pub scoring: Vec<Rule>,
    /// What goes into a Markers stream beside the poses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::SCENARIO_EVENTS))]
    pub events: Vec<EventSpec>,
    /// Values that each seed draws for itself, by their paths as --set takes them. A * in a name stands for any text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vary: Option<BTreeMap<String, Variation>>,
    /// The triangles of each mesh file, as a recording stores them. A file that is named here is not read.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub meshes: BTreeMap<String, Mesh>,
}

impl File {
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).expect("a scenario is plain data")
    }
}

/// A convention for axes.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Axes {
    /// X right, Y up, Z forward.
    #[default]
    Stream,
    /// The same as stream.
    Unity,
    /// X forward, Y left, Z up.
    Ros,
    /// X forward, Y right, Z down.
    Ned,
    /// X right, Y up, Z backward.
    Gltf,
    /// The same as gltf.
    Openxr,
    /// The same as gltf.
    Godot,
    /// X right, Y forward, Z up.
    Blender,
}

impl Axes {
    pub fn frame(self) -> Frame {
        match self {
            Self::Stream | Self::Unity => Frame::Stream,
            Self::Ros => Frame::Ros,
            Self::Ned => Frame::Ned,
            Self::Gltf | Self::Openxr | Self::Godot => Frame::Gltf,
            Self::Blender => Frame::Blender,
        }
    }
}

/// How contacts are solved.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Solver {
    /// Solver steps in each tick: more are slower and more exact.
    #[schemars(range(min = 1, max = 64))]
    pub substeps: u32,
    /// Tolerances grow with it, and no body goes faster than 400 times it per second. Use 0.1 for
    /// objects of a few centimetres.
    #[schemars(range(min = 0.001, max = 1000))]
    pub length_scale: f64,
    /// A body is at rest while no point of it is faster than this. 0: none ever is.
    #[schemars(range(min = 0, max = 10))]
    pub sleep_speed: f64,
    /// Bodies at rest for this long are no longer computed, until something disturbs them.
    #[schemars(range(min = 0.01))]
    pub sleep_after_s: f64,
    /// Solves contacts more closely, and more slowly, with friction at each of their points.
    #[serde(skip_serializing_if = "is_default")]
    pub precise_rolling: bool,
}

impl Default for Solver {
    fn default() -> Self {
        Self { substeps: 4, length_scale: 1.0, sleep_speed: 0.005, sleep_after_s: 0.5, precise_rolling: false }
    }
}

/// An endless level floor at height 0.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Ground {
    /// As an object's.
    #[serde(default = "ratio::<1, 2>")]
    #[schemars(range(min = 0, max = 10))]
    pub friction: f64,
    /// As an object's.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1))]
    pub elasticity: f64,
}

/// The box between two opposite corners, along the world's axes.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Region {
    /// The least value along each axis.
    pub min: Triple,
    /// The greatest value along each axis.
    pub max: Triple,
}
