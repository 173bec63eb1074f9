//! A scenario's `vary`, as the scenario that a run stores shows it.

use std::collections::BTreeSet;

use posetape::Source;
use posetape::scenario::Scenario;
use posetape::simulation::Simulation;
use serde_json::{Value, json};

use crate::played::{Played, assert_near, cuboid, robot_world, scenario, with};

fn world(vary: Value) -> Value {
    let devices = json!([
        { "name": "drive", "type": "differential", "width": 0.2, "model": "rolling" },
        { "name": "front", "type": "distance", "noise": { "deviation": 0.01 } },
    ]);
    let can = |name, x| cuboid(name, [0.1; 3], [x, 0.0, 0.05]);
    let dust = json!({ "name": "dust", "group": { "count": 1, "region": { "min": [0, 0, 0], "max": [1, 1, 1] } } });
    let others = [can("can_a", 0.3), can("can_b", 0.6), dust];
    with(robot_world(0.5, devices, &[("drive left:f=1 right:f=1", 0.0)], &others), json!({ "vary": vary }))
}

fn simulation(world: &Value, seed: u64, changes: &[(&str, &str)]) -> Simulation {
    let mut scenario = scenario(world);
    scenario.set(changes.iter().copied()).unwrap();
    scenario.set_seed(seed);
    Simulation::new(&scenario).unwrap()
}

fn drawn(world: &Value, seed: u64, changes: &[(&str, &str)]) -> Value {
    serde_json::from_str(&simulation(world, seed, changes).header().provenance.as_ref().unwrap().scenario_json())
        .unwrap()
}

#[test]
fn each_law_has_its_distribution() {
    let world = world(json!({
        "ground.friction": { "min": 0.2, "max": 0.8 },
        "objects.can_a.position": { "deviation": [0.1, 0.2, 0] },
        "objects.can_a.elasticity": { "deviation": 0.1 },
        "objects.robot.devices.drive.wheel_radius": { "deviation": 0.001 },
        "objects.dust.group.count": { "min": 1, "max": 3 },
        "objects.can_b.color": { "choices": ["red", "blue"] },
    }));
    let all: Vec<_> = (0..300).map(|seed| drawn(&world, seed, &[])).collect();
    let moments = |pointer| {
        let values: Vec<_> = all.iter().map(|own| own.pointer(pointer).unwrap().as_f64().unwrap()).collect();
        let mean = values.iter().sum::<f64>() / 300.0;
        [mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 300.0).sqrt()]
    };
    assert_near(moments("/ground/friction"), [0.5, 0.6 / 12.0_f64.sqrt()], 0.03);
    assert_near(moments("/objects/1/position/0"), [0.3, 0.1], 0.017);
    assert_near(moments("/objects/1/position/1"), [0.0, 0.2], 0.035);
    assert_near(moments("/objects/1/position/2"), [0.05, 0.0], 1e-12);
    assert_near(moments("/objects/0/devices/0/wheel_radius"), [0.03, 0.001], 0.0002);
    // Half of the draws are below 0, which is the least that the field takes.
    assert_near([moments("/objects/1/elasticity")[0]], [0.1 / std::f64::consts::TAU.sqrt()], 0.01);
    let seen = |pointer| all.iter().map(|own| own.pointer(pointer).unwrap().to_string()).collect::<BTreeSet<_>>();
    assert!(seen("/objects/3/group/count").iter().eq(["1", "2", "3"]));
    assert!(seen("/objects/2/color").iter().eq(["\"blue\"", "\"red\""]));
}

#[test]
fn a_star_draws_for_each_item_that_has_the_rest_of_the_path() {
    let vary = json!({
        "objects.*.mass": { "min": 2, "max": 3 },
        "objects.robot.mass": { "choices": [7] },
        "objects.*.devices.*.motors.traction": { "min": 4, "max": 5 },
        "objects.*.group.count": { "choices": [2] },
    });
    let objects = &drawn(&world(vary), 1, &[])["objects"];
    let [robot, one, other] = [0, 1, 2].map(|index| objects[index]["mass"].as_f64().unwrap());
    assert!(robot == 7.0 && one != other && [one, other].iter().all(|mass| (2.0..3.0).contains(mass)));
    assert!(objects[0]["devices"][0]["motors"]["traction"].as_f64() > Some(4.0));
    assert_eq!((&objects[2]["group"], &objects[3]["group"]["count"]), (&Value::Null, &json!(2)));
}

#[test]
fn setting_a_drawn_value_by_hand_changes_nothing_and_leaves_the_other_draws() {
    let world = world(
        json!({ "objects.can_*.position[0]": { "deviation": 0.02 }, "ground.friction": { "min": 0.2, "max": 0.8 } }),
    );
    let stored = drawn(&world, 5, &[]);
    let values = ["/objects/1/position/0", "/objects/2/position/0", "/ground/friction"]
        .map(|own| stored.pointer(own).unwrap().to_string());
    let paths = ["objects.1.position.0", "objects.can_b.position[0]", "ground.friction"];
    let by_hand: Vec<_> = paths.into_iter().zip(values.iter().map(String::as_str)).collect();
    let digests = |seed, changes: &[(&str, &str)]| {
        let mut simulation = simulation(&world, seed, changes);
        Played::of(&mut simulation);
        simulation.digests()
    };
    for changes in [&by_hand[..1], &by_hand, &[&by_hand[..], &[("vary", "null")]].concat()] {
        assert_eq!(digests(5, changes), digests(5, &[]));
    }
    assert_ne!(digests(5, &[("vary", "null")]), digests(5, &[]));
    assert_eq!(drawn(&world, 6, &by_hand[2..])["ground"], stored["ground"]);
    assert_ne!(drawn(&world, 6, &[])["ground"], stored["ground"]);
}

#[test]
fn a_wrong_variation_is_refused_with_its_path() {
    let range = || json!({ "min": 1, "max": 2 });
    for (path, variation, words) in [
        ("ground.frictoin", range(), "vary: ground.frictoin: unknown field"),
        ("objects.can.mass", range(), "unknown item \"can\""),
        ("objects.box*.mass", range(), "no item matches \"box*\""),
        ("objects.*.mas", range(), "unknown field \"mas\""),
        ("objects.+.mass", range(), "only what is in the scenario"),
        ("gravity.x", range(), "unknown field \"x\""),
        ("objects.can_a.spin_deg_s[2]", range(), "spin_deg_s is not in the scenario"),
        ("seed", range(), "cannot vary"),
        ("", range(), "expected a path"),
        ("objects.can_a.color", range(), "it is not a number"),
        ("gravity", json!({ "min": 1 }), "give min and max, or"),
        ("gravity", json!({ "mni": 1 }), "unknown field \"mni\""),
        ("gravity", json!({ "min": 2, "max": 1 }), "min is above max"),
        ("gravity", json!({ "deviation": [1, 2] }), "deviation: expected a number"),
        ("gravity", json!({ "deviation": -1 }), "negative"),
        ("gravity", json!({ "choices": [] }), "length is 0"),
        ("gravity", json!({ "choices": [1, "much"] }), "choices[1]: expected a number"),
        ("ground.friction", json!({ "min": -1, "max": 1 }), "min: -1 is out of range"),
        ("objects.robot.devices.drive.motors.max_force", json!({ "deviation": 1 }), "no value to deviate from"),
        ("objects.1.position.0", range(), "vary the same value"),
    ] {
        let text = world(json!({ path: variation, "objects.can_a.position": range() })).to_string();
        let error = Scenario::parse(text.as_bytes(), "test").unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
    let mut whole = scenario(&world(json!({ "objects.can_a.position": range() })));
    assert!(whole.set([("objects.can_a.position.0", "1")]).unwrap_err().message().contains("draws all of it"));
}

#[test]
fn a_scenario_stores_no_field_that_it_does_not_use() {
    let stored = Simulation::new(&Scenario::built_in("eurobot").unwrap()).unwrap().header().provenance.clone().unwrap();
    for field in [
        "vary",
        "model",
        "wheel_radius",
        "casters",
        "stall_force",
        "latency_s",
        "on",
        "break_force",
        "team",
        "precise_rolling",
    ] {
        assert!(!stored.scenario_json().contains(&format!("\"{field}\"")), "{field}");
    }
}
