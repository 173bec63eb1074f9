//! The options that make a stream which fails the calibration pass it.

use nalgebra::{Quaternion, UnitQuaternion};

use super::manoeuvre::Attempt;
use crate::coords::{Axes, Frame, LengthUnit};

/// One way to understand an emitter's numbers.
#[derive(Debug, Clone, Copy)]
pub struct Reading {
    axes: Axes,
    is_w_first: bool,
}

impl Reading {
    /// Those with a frame's usual unit come first.
    pub fn all() -> Vec<Self> {
        let mut frames: Vec<Frame> = Frame::NAMES.iter().map(|&(_, frame)| frame).collect();
        frames.dedup();
        let units = ["m", "cm", "mm", "in", "ft"].into_iter().filter_map(LengthUnit::named).map(Some);
        let mut all = Vec::<Self>::new();
        for unit in std::iter::once(None).chain(units) {
            for axes in frames.iter().map(|&frame| Axes::new(frame, unit)) {
                if all.iter().all(|known| known.axes != axes) {
                    all.extend([false, true].map(|is_w_first| Self { axes, is_w_first }));
                }
            }
        }
        all
    }

    /// An attempt as it would have been seen in the corrected stream.
    pub fn apply(self, attempt: &Attempt) -> Attempt {
        let Axes { frame, unit } = self.axes;
        let rotation = |sent: UnitQuaternion<f64>| {
            let mut numbers: [f64; 4] = sent.coords.into();
            numbers.rotate_left(usize::from(self.is_w_first));
            let [x, y, z, w] = frame.rotation_to_stream(numbers);
            UnitQuaternion::new_unchecked(Quaternion::new(w, x, y, z))
        };
        Attempt {
            moved: attempt.moved.map(|moved| frame.vector_to_stream((moved / unit.per_metre).into()).into()),
            start: rotation(attempt.start),
            turned: attempt.turned.map(rotation),
        }
    }

    pub fn is_the_streams_own(self) -> bool {
        self.axes == Axes::STREAM && !self.is_w_first
    }

    /// The flags of `relay` and `convert` that say so. A wrong claim of an order needs the right one said.
    pub fn flags(self, claims_other_order: bool) -> Vec<&'static str> {
        let mut flags = vec!["--from", self.axes.frame.name()];
        if self.axes != Axes::new(self.axes.frame, None) {
            flags.extend(["--unit", self.axes.unit.symbol]);
        }
        if self.is_w_first || claims_other_order {
            flags.extend(["--quaternion-order", if self.is_w_first { "wxyz" } else { "xyzw" }]);
        }
        flags
    }
}
