//! Places the objects of another file. The fields' comments are the descriptions in the JSON Schema.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assemble::Reader;
use super::file::is_default;
use super::pose::{Matrix, Pose, Vector, inertia, tensor, triple};
use super::{File, ObjectSpec, ShapeSpec, Triple, camera, check, json, schema, within};
use crate::io::text;
use crate::model::limits::{self, INCLUDE_DEPTH, SCENARIO_BYTES};
use crate::model::{Error, Result};

/// The objects of another scenario file, placed once at each pose.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Include {
    /// From this file's folder.
    pub file: String,
    /// The copies' objects are named NAME_0_OBJECT, NAME_1_OBJECT… By default it is the file's, without .json.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Where each copy goes; by default one, at the origin.
    #[serde(default = "at_origin")]
    #[schemars(length(min = 1, max = limits::OBJECTS))]
    pub at: Vec<Spot>,
    /// Adds the mirror image of each copy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mirror: Option<Mirror>,
}

fn at_origin() -> Vec<Spot> {
    vec![Spot::default()]
}

/// Where the origin of an included file goes.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Spot {
    /// In the world.
    pub position: Triple,
    /// Turns about the world's X, then Y, then Z.
    pub rotation_deg: Triple,
}

/// A mirror that stands across one of the world's axes.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Mirror {
    /// The axis that it reverses.
    pub axis: Axis,
    /// Where it stands on that axis.
    #[serde(default)]
    pub at: f64,
    /// Words that change in the image's names, colours, kinds, teams and entity types, such as blue to yellow.
    #[serde(default)]
    pub replace: BTreeMap<String, String>,
}

/// One of the world's axes.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    X,
    Y,
    Z,
}

/// Appends an include's objects to a scenario. An error starts with the include's field.
pub fn apply(spec: &Include, file: &mut File, folder: &Path, reader: &mut Reader) -> Result<()> {
    let path = folder.join(&spec.file);
    let mut part = open(&path, file, reader).map_err(|error| error.at("file"))?;
    let copies = spec.at.len() * if spec.mirror.is_some() { 2 } else { 1 };
    check::check_size(&[(&file.objects, 1), (&part.objects, copies)]).map_err(|error| error.at("at"))?;

    let stored_as = |name: &str| format!("{}: {name}", spec.file);
    file.meshes.extend(part.meshes.iter().map(|(name, mesh)| (stored_as(name), mesh.clone())));
    for shape in part.objects.iter_mut().flat_map(ObjectSpec::all_shapes_mut) {
        if let ShapeSpec::Mesh { file, .. } = &mut shape.shape {
            *file = stored_as(file);
        }
    }
    let name = spec.name.clone().unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into());
    let first = file.objects.len();
    for (index, spot) in spec.at.iter().enumerate() {
        let (prefix, pose) = (format!("{name}_{index}_"), Pose::new(spot.position, spot.rotation_deg));
        for mut object in part.objects.iter().cloned() {
            std::iter::once(&mut object.name).chain(&mut object.carried_by).for_each(|own| own.insert_str(0, &prefix));
            place(&mut object, &pose, &Matrix::identity());
            check::check_name(&object.name, "name")?;
            file.objects.push(object);
        }
    }
    if let Some(mirror) = &spec.mirror {
        let sideways = file.frame.frame().vector_from_stream([1.0, 0.0, 0.0]).map(|own| 1.0 - 2.0 * own.abs());
        for index in first..file.objects.len() {
            let mut object = file.objects[index].clone();
            mirror.reflect(&mut object, sideways.into());
            check::check_name(&object.name, "mirror")?;
            file.objects.push(object);
        }
    }
    Ok(())
}

/// A file to include in `outer`, with all that it names. An error starts with its name.
fn open(path: &Path, outer: &File, reader: &mut Reader) -> Result<File> {
    let name = path.display().to_string();
    if reader.depth == INCLUDE_DEPTH {
        let error = Error::new(format!("includes nest deeper than the limit of {INCLUDE_DEPTH}")).at(name);
        return Err(error.with_help("does a file include itself?"));
    }
    let json = json::parse(&text::decode(&reader.read(path, SCENARIO_BYTES)?), &name)?;
    let mut read = || {
        schema::check(&json)?;
        let mut part = File::deserialize(&json).map_err(Error::new)?;
        if json.get("frame").is_some() && part.frame.frame() != outer.frame.frame() {
            return Err(Error::new("it differs from that of the file that includes this one").at("frame"));
        }
        part.frame = outer.frame;
        let folder = path.parent().unwrap_or(path);
        camera::inline_appearances(&mut part, folder)?;
        reader.depth += 1;
        reader.assemble(&mut part, folder)?;
        reader.depth -= 1;
        part.tick_hz = outer.tick_hz;
        check::check(&part)?;
        check_placeable(&part).map(|()| part)
    };
    read().map_err(|error| error.at(&name))
}

/// Refuses what speaks of the world's own places or names, which a copy would get wrong.
fn check_placeable(part: &File) -> Result<()> {
    let first = |fields: [(&str, bool); 3]| match fields.iter().find(|(_, is_given)| *is_given) {
        Some((field, _)) => Err(Error::new("an included file cannot have this")
            .at(field)
            .with_help("move it to the file that includes this one")),
        None => Ok(()),
    };
    first([("scoring", !part.scoring.is_empty()), ("events", !part.events.is_empty()), ("vary", part.vary.is_some())])?;
    part.objects.iter().enumerate().try_for_each(|(index, own)| {
        first([
            ("behaviours", !own.behaviours.is_empty()),
            ("group", own.group.is_some()),
            ("script", own.script.is_some()),
        ])
        .map_err(|error| within(&error, format!("objects[{index}]")))
    })
}

/// Moves an object by `pose`. If that mirrors it, `own` mirrors its own axes too, so that it is left with a rotation.
fn place(object: &mut ObjectSpec, pose: &Pose, own: &Matrix) {
    let placed = pose.then(&Pose::new(object.position, object.rotation_deg));
    (object.position, object.rotation_deg) = Pose { turn: placed.turn * own, ..placed }.written();
    object.velocity = triple(pose.turn * Vector::from(object.velocity));
    object.spin_deg_s = triple(pose.turn * Vector::from(object.spin_deg_s) * own.determinant());
}

impl Mirror {
    /// `sideways` has -1 for an object's axis from left to right, and 1 for the others.
    fn reflect(&self, object: &mut ObjectSpec, sideways: Vector) {
        let (axis, own, mut mirror) = (self.axis as usize, Matrix::from_diagonal(&sideways), Pose::IDENTITY);
        (mirror.position[axis], mirror.turn[(axis, axis)]) = (2.0 * self.at, -1.0);
        place(object, &mirror, &own);
        // A team plays either side with the same robot.
        if !object.is_robot() {
            for part in &mut object.shapes {
                (part.position, part.rotation_deg) = Pose::new(part.position, part.rotation_deg).along(&own).written();
                if let ShapeSpec::Mesh { stretch, .. } = &mut part.shape {
                    *stretch = (own * Vector::from(*stretch)).into();
                }
            }
            object.center_of_mass = object.center_of_mass.map(|center| triple(own * Vector::from(center)));
            object.inertia = object.inertia.map(|given| inertia(&(own * tensor(given) * own)));
        }
        for name in std::iter::once(&mut object.name).chain(&mut object.carried_by) {
            let replaced = self.replaced(name);
            *name = if replaced == *name { format!("mirrored_{name}") } else { replaced };
        }
        let words = [&mut object.color, &mut object.kind, &mut object.team].into_iter().flatten();
        words.chain([&mut object.entity_type]).for_each(|word| *word = self.replaced(word));
    }

    /// Replaces the whole text, or else each word between its underscores.
    fn replaced(&self, text: &str) -> String {
        let words = || text.split('_').map(|word| self.replace.get(word).map_or(word, String::as_str));
        self.replace.get(text).cloned().unwrap_or_else(|| words().collect::<Vec<_>>().join("_"))
    }
}
