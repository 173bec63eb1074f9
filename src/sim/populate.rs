//! Builds the world that a scenario describes.

use super::groups::{Member, members};
use super::math::{Space, transform_of};
use super::{Behaviours, Entity, World, behaviours};
use crate::model::{Error, Result, Transform};
use crate::scenario::{File, ObjectSpec, within};

/// The objects and their behaviours. An error starts with its JSON path.
pub fn populate(file: &File) -> Result<(World, Behaviours)> {
    let (mut world, space) = (World::new(file), Space(file.frame.frame()));
    let at = |index: usize| move |error: Error| within(&error, format!("objects[{index}]"));
    // For each object, the entry of the file that made it.
    let mut entries = Vec::new();
    for (index, spec) in file.objects.iter().enumerate() {
        for member in members(spec, &world, space).map_err(at(index))? {
            add(&mut world, spec, member, space).map_err(at(index))?;
            entries.push(index);
        }
    }
    // Only now can one object name a later one.
    let mut behaviours = Behaviours::default();
    for (object, &index) in entries.iter().enumerate() {
        for (rank, spec) in file.objects[index].behaviours.iter().enumerate() {
            let built = behaviours::build(spec, &mut world, object, rank, space);
            behaviours.add(object, built.map_err(|error| at(index)(within(&error, format!("behaviours[{rank}]"))))?);
        }
    }
    for (object, &index) in entries.iter().enumerate() {
        if let Some(name) = &file.objects[index].carried_by {
            let carried = world.find(name).and_then(|carrier| world.carry(carrier, object));
            carried.map_err(|error| at(index)(error.at("carried_by")))?;
        }
    }
    Ok((world, behaviours))
}

fn add(world: &mut World, spec: &ObjectSpec, member: Member, space: Space) -> Result<()> {
    let mut entity =
        Entity::new(member.object, spec.motion(), spec.shapes.iter().map(|part| space.part(part)).collect());
    (entity.kind, entity.color) = (spec.kind.clone(), member.color);
    (entity.mass, entity.damping) = (spec.mass, spec.damping as f32);
    (entity.friction, entity.elasticity) = (spec.friction as f32, spec.elasticity as f32);
    entity.machine = (!spec.devices.is_empty()).then_some(world.transforms().len());
    let object = world.add(entity, Transform { scale: space.size(spec.scale).into(), ..transform_of(member.pose) })?;
    world.launch(object, space.vector(spec.velocity), space.axial(spec.spin_deg_s.map(f64::to_radians)));
    Ok(())
}
