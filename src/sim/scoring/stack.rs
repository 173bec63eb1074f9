//! The `stack` rule: which objects rest on which, and at what level.

use std::collections::BTreeMap;

use crate::scenario::StackRule;
use crate::sim::World;
use crate::sim::math::Vec3;

/// An object rests on what it touches within about 45° of straight down.
const BELOW: f32 = -0.7;

pub struct Stack {
    zone: Option<usize>,
    /// Both in the stream's order.
    objects: Vec<usize>,
    on: Vec<usize>,
    supports: usize,
    /// The cosine of the greatest tilt.
    upright: f32,
    levels: Vec<f64>,
}

impl Stack {
    pub fn new(rule: &StackRule, zone: Option<usize>, objects: Vec<usize>, on: Vec<usize>) -> Self {
        let upright = libm::cos(rule.max_tilt_deg.to_radians()) as f32 - f32::EPSILON;
        Self { zone, objects, on, supports: rule.supports as usize, upright, levels: rule.levels.clone() }
    }

    /// The sum of the weights of the levels of all that counts.
    pub fn count(&self, world: &World) -> f64 {
        let mut rising: Vec<_> = self.objects.iter().copied().filter(|&own| self.stands(world, own)).collect();
        rising.sort_by(|&one, &other| world.underside(one).total_cmp(&world.underside(other)));
        let (mut levels, mut count) = (BTreeMap::new(), 0.0);
        for object in rising {
            let mut supports = beneath(world, object);
            supports.retain(|own| self.on.binary_search(own).is_ok() && self.stands(world, *own));
            let mut bases: Vec<_> = supports.iter().filter_map(|&own| self.level_of(world, own, &levels)).collect();
            bases.sort_unstable();
            let Some(&base) = bases.iter().rev().nth(self.supports - 1) else { continue };
            levels.insert(object, base + 1);
            if self.zone.is_none_or(|zone| world.is_in_zone(object, zone)) {
                count += self.levels[base.min(self.levels.len() - 1)];
            }
        }
        count
    }

    /// Upright, either way up, and carried by nothing.
    fn stands(&self, world: &World, object: usize) -> bool {
        world.carrier(object).is_none() && (world.pose(object).rotation * Vec3::Y).y.abs() >= self.upright
    }

    /// The level that a support is, or stands on. It has none on an object that failed to be a level.
    fn level_of(&self, world: &World, support: usize, levels: &BTreeMap<usize, usize>) -> Option<usize> {
        if let Some(&level) = levels.get(&support) {
            return Some(level);
        }
        let mut floors = beneath(world, support);
        floors.retain(|own| self.objects.binary_search(own).is_ok());
        if floors.is_empty() { Some(0) } else { floors.iter().filter_map(|own| levels.get(own).copied()).max() }
    }
}

/// The objects that one rests on.
fn beneath(world: &World, object: usize) -> Vec<usize> {
    let below = world.contacts(object).into_iter().filter(|contact| contact.normal[1] < BELOW);
    let mut others: Vec<_> = below.filter_map(|contact| contact.other).collect();
    others.sort_unstable();
    others.dedup();
    others
}
