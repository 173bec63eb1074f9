//! Scoring rules and robots' scripts. These comments are the descriptions in the JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::file::{Region, Triple, count, is_default, ratio};
use crate::model::limits;

/// Which objects are meant: those that match every field given.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Filter {
    /// An object's name; * stands for any text.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// An object's kind.
    #[serde(skip_serializing_if = "is_default")]
    pub kind: Option<String>,
    /// An object's colour, spelled the same way.
    #[serde(skip_serializing_if = "is_default")]
    pub color: Option<String>,
}

impl Filter {
    pub fn accepts(&self, name: &str, kind: Option<&str>, color: Option<&str>) -> bool {
        let allows = |wanted: &Option<String>, own| wanted.is_none() || wanted.as_deref() == own;
        allows(&self.kind, kind)
            && allows(&self.color, color)
            && self.name.as_ref().is_none_or(|pattern| wildmatch::WildMatch::new(pattern).matches(name))
    }
}

/// One way to gain or lose points.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Rule {
    /// What its share of the score is called; by default its type and its index, such as in_zone_0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Whose score it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub robot: Option<String>,
    /// Instead of a robot: every robot of this team.
    #[serde(default, skip_serializing_if = "is_default")]
    pub team: Option<String>,
    #[serde(flatten)]
    pub count: Counted,
    /// For each thing counted; negative for a penalty.
    pub points: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Counted {
    /// Each object that nothing carries and whose origin is in a zone.
    InZone {
        /// The name of the object whose shapes are the zone.
        zone: String,
        objects: Filter,
    },
    /// Each object that the robot carries.
    Carried {
        #[serde(default)]
        objects: Filter,
    },
    /// Each time that the robot touches one of these, after a second without.
    Touch { objects: Filter },
    /// Each metre between the robot and a point, seen from above.
    Distance {
        /// By default where the robot starts.
        #[serde(default, skip_serializing_if = "is_default")]
        from: Option<Triple>,
    },
    /// Each object that rests on others, all upright and carried by nothing, by its level.
    Stack(StackRule),
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct StackRule {
    /// What counts, such as planks.
    pub objects: Filter,
    /// What each must rest on, such as cans.
    pub on: Filter,
    /// On how many of those, at least.
    #[serde(default = "count::<1>")]
    #[schemars(range(min = 1, max = 256))]
    pub supports: u32,
    /// The name of the object in whose shapes its origin must be; by default it counts anywhere.
    #[serde(default, skip_serializing_if = "is_default")]
    pub zone: Option<String>,
    /// How far each may lean and still be upright.
    #[serde(default = "ratio::<10, 1>")]
    #[schemars(range(min = 0, max = 90))]
    pub max_tilt_deg: f64,
    /// How many times an object counts at level 1, 2 and so on. The last holds for any higher level.
    #[serde(default = "once")]
    #[schemars(length(min = 1, max = 256))]
    pub levels: Vec<f64>,
}

fn once() -> Vec<f64> {
    vec![1.0]
}

impl Rule {
    /// What the share of the rule at this index of `scoring` is called.
    pub fn label(&self, index: usize) -> String {
        let kind = match self.count {
            Counted::InZone { .. } => "in_zone",
            Counted::Carried { .. } => "carried",
            Counted::Touch { .. } => "touch",
            Counted::Distance { .. } => "distance",
            Counted::Stack(_) => "stack",
        };
        self.name.clone().unwrap_or_else(|| format!("{kind}_{index}"))
    }
}

/// A strategy. Like a real program, it knows only where it starts and what its sensors say.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Script {
    /// Done one after the other.
    #[schemars(length(min = 1, max = limits::SCRIPT_STEPS))]
    pub steps: Vec<Step>,
    /// After the last step, start again.
    #[serde(default)]
    pub repeat: bool,
    /// Its cruising speed.
    #[serde(default = "ratio::<1, 2>")]
    #[schemars(range(min = 0.001, max = 100))]
    pub speed: f64,
    /// It steers around whatever its lidar sees closer than this. 0: it does not.
    #[serde(default)]
    #[schemars(range(min = 0, max = 100))]
    pub avoid: f64,
    /// It gives up a step that drives after this long.
    #[serde(default = "ratio::<15, 1>")]
    #[schemars(range(min = 0.1))]
    pub timeout_s: f64,
}

/// One step of a script.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[schemars(deny_unknown_fields)]
pub enum Step {
    /// Sends a packet, then waits.
    Send {
        /// As on the robot link, such as: drive left:f=0.2 right:f=0.2
        packet: String,
        #[serde(default)]
        #[schemars(range(min = 0))]
        wait_s: f64,
    },
    /// Changes nothing for a while.
    Wait {
        #[schemars(range(min = 0))]
        wait_s: f64,
    },
    /// Drives to a point of the world, by odometry, and stops.
    GoTo {
        position: Triple,
        /// How close is close enough.
        #[serde(default = "ratio::<1, 50>")]
        #[schemars(range(min = 0.001))]
        tolerance: f64,
    },
    /// Turns on the spot toward a point of the world.
    Face { position: Triple },
    /// Drives to a new random point, again and again.
    Roam {
        region: Region,
        /// The time between two goals.
        #[serde(default = "ratio::<4, 1>")]
        #[schemars(range(min = 0.1))]
        every_s: f64,
    },
    /// Drives to the nearest element that it sees, searching if need be, until the gripper holds one.
    Fetch {
        #[serde(default)]
        objects: Filter,
        /// It searches here, and leaves alone whatever is outside.
        region: Region,
    },
}
