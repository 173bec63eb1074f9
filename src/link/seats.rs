//! Every robot's controller, called so that who answers first never shows in the result.

use std::collections::BTreeSet;

use super::{Clock, Controller, Flow, RobotInfo, Turn};
use crate::model::text::nearest;
use crate::model::{Digest, MessageKind, Object, Packet, Result, Transform};

/// Past this many different debug names, new ones are no longer compared with the devices'.
const DEBUG_NAMES: usize = 1_000;

/// One seat per robot, in the scenario's order.
pub(crate) struct Seats {
    seats: Vec<Seat>,
    warnings: Vec<String>,
}

struct Seat {
    robot: RobotInfo,
    controller: Option<Box<dyn Controller>>,
    clock: Clock,
    has_acted: bool,
    sent: Vec<(MessageKind, Packet)>,
    debug_names: BTreeSet<String>,
}

impl Seats {
    /// Empty seats: a robot without a controller does nothing.
    pub fn new(robots: Vec<RobotInfo>) -> Self {
        let seat = |robot| Seat {
            robot,
            controller: None,
            clock: Clock::default(),
            has_acted: false,
            sent: Vec::new(),
            debug_names: BTreeSet::new(),
        };
        Self { seats: robots.into_iter().map(seat).collect(), warnings: Vec::new() }
    }

    fn robots(&self) -> impl Iterator<Item = &RobotInfo> {
        self.seats.iter().map(|seat| &seat.robot)
    }

    /// The index of the robot with this name.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.robots().position(|robot| robot.name == name).ok_or_else(|| RobotInfo::unknown(name, self.robots()))
    }

    /// Replaces a robot's controller.
    pub fn assign(&mut self, robot: usize, controller: Box<dyn Controller>) {
        self.seats[robot].controller = Some(controller);
    }

    /// Call before each [`Self::sense`].
    pub fn see(&mut self, robot: usize, clock: Clock, objects: &dyn Fn() -> Vec<Object>, transforms: &[Transform]) {
        self.seats[robot].controller.iter_mut().for_each(|controller| controller.see(clock, objects, transforms));
    }

    /// Call once for every robot before each tick, and after the last.
    pub fn sense(&mut self, robot: usize, clock: Clock, readings: &[Packet]) {
        let seat = &mut self.seats[robot];
        (seat.clock, seat.has_acted) = (clock, false);
        if let Some(controller) = &mut seat.controller {
            controller.sense(clock, readings);
        }
    }

    /// Asks the controllers that have not yet answered. Once all have, appends their packets to
    /// `sent`, by robot and then in the order sent; until then it must be called again.
    pub fn act(&mut self, sent: &mut Vec<(usize, MessageKind, Packet)>) -> Result<Flow> {
        let mut flow = Flow::Go;
        for seat in self.seats.iter_mut().filter(|seat| !seat.has_acted) {
            seat.act(&mut self.warnings).map_err(|error| error.at(format!("robot {}", seat.robot.name)))?;
            if !seat.has_acted {
                flow = Flow::Wait;
            }
        }
        if flow == Flow::Go {
            for (robot, seat) in self.seats.iter_mut().enumerate() {
                sent.extend(seat.sent.drain(..).map(|(kind, packet)| (robot, kind, packet)));
            }
        }
        Ok(flow)
    }

    /// Call once, after the last [`Self::sense`].
    pub fn end(&mut self, digest: Digest) {
        for seat in &mut self.seats {
            if let Some(controller) = &mut seat.controller {
                controller.end(seat.clock.score, digest);
            }
        }
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}

impl Seat {
    fn act(&mut self, warnings: &mut Vec<String>) -> Result<()> {
        let earlier = self.sent.len();
        let mut turn = Turn { robot: &self.robot, clock: self.clock, sent: &mut self.sent, warnings };
        self.has_acted = self.controller.as_mut().map_or(Ok(Flow::Go), |own| own.act(&mut turn))? == Flow::Go;
        for (_, Packet { name, .. }) in self.sent[earlier..].iter().filter(|(kind, _)| *kind == MessageKind::Debug) {
            if self.debug_names.len() == DEBUG_NAMES || self.debug_names.contains(name) {
                continue;
            }
            self.debug_names.insert(name.clone());
            if let Some(meant) = nearest(name, self.robot.devices.iter().map(|device| device.name.as_str())) {
                let robot = &self.robot.name;
                warnings.push(format!("robot {robot}: {name} is kept as a debug packet; did you mean {meant}?"));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::robot::tests::rover;
    use super::*;

    /// Sends one line each time it is asked, and lets time move after the last.
    struct Lines(Vec<&'static str>);

    impl Controller for Lines {
        fn act(&mut self, turn: &mut Turn<'_>) -> Result<Flow> {
            turn.send(self.0.remove(0).parse()?)?;
            Ok(if self.0.is_empty() { Flow::Go } else { Flow::Wait })
        }
    }

    #[test]
    fn packets_come_out_in_robot_order_once_the_slowest_has_answered() {
        let mut seats = Seats::new(vec![rover("blue"), rover("yellow"), rover("idle")]);
        seats.assign(0, Box::new(Lines(vec!["drvie left:f=1", "drvie left:f=2", "drive left:f=3"])));
        seats.assign(1, Box::new(Lines(vec!["ready"])));
        let mut sent = Vec::new();
        for _ in 0..2 {
            assert_eq!((seats.act(&mut sent), sent.len()), (Ok(Flow::Wait), 0));
        }
        assert_eq!(seats.act(&mut sent), Ok(Flow::Go));
        let sent: Vec<_> = sent.iter().map(|(robot, kind, packet)| format!("{robot} {kind:?} {packet}")).collect();
        assert_eq!(
            sent,
            ["0 Debug drvie left:f=1", "0 Debug drvie left:f=2", "0 Command drive left:f=3", "1 Debug ready"]
        );
        assert_eq!(seats.take_warnings(), ["robot blue: drvie is kept as a debug packet; did you mean drive?"]);
    }
}
