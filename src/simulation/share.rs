//! What one scoring rule adds to one robot's score.
//!
//! A run ends with a message for each. It is a debug packet of the world, so that no digest depends on it.

use serde_json::{Map, Value};

use crate::model::{Message, MessageKind, Packet};

const PACKET: &str = "share";

#[derive(Debug, Clone, PartialEq)]
pub struct Share {
    pub robot: String,
    pub rule: String,
    pub points: f64,
}

impl Share {
    /// The share that a message tells of, if it does.
    pub fn of(message: &Message) -> Option<Self> {
        let Message { kind: MessageKind::Debug, robot, packet, .. } = message else { return None };
        if !robot.is_empty() || packet.name != PACKET {
            return None;
        }
        Some(Self {
            robot: packet.text("robot")?.into(),
            rule: packet.text("rule")?.into(),
            points: packet.real("points")?,
        })
    }

    pub(super) fn packet(self) -> Packet {
        Packet::new(PACKET).with("robot", self.robot).with("rule", self.rule).with("points", self.points)
    }

    /// Points by robot, then by rule.
    pub fn to_json(shares: &[Self]) -> Map<String, Value> {
        let mut robots = Map::new();
        for Self { robot, rule, points } in shares {
            robots.entry(robot).or_insert(Value::Null)[rule] = (*points).into();
        }
        robots
    }
}
