//! The behaviours that a file can choose. These comments are the descriptions in the JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::file::{Region, Triple, is_default, ratio, yes};
use crate::model::limits;

/// What an object does on every tick.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[schemars(deny_unknown_fields)]
pub enum BehaviourSpec {
    /// Walks to one random goal after another, at its own height, facing where it goes.
    Wander(Wander),
    /// Goes through a list of poses.
    Waypoints(Waypoints),
    /// Circles a point, from where it starts.
    Orbit(Orbit),
    /// Turns on the spot.
    Spin {
        /// About the world's axes.
        rate_deg_s: Triple,
    },
    /// Goes after another object, at its own height, facing it.
    Follow(Follow),
    /// Grows and shrinks in the stream.
    Pulse {
        /// The scale swings by this share of itself, either way.
        #[serde(default = "ratio::<1, 4>")]
        #[schemars(range(min = 0, max = 0.99))]
        amplitude: f64,
        /// One whole swing.
        #[serde(default = "ratio::<2, 1>")]
        #[schemars(range(min = 0.001))]
        period_s: f64,
    },
    /// Pushes a dynamic object at its centre of mass.
    Force(Force),
    /// Takes another object, carries it and releases it.
    Carry(Carry),
}

impl BehaviourSpec {
    /// Whether it sets its object's pose, which only prescribed motion allows.
    pub fn steers(&self) -> bool {
        !matches!(self, Self::Pulse { .. } | Self::Force(_) | Self::Carry(_))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline, deny_unknown_fields)]
pub struct Wander {
    /// Where its goals are, in the world. It may stray outside while it turns.
    pub region: Region,
    /// Its speed for each goal is drawn from here…
    #[serde(default = "ratio::<1, 2>")]
    #[schemars(range(min = 0, max = 1000))]
    pub min_speed: f64,
    /// …to here.
    #[serde(default = "ratio::<3, 2>")]
    #[schemars(range(min = 0, max = 1000))]
    pub max_speed: f64,
    /// Its sharpest turn.
    #[serde(default = "ratio::<45, 1>")]
    #[schemars(range(min = 1, max = 360))]
    pub turn_deg_s: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline, deny_unknown_fields)]
pub struct Waypoints {
    /// Visited in order, from where the object starts.
    #[schemars(length(min = 1, max = limits::WAYPOINTS))]
    pub points: Vec<Waypoint>,
    /// The mean speed to a point that has no travel_s.
    #[serde(default = "ratio::<1, 1>")]
    #[schemars(range(min = 0.000001))]
    pub speed: f64,
    /// After the last point, go to the first.
    #[serde(default)]
    pub repeat: bool,
    /// Start and stop gently at each point.
    #[serde(default)]
    pub ease: bool,
    /// Turn toward each point that has no rotation_deg, while setting off for it.
    #[serde(default)]
    pub face_travel: bool,
}

/// A pose to reach.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Waypoint {
    /// In the world; by default the same as before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub position: Option<Triple>,
    /// Reached by the shortest turn; by default the same as before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation_deg: Option<Triple>,
    /// How long it takes to get there.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(min = 0))]
    pub travel_s: Option<f64>,
    /// How long it stays there.
    #[serde(default)]
    #[schemars(range(min = 0))]
    pub wait_s: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline, deny_unknown_fields)]
pub struct Orbit {
    /// A point of the axis.
    #[serde(default)]
    pub center: Triple,
    /// About the world's axes.
    pub rate_deg_s: Triple,
    /// Face where it goes, rather than keep its rotation.
    #[serde(default = "yes")]
    pub face_travel: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline, deny_unknown_fields)]
pub struct Follow {
    /// The name of the object to follow.
    pub target: String,
    /// It comes no closer than this, seen from above.
    #[serde(default = "ratio::<1, 1>")]
    #[schemars(range(min = 0))]
    pub distance: f64,
    /// Its greatest speed.
    #[serde(default = "ratio::<3, 2>")]
    #[schemars(range(min = 0, max = 1000))]
    pub speed: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline, deny_unknown_fields)]
pub struct Force {
    /// Newtons.
    #[serde(default)]
    pub force: Triple,
    /// Newton metres.
    #[serde(default)]
    pub torque: Triple,
    /// Both turn with the object, as a thruster's would.
    #[serde(default)]
    pub local: bool,
    /// When it starts.
    #[serde(default)]
    #[schemars(range(min = 0))]
    pub start_s: f64,
    /// When it stops; by default never.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(min = 0))]
    pub end_s: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline, deny_unknown_fields)]
pub struct Carry {
    /// The name of the object to carry.
    pub object: String,
    /// When to take it, or with `reach` when to start trying.
    #[serde(default)]
    #[schemars(range(min = 0))]
    pub take_s: f64,
    /// Take it only once the two origins are this close.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(min = 0))]
    pub reach: Option<f64>,
    /// Where it is held, from the carrier's origin; by default where it is when taken.
    #[serde(default, skip_serializing_if = "is_default")]
    pub position: Option<Triple>,
    /// When to let go; by default never.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(min = 0))]
    pub release_s: Option<f64>,
    /// Let go as soon as the carried object's origin is in a shape of the object with this name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub release_in: Option<String>,
}
