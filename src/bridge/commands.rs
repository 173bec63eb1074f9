//! From the messages that ROS sends to the robot's commands.

use std::sync::mpsc;

use nalgebra::{Isometry3, Vector3};

use crate::link::{Controller, DeviceInfo, Flow, RobotInfo, Turn};
use crate::model::{Error, Header, Packet, Result};
use crate::ros::messages::{self, STRING, TWIST, TWIST_STAMPED, Type};
use crate::ros::mount_pose;

/// What the bridge listens to. Of a topic's types, the first is the usual one.
pub const SUBSCRIPTIONS: [(&str, Type); 3] =
    [("/cmd_vel", TWIST), ("/cmd_vel", TWIST_STAMPED), ("/posetape/command", STRING)];

/// The linear speeds, then the angular ones.
type Twist = [[f64; 3]; 2];

/// A robot's wheels, tracks or legs.
pub struct Drive {
    device: DeviceInfo,
    mount: Isometry3<f64>,
}

impl Drive {
    pub fn of(robot: &RobotInfo, header: &Header) -> Option<Self> {
        let is_drive = |device: &&DeviceInfo| ["differential", "tracks", "omni", "legs"].contains(&&*device.kind);
        let device = robot.devices.iter().find(is_drive)?;
        let mounts = &header.scene.as_ref()?.mounts;
        let mount = mounts.iter().find(|mount| mount.robot == robot.name && mount.name == device.name)?;
        Some(Self { device: device.clone(), mount: mount_pose(mount) })
    }

    /// The twist is that of the robot's origin.
    fn command(&self, [linear, angular]: Twist) -> Packet {
        let spin = Vector3::from(angular);
        let at_mount = Vector3::from(linear) + spin.cross(&self.mount.translation.vector);
        let speed = self.mount.inverse_transform_vector(&at_mount);
        let omega = self.mount.inverse_transform_vector(&spin).z;
        let packet = Packet::new(&self.device.name);
        let details = Packet { variables: self.device.details.clone(), ..packet.clone() };
        let Some(width) = details.real("width") else {
            return packet.with("vx", speed.x).with("vy", speed.y).with("omega", omega);
        };
        // Tracks skid, and turn as wheels that are further apart would.
        let length = details.real("length").unwrap_or(0.0);
        let side = omega * width * (1.0 + (length / (2.0 * width)).powi(2)) / 2.0;
        packet.with("left", speed.x - side).with("right", speed.x + side)
    }
}

/// The packet that a message of this type stands for.
pub fn packet(kind: Type, message: &[u8], drive: Option<&Drive>) -> Result<Packet> {
    let twist = match kind {
        STRING => return messages::text(&messages::decode::<Vec<u8>>(message)?).parse(),
        TWIST => messages::decode(message)?,
        _ => messages::decode::<(i32, u32, Vec<u8>, Twist)>(message)?.3,
    };
    Ok(drive.ok_or_else(|| Error::new("the robot has no wheels, tracks or legs"))?.command(twist))
}

/// Sends packets that are already checked, at the first tick after they arrive.
pub struct Relay(pub mpsc::Receiver<Packet>);

impl Controller for Relay {
    fn act(&mut self, turn: &mut Turn<'_>) -> Result<Flow> {
        self.0.try_iter().try_for_each(|packet| turn.send(packet))?;
        Ok(Flow::Go)
    }
}
