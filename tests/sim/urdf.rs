//! Robots from a URDF. The expected values are worked out from the numbers in fuzz/seeds/rover.urdf.

use std::f64::consts::FRAC_PI_2;

use serde_json::{Value, json};

use crate::played::{Played, assert_near, fixed, play_file, reals, with};
use crate::support::{Folder, project};

fn rover() -> String {
    let text = std::fs::read_to_string(project("fuzz/seeds/rover.urdf")).unwrap();
    text.replace("_wheel\" type=\"fixed\"", "_wheel\" type=\"continuous\"")
}

fn world(model: &str, packets: &[&str]) -> Value {
    let devices = json!([
        { "name": "drive", "type": "differential", "model": model, "wheel_joints": ["right_wheel", "left_wheel"] },
        { "name": "side", "type": "distance", "on": "laser" },
        { "name": "probe", "type": "distance", "on": "tip" },
    ]);
    let steps: Vec<_> = packets.iter().map(|packet| json!({ "type": "send", "packet": packet })).collect();
    let mut robot = json!({ "name": "bot", "urdf": "bot.urdf", "devices": devices });
    if !steps.is_empty() {
        robot["script"] = json!({ "steps": steps });
    }
    json!({ "frame": "ros", "duration_s": 2, "ground": {}, "objects": [robot] })
}

fn folder_with(urdf: &str) -> Folder {
    let folder = Folder::new();
    folder.write("bot.urdf", urdf);
    folder
}

fn numbers<const N: usize>(list: &Value) -> [f64; N] {
    std::array::from_fn(|index| list[index].as_f64().unwrap())
}

#[test]
fn fixed_links_and_wheels_merge_into_one_mass() {
    let played = play_file(&folder_with(&rover()), &world("planar", &[]));
    let robot = &played.stored_objects()[0];
    let points =
        [(4.0, [0.02, 0.0, 0.06]), (0.25, [0.0, 0.12, 0.05]), (0.25, [0.0, -0.12, 0.05]), (0.5, [-0.1, 0.0, 0.26])];
    let sum = |term: fn([f64; 3]) -> f64| points.iter().map(|&(mass, place)| mass * term(place)).sum::<f64>();
    assert_eq!(robot["mass"], 5.0);
    assert_near(numbers(&robot["center_of_mass"]), [0.006, 0.0, 0.079], 1e-9);
    let [_, _, zz, _, xz, _] = numbers(&robot["inertia"]);
    let about_z = 0.043 + sum(|[x, y, _]| (x - 0.006).powi(2) + y * y);
    assert_near([zz, xz], [about_z, -sum(|[x, _, z]| (x - 0.006) * (z - 0.079))], 1e-9);
}

#[test]
fn a_drive_is_measured_from_its_wheel_joints() {
    for model in ["planar", "rolling"] {
        let played = play_file(&folder_with(&rover()), &world(model, &["drive left:f=0.14 right:f=0.26"]));
        // Half a radian a second, on a circle of 0.4 m.
        let ([x, y, from], [to_x, to_y, to]) = (played.planar("bot", 0.5), played.planar("bot", 1.5));
        assert_near([to - from, (to_x - x).hypot(to_y - y)], [0.5, 0.8 * 0.25_f64.sin()], 0.002);
        assert_near([played.position("bot", 2.0)[1]], [0.0], 0.001);
        let joints = &played.stored_objects()[0]["devices"][0]["joint_states"];
        assert_eq!(*joints, json!({ "left_wheel": [0, 1], "right_wheel": [1, 1] }));
    }
}

#[test]
fn joints_are_arms_and_sensors_ride_on_links_in_any_frame() {
    let walls = [
        ("ros", fixed("left", [4.0, 0.2, 4.0], [0.0, 1.1, 0.0]), fixed("roof", [4.0, 4.0, 0.2], [0.0, 0.0, 1.1])),
        ("stream", fixed("left", [0.2, 4.0, 4.0], [-1.1, 0.0, 0.0]), fixed("roof", [4.0, 0.2, 4.0], [0.0, 1.1, 0.0])),
        ("ned", fixed("left", [4.0, 0.2, 4.0], [0.0, -1.1, 0.0]), fixed("roof", [4.0, 4.0, 0.2], [0.0, 0.0, -1.1])),
    ];
    for (frame, left, roof) in walls {
        let mut world = world("planar", &[&format!("shoulder position:f={FRAC_PI_2}"), "reach position:f=0.1"]);
        world["objects"].as_array_mut().unwrap().extend([left, roof]);
        let played = play_file(&folder_with(&rover()), &with(world, json!({ "frame": frame })));
        assert_near(played.position("bot_reach", 0.0), [0.0, 0.16, 0.32], 1e-6);
        assert_near(played.position("bot_reach", 2.0), [0.0, 0.46, 0.1], 0.002);
        assert_near(reals(played.reading("side", 2.0), ["distance"]), [1.0], 0.002);
        assert_near(reals(played.reading("probe", 2.0), ["distance"]), [0.54], 0.002);
    }
}

#[test]
fn a_package_path_resolves_and_the_recording_needs_no_file() {
    let folder = Folder::new();
    for inner in ["checkout/urdf", "checkout/meshes"] {
        std::fs::create_dir_all(folder.path(inner)).unwrap();
    }
    let nose = r#"<collision><geometry><mesh filename="package://rover/meshes/nose.obj" scale="0.4 0.1 0.4"/></geometry></collision>"#;
    folder.write("checkout/urdf/bot.urdf", rover().replacen("</collision>", &format!("</collision>{nose}"), 1));
    folder.write("checkout/meshes/nose.obj", std::fs::read(project("fuzz/seeds/wedge.obj")).unwrap());
    let mut world = world("planar", &["drive left:f=0.5 right:f=0.5"]);
    world["objects"][0]["urdf"] = "checkout/urdf/bot.urdf".into();
    world["objects"].as_array_mut().unwrap().push(fixed("wall", [0.2, 4.0, 0.24], [1.1, 0.0, 0.0]));
    folder.write("world.json", world.to_string());
    folder.refuses(&["simulate", "world.json"], &["link \"base\"", "cannot find package://rover/meshes/nose.obj"]);
    folder.write("checkout/package.xml", "<package><name>rover</name></package>");
    folder.ok(&["simulate", "world.json", "-o", "run.ptape"]);
    std::fs::remove_dir_all(folder.path("checkout")).unwrap();
    assert!(folder.ok(&["verify", "run.ptape"]).contains("the same bits"));
    let played = Played::of(&mut posetape::tape::Reader::open(folder.path("run.ptape")).unwrap());
    assert_near(played.planar("bot", 2.0), [0.6, 0.0, 0.0], 0.002);
}

#[test]
fn what_cannot_be_simulated_is_refused_by_name_and_can_be_locked() {
    let deep = "<a>".repeat(100);
    for (from, to, words) in [
        ("\"revolute\"", "\"continuous\"", &["joint \"shoulder\"", "wheel_joints"][..]),
        ("\"revolute\"", "\"floating\"", &["joint \"shoulder\"", "floating", "locked_joints"]),
        ("<axis xyz=\"1 0 0\"/>", "<mimic joint=\"shoulder\"/>", &["joint \"reach\"", "mimics"]),
        ("effort=\"20\"", "effort=\"0\"", &["joint \"shoulder\"", "effort"]),
        ("value=\"0.1\"", "value=\"0\"", &["\"tip\", has no mass"]),
        ("value=\"4\"", "value=\"-4\"", &["link \"base\"", "negative"]),
        ("child link=\"tip\"", "child link=\"boom\"", &["closed chain"]),
        ("child link=\"tip\"", "child link=\"top\"", &["no link \"top\""]),
        ("0 0.12 -0.01", "0.1 0.12 -0.01", &["devices[0].wheel_joints", "one axle"]),
        ("0.3 0.2 0.08", "0.3 nan 0.08", &["bot.urdf:6", "finite"]),
        ("0.3 0.2 0.08", "${length} 0.2 0.08", &["bot.urdf:6", "xacro bot.urdf >"]),
        ("</robot>", "<xacro:arm/></robot>", &["xacro bot.urdf >"]),
        ("</robot>", "", &["ends too early"]),
        ("</robot>", &deep, &["limit of 64"]),
        ("\"left_wheel\"", "\"left_whel\"", &["devices[0].wheel_joints", "left_whel"]),
        ("\"laser\"", "\"lazer\"", &["devices[1].on", "lazer"]),
    ] {
        let folder = folder_with(&rover().replace(from, to));
        folder.write("world.json", world("planar", &[]).to_string());
        folder.refuses(&["simulate", "world.json"], words);
    }
    let mut world = world("planar", &[]);
    world["objects"][0]["locked_joints"] = json!(["shoulder", "reach"]);
    let played = play_file(&folder_with(&rover().replace("\"revolute\"", "\"floating\"")), &world);
    assert_near(
        [played.stored_objects()[0]["mass"].as_f64().unwrap(), played.header.objects.len() as f64],
        [5.3, 1.0],
        1e-9,
    );
}
