//! Reads the files that a scenario names into it, so that a recording of it needs none of them.

use std::collections::BTreeMap;
use std::path::Path;

use super::{DeviceKind, File, ObjectSpec, PartSpec, ShapeSpec, include, mesh, urdf, within};
use crate::model::file::read_up_to;
use crate::model::limits::NAMED_FILES_BYTES;
use crate::model::{Error, Mesh, Result};

/// Counts what is read for one scenario: includes can name the same files over and over.
#[derive(Default)]
pub struct Reader {
    bytes: usize,
    /// How many includes deep it is.
    pub depth: usize,
}

impl Reader {
    /// A whole file. An error starts with its name.
    pub fn read(&mut self, path: &Path, limit: usize) -> Result<Vec<u8>> {
        let bytes = read_up_to(path, limit)?;
        self.bytes += bytes.len();
        let cause = if bytes.len() > limit {
            format!("it is larger than the limit of {} MiB", limit >> 20)
        } else if self.bytes > NAMED_FILES_BYTES {
            format!("the files that a scenario names are limited to {} MiB in all", NAMED_FILES_BYTES >> 20)
        } else {
            return Ok(bytes);
        };
        Err(Error::new(cause).at(path.display()))
    }

    /// Reads what a scenario names, from `folder`.
    pub fn assemble(&mut self, file: &mut File, folder: &Path) -> Result<()> {
        let frame = file.frame.frame();
        for (index, object) in file.objects.iter_mut().enumerate() {
            let own = self.read_meshes(object, folder, &mut file.meshes);
            own.and_then(|()| urdf::apply(object, frame, folder, self, &mut file.meshes))
                .map_err(|error| within(&error, format!("objects[{index}]")))?;
        }
        for (index, spec) in std::mem::take(&mut file.include).iter().enumerate() {
            include::apply(spec, file, folder, self).map_err(|error| within(&error, format!("include[{index}]")))?;
        }
        Ok(())
    }

    fn read_meshes(&mut self, object: &ObjectSpec, folder: &Path, meshes: &mut BTreeMap<String, Mesh>) -> Result<()> {
        for (place, part) in object.all_shapes() {
            if let ShapeSpec::Mesh { file, .. } = &part.shape
                && !meshes.contains_key(file)
            {
                let mesh = mesh::open(&folder.join(file), self).map_err(|error| error.at(format!("{place}.file")))?;
                meshes.insert(file.clone(), mesh);
            }
        }
        Ok(())
    }
}

/// The path of the first field that names a file which has not been read.
pub fn unread(file: &File) -> Option<String> {
    let is_unread =
        |part: &PartSpec| matches!(&part.shape, ShapeSpec::Mesh { file: name, .. } if !file.meshes.contains_key(name));
    let of_object = |(index, object): (usize, &ObjectSpec)| {
        let mesh = || object.all_shapes().find(|(_, part)| is_unread(part)).map(|(place, _)| format!("{place}.file"));
        let field = if object.urdf.is_some() { "urdf".into() } else { mesh()? };
        Some(format!("objects[{index}].{field}"))
    };
    if file.include.is_empty() { file.objects.iter().enumerate().find_map(of_object) } else { Some("include".into()) }
}

/// Where a shape is in its object: `shapes[1]`, or `devices[0].shapes[1]`.
pub struct ShapePlace(Option<usize>, usize);

impl std::fmt::Display for ShapePlace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|device| write!(f, "devices[{device}]."))?;
        write!(f, "shapes[{}]", self.1)
    }
}

impl ObjectSpec {
    /// Its own shapes, and those of its arms.
    pub fn all_shapes(&self) -> impl Iterator<Item = (ShapePlace, &PartSpec)> {
        let arms = self.devices.iter().enumerate().filter_map(|(index, device)| match &device.kind {
            DeviceKind::Arm(arm) => Some((Some(index), &arm.shapes)),
            _ => None,
        });
        let lists = std::iter::once((None, &self.shapes)).chain(arms);
        lists.flat_map(|(device, shapes)| {
            shapes.iter().enumerate().map(move |(index, part)| (ShapePlace(device, index), part))
        })
    }

    pub fn all_shapes_mut(&mut self) -> impl Iterator<Item = &mut PartSpec> {
        let arms = self.devices.iter_mut().filter_map(|device| match &mut device.kind {
            DeviceKind::Arm(arm) => Some(&mut arm.shapes),
            _ => None,
        });
        self.shapes.iter_mut().chain(arms.flatten())
    }
}
