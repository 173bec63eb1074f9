//! Drives the simulator as a library, with a behaviour and a sensor of its own, into a file.
//!
//! `cargo run --example library -- hover.ptape`

use posetape::devices::{Context, Device};
use posetape::link::DeviceInfo;
use posetape::scenario::Scenario;
use posetape::sim::{Behaviour, World};
use posetape::simulation::Simulation;
use posetape::{Event, MessageKind, Packet, Result, Sink, Source, tape};

const SCENARIO: &str = r#"{
  "duration_s": 5,
  "ground": {},
  "objects": [{
    "name": "Drone",
    "position": [0, 0.1, 0],
    "shapes": [{ "type": "sphere", "radius": 0.1 }],
    "devices": [{ "name": "altimeter", "type": "custom", "rate_hz": 1, "noise": { "deviation": 0.002, "quantum": 0.001 } }]
  }]
}"#;

/// Holds a 1 kg object above whatever is beneath it.
struct Hover {
    height: f32,
}

impl Behaviour for Hover {
    fn tick(&mut self, world: &mut World, object: usize) -> Result<()> {
        let position = world.transforms()[object].position;
        if let Some(below) = world.ray(position, [0.0, -1.0, 0.0], 10.0, Some(object)) {
            let lift = 9.81 + 9.0 * (self.height - below.distance) - 6.0 * world.velocity(object)[1];
            world.push(object, [0.0, lift, 0.0], [0.0; 3]);
        }
        Ok(())
    }
}

struct Altimeter;

impl Device for Altimeter {
    fn info(&self, name: &str) -> DeviceInfo {
        DeviceInfo::new(name, "altimeter")
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        let height = context.transform().position[1];
        reading.with("height", context.measure(height.into()))
    }
}

fn main() -> Result<()> {
    let scenario = Scenario::parse(SCENARIO.as_bytes(), "hover")?;
    let builder = Simulation::builder(&scenario).behaviour("Drone", Hover { height: 1.5 });
    let mut simulation = builder.device("Drone", "altimeter", Altimeter).build()?;

    let output = std::env::args_os().nth(1).map(std::fs::File::create_new).transpose()?;
    let mut file = output.map(|output| tape::Writer::new(output, simulation.header())).transpose()?;
    while let Some(event) = simulation.next_event()? {
        if let Event::Message(message) = event
            && message.kind == MessageKind::Reading
        {
            println!("{} s: {}", message.time_s, message.packet);
        }
        file.iter_mut().try_for_each(|file| file.write(event))?;
    }
    file.iter_mut().try_for_each(Sink::finish)?;
    println!("digest {}", simulation.digests().samples);
    Ok(())
}
