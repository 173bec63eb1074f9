//! Small scenes that once went wrong in silence, each with its right result or its warning.

use posetape::scenario::Scenario;
use posetape::simulation::Simulation;
use serde_json::json;

use crate::played::{GRAVITY, Played, assert_near, fixed, play, play_built_in, reals, scenario};
use crate::support::project;

pub fn scene(name: &str, changes: &[(&str, &str)]) -> Played {
    let mut scenario = Scenario::open(project(&format!("tests/sim/scenes/{name}.json"))).unwrap();
    scenario.set(changes.iter().copied()).unwrap();
    Played::of(&mut Simulation::new(&scenario).unwrap())
}

#[track_caller]
fn assert_warns_once(played: &Played, words: &[&str]) {
    let is_right = matches!(&played.warnings[..], [only] if words.iter().all(|word| only.contains(word)));
    assert!(is_right, "{:?}", played.warnings);
}

#[test]
fn one_robots_floor_is_still_a_wall_to_another() {
    let played = scene("robot-on-a-shelf", &[]);
    assert_near(played.planar("rover", 4.0), [0.8, 0.0, 0.0], 0.001);
    assert_eq!(played.position("idle", 4.0), played.position("idle", 0.0));
    assert_eq!(played.warnings, [""; 0]);
}

#[test]
fn planar_robots_on_too_many_floors_are_refused() {
    let storey = |level: u32| {
        let (shapes, height) = (json!([{ "type": "sphere", "radius": 0.1 }]), f64::from(level));
        let devices = json!([{ "name": "drive", "type": "differential", "width": 0.2 }]);
        let robot = json!({ "name": format!("r{level}"), "position": [0, height + 0.2, 0], "shapes": shapes, "devices": devices });
        [fixed(&format!("floor{level}"), [1.0, 0.2, 1.0], [0.0, height, 0.0]), robot]
    };
    let build =
        |levels| Simulation::new(&scenario(&json!({ "objects": (0..levels).flat_map(storey).collect::<Vec<_>>() })));
    assert!(build(31).is_ok());
    assert!(build(32).err().unwrap().message().contains("limit of 31"));
}

#[test]
fn a_ball_bounces_off_a_thin_plate_on_a_robot() {
    for speed in [3.0, 10.0, 30.0] {
        let velocity = format!("[{speed}, 0, 0]");
        let dead = scene("ball-through-robot-plate", &[("objects.ball.velocity", &velocity), ("rate_hz", "240")]);
        assert!(dead.track("ball").iter().all(|ball| ball.position[2] < 0.294), "{speed}");
        let lively = scene(
            "ball-through-robot-plate",
            &[("objects.ball.velocity", &velocity), ("objects.ball.elasticity", "0.8")],
        );
        let back = (lively.planar("ball", 0.15)[0] - lively.planar("ball", 0.2)[0]) / 0.05;
        assert_near([back / speed], [0.8], 0.01);
    }
}

#[test]
fn a_fast_ball_does_not_pass_through_a_loose_or_a_prescribed_plate() {
    for motion in ["dynamic", "prescribed"] {
        for start in [0.0, 0.02, 0.04, 0.06] {
            let plate = json!({ "name": "plate", "motion": motion, "position": [0, 0, 0.5], "shapes": [{ "type": "box", "size": [1, 1, 0.003] }] });
            let ball = json!({ "name": "ball", "mass": 0.003, "position": [0, 0, start], "velocity": [0, 0, 20], "shapes": [{ "type": "sphere", "radius": 0.011 }] });
            let played = play(&json!({ "gravity": 0, "duration_s": 0.1, "objects": [plate, ball] }));
            assert!(played.position("ball", 0.1)[2] < played.position("plate", 0.1)[2], "{motion} {start}");
        }
    }
}

#[test]
fn the_planar_model_warns_once_of_a_ramp_a_step_and_an_edge() {
    assert_warns_once(&scene("ramp", &[]), &["robot r", "ramp stops it", "\"rolling\""]);
    assert_warns_once(&scene("step", &[]), &["mat stops it", "\"rolling\""]);
    assert_warns_once(&scene("drives-off-stage", &[]), &["on air", "\"rolling\""]);
}

#[test]
fn motors_without_a_force_limit_push_as_hard_as_their_wheels_grip() {
    let bumper = ("objects.r.devices.+", r#"{ "name": "bumper", "type": "contact" }"#);
    let played = scene("pinch-default-motors", &[("rate_hz", "240"), bumper]);
    for (robot, can) in played.track("r").iter().zip(played.track("can")) {
        assert!(can.position[2] + 0.0365 < 0.602 && robot.position[2] + 0.1 < can.position[2] - 0.0345);
    }
    assert_near(played.planar("r", 4.0), [0.427, 0.0, 0.0], 0.005);
    assert_near(reals(played.reading("bumper", 3.0), ["force"]), [10.0 * GRAVITY], 2.0);
    assert_eq!(played.warnings, [""; 0]);
}

#[test]
fn a_can_that_lies_on_a_table_stays_there_even_awake() {
    for turn in ["[90, 0, 0]", "[90, 0, 37]"] {
        let changes =
            [("duration_s", "100"), ("rate_hz", "1"), ("solver.sleep_speed", "0"), ("objects.can.rotation_deg", turn)];
        let played = scene("can-rolls-away", &changes);
        assert_near(played.position("can", 100.0), played.position("can", 0.0), 0.0005);
    }
}

#[test]
fn a_stack_that_is_gripped_at_two_levels_keeps_its_shape_and_lifts_whole() {
    let lift = [r#"{ "type": "wait", "wait_s": 1 }"#, r#"{ "type": "send", "packet": "lift position:f=0.1" }"#];
    for name in ["grip-two-levels", "grip-sandwich"] {
        let played = scene(name, &lift.map(|step| ("objects.bot.script.steps.+", step)));
        for frame in &played.frames {
            let moved = |object: usize| {
                [0, 1, 2].map(|axis| f64::from(frame[object].position[axis] - played.frames[0][object].position[axis]))
            };
            assert_near(moved(0), [0.0; 3], 0.001);
            (2..frame.len()).for_each(|object| assert_near(moved(object), moved(1), 0.001));
        }
        assert_near([played.position("plank0", 4.0)[1]], [0.2165], 0.002);
    }
}

#[test]
fn the_built_in_robots_give_no_warning() {
    for name in ["eurobot", "tracks", "omni", "sorter"] {
        assert_eq!(play_built_in(name, &[("duration_s", "12"), ("rate_hz", "1")]).warnings, [""; 0], "{name}");
    }
}

#[test]
fn a_can_rolls_straight_on_the_ground_and_on_a_vast_box() {
    let floor = fixed("floor", [70.0, 20.0, 0.04], [0.0, 0.0, -0.02]).to_string();
    for setting in [&[][..], &[("solver.precise_rolling", "true")], &[("ground", "null"), ("objects.+", &floor)]] {
        for speed in [0.5, 2.0, 3.0] {
            let (velocity, spin) =
                (format!("[{speed}, 0, 0]"), format!("[0, {}, 0]", (speed / 0.0365_f64).to_degrees()));
            let changes = [setting, &[("objects.c.velocity", &velocity), ("objects.c.spin_deg_s", &spin)]].concat();
            let [ahead, aside, _] = scene("rolling-can", &changes).planar("c", 10.0);
            assert!(ahead > 9.8 * speed && aside.abs() < 0.01 * ahead, "{setting:?} {speed}: {ahead} {aside}");
        }
    }
}

const ROLLING: (&str, &str) = ("objects.r.devices.drive.model", "rolling");
const CLEARANCE: (&str, &str) = ("objects.r.shapes.0.position", "[0, 0, 0.17]");

#[test]
fn a_rolling_robot_climbs_a_ramp_and_a_step() {
    let played = scene("ramp", &[ROLLING, CLEARANCE]);
    let on_ramp = played.track("r").into_iter().find(|own| own.position[2] > 0.55).unwrap();
    assert_near(
        [on_ramp.position[1].into()],
        [(f64::from(on_ramp.position[2]) - 0.3) * 15.0_f64.to_radians().tan()],
        0.002,
    );
    assert_eq!(played.warnings, [""; 0]);
    let played = scene("step", &[ROLLING, CLEARANCE]);
    assert_near([played.position("r", 2.0)[1], played.position("r", 4.0)[1]], [0.002, 0.0], 1e-4);
    assert_near(played.planar("r", 4.0), [1.18, 0.0, 0.0], 0.02);
}

#[test]
fn three_millimetres_to_spare_are_enough_to_pass_over_a_step() {
    let played = scene("step", &[ROLLING, ("objects.r.shapes.0.position.2", "0.155")]);
    assert_near(played.planar("r", 4.0), [1.18, 0.0, 0.0], 0.02);
}

#[test]
fn a_rolling_robot_drops_off_a_stage() {
    let played = scene(
        "drives-off-stage",
        &[ROLLING, ("objects.r.shapes.0", r#"{ "type": "box", "size": [0.3, 0.3, 0.1], "position": [0, 0, 0.09] }"#)],
    );
    assert_near([played.position("r", 0.5)[1], played.position("r", 4.0)[1]], [0.055, 0.0], 0.001);
}

#[test]
fn a_rolling_robot_spins_its_wheels_on_ice() {
    let played = scene("ice-floor", &[ROLLING]);
    assert_near(played.planar("r", 1.0), [0.0; 3], 1e-4);
    assert_near(reals(played.reading("odo", 1.0), ["x"]), [1.0], 1e-4);
}

#[test]
fn a_plank_rises_with_the_cans_that_a_lift_holds() {
    let lift = r#"{ "name": "lift", "type": "arm", "joint": "slide", "position": [0.09, 0, 0.05], "rotation_deg": [0, -90, 0],
        "size": [0.02, 0.02, 0.02], "max": 0.2, "max_speed": 0.2, "max_force": 50 }"#;
    let played = scene(
        "lift-through-plank",
        &[
            ("objects.r.devices.+", lift),
            ("objects.r.devices.g.on", "lift"),
            ("objects.r.devices.g.position", "[0, 0, -0.05]"),
            ("objects.r.devices.g.lift", "0"),
            ("objects.r.script.steps.1.wait_s", "0.1"),
            ("objects.r.script.steps.+", r#"{ "type": "send", "packet": "lift position:f=0.13" }"#),
        ],
    );
    assert_near(played.position("a", 3.0), [0.1, 0.1845, 0.15], 0.001);
    assert_near(played.position("plank", 3.0), [0.0, 0.2465, 0.15], 0.001);
}

#[test]
fn a_stack_rule_tells_a_plank_on_one_can_from_a_plank_on_two() {
    let rule = r#"{ "robot": "r", "type": "stack", "zone": "Z", "objects": { "kind": "plank" }, "on": { "kind": "can" }, "supports": 2, "points": 4 }"#;
    assert_eq!(scene("score-one-can", &[("scoring.0", rule)]).score("r"), 0.0);
    let second = r#"{ "name": "other", "kind": "can", "mass": 0.05, "position": [0.1, 0, 0.0545], "shapes": [{ "type": "cylinder", "radius": 0.0365, "height": 0.109 }] }"#;
    let changes = [("scoring.0", rule), ("objects.+", second), ("objects.can.position.0", "-0.1")];
    assert_eq!(scene("score-one-can", &changes).score("r"), 4.0);
}
