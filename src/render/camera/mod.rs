//! Colour and depth images by ray casting, in arithmetic that does not depend on the platform's maths library.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod ray;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::placement::{Placement, Vector, dot};
use super::{Color, Look};
use crate::model::{Shape, Transform};

/// What a pixel shows when its ray meets nothing.
pub const BACKGROUND: Color = Color::hex(0xc9d6e4);
/// The ground is a chequerboard of one-metre squares.
const GROUND: [Color; 2] = [Color::hex(0x8d939c), Color::hex(0x7e848d)];
/// Nothing nearer is seen.
const NEAR_M: f32 = 0.001;
/// Towards the light, in the world: a unit vector that shades each face of an upright box differently.
const LIGHT: Vector = [0.36, 0.8, -0.48];
const AMBIENT: f32 = 0.6;

/// A pinhole camera with square pixels, which looks along its own +Z with +Y up.
#[derive(Debug, Clone, Copy)]
pub struct Lens {
    pub width: usize,
    pub height: usize,
    /// From the left edge to the right, in radians.
    pub field_of_view: f32,
    pub range_m: f32,
}

impl Lens {
    pub fn focal_px(&self) -> f32 {
        self.width as f32 / 2.0 / libm::tanf(self.field_of_view / 2.0)
    }
}

/// Rows from the top.
pub struct Image {
    pub color: Vec<[u8; 3]>,
    /// Along the view axis; infinite where nothing is in range.
    pub depth_m: Vec<f32>,
}

/// Draws one set of objects again and again.
pub struct Renderer {
    lens: Lens,
    /// For each column and each row, how far right and up its rays go for each metre of depth.
    rights: Vec<f32>,
    ups: Vec<f32>,
    focal_px: f32,
    solids: Vec<Solid>,
    has_ground: bool,
}

struct Solid {
    object: usize,
    shape: Shape,
    placement: Placement,
    color: Color,
    /// What fills the box that `shape` then is.
    mesh: Option<Arc<ray::Triangles>>,
    is_fixed: bool,
}

impl Renderer {
    pub fn new(lens: Lens, looks: &[Look], has_ground: bool) -> Self {
        let pieces = looks.iter().enumerate().flat_map(|(object, look)| look.pieces.iter().map(move |p| (object, p)));
        let mut meshes = BTreeMap::new();
        let solids = pieces.filter(|(_, piece)| piece.opacity >= 0.5).map(|(object, piece)| Solid {
            object,
            shape: piece.shape,
            placement: Placement::of_piece(piece),
            color: piece.color,
            mesh: piece.mesh.as_ref().map(|(index, mesh)| {
                Arc::clone(meshes.entry(*index).or_insert_with(|| Arc::new(ray::Triangles::new(mesh))))
            }),
            is_fixed: looks[object].is_fixed,
        });
        let focal_px = lens.focal_px();
        let slopes =
            |length: usize| (0..length).map(move |index| (index as f32 + 0.5 - length as f32 / 2.0) / focal_px);
        let (rights, ups) = (slopes(lens.width).collect(), slopes(lens.height).rev().collect());
        Self { lens, rights, ups, focal_px, solids: solids.collect(), has_ground }
    }

    /// What a camera at `eye` sees of objects at `transforms`. It sees out of a shape that it is in.
    pub fn render(&self, eye: &Transform, transforms: &[Transform]) -> Image {
        let pixels = self.lens.width * self.lens.height;
        let mut image = Image { color: vec![BACKGROUND.0; pixels], depth_m: vec![f32::INFINITY; pixels] };
        let Some(to_eye) = Placement::new(eye).inverse() else { return image };
        let light = to_eye.direction(LIGHT);
        for solid in &self.solids {
            let placement = to_eye.after(&Placement::new(&transforms[solid.object]).after(&solid.placement));
            self.draw(solid, &placement, light, &mut image);
        }
        if self.has_ground && eye.position[1] > 0.0 {
            self.draw_ground(&Placement::new(eye), &mut image);
        }
        image
    }

    fn draw_ground(&self, eye: &Placement, image: &mut Image) {
        let rays = self.ups.iter().flat_map(|&up| self.rights.iter().map(move |&right| [right, up, 1.0]));
        for ((ray, color), depth_m) in rays.zip(&mut image.color).zip(&mut image.depth_m) {
            let [x, y, z] = eye.direction(ray);
            let depth = -eye.origin[1] / y;
            // Only where it is clearly nearer, so that a floor whose top is at height 0 covers it.
            if (NEAR_M..=self.lens.range_m).contains(&depth) && depth * 1.001 < *depth_m {
                let square = (eye.origin[0] + depth * x).floor() as i32 ^ (eye.origin[2] + depth * z).floor() as i32;
                (*color, *depth_m) = (GROUND[square as usize & 1].0, depth);
            }
        }
    }

    fn draw(&self, solid: &Solid, placement: &Placement, light: Vector, image: &mut Image) {
        let Some(to_unit) = placement.inverse() else { return };
        // A fixed mesh may be a room. Any other is a body, which a camera in it sees out of.
        if solid.mesh.is_some() && !solid.is_fixed && to_unit.origin.iter().all(|own| own.abs() <= 1.0) {
            return;
        }
        let [columns, rows] = self.covered(placement);
        let Lens { width, range_m, .. } = self.lens;
        for row in rows {
            for column in columns.clone() {
                // The ray advances by 1 along the view axis, so its parameter is the depth.
                let ray = [self.rights[column], self.ups[row], 1.0];
                let hit = match &solid.mesh {
                    Some(mesh) => mesh.meet(to_unit.origin, to_unit.direction(ray)),
                    None => ray::enter(solid.shape, to_unit.origin, to_unit.direction(ray)),
                };
                let Some(hit) = hit else { continue };
                let pixel = row * width + column;
                if (NEAR_M..=range_m).contains(&hit.depth) && hit.depth < image.depth_m[pixel] {
                    let normal = to_unit.axes.map(|axis| dot(axis, hit.normal));
                    let lit = (dot(normal, light) / dot(normal, normal).sqrt()).max(0.0);
                    let shade = AMBIENT + (1.0 - AMBIENT) * lit;
                    image.depth_m[pixel] = hit.depth;
                    image.color[pixel] = solid.color.0.map(|value| (f32::from(value) * shade + 0.5) as u8);
                }
            }
        }
    }

    /// The columns and rows outside which a solid cannot be seen: those of its box, cut at the near plane.
    fn covered(&self, placement: &Placement) -> [Range<usize>; 2] {
        let corners = placement.corners();
        let (mut low, mut high) = ([f32::INFINITY; 2], [f32::NEG_INFINITY; 2]);
        let mut include = |[x, y, z]: Vector| {
            for (axis, value) in [x / z, -y / z].into_iter().enumerate() {
                (low[axis], high[axis]) = (low[axis].min(value), high[axis].max(value));
            }
        };
        for (index, corner) in corners.into_iter().enumerate().filter(|(_, corner)| corner[2] >= NEAR_M) {
            include(corner);
            for behind in [1, 2, 4].map(|bit| corners[index ^ bit]).into_iter().filter(|other| other[2] < NEAR_M) {
                let share = (corner[2] - NEAR_M) / (corner[2] - behind[2]);
                let [x, y] = [0, 1].map(|i| corner[i] + share * (behind[i] - corner[i]));
                include([x, y, NEAR_M]);
            }
        }
        [(0, self.lens.width), (1, self.lens.height)].map(|(axis, length)| {
            let pixel = |slope: f32, margin: f32| (slope * self.focal_px + length as f32 / 2.0 + margin) as usize;
            pixel(low[axis], -1.0).min(length)..pixel(high[axis], 2.0).min(length)
        })
    }
}

#[cfg(test)]
mod tests;
