//! The axes in which a plot shows positions.

use crate::coords::Frame;

const LETTERS: [&str; 3] = ["X", "Y", "Z"];
/// For each of the stream's axes: where it points, and the opposite.
const DIRECTIONS: [[&str; 2]; 3] = [["right", "left"], ["up", "down"], ["forward", "backward"]];

/// One axis of a frame, as one of the stream's with a sign.
#[derive(Clone, Copy)]
pub struct Axis {
    own: usize,
    pub stream: usize,
    pub sign: f64,
}

impl Axis {
    pub fn new(frame: Frame, own: usize) -> Self {
        let direction = frame.vector_to_stream(std::array::from_fn(|axis| f64::from(axis == own)));
        let stream = direction.iter().position(|&part| part != 0.0).unwrap_or(own);
        Self { own, stream, sign: direction[stream] }
    }

    pub fn title(self) -> String {
        format!("{}, {}", LETTERS[self.own], DIRECTIONS[self.stream][usize::from(self.sign < 0.0)])
    }

    /// Its value at a point that is given by the stream's X and Z.
    fn of_level(self, [x, z]: [f64; 2]) -> f64 {
        self.sign * if self.stream == 0 { x } else { z }
    }
}

/// The two level axes of a frame: to the right of the page and up it, in the order that does not mirror the view.
#[derive(Clone, Copy)]
pub struct Map([Axis; 2]);

impl Map {
    pub fn new(frame: Frame) -> Self {
        let mut level = [0, 1, 2].map(|own| Axis::new(frame, own));
        level.sort_by_key(|axis| axis.stream == 1);
        let map = Self([level[0], level[1]]);
        let ([a, b], [c, d]) = (map.place([1.0, 0.0]), map.place([0.0, 1.0]));
        if a * d > b * c { map } else { Self([level[1], level[0]]) }
    }

    /// From the stream's X and Z.
    pub fn place(self, point: [f64; 2]) -> [f64; 2] {
        self.0.map(|axis| axis.of_level(point))
    }

    pub fn legend(self) -> String {
        format!("{} right, {} up the page", LETTERS[self.0[0].own], LETTERS[self.0[1].own])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_is_seen_from_above_in_every_frame() {
        // 1 m to the right and 2 m ahead.
        for (frame, legend, place) in [
            (Frame::Stream, "X right, Z up the page", [1.0, 2.0]),
            (Frame::Ros, "X right, Y up the page", [2.0, -1.0]),
            (Frame::Ned, "Y right, X up the page", [1.0, 2.0]),
            (Frame::Gltf, "Z right, X up the page", [-2.0, 1.0]),
        ] {
            assert_eq!((&*Map::new(frame).legend(), Map::new(frame).place([1.0, 2.0])), (legend, place));
        }
    }
}
