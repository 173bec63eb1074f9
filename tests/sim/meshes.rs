//! Shapes from STL and OBJ files.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::played::{Played, assert_near, fixed, play_file, reals, with};
use crate::support::{Folder, project};

fn seed(name: &str) -> String {
    std::fs::read_to_string(project(&format!("fuzz/seeds/{name}"))).unwrap()
}

/// A room without a ceiling, whose floor is at 0.5 and whose walls are 1 high.
const BASIN: &str = "v -1 -1 .5\nv 1 -1 .5\nv 1 1 .5\nv -1 1 .5\nv -1 -1 1.5\nv 1 -1 1.5\nv 1 1 1.5\nv -1 1 1.5
f 1 2 3 4\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n";

fn mesh(name: &str, file: &str, more: Value) -> Value {
    with(json!({ "name": name, "shapes": [{ "type": "mesh", "file": file }] }), more)
}

fn world(objects: &[Value]) -> Value {
    json!({ "frame": "ros", "duration_s": 2, "ground": {}, "objects": objects })
}

#[test]
fn a_fixed_mesh_is_exact_and_a_moving_one_is_its_hull() {
    let folder = Folder::new();
    folder.write("basin.obj", BASIN);
    let ball = json!({ "name": "ball", "position": [0, 0, 2], "shapes": [{ "type": "sphere", "radius": 0.1 }] });
    for (motion, height) in [("fixed", 0.6), ("prescribed", 1.6)] {
        let played =
            play_file(&folder, &world(&[mesh("basin", "basin.obj", json!({ "motion": motion })), ball.clone()]));
        assert_near(played.position("ball", 2.0), [0.0, height, 0.0], 0.001);
    }
}

#[test]
fn a_fast_hull_stops_at_a_mesh_wall_and_a_robot_drives_on_a_mesh_floor() {
    let folder = Folder::new();
    folder.write("basin.obj", BASIN);
    folder.write("corner.stl", seed("corner.stl"));
    let basin = mesh("basin", "basin.obj", json!({ "motion": "fixed" }));
    let shapes = json!([{ "type": "mesh", "file": "corner.stl", "scale": 0.001 }]);
    let shot = json!({ "name": "shot", "position": [0, 0, 0.8], "velocity": [40, 0, 0], "shapes": shapes });
    assert!(play_file(&folder, &world(&[basin.clone(), shot])).track("shot").iter().all(|at| at.position[2] < 1.0));
    for model in ["planar", "rolling"] {
        let robot = json!({
            "name": "robot", "position": [-0.5, 0.1, 0.5], "shapes": [{ "type": "box", "size": [0.2, 0.2, 0.1], "position": [0, 0, 0.06] }],
            "devices": [{ "name": "drive", "type": "differential", "width": 0.2, "model": model }],
            "script": { "steps": [{ "type": "send", "packet": "drive left:f=0.5 right:f=0.5" }] },
        });
        let played = play_file(&folder, &world(&[basin.clone(), robot]));
        let [_, _, start] = played.position("robot", 0.5);
        assert_near(played.position("robot", 1.5), [-0.1, 0.5, start + 0.5], 0.001);
    }
}

#[test]
fn text_and_binary_stl_give_one_digest_and_the_recording_needs_neither() {
    let (folder, text) = (Folder::new(), seed("corner.stl"));
    let numbers = text.lines().filter_map(|line| line.strip_prefix("vertex ")).flat_map(|line| line.split(' '));
    let corners: Vec<u8> = numbers.flat_map(|number| number.parse::<f32>().unwrap().to_le_bytes()).collect();
    let mut binary = [format!("{:<79}\n", "solid as many exporters start").as_bytes(), &4_u32.to_le_bytes()].concat();
    binary.extend(corners.chunks(36).flat_map(|triangle| [&[0; 12], triangle, &[0; 2]].concat()));
    let two_solids = text.replacen("endfacet\n", "endfacet\nendsolid a\nsolid\n", 1).to_uppercase();
    let shapes = json!([{ "type": "mesh", "file": "it.STL", "scale": 0.001 }]);
    let object = json!({ "name": "it", "position": [0, 0, 0.3], "rotation_deg": [10, 5, 0], "shapes": shapes });
    folder.write("world.json", world(&[object]).to_string());
    let digests = [text.into_bytes(), binary, two_solids.into_bytes()].map(|content| {
        folder.write("it.STL", content);
        folder.ok(&["simulate", "world.json", "-o", "run.ptape", "--force"])
    });
    assert!(digests.iter().all(|digest| *digest == digests[0]), "{digests:?}");
    std::fs::remove_file(folder.path("it.STL")).unwrap();
    assert!(folder.ok(&["verify", "run.ptape"]).contains("the same bits"));
    let played = Played::of(&mut posetape::tape::Reader::open(folder.path("run.ptape")).unwrap());
    assert_near([played.position("it", 2.0)[1]], [0.0], 0.0005);
}

#[test]
fn a_ray_and_a_camera_see_the_slope_of_a_wedge() {
    let folder = Folder::new();
    folder.write("wedge.obj", seed("wedge.obj"));
    let devices = json!([
        { "name": "range", "type": "distance", "range": 5 },
        { "name": "eye", "type": "camera", "width": 1, "height": 1, "color": false },
    ]);
    let watcher = with(fixed("watcher", [0.1; 3], [-1.0, 0.2, 0.1]), json!({ "devices": devices }));
    for motion in ["fixed", "prescribed"] {
        let played =
            play_file(&folder, &world(&[watcher.clone(), mesh("wedge", "wedge.obj", json!({ "motion": motion }))]));
        assert_near(reals(played.reading("range", 1.0), ["distance"]), [1.4], 1e-3);
        assert_eq!(played.reading("eye", 1.0).get("depth"), Some(&1400_u16.to_le_bytes().to_vec().into()));
    }
}

#[test]
fn a_finely_meshed_ball_rests_at_its_radius() {
    const STEPS: usize = 200;
    let (folder, nodes) = (Folder::new(), || (0..STEPS * STEPS).map(|index| (index / STEPS, index % STEPS)));
    let vertices = nodes().map(|(ring, side)| {
        let [down, around] = [ring, 2 * side].map(|own| (PI * own as f64 / STEPS as f64).sin_cos());
        format!("v {:.6} {:.6} {:.6}\n", 0.1 * down.0 * around.0, 0.1 * down.1, 0.1 * down.0 * around.1)
    });
    let faces = (1..STEPS * (STEPS - 1)).map(|first| format!("f {first} {} {}\n", first + 1, first + STEPS));
    folder.write("ball.obj", vertices.chain(faces).collect::<String>());
    let played = play_file(&folder, &world(&[mesh("ball", "ball.obj", json!({ "position": [0, 0, 0.2] }))]));
    assert_near([played.position("ball", 2.0)[1]], [0.1], 0.0015);
}

#[test]
fn a_bad_mesh_is_refused_with_its_place_and_cause() {
    let (folder, stl) = (Folder::new(), seed("corner.stl"));
    for (file, content, cause) in [
        ("a.stl", &stl[..stl.len() / 2], "not a whole STL"),
        ("a.stl", &stl.replacen("100", "x", 1), "triangle 1"),
        ("a.obj", "", "no triangle"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9", "not a valid OBJ"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3", "not a finite number"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "flat"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3", "flat"),
        ("a.obj", "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4", "concave"),
        ("a.dae", "", "only STL and OBJ"),
    ] {
        folder.write(file, content);
        folder.write("world.json", world(&[mesh("it", file, json!({}))]).to_string());
        folder.refuses(&["simulate", "world.json"], &["objects[0].shapes[0].file", cause]);
    }
    folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n".to_owned() + &"f 1 2 3\n".repeat(250_001));
    let unread = world(&[mesh("it", "a.obj", json!({}))]).to_string();
    folder.write("world.json", &unread);
    folder.refuses(&["simulate", "world.json"], &["limit of 250000"]);
    let error = posetape::scenario::Scenario::parse(unread.as_bytes(), "text").unwrap_err();
    assert!(error.message().contains("no folder"), "{error}");
}
