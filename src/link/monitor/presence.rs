//! Whether a robot is there. The stream goes on without one, so its samples cannot tell.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use super::listener::Heard;
use crate::model::MessageKind;
use crate::model::hold::Hold;

/// A robot that has lost its power or its network closes no connection.
const SILENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Presence {
    connections: usize,
    has_had_visitor: bool,
    has_pose: bool,
    last_packet: Option<Instant>,
}

impl Presence {
    pub fn note(&mut self, heard: &Heard, connections: usize) {
        (self.connections, self.has_had_visitor) = (connections, true);
        if let Heard::Message(message) = heard {
            self.has_pose |= message.kind == MessageKind::Reading;
            self.last_packet = Some(Instant::now());
        }
    }

    pub fn hold(&self, address: SocketAddr) -> Option<Hold> {
        let silence = self.last_packet.map(|heard| heard.elapsed()).filter(|silence| *silence >= SILENCE);
        if !self.has_had_visitor {
            Some(Hold::Waiting(format!("Waiting for a robot to connect on {address}.")))
        } else if self.connections == 0 {
            Some(Hold::Lost(format!("The robot has gone. It can connect again on {address}.")))
        } else if !self.has_pose {
            Some(Hold::Waiting("A robot is connected. Waiting for its first pose.".into()))
        } else {
            silence.map(|silence| Hold::Waiting(format!("No robot has sent anything for {} s.", silence.as_secs())))
        }
    }
}
