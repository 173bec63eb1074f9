//! A scenario's shapes as the engine's, and how an object's mass is spread through them.

use std::collections::BTreeMap;

use rapier3d::prelude::{MassProperties, SharedShape, TriMeshFlags};

use super::World;
use super::bodies::engine_shape;
use super::hull::Hull;
use crate::model::{Error, Mesh, Part, Result, Shape};
use crate::scenario::{Inertia, PartSpec, ShapeSpec, Triple, within};
use crate::sim::math::{Mat3, Pose, Space, Vec3, part};

/// The least and the greatest length of a mesh, as of any other shape.
const LENGTHS: std::ops::RangeInclusive<f32> = 0.0001..=10_000.0;

/// Each mesh at each scale in use, made once however many objects have it.
pub(super) struct Meshes {
    files: BTreeMap<String, Mesh>,
    /// By file, the bits of the scale, and whether it is exact.
    known: BTreeMap<(String, [u64; 3], bool), usize>,
    made: Vec<Made>,
}

struct Made {
    /// Around the centre of its box.
    solid: SharedShape,
    center: Vec3,
    size: Vec3,
    /// Stretched to fill the cube from -1 to 1.
    unit: Mesh,
}

impl Meshes {
    pub fn new(files: BTreeMap<String, Mesh>) -> Self {
        Self { files, known: BTreeMap::new(), made: Vec::new() }
    }
}

impl Made {
    fn new(mesh: &Mesh, scale: Triple, space: Space, is_exact: bool) -> Result<Self> {
        let scaled = |vertex: &[f32; 3]| space.vector([0, 1, 2].map(|axis| f64::from(vertex[axis]) * scale[axis]));
        let mut points: Vec<_> = mesh.vertices().iter().map(scaled).collect();
        let (low, high) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &own| (low.min(own), high.max(own)));
        let (center, length) = ((low + high) / 2.0, (high - low).max_element());
        if !LENGTHS.contains(&length) {
            return Err(
                Error::new(format!("the mesh is {length} m long, and a shape is from 0.0001 to 10000 m")).at("scale")
            );
        }
        points.iter_mut().for_each(|point| *point -= center);
        let mut triangles = mesh.triangles().to_vec();
        // A mirror turns a mesh inside out, and so do some exporters.
        let volume = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| points[index as usize]);
            a.dot(b.cross(c))
        };
        if triangles.iter().map(volume).sum::<f32>() < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.reverse());
        }
        let size = (high - low).max(Vec3::splat(*LENGTHS.start()));
        let unit = Mesh::new(points.iter().map(|point| (point * 2.0 / size).into()).collect(), triangles.clone());
        let solid = if is_exact {
            // Otherwise what slides over a flat floor catches on the edges between its triangles.
            let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
            SharedShape::trimesh_with_flags(points, triangles, flags).map_err(|error| Error::new(error).at("file"))?
        } else {
            let flat = || Error::new("the mesh is flat, and only a fixed solid may be").at("file");
            SharedShape::new(Hull::around(&points).ok_or_else(flat)?)
        };
        Ok(Self { solid, center, size, unit: unit.map_err(|error| Error::new(error).at("file"))? })
    }
}

impl World {
    /// An object's shapes. A solid mesh is exact if the object is fixed. An error starts with `shapes[…]`.
    pub(crate) fn parts(&mut self, specs: &[PartSpec], space: Space, is_fixed: bool) -> Result<Vec<Part>> {
        let part = |(index, spec): (usize, &PartSpec)| {
            let made = self.part(spec, space, is_fixed && !spec.detection_only);
            let made = made.map_err(|error| within(&error, format!("shapes[{index}]")))?;
            Ok(Part { detection_only: spec.detection_only, ..made })
        };
        specs.iter().enumerate().map(part).collect()
    }

    fn part(&mut self, spec: &PartSpec, space: Space, is_exact: bool) -> Result<Part> {
        let pose = space.pose(spec.position, spec.rotation_deg);
        let ShapeSpec::Mesh { file, scale, stretch } = &spec.shape else {
            return Ok(part(space.shape(&spec.shape), pose));
        };
        let (Meshes { files, known, made }, scale) = (&mut self.meshes, stretch.map(|own| own * scale));
        let index = *known.entry((file.clone(), scale.map(f64::to_bits), is_exact)).or_insert(made.len());
        if index == made.len() {
            made.push(Made::new(&files[file], scale, space, is_exact)?);
        }
        let bounds =
            part(Shape::Box { size: made[index].size.into() }, pose * Pose::from_translation(made[index].center));
        Ok(Part { mesh: Some(index), ..bounds })
    }

    pub(super) fn solid(&self, part: &Part) -> SharedShape {
        part.mesh.map_or_else(|| engine_shape(part.shape), |index| self.meshes.made[index].solid.clone())
    }

    /// The meshes that parts refer to, for displays.
    pub(crate) fn meshes(&self) -> Vec<Mesh> {
        self.meshes.made.iter().map(|made| made.unit.clone()).collect()
    }

    /// Gives an object a centre of mass or an inertia other than that of its shapes, before the first tick.
    pub(crate) fn balance(&mut self, object: usize, center: Option<Triple>, inertia: Option<Inertia>, space: Space) {
        if center.is_none() && inertia.is_none() {
            return;
        }
        let entity = &self.entities[object];
        let colliders = entity.colliders.iter().map(|&own| &self.physics.colliders[own]);
        let placed = colliders.filter_map(|own| Some(own.mass_properties().transform_by(own.position_wrt_parent()?)));
        let even: MassProperties = placed.sum();
        let center = center.map_or(even.local_com, |center| space.vector(center));
        let tensor = |[xx, yy, zz, xy, xz, yz]: Inertia| {
            let axes = Mat3::from_cols(
                space.vector([1.0, 0.0, 0.0]),
                space.vector([0.0, 1.0, 0.0]),
                space.vector([0.0, 0.0, 1.0]),
            );
            axes * Mat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz].map(|own| own as f32)) * axes.transpose()
        };
        let tensor = inertia.map_or_else(|| even.reconstruct_inertia_matrix(), tensor);
        let balance = MassProperties::with_inertia_matrix(center, entity.mass as f32, tensor);
        self.entities[object].balance = Some(balance);
        self.fit_colliders(object, object, Pose::IDENTITY);
        let handle = self.body_of(object);
        let body = &mut self.physics.bodies[handle];
        if body.colliders().is_empty() {
            body.set_additional_mass_properties(balance, false);
        }
        body.recompute_mass_properties_from_colliders(&self.physics.colliders);
    }
}
