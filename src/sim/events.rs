//! Watches the world for a scenario's events.

use super::World;
use super::scoring::matching;
use crate::model::{Error, Result};
use crate::scenario::{EventSpec, File, Motion, Trigger, within};

/// Touches with less than this between them are one, so that a bounce that settles is.
const TOUCH_GAP_S: f64 = 0.25;

pub struct Events(Vec<(String, Watch)>);

/// Objects are in order, each with what is remembered of it.
enum Watch {
    At { time_s: f64, every_s: f64, passed: u32 },
    Enter { zone: usize, inside: Vec<(usize, bool)> },
    Contact { object: usize, last_s: Vec<(usize, f64)> },
}

impl Events {
    pub fn new(file: &File, world: &World) -> Result<Self> {
        let watch = |(index, event): (usize, &EventSpec)| {
            let watch =
                Watch::new(&event.trigger, file, world).map_err(|error| within(&error, format!("events[{index}]")));
            Ok((event.marker.clone(), watch?))
        };
        file.events.iter().enumerate().map(watch).collect::<Result<_>>().map(Self)
    }

    /// The markers of this tick, in the scenario's order.
    pub fn observe(&mut self, world: &World) -> Vec<String> {
        let mut markers = Vec::new();
        for (marker, watch) in &mut self.0 {
            watch.observe(world, &mut |name| markers.push(marker.replace("{object}", name)));
        }
        markers
    }
}

impl Watch {
    fn new(trigger: &Trigger, file: &File, world: &World) -> Result<Self> {
        let others = |filter, own: usize| {
            matching(filter, "objects", file, world).map(|all| all.into_iter().filter(move |&other| other != own))
        };
        Ok(match trigger {
            &Trigger::At { time_s, every_s } => Self::At { time_s, every_s: every_s.unwrap_or(f64::MAX), passed: 0 },
            Trigger::Enter { zone, objects } => {
                let zone = world.find_zone(zone).map_err(|error| error.at("zone"))?;
                // What starts in the zone has not entered it.
                Self::Enter { zone, inside: others(objects, zone)?.map(|object| (object, true)).collect() }
            }
            Trigger::Contact { object: name, objects } => {
                let object = world.find(name).map_err(|error| error.at("object"))?;
                // What touches it from the start has not come into contact.
                let touching = world.touching(object);
                let last_s = |other| if touching.contains(&other) { 0.0 } else { f64::NEG_INFINITY };
                let last_s: Vec<_> = others(objects, object)?.map(|other| (other, last_s(other))).collect();
                let is_dynamic = |own: usize| world.entity(own).motion == Motion::Dynamic;
                if !is_dynamic(object) && !last_s.iter().any(|&(other, _)| is_dynamic(other)) {
                    return Err(Error::new(format!(
                        "neither {name} nor what it should touch is dynamic, so they never collide"
                    ))
                    .at("object")
                    .with_help("use the type enter, with one of them as the zone"));
                }
                Self::Contact { object, last_s }
            }
        })
    }

    /// Calls `mark` with the name of the object concerned, for each time that it happens.
    fn observe(&mut self, world: &World, mark: &mut dyn FnMut(&str)) {
        match self {
            Self::At { time_s, every_s, passed } => {
                while world.ticks_in(*time_s + f64::from(*passed) * *every_s) <= world.tick() as f64 {
                    *passed += 1;
                    mark("");
                }
            }
            Self::Enter { zone, inside } => {
                for (object, was_inside) in inside {
                    let is_inside = world.is_in_zone(*object, *zone);
                    if !std::mem::replace(was_inside, is_inside) && is_inside {
                        mark(world.name(*object));
                    }
                }
            }
            Self::Contact { object, last_s } => {
                for other in world.contacts(*object).into_iter().filter_map(|contact| contact.other) {
                    let Ok(index) = last_s.binary_search_by_key(&other, |&(own, _)| own) else { continue };
                    if world.time_s() - std::mem::replace(&mut last_s[index].1, world.time_s()) >= TOUCH_GAP_S {
                        mark(world.name(other));
                    }
                }
            }
        }
    }
}
