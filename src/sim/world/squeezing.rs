//! Keeps a heavy body from pressing a light one into a wall.
//!
//! A contact is as stiff as its lighter side is heavy, and the solver hands a push on through a light body only slowly.
//! So a body that is caught, and cannot move anyway, borrows the heavy one's inertia for as long as that lasts. Its weight stays.

use super::{Entity, World};
use crate::scenario::Motion;
use crate::sim::math::Vec3;

/// A body can squeeze one that it outweighs this many times.
const HEAVIER: f32 = 20.0;
/// The cosine between a push and a contact that resists it. Past this angle, the body slips out sideways.
const IN_LINE: f32 = 0.6;
/// Gaps that add up to less than this are closed.
const CLOSED: f32 = 0.0005;
/// The most bodies that are looked at behind one contact.
const LONGEST_ROW: usize = 16;

/// Where a body is nearest to one shape of another.
struct Approach {
    /// `None` for the ground.
    other: Option<usize>,
    point: Vec3,
    /// Into the other.
    normal: Vec3,
    gap: f32,
}

impl World {
    /// Notes which bodies can squeeze another. Among bodies of like mass, nothing is ever looked for.
    pub(super) fn find_heavy(&mut self) {
        let dynamic = || self.moving.iter().copied().filter(|&own| self.entities[own].motion == Motion::Dynamic);
        let lightest = dynamic().filter(|&own| self.entities[own].machine.is_none()).map(|own| self.own_mass(own));
        let least = HEAVIER * lightest.fold(f32::INFINITY, f32::min);
        self.heavy = dynamic().filter(|&own| self.own_mass(own) >= least).collect();
    }

    /// Lends inertia to what is caught in this tick, and takes it back from the rest.
    pub(super) fn brace_caught(&mut self) {
        let mut caught = Vec::new();
        for &heavy in &self.heavy {
            let Some(body) = self.body(heavy).filter(|body| body.is_enabled()) else { continue };
            let mass = self.own_mass(heavy);
            for Approach { other, point, normal, gap } in self.approaches(heavy) {
                let Some(light) = other.filter(|&own| self.is_light(own, mass)) else { continue };
                let travel = body.velocity_at_point(point).dot(normal).max(0.0) * self.dt_s() as f32;
                let (mut row, mut budget) = (Vec::new(), LONGEST_ROW);
                if self.is_backed(light, normal, travel + CLOSED - gap, mass, &mut row, &mut budget) {
                    caught.extend(row.into_iter().map(|own| (own, mass)));
                }
            }
        }
        for (object, _) in std::mem::take(&mut self.caught) {
            if caught.iter().all(|&(own, _)| own != object) {
                self.lend(object, 0.0);
            }
        }
        caught.iter().for_each(|&(object, mass)| self.lend(object, mass));
        self.caught = caught;
    }

    fn own_mass(&self, object: usize) -> f32 {
        self.entities[object].mass as f32
    }

    fn is_light(&self, object: usize, heavy_mass: f32) -> bool {
        self.is_loose(object) && self.own_mass(object) * HEAVIER <= heavy_mass
    }

    fn lend(&mut self, object: usize, mass: f32) {
        let (own, handle) = (self.own_mass(object), self.body_of(object));
        let body = &mut self.physics.bodies[handle];
        body.set_additional_mass(mass, false);
        body.set_gravity_scale(own / (own + mass), false);
    }

    /// Whether a light body that is pushed by `travel` meets what will not give. If so, `row` gets it and those behind it.
    fn is_backed(
        &self,
        object: usize,
        push: Vec3,
        travel: f32,
        heavy_mass: f32,
        row: &mut Vec<usize>,
        budget: &mut usize,
    ) -> bool {
        if travel <= 0.0 || *budget == 0 {
            return false;
        }
        *budget -= 1;
        let mut is_backed = false;
        for behind in self.approaches(object).filter(|own| own.normal.dot(push) > IN_LINE && own.gap < travel) {
            is_backed |= match behind.other.map(|other| (other, &self.entities[self.root(other)])) {
                Some((other, _)) if self.is_light(other, heavy_mass) => {
                    self.is_backed(other, behind.normal, travel - behind.gap, heavy_mass, row, budget)
                }
                Some((_, Entity { motion: Motion::Dynamic, machine: None, .. })) => false,
                _ => true,
            };
        }
        if is_backed {
            row.push(object);
        }
        is_backed
    }

    /// What the shapes on an object's body touch or nearly touch.
    fn approaches(&self, object: usize) -> impl Iterator<Item = Approach> {
        let (physics, shapes) = (&self.physics, self.body(object).map_or(&[][..], |body| body.colliders()));
        let pairs =
            shapes.iter().flat_map(|&own| physics.narrow_phase.contact_pairs_with(own).map(move |pair| (own, pair)));
        pairs.filter_map(|(own, pair)| {
            if !pair.has_any_active_contact() {
                return None;
            }
            let (manifold, contact) = pair.find_deepest_contact()?;
            let (first, second) = (physics.colliders.get(pair.collider1)?, physics.colliders.get(pair.collider2)?);
            let (other, sign) = if pair.collider1 == own { (second, 1.0) } else { (first, -1.0) };
            let point = first.position() * contact.local_p1;
            let gap = (second.position() * contact.local_p2 - point).dot(manifold.data.normal).max(0.0);
            Some(Approach { other: super::bodies::object_of(other), point, normal: manifold.data.normal * sign, gap })
        })
    }
}
