//! Makes the contacts of round shapes exact, so that they roll straight and stay where they are put.
//!
//! The engine finds a cylinder's contacts by iteration, and keeps them over small moves. A point that is a hair off the
//! line under the axis is a torque that never ends, and the can rolls away.

use rapier3d::prelude::{Collider, ContactModificationContext, Ray, TypedShape};

use super::hull::Hull;
use super::{Entity, World};
use crate::sim::math::Vec3;

/// A contact whose normal is within this cosine of a face's is on that face. The engine's may be a degree old.
const ON_FACE: f32 = 0.999;
/// The cosine between an axis and a direction, below which that direction meets the side rather than an end.
pub const ON_SIDE: f32 = 0.5;

impl World {
    /// Slows what rolls, by a torque of its `rolling_resistance` times each contact's force and lever.
    pub(super) fn resist_rolling(&mut self) {
        for index in 0..self.resisting.len() {
            let object = self.resisting[index];
            let Entity { hold: None, body: Some(handle), rolling_resistance, .. } = self.entities[object] else {
                continue;
            };
            let body = &self.physics.bodies[handle];
            let Some(axis) = body.angvel().try_normalize().filter(|_| !body.is_sleeping()) else { continue };
            let free = self.free_body(object);
            let moment =
                |own: &super::Contact| own.force * (Vec3::from(own.point) - free.center).dot(own.normal.into());
            let most = rolling_resistance * self.contacts(object).iter().map(moment).sum::<f32>().max(0.0);
            // No more than stops it in this tick, or it would rock.
            let stopping = body.angvel().length() * self.tick_hz as f32 / axis.dot(free.inverse_inertia * axis);
            self.physics.bodies[handle].add_torque(-axis * most.min(stopping), false);
            self.forced.push(handle);
        }
    }
}

/// Moves the points of a contact to the line along which a round side touches, and turns its normal to that of a face.
pub(super) fn correct(context: &mut ContactModificationContext<'_>, tick: u64) {
    let pair = [context.collider1, context.collider2].map(|handle| &context.colliders[handle]);
    let Some(manifold) = context.rigid_mut() else { return };
    let Some(first) = manifold.solver_contacts.first() else { return };
    let (anchors, signs) = ([first.anchor1, first.anchor2], [1.0, -1.0]);
    let is_ball = |own: usize| pair[own].shape().as_ball().is_some();
    let is_round = |own: usize| is_ball(own) || side_toward(pair[own], *manifold.normal * signs[own]).is_some();
    let Some(round) = (0..2).find(|&own| is_round(own)) else { return };
    let other = 1 - round;
    if let Some(face) = face_normal(pair[other], anchors[other], *manifold.normal * signs[other]) {
        *manifold.normal = face * signs[other];
    }
    let normal = *manifold.normal;
    for contact in manifold.solver_contacts.iter_mut() {
        let exact = |own: usize, point| on_round_side(pair[own], point, normal * signs[own]).unwrap_or(point);
        let points = [exact(0, contact.anchor1), exact(1, contact.anchor2)];
        contact.dist = (points[1] - points[0]).dot(normal);
        let across = points[round] + normal * signs[round] * contact.dist;
        (contact.anchor1, contact.anchor2) = if round == 0 { (points[0], across) } else { (across, points[1]) };
    }
    // Only the ends of the line count: a third point would shift the centre of friction.
    let axis = pair[round].rotation() * Vec3::Y;
    let contacts = &mut *manifold.solver_contacts;
    contacts.sort_by(|one, other| one.anchor1.dot(axis).total_cmp(&other.anchor1.dot(axis)));
    while contacts.len() > 2 {
        contacts.remove(1);
    }
    // The solver favours the first point, which would steer the roll. So they take turns.
    if tick % 2 == 1 {
        contacts.reverse();
    }
}

/// The direction from the axis, in the shape's frame, in which a cylinder's or a cone's side faces `outward`.
pub(super) fn side_toward(collider: &Collider, outward: Vec3) -> Option<Vec3> {
    let own = || collider.rotation().inverse() * outward;
    let is_side = match collider.shape().as_typed_shape() {
        TypedShape::Cylinder(_) => own().y.abs() < ON_SIDE,
        TypedShape::Cone(_) => own().y > 0.0,
        _ => false,
    };
    if is_side { own().with_y(0.0).try_normalize() } else { None }
}

/// The point of a round surface that faces `outward`, as far along the axis as `near`.
fn on_round_side(collider: &Collider, near: Vec3, outward: Vec3) -> Option<Vec3> {
    let height = collider.position().inverse_transform_point(near).y;
    let radius = match collider.shape().as_typed_shape() {
        TypedShape::Ball(ball) => return Some(collider.translation() + outward * ball.radius),
        TypedShape::Cylinder(cylinder) => cylinder.radius,
        TypedShape::Cone(cone) => cone.radius * (0.5 - 0.5 * height / cone.half_height),
        _ => return None,
    };
    Some(collider.position() * (side_toward(collider, outward)? * radius).with_y(height))
}

/// The exact normal of the flat face at a point, if `outward` is nearly that.
fn face_normal(collider: &Collider, point: Vec3, outward: Vec3) -> Option<Vec3> {
    /// A mesh's triangle is looked for from this far outside it.
    const STANDOFF: f32 = 0.001;
    let own = collider.rotation().inverse() * outward;
    let face = match collider.shape().as_typed_shape() {
        TypedShape::Cuboid(_) => Vec3::AXES[own.abs().max_position()] * own.signum(),
        TypedShape::Cylinder(_) => Vec3::Y * own.y.signum(),
        TypedShape::Cone(_) => Vec3::NEG_Y,
        TypedShape::TriMesh(_) => {
            let ray = Ray::new(collider.position().inverse_transform_point(point) + own * STANDOFF, -own);
            let normal = collider.shape().cast_local_ray_and_get_normal(&ray, 2.0 * STANDOFF, false)?.normal;
            normal * normal.dot(own).signum()
        }
        _ => collider.shape().as_shape::<Hull>()?.normal_toward(own),
    };
    (face.dot(own) > ON_FACE).then(|| collider.rotation() * face)
}
