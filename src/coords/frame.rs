//! Each frame as a signed permutation of the stream's axes: the one piece of mathematics behind
//! every change of frame. Nothing is multiplied but by ±1, so no bit is lost.

use std::str::FromStr;

use crate::model::Error;

/// A convention for axes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Frame {
    /// X right, Y up, Z forward; also Unity's.
    #[default]
    Stream,
    /// X forward, Y right, Z up, in centimetres.
    Unreal,
    /// X forward, Y left, Z up.
    Ros,
    /// X north (forward), Y east (right), Z down.
    Ned,
    /// X right, Y up, Z backward; also OpenXR's and Godot's.
    Gltf,
    /// X right, Y forward, Z up.
    Blender,
    /// X right, Y down, Z forward: a camera, as in KITTI.
    OpenCv,
}

impl Frame {
    /// Every spelling; the first of each frame is its own name.
    pub const NAMES: [(&str, Self); 10] = [
        ("stream", Self::Stream),
        ("unity", Self::Stream),
        ("unreal", Self::Unreal),
        ("ros", Self::Ros),
        ("ned", Self::Ned),
        ("gltf", Self::Gltf),
        ("openxr", Self::Gltf),
        ("godot", Self::Gltf),
        ("blender", Self::Blender),
        ("opencv", Self::OpenCv),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(_, frame)| *frame == self).map_or("", |(name, _)| name)
    }

    /// For the stream's right, up and forward: which of this frame's axes that is, and its sign.
    pub fn axes(self) -> [(usize, f64); 3] {
        match self {
            Self::Stream => [(0, 1.0), (1, 1.0), (2, 1.0)],
            Self::Unreal => [(1, 1.0), (2, 1.0), (0, 1.0)],
            Self::Ros => [(1, -1.0), (2, 1.0), (0, 1.0)],
            Self::Ned => [(1, 1.0), (2, -1.0), (0, 1.0)],
            Self::Gltf => [(0, 1.0), (1, 1.0), (2, -1.0)],
            Self::Blender => [(0, 1.0), (2, 1.0), (1, 1.0)],
            Self::OpenCv => [(0, 1.0), (1, -1.0), (2, 1.0)],
        }
    }

    /// -1 for a right-handed frame, where the same turn has the opposite axis.
    pub fn handedness(self) -> f64 {
        if matches!(self, Self::Stream | Self::Unreal) { 1.0 } else { -1.0 }
    }

    /// How many of this frame's usual length units make a metre.
    pub fn units_per_metre(self) -> f64 {
        if self == Self::Unreal { 100.0 } else { 1.0 }
    }

    /// A position, velocity or direction along the stream's axes. The unit is left alone.
    pub fn vector_to_stream(self, vector: [f64; 3]) -> [f64; 3] {
        self.axes().map(|(axis, sign)| vector[axis] * sign)
    }

    pub fn vector_from_stream(self, vector: [f64; 3]) -> [f64; 3] {
        let mut own = [0.0; 3];
        for ((axis, sign), value) in self.axes().into_iter().zip(vector) {
            own[axis] = value * sign;
        }
        own
    }

    /// A quaternion (x, y, z, w) in the stream's frame.
    pub fn rotation_to_stream(self, [x, y, z, w]: [f64; 4]) -> [f64; 4] {
        let [x, y, z] = self.vector_to_stream([x, y, z]).map(|value| value * self.handedness());
        [x, y, z, w]
    }

    pub fn rotation_from_stream(self, [x, y, z, w]: [f64; 4]) -> [f64; 4] {
        let [x, y, z] = self.vector_from_stream([x, y, z]).map(|value| value * self.handedness());
        [x, y, z, w]
    }

    /// A scale or a box's size along the stream's axes: these have no direction.
    pub fn size_to_stream(self, size: [f64; 3]) -> [f64; 3] {
        self.axes().map(|(axis, _)| size[axis])
    }

    pub fn size_from_stream(self, size: [f64; 3]) -> [f64; 3] {
        let mut own = [0.0; 3];
        for ((axis, _), value) in self.axes().into_iter().zip(size) {
            own[axis] = value;
        }
        own
    }
}

impl FromStr for Frame {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let found = Self::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        found.map(|&(_, frame)| frame).ok_or_else(|| {
            Error::new(format!("{text:?} is not a frame"))
                .with_help(format!("use one of {}", Self::NAMES.map(|(name, _)| name).join(", ")))
        })
    }
}
