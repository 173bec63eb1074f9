//! The frames against their definitions, the engines' own numbers, and their own algebra.

use nalgebra::{Quaternion, UnitQuaternion, Vector3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::model::Transform;

fn rotate([x, y, z, w]: [f64; 4], vector: [f64; 3]) -> [f64; 3] {
    (UnitQuaternion::from_quaternion(Quaternion::new(w, x, y, z)) * Vector3::from(vector)).into()
}

fn is_near<const N: usize>(a: [f64; N], b: [f64; N], tolerance: f64) -> bool {
    a.into_iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance)
}

fn is_same_turn(a: [f64; 4], b: [f64; 4], tolerance: f64) -> bool {
    is_near(a, b, tolerance) || is_near(a, b.map(|value| -value), tolerance)
}

#[test]
fn each_frame_has_its_own_right_up_and_forward() {
    // One to the right, two up and three forward.
    for (frame, own) in [
        (Frame::Unreal, [3.0, 1.0, 2.0]),
        (Frame::Ros, [3.0, -1.0, 2.0]),
        (Frame::Ned, [3.0, 1.0, -2.0]),
        (Frame::Gltf, [1.0, 2.0, -3.0]),
        (Frame::Blender, [1.0, 3.0, 2.0]),
        (Frame::OpenCv, [1.0, -2.0, 3.0]),
    ] {
        assert_eq!(frame.vector_to_stream(own), [1.0, 2.0, 3.0], "{frame:?}");
    }
}

#[test]
fn angles_give_the_quaternions_that_the_engines_printed() {
    let rows: Vec<_> = include_str!("../../tests/convert/cases/rotation-pairs.csv").lines().skip(1).collect();
    assert_eq!(rows.len(), 9);
    for row in rows {
        let numbers: Vec<f64> = row.split(',').filter_map(|cell| cell.parse().ok()).collect();
        let (&angles, quaternion) = numbers.split_first_chunk().unwrap();
        let found =
            if row.starts_with("unreal") { Frame::Unreal.pitch_yaw_roll(angles) } else { Frame::Stream.euler(angles) };
        assert!(is_same_turn(found, quaternion.try_into().unwrap(), 1e-5), "{row}: {found:?}");
    }
}

#[test]
fn a_resampler_holds_the_pose_across_a_gap_and_keeps_samples_that_fall_on_its_times() {
    let (mut resampler, mut found, mut channels) = (Resampler::new(2.0, 10.0), Vec::new(), Vec::new());
    for (time_s, x, is_continuous) in [(10.0, 0.1, true), (11.0, 2.1, true), (12.0, 8.0, false)] {
        assert!(resampler.push(
            time_s,
            [(Transform { position: [x, 0.0, 0.0], ..Transform::IDENTITY }, false)].into_iter(),
            is_continuous
        ));
        while let Some(due_s) = resampler.due_s() {
            resampler.take(&mut channels, &mut Vec::new());
            found.push((due_s, channels[0]));
        }
    }
    assert_eq!(found, [(10.0, 0.1), (10.5, 1.099_999_9), (11.0, 2.1), (11.5, 2.1), (12.0, 8.0)]);
}

fn frames() -> impl Strategy<Value = Frame> {
    prop::sample::select(Frame::NAMES.map(|(_, frame)| frame).to_vec())
}

fn degrees() -> impl Strategy<Value = [f64; 3]> {
    prop::array::uniform3(-360.0..360.0)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_frame_and_unit_leads_back_to_the_same_transform(
        frame in frames(),
        unit in prop::sample::select(vec!["m", "cm", "mm", "km", "in", "ft"]),
        channels in prop::array::uniform10(-1e6..1e6f32),
    ) {
        let (axes, transform) = (Axes::new(frame, unit.parse().ok()), Transform::from_channels(&channels));
        let Foreign { position, rotation, scale } = axes.express(&transform);
        prop_assert_eq!(axes.position_to_stream(position), transform.position);
        prop_assert_eq!(axes.rotation_to_stream(rotation), transform.rotation);
        prop_assert_eq!(axes.scale_to_stream(scale), transform.scale);
    }

    #[test]
    fn scaling_and_rotating_a_vector_commute_with_changing_frame(
        frame in frames(),
        angles in degrees(),
        vector in prop::array::uniform3(-10.0..10.0),
        scale in prop::array::uniform3(0.1..10.0),
    ) {
        let apply = |rotation, scale: [f64; 3], vector: [f64; 3]| rotate(rotation, [0, 1, 2].map(|axis| scale[axis] * vector[axis]));
        let rotation = frame.euler(angles);
        let after = frame.vector_to_stream(apply(rotation, scale, vector));
        let before = apply(frame.rotation_to_stream(rotation), frame.size_to_stream(scale), frame.vector_to_stream(vector));
        prop_assert!(is_near(after, before, 1e-9));
    }

    #[test]
    fn a_rotator_is_unitys_angles_with_pitch_and_roll_negated([pitch, yaw, roll] in degrees()) {
        let rotator = Frame::Unreal.rotation_to_stream(Frame::Unreal.pitch_yaw_roll([pitch, yaw, roll]));
        prop_assert!(is_same_turn(rotator, Frame::Stream.euler([-pitch, yaw, -roll]), 1e-12));
    }

    #[test]
    fn roll_pitch_and_yaw_in_ros_are_those_of_robotics([pitch, yaw, roll] in degrees()) {
        let expected = UnitQuaternion::from_euler_angles(roll.to_radians(), pitch.to_radians(), yaw.to_radians());
        prop_assert!(is_same_turn(Frame::Ros.pitch_yaw_roll([pitch, yaw, roll]), expected.coords.into(), 1e-12));
    }
}
