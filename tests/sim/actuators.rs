//! The gripper, the conveyor and the arm.

use serde_json::{Value, json};

use crate::played::{assert_near, cuboid, fixed, play, reals, robot_world, with};

fn drive() -> Value {
    json!({ "name": "drive", "type": "differential", "width": 0.2, "motors": { "max_force": 40 } })
}

fn block(name: &str, position: [f64; 3]) -> Value {
    with(cuboid(name, [0.05; 3], position), json!({ "kind": "block", "color": "red", "mass": 0.1 }))
}

fn gripper(changes: Value) -> Value {
    let zone = json!({ "type": "box", "size": [0.1, 0.3, 0.1] });
    let gripper =
        json!({ "name": "gripper", "type": "gripper", "position": [0.2, 0, 0.05], "zone": zone, "lift": 0.02 });
    json!([drive(), with(gripper, changes), { "name": "carried", "type": "carried" }])
}

#[test]
fn a_gripper_takes_the_nearest_object_carries_it_and_puts_it_down() {
    let script = [
        ("gripper close:b=1", 0.0),
        ("drive left:f=-0.2 right:f=-0.2", 2.0),
        ("drive left:f=0 right:f=0", 0.5),
        ("gripper close:b=0", 0.0),
    ];
    let others = [block("far", [0.2, 0.1, 0.025]), block("near", [0.2, 0.0, 0.025])];
    let played = play(&robot_world(3.5, gripper(json!({})), &script, &others));
    assert_near(played.position("near", 1.0), [0.0, 0.045, 0.0], 0.005);
    assert_eq!(
        played.reading("carried", 1.0).to_string(),
        "carried count:i=1 names:s=near kinds:s=block colors:s=red mass:f=0.1"
    );
    assert_near(played.position("near", 3.5), [0.0, 0.025, -0.2], 0.002);
    assert_eq!(played.reading("carried", 3.5).real("count"), Some(0.0));
    assert_near(played.planar("far", 3.5), [0.2, 0.1, 0.0], 1e-4);
}

#[test]
fn a_gripper_keeps_to_its_limits() {
    let others = [block("one", [0.2, 0.0, 0.025]), with(block("two", [0.2, 0.1, 0.025]), json!({ "color": "blue" }))];
    for (changes, names) in [
        (json!({ "capacity": 2 }), "one,two"),
        (json!({ "only": { "color": "blue" } }), "two"),
        (json!({ "max_mass": 0.09 }), ""),
    ] {
        let played = play(&robot_world(0.2, gripper(changes), &[("gripper close:b=1", 0.0)], &others));
        assert_eq!(played.reading("carried", 0.2).text("names"), Some(names));
    }
}

#[test]
fn what_rested_on_a_taken_object_falls() {
    let script = [("idle", 2.0), ("gripper close:b=1", 0.0), ("drive left:f=-1 right:f=-1", 0.0)];
    let others =
        [block("low", [0.2, 0.0, 0.025]), with(block("top", [0.2, 0.0, 0.075]), json!({ "mass": 2, "friction": 0 }))];
    let played = play(&robot_world(3.0, gripper(json!({ "lift": 0 })), &script, &others));
    assert!(played.position("top", 3.0)[1] < 0.04);
}

fn conveyor(capacity: u32, script: &[(&str, f64)]) -> crate::played::Played {
    let belt = json!({
        "name": "belt", "type": "conveyor", "position": [0, 0, 0.25], "size": [1, 0.2, 0.02], "capacity": capacity,
        "store": [0, 0.3, 0.1], "outlet": [0, -0.5, 0], "eject_velocity": [0, -1, 0], "rate_hz": 60,
    });
    let others = [block("first", [0.0, 0.0, 0.285]), block("second", [-0.2, 0.0, 0.285])];
    play(&robot_world(7.0, json!([drive(), belt]), script, &others))
}

#[test]
fn a_belt_moves_even_a_sleeping_object_at_its_speed_either_way() {
    let played = conveyor(0, &[("idle", 2.0), ("belt speed:f=0.2", 1.5), ("belt speed:f=-0.1", 0.0)]);
    let speed = |time_s| 2.0 * (played.planar("first", time_s + 0.5)[0] - played.planar("first", time_s)[0]);
    assert_near([1.0, 2.5, 4.0].map(speed), [0.0, 0.2, -0.1], 0.002);
}

#[test]
fn a_conveyor_stacks_what_reaches_its_end_and_ejects_the_top_one_first() {
    let played = conveyor(2, &[("belt speed:f=0.4", 3.0), ("belt eject:b=1", 0.0)]);
    assert_near(played.position("first", 2.9), [-0.3, 0.35, 0.0], 0.002);
    assert_near(played.position("second", 2.9), [-0.3, 0.4, 0.0], 0.002);
    assert_eq!([2.9, 3.1, 3.6].map(|time_s| reals(played.reading("belt", time_s), ["count"])[0]), [2.0, 1.0, 0.0]);
    assert_near(played.position("second", 3.1), [0.6, 0.25 - 0.049, 0.0], 0.003);
}

#[test]
fn a_full_conveyor_drops_the_rest_off_its_end() {
    let [_, height, ahead] = conveyor(1, &[("belt speed:f=0.4", 0.0)]).position("second", 7.0);
    assert!(height < 0.03 && ahead > 0.5, "{height} {ahead}");
}

fn arm(changes: Value) -> Value {
    let arm = json!({ "name": "arm", "type": "arm", "joint": "slide", "position": [0.05, 0, 0.03], "size": [0.1, 0.1, 0.03], "max": 0.3 });
    json!([drive(), with(with(arm, json!({ "max_speed": 0.2, "rate_hz": 60 })), changes)])
}

#[test]
fn an_arm_pushes_a_block_while_the_robot_stands_still() {
    let played =
        play(&robot_world(3.0, arm(json!({})), &[("arm position:f=9", 0.0)], &[block("block", [0.25, 0.0, 0.025])]));
    assert_near([1.0, 3.0].map(|time_s| reals(played.reading("arm", time_s), ["position"])[0]), [0.2, 0.3], 0.006);
    assert_near([played.planar("block", 3.0)[0]], [0.475], 0.002);
    assert_near(played.planar("robot", 3.0), [0.0; 3], 0.001);
}

#[test]
fn an_arm_stalls_against_a_wall() {
    let played = play(&robot_world(
        3.0,
        arm(json!({})),
        &[("arm position:f=0.3", 0.0)],
        &[fixed("wall", [0.1, 1.0, 0.2], [0.3, 0.0, 0.1])],
    ));
    assert_near(reals(played.reading("arm", 3.0), ["position"]), [0.1], 0.003);
}

#[test]
fn an_arm_swings_to_the_left_for_a_positive_angle() {
    let devices = arm(json!({ "joint": "swing", "max": 1.5, "max_speed": 2 }));
    let played = play(&robot_world(1.5, devices, &[("arm position:f=1.2", 0.0)], &[]));
    assert_near(played.planar("robot_arm", 1.5), [0.05, 0.0, 1.2], 0.005);
    assert_near(reals(played.reading("arm", 1.5), ["position"]), [1.2], 0.005);
}
