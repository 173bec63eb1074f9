//! A match in real time, with one robot driven over ROS 2. A [`Transport`] carries the bytes.
//! May import `model`, `pipeline`, `io`, `ros`, `formats`, `scenario`, `link` and `simulation`.

mod commands;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use self::commands::{Drive, Relay, SUBSCRIPTIONS};
use crate::formats::format::Streams;
use crate::formats::{OutputFormat, SessionFile, WriteOptions};
use crate::io::staged::refuse_input;
use crate::link::{RobotInfo, scores_in_words};
use crate::model::{Digest, Error, Event, Packet, Result, Sink, Source, limits};
use crate::pipeline::{self, Ending, Markers, Observer, Paced};
use crate::ros::{Publisher, nanoseconds};
use crate::scenario::{Scenario, is_built_in};
use crate::simulation::Simulation;
use crate::simulation::stopped::Stoppable;

const JOINT_RATE_HZ: f64 = 60.0;
const WAIT_POLL: Duration = Duration::from_millis(10);
/// Past this many different ones, refused messages are no longer told.
const WARNINGS: usize = 20;

/// A topic's name, its type as `package/msg/Name`, that type's definition, and whether it is latched.
pub type Endpoint = (String, String, String, bool);

/// DDS, or whatever else carries messages in CDR. A topic goes by its index in the list that was opened.
pub trait Transport {
    fn open(&mut self, published: Vec<Endpoint>, subscribed: Vec<Endpoint>) -> Result<()>;

    fn publish(&mut self, messages: Vec<(usize, Vec<u8>)>) -> Result<()>;

    /// What has arrived since the last call.
    fn take(&mut self) -> Result<Vec<(usize, Vec<u8>)>>;
}

pub struct Options {
    /// By default the first.
    pub robot: Option<String>,
    pub output: Option<PathBuf>,
    pub force: bool,
    /// Times real time.
    pub speed: f64,
    /// Time starts with the first command.
    pub waits: bool,
}

/// Plays the match until it ends or is stopped. Returns the scores in words, and the digest.
pub fn run(
    mut scenario: Scenario,
    options: &Options,
    transport: &mut dyn Transport,
    observer: &mut dyn Observer,
) -> Result<(String, Digest)> {
    limits::check_option(options.speed, false).map_err(|error| error.at("--speed"))?;
    let robot = RobotInfo::choose(&Simulation::builder(&scenario).robots()?, options.robot.as_slice())?.remove(0);
    equip(&mut scenario, &robot)?;
    let (sender, receiver) = mpsc::channel();
    let mut simulation = Simulation::builder(&scenario).controller(&robot.name, Box::new(Relay(receiver))).build()?;
    let header = simulation.header().clone();

    let output = options.output.as_deref().map(|path| create(path, options.force, &scenario)).transpose()?;
    let (mut file, has_markers) = output.unzip();
    let mut poses = file.as_mut().map(|file| file.add(&header)).transpose()?;
    let markers = if has_markers == Some(true) { file.as_mut() } else { None };
    let mut markers = markers.map(|file| Markers::beside(&header, |header| file.add(header))).transpose()?;

    let publisher =
        Publisher::new(&header, Some(&robot.name))?.ok_or_else(|| Error::new("the robot has no devices"))?;
    let published =
        publisher.topics().iter().map(|own| (own.name.clone(), own.kind.name(), own.kind.definition(), own.is_latched));
    let subscribed = SUBSCRIPTIONS.map(|(name, kind)| (name.into(), kind.name(), kind.definition(), false));
    transport.open(published.collect(), subscribed.into())?;
    let drive = Drive::of(&robot, &header);
    let (told, warnings) = Default::default();
    let mut node = Node { transport, publisher, robot, drive, sender, told, warnings };
    while options.waits && !node.listen()? && !observer.should_stop() {
        node.take_warnings().iter().for_each(|warning| observer.warn(warning));
        std::thread::sleep(WAIT_POLL);
    }

    let mut source = Stoppable::new(Paced::new(&mut simulation as &mut dyn Source, options.speed));
    let ending = pipeline::run(&mut source, &mut [&mut poses, &mut markers, &mut node], observer)?;
    if ending == Ending::Stopped && simulation.world().tick() == 0 {
        // It is not worth a file that may replace another.
        return Err(Error::new("the match was stopped before anything was played"));
    }
    file.as_mut().map_or(Ok(()), SessionFile::finish)?;
    let digest = poses.stored_digests().unwrap_or_else(|| simulation.digests()).samples;
    Ok((scores_in_words(simulation.scores()), digest))
}

/// Gives a rate to the actuators that have none, since `/joint_states` is made of their readings, and an IMU to a
/// robot that has none. Neither changes the motion.
fn equip(scenario: &mut Scenario, robot: &RobotInfo) -> Result<()> {
    let json = scenario.to_json();
    let mut objects = json["objects"].as_array().into_iter().flatten().enumerate();
    let Some((index, object)) = objects.find(|(_, object)| object["name"] == *robot.name) else { return Ok(()) };
    let rate_hz = JOINT_RATE_HZ.min(scenario.tick_hz());
    let mut changes = Vec::new();
    for (place, device) in object["devices"].as_array().into_iter().flatten().enumerate() {
        let has_joints = ["differential", "tracks", "omni", "legs", "arm"].iter().any(|kind| device["type"] == *kind);
        if has_joints && device["rate_hz"].is_null() {
            changes.push((format!("objects[{index}].devices[{place}].rate_hz"), rate_hz.to_string()));
        }
    }
    if robot.devices.iter().all(|device| device.kind != "imu" && device.name != "imu") {
        changes.push((format!("objects[{index}].devices.+"), r#"{"name": "imu", "type": "imu"}"#.into()));
    }
    scenario.set(changes.iter().map(|(path, value)| (&**path, &**value)))
}

/// The file, and whether it gets the Markers stream.
fn create(path: &Path, force: bool, scenario: &Scenario) -> Result<(SessionFile, bool)> {
    let source = Path::new(scenario.name());
    if !is_built_in(source) {
        refuse_input(path, source, "scenario")?;
    }
    let format = OutputFormat::of(path).map_or_else(|| "ptape".parse(), Ok)?;
    let has_markers = scenario.has_markers() && format.holds.streams != Streams::One;
    let options = WriteOptions { format: Some(format), force, ..WriteOptions::default() };
    Ok((SessionFile::create(path, &options, 1 + usize::from(has_markers))?, has_markers))
}

/// The robot's side of the topics.
struct Node<'a> {
    transport: &'a mut dyn Transport,
    publisher: Publisher,
    robot: RobotInfo,
    drive: Option<Drive>,
    sender: mpsc::Sender<Packet>,
    /// A node that sends a wrong message usually repeats it many times a second.
    told: BTreeSet<String>,
    warnings: Vec<String>,
}

impl Node<'_> {
    /// Passes on the commands that have arrived, and returns whether there were any.
    fn listen(&mut self) -> Result<bool> {
        let mut has_heard = false;
        for (index, message) in self.transport.take()? {
            let Some(&(topic, kind)) = SUBSCRIPTIONS.get(index) else { continue };
            let packet = commands::packet(kind, &message, self.drive.as_ref());
            match packet.and_then(|packet| self.robot.classify(&packet).map(|_| packet)) {
                Ok(packet) => has_heard |= self.sender.send(packet).is_ok(),
                Err(error) => {
                    let warning = format!("a message on {topic} is ignored: {}", error.message());
                    if self.told.len() < WARNINGS && self.told.insert(warning.clone()) {
                        self.warnings.push(warning);
                    }
                }
            }
        }
        Ok(has_heard)
    }
}

impl Sink for Node<'_> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        let Some(time_s) = event.time_s() else { return Ok(()) };
        let messages = self.publisher.messages(event, nanoseconds(time_s));
        if !messages.is_empty() {
            self.transport.publish(messages)?;
            self.listen()?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.publisher.warnings.drain(..).chain(self.warnings.drain(..)).collect()
    }
}
