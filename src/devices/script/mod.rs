//! The controller that follows a scenario's script. It sees what an outside program would see.

mod pilot;

use self::pilot::Pilot;
use crate::devices::{Rig, from_above};
use crate::link::{Clock, Controller, Flow, Turn};
use crate::model::{Error, Packet, Result};
use crate::scenario::{DeviceKind, Filter, ObjectSpec, Script, Step, within};
use crate::sim::math::{Bounds, Space, Vec2};
use crate::sim::{Random, World};

/// How often a step that drives sends a new command.
const CONTROL_HZ: f64 = 20.0;
/// A search goes on to another point once it is this close to the last.
const SEARCHED: f32 = 0.15;

pub struct Scripted {
    actions: Vec<Action>,
    repeats: bool,
    timeout_ticks: u64,
    control_ticks: u64,
    pilot: Option<Pilot>,
    random: Random,
    current: usize,
    /// When the current action began, if it has.
    began: Option<u64>,
    /// Where a roam or a search is heading.
    goal: Option<Vec2>,
    /// How many objects the robot carried when a fetch began.
    load_before: usize,
}

/// A step, with its points seen from above and its times in ticks.
enum Action {
    Send { packet: Option<Packet>, ticks: u64 },
    GoTo { goal: Vec2, tolerance: f32 },
    Face { point: Vec2 },
    Roam { region: Bounds, ticks: u64 },
    Fetch { objects: Filter, region: Bounds, close: Packet },
}

impl Scripted {
    /// The controller of a robot that has a script. An error starts with `script`.
    pub fn new(robot: &ObjectSpec, rig: &Rig, world: &World, space: Space) -> Result<Option<Self>> {
        let Some(script @ Script { steps, .. }) = &robot.script else { return Ok(None) };
        let pilot = Pilot::new(robot, script, world, space);
        let action = |(index, step): (usize, &Step)| {
            let action = if pilot.is_none() && !matches!(step, Step::Send { .. } | Step::Wait { .. }) {
                Err(Error::new("this step needs wheels or tracks, and odometry").at("type"))
            } else {
                Action::new(step, robot, rig, world, space)
            };
            action.map_err(|error| within(&error, format!("script.steps[{index}]")))
        };
        Ok(Some(Self {
            actions: steps.iter().enumerate().map(action).collect::<Result<_>>()?,
            repeats: script.repeat,
            timeout_ticks: world.ticks_in(script.timeout_s) as u64,
            control_ticks: ((world.tick_hz() / CONTROL_HZ) as u64).max(1),
            pilot,
            random: world.random(&format!("{}/script", robot.name)),
            current: 0,
            began: None,
            goal: None,
            load_before: 0,
        }))
    }

    /// Carries the current action on, `elapsed` ticks after it began. Returns whether it is done.
    fn perform(&mut self, turn: &mut Turn<'_>, elapsed: u64) -> Result<bool> {
        let action = &self.actions[self.current];
        if let Action::Send { packet, ticks } = action {
            packet.iter().filter(|_| elapsed == 0).try_for_each(|packet| turn.send(packet.clone()))?;
            return Ok(elapsed >= *ticks);
        }
        let Some(pilot) = self.pilot.as_mut().filter(|_| elapsed.is_multiple_of(self.control_ticks)) else {
            return Ok(false);
        };
        let is_late = elapsed >= self.timeout_ticks;
        let mut random_point = |region: &Bounds| from_above(region.sample(&mut self.random));
        let is_done = match action {
            Action::GoTo { goal, tolerance } => is_late || pilot.go_to(turn, *goal, *tolerance)?,
            Action::Face { point } => is_late || pilot.face(turn, *point)?,
            Action::Roam { region, ticks } => {
                if elapsed % ticks < self.control_ticks {
                    self.goal = Some(random_point(region));
                }
                pilot.go_to(turn, self.goal.unwrap_or_default(), 0.02)?;
                false
            }
            Action::Fetch { objects, region, close } => {
                if elapsed == 0 {
                    (self.goal, self.load_before) = (None, pilot.load);
                    turn.send(close.clone())?;
                }
                let is_done = is_late || pilot.load > self.load_before;
                if let Some(element) = pilot.nearest_element(objects, region).filter(|_| !is_done) {
                    self.goal = Some(element);
                    pilot.go_to(turn, element, 0.0)?;
                } else if !is_done
                    && pilot.go_to(turn, *self.goal.get_or_insert_with(|| random_point(region)), SEARCHED)?
                {
                    self.goal = None;
                }
                is_done
            }
            Action::Send { .. } => true,
        };
        if is_done {
            pilot.stop(turn)?;
        }
        Ok(is_done)
    }
}

impl Action {
    fn new(step: &Step, robot: &ObjectSpec, rig: &Rig, world: &World, space: Space) -> Result<Self> {
        let (ticks, point) =
            (|time_s| world.ticks_in(time_s).ceil() as u64, |position| from_above(space.vector(position)));
        Ok(match step {
            Step::Send { packet, wait_s } => {
                let packet = packet.parse().and_then(|packet| rig.info.classify(&packet).map(|_| packet));
                Self::Send { packet: Some(packet.map_err(|error| error.at("packet"))?), ticks: ticks(*wait_s) }
            }
            Step::Wait { wait_s } => Self::Send { packet: None, ticks: ticks(*wait_s) },
            Step::GoTo { position, tolerance } => Self::GoTo { goal: point(*position), tolerance: *tolerance as f32 },
            Step::Face { position } => Self::Face { point: point(*position) },
            Step::Roam { region, every_s } => Self::Roam { region: space.bounds(region), ticks: ticks(*every_s) },
            Step::Fetch { objects, region } => {
                let first =
                    |is_kind: fn(&DeviceKind) -> bool| robot.devices.iter().find(|device| is_kind(&device.kind));
                let gripper = first(|kind| matches!(kind, DeviceKind::Elements { .. }))
                    .and(first(|kind| matches!(kind, DeviceKind::Carried {})))
                    .and(first(|kind| matches!(kind, DeviceKind::Gripper(_))))
                    .ok_or_else(|| {
                        Error::new("this step needs the devices gripper, elements and carried").at("type")
                    })?;
                if objects.name.is_some() {
                    return Err(Error::new("a sensor sees kinds and colours, not names").at("objects.name"));
                }
                let close = Packet::new(&gripper.name).with("close", true);
                Self::Fetch { objects: objects.clone(), region: space.bounds(region), close }
            }
        })
    }
}

impl Controller for Scripted {
    fn sense(&mut self, _: Clock, readings: &[Packet]) {
        self.pilot.iter_mut().for_each(|pilot| pilot.sense(readings));
    }

    fn act(&mut self, turn: &mut Turn<'_>) -> Result<Flow> {
        let tick = turn.clock().tick;
        // Bounded, because a script that repeats may take no time at all.
        for _ in 0..self.actions.len() {
            let elapsed = tick - *self.began.get_or_insert(tick);
            if self.current == self.actions.len() || !self.perform(turn, elapsed)? {
                break;
            }
            self.current = if self.repeats { (self.current + 1) % self.actions.len() } else { self.current + 1 };
            self.began = None;
        }
        Ok(Flow::Go)
    }
}
