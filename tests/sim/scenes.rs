//! Small scenes that once went wrong in silence, each with its right result or its warning.

use posetape::scenario::Scenario;
use posetape::simulation::Simulation;
use serde_json::json;

use crate::played::{Played, assert_near, fixed, play, play_built_in, scenario};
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
fn motors_without_a_force_limit_warn_of_what_they_pinch() {
    assert_warns_once(&scene("pinch-default-motors", &[]), &["presses can 4 mm into wall", "max_force"]);
    assert_eq!(scene("pinch-default-motors", &[("objects.r.devices.drive.motors.max_force", "20")]).warnings, [""; 0]);
}

#[test]
fn the_built_in_robots_give_no_warning() {
    for name in ["eurobot", "tracks", "omni", "sorter"] {
        assert_eq!(play_built_in(name, &[("duration_s", "12"), ("rate_hz", "1")]).warnings, [""; 0], "{name}");
    }
}

#[test]
fn with_precise_rolling_a_can_rolls_straight() {
    for speed in [0.5, 2.0, 3.0] {
        let (velocity, spin) = (format!("[{speed}, 0, 0]"), format!("[0, {}, 0]", (speed / 0.0365_f64).to_degrees()));
        let changes =
            [("solver.precise_rolling", "true"), ("objects.c.velocity", &velocity), ("objects.c.spin_deg_s", &spin)];
        let [ahead, aside, _] = scene("rolling-can", &changes).planar("c", 10.0);
        assert!(ahead > 9.8 * speed && aside.abs() < 0.01 * ahead, "{speed}: {ahead} {aside}");
    }
}
