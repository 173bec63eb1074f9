//! The one trait of scripted, recorded, in-process and TCP controllers.

use super::RobotInfo;
use crate::model::{Digest, MessageKind, Object, Packet, Result, Transform};

/// Decides what one robot does.
///
/// Before each tick, every robot's controller gets [`sense`](Self::sense), then every one gets
/// [`act`](Self::act). When time is up there is a last `sense`, then [`end`](Self::end).
///
/// ```
/// use posetape::link::{Clock, Controller, Flow, Turn};
/// use posetape::{Packet, Result};
///
/// /// Drives ahead, and stops short of whatever is in the way.
/// struct Cautious {
///     is_clear: bool,
/// }
///
/// impl Controller for Cautious {
///     fn sense(&mut self, _: Clock, readings: &[Packet]) {
///         if let Some(front) = readings.iter().find(|reading| reading.name == "front") {
///             self.is_clear = front.real("distance").is_some_and(|metres| metres > 0.2);
///         }
///     }
///
///     fn act(&mut self, turn: &mut Turn<'_>) -> Result<Flow> {
///         let speed = if self.is_clear { 0.3 } else { 0.0 };
///         turn.send(Packet::new("drive").with("left", speed).with("right", speed))?;
///         Ok(Flow::Go)
///     }
/// }
/// ```
pub trait Controller: Send {
    /// Is shown the true poses before each [`sense`](Self::sense), for a program that asks for them.
    #[doc(hidden)]
    fn see(&mut self, clock: Clock, objects: &dyn Fn() -> Vec<Object>, transforms: &[Transform]) {
        let _ = (clock, objects, transforms);
    }

    /// Takes the readings that the last tick produced, which are often none. It must not wait.
    fn sense(&mut self, clock: Clock, readings: &[Packet]) {
        let _ = (clock, readings);
    }

    /// Sends the commands that apply from the coming tick on. An error ends the simulation.
    ///
    /// A controller that depends on the outside returns [`Flow::Wait`] rather than block for
    /// more than a few hundredths of a second, so that displays and Ctrl-C stay responsive.
    fn act(&mut self, turn: &mut Turn<'_>) -> Result<Flow>;

    /// Learns the robot's final score and the digest of the run.
    fn end(&mut self, score: f64, digest: Digest) {
        let _ = (score, digest);
    }
}

/// Where a match stands, for one robot.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Clock {
    /// How many ticks have run.
    pub tick: u64,
    /// The same, in seconds.
    pub time_s: f64,
    /// The robot's score so far.
    pub score: f64,
    /// Time is up: no tick follows.
    pub is_last: bool,
}

/// Whether time may move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow {
    /// Run the tick.
    Go,
    /// Not yet: ask again, at the same tick. What was sent so far is kept.
    Wait,
}

/// A controller's chance to speak before a tick.
pub struct Turn<'a> {
    pub(super) robot: &'a RobotInfo,
    pub(super) clock: Clock,
    pub(super) sent: &'a mut Vec<(MessageKind, Packet)>,
    pub(super) warnings: &'a mut Vec<String>,
}

impl Turn<'_> {
    /// The robot and its devices.
    pub fn robot(&self) -> &RobotInfo {
        self.robot
    }

    /// Where the match stands.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// Sends a command to the device that has the packet's name; with any other name it is a
    /// debug packet. A command that its device cannot take is refused whole.
    pub fn send(&mut self, packet: Packet) -> Result<()> {
        self.sent.push((self.robot.classify(&packet)?, packet));
        Ok(())
    }

    /// Gives another controller the turn, and drops what it sends.
    pub(crate) fn unheeded(&mut self, controller: &mut dyn Controller) -> Result<Flow> {
        controller.act(&mut Turn {
            robot: self.robot,
            clock: self.clock,
            sent: &mut Vec::new(),
            warnings: self.warnings,
        })
    }

    /// Tells the user something, on the simulator's console.
    pub fn warn(&mut self, text: impl Into<String>) {
        self.warnings.push(text.into());
    }
}
