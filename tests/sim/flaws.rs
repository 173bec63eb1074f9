//! What makes real things differ from ideal ones: an uneven mass, rolling resistance, unequal wheels and motors.

use serde_json::json;

use crate::played::{GRAVITY, assert_near, cuboid, fixed, play, reals, robot_world, with};
use crate::scenes::scene;

#[test]
fn a_plank_over_an_edge_falls_only_if_its_centre_of_mass_is_past_it() {
    for (center, falls) in [(0.08, false), (0.12, true)] {
        let plank =
            with(cuboid("plank", [0.6, 0.1, 0.02], [-0.1, 0.0, 0.01]), json!({ "center_of_mass": [center, 0, 0] }));
        let objects = [fixed("table", [1.0; 3], [-0.5, 0.0, -0.5]), plank];
        let played = play(&json!({ "frame": "ros", "duration_s": 2, "objects": objects }));
        assert_eq!(played.position("plank", 2.0)[1] < -0.1, falls, "{center}");
    }
}

#[test]
fn a_torque_turns_an_object_by_its_given_inertia() {
    let behaviours = json!([{ "type": "force", "torque": [0, 0, 0.5] }]);
    let top =
        with(cuboid("top", [0.1; 3], [0.0; 3]), json!({ "inertia": [1.5, 1, 2, 0, 0, 0], "behaviours": behaviours }));
    let played = play(&json!({ "frame": "ros", "gravity": 0, "duration_s": 3, "objects": [top] }));
    assert_near(played.planar("top", 2.0), [0.0, 0.0, 0.5 / 2.0 * 2.0], 0.002);
}

#[test]
fn rolling_resistance_stops_a_can_where_the_closed_form_says() {
    let spin = format!("[0, {}, 0]", (0.5 / 0.0365_f64).to_degrees());
    let changes =
        [("objects.c.velocity.0", "0.5"), ("objects.c.spin_deg_s", &spin), ("objects.c.rolling_resistance", "0.02")];
    let played = scene("rolling-can", &changes);
    // A solid cylinder rolls with one and a half times its mass.
    assert_near([played.position("c", 10.0)[2]], [1.5 * 0.25 / (2.0 * 0.02 * GRAVITY)], 0.02);
    assert_eq!(played.position("c", 6.0), played.position("c", 10.0));
}

#[test]
fn odometry_misses_a_wheels_error_and_sees_a_motors() {
    for (model, max_force) in [("planar", None), ("planar", Some(40)), ("rolling", Some(40))] {
        for (wheels, motors, believed) in [([0.0, 0.02], [0.0; 2], 0.0), ([0.0; 2], [0.0, 0.02], 1.0)] {
            let motors = json!({ "max_force": max_force, "speed_error": motors });
            let drive = json!({ "name": "drive", "type": "differential", "width": 0.25, "model": model, "motors": motors, "diameter_error": wheels });
            let devices = json!([drive, { "name": "odometry", "type": "odometry" }]);
            let mut world = robot_world(3.1, devices, &[("drive left:f=0.25 right:f=0.25", 0.0)], &[]);
            world["objects"][0]["shapes"][0]["position"][2] = 0.11.into();
            let (played, turned) = (play(&world), 3.0 * 0.25 * 0.02 / 0.25);
            let [theta] = reals(played.reading("odometry", 3.0), ["theta"]);
            assert_near([played.planar("robot", 3.0)[2], theta], [turned, turned * believed], 0.002);
        }
    }
}
