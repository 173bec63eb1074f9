//! Checks a recording against its own checksums and digests, and against a second simulation.

use std::collections::VecDeque;
use std::io::{Read, Seek};
use std::ops::ControlFlow;
use std::sync::mpsc;

use super::stopped::is_stop;
use super::stored::scenario_of;
use super::{ENGINE_VERSION, Share, Simulation};
use crate::link::{Controller, Flow, Turn};
use crate::model::{COMPONENTS, Digester, Digests, Error, Event, Header, Message, MessageKind, Provenance};
use crate::model::{Result, Source, Values};
use crate::pipeline::markers;
use crate::tape::Reader;

/// What a whole file's content hashes to, or what is wrong with the file.
pub fn check_content(file: &mut Reader<impl Read + Seek>, on_frame: impl Fn()) -> Result<Result<Digests, String>> {
    let mut digester = Digester::new(file.header());
    while let Some(event) = file.next_event()? {
        digester.add(event);
        if matches!(event, Event::Sample(_)) {
            on_frame();
        }
    }
    Ok(match file.stored_digests() {
        _ if !file.is_complete() => Err("the file is cut short or damaged".into()),
        Some(stored) if stored == digester.digests() => Ok(stored),
        _ => Err("its content does not give the digest that it stores".into()),
    })
}

/// Simulates a recording again, feeding it the recorded commands. Returns the first difference.
pub fn simulate_again(file: &mut dyn Source, provenance: &Provenance, on_frame: impl Fn()) -> Result<Option<String>> {
    replay(file, provenance, |event| {
        if matches!(event, Event::Sample(_)) {
            on_frame();
        }
        ControlFlow::Continue(())
    })
}

/// The same, for as long as `visit`, which sees each recorded event first, goes on.
///
/// Most corrections change few results, so a file of another engine version is tried too. If it differs, that
/// says nothing against the file, and is an error instead.
pub(super) fn replay(
    file: &mut dyn Source,
    provenance: &Provenance,
    visit: impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> Result<Option<String>> {
    let found = first_difference(file, provenance, visit);
    let cause = match &found {
        _ if provenance.engine_version == ENGINE_VERSION || !provenance.custom.is_empty() => return found,
        Ok(None) => return found,
        Ok(Some(difference)) => format!("simulated again, it differs: {difference}"),
        Err(error) => error.message().into(),
    };
    let versions = format!("engine version {} made it, and this is {ENGINE_VERSION}", provenance.engine_version);
    Err(Error::new(cause).at(versions).with_help("verify it with the release of posetape that wrote it"))
}

fn first_difference(
    file: &mut dyn Source,
    provenance: &Provenance,
    mut visit: impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> Result<Option<String>> {
    let header = file.header().clone();
    let mut rerun = Rerun::new(provenance)?;
    if let Some(difference) = header_difference(&header, rerun.simulation.header()) {
        return Ok(Some(difference));
    }
    let mut frame = 0;
    loop {
        let recorded = file.next_event()?;
        if recorded.is_some_and(|event| visit(event).is_break()) {
            return Ok(None);
        } else if matches!(recorded, Some(Event::Message(message)) if is_stop(message)) {
            return Ok(file.next_event()?.map(|_| format!("frame {frame}: it goes on after it was stopped")));
        } else if let Some(message) = recorded.and_then(command) {
            rerun.expect(message);
        } else if let Some(difference) = rerun.compare(recorded, &header, frame)? {
            return Ok(Some(difference));
        } else if recorded.is_none() {
            return Ok(rerun.expected.front().map(|message| format!("{} was not sent again", described(message))));
        } else if matches!(recorded, Some(Event::Sample(_))) {
            frame += 1;
        }
    }
}

/// The message of an event that goes to a robot or to the world.
pub(super) fn command(event: Event<'_>) -> Option<&Message> {
    match event {
        Event::Message(message) if Share::of(message).is_some() || markers::text_of(message).is_some() => None,
        Event::Message(message) if is_stop(message) => None,
        Event::Message(message) if matches!(message.kind, MessageKind::Command | MessageKind::Debug) => Some(message),
        _ => None,
    }
}

fn is_share(event: Option<Event<'_>>) -> bool {
    matches!(event, Some(Event::Message(message)) if Share::of(message).is_some())
}

/// The second simulation. A file has each command before all that depends on it, so one pass will do.
struct Rerun {
    simulation: Simulation,
    outside: Vec<(String, mpsc::Sender<Message>)>,
    /// The recorded commands that it has yet to repeat.
    expected: VecDeque<Message>,
}

impl Rerun {
    fn new(provenance: &Provenance) -> Result<Self> {
        let scenario = scenario_of(provenance)?;
        let (mut builder, mut outside) = (Simulation::builder(&scenario), Vec::new());
        for robot in &provenance.outside_robots {
            let (sender, incoming) = mpsc::channel();
            builder = builder.controller(robot, Box::new(Recorded { incoming, waiting: VecDeque::new() }));
            outside.push((robot.clone(), sender));
        }
        Ok(Self { simulation: builder.build()?, outside, expected: VecDeque::new() })
    }

    fn expect(&mut self, message: &Message) {
        if message.robot.is_empty() {
            self.simulation.run.moves.push_back((message.tick, message.packet.clone()));
        } else if let Some((_, sender)) = self.outside.iter().find(|(robot, _)| *robot == message.robot) {
            // A file that lists a robot twice has lost its first controller; its commands then show as missing.
            drop(sender.send(message.clone()));
        }
        self.expected.push_back(message.clone());
    }

    /// Runs to the next sample, reading, score or end, which must be `recorded`.
    fn compare(&mut self, recorded: Option<Event<'_>>, header: &Header, frame: u64) -> Result<Option<String>> {
        loop {
            let simulated = self.simulation.next_event()?;
            // No digest covers the shares, and the files of the first release have none.
            if is_share(simulated) && !is_share(recorded) {
                continue;
            }
            if let Some(message) = simulated.and_then(command) {
                if !self.expected.pop_front().is_some_and(|expected| is_same(&expected, message)) {
                    return Ok(Some(format!("{} is not in the file", described(message))));
                }
            } else if simulated != Some(Event::Idle) {
                return Ok(difference(recorded, simulated, header, frame));
            }
        }
    }
}

/// Sends a robot's recorded packets again, each at its tick.
struct Recorded {
    incoming: mpsc::Receiver<Message>,
    waiting: VecDeque<Message>,
}

impl Controller for Recorded {
    fn act(&mut self, turn: &mut Turn<'_>) -> Result<Flow> {
        self.waiting.extend(self.incoming.try_iter());
        while let Some(message) = self.waiting.pop_front_if(|message| message.tick <= turn.clock().tick) {
            turn.send(message.packet)?;
        }
        Ok(Flow::Go)
    }
}

fn header_difference(recorded: &Header, simulated: &Header) -> Option<String> {
    let is_same = (&recorded.objects, recorded.rate_hz) == (&simulated.objects, simulated.rate_hz);
    (!is_same).then(|| "its objects or its rate are not those of its scenario".into())
}

/// Bit for bit, since a debug packet may hold a NaN.
fn is_same(one: &Message, other: &Message) -> bool {
    let bytes = |message| bincode::encode_to_vec(message, bincode::config::standard()).ok();
    one == other || bytes(one) == bytes(other)
}

fn difference(
    recorded: Option<Event<'_>>,
    simulated: Option<Event<'_>>,
    header: &Header,
    frame: u64,
) -> Option<String> {
    match (recorded, simulated) {
        (None, None) => return None,
        (Some(Event::Message(one)), Some(Event::Message(other))) if is_same(one, other) => return None,
        (Some(Event::Sample(one)), Some(Event::Sample(other))) if one.time_s.to_bits() == other.time_s.to_bits() => {
            if let (Values::Float32(ones), Values::Float32(others)) = (one.values, other.values)
                && ones.len() == others.len()
            {
                let channel = ones.iter().zip(others).position(|(one, other)| one.to_bits() != other.to_bits())?;
                let (object, component) =
                    (&header.objects[channel / COMPONENTS.len()].name, COMPONENTS[channel % COMPONENTS.len()]);
                let (time_s, one, other) = (one.time_s, ones[channel], others[channel]);
                return Some(format!(
                    "frame {frame} ({time_s:.6} s), {object} {component}: recorded {one:?}, simulated {other:?}"
                ));
            }
        }
        _ => {}
    }
    let [recorded, simulated] = [recorded, simulated].map(|event| match event {
        Some(Event::Sample(sample)) => format!("a sample at {} s", sample.time_s),
        Some(Event::Message(message)) => described(message),
        Some(_) => "an event of a live stream".into(),
        None => "the end".into(),
    });
    Some(format!("frame {frame}: recorded {recorded}, simulated {simulated}"))
}

fn described(Message { tick, kind, robot, packet, .. }: &Message) -> String {
    let packet: String = packet.to_string().chars().take(200).collect();
    format!("the {} `{packet}` of {} at tick {tick}", kind.name(), if robot.is_empty() { "the world" } else { robot })
}
