//! Wheels, tracks and legs against closed forms, and the scripts that steer them.

use serde_json::{Value, json};

use crate::played::{GRAVITY, Played, assert_near, cuboid, fixed, play, play_built_in, reals, robot_world, with};

fn devices(drive: Value, motors: &Value) -> Value {
    json!([with(drive, json!({ "name": "drive", "motors": motors })), { "name": "odometry", "type": "odometry" }])
}

fn differential() -> Value {
    json!({ "type": "differential", "width": 0.2 })
}

fn omni(wheels: u32) -> Value {
    json!({ "type": "omni", "radius": 0.1, "wheels": wheels })
}

fn tracks() -> Value {
    json!({ "type": "tracks", "width": 0.2, "length": 0.3 })
}

fn both_models() -> [Value; 2] {
    [json!({}), json!({ "max_force": 30 })]
}

fn driven(drive: Value, motors: &Value, command: &str, others: &[Value]) -> Played {
    play(&robot_world(3.1, devices(drive, motors), &[(command, 0.0)], others))
}

fn odometry(played: &Played, time_s: f64) -> [f64; 3] {
    reals(played.reading("odometry", time_s), ["x", "y", "theta"])
}

fn wall() -> [Value; 1] {
    [fixed("wall", [0.02, 20.0, 0.3], [0.66, 0.0, 0.15])]
}

#[test]
fn differential_wheels_drive_an_arc_that_odometry_follows() {
    for motors in both_models() {
        let played = driven(differential(), &motors, "drive left:f=0.15 right:f=0.25", &[]);
        // 0.2 m/s and 0.5 rad/s: a circle of 0.4 m to the left.
        assert_near(played.planar("robot", 3.0), [0.4 * 1.5_f64.sin(), 0.4 * (1.0 - 1.5_f64.cos()), 1.5], 0.02);
        assert_near(odometry(&played, 3.0), played.planar("robot", 3.0), 0.002);
    }
}

#[test]
fn a_robot_turns_about_its_axle_wherever_its_mass_is() {
    for motors in both_models() {
        let drive = with(differential(), json!({ "position": [-0.1, 0, 0] }));
        let played = driven(drive, &motors, "drive left:f=-0.05 right:f=0.05", &[]);
        assert_near(played.planar("robot", 3.0), [0.1 * 1.5_f64.cos() - 0.1, 0.1 * 1.5_f64.sin(), 1.5], 0.005);
        assert_near(odometry(&played, 3.0), [0.0, 0.0, 1.5], 0.005);
    }
}

#[test]
fn speed_acceleration_and_force_are_limited() {
    let distance =
        |motors: Value| driven(differential(), &motors, "drive left:f=9 right:f=9", &[]).planar("robot", 1.0)[0];
    assert_near([distance(json!({ "max_speed": 0.4 }))], [0.4], 1e-4);
    assert_near([distance(json!({ "max_acceleration": 0.5 }))], [0.25], 0.002);
    // Two wheels of 2 N on 10 kg.
    assert_near([distance(json!({ "max_force": 2 }))], [0.2], 0.002);
    assert_near([distance(json!({ "max_force": 99, "traction": 0.05 }))], [0.05 * GRAVITY / 2.0], 0.002);
}

#[test]
fn a_robot_can_crawl_below_the_speed_at_which_bodies_sleep() {
    for motors in both_models() {
        let played = driven(differential(), &motors, "drive left:f=0.002 right:f=0.002", &[]);
        assert_near(played.planar("robot", 3.0), [0.006, 0.0, 0.0], 1e-5);
    }
}

#[test]
fn against_a_wall_weak_wheels_stall_and_strong_ones_slip_so_that_odometry_drifts() {
    for (motors, counted) in [(json!({}), 0.5), (json!({ "max_force": 20 }), 0.5), (json!({ "max_force": 200 }), 1.5)] {
        let played = driven(differential(), &motors, "drive left:f=0.5 right:f=0.5", &wall());
        assert_near(played.planar("robot", 3.0), [0.5, 0.0, 0.0], 0.002);
        assert_near(odometry(&played, 3.0), [counted, 0.0, 0.0], 0.005);
    }
}

#[test]
fn no_robot_passes_through_a_thin_wall_at_any_speed() {
    for motors in [json!({ "max_speed": 20 }), json!({ "max_speed": 20, "max_force": 1e5, "traction": 10 })] {
        for speed in [2.0, 7.0, 20.0] {
            let straight = format!("drive left:f={speed} right:f={speed}");
            let aslant = format!("drive vx:f={speed} vy:f=0.5");
            for (drive, command) in [(differential(), &straight), (tracks(), &straight), (omni(4), &aslant)] {
                let track = driven(drive, &motors, command, &wall()).track("robot");
                assert!(track.iter().all(|own| own.position[2] < 0.505), "{motors} {command}");
            }
        }
    }
}

#[test]
fn a_robot_pushes_what_its_motors_can_and_no_more() {
    // The two wheels give 20 N; the floor holds back 14.7 N or 29.4 N.
    for (mass, moves) in [(3, true), (6, false)] {
        let load = with(cuboid("load", [0.3, 0.3, 0.1], [0.301, 0.0, 0.05]), json!({ "mass": mass }));
        let played = driven(differential(), &json!({ "max_force": 10 }), "drive left:f=0.1 right:f=0.1", &[load]);
        assert_near(
            [played.planar("robot", 3.0)[0] - played.planar("robot", 2.0)[0]],
            [if moves { 0.1 } else { 0.0 }],
            0.002,
        );
    }
}

#[test]
fn a_standing_robot_does_not_creep_under_a_steady_push() {
    let mut world = robot_world(3.0, devices(differential(), &json!({ "max_force": 40 })), &[], &[]);
    world["objects"][0]["behaviours"] = json!([{ "type": "force", "force": [30, 30, 0] }]);
    assert_near(play(&world).planar("robot", 3.0), [0.0; 3], 2e-4);
}

#[test]
fn wheels_roll_on_a_floor_that_is_an_object() {
    let floor = fixed("floor", [5.0, 5.0, 0.1], [0.0, 0.0, -0.05]);
    assert_near(
        driven(differential(), &json!({}), "drive left:f=0.3 right:f=0.3", &[floor]).planar("robot", 3.0),
        [0.9, 0.0, 0.0],
        1e-4,
    );
}

#[test]
fn tracks_turn_slower_than_wheels_because_they_skid() {
    for motors in [json!({}), json!({ "max_force": 200 })] {
        let played = driven(tracks(), &motors, "drive left:f=-0.1 right:f=0.1", &[]);
        // Wheels would turn at 1 rad/s; the ratio is 1 + (length / 2 width)².
        assert_near(played.planar("robot", 3.0), [0.0, 0.0, 3.0 / 1.5625], 0.01);
    }
}

#[test]
fn omnidirectional_wheels_go_sideways_and_turn_at_once() {
    for (motors, wheels) in both_models().into_iter().zip([4, 3]) {
        let sideways = driven(omni(wheels), &motors, "drive vx:f=-0.1 vy:f=0.2", &[]);
        assert_near(sideways.planar("robot", 3.0), [-0.3, 0.6, 0.0], 0.01);
        let turning = driven(omni(wheels), &motors, "drive vy:f=0.2 omega:f=0.5", &[]);
        assert_near(turning.planar("robot", 3.0), [0.4 * (1.5_f64.cos() - 1.0), 0.4 * 1.5_f64.sin(), 1.5], 0.01);
        assert_near(odometry(&turning, 3.0), turning.planar("robot", 3.0), 0.003);
    }
}

#[test]
fn legs_walk_at_their_speed_by_friction_and_get_nowhere_on_ice() {
    let on = |friction| play_built_in("legs", &[("ground.friction", friction), ("objects.tile.group.count", "0")]);
    let played = on("1");
    let [before, after] = [2.0, 6.0].map(|time_s| played.planar("hexapod", time_s));
    assert_near([(after[0] - before[0]) / 4.0, after[1], after[2]], [0.15, 0.0, 0.0], 0.03);
    assert_near([played.position("hexapod", 6.0)[1]], [0.14], 0.005);
    assert!(played.planar("hexapod", 12.0)[2] > 1.0);
    assert_near([on("0").planar("hexapod", 6.0)[0]], [0.0], 0.03);
}

#[test]
fn a_leg_joint_can_be_set_by_itself() {
    let step = r#"[{ "type": "send", "packet": "legs hip2:f=0.6 knee2:f=-0.9" }]"#;
    let played = play_built_in("legs", &[("objects.hexapod.script.steps", step), ("duration_s", "1")]);
    assert_near(reals(played.reading("legs", 1.0), ["hip2", "knee2", "hip3"]), [0.6, -0.9, 0.0], 0.01);
    // The thigh stands at acos 0.8 from the vertical, so the knee ends up this far ahead of the hip.
    let ahead = played.planar("hexapod_legs_shin2", 1.0)[0] - played.planar("hexapod", 1.0)[0];
    assert_near([ahead], [0.08 * (0.8_f64.acos() + 0.6).sin()], 0.002);
}

#[test]
fn a_script_brings_every_kind_of_drive_to_its_goal() {
    for drive in [differential(), tracks(), omni(3)] {
        let mut world = robot_world(9.0, devices(drive, &json!({})), &[], &[]);
        world["objects"][0]["position"] = json!([1, 1, 0]);
        world["objects"][0]["rotation_deg"] = json!([0, 0, 90]);
        let steps = json!([{ "type": "go_to", "position": [2, 0, 0] }, { "type": "face", "position": [3, 1, 0] }]);
        world["objects"][0]["script"] = json!({ "steps": steps });
        assert_near(play(&world).planar("robot", 9.0), [2.0, 0.0, std::f64::consts::FRAC_PI_4], 0.03);
    }
}
