//! Counts each robot's points by the scenario's rules.

mod stack;

use self::stack::Stack;
use super::World;
use super::math::{Space, Vec2, Vec3Swizzles};
use crate::model::{Error, Result};
use crate::scenario::{Counted, File, Filter, ObjectSpec, Rule, unknown, within};

/// Touches with less than this between them are one.
const TOUCH_GAP_S: f64 = 1.0;

pub struct Scoring {
    rules: Vec<Tally>,
}

struct Tally {
    label: String,
    /// The robots whose score it adds to: a whole team, or one that has none.
    earners: Vec<usize>,
    points: f64,
    /// One for each robot that it watches, or one in all if it watches only objects.
    measures: Vec<Measure>,
}

/// Each holds the objects that its filter matches, in order: they never change.
enum Measure {
    InZone { zone: usize, objects: Vec<usize> },
    Carried { robot: usize, objects: Vec<usize> },
    Touch { robot: usize, objects: Vec<usize>, count: usize, last_s: f64 },
    Distance { robot: usize, from: Vec2 },
    Stack(Stack),
}

impl Scoring {
    pub fn new(file: &File, world: &World) -> Result<Self> {
        let tally = |(index, rule): (usize, &Rule)| {
            let tally = Tally::new(rule, rule.label(index), file, world);
            tally.map_err(|error| within(&error, format!("scoring[{index}]")))
        };
        Ok(Self { rules: file.scoring.iter().enumerate().map(tally).collect::<Result<_>>()? })
    }

    /// Notes what the last tick did that leaves no trace.
    pub fn observe(&mut self, world: &World) {
        for measure in self.rules.iter_mut().flat_map(|rule| &mut rule.measures) {
            if let Measure::Touch { robot, objects, count, last_s } = measure {
                let mut touched = world.contacts(*robot).into_iter().filter_map(|contact| contact.other);
                if touched.any(|other| objects.binary_search(&other).is_ok()) {
                    *count += usize::from(world.time_s() - *last_s >= TOUCH_GAP_S);
                    *last_s = world.time_s();
                }
            }
        }
    }

    /// The score of the robot that is this object.
    pub fn score(&self, world: &World, robot: usize) -> f64 {
        self.rules_of(robot).fold(0.0, |score, rule| score + rule.share(world))
    }

    /// What each rule adds to that score. Rules of one name make one share.
    pub fn shares(&self, world: &World, robot: usize) -> Vec<(String, f64)> {
        let mut shares: Vec<(String, f64)> = Vec::new();
        for rule in self.rules_of(robot) {
            match shares.iter_mut().find(|(label, _)| *label == rule.label) {
                Some((_, share)) => *share += rule.share(world),
                // Adding zero turns -0 into 0.
                None => shares.push((rule.label.clone(), rule.share(world) + 0.0)),
            }
        }
        shares
    }

    fn rules_of(&self, robot: usize) -> impl Iterator<Item = &Tally> {
        self.rules.iter().filter(move |rule| rule.earners.contains(&robot))
    }
}

impl Tally {
    fn new(rule: &Rule, label: String, file: &File, world: &World) -> Result<Self> {
        let robots: Vec<_> = file.objects.iter().filter(|object| object.is_robot()).collect();
        let is_named =
            |own: &ObjectSpec| rule.robot.as_ref() == Some(&own.name) || (rule.team.is_some() && own.team == rule.team);
        let Some(first) = robots.iter().find(|own| is_named(own)) else { return Err(nobody(rule, &robots)) };
        let is_mate = |own: &ObjectSpec| own.name == first.name || (own.team.is_some() && own.team == first.team);
        let all = |is_meant: &dyn Fn(&ObjectSpec) -> bool| {
            robots.iter().filter(|own| is_meant(own)).map(|own| world.find(&own.name)).collect::<Result<Vec<_>>>()
        };
        let mut watched = all(&is_named)?;
        if matches!(rule.count, Counted::InZone { .. } | Counted::Stack(_)) {
            watched.truncate(1);
        }
        let measures = watched.into_iter().map(|robot| Measure::new(&rule.count, robot, file, world));
        Ok(Self { label, earners: all(&is_mate)?, points: rule.points, measures: measures.collect::<Result<_>>()? })
    }

    fn share(&self, world: &World) -> f64 {
        self.points * self.measures.iter().map(|measure| measure.count(world)).sum::<f64>()
    }
}

/// The error for a rule whose robot or team does not exist.
fn nobody(rule: &Rule, robots: &[&ObjectSpec]) -> Error {
    let (field, name, mut known): (_, _, Vec<_>) = match &rule.team {
        Some(team) => ("team", &**team, robots.iter().filter_map(|own| own.team.as_deref()).collect()),
        None => ("robot", rule.robot.as_deref().unwrap_or_default(), robots.iter().map(|own| &*own.name).collect()),
    };
    known.dedup();
    unknown(field, name, &known).at(field)
}

impl Measure {
    fn new(counted: &Counted, robot: usize, file: &File, world: &World) -> Result<Self> {
        let zone = |name: &String| world.find_zone(name).map_err(|error| error.at("zone"));
        let objects_of = |filter| matching(filter, "objects", file, world);
        Ok(match counted {
            Counted::InZone { zone: name, objects } => {
                Self::InZone { zone: zone(name)?, objects: objects_of(objects)? }
            }
            Counted::Carried { objects } => Self::Carried { robot, objects: objects_of(objects)? },
            Counted::Touch { objects } => {
                Self::Touch { robot, objects: objects_of(objects)?, count: 0, last_s: f64::NEG_INFINITY }
            }
            Counted::Distance { from } => {
                let start = world.pose(robot).translation;
                Self::Distance { robot, from: from.map_or(start, |from| Space(file.frame.frame()).vector(from)).xz() }
            }
            Counted::Stack(rule) => {
                let zone = rule.zone.as_ref().map(zone).transpose()?;
                Self::Stack(Stack::new(rule, zone, objects_of(&rule.objects)?, matching(&rule.on, "on", file, world)?))
            }
        })
    }

    fn count(&self, world: &World) -> f64 {
        match self {
            Self::InZone { zone, objects } => {
                let is_left = |own: usize| own != *zone && world.carrier(own).is_none();
                objects.iter().filter(|&&own| is_left(own) && world.is_in_zone(own, *zone)).count() as f64
            }
            Self::Carried { robot, objects } => {
                world.load_of(*robot).iter().filter(|own| objects.binary_search(own).is_ok()).count() as f64
            }
            Self::Touch { count, .. } => *count as f64,
            // To the millimetre, so that a robot that stands and trembles has a steady score.
            Self::Distance { robot, from } => {
                (f64::from(world.pose(*robot).translation.xz().distance(*from)) * 1000.0).round() / 1000.0
            }
            Self::Stack(stack) => stack.count(world),
        }
    }
}

/// A filter that matches nothing is a slip, unless a group may have come out small.
pub(super) fn matching(filter: &Filter, field: &str, file: &File, world: &World) -> Result<Vec<usize>> {
    let objects: Vec<_> = (0..world.transforms().len()).filter(|&object| world.matches(object, filter)).collect();
    let is_small = |group: &crate::scenario::Group| {
        group.max_count.is_some() || (group.count as usize) < group.colors.len().max(1)
    };
    if objects.is_empty() && !file.objects.iter().filter_map(|object| object.group.as_ref()).any(is_small) {
        return Err(Error::new("no object matches").at(field).with_help("check the name, the kind and the color"));
    }
    Ok(objects)
}
