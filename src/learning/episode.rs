//! One match, in lockstep with its caller.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::picture::Overview;
use crate::arrays::{self, Gatherer};
use crate::formats::{OutputFormat, SessionFile, WriteOptions};
use crate::link::protocol::{device_packet, keep_newest};
use crate::link::{Clock, Controller, Flow, RobotInfo, Truth, Turn};
use crate::model::{Digest, Error, Event, Packet, Result, Sink, Source, lock};
use crate::pipeline::Observer;
use crate::scenario::Scenario;
use crate::simulation::Simulation;

pub struct Episode {
    simulation: Simulation,
    seat: Arc<Mutex<Seat>>,
    digest: Option<Digest>,
    record: Option<Record>,
    /// Made for the first picture.
    overview: Option<Overview>,
}

/// What the episode and its controller tell each other.
#[derive(Default)]
struct Seat {
    robot: Option<RobotInfo>,
    clock: Clock,
    /// The tick at which time stops.
    due: u64,
    is_waiting: bool,
    unsent: Vec<Packet>,
    refusals: Vec<String>,
    /// The newest of each sensor.
    readings: Vec<Packet>,
}

struct Driver(Arc<Mutex<Seat>>);

impl Controller for Driver {
    fn sense(&mut self, clock: Clock, readings: &[Packet]) {
        let mut seat = lock(&self.0);
        seat.clock = clock;
        keep_newest(&mut seat.readings, readings);
    }

    fn act(&mut self, turn: &mut Turn<'_>) -> Result<Flow> {
        let seat = &mut *lock(&self.0);
        seat.robot.get_or_insert_with(|| turn.robot().clone());
        for packet in seat.unsent.drain(..) {
            seat.refusals.extend(turn.send(packet).err().map(|error| error.message().into()));
        }
        seat.is_waiting = turn.clock().tick >= seat.due;
        Ok(if seat.is_waiting { Flow::Wait } else { Flow::Go })
    }
}

/// A match on its way to a file. It is kept in memory, since a file's sink cannot change threads.
struct Record {
    path: PathBuf,
    options: WriteOptions,
    poses: Gatherer,
    has_markers: bool,
}

impl Episode {
    /// At tick 0, with the first readings. `record` names a file to write at the end, which `force` may replace.
    pub(super) fn start(
        scenario: &Scenario,
        robot: &str,
        record: Option<&Path>,
        force: bool,
        observer: &mut dyn Observer,
    ) -> Result<Self> {
        let seat = Arc::<Mutex<Seat>>::default();
        let simulation =
            Simulation::builder(scenario).controller(robot, Box::new(Driver(Arc::clone(&seat)))).build()?;
        let record = record.map(|path| Record::new(path, force, &simulation, scenario)).transpose()?;
        let mut episode = Self { simulation, seat, digest: None, record, overview: None };
        episode.advance(0, observer)?;
        Ok(episode)
    }

    /// A command or a debug packet, for the start of the next [`Self::advance`].
    pub fn send(&mut self, packet: Packet) {
        lock(&self.seat).unsent.push(packet);
    }

    /// Lets time pass, up to the end of the match. If a packet is refused, it does so before it fails.
    pub fn advance(&mut self, ticks: u64, observer: &mut dyn Observer) -> Result<()> {
        {
            let mut seat = lock(&self.seat);
            seat.due = seat.clock.tick.saturating_add(ticks);
            seat.is_waiting = false;
        }
        while self.digest.is_none() {
            match (self.simulation.next_event()?, &mut self.record) {
                (None, _) => self.end(observer)?,
                (Some(Event::Idle), _) if lock(&self.seat).is_waiting => break,
                (Some(_), _) if observer.should_stop() => return Err(Error::new("interrupted")),
                (Some(event), Some(record)) => record.poses.write(event)?,
                (Some(_), None) => {}
            }
        }
        self.simulation.take_warnings().iter().for_each(|warning| observer.warn(warning));
        let refusals = std::mem::take(&mut lock(&self.seat).refusals);
        if refusals.is_empty() { Ok(()) } else { Err(Error::new(refusals.join("\n"))) }
    }

    fn end(&mut self, observer: &mut dyn Observer) -> Result<()> {
        self.digest = Some(self.simulation.digests().samples);
        let Some(Record { path, options, poses, has_markers }) = self.record.take() else { return Ok(()) };
        arrays::save(&arrays::with_markers(poses.into_stream(self.digest), has_markers)?, &path, &options, observer)
    }

    pub fn clock(&self) -> Clock {
        lock(&self.seat).clock
    }

    /// `None` until the match is over.
    pub fn digest(&self) -> Option<Digest> {
        self.digest
    }

    pub fn time_left_s(&self) -> f64 {
        self.simulation.time_left_s()
    }

    /// The `device` packets that the link would send.
    pub fn devices(&self) -> Vec<Packet> {
        lock(&self.seat).robot.iter().flat_map(|robot| &robot.devices).map(device_packet).collect()
    }

    /// Shows the newest reading of each sensor.
    pub fn with_readings<T>(&self, look: impl FnOnce(&[Packet]) -> T) -> T {
        look(&lock(&self.seat).readings)
    }

    /// Every object's true pose, as the link's `clock` carries them.
    pub fn truth(&self) -> Packet {
        let mut truth = Truth::default();
        truth.see(&|| self.simulation.header().objects.clone(), self.simulation.world().transforms());
        truth.add_to(Packet::new("clock"))
    }

    /// The world from above, as rows of RGB from the top.
    pub fn picture(&mut self) -> Vec<u8> {
        let transforms = self.simulation.world().transforms();
        self.overview.get_or_insert_with(|| Overview::new(self.simulation.header(), transforms)).draw(transforms)
    }
}

impl Record {
    fn new(path: &Path, force: bool, simulation: &Simulation, scenario: &Scenario) -> Result<Self> {
        let format = OutputFormat::of(path).map_or_else(|| "ptape".parse(), Ok)?;
        let options = WriteOptions { format: Some(format), force, ..WriteOptions::default() };
        // So that a path that cannot be written fails now, and not after the match.
        SessionFile::create(path, &options, 1)?;
        let poses = Gatherer::new(simulation.header(), 0);
        Ok(Self { path: path.into(), options, poses, has_markers: scenario.has_markers() })
    }
}
