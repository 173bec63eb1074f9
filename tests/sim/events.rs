//! A scenario's events, as the Markers stream of its file.

use posetape::formats::ReadOptions;
use posetape::session::Session;
use serde_json::json;

use crate::played::{cuboid, fixed};
use crate::support::Folder;

fn markers(folder: &Folder, name: &str) -> Vec<(f64, String)> {
    Session::open(folder.path(name), &ReadOptions::default(), &[]).unwrap().markers().unwrap()
}

#[test]
fn a_time_a_zone_and_a_contact_mark_when_a_falling_ball_says_they_should() {
    let (folder, cube) = (Folder::new(), json!({ "type": "box", "size": [1, 1, 1] }));
    let mut scenario = json!({
        "duration_s": 2,
        "objects": [
            { "name": "Ball", "position": [0, 5.1, 0], "shapes": [{ "type": "sphere", "radius": 0.1 }] },
            { "name": "Gate", "position": [0, 2.6, 0], "shapes": [{ "type": "box", "size": [1, 1, 1], "detection_only": true }] },
            { "name": "Block", "position": [0, -0.5, 0], "motion": "fixed", "shapes": [cube] },
        ],
        "events": [
            { "type": "at", "time_s": 0, "every_s": 1.5, "marker": "tick" },
            { "type": "enter", "zone": "Gate", "marker": "{object} in" },
            { "type": "contact", "object": "Ball", "marker": "on {object}" },
        ],
    });
    folder.write("fall.json", scenario.to_string());
    let digest = folder.ok(&["simulate", "fall.json", "-o", "fall.ptape"]);
    let fall_s = |metres: f64| (2.0 * metres / 9.81).sqrt();
    let expected = [(0.0, "tick"), (fall_s(2.0), "Ball in"), (fall_s(5.0), "on Block"), (1.5, "tick")];
    let found = markers(&folder, "fall.ptape");
    assert_eq!(found.len(), expected.len(), "{found:?}");
    assert!(
        found.iter().zip(expected).all(|(found, (time_s, text))| found.1 == text && (found.0 - time_s).abs() < 0.02)
    );
    folder.ok(&["verify", "fall.ptape"]);
    assert_eq!(folder.ok(&["simulate", "fall.json", "--set", "events=[]"]), digest);

    scenario["events"] =
        json!([{ "type": "contact", "object": "Gate", "objects": { "name": "Block" }, "marker": "m" }]);
    folder.write("fall.json", scenario.to_string());
    folder.refuses(&["simulate", "fall.json"], &["events[0]", "never collide"]);
}

#[test]
fn a_prop_that_starts_on_a_desk_has_made_no_contact() {
    let folder = Folder::new();
    let objects = [
        fixed("desk", [1.0, 0.1, 1.0], [0.0, -0.05, 0.0]),
        cuboid("resting", [0.1; 3], [0.0, 0.05, 0.0]),
        cuboid("dropped", [0.1; 3], [0.3, 0.06, 0.0]),
    ];
    let events = json!([{ "type": "contact", "object": "desk", "marker": "{object}" }]);
    folder.write("desk.json", json!({ "duration_s": 1, "objects": objects, "events": events }).to_string());
    folder.ok(&["simulate", "desk.json", "-o", "desk.ptape"]);
    assert_eq!(markers(&folder, "desk.ptape").into_iter().map(|(_, text)| text).collect::<Vec<_>>(), ["dropped"]);
}

#[test]
fn the_participant_reaches_its_target_once_in_each_trial() {
    let folder = Folder::new();
    for seed in ["0", "1", "2"] {
        folder.ok(&["simulate", "participant", "--seed", seed, "-o", "p.ptape", "--force"]);
        let texts: Vec<_> = markers(&folder, "p.ptape").into_iter().map(|(_, text)| text).collect();
        assert_eq!(texts, ["trial_start", "reach_HandR", "trial_end"].repeat(3));
    }
    folder.ok(&["convert", "p.ptape", "{n}.csv", "--stream", "Transforms", "--between", "trial_start,trial_end"]);
    assert_eq!(folder.json(&["info", "3.csv", "--json"])["frames"], 451);
}
