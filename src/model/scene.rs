//! What a display may know of a simulated world. Lengths are metres, in the stream's frame.

use serde::{Deserialize, Serialize};

/// The shapes of a stream's objects and the devices mounted on them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// One per object, in the stream's order.
    pub bodies: Vec<Body>,
    /// Every device of every robot.
    #[serde(default)]
    pub mounts: Vec<Mount>,
    /// There is an endless level floor at height 0, which is no object.
    #[serde(default)]
    pub ground: bool,
}

/// An object's collision shapes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Body {
    /// Empty for an object without a shape.
    pub parts: Vec<Part>,
    /// It never moves.
    pub fixed: bool,
    /// The colour that a sensor would report, as the scenario spells it.
    pub color: Option<String>,
}

/// One simple shape, placed in its object's own frame.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// Centred on `position`.
    pub shape: Shape,
    /// From the object's origin.
    pub position: [f32; 3],
    /// x, y, z, w.
    pub rotation: [f32; 4],
    /// It detects and never collides.
    pub detection_only: bool,
}

/// A simple shape. Cylinders and cones stand along Y, a cone with its tip up.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "whole lengths, named for what they are")]
pub enum Shape {
    Sphere { radius: f32 },
    Box { size: [f32; 3] },
    Cylinder { radius: f32, height: f32 },
    Cone { radius: f32, height: f32 },
}

/// Where a device sits on a robot. It looks along its own +Z.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    /// The robot, which is also an object's name.
    pub robot: String,
    /// The object that it moves with, if that is a link of the robot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// The name that its packets carry.
    pub name: String,
    /// `distance`, `lidar`, `gripper` and so on.
    pub kind: String,
    /// From the origin of the robot, or of the link.
    pub position: [f32; 3],
    /// x, y, z, w.
    pub rotation: [f32; 4],
    /// The angle that a scanning device sweeps, in radians.
    #[serde(default)]
    pub field_of_view: Option<f32>,
    /// The volume that it watches or reaches into.
    #[serde(default)]
    pub zone: Option<Shape>,
}
