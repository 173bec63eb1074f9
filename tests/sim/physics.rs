//! Motion against closed forms.

use serde_json::{Value, json};

use crate::played::{GRAVITY, Played, assert_near, cuboid, fixed, play, with};

/// The default settings, and the coarser ones of the built-in scenarios and the benchmark.
fn with_each_solver(duration_s: f64, objects: Value, check: impl Fn(&Played)) {
    for name in ["scenarios/calibration", "scenarios/pile", "scenarios/eurobot", "benches/table"] {
        let text = std::fs::read(crate::support::project(&format!("{name}.json"))).unwrap();
        let solver = serde_json::from_slice::<Value>(&text).unwrap().get("solver").cloned().unwrap_or(json!({}));
        println!("solver {solver}");
        check(&play(
            &json!({ "duration_s": duration_s, "rate_hz": 240, "solver": solver, "ground": {}, "objects": objects }),
        ));
    }
}

fn ball(height: f64) -> Value {
    json!({ "name": "ball", "position": [0, height, 0], "shapes": [{ "type": "sphere", "radius": 0.1 }] })
}

#[test]
fn a_thrown_ball_follows_a_parabola() {
    with_each_solver(1.1, json!([with(ball(10.0), json!({ "velocity": [1, 2, 3] }))]), |played| {
        assert_near(played.position("ball", 1.0), [1.0, 12.0 - GRAVITY / 2.0, 3.0], 0.011);
    });
}

#[test]
fn each_bounce_keeps_the_square_of_the_elasticity_of_its_height() {
    with_each_solver(2.0, json!([with(ball(1.1), json!({ "elasticity": 0.8 }))]), |played| {
        let heights: Vec<_> = played.track("ball").iter().map(|own| f64::from(own.position[1]) - 0.1).collect();
        let peaks: Vec<_> = heights.array_windows().filter(|[a, b, c]| a < b && b >= c).map(|[_, b, _]| *b).collect();
        assert_near([peaks[0], peaks[1]], [0.64, 0.64 * 0.64], 0.02);
    });
}

#[test]
fn a_block_slides_its_speed_squared_over_twice_its_deceleration() {
    let block =
        with(cuboid("block", [0.2, 0.1, 0.2], [0.0, 0.05, 0.0]), json!({ "velocity": [3, 0, 0], "friction": 0.3 }));
    with_each_solver(2.0, json!([block]), |played| {
        assert_near(played.position("block", 2.0), [9.0 / (2.0 * 0.3 * GRAVITY), 0.05, 0.0], 0.01);
    });
}

#[test]
fn a_sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed() {
    with_each_solver(2.1, json!([with(ball(0.1), json!({ "velocity": [0, 0, 2.1] }))]), |played| {
        assert_near([played.position("ball", 2.0)[2] - played.position("ball", 1.0)[2]], [1.5], 0.01);
    });
}

#[test]
fn a_block_holds_on_a_slope_below_its_friction_angle_and_slides_above_it() {
    for (degrees, slides) in [(24.0_f64, false), (35.0, true)] {
        let ((sine, cosine), tilt) = (degrees.to_radians().sin_cos(), json!({ "rotation_deg": [0, 0, degrees] }));
        let slope = with(fixed("slope", [8.0, 0.2, 1.0], [0.0, 5.0, 0.0]), tilt.clone());
        let block = with(cuboid("block", [0.3, 0.1, 0.3], [-0.15 * sine, 5.0 + 0.15 * cosine, 0.0]), tilt);
        with_each_solver(1.1, json!([slope, block]), |played| {
            let slid = (played.position("block", 0.0)[0] - played.position("block", 1.0)[0]) / cosine;
            assert_near([slid], [if slides { GRAVITY * (sine - 0.5 * cosine) / 2.0 } else { 0.0 }], 0.01);
        });
    }
}

#[test]
fn an_elastic_collision_keeps_momentum_and_energy() {
    let light = with(ball(0.0), json!({ "velocity": [2, 0, 0], "elasticity": 1 }));
    let heavy = with(ball(0.0), json!({ "name": "heavy", "position": [1, 0, 0], "mass": 3 }));
    let played = play(&json!({ "duration_s": 2.1, "gravity": 0, "objects": [light, heavy] }));
    let speed = |name| played.position(name, 2.0)[0] - played.position(name, 1.0)[0];
    assert_near([speed("ball"), speed("heavy")], [-1.0, 1.0], 0.01);
}

#[test]
fn a_slow_body_keeps_coasting_and_a_damped_one_stops_where_it_should() {
    let slow = with(ball(0.0), json!({ "velocity": [0.03, 0, 0] }));
    let damped = with(ball(5.0), json!({ "name": "damped", "velocity": [2, 0, 0], "damping": 4 }));
    let played = play(&json!({ "duration_s": 5.1, "gravity": 0, "objects": [slow, damped] }));
    assert_near([played.position("ball", 5.0)[0], played.position("damped", 5.0)[0]], [0.15, 0.5], 0.01);
}

#[test]
fn every_shape_rests_on_its_base() {
    let table = json!([
        { "type": "box", "size": [1, 0.1, 1], "position": [0, 0.45, 0] },
        { "type": "cylinder", "radius": 0.3, "height": 0.9, "position": [0, -0.05, 0] },
    ]);
    let lying = json!([{ "type": "cylinder", "radius": 0.2, "height": 1, "rotation_deg": [90, 0, 0] }]);
    for (shapes, height) in [
        (json!([{ "type": "sphere", "radius": 0.3 }]), 0.3),
        (json!([{ "type": "box", "size": [0.5, 0.2, 0.7] }]), 0.1),
        (json!([{ "type": "cylinder", "radius": 0.3, "height": 0.4 }]), 0.2),
        (json!([{ "type": "cone", "radius": 0.3, "height": 0.5 }]), 0.25),
        (lying, 0.2),
        (table, 0.5),
    ] {
        let objects = json!([{ "name": "it", "position": [0, 0.6, 0], "shapes": shapes }]);
        with_each_solver(1.5, objects, |played| assert_near([played.position("it", 1.5)[1]], [height], 0.001));
    }
}

#[test]
fn a_tower_of_eight_sinks_less_than_three_millimetres() {
    let group = json!({ "group": { "count": 8, "layers": 8, "spacing": 0.2 } });
    with_each_solver(2.0, json!([with(cuboid("cube", [0.2; 3], [0.0, 0.1, 0.0]), group)]), |played| {
        assert_near(played.position("cube_07", 2.0), [0.0, 1.5, 0.0], 0.003);
    });
}

#[test]
fn a_prescribed_body_pushes_a_dynamic_one_and_is_not_slowed() {
    let path = json!([{ "type": "waypoints", "speed": 0.5, "points": [{ "position": [2, 0.11, 0] }] }]);
    let pusher = with(cuboid("pusher", [0.2; 3], [0.0, 0.11, 0.0]), json!({ "behaviours": path }));
    let heavy = with(cuboid("heavy", [0.2; 3], [0.5, 0.1, 0.0]), json!({ "mass": 500 }));
    with_each_solver(3.1, json!([pusher, heavy]), |played| {
        assert_near(played.position("pusher", 3.0), [1.5, 0.11, 0.0], 1e-6);
        assert_near(played.position("heavy", 3.0), [1.7, 0.1, 0.0], 0.01);
    });
}

#[test]
fn a_detection_only_shape_stops_nothing() {
    let zone = json!({ "name": "zone", "position": [0, 1, 0], "shapes": [{ "type": "sphere", "radius": 0.5, "detection_only": true }] });
    with_each_solver(2.0, json!([zone, ball(2.0)]), |played| {
        assert_near(played.position("ball", 2.0), [0.0, 0.1, 0.0], 0.001)
    });
}

#[test]
fn a_fast_ball_does_not_pass_through_a_thin_wall() {
    let objects =
        json!([with(ball(1.0), json!({ "velocity": [39, 0, 0] })), fixed("wall", [0.01, 4.0, 4.0], [2.03, 2.0, 0.0])]);
    with_each_solver(0.5, objects, |played| assert!(played.position("ball", 0.5)[0] < 2.0));
}
