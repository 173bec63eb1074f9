//! Builds the world that a scenario describes.

use super::groups::{Member, members};
use super::math::{Space, transform_of};
use super::{Behaviours, Entity, World, behaviours};
use crate::model::{Error, Result, Transform};
use crate::scenario::{BehaviourSpec, File, Motion, ObjectSpec, within};

/// The objects and their behaviours, with the robots that `fit` makes. An error starts with its JSON path.
pub fn populate<T>(file: &File, fit: impl FnOnce(&mut World) -> Result<T>) -> Result<(World, Behaviours, T)> {
    let (mut world, space) = (World::new(file), Space(file.frame.frame()));
    let mut placed = Vec::new();
    for (entry, spec) in file.objects.iter().enumerate() {
        for member in members(spec, &world, space).map_err(at(entry))? {
            placed.push(Placed { object: add(&mut world, spec, member, space).map_err(at(entry))?, entry });
        }
    }
    // Only now can one object name a later one; and a link only once its robot has its devices.
    let has_carrier = |own: &Placed| file.objects[own.entry].carried_by.as_ref().is_none_or(|name| world.has(name));
    let (early, late): (Vec<_>, Vec<_>) = placed.into_iter().partition(has_carrier);
    let mut behaviours = Behaviours::default();
    connect(file, &early, &mut world, &mut behaviours)?;
    let robots = fit(&mut world)?;
    connect(file, &late, &mut world, &mut behaviours)?;
    Ok((world, behaviours, robots))
}

/// An object, and the entry of the file that made it.
struct Placed {
    object: usize,
    entry: usize,
}

fn at(entry: usize) -> impl Fn(Error) -> Error {
    move |error| within(&error, format!("objects[{entry}]"))
}

/// Gives objects their behaviours and their carriers.
fn connect(file: &File, placed: &[Placed], world: &mut World, behaviours: &mut Behaviours) -> Result<()> {
    let attach = |world: &mut World, &Placed { object, entry }: &Placed| {
        let Some(name) = &file.objects[entry].carried_by else { return Ok(()) };
        let carried = world.find(name).and_then(|carrier| world.carry(carrier, object));
        carried.map_err(|error| at(entry)(error.at("carried_by")))
    };
    // A path starts from where its object is on its carrier, so that must be known first.
    let is_steered = |own: &&Placed| file.objects[own.entry].behaviours.iter().any(BehaviourSpec::steers);
    placed.iter().filter(is_steered).try_for_each(|own| attach(world, own))?;
    for &Placed { object, entry } in placed {
        for (index, spec) in file.objects[entry].behaviours.iter().enumerate() {
            let built = behaviours::build(spec, world, object, index, Space(file.frame.frame()));
            behaviours.add(object, built.map_err(|error| at(entry)(within(&error, format!("behaviours[{index}]"))))?);
        }
    }
    placed.iter().filter(|own| !is_steered(own)).try_for_each(|own| attach(world, own))
}

fn add(world: &mut World, spec: &ObjectSpec, member: Member, space: Space) -> Result<usize> {
    let parts = world.parts(&spec.shapes, space, spec.motion() == Motion::Fixed)?;
    let mut entity = Entity::new(member.object, spec.motion(), parts);
    entity.rolling_resistance = spec.rolling_resistance as f32;
    (entity.kind, entity.color) = (spec.kind.clone(), member.color);
    (entity.mass, entity.damping) = (spec.mass, spec.damping as f32);
    (entity.friction, entity.elasticity) = (spec.friction as f32, spec.elasticity as f32);
    entity.machine = spec.is_robot().then_some(world.transforms().len());
    let object = world.add(entity, Transform { scale: space.size(spec.scale).into(), ..transform_of(member.pose) })?;
    world.balance(object, spec.center_of_mass, spec.inertia, space);
    world.launch(object, space.vector(spec.velocity), space.axial(spec.spin_deg_s.map(f64::to_radians)));
    Ok(object)
}
