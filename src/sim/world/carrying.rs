//! An object carried by another: its shapes and its mass become part of the carrier's body.

use super::{Entity, World};
use crate::model::{Error, Result, limits};
use crate::scenario::Motion;
use crate::sim::math::{Pose, Vec3, part_pose};

#[derive(Clone, Copy)]
pub(super) struct Hold {
    carrier: usize,
    from_carrier: Pose,
    /// The outermost carrier, which nothing carries.
    root: usize,
    from_root: Pose,
}

impl World {
    /// Fixes an object to a carrier, where it is now, taking it from any other.
    pub fn carry(&mut self, carrier: usize, object: usize) -> Result<()> {
        self.carry_at(carrier, object, self.pose(carrier).inv_mul(&self.pose(object)))
    }

    /// Lets an object go, with the velocity that it had. It does nothing to one that is not carried.
    pub fn release(&mut self, object: usize) {
        let Some(hold) = self.entities[object].hold else { return };
        self.put_body(object, self.pose(hold.root) * hold.from_root);
        let velocity = self.velocity(object).into();
        self.unhook(object);
        self.held.retain(|&own| own != object);
        self.enable_body(object, true);
        self.refit_family(object);
        self.launch(object, velocity, self.body(hold.root).map_or(Vec3::ZERO, |body| body.angvel()));
    }

    /// What carries an object.
    pub fn carrier(&self, object: usize) -> Option<usize> {
        self.entities[object].hold.map(|hold| hold.carrier)
    }

    /// What an object carries itself, in the order taken.
    pub fn carried(&self, carrier: usize) -> &[usize] {
        &self.entities[carrier].load
    }

    /// What a robot carries: itself, then on each of its links.
    pub(crate) fn load_of(&self, robot: usize) -> Vec<usize> {
        let members = std::iter::once(&robot).chain(&self.entities[robot].links);
        members.flat_map(|&member| self.carried(member)).copied().collect()
    }

    /// The pose that behaviours steer: in its carrier's frame if it has one, else in the world.
    pub(crate) fn local_pose(&self, object: usize) -> Pose {
        self.hold_of(object).map_or_else(|| self.pose(object), |hold| hold.from_carrier)
    }

    /// A point of the world, in the frame of an object's [`Self::local_pose`].
    pub(crate) fn local_point(&self, object: usize, point: Vec3) -> Vec3 {
        self.hold_of(object).map_or(point, |hold| self.pose(hold.carrier).inverse_transform_point(point))
    }

    /// Sets an object's [`Self::local_pose`].
    pub(crate) fn steer_local(&mut self, object: usize, pose: Pose) {
        match self.hold_of(object) {
            None => self.steer(object, pose),
            Some(hold) if hold.from_carrier == pose => {}
            Some(hold) => {
                self.entities[object].hold = Some(Hold { from_carrier: pose, ..hold });
                self.each_in_family(object, Self::shift_colliders);
            }
        }
    }

    fn hold_of(&self, object: usize) -> Option<Hold> {
        // A crowd in which nothing is carried need not touch its entities.
        if self.held.is_empty() { None } else { self.entities[object].hold }
    }

    /// Moves an object's colliders on the body that they are on.
    fn shift_colliders(&mut self, object: usize, _root: usize, offset: Pose) {
        let Entity { parts, colliders, .. } = &self.entities[object];
        for (part, &handle) in parts.iter().filter(|part| !part.detection_only).zip(colliders) {
            self.physics.colliders[handle].set_position_wrt_parent(offset * part_pose(part));
        }
    }

    /// Whether an actuator may take an object: it is dynamic, no robot, and nothing carries it.
    pub(crate) fn is_loose(&self, object: usize) -> bool {
        matches!(self.entities[object], Entity { motion: Motion::Dynamic, machine: None, hold: None, .. })
    }

    pub(crate) fn carry_at(&mut self, carrier: usize, object: usize, mut from_carrier: Pose) -> Result<()> {
        self.check_carry(carrier, object)?;
        if self.unhook(object).is_none() {
            self.held.push(object);
        }
        from_carrier.rotation = from_carrier.rotation.normalize();
        self.entities[object].hold = Some(Hold { carrier, from_carrier, root: carrier, from_root: from_carrier });
        self.entities[carrier].load.push(object);
        self.refit_family(object);
        self.enable_body(object, false);
        Ok(())
    }

    pub(crate) fn check_carry(&self, carrier: usize, object: usize) -> Result<()> {
        let above = || std::iter::successors(Some(carrier), |&own| self.carrier(own));
        let below = std::iter::successors(Some(vec![object]), |level| {
            Some(level.iter().flat_map(|&own| self.carried(own)).copied().collect::<Vec<_>>())
                .filter(|next| !next.is_empty())
        });
        let cause = if self.entities[object].motion == Motion::Fixed {
            "it is fixed".into()
        } else if self.entities[object].machine.is_some() {
            "it is a robot or a part of one".into()
        } else if above().any(|own| own == object) {
            "it would be carrying itself".into()
        } else if above().count() + below.count() > limits::NESTING {
            format!("carriers would nest deeper than the limit of {}", limits::NESTING)
        } else {
            return Ok(());
        };
        Err(Error::new(format!("{} cannot carry {}: {cause}", self.name(carrier), self.name(object))))
    }

    fn unhook(&mut self, object: usize) -> Option<Hold> {
        let hold = self.entities[object].hold.take()?;
        self.entities[hold.carrier].load.retain(|&own| own != object);
        self.forget_contacts(hold.root);
        Some(hold)
    }

    /// Has a body's contacts found anew, as its load changes. The engine keeps them as offsets from the centre of mass,
    /// so they would move with it, deep into whatever they touch.
    fn forget_contacts(&mut self, object: usize) {
        let Some(body) = self.body(object) else { return };
        for handle in body.colliders().to_vec() {
            if self.physics.narrow_phase.contact_pairs_with(handle).any(|pair| pair.has_any_active_contact()) {
                let collider = &mut self.physics.colliders[handle];
                collider.set_shape(collider.shared_shape().clone());
            }
        }
    }

    fn enable_body(&mut self, object: usize, is_enabled: bool) {
        if let Some(handle) = self.entities[object].body {
            self.physics.bodies[handle].set_enabled(is_enabled);
        }
    }

    /// The object itself, unless it is carried.
    pub(crate) fn root(&self, object: usize) -> usize {
        self.anchor(object).0
    }

    fn anchor(&self, object: usize) -> (usize, Pose) {
        self.entities[object].hold.map_or((object, Pose::IDENTITY), |hold| (hold.root, hold.from_root))
    }

    /// Moves the colliders of an object, and of all that it carries, to their outermost carrier.
    fn refit_family(&mut self, object: usize) {
        self.each_in_family(object, Self::fit_colliders);
    }

    /// Finds the outermost carrier of an object and of all that it carries, and hands each to `place` with its pose on it.
    fn each_in_family(&mut self, object: usize, place: fn(&mut Self, usize, usize, Pose)) {
        if let Some(carrier) = self.carrier(object) {
            self.forget_contacts(self.root(carrier));
        }
        let mut family = vec![object];
        while let Some(member) = family.pop() {
            if let Some(hold) = self.entities[member].hold {
                let (root, carrier_from_root) = self.anchor(hold.carrier);
                self.entities[member].hold =
                    Some(Hold { root, from_root: carrier_from_root * hold.from_carrier, ..hold });
            }
            let (root, from_root) = self.anchor(member);
            place(self, member, root, from_root);
            family.extend(self.carried(member));
        }
    }

    pub(super) fn place_held(&mut self) {
        for index in 0..self.held.len() {
            let object = self.held[index];
            let (root, from_root) = self.anchor(object);
            self.steer(object, self.pose(root) * from_root);
        }
    }
}
