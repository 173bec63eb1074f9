//! Contact, element information, odometry and the list of carried objects.

use super::{Context, Device, from_above};
use crate::link::DeviceInfo;
use crate::model::{Packet, Shape};
use crate::sim::World;

pub struct ContactSensor {
    zone: Option<Shape>,
    /// The greatest force since the last reading, so that a knock between two is not missed.
    peak: Option<f32>,
}

impl ContactSensor {
    pub fn new(zone: Option<Shape>) -> Self {
        Self { zone, peak: None }
    }
}

impl Device for ContactSensor {
    fn info(&self, name: &str) -> DeviceInfo {
        DeviceInfo::new(name, "contact")
    }

    fn observe(&mut self, context: &mut Context<'_>) {
        let world = &*context.world;
        let body = std::iter::once(&context.host).chain(world.carried(context.host));
        let force = (body.flat_map(|&object| world.contacts(object)))
            .filter(|contact| self.zone.is_none_or(|zone| zone.holds(context.pose(), contact.point.into())))
            .map(|contact| contact.force)
            .reduce(|sum, force| sum + force);
        if force > self.peak {
            self.peak = force;
        }
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        let peak = self.peak.take();
        reading.with("pressed", peak.is_some()).with("force", context.measure(peak.unwrap_or(0.0).into()))
    }
}

pub struct Elements {
    pub zone: Shape,
    pub capacity: u32,
}

impl Device for Elements {
    fn info(&self, name: &str) -> DeviceInfo {
        DeviceInfo::new(name, "elements").with_detail("capacity", i64::from(self.capacity))
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        let (world, pose) = (&*context.world, context.pose());
        let mut seen: Vec<_> = (world.standing_in(self.zone, pose).into_iter())
            .filter(|&object| world.kind(object).is_some() && !world.belongs_to(object, context.robot))
            .map(|object| (object, pose.inverse_transform_point(world.pose(object).translation)))
            .collect();
        seen.sort_by(|(_, one), (_, other)| one.length_squared().total_cmp(&other.length_squared()));
        seen.truncate(self.capacity as usize);
        // Unused places are sent empty, so that every reading has the same variables.
        (0..self.capacity as usize).fold(reading.with("count", seen.len() as i64), |reading, index| {
            let element = seen.get(index);
            let [x, y] = element
                .map_or([0.0; 2], |&(_, place)| from_above(place).to_array().map(|own| context.measure(own.into())));
            let word = |word: Word| element.and_then(|&(object, _)| word(context.world, object)).unwrap_or_default();
            (reading.with(format!("kind{index}"), word(World::kind)).with(format!("color{index}"), word(World::color)))
                .with(format!("x{index}"), x)
                .with(format!("y{index}"), y)
        })
    }
}

type Word = fn(&World, usize) -> Option<&str>;

pub struct Odometry;

impl Device for Odometry {
    fn info(&self, name: &str) -> DeviceInfo {
        DeviceInfo::new(name, "odometry")
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        let [x, y, theta] = context.shared.odometry.map(|value| context.measure(value));
        reading.with("x", x).with("y", y).with("theta", theta)
    }
}

pub struct Carried;

impl Device for Carried {
    fn info(&self, name: &str) -> DeviceInfo {
        DeviceInfo::new(name, "carried")
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        let world = &*context.world;
        let load = world.load_of(context.robot);
        let list = |word: Word| {
            load.iter().map(|&object| word(world, object).unwrap_or_default()).collect::<Vec<_>>().join(",")
        };
        let mass = load.iter().fold(0.0, |mass, &object| mass + world.entity(object).mass);
        (reading.with("count", load.len() as i64).with("names", list(|world, object| Some(world.name(object)))))
            .with("kinds", list(World::kind))
            .with("colors", list(World::color))
            .with("mass", context.measure(mass))
    }
}
