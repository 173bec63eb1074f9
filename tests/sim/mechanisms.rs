//! Devices on links, suction cups, and objects that links carry.

use posetape::scenario::Scenario;
use posetape::simulation::Simulation;
use serde_json::{Value, json};

use crate::played::{GRAVITY, assert_near, cuboid, fixed, play, reals, robot_world, with};

/// It slides straight up from 0.2 m ahead, so its forward is the robot's up and its up the robot's back.
fn lift() -> Value {
    json!({ "name": "lift", "type": "arm", "joint": "slide", "position": [0.2, 0, 0.12], "rotation_deg": [0, -90, 0],
        "size": [0.02, 0.02, 0.02], "max": 0.5, "max_speed": 0.2, "max_force": 100 })
}

fn cup(more: Value) -> Value {
    let zone = json!({ "type": "sphere", "radius": 0.03 });
    with(json!({ "name": "cup", "type": "gripper", "on": "lift", "zone": zone, "max_mass": 5, "rate_hz": 60 }), more)
}

fn block(mass: f64) -> Value {
    with(cuboid("block", [0.06, 0.06, 0.1], [0.2, 0.0, 0.05]), json!({ "mass": mass }))
}

const RAISE: [(&str, f64); 2] = [("cup close:b=1", 0.1), ("lift position:f=0.3", 0.0)];

#[test]
fn a_gripper_on_a_lift_raises_its_load_which_still_counts_as_the_robots() {
    // Declared before its arm.
    let devices = json!([cup(json!({})), lift(), { "name": "carried", "type": "carried" }]);
    let mut world = robot_world(2.0, devices, &RAISE, &[block(1.0)]);
    world["scoring"] = json!([{ "robot": "robot", "type": "carried", "points": 3 }]);
    let played = play(&world);
    // The motor gives 5 mm at 100 N.
    assert_near(played.position("block", 2.0), [0.0, 0.35 - 1.2 * GRAVITY * 5e-5, 0.2], 5e-4);
    assert_eq!((played.reading("carried", 2.0).text("names"), played.score("robot")), (Some("block"), 3.0));
}

#[test]
fn a_suction_cup_holds_up_to_its_break_force() {
    for (mass, is_held) in [(0.8, true), (1.1, false)] {
        let played = play(&robot_world(
            2.0,
            json!([lift(), cup(json!({ "break_force": 10 }))]),
            &[("cup close:b=1", 0.1), ("lift position:f=0.3", 0.0)],
            &[block(mass)],
        ));
        assert_near([played.position("block", 2.0)[1]], [if is_held { 0.35 } else { 0.05 }], 0.002);
        assert_eq!(reals(played.reading("cup", 2.0), ["count"]), [f64::from(is_held)]);
    }
}

#[test]
fn a_held_object_is_stopped_by_a_shelf_which_tears_it_off_a_suction_cup() {
    let shelf = fixed("shelf", [0.06, 0.1, 0.02], [0.245, 0.0, 0.21]);
    for (more, height) in [(json!({}), 0.15), (json!({ "break_force": 10 }), 0.05)] {
        let mut world = robot_world(2.5, json!([lift(), cup(more)]), &RAISE, &[block(0.2), shelf.clone()]);
        world["objects"][0]["motion"] = "fixed".into();
        assert_near([play(&world).position("block", 2.5)[1]], [height], 0.003);
    }
}

#[test]
fn a_chain_of_arms_puts_its_tip_where_its_angles_say() {
    let arm = |name, more| {
        with(
            json!({ "name": name, "type": "arm", "joint": "swing", "size": [0.3, 0.02, 0.02], "min": -2, "max": 2, "max_speed": 2 }),
            more,
        )
    };
    // Both start inside the robot's body, and pass through it.
    let devices = json!([
        arm("shoulder", json!({ "position": [-0.2, 0, 0.15] })),
        arm("elbow", json!({ "on": "shoulder", "position": [0.3, 0, 0] })),
        { "name": "tip", "type": "distance", "on": "elbow", "position": [0.3, 0, 0] },
    ]);
    let pen = json!({ "name": "pen", "position": [0.4, 0, 0.15], "carried_by": "robot_elbow" });
    let wall = fixed("wall", [0.2, 9.0, 1.0], [1.1, 0.0, 0.5]);
    let played = play(&robot_world(
        2.0,
        devices,
        &[("shoulder position:f=1", 0.0), ("elbow position:f=-0.5", 0.0)],
        &[pen, wall],
    ));
    let (x, y) = (0.3 * (1.0_f64.cos() + 0.5_f64.cos()) - 0.2, 0.3 * (1.0_f64.sin() + 0.5_f64.sin()));
    assert_near(played.planar("pen", 2.0), [x, y, 0.5], 0.003);
    assert_near(reals(played.reading("tip", 2.0), ["distance"]), [(1.0 - x) / 0.5_f64.cos()], 0.005);
}

#[test]
fn a_wrong_mount_or_motor_is_refused_with_its_place() {
    let drive = |more| with(json!({ "name": "drive", "type": "differential", "width": 0.2 }), more);
    for (devices, words) in [
        (json!([lift(), cup(json!({ "on": "lfit" }))]), "devices[1].on: unknown arm \"lfit\""),
        (json!([with(lift(), json!({ "on": "lift" }))]), "devices[0].on: the arm would be mounted on itself"),
        (
            json!([
                cup(json!({})),
                with(lift(), json!({ "on": "b" })),
                with(lift(), json!({ "name": "b", "on": "lift" }))
            ]),
            "devices[1].on",
        ),
        (json!([lift(), drive(json!({ "on": "lift" }))]), "devices[1].on: wheels"),
        (json!([drive(json!({ "motors": { "stall_force": 3 } }))]), "devices[0].motors: give both"),
        (json!([drive(json!({ "model": "roling" }))]), "devices[0].model: unknown value"),
        (json!([drive(json!({ "latency_s": -1 }))]), "devices[0].latency_s: -1 is out of range"),
    ] {
        let text = robot_world(1.0, devices, &[], &[]).to_string();
        let error = Scenario::parse(text.as_bytes(), "test").and_then(|own| Simulation::new(&own)).err().unwrap();
        assert!(error.message().contains(words), "{error}");
    }
}
