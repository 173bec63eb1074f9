//! The behaviours that leave their object's pose alone: pulse, force and carry.

use std::f64::consts::TAU;

use super::Behaviour;
use crate::model::Result;
use crate::scenario::{Carry, Force};
use crate::sim::World;
use crate::sim::math::{Quat, Space};

pub fn pulse(amplitude: f64, period_s: f64, rest: [f32; 3]) -> impl Behaviour {
    move |world: &mut World, object| {
        let factor = 1.0 + amplitude * libm::sin(TAU * world.next_time_s() / period_s);
        world.set_scale(object, rest.map(|scale| (f64::from(scale) * factor) as f32));
        Ok(())
    }
}

pub fn force(spec: Force, space: Space) -> impl Behaviour {
    let (force, torque) = (space.vector(spec.force), space.axial(spec.torque));
    move |world: &mut World, object| {
        if (spec.start_s..spec.end_s.unwrap_or(f64::INFINITY)).contains(&world.time_s()) {
            let axes = if spec.local { world.pose(object).rotation } else { Quat::IDENTITY };
            world.push(object, (axes * force).into(), (axes * torque).into());
        }
        Ok(())
    }
}

pub fn carry(spec: Carry, world: &World, carrier: usize, space: Space) -> Result<impl Behaviour + use<>> {
    let load = world.find(&spec.object).map_err(|error| error.at("object"))?;
    world.check_carry(carrier, load).map_err(|error| error.at("object"))?;
    let zone = spec
        .release_in
        .as_ref()
        .map(|name| world.find_zone(name).map_err(|error| error.at("release_in")))
        .transpose()?;
    let (mut is_taken, mut is_done) = (false, false);
    Ok(move |world: &mut World, carrier| {
        if is_done || world.time_s() < spec.take_s {
            return Ok(());
        }
        let has_arrived = is_taken && zone.is_some_and(|zone| world.is_in_zone(load, zone));
        is_done = has_arrived || spec.release_s.is_some_and(|release_s| world.time_s() >= release_s);
        if is_done && world.carrier(load) == Some(carrier) {
            world.release(load);
        } else if !is_done && !is_taken {
            let mut offset = world.pose(carrier).inv_mul(&world.pose(load));
            is_taken = spec.reach.is_none_or(|reach| f64::from(offset.translation.length()) <= reach);
            if is_taken {
                offset.translation = spec.position.map_or(offset.translation, |position| space.vector(position));
                world.carry_at(carrier, load, offset)?;
            }
        }
        Ok(())
    })
}
