//! Each behaviour, carrying, groups and frames.

use std::f64::consts::{FRAC_1_SQRT_2 as ROOT_HALF, PI};

use serde_json::{Value, json};

use crate::played::{GRAVITY, Played, assert_near, cuboid, fixed, play, with};

fn alone(position: [f64; 3], behaviours: Value) -> Played {
    play(&json!({ "duration_s": 5, "objects": [{ "name": "it", "position": position, "behaviours": behaviours }] }))
}

#[test]
fn waypoints_are_reached_at_their_speed_and_repeat() {
    let points = json!([{ "position": [2, 0, 0], "wait_s": 0.5 }, { "position": [0, 0, 0] }]);
    let played = alone(
        [0.0; 3],
        json!([{ "type": "waypoints", "speed": 2, "repeat": true, "face_travel": true, "points": points }]),
    );
    for (time_s, x) in [(0.5, 1.0), (1.25, 2.0), (2.0, 1.0), (3.0, 1.0), (3.75, 2.0)] {
        assert_near(played.position("it", time_s), [x, 0.0, 0.0], 1e-6);
    }
    assert_near(played.rotation("it", 1.0), [0.0, ROOT_HALF, 0.0, ROOT_HALF], 1e-6);
}

#[test]
fn a_round_that_takes_no_time_does_not_hang() {
    let played = alone([1.0; 3], json!([{ "type": "waypoints", "repeat": true, "points": [{}] }]));
    assert_eq!(played.position("it", 5.0), [1.0; 3]);
}

#[test]
fn an_orbit_is_a_circle_faced_along() {
    let played = alone([1.0, 1.0, 2.0], json!([{ "type": "orbit", "center": [1, 0, 0], "rate_deg_s": [0, 90, 0] }]));
    assert_near(played.rotation("it", 0.0), [0.0, ROOT_HALF, 0.0, ROOT_HALF], 1e-6);
    assert_near(played.position("it", 1.0), [3.0, 1.0, 0.0], 1e-5);
    assert_near(played.rotation("it", 1.0), [0.0, 1.0, 0.0, 0.0], 1e-6);
    assert_near(played.position("it", 4.0), [1.0, 1.0, 2.0], 1e-5);
}

#[test]
fn spin_pulse_and_a_path_work_together() {
    let behaviours = json!([
        { "type": "spin", "rate_deg_s": [60, 0, 0] },
        { "type": "pulse", "amplitude": 0.5, "period_s": 4 },
        { "type": "waypoints", "points": [{ "position": [0, 4, 0] }] },
    ]);
    let played = alone([0.0; 3], behaviours);
    assert_near(played.rotation("it", 1.0), [0.5, 0.0, 0.0, (PI / 6.0).cos()], 1e-6);
    assert_near(played.position("it", 1.0), [0.0, 1.0, 0.0], 1e-6);
    assert_eq!([1.0, 3.0].map(|time_s| played.at("it", time_s).scale), [[1.5; 3], [0.5; 3]]);
}

#[test]
fn a_follower_keeps_to_its_speed_then_stops_at_its_distance_facing_its_target() {
    let follower =
        json!({ "name": "it", "behaviours": [{ "type": "follow", "target": "goal", "distance": 1, "speed": 2 }] });
    let played = play(&json!({ "duration_s": 6, "objects": [follower, { "name": "goal", "position": [-5, 3, 0] }] }));
    assert_near(played.position("it", 1.0), [-2.0, 0.0, 0.0], 1e-4);
    assert_near(played.position("it", 6.0), [-4.0, 0.0, 0.0], 1e-3);
    assert_near(played.rotation("it", 6.0), [0.0, -ROOT_HALF, 0.0, ROOT_HALF], 1e-3);
}

#[test]
fn a_force_and_a_torque_obey_newton_while_they_last() {
    let push = json!([{ "type": "force", "force": [4, 0, 0], "torque": [0, 0.1, 0], "start_s": 1, "end_s": 2 }]);
    let cube = with(cuboid("it", [1.0; 3], [0.0; 3]), json!({ "mass": 2, "behaviours": push }));
    let played = play(&json!({ "duration_s": 3.1, "gravity": 0, "objects": [cube] }));
    assert_near([1.0, 2.0, 3.0].map(|time_s| played.position("it", time_s)[0]), [0.0, 1.0, 3.0], 0.003);
    // A cube's moment of inertia is m a² / 6, so it gains 0.3 rad/s.
    assert_near([played.planar("it", 3.0)[2]], [-0.45], 0.002);
}

#[test]
fn a_carried_object_keeps_its_place_in_the_carrier_and_leaves_with_its_velocity() {
    let behaviours = json!([
        { "type": "spin", "rate_deg_s": [0, 90, 0] },
        { "type": "carry", "object": "load", "release_s": 1 },
    ]);
    let tag = json!({ "name": "tag", "position": [0, 11, 2], "carried_by": "load" });
    let objects =
        json!([{ "name": "crane", "behaviours": behaviours }, cuboid("load", [0.2; 3], [0.0, 10.0, 2.0]), tag]);
    let played = play(&json!({ "duration_s": 2.1, "objects": objects }));
    assert_near(played.position("load", 1.0), [2.0, 10.0, 0.0], 0.02);
    assert_near(played.position("load", 2.0), [2.0, 10.0 - GRAVITY / 2.0, -PI], 0.04);
    assert_near(played.position("tag", 2.0), [2.0, 11.0 - GRAVITY / 2.0, -PI], 0.04);
}

#[test]
fn a_carried_object_collides_and_weighs_as_part_of_its_carrier() {
    let push = json!([{ "type": "force", "force": [4, 0, 0] }]);
    let carrier = with(cuboid("carrier", [0.2; 3], [0.0; 3]), json!({ "behaviours": push }));
    let load = with(cuboid("load", [0.2; 3], [1.0, 0.0, 0.0]), json!({ "mass": 3, "carried_by": "carrier" }));
    let objects = json!([carrier, load, fixed("wall", [1.0; 3], [2.6, 0.0, 0.0])]);
    let played = play(&json!({ "duration_s": 3, "gravity": 0, "objects": objects }));
    assert_near([1.0, 3.0].map(|time_s| played.position("carrier", time_s)[0]), [0.5, 1.0], 0.005);
}

fn scattered(name: &str, seed: u64, before: &[Value]) -> Played {
    let group = json!({ "count": 30, "region": { "min": [0, 0, -1], "max": [4, 0, 1] }, "spacing": 0.3 });
    let objects = [before, &[json!({ "name": name, "position": [10, 1, 0], "group": group })]].concat();
    play(&json!({ "seed": seed, "duration_s": 0.02, "objects": objects }))
}

#[test]
fn a_group_is_scattered_in_its_region_at_its_spacing() {
    let played = scattered("puck", 1, &[]);
    let places: Vec<_> = played.frames[0].iter().map(|own| own.position).collect();
    assert_eq!((places.len(), &*played.header.objects[29].name), (30, "puck_29"));
    for (index, [x, y, z]) in places.iter().enumerate() {
        assert!((10.0..=14.0).contains(x) && *y == 1.0 && z.abs() <= 1.0);
        assert!(places[..index].iter().all(|other| (other[0] - x).hypot(other[2] - z) >= 0.3));
    }
    assert_ne!(played.frames, scattered("puck", 2, &[]).frames);
}

#[test]
fn adding_an_object_does_not_disturb_the_others_random_streams() {
    let extra = json!({ "name": "extra", "group": { "count": 3, "region": { "min": [0, 0, 0], "max": [1, 1, 1] } } });
    assert_eq!(scattered("puck", 1, &[]).frames[0], scattered("puck", 1, &[extra]).frames[0][3..]);
}

#[test]
fn every_frame_names_the_same_pose() {
    // 1 m right, 2 m up, 3 m forward, turned 90° to the right, and stretched upward.
    for (frame, position, rotation_deg, scale) in [
        ("stream", [1, 2, 3], [0, 90, 0], [1, 2, 1]),
        ("ros", [3, -1, 2], [0, 0, -90], [1, 1, 2]),
        ("ned", [3, 1, -2], [0, 0, 90], [1, 1, 2]),
        ("gltf", [1, 2, -3], [0, -90, 0], [1, 2, 1]),
        ("blender", [1, 3, 2], [0, 0, -90], [1, 1, 2]),
    ] {
        let object = json!({ "name": "it", "position": position, "rotation_deg": rotation_deg, "scale": scale });
        let played = play(&json!({ "frame": frame, "duration_s": 0.02, "objects": [object] }));
        let expected = [1.0, 2.0, 3.0, 0.0, ROOT_HALF, 0.0, ROOT_HALF, 1.0, 2.0, 1.0];
        assert_near(played.frames[0][0].channels().map(f64::from), expected, 1e-7);
    }
}
