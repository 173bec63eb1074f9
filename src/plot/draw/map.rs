//! What only the view from above has: the outlines of shapes, and where each path starts and ends.

use std::f32::consts::TAU;

use super::panel::{Frame, Line};
use super::series::Point;
use super::svg::{Svg, Theme};
use crate::model::{Shape, Transform};
use crate::render::placement::{Placement, Vector};
use crate::render::{Color, Look};

const ROUND_POINTS: u8 = 32;
/// More marks than this would hide the paths.
const MOST_ENDS: usize = 200;

/// The shadow of one shape under a light straight above.
pub struct Footprint {
    pub(super) outline: Vec<Point>,
    color: Color,
    /// Higher shapes are drawn later.
    top: f32,
}

impl Footprint {
    /// One for each shape of an object.
    pub fn of(look: &Look, transform: &Transform) -> Vec<Self> {
        let footprints = look.pieces.iter().map(|piece| {
            let placement = Placement::new(transform).after(&Placement::of_piece(piece));
            let points: Vec<Vector> = surface(piece.shape).into_iter().map(|point| placement.point(point)).collect();
            let top = points.iter().map(|point| point[1]).fold(f32::MIN, f32::max);
            Self {
                outline: hull(points.iter().map(|&[x, _, z]| [x.into(), z.into()]).collect()),
                color: piece.color,
                top,
            }
        });
        footprints.collect()
    }

    pub fn mapped(self, place: impl Fn(Point) -> Point) -> Self {
        Self { outline: self.outline.into_iter().map(place).collect(), ..self }
    }
}

/// Points on a unit form, enough to outline it.
fn surface(shape: Shape) -> Vec<Vector> {
    let ring = |y: f32, radius: f32| {
        let angles = (0..ROUND_POINTS).map(|index| TAU * f32::from(index) / f32::from(ROUND_POINTS));
        angles.map(move |angle| [radius * libm::cosf(angle), y, radius * libm::sinf(angle)])
    };
    match shape {
        Shape::Box { .. } => Placement::new(&Transform::IDENTITY).corners().into(),
        Shape::Cylinder { .. } => ring(-1.0, 1.0).chain(ring(1.0, 1.0)).collect(),
        Shape::Cone { .. } => ring(-1.0, 1.0).chain([[0.0, 1.0, 0.0]]).collect(),
        Shape::Sphere { .. } => {
            let latitudes = (-8..=8_i8).map(|index| TAU * f32::from(index) / 32.0);
            latitudes.flat_map(|angle| ring(libm::sinf(angle), libm::cosf(angle))).collect()
        }
    }
}

/// The convex hull, by the monotone chain.
fn hull(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    let half = |points: &mut dyn Iterator<Item = &Point>| {
        let mut chain: Vec<Point> = Vec::new();
        for &c in points {
            while matches!(chain[..], [.., a, b] if (b[0] - a[0]) * (c[1] - a[1]) <= (b[1] - a[1]) * (c[0] - a[0])) {
                chain.pop();
            }
            chain.push(c);
        }
        chain.pop();
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}

pub(super) fn draw_footprints(svg: &mut Svg, frame: &Frame, footprints: &[Footprint]) {
    let mut lowest_first: Vec<&Footprint> = footprints.iter().collect();
    lowest_first.sort_by(|a, b| a.top.total_cmp(&b.top));
    for footprint in lowest_first {
        svg.polygon(footprint.outline.iter().map(|&point| frame.place(point)), footprint.color, 0.14);
    }
}

/// A ring where each path starts, and a dot where it ends.
pub(super) fn draw_ends(svg: &mut Svg, frame: &Frame, lines: &[Line], theme: &Theme) {
    let radius = if lines.len() > 12 { 2.5 } else { 4.0 };
    for line in lines.iter().filter(|_| lines.len() <= MOST_ENDS) {
        if let (Some(&first), Some(&last)) = (line.points.first(), line.points.last()) {
            svg.dot(frame.place(first), radius, theme.page, line.stroke.color);
            svg.dot(frame.place(last), radius, line.stroke.color, line.stroke.color);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hull_keeps_only_the_corners() {
        let points = vec![[1.0, 1.0], [0.0, 0.0], [0.5, 0.5], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [0.5, 0.0]];
        assert_eq!(hull(points), [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
    }
}
