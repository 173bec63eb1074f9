//! Plays a recording again up to a time, from which its match goes on live.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use super::stored::{provenance, scenario_of};
use super::verify::{command, replay};
use crate::link::{Clock, Controller, Flow, Turn};
use crate::model::{Digest, Error, Event, Message, Object, Packet, Result, Source, Transform};
use crate::scenario::Scenario;

/// What was said in a recording before the tick at which it branches.
#[derive(Clone)]
pub(crate) struct Past {
    tick: u64,
    commands: Vec<Message>,
    /// The robots that programs drove.
    outside_robots: Vec<String>,
}

impl Past {
    /// Reads a recording up to `at_s`, and checks that this build repeats it that far. Give the scenario to
    /// [`Simulation::builder`](super::Simulation::builder), and the past to [`Builder::after`](super::Builder::after).
    pub fn read(file: &mut dyn Source, at_s: f64) -> Result<(Scenario, Self)> {
        let provenance = provenance(file.header())?.clone();
        let scenario = scenario_of(&provenance)?;
        let (duration_s, tick_hz) = (scenario.file().duration_s, scenario.tick_hz());
        if !(0.0..=duration_s).contains(&at_s) {
            return Err(Error::new(format!("it cannot branch at {at_s} s, since it lasts {duration_s} s")));
        }
        // Less a little, so that rounding never adds a tick.
        let tick = (at_s * tick_hz * (1.0 - 1e-14)).ceil() as u64;
        let mut commands = Vec::new();
        let difference = replay(file, &provenance, |event| {
            match event {
                Event::Message(message) if message.tick >= tick => return ControlFlow::Break(()),
                Event::Sample(sample) if sample.time_s >= tick as f64 / tick_hz => return ControlFlow::Break(()),
                _ => commands.extend(command(event).cloned()),
            }
            ControlFlow::Continue(())
        })?;
        if let Some(difference) = difference {
            return Err(Error::new(format!("simulated again, it differs before {at_s} s: {difference}")));
        }
        Ok((scenario, Self { tick, commands, outside_robots: provenance.outside_robots }))
    }

    pub(super) fn tick(&self) -> u64 {
        self.tick
    }

    /// The moves made in the viewer, each with its tick.
    pub(super) fn moves(&self) -> VecDeque<(u64, Packet)> {
        self.said_by("")
    }

    /// The warning for each robot that a program drove, and that none of `live` drives now.
    pub(super) fn warnings(&self, live: &[(String, Box<dyn Controller>)]) -> Vec<String> {
        let left = self.outside_robots.iter().filter(|robot| live.iter().all(|(own, _)| own != *robot));
        left.map(|robot| format!("robot {robot} has no program after the branch, and keeps its last commands"))
            .collect()
    }

    /// Puts each robot's recorded commands before its new controller's. A robot that had a script and has no
    /// controller needs none: its script repeats itself.
    pub(super) fn precede(&self, live: Vec<(String, Box<dyn Controller>)>) -> Vec<(String, Box<dyn Controller>)> {
        let mut robots: Vec<_> = live.into_iter().map(|(robot, controller)| (robot, Some(controller))).collect();
        for robot in &self.outside_robots {
            if robots.iter().all(|(own, _)| own != robot) {
                robots.push((robot.clone(), None));
            }
        }
        let branched = |(robot, live): (String, _)| {
            let controller: Box<dyn Controller> =
                Box::new(Branched { tick: self.tick, recorded: self.said_by(&robot), live });
            (robot, controller)
        };
        robots.into_iter().map(branched).collect()
    }

    fn said_by(&self, robot: &str) -> VecDeque<(u64, Packet)> {
        let own = self.commands.iter().filter(|message| message.robot == robot);
        own.map(|message| (message.tick, message.packet.clone())).collect()
    }
}

/// Repeats a robot's recorded packets up to the branch. Its new controller runs from the start, to rebuild its
/// state from the readings, but is obeyed only from then on.
struct Branched {
    tick: u64,
    recorded: VecDeque<(u64, Packet)>,
    live: Option<Box<dyn Controller>>,
}

impl Controller for Branched {
    fn see(&mut self, clock: Clock, objects: &dyn Fn() -> Vec<Object>, transforms: &[Transform]) {
        self.live.iter_mut().for_each(|live| live.see(clock, objects, transforms));
    }

    fn sense(&mut self, clock: Clock, readings: &[Packet]) {
        self.live.iter_mut().for_each(|live| live.sense(clock, readings));
    }

    fn act(&mut self, turn: &mut Turn<'_>) -> Result<Flow> {
        let tick = turn.clock().tick;
        while let Some((_, packet)) = self.recorded.pop_front_if(|(due, _)| *due <= tick) {
            turn.send(packet)?;
        }
        match &mut self.live {
            Some(live) if tick < self.tick => turn.unheeded(&mut **live),
            Some(live) => live.act(turn),
            None => Ok(Flow::Go),
        }
    }

    fn end(&mut self, score: f64, digest: Digest) {
        self.live.iter_mut().for_each(|live| live.end(score, digest));
    }
}
