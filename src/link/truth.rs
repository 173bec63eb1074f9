//! What a robot cannot sense and a test may want: every object's true pose.

use crate::coords::{Axes, Frame};
use crate::model::{Object, Packet, Transform};

/// The world as it was last shown.
#[derive(Default)]
pub(crate) struct Truth {
    /// With commas between them.
    names: String,
    transforms: Vec<Transform>,
}

impl Truth {
    pub fn see(&mut self, objects: &dyn Fn() -> Vec<Object>, transforms: &[Transform]) {
        if self.names.is_empty() {
            self.names = objects().into_iter().map(|object| object.name).collect::<Vec<_>>().join(",");
        }
        transforms.clone_into(&mut self.transforms);
    }

    /// Adds `names`, and `poses`: for each object its position and its quaternion, in the link's frame.
    pub fn add_to(&self, packet: Packet) -> Packet {
        let axes = Axes::new(Frame::Ros, None);
        let values = self.transforms.iter().flat_map(|transform| axes.express(transform).values().into_iter().take(7));
        packet.with("names", self.names.as_str()).with("poses", values.flat_map(f64::to_le_bytes).collect::<Vec<_>>())
    }
}
