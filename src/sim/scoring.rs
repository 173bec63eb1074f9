//! Counts each robot's points by the scenario's rules.

use super::World;
use super::math::{Space, Vec2, Vec3Swizzles};
use crate::model::{Error, Result};
use crate::scenario::{Counted, File, Filter, Rule, unknown, within};

/// Touches with less than this between them are one.
const TOUCH_GAP_S: f64 = 1.0;

pub struct Scoring {
    rules: Vec<Tally>,
}

struct Tally {
    robot: usize,
    points: f64,
    measure: Measure,
}

/// Each holds the objects that its filter matches, in order: they never change.
enum Measure {
    InZone { zone: usize, objects: Vec<usize> },
    Carried { objects: Vec<usize> },
    Touch { objects: Vec<usize>, count: usize, last_s: f64 },
    Distance { from: Vec2 },
}

impl Scoring {
    pub fn new(file: &File, world: &World) -> Result<Self> {
        let tally =
            |(index, rule)| Tally::new(rule, file, world).map_err(|error| within(&error, format!("scoring[{index}]")));
        Ok(Self { rules: file.scoring.iter().enumerate().map(tally).collect::<Result<_>>()? })
    }

    /// Notes what the last tick did that leaves no trace.
    pub fn observe(&mut self, world: &World) {
        for rule in &mut self.rules {
            if let Measure::Touch { objects, count, last_s } = &mut rule.measure {
                let contacts = world.contacts(rule.robot);
                if contacts
                    .iter()
                    .filter_map(|contact| contact.other)
                    .any(|other| objects.binary_search(&other).is_ok())
                {
                    *count += usize::from(world.time_s() - *last_s >= TOUCH_GAP_S);
                    *last_s = world.time_s();
                }
            }
        }
    }

    /// The score of the robot that is this object.
    pub fn score(&self, world: &World, robot: usize) -> f64 {
        let rules = self.rules.iter().filter(|rule| rule.robot == robot);
        rules.fold(0.0, |score, rule| score + rule.points * rule.count(world))
    }
}

impl Tally {
    fn new(rule: &Rule, file: &File, world: &World) -> Result<Self> {
        let robots = file.objects.iter().filter(|object| !object.devices.is_empty());
        let robots: Vec<_> = robots.map(|robot| robot.name.as_str()).collect();
        if !robots.contains(&rule.robot.as_str()) {
            return Err(unknown("robot", &rule.robot, &robots).at("robot"));
        }
        let robot = world.find(&rule.robot)?;
        let measure = match &rule.count {
            Counted::InZone { zone, objects } => {
                let zone = world.find_zone(zone).map_err(|error| error.at("zone"))?;
                Measure::InZone { zone, objects: matching(objects, file, world)? }
            }
            Counted::Carried { objects } => Measure::Carried { objects: matching(objects, file, world)? },
            Counted::Touch { objects } => {
                Measure::Touch { objects: matching(objects, file, world)?, count: 0, last_s: f64::NEG_INFINITY }
            }
            Counted::Distance { from } => {
                let start = world.pose(robot).translation;
                Measure::Distance { from: from.map_or(start, |from| Space(file.frame.frame()).vector(from)).xz() }
            }
        };
        Ok(Self { robot, points: rule.points, measure })
    }

    fn count(&self, world: &World) -> f64 {
        match &self.measure {
            Measure::InZone { zone, objects } => {
                let is_left = |own: usize| own != *zone && world.carrier(own).is_none();
                let is_in = |own: usize| world.contains(*zone, world.transforms()[own].position);
                objects.iter().filter(|&&own| is_left(own) && is_in(own)).count() as f64
            }
            Measure::Carried { objects } => {
                world.carried(self.robot).iter().filter(|own| objects.binary_search(own).is_ok()).count() as f64
            }
            Measure::Touch { count, .. } => *count as f64,
            // To the millimetre, so that a robot that stands and trembles has a steady score.
            Measure::Distance { from } => {
                (f64::from(world.pose(self.robot).translation.xz().distance(*from)) * 1000.0).round() / 1000.0
            }
        }
    }
}

/// A filter that matches nothing is a slip, unless a group may have come out small.
fn matching(filter: &Filter, file: &File, world: &World) -> Result<Vec<usize>> {
    let objects: Vec<_> = (0..world.transforms().len()).filter(|&object| world.matches(object, filter)).collect();
    let is_small = |group: &crate::scenario::Group| {
        group.max_count.is_some() || (group.count as usize) < group.colors.len().max(1)
    };
    if objects.is_empty() && !file.objects.iter().filter_map(|object| object.group.as_ref()).any(is_small) {
        return Err(Error::new("no object matches").at("objects").with_help("check the name, the kind and the color"));
    }
    Ok(objects)
}

impl World {
    /// The object with this name, which must have a shape for anything to be in it.
    pub(super) fn find_zone(&self, name: &str) -> Result<usize> {
        let zone = self.find(name)?;
        if self.entity(zone).parts.is_empty() {
            return Err(Error::new(format!("{name} has no shape, so nothing can be in it")));
        }
        Ok(zone)
    }
}
