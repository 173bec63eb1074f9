//! A picture of the whole world, for videos of an episode.

use std::f32::consts::FRAC_PI_6;

use crate::model::{Header, Transform};
use crate::render::Appearance;
use crate::render::camera::{Lens, Renderer};
use crate::render::placement::Placement;

pub const PICTURE_WIDTH: usize = 480;
pub const PICTURE_HEIGHT: usize = 368;
const FIELD_OF_VIEW: f32 = 0.8;
/// Below the horizon.
const PITCH: f32 = 2.0 * FRAC_PI_6;
/// So that a robot alone on the ground has room to move.
const LEAST_RADIUS_M: f32 = 1.0;

/// A camera that stays where it first saw everything.
pub struct Overview {
    renderer: Renderer,
    eye: Transform,
}

impl Overview {
    pub fn new(header: &Header, transforms: &[Transform]) -> Self {
        let looks = Appearance::default().looks(&header.objects, header.scene.as_ref());
        let mut low = [f32::INFINITY; 3];
        let mut high = [f32::NEG_INFINITY; 3];
        for (look, transform) in looks.iter().zip(transforms) {
            let pieces = look.pieces.iter().map(|piece| Placement::new(transform).after(&Placement::of_piece(piece)));
            for corner in pieces.flat_map(|piece| piece.corners()) {
                low = std::array::from_fn(|axis| low[axis].min(corner[axis]));
                high = std::array::from_fn(|axis| high[axis].max(corner[axis]));
            }
        }
        let [x, y, z] = std::array::from_fn(|axis| low[axis].midpoint(high[axis]));
        let diagonal_m = (0..3).map(|axis| (high[axis] - low[axis]).powi(2)).sum::<f32>().sqrt();
        let lens =
            Lens { width: PICTURE_WIDTH, height: PICTURE_HEIGHT, field_of_view: FIELD_OF_VIEW, range_m: f32::MAX };
        let distance_m = (diagonal_m / 2.0).max(LEAST_RADIUS_M) * lens.focal_px() / (PICTURE_HEIGHT as f32 / 2.0);
        let eye = Transform {
            position: [x, y + distance_m * PITCH.sin(), z - distance_m * PITCH.cos()],
            rotation: [(PITCH / 2.0).sin(), 0.0, 0.0, (PITCH / 2.0).cos()],
            ..Transform::IDENTITY
        };
        Self { renderer: Renderer::new(lens, &looks, header.scene.as_ref().is_some_and(|scene| scene.ground)), eye }
    }

    pub fn draw(&self, transforms: &[Transform]) -> Vec<u8> {
        self.renderer.render(&self.eye, transforms).color.into_flattened()
    }
}
