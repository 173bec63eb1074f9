//! Outside programs on the robot link, through nothing but a socket.

#[path = "../support/mod.rs"]
mod support;

mod faults;
mod free_running;
mod lockstep;
#[cfg(unix)]
mod monitor;
mod peer;
mod trials;

/// A folder that holds duel.json: the robots `blue` and `yellow`, for one second.
fn duel() -> support::Folder {
    let folder = support::Folder::new();
    folder.write("duel.json", include_str!("cases/duel.json"));
    folder
}

/// Turns `front` into a sensor that fills the system's buffers: 5 MB for each simulated second.
const FLOOD: &str =
    r#"--set objects.blue.devices.front={"name":"front","type":"lidar","beams":4096,"range":0.01,"rate_hz":240}"#;
