//! Sensors against geometry, and their noise against its declared statistics.

use posetape::{Packet, Value as Variable};
use serde_json::{Value, json};

use crate::played::{Played, assert_near, cuboid, fixed, play, reals, robot_world, with};

/// Its near face is 1 m ahead.
fn wall() -> Value {
    fixed("wall", [0.2, 10.0, 1.0], [1.1, 0.0, 0.5])
}

fn front(changes: Value) -> Value {
    with(json!({ "name": "front", "type": "distance", "position": [0, 0, 0.1] }), changes)
}

fn standing(duration_s: f64, devices: Value, others: &[Value]) -> Played {
    let mut world = with(robot_world(duration_s, devices, &[], others), json!({ "rate_hz": 10 }));
    world["objects"][0]["motion"] = json!("fixed");
    play(&world)
}

fn distances(played: &Played) -> Vec<f64> {
    played.readings("front").iter().map(|reading| reals(&reading.packet, ["distance"])[0]).collect()
}

fn ranges(scan: &Packet) -> Vec<f64> {
    let Some(Variable::Bytes(bytes)) = scan.get("ranges") else { panic!("{scan}") };
    bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes).into()).collect()
}

#[test]
fn a_distance_is_measured_from_the_mount_along_its_direction_from_the_first_tick() {
    for (changes, distance, hit) in [
        (json!({}), 1.0, true),
        (json!({ "position": [0.15, 0.1, 0.1] }), 0.85, true),
        (json!({ "rotation_deg": [0, 0, 45] }), 2.0_f64.sqrt(), true),
        (json!({ "rotation_deg": [0, 30, 0] }), 0.2, true),
        (json!({ "range": 0.9 }), 0.9, false),
        (json!({ "rotation_deg": [0, 0, 180] }), 2.0, false),
    ] {
        let played = standing(0.1, json!([front(changes)]), &[wall()]);
        assert_near(reals(played.reading("front", 0.0), ["distance"]), [distance], 1e-5);
        assert_eq!(played.reading("front", 0.1).get("hit"), Some(&hit.into()));
    }
}

#[test]
fn a_ray_meets_a_cylinder_on_its_side_on_its_end_or_not_at_all() {
    for (position, rotation_deg, distance) in [
        ([1.0, 0.3, 0.1], [0, 0, 0], 0.6),
        ([1.0, 0.3, 0.1], [0, 90, 0], 0.9),
        ([1.0, 0.51, 0.1], [0, 0, 0], 2.0),
        ([1.0, 0.0, 0.21], [0, 0, 0], 2.0),
        ([-1.0, 0.0, 0.1], [0, 0, 0], 2.0),
        ([0.2, 0.0, 0.1], [0, 0, 0], 0.0),
        ([1.0, 0.0, 0.1], [0, 30, 0], 0.8),
    ] {
        let shapes = json!([{ "type": "cylinder", "radius": 0.5, "height": 0.2, "rotation_deg": rotation_deg }]);
        let disc = json!({ "name": "disc", "motion": "fixed", "position": position, "shapes": shapes });
        assert_near([distances(&standing(0.1, json!([front(json!({}))]), &[disc]))[0]], [distance], 1e-5);
    }
}

#[test]
fn a_lidar_sweeps_from_right_to_left() {
    let lidar = front(json!({ "type": "lidar", "beams": 5, "field_of_view_deg": 180, "range": 3 }));
    let post = json!({ "name": "post", "position": [0, 2, 0.5], "shapes": [{ "type": "cylinder", "radius": 0.5, "height": 1 }] });
    let played = standing(0.1, json!([lidar]), &[wall(), post]);
    let (scan, aslant) = (played.reading("front", 0.1), 2.0_f64.sqrt());
    assert_near(ranges(scan).try_into().unwrap(), [3.0, aslant, 1.0, aslant, 1.5], 1e-5);
    assert_near(reals(scan, ["first", "step"]).map(f64::to_degrees), [-90.0, 45.0], 1e-9);
}

#[test]
fn readings_come_at_the_declared_rate_even_if_it_does_not_divide_the_ticks() {
    for rate in [7, 50, 240] {
        assert_eq!(distances(&standing(2.0, json!([front(json!({ "rate_hz": rate }))]), &[])).len(), 2 * rate + 1);
    }
}

#[test]
fn noise_has_the_declared_statistics() {
    let noise = json!({ "deviation": 0.02, "bias": -0.05, "quantum": 0.001, "dropout": 0.2 });
    let values = distances(&standing(50.0, json!([front(json!({ "rate_hz": 240, "noise": noise }))]), &[wall()]));
    let mean_of = |of: &dyn Fn(f64) -> f64| values.iter().map(|&value| of(value)).sum::<f64>() / values.len() as f64;
    // Each tolerance is about four standard errors.
    assert_near([values.len() as f64 / 12_001.0], [0.8], 0.015);
    assert_near([mean_of(&|value| value)], [0.95], 0.0008);
    assert_near([mean_of(&|value| (value - 0.95).powi(2)).sqrt()], [0.02], 0.0006);
    assert_near([mean_of(&|value| f64::from((value - 0.95).abs() > 0.0405))], [0.0429], 0.008);
    assert!(values.iter().all(|value| value.to_string().len() <= 5));
}

#[test]
fn a_lidar_loses_single_beams() {
    let lidar = front(json!({ "type": "lidar", "beams": 1000, "noise": { "dropout": 0.1 } }));
    let played = standing(0.1, json!([lidar]), &[]);
    let beams: Vec<_> = played.readings("front").iter().flat_map(|scan| ranges(&scan.packet)).collect();
    assert_eq!(beams.len(), 7000);
    assert_near([beams.iter().filter(|&&range| range == 0.0).count() as f64 / 7000.0], [0.1], 0.015);
}

#[test]
fn adding_a_sensor_does_not_change_anothers_noise() {
    let noisy = |name| front(json!({ "name": name, "noise": { "deviation": 0.01, "dropout": 0.1 } }));
    let (alone, second) = (json!([noisy("front")]), json!([noisy("extra"), noisy("front")]));
    let [alone, second] = [alone, second].map(|devices| standing(1.0, devices, &[wall()]));
    assert_eq!(distances(&alone), distances(&second));
    assert_ne!(second.reading("extra", 1.0).variables, second.reading("front", 1.0).variables);
}

#[test]
fn a_bumper_feels_the_motors_force_on_its_own_side_only() {
    let bumper = |name, x: f64| json!({ "name": name, "type": "contact", "position": [x, 0, 0.1], "zone": { "type": "box", "size": [0.1, 0.4, 0.3] } });
    let drive = json!({ "name": "drive", "type": "differential", "width": 0.2, "motors": { "max_force": 15 } });
    let script = [("drive left:f=0.5 right:f=0.5", 3.0), ("drive left:f=-0.1 right:f=-0.1", 0.0)];
    let mut world = robot_world(4.0, json!([drive, bumper("nose", 0.15), bumper("tail", -0.15)]), &script, &[wall()]);
    world["scoring"] = json!([{ "robot": "robot", "type": "touch", "objects": { "name": "wa*" }, "points": -5 }]);
    let played = play(&world);
    let is_pressed = |name, time_s| played.reading(name, time_s).get("pressed") == Some(&true.into());
    assert_eq!([1.5, 2.9, 3.3].map(|time_s| is_pressed("nose", time_s)), [false, true, false]);
    assert!(!is_pressed("tail", 2.9));
    assert_near(reals(played.reading("nose", 2.9), ["force"]), [30.0], 0.5);
    assert_eq!(played.score("robot"), -5.0);
}

#[test]
fn elements_in_the_zone_are_reported_nearest_first() {
    let element = |name, color, [x, y]: [f64; 2]| {
        with(cuboid(name, [0.05; 3], [x, y, 0.025]), json!({ "kind": "cube", "color": color }))
    };
    let others = [
        element("far", "red", [0.6, 0.2]),
        element("near", "green", [0.4, -0.1]),
        element("outside", "red", [-0.6, 0.0]),
        wall(),
    ];
    let sensor = json!({ "name": "eye", "type": "elements", "position": [0.2, 0, 0], "capacity": 3, "zone": { "type": "box", "size": [1, 1, 0.2] } });
    let played = standing(0.1, json!([sensor]), &others);
    let seen = played.reading("eye", 0.1);
    assert_near(reals(seen, ["count", "x0", "y0", "x1", "y1"]), [2.0, 0.2, -0.1, 0.4, 0.2], 1e-4);
    assert_eq!(
        ["kind0", "color0", "color1", "kind2"].map(|name| seen.text(name).unwrap()),
        ["cube", "green", "red", ""]
    );
}
