//! Lets outside programs in, and seats each at the robot that it asks for.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant};

use super::connection::{Acceptor, Connection, is_web_request};
use super::free_running::FreeRunning;
use super::lockstep::Lockstep;
use super::protocol;
use super::{Controller, RobotInfo};
use crate::model::{Error, Packet, Result, lock};
use crate::pipeline::Observer;

/// What moves time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// The programs' `step` packets.
    Lockstep,
    /// The caller's clock.
    FreeRunning,
}

/// Hands robots to outside programs over TCP. It listens until it and its controllers are all dropped.
pub struct Server(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub address: SocketAddr,
    /// The longest wait for a program; `Duration::MAX` for no limit.
    pub timeout: Duration,
    pub places: Vec<Place>,
    had_visitor: AtomicBool,
    pub failure: OnceLock<Error>,
}

pub(super) struct Place {
    pub robot: RobotInfo,
    /// Since when time has stood still for its program.
    pub awaited: Mutex<Option<Instant>>,
    is_taken: AtomicBool,
    arrivals: mpsc::Sender<Connection>,
}

/// A controller's side of the server.
pub(super) struct Ticket {
    pub shared: Arc<Shared>,
    pub arrivals: mpsc::Receiver<Connection>,
    place: usize,
}

impl Server {
    /// Listens on `HOST:PORT`, or on a port of loopback, and waits up to `timeout` for each program
    /// or step. Returns a controller for each of `robots`, in their order.
    pub fn open(
        address: &str,
        robots: Vec<RobotInfo>,
        pace: Pace,
        timeout: Duration,
    ) -> Result<(Self, Vec<Box<dyn Controller>>)> {
        let (acceptor, address) = Acceptor::open(address)?;
        let (places, receivers): (_, Vec<_>) = robots
            .into_iter()
            .map(|robot| {
                let (arrivals, receiver) = mpsc::channel();
                (Place { robot, awaited: Mutex::default(), is_taken: false.into(), arrivals }, receiver)
            })
            .unzip();
        let shared = Arc::new(Shared { address, timeout, places, had_visitor: false.into(), failure: OnceLock::new() });
        let controller = |(place, arrivals)| -> Box<dyn Controller> {
            let ticket = Ticket { shared: Arc::clone(&shared), arrivals, place };
            match pace {
                Pace::Lockstep => Box::new(Lockstep::new(ticket)),
                Pace::FreeRunning => Box::new(FreeRunning::new(ticket)),
            }
        };
        let controllers = receivers.into_iter().enumerate().map(controller).collect();
        let alive = Arc::downgrade(&shared);
        std::thread::Builder::new().name("link".into()).spawn(move || {
            let mut visitors = Vec::new();
            while let Some(pause) = alive.upgrade().map(|shared| shared.serve(&acceptor, &mut visitors)) {
                std::thread::sleep(pause);
            }
        })?;
        Ok((Self(shared), controllers))
    }

    /// With the real port, when port 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.0.address
    }

    /// Waits until every robot has a program, or the observer stops.
    pub fn wait_for_robots(&self, observer: &mut dyn Observer) -> Result<()> {
        let start = Instant::now();
        while let Some(place) = self.0.vacancy().filter(|_| !observer.should_stop()) {
            if start.elapsed() > self.0.timeout {
                return Err(self.0.absence().at(format!("robot {}", place.robot.name)));
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }

    /// Whether a program has said hello for this one of the robots.
    pub(crate) fn has_program(&self, robot: usize) -> bool {
        self.0.places[robot].is_taken.load(Ordering::Relaxed)
    }

    /// Why the first program to drop out of a lockstep match did so. The match goes on without it.
    pub fn failure(&self) -> Option<&Error> {
        self.0.failure.get()
    }
}

impl Shared {
    pub fn vacancy(&self) -> Option<&Place> {
        self.places.iter().find(|place| !place.is_taken.load(Ordering::Relaxed))
    }

    pub fn absence(&self) -> Error {
        Error::new(format!("no program said hello within {} s", self.timeout.as_secs_f64()))
            .with_help("start the robot's program sooner, or raise --link-timeout (0 waits for ever)")
    }

    pub fn had_visitor(&self) -> bool {
        self.had_visitor.load(Ordering::Relaxed)
    }

    /// Gives each program that has no robot yet a turn, and returns how long to sleep.
    fn serve(&self, acceptor: &Acceptor, visitors: &mut Vec<(Connection, Instant)>) -> Duration {
        let seated = self.places.iter().filter(|place| place.is_taken.load(Ordering::Relaxed)).count();
        while let Some(connection) = acceptor.accept(seated + visitors.len()) {
            self.had_visitor.store(true, Ordering::Relaxed);
            visitors.push((connection, Instant::now()));
        }
        for (connection, since) in std::mem::take(visitors) {
            visitors.extend(self.hear(connection, since).map(|connection| (connection, since)));
        }
        Duration::from_millis(if self.vacancy().is_some() { 2 } else { 25 })
    }

    /// Returns the connection if it is to be heard again.
    fn hear(&self, mut connection: Connection, since: Instant) -> Option<Connection> {
        connection.receive();
        while let Some(packet) = connection.next_packet() {
            match packet.and_then(|packet| self.claim(&packet)) {
                Ok(place) => {
                    protocol::welcome(&mut connection, &place.robot);
                    // With its controller gone, the match is over and the connection closes.
                    let _ = place.arrivals.send(connection);
                    return None;
                }
                Err(error) if is_web_request(&error) => return None,
                Err(error) => connection.refuse(&error),
            }
        }
        connection.flush();
        if since.elapsed() > self.timeout {
            connection.dismiss(&Error::new(format!("no hello within {} s", self.timeout.as_secs_f64())));
            return None;
        }
        (!connection.is_drained() && connection.backlog() < protocol::SMALL_BACKLOG_BYTES).then_some(connection)
    }

    fn claim(&self, packet: &Packet) -> Result<&Place> {
        let names = self.places.iter().map(|place| place.robot.name.as_str()).collect::<Vec<_>>().join(", ");
        if packet.name != "hello" {
            return Err(Error::new(format!("start with hello robot:s=NAME, where NAME is one of: {names}")));
        }
        let place = match (protocol::robot_asked_for(packet)?, &self.places[..]) {
            (None, [only]) => Some(only),
            (name, places) => places.iter().find(|place| Some(place.robot.name.as_str()) == name),
        };
        let place = place.ok_or_else(|| Error::new(format!("hello: robot must be one given to --robot: {names}")))?;
        if place.is_taken.swap(true, Ordering::Relaxed) {
            return Err(Error::new(format!("hello: robot {} already has a program", place.robot.name)));
        }
        Ok(place)
    }
}

impl Ticket {
    /// Notes since when time has stood still for the program, if it does.
    pub fn set_awaited(&self, since: Option<Instant>) {
        *lock(&self.shared.places[self.place].awaited) = since;
    }

    /// Lets another program take the robot.
    pub fn vacate(&self) {
        self.shared.places[self.place].is_taken.store(false, Ordering::Relaxed);
    }

    /// Notes that the program dropped out, for good.
    pub fn fail(&self, error: Error) {
        let place = &self.shared.places[self.place];
        place.is_taken.store(true, Ordering::Relaxed);
        self.shared.failure.get_or_init(|| error.at(format!("robot {}", place.robot.name)));
    }
}
