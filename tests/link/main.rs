//! Outside programs on the robot link, through nothing but a socket.

#[path = "../support/mod.rs"]
mod support;

#[cfg(unix)]
mod monitor;
mod peer;
