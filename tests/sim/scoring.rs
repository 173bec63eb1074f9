//! The `stack` rule, teams, and each rule's share.

use posetape::MessageKind;
use posetape::scenario::Scenario;
use posetape::simulation::Simulation;
use serde_json::{Value, json};

use crate::played::{cuboid, play, robot_world, with};

/// Two cans and a plank across them, at a level counted from 0.
fn tier(name: &str, x: f64, level: u32) -> Vec<Value> {
    let floor = 0.12 * f64::from(level);
    let can = |side: &str, y: f64| {
        let shapes = json!([{ "type": "cylinder", "radius": 0.035, "height": 0.1 }]);
        json!({ "name": format!("{name}{side}"), "kind": "can", "mass": 0.1, "position": [x, y, floor + 0.05], "shapes": shapes })
    };
    let plank = with(cuboid(name, [0.1, 0.4, 0.02], [x, 0.0, floor + 0.11]), json!({ "kind": "plank", "mass": 0.2 }));
    vec![can("l", 0.1), can("r", -0.1), plank]
}

fn world(mut others: Vec<Value>, rule: Value) -> Value {
    others.push(json!({ "name": "zone", "position": [1, 0, 0], "shapes": [{ "type": "box", "size": [0.5, 0.5, 2], "detection_only": true }] }));
    let mut world = robot_world(1.0, json!([{ "name": "carried", "type": "carried" }]), &[], &others);
    let usual = json!({ "robot": "robot", "type": "stack", "objects": { "kind": "plank" }, "on": { "kind": "can" },
        "supports": 2, "zone": "zone", "points": 4, "levels": [1, 2, 4] });
    world["scoring"] = json!([with(usual, rule)]);
    world
}

fn score(others: Vec<Value>, rule: Value) -> f64 {
    play(&world(others, rule)).score("robot")
}

#[test]
fn a_stack_scores_each_level_in_its_zone() {
    let tower = |x, levels: u32| (0..levels).rev().flat_map(|level| tier(&format!("t{level}"), x, level)).collect();
    for (levels, expected) in [(1, 4.0), (2, 12.0), (3, 28.0), (4, 44.0)] {
        assert_eq!(score(tower(1.0, levels), json!({})), expected);
    }
    assert_eq!(score(tower(2.0, 2), json!({})), 0.0);
    assert_eq!(score(tower(2.0, 2), json!({ "zone": null })), 12.0);
}

#[test]
fn nothing_scores_on_lying_cans_on_an_unsound_level_or_while_it_is_carried() {
    let mut lying = tier("low", 1.0, 0);
    lying[..2].iter_mut().for_each(|can| (can["rotation_deg"], can["position"][2]) = (json!([90, 0, 0]), json!(0.035)));
    lying[2]["position"][2] = json!(0.08);
    assert_eq!([json!({}), json!({ "max_tilt_deg": 90 })].map(|rule| score(lying.clone(), rule)), [0.0, 4.0]);

    let mut unsound = [tier("low", 1.0, 0), tier("high", 1.0, 1)].concat();
    unsound[0]["kind"] = "brick".into();
    assert_eq!([2, 1].map(|supports| score(unsound.clone(), json!({ "supports": supports }))), [0.0, 12.0]);

    let mut held = tier("low", 1.0, 0);
    held[0]["carried_by"] = "robot".into();
    assert_eq!(score(held, json!({})), 0.0);
}

#[test]
fn things_of_one_kind_stack_on_each_other() {
    let cubes =
        (0..4).map(|level| cuboid(&format!("cube{level}"), [0.1; 3], [1.0, 0.0, 0.05 + 0.1 * f64::from(level)]));
    let rule = json!({ "objects": { "name": "cube*" }, "on": { "name": "cube*" }, "supports": 1 });
    assert_eq!(score(cubes.collect(), rule), 28.0);
}

fn teams() -> Value {
    let robot = |name: &str, team: &str, x: f64| json!({ "name": name, "team": team, "position": [x, 0, 0], "devices": [{ "name": "carried", "type": "carried" }] });
    let ball = json!({ "name": "ball", "shapes": [{ "type": "sphere", "radius": 1, "detection_only": true }] });
    json!({ "duration_s": 0.2, "objects": [robot("big", "blue", 0.5), robot("small", "blue", 2.0), robot("foe", "red", 3.0), ball], "scoring": [
        { "team": "blue", "type": "distance", "from": [0, 0, 0], "points": 2 },
        { "team": "blue", "name": "home", "type": "in_zone", "zone": "ball", "objects": { "name": "big" }, "points": 10 },
        { "robot": "small", "name": "home", "type": "distance", "from": [0, 0, 0], "points": -0.5 },
        { "robot": "foe", "type": "carried", "points": -1 },
    ] })
}

#[test]
fn a_team_shares_one_score_and_a_run_ends_with_each_rules_share() {
    let played = play(&teams());
    assert_eq!(["big", "small", "foe"].map(|robot| played.score(robot)), [14.0, 14.0, 0.0]);
    let shares = played.messages.iter().filter(|own| own.kind == MessageKind::Debug).map(|own| own.packet.to_string());
    assert_eq!(
        shares.collect::<Vec<_>>(),
        [
            "share robot:s=big rule:s=distance_0 points:f=5",
            "share robot:s=big rule:s=home points:f=9",
            "share robot:s=small rule:s=distance_0 points:f=5",
            "share robot:s=small rule:s=home points:f=9",
            "share robot:s=foe rule:s=carried_3 points:f=0",
        ]
    );
}

#[test]
fn a_rule_needs_one_robot_or_one_team_that_exists() {
    for (path, value, words) in [
        ("scoring.0.team", "bleu", "scoring[0].team: unknown team \"bleu\""),
        ("scoring.0.robot", "big", "scoring[0].robot: give either"),
        ("scoring.0.team", "null", "scoring[0].robot: give either"),
        ("objects.ball.team", "blue", "objects[3].team: only an object with devices"),
    ] {
        let mut scenario = Scenario::parse(teams().to_string().as_bytes(), "test").unwrap();
        let error = scenario.set([(path, value)]).and_then(|()| Simulation::new(&scenario)).err().unwrap();
        assert!(error.message().contains(words), "{error}");
    }
}
