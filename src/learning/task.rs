//! What is to be learnt: a scenario, a robot, and the vectors that stand for its packets.

use std::path::Path;

use super::Episode;
use super::variables::{Action, Encoding, Observation, Variable, choose, choose_actions};
use crate::link::RobotInfo;
use crate::model::{Error, Packet, Result, Value, limits};
use crate::pipeline::Observer;
use crate::scenario::Scenario;
use crate::simulation::Simulation;

const TIME_LEFT: &str = "time_left";
/// A sensor's first readings may be lost to dropout, so it is listened to for this long, in such steps.
const PROBE_S: f64 = 5.0;
const PROBE_STEP_S: f64 = 0.1;

#[derive(Clone)]
pub struct Task {
    scenario: Scenario,
    robot: RobotInfo,
    /// In a step.
    ticks: u64,
    /// All that the robot has, until some are chosen.
    inputs: Vec<Variable<Action>>,
    outputs: Vec<Variable<Observation>>,
}

impl Task {
    /// Plays the start of a match, to learn what the sensors send. The robot is by default the first.
    pub fn new(scenario: Scenario, robot: Option<String>, step_s: f64, observer: &mut dyn Observer) -> Result<Self> {
        limits::check_option(step_s, false).map_err(|error| error.at("step_s"))?;
        let robot = RobotInfo::choose(&Simulation::builder(&scenario).robots()?, robot.as_slice())?.remove(0);
        let ticks_in = |seconds: f64| ((seconds / robot.dt_s).round_ties_even() as u64).max(1);
        let mut probe = Episode::start(&scenario, &robot.name, None, false, observer)?;
        let has_heard_all = |readings: &[Packet]| {
            let mut sensors = robot.devices.iter().filter(|device| device.inputs.is_empty());
            sensors.all(|sensor| readings.iter().any(|reading| reading.name == sensor.name))
        };
        while !probe.with_readings(has_heard_all) && probe.clock().time_s < PROBE_S && probe.digest().is_none() {
            probe.advance(ticks_in(PROBE_STEP_S), observer)?;
        }
        let mut outputs = Vec::new();
        for device in &robot.devices {
            probe.with_readings(|readings| {
                let own = readings.iter().filter(|reading| reading.name == device.name);
                outputs.extend(own.flat_map(|reading| Observation::of(device, reading)));
            });
        }
        // A device of that name keeps it.
        if outputs.iter().all(|output| output.device != TIME_LEFT) {
            let entry = Observation { encoding: Encoding::TimeLeft, size: 1 };
            outputs.push(Variable { device: String::new(), name: TIME_LEFT.into(), entry });
        }
        let inputs = robot.devices.iter().flat_map(Action::of).collect();
        let ticks = ticks_in(step_s);
        Ok(Self { scenario, robot, ticks, inputs, outputs })
    }

    /// By default every input that has an effect, and every reading but the cameras'.
    pub fn choose(&self, actions: Option<Vec<String>>, observations: Option<Vec<String>>) -> Result<Self> {
        let is_usual = |output: &&Variable<Observation>| {
            self.robot.devices.iter().any(|device| device.name == output.device && device.kind != "camera")
        };
        let usual = || self.outputs.iter().filter(is_usual).map(Variable::full_name).collect();
        let devices = || self.inputs.iter().map(|input| input.device.clone()).collect();
        let inputs = choose_actions(&actions.unwrap_or_else(devices), &self.inputs)?;
        let outputs = choose("observation", &observations.unwrap_or_else(usual), &self.outputs)?;
        Ok(Self { inputs, outputs, ..self.clone() })
    }

    pub fn action_names(&self) -> Vec<String> {
        self.inputs.iter().map(Variable::full_name).collect()
    }

    /// Each variable of an observation, and how many entries it takes.
    pub fn observation_sizes(&self) -> Vec<(String, usize)> {
        self.outputs.iter().map(|output| (output.full_name(), output.entry.size)).collect()
    }

    pub(super) fn action_length(&self) -> usize {
        self.inputs.len()
    }

    pub(super) fn observation_length(&self) -> usize {
        self.outputs.iter().map(|output| output.entry.size).sum()
    }

    pub fn dt_s(&self) -> f64 {
        self.robot.dt_s
    }

    pub fn start(&self, seed: u64, record: Option<&Path>, force: bool, observer: &mut dyn Observer) -> Result<Episode> {
        let mut scenario = self.scenario.clone();
        scenario.set_seed(seed);
        Episode::start(&scenario, &self.robot.name, record, force, observer)
    }

    /// One packet for each device of an action.
    pub fn commands(&self, action: &[f64]) -> Result<Vec<Packet>> {
        if action.len() != self.inputs.len() {
            return Err(Error::new(format!("an action has one number for each of {:?}", self.action_names())));
        }
        let mut packets: Vec<Packet> = Vec::new();
        for (input, &level) in self.inputs.iter().zip(action) {
            let variable = (input.name.clone(), input.entry.value(level));
            match packets.iter_mut().find(|packet| packet.name == input.device) {
                Some(packet) => packet.variables.push(variable),
                None => packets.push(Packet { name: input.device.clone(), variables: vec![variable] }),
            }
        }
        Ok(packets)
    }

    /// Takes one step, and returns its reward.
    pub fn step(&self, episode: &mut Episode, action: &[f64], observer: &mut dyn Observer) -> Result<f64> {
        let before = episode.clock().score;
        self.commands(action)?.into_iter().for_each(|packet| episode.send(packet));
        episode.advance(self.ticks, observer)?;
        Ok(episode.clock().score - before)
    }

    /// A sensor that has not spoken yet gives zeros.
    pub fn observe(&self, episode: &Episode) -> Vec<f32> {
        episode.with_readings(|readings| self.observation(readings, episode.time_left_s()))
    }

    fn observation(&self, readings: &[Packet], time_left_s: f64) -> Vec<f32> {
        let mut observation = vec![0.0; self.observation_length()];
        let mut start = 0;
        let time_left = Value::Real(time_left_s);
        for Variable { device, name, entry } in &self.outputs {
            let read = || readings.iter().find(|reading| reading.name == *device)?.get(name);
            if let Some(value) = if entry.encoding == Encoding::TimeLeft { Some(&time_left) } else { read() } {
                entry.write(value, &mut observation[start..][..entry.size]);
            }
            start += entry.size;
        }
        observation
    }
}
