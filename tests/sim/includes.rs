//! Parts that a scenario places many times.

use serde_json::{Value, json};

use crate::played::{assert_near, play_file, with};
use crate::support::{Folder, project};

fn world(include: Value) -> Value {
    json!({ "frame": "ros", "duration_s": 2, "ground": {}, "objects": [], "include": [include] })
}

#[test]
fn a_part_is_placed_at_each_pose_and_mirrored_for_the_other_team() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("parts")).unwrap();
    folder.write("parts/wedge.obj", std::fs::read(project("fuzz/seeds/wedge.obj")).unwrap());
    // The ramp falls to the right, so its image must fall to the left.
    let ramp = json!([{ "type": "mesh", "file": "wedge.obj", "rotation_deg": [0, 0, 90], "position": [0.2, 0, 0] }]);
    let objects = json!([
        { "name": "ramp", "motion": "fixed", "shapes": ramp },
        { "name": "ball", "color": "blue", "position": [0.3, 0.8, 0.4], "velocity": [0.1, 0, 0], "shapes": [{ "type": "sphere", "radius": 0.05 }] },
        { "name": "flag", "position": [0.3, 0.8, 1], "carried_by": "post" },
        { "name": "post" },
    ]);
    folder.write("parts/slide.json", json!({ "objects": objects }).to_string());
    let at = json!([{ "position": [0, 3, 0] }, { "position": [10, 3, 0], "rotation_deg": [0, 0, 90] }]);
    for (axis, image) in
        [("y", (|[x, y, z]| [-2.0 - x, y, z]) as fn([f64; 3]) -> [f64; 3]), ("x", |[x, y, z]| [x, y, 2.0 - z])]
    {
        let mirror = json!({ "axis": axis, "at": 1, "replace": { "blue": "yellow" } });
        let (at, name) = (if axis == "y" { at.clone() } else { json!([{ "position": [3, 3, 0] }]) }, "blue");
        let played =
            play_file(&folder, &world(json!({ "file": "parts/slide.json", "name": name, "at": at, "mirror": mirror })));
        if axis == "y" {
            assert_near(played.position("blue_1_ball", 0.0), [-3.3, 0.4, 9.2], 1e-5);
            assert_near(played.position("yellow_1_flag", 2.0), [1.3, 1.0, 9.2], 1e-5);
        }
        assert!(played.position("blue_0_ball", 1.5)[0] > -3.0, "it rolls off the ramp");
        assert_near(played.position("yellow_0_ball", 1.5), image(played.position("blue_0_ball", 1.5)), 0.01);
        let ball = played.stored_objects().into_iter().find(|own| own["name"] == "yellow_0_ball");
        assert_eq!(ball.unwrap()["color"], "yellow");
    }
}

#[test]
fn a_bad_include_is_refused_with_its_file_and_field() {
    let (folder, part) = (Folder::new(), json!({ "objects": [{ "name": "it" }] }));
    let many = json!([{ "file": "leaf.json", "at": vec![json!({}); 6000] }]);
    folder.write("leaf.json", part.to_string());
    folder.write("world.json", world(json!({ "file": "part.json", "at": [{}, {}] })).to_string());
    for (change, words) in [
        (json!({ "frame": "ned" }), &["include[0].file: part.json: frame", "differs"][..]),
        (json!({ "objects": [{ "name": "it", "mas": 1 }] }), &["part.json: objects[0].mas"]),
        (json!({ "events": [{ "type": "at", "time_s": 1, "marker": "m" }] }), &["part.json: events", "cannot have"]),
        (json!({ "include": [{ "file": "part.json" }] }), &["limit of 8"]),
        (json!({ "include": [{ "file": "none.json" }] }), &["none.json", "does not exist"]),
        (json!({ "include": many }), &["include[0].at", "limit of 10000"]),
    ] {
        folder.write("part.json", with(part.clone(), change).to_string());
        folder.refuses(&["simulate", "world.json"], words);
    }
}
