//! Orbit, spin and follow.

use super::{Behaviour, Shift};
use crate::model::{Error, Result};
use crate::scenario::{Follow, Orbit, Triple};
use crate::sim::World;
use crate::sim::math::{Pose, Quat, Space, Vec3, continuing, facing, turn};

/// The rotation that a steady angular velocity has made by a given time, and its axis.
fn steady_turn(rate_deg_s: Triple, space: Space) -> (impl Fn(f64) -> Quat + use<>, Vec3) {
    let rate_rad_s = rate_deg_s.iter().map(|part| part * part).sum::<f64>().sqrt().to_radians();
    let (axis, rate_rad_s) = space.axial(rate_deg_s).try_normalize().map_or((Vec3::Y, 0.0), |axis| (axis, rate_rad_s));
    (move |time_s| turn(axis, rate_rad_s * time_s), axis)
}

pub fn spin(rate_deg_s: Triple, start: Pose, space: Space) -> impl Behaviour + use<> {
    let (turned, _) = steady_turn(rate_deg_s, space);
    move |world: &mut World, object| {
        let rotation = turned(world.next_time_s()) * start.rotation;
        world.steer_local(object, Pose::from_parts(world.local_pose(object).translation, rotation));
        Ok(())
    }
}

pub fn orbit(spec: &Orbit, world: &mut World, object: usize, space: Space) -> impl Behaviour + use<> {
    let (start, center, (turned, axis)) =
        (world.local_pose(object), space.vector(spec.center), steady_turn(spec.rate_deg_s, space));
    let arm = start.translation - center;
    let upright = if axis.y < 0.0 { -axis } else { axis };
    let heading = facing(axis.cross(arm), upright).filter(|_| spec.face_travel);
    world.steer_local(object, Pose::from_parts(start.translation, heading.unwrap_or(start.rotation)));
    let mut shift = Shift::new(start);
    move |world: &mut World, object| {
        let turned = turned(world.next_time_s());
        let rotation = heading.map_or(world.local_pose(object).rotation, |heading| turned * heading);
        shift.steer(world, object, Pose::from_parts(center + turned * arm, rotation));
        Ok(())
    }
}

pub fn follow(spec: &Follow, world: &World, object: usize) -> Result<impl Behaviour + use<>> {
    /// The time constant with which it closes the gap, and with which it turns.
    const LAG_S: f32 = 0.3;
    let target = world.find(&spec.target).map_err(|error| error.at("target"))?;
    if target == object {
        return Err(Error::new("an object cannot follow itself").at("target"));
    }
    let dt_s = world.dt_s() as f32;
    let (distance, max_stride, blend) = (spec.distance as f32, spec.speed as f32 * dt_s, dt_s / (LAG_S + dt_s));
    Ok(move |world: &mut World, object| {
        let own = world.local_pose(object);
        let to_target = (world.local_point(object, world.pose(target).translation) - own.translation).with_y(0.0);
        let Some(heading) = facing(to_target, Vec3::Y) else { return Ok(()) };
        let stride = ((to_target.length() - distance) * blend).clamp(0.0, max_stride);
        let rotation = (own.rotation + (continuing(heading, own.rotation) - own.rotation) * blend).normalize();
        world.steer_local(object, Pose::from_parts(own.translation + to_target.normalize() * stride, rotation));
        Ok(())
    })
}
