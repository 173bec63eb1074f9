//! The camera: colour and depth images of the world, as the appearance rules dress it.

use super::{Context, Device};
use crate::link::DeviceInfo;
use crate::model::{Error, Packet, Result, Scene};
use crate::render::Appearance;
use crate::render::camera::{Lens, Renderer};
use crate::scenario::CameraSpec;

pub struct Camera {
    lens: Lens,
    has_color: bool,
    has_depth: bool,
    appearance: Appearance,
    /// Made at the first reading, since devices fitted after this one may add objects.
    renderer: Option<Renderer>,
}

impl Camera {
    pub fn new(spec: &CameraSpec) -> Result<Self> {
        if !(spec.color || spec.depth) {
            return Err(Error::new("with neither color nor depth, the camera would send nothing").at("color"));
        }
        let appearance = spec.appearance.as_ref().map(serde_path_to_error::deserialize).transpose();
        let appearance = appearance.map_err(|error| {
            let path = Some(error.path().to_string()).filter(|path| path != ".");
            Error::new(error.inner()).at(path.map_or("appearance".into(), |path| format!("appearance.{path}")))
        })?;
        let lens = Lens {
            width: spec.width as usize,
            height: spec.height as usize,
            field_of_view: spec.field_of_view_deg.to_radians() as f32,
            range_m: spec.range as f32,
        };
        let appearance = appearance.unwrap_or_default();
        Ok(Self { lens, has_color: spec.color, has_depth: spec.depth, appearance, renderer: None })
    }
}

impl Device for Camera {
    fn info(&self, name: &str) -> DeviceInfo {
        DeviceInfo::new(name, "camera")
            .with_detail("width", self.lens.width as i64)
            .with_detail("height", self.lens.height as i64)
            .with_detail("focal", f64::from(self.lens.focal_px()))
            .with_detail("range", f64::from(self.lens.range_m))
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        let world = &*context.world;
        let renderer = self.renderer.get_or_insert_with(|| {
            // No mounts, so that fitting another device can never change an image.
            let scene = Scene { bodies: world.bodies(), meshes: world.meshes(), ..Scene::default() };
            Renderer::new(self.lens, &self.appearance.looks(&world.objects(), Some(&scene)), world.has_ground())
        });
        let image = renderer.render(&context.transform(), world.transforms());
        let mut reading = reading.with("width", self.lens.width as i64).with("height", self.lens.height as i64);
        if self.has_color {
            reading = reading.with("color", image.color.into_flattened());
        }
        if self.has_depth {
            // Whole millimetres compress far better than floats. Zero is kept for "nothing".
            let millimetres = |depth_m: f32| match depth_m.is_finite() {
                true => ((context.measure(depth_m.into()) * 1e3 + 0.5) as u16).max(1),
                false => 0,
            };
            let depth = image.depth_m.into_iter().map(millimetres).flat_map(u16::to_le_bytes);
            reading = reading.with("depth", depth.collect::<Vec<u8>>());
        }
        reading
    }
}
