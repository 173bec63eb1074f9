//! Three angles as each frame's own tools mean them.

use super::Frame;

impl Frame {
    /// The quaternion (x, y, z, w), in this frame, of turns in degrees about its X, Y and Z.
    pub fn euler(self, degrees: [f64; 3]) -> [f64; 4] {
        let [x, y, z] = degrees;
        // Unreal's roll and pitch turn against its axes.
        let degrees = if self == Self::Unreal { [-x, -y, z] } else { degrees };
        let [(sx, cx), (sy, cy), (sz, cz)] = degrees.map(|angle| libm::sincos(angle.to_radians() / 2.0));
        // Frames whose Y is vertical apply Z, X, Y; the others X, Y, Z. The products differ in two signs.
        let order = if matches!(self, Self::Stream | Self::Gltf | Self::OpenCv) { 1.0 } else { -1.0 };
        [
            sx * cy * cz + order * cx * sy * sz,
            cx * sy * cz - order * sx * cy * sz,
            cx * cy * sz - sx * sy * cz,
            cx * cy * cz + sx * sy * sz,
        ]
    }

    /// Likewise, for turns about the frame's sideways, vertical and forward axes.
    pub fn pitch_yaw_roll(self, degrees: [f64; 3]) -> [f64; 4] {
        self.euler(self.size_from_stream(degrees))
    }
}
