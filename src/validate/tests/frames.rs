use super::{header, perform, rules};
use crate::validate::Validator;

type Pose = ([f32; 3], [f32; 4]);
type Mistake = fn(Pose) -> Pose;

fn yaw(degrees: f32) -> [f32; 4] {
    let (sin, cos) = (degrees.to_radians() / 2.0).sin_cos();
    [0.0, sin, 0.0, cos]
}

const CENTIMETRES: Mistake = |(position, rotation)| (position.map(|value| value * 100.0), rotation);
const UNREAL_AXES: Mistake = |([x, y, z], [i, j, k, w])| ([z, x, y], [k, i, j, w]);
const W_FIRST: Mistake = |(position, [x, y, z, w])| (position, [w, x, y, z]);

fn hints(pose: impl Fn(f32) -> Pose) -> Vec<&'static str> {
    let mut validator = Validator::new(&header(1, 60.0));
    perform(&mut validator, 8, pose);
    let report = validator.report();
    assert!(report.is_ok(true));
    report.hints.iter().map(|hint| hint.name).collect()
}

#[test]
fn each_likely_mistake_has_its_hint() {
    let walk = |t: f32| ([3.0 * (t / 2.0).sin(), 0.0, 3.0 * (t / 2.0).cos()], yaw(t * 30.0));
    assert_eq!(hints(walk), [""; 0]);
    assert_eq!(hints(|t| CENTIMETRES(walk(t))), ["centimeters"]);
    assert_eq!(hints(|t| UNREAL_AXES(walk(t))), ["z-up"]);
    assert_eq!(hints(|t| W_FIRST(walk(t))), ["w-first"]);
    assert_eq!(hints(|t| CENTIMETRES(UNREAL_AXES(walk(t)))), ["centimeters", "z-up"]);
}

#[test]
fn a_fall_a_lift_and_a_far_walk_get_no_hint() {
    assert_eq!(hints(|t| ([1.0, 100.0 - 4.9 * t * t, 2.0], yaw(0.0))), [""; 0]);
    assert_eq!(hints(|t| ([1.0, t.sin(), 2.0], yaw(40.0))), [""; 0]);
    assert_eq!(hints(|t| ([900.0 + t, 1.7, -4000.0], yaw(90.0))), [""; 0]);
}

/// The test of section 6, with a pause in the middle of the move and a tracker's tremor.
fn test_at(t: f32) -> Pose {
    let part = |start: f32| (t - start).clamp(0.0, 1.0);
    let tremor = 0.003 * (t * 97.0).sin();
    ([2.0 + tremor, 1.0 - tremor, 0.4 * part(0.5) + 0.6 * part(2.0)], yaw(90.0 * part(3.0) + tremor * 100.0))
}

fn calibrated(seconds: u16, pose: impl Fn(f32) -> Pose) -> Validator {
    let mut validator = Validator::new(&header(1, 60.0));
    validator.expect_calibration();
    perform(&mut validator, seconds, pose);
    validator
}

#[test]
fn the_calibration_passes_however_it_is_performed() {
    let there_and_back = |t: f32| test_at(5.5 - (t % 11.0 - 5.5).abs());
    let typed = |t: f32| ([0.0, 0.0, (t >= 1.0).into()], yaw(if t >= 2.0 { 90.0 } else { 0.0 }));
    assert!(calibrated(6, test_at).has_passed_calibration());
    assert!(calibrated(4, typed).has_passed_calibration());
    assert!(calibrated(6, |t| (test_at(t).0, test_at(t).1.map(|value| -value))).has_passed_calibration());
    for joined_s in 0..11u8 {
        assert!(calibrated(22, |t| there_and_back(t + f32::from(joined_s))).report().is_ok(true), "{joined_s}");
    }
}

#[test]
fn the_calibration_names_what_is_wrong() {
    let cases: [(Mistake, &[&str], &str); 9] = [
        (CENTIMETRES, &["calibration-unit"], "centimetres"),
        (UNREAL_AXES, &["calibration-axis", "calibration-turn-axis"], "+X axis"),
        (W_FIRST, &["calibration-start"], "W is first"),
        (|([x, y, z], rotation)| ([x, y, -z], rotation), &["calibration-sign"], "-Z"),
        (|(position, [x, y, z, w])| (position, [x, -y, z, w]), &["calibration-turn-sign"], "left"),
        (
            |(position, [_, y, _, w])| (position, [0.0, 2.0 * y * w, 0.0, w * w - y * y]),
            &["calibration-turn-angle"],
            "180°",
        ),
        (|(position, _)| (position, yaw(0.0)), &["calibration-not-seen"], "did not turn"),
        (|(_, rotation)| ([0.0; 3], rotation), &["calibration-not-seen"], "without moving"),
        (|_| ([0.0; 3], yaw(0.0)), &["calibration-not-seen"], "no object"),
    ];
    for (mistake, expected, words) in cases {
        let validator = calibrated(6, |t| mistake(test_at(t)));
        let report = validator.report();
        assert_eq!(rules(&report), expected, "{:#?}", report.findings);
        assert!(report.findings[0].message.contains(words) && !validator.has_passed_calibration(), "{words}");
    }
}
