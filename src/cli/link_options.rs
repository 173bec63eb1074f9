//! The options that hand robots to outside programs.

use std::time::Duration;

use super::{console, given, parse};
use crate::link::{Pace, RobotInfo, Server};
use crate::model::Result;
use crate::model::hold::Probe;
use crate::pipeline::Observer;
use crate::simulation::{Builder, Simulation};

#[derive(clap::Args)]
#[command(next_help_heading = "Robot link", about = None, long_about = None)]
pub struct LinkOptions {
    /// Accept robot programs over TCP on HOST:PORT, or on a PORT of loopback (0: any free one)
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// A robot that an outside program drives; repeat it for several [default: the first robot]
    #[arg(long, value_name = "NAME", requires = "listen")]
    robot: Vec<String>,
    #[command(flatten)]
    timeout: LinkTimeout,
}

#[derive(clap::Args)]
pub struct LinkTimeout {
    /// Seconds to wait for a robot program to connect, or to take its next step (0: for ever)
    #[arg(long, value_name = "SECONDS", default_value_t = 60.0, value_parser = parse::non_negative)]
    link_timeout: f64,
}

impl LinkTimeout {
    pub fn get(&self) -> Duration {
        if self.link_timeout == 0.0 { Duration::MAX } else { Duration::from_secs_f64(self.link_timeout) }
    }
}

/// The server, if one was asked for.
pub struct Link(Option<Server>);

impl LinkOptions {
    /// Builds the simulation, with the chosen robots handed to outside programs, and says where those connect.
    pub fn open(&self, mut builder: Builder<'_>, pace: Pace) -> Result<(Link, Simulation)> {
        let Some(address) = &self.listen else {
            given::unused(&["--link-timeout"], "without --listen");
            return Ok((Link(None), builder.build()?));
        };
        let robots = RobotInfo::choose(&builder.robots()?, &self.robot)?;
        let names: Vec<_> = robots.iter().map(|robot| robot.name.clone()).collect();
        let (server, controllers) = Server::open(address, robots, pace, self.timeout.get())?;
        console::note(format!("Listening on {} for {}", server.address(), names.join(", ")));
        for (name, controller) in names.iter().zip(controllers) {
            builder = builder.controller(name, controller);
        }
        Ok((Link(Some(server)), builder.build()?))
    }
}

impl Link {
    /// Holds back a free-running match until its programs are there, or the observer stops.
    pub fn wait_for_robots(&self, observer: &mut dyn Observer) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |server| server.wait_for_robots(observer))
    }

    pub fn probe(&self) -> Option<Probe> {
        self.0.as_ref().map(Server::probe)
    }

    /// An error if a program dropped out. Ask once the recording is safe.
    pub fn outcome(&self) -> Result<()> {
        self.0.as_ref().and_then(Server::failure).cloned().map_or(Ok(()), Err)
    }
}
