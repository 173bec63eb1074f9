//! Objects, their shapes and groups of them. These comments are the descriptions in the JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::file::{Region, Triple, is_default, ratio};
use super::{BehaviourSpec, DeviceSpec, Inertia, Script};
use crate::model::limits;

/// One object, or with `group` many alike. An object with devices is a robot.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct ObjectSpec {
    /// Letters, digits, _ and -. A group's members add _00, _01…, and {type} is their entity type.
    pub name: String,
    /// For people to read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// Enemy, Target, Civil, TeamMate or Neutral, or a word agreed with the receivers.
    #[serde(default = "neutral")]
    pub entity_type: String,
    /// What sensors, grippers and scoring rules call it, such as puck.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: Option<String>,
    /// A name or #rrggbb, for sensors, scoring rules and displays.
    #[serde(default, skip_serializing_if = "is_default")]
    pub color: Option<String>,
    /// Where its origin starts, in the world.
    #[serde(default)]
    pub position: Triple,
    /// Turns about the world's X, then Y, then Z.
    #[serde(default)]
    pub rotation_deg: Triple,
    /// The scale in the stream. Shapes keep their size whatever it is.
    #[serde(default = "ones")]
    #[schemars(inner(range(min = 0.000001)))]
    pub scale: Triple,
    /// One, or several for a compound. Without any, nothing can touch or detect it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::OBJECT_SHAPES))]
    pub shapes: Vec<PartSpec>,
    /// A URDF file, which gives it its shapes, its mass and its arms.
    #[serde(default, skip_serializing_if = "is_default")]
    pub urdf: Option<String>,
    /// Joints of the URDF that stay at 0, as if they were fixed.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = limits::OBJECT_SHAPES))]
    pub locked_joints: Vec<String>,
    /// By default prescribed if it has no solid shape or a behaviour steers it, and else dynamic.
    #[serde(default, skip_serializing_if = "is_default")]
    pub motion: Option<Motion>,
    /// By default spread evenly through its solid shapes.
    #[serde(default = "ratio::<1, 1>")]
    #[schemars(range(min = 0.000001))]
    pub mass: f64,
    /// From its origin; by default that of its solid shapes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub center_of_mass: Option<Triple>,
    /// XX, YY, ZZ, XY, XZ and YZ of the tensor about its centre of mass; by default that of its solid shapes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inertia: Option<Inertia>,
    /// Coulomb's coefficient. A contact uses the lesser of its two sides'.
    #[serde(default = "ratio::<1, 2>")]
    #[schemars(range(min = 0, max = 10))]
    pub friction: f64,
    /// The share of its speed that a bounce keeps. A contact uses the greater of its two sides'.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1))]
    pub elasticity: f64,
    /// The force that keeps it rolling, as a share of what presses it on the floor.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(min = 0, max = 1))]
    pub rolling_resistance: f64,
    /// The rate, per second, at which a dynamic object loses speed and spin by itself.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(min = 0, max = 1000))]
    pub damping: f64,
    /// A dynamic object's velocity at the start.
    #[serde(default)]
    pub velocity: Triple,
    /// A dynamic object's spin at the start, about the world's axes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spin_deg_s: Triple,
    /// The object that carries it from the start.
    #[serde(default, skip_serializing_if = "is_default")]
    pub carried_by: Option<String>,
    /// Run in this order on every tick.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::OBJECT_PARTS))]
    pub behaviours: Vec<BehaviourSpec>,
    /// Makes many of this object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
    /// The robots of one team share one score.
    #[serde(default, skip_serializing_if = "is_default")]
    pub team: Option<String>,
    /// Its sensors and actuators.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::OBJECT_PARTS))]
    pub devices: Vec<DeviceSpec>,
    /// What the robot does when no program drives it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub script: Option<Script>,
}

fn neutral() -> String {
    "Neutral".into()
}

fn ones() -> Triple {
    [1.0; 3]
}

impl ObjectSpec {
    pub fn is_robot(&self) -> bool {
        !self.devices.is_empty()
    }

    pub fn is_solid(&self) -> bool {
        self.shapes.iter().any(|part| !part.detection_only)
    }

    /// The arms that a device of this robot is mounted on, the nearest first. It ends even if they form a ring.
    pub fn arms_under<'a>(&'a self, device: &DeviceSpec) -> impl Iterator<Item = &'a DeviceSpec> + use<'a> {
        let under = |device: &DeviceSpec| self.devices.iter().find(|own| Some(&own.name) == device.on.as_ref());
        std::iter::successors(under(device), move |arm| under(arm)).take(self.devices.len())
    }

    pub fn motion(&self) -> Motion {
        let is_dynamic = self.is_solid() && !self.behaviours.iter().any(BehaviourSpec::steers);
        self.motion.unwrap_or(if is_dynamic { Motion::Dynamic } else { Motion::Prescribed })
    }
}

/// What moves an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Motion {
    /// Nothing.
    Fixed,
    /// Gravity, forces and contacts.
    Dynamic,
    /// Its behaviours. It pushes dynamic objects, and nothing pushes it.
    Prescribed,
}

/// A shape, placed in its object.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct PartSpec {
    #[serde(flatten)]
    pub shape: ShapeSpec,
    /// Its centre, or a mesh's own origin, from the object's origin.
    #[serde(default)]
    pub position: Triple,
    /// Turns about the object's X, then Y, then Z.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation_deg: Triple,
    /// It never collides and rays pass through it: it is a zone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detection_only: bool,
}

/// A shape. Lengths are whole, not halves.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ShapeSpec {
    /// A ball.
    Sphere {
        #[schemars(range(min = 0.0001, max = 10_000))]
        radius: f64,
    },
    /// A box.
    Box {
        #[schemars(inner(range(min = 0.0001, max = 10_000)))]
        size: Triple,
    },
    /// An upright cylinder.
    Cylinder {
        #[schemars(range(min = 0.0001, max = 10_000))]
        radius: f64,
        #[schemars(range(min = 0.0001, max = 10_000))]
        height: f64,
    },
    /// A cone with its tip up, centred at half its height.
    Cone {
        #[schemars(range(min = 0.0001, max = 10_000))]
        radius: f64,
        #[schemars(range(min = 0.0001, max = 10_000))]
        height: f64,
    },
    /// Triangles along the scenario's axes. It collides as they are on a fixed object, and else as their convex hull.
    Mesh {
        /// An STL or OBJ file, from the scenario's folder.
        file: String,
        /// Metres for each unit of the file: 0.001 for millimetres.
        #[serde(default = "ratio::<1, 1>")]
        #[schemars(range(min = 0.000000001))]
        scale: f64,
        /// A further factor along each axis. A negative one mirrors it.
        #[serde(default = "ones")]
        stretch: Triple,
    },
}

/// Many of one object, scattered in a region or stacked in a grid.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Group {
    /// How many.
    #[schemars(range(max = limits::OBJECTS))]
    pub count: u32,
    /// With this, the seed chooses how many, from count up to it.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(max = limits::OBJECTS))]
    pub max_count: Option<u32>,
    /// Each member starts anywhere in it, measured from the object's position.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<Region>,
    /// Instead of a region: a square grid of at most this many layers, rising from the position.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(min = 1, max = 10_000))]
    pub layers: Option<u32>,
    /// In a region, the least distance from the origin of any earlier object. In a grid, its step.
    #[serde(default)]
    #[schemars(range(min = 0, max = 10_000))]
    pub spacing: f64,
    /// In a grid, each member is off its place by up to this along each axis.
    #[serde(default)]
    #[schemars(range(min = 0, max = 10_000))]
    pub jitter: f64,
    /// Turns each member about the vertical by a random angle.
    #[serde(default)]
    pub random_heading: bool,
    /// The members take these in turn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub entity_types: Vec<String>,
    /// The members take these in turn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub colors: Vec<String>,
}
