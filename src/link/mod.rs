//! What drives a robot: the [`Controller`] trait, and the text protocol through which an outside
//! program is one. May import `model` and `coords`.

mod connection;
mod controller;
mod free_running;
mod lines;
mod listener;
mod lockstep;
pub(crate) mod monitor;
mod poses;
mod protocol;
mod robot;
mod seats;
mod server;
mod text;

pub use controller::{Clock, Controller, Flow, Turn};
pub(crate) use listener::{Heard, Listener};
pub(crate) use poses::Poses;
pub use robot::{DeviceInfo, RobotInfo, ValueType};
pub(crate) use seats::Seats;
pub(crate) use server::{Pace, Server};
pub(crate) use text::check_device_name;
