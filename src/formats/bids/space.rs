//! A BIDS reference frame: where its axes point, and what its angles mean.

use serde_json::Value;

use crate::coords::Frame;
use crate::formats::mocap::stated;
use crate::import::Collector;
use crate::import::table::{Column, Orientation};
use crate::model::text::excerpt;
use crate::model::{Error, Result};

/// The letters for right, up and forward, then for their opposites. Early files have F, B, U and D.
const LETTERS: [[&str; 2]; 3] = [["R", "L"], ["SU", "ID"], ["AF", "PB"]];

pub struct Space {
    /// The frame that values are put in: the file's own if it has a name, or else the stream's.
    pub frame: Frame,
    /// For each axis of `frame`: the file's axis, and its sign.
    axes: [(usize, f64); 3],
    /// -1 if `axes` mirrors, so that the same turn has the opposite axis.
    mirror: f64,
    /// The axes that angles turn about, in order. They stay fixed.
    order: Option<[usize; 3]>,
    /// Angles turn against the handedness of the axes.
    is_reversed: bool,
    is_from_option: bool,
}

impl Space {
    /// `keys` are those of a level of `reference_frame`, or in early files of `*_motion.json`.
    pub fn new(keys: &Value, collector: &mut Collector<'_>) -> Self {
        let text = |key: &str| keys[key].as_str().unwrap_or_default().trim();
        let unchanged = [(0, 1.0), (1, 1.0), (2, 1.0)];
        let (frame, axes) = match (collector.options.frame, directions(text("SpatialAxes"))) {
            (Some(frame), _) => (frame, unchanged),
            (None, Some(axes)) => {
                collector.report.note_detail("axes", format!("{}, as SpatialAxes states", text("SpatialAxes")));
                let named = Frame::NAMES.into_iter().find(|(_, frame)| frame.axes() == axes);
                named.map_or((Frame::Stream, axes), |(_, frame)| (frame, unchanged))
            }
            (None, None) => {
                let cause = match text("SpatialAxes") {
                    "" | "n/a" => "no sidecar gives SpatialAxes, so the frame is unknown".into(),
                    letters => format!("the SpatialAxes {:?} do not give three directions", excerpt(letters)),
                };
                let help =
                    "pass --from unity (Y up, left-handed), --from gltf (Y up, right-handed) or --from ros (Z up)";
                collector.doubt(Error::new(cause).with_help(help).with_remedy("from", "unity"));
                (Frame::Stream, unchanged)
            }
        };
        let is_rotated = (axes[0].0 + 1) % 3 == axes[1].0;
        let mirror = axes[0].1 * axes[1].1 * axes[2].1 * if is_rotated { 1.0 } else { -1.0 };
        let other_rule = if frame.handedness() * mirror > 0.0 { "right-hand" } else { "left-hand" };
        Self {
            frame,
            axes,
            mirror,
            order: stated::rotation_order(text("RotationOrder")),
            is_reversed: text("RotationRule").eq_ignore_ascii_case(other_rule),
            is_from_option: collector.options.frame.is_some() || directions(text("SpatialAxes")).is_none(),
        }
    }

    pub fn vector(&self, own: [Column; 3]) -> [Column; 3] {
        self.axes.map(|(axis, sign)| scaled(own[axis], sign))
    }

    pub fn quaternion(&self, [x, y, z, w]: [Column; 4], collector: &mut Collector<'_>) -> Orientation {
        if self.is_reversed && !self.is_from_option && !collector.options.keep_invalid {
            let error = Error::new(
                "the RotationRule is not the handedness of the axes, so the quaternions may turn either way",
            );
            let help = "correct the sidecar, or read them by the axes with --from or --keep-invalid";
            let error = error.with_help(help);
            let is_named = self.axes == [(0, 1.0), (1, 1.0), (2, 1.0)];
            collector.doubt(if is_named {
                error.with_remedy("from", self.frame.name())
            } else {
                error.with_remedy("keep-invalid", true)
            });
        }
        let [x, y, z] = self.vector([x, y, z]).map(|column| scaled(column, self.mirror));
        Orientation::Quaternion([x, y, z, w])
    }

    /// From radians about the file's X, Y and Z.
    pub fn angles(&self, own: [Column; 3]) -> Result<Orientation> {
        let sign = if self.is_reversed { -self.mirror } else { self.mirror };
        let turned = self.vector(own).map(|column| scaled(column, sign));
        match self.order {
            // Turns about fixed axes are the same turns about moving ones, in the opposite order.
            Some([first, second, third]) => {
                let place = |own| self.axes.iter().position(|&(axis, _)| axis == own).unwrap_or(own);
                let axes = [third, second, first].map(place);
                Ok(Orientation::Angles { axes, columns: axes.map(|axis| turned[axis]) })
            }
            None if self.is_from_option => {
                Ok(Orientation::Euler(turned.map(|column| scaled(column, 1f64.to_degrees()))))
            }
            None => Err(Error::new("the orientations are angles, and no sidecar gives their RotationOrder")
                .with_help("add it to the _channels.json, or pass --from with the frame of the tool that made them")),
        }
    }
}

/// A frame's `SpatialAxes`.
pub fn letters(frame: Frame) -> String {
    let mut letters = [""; 3];
    for ((axis, sign), [along, against]) in frame.axes().into_iter().zip(LETTERS) {
        letters[axis] = &(if sign > 0.0 { along } else { against })[..1];
    }
    letters.concat()
}

fn scaled(column: Column, factor: f64) -> Column {
    Column { factor: column.factor * factor, ..column }
}

/// For right, up and forward: which axis that is, and its sign. One unused axis, `_`, takes what is left.
fn directions(letters: &str) -> Option<[(usize, f64); 3]> {
    let letters: [char; 3] = letters.to_uppercase().chars().collect::<Vec<_>>().try_into().ok()?;
    let find = |wanted: &str| letters.iter().position(|&letter| wanted.contains(letter));
    let signed = |[along, against]: [&str; 2]| {
        let unused = || find("_").map(|axis| (axis, 1.0));
        find(along).map(|axis| (axis, 1.0)).or(find(against).map(|axis| (axis, -1.0))).or_else(unused)
    };
    let axes = [signed(LETTERS[0])?, signed(LETTERS[1])?, signed(LETTERS[2])?];
    (0..3).all(|axis| axes.iter().any(|&(own, _)| own == axis)).then_some(axes)
}
