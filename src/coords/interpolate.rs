//! The transform between two others. Simulated samples pass through it, so its bits are pinned.

use crate::model::Transform;

/// Above this cosine the arc is too short to divide by its sine, and a straight line is as exact.
const NEARLY_PARALLEL: f64 = 1.0 - 1e-6;

/// The transform `fraction` of the way from `from` to `to`: linear for position and scale, along
/// the shortest arc for rotation. The ends, and whatever does not change, keep their bits.
pub fn interpolate(from: &Transform, to: &Transform, fraction: f64) -> Transform {
    if fraction <= 0.0 {
        return *from;
    } else if fraction >= 1.0 {
        return *to;
    }
    let mix =
        |a: f32, b: f32| if a == b { a } else { (f64::from(a) + (f64::from(b) - f64::from(a)) * fraction) as f32 };
    Transform {
        position: std::array::from_fn(|axis| mix(from.position[axis], to.position[axis])),
        rotation: slerp(from.rotation, to.rotation, fraction),
        scale: std::array::from_fn(|axis| mix(from.scale[axis], to.scale[axis])),
    }
}

fn slerp(from: [f32; 4], to: [f32; 4], fraction: f64) -> [f32; 4] {
    if from == to {
        return from;
    }
    let dot = |a: [f64; 4], b: [f64; 4]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
    let (a, b) = (from.map(f64::from), to.map(f64::from));
    let cosine = dot(a, b);
    let (weight_a, weight_b) = if cosine.abs() > NEARLY_PARALLEL {
        (1.0 - fraction, fraction)
    } else {
        // The usual division by the arc's sine is left to the normalisation below.
        let arc = libm::acos(cosine.abs());
        (libm::sin((1.0 - fraction) * arc), libm::sin(fraction * arc))
    };
    let weight_b = if cosine < 0.0 { -weight_b } else { weight_b };
    let mixed: [f64; 4] = std::array::from_fn(|index| a[index] * weight_a + b[index] * weight_b);
    let norm = dot(mixed, mixed).sqrt();
    if norm > 0.0 { mixed.map(|value| (value / norm) as f32) } else { from }
}

/// The angle between two rotations, from their chord, since an arc cosine is blind to small ones.
pub fn angle_deg(a: [f32; 4], b: [f32; 4]) -> f64 {
    let [a, b] = [a, b].map(|rotation| nalgebra::Vector4::from(rotation.map(f64::from)).normalize());
    let chord = (a - b).norm().min((a + b).norm());
    (4.0 * libm::asin(chord / 2.0)).to_degrees()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turned(degrees: f64) -> Transform {
        let (sine, cosine) = libm::sincos(degrees.to_radians() / 2.0);
        Transform { rotation: [0.0, sine as f32, 0.0, cosine as f32], ..Transform::IDENTITY }
    }

    #[track_caller]
    fn assert_turned(transform: Transform, degrees: f64) {
        for (found, expected) in transform.rotation.into_iter().zip(turned(degrees).rotation) {
            assert!((found - expected).abs() < 1e-6, "{transform:?} is not turned by {degrees}");
        }
    }

    #[test]
    fn position_and_scale_move_in_a_straight_line() {
        let to = Transform { position: [4.0, -8.0, 0.0], scale: [5.0, 1.0, 1.0], ..Transform::IDENTITY };
        let between = interpolate(&Transform::IDENTITY, &to, 0.25);
        assert_eq!(between.channels(), [1.0, -2.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 1.0, 1.0]);
    }

    #[test]
    fn rotation_turns_at_a_constant_speed() {
        assert_turned(interpolate(&turned(0.0), &turned(160.0), 0.25), 40.0);
        assert_turned(interpolate(&turned(10.0), &turned(10.04), 0.25), 10.01);
    }

    #[test]
    fn rotation_takes_the_shorter_way_round() {
        assert_turned(interpolate(&turned(10.0), &turned(330.0), 0.5), -10.0);
    }
}
