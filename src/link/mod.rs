//! What drives a robot: the [`Controller`] trait, and the text protocol through which an outside
//! program is one. May import `model` and `coords`.

mod controller;
mod robot;
mod seats;
mod text;

pub use controller::{Clock, Controller, Flow, Turn};
pub use robot::{DeviceInfo, RobotInfo, ValueType};
pub(crate) use seats::Seats;
pub(crate) use text::check_device_name;
