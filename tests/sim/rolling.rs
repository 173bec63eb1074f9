//! The rolling model against closed forms.

use serde_json::{Value, json};

use crate::played::{GRAVITY, Played, assert_near, cuboid, fixed, play, reals, robot_world, with};

/// Of the centre of mass above the floor, and from the axle to each caster.
const HEIGHT: f64 = 0.06;
const REACH: f64 = 0.15;

fn differential() -> Value {
    json!({ "type": "differential", "width": 0.24 })
}

fn every_drive() -> [Value; 3] {
    [
        differential(),
        json!({ "type": "tracks", "width": 0.2, "length": 0.3 }),
        json!({ "type": "omni", "radius": 0.12 }),
    ]
}

/// A robot of 10 kg with 1 cm of ground clearance.
fn world(drive: Value, motors: Value, command: &str, others: &[Value]) -> Value {
    let drive = with(drive, json!({ "name": "drive", "model": "rolling", "motors": motors, "rate_hz": 60 }));
    let devices = json!([drive, { "name": "odometry", "type": "odometry" }]);
    let mut world = robot_world(3.1, devices, &[(command, 0.0)], others);
    world["objects"][0]["shapes"] = json!([{ "type": "box", "size": [0.3, 0.3, 0.1], "position": [0, 0, HEIGHT] }]);
    world
}

/// The same on a slope that rises ahead.
fn on_slope(degrees: f64, friction: f64, command: &str) -> Played {
    let shapes = json!([{ "type": "box", "size": [20, 2, 0.2], "position": [0, 0, -0.1] }]);
    let tilted = json!({ "rotation_deg": [0, -degrees, 0], "position": [0, 0, 5] });
    let slope =
        with(json!({ "name": "slope", "motion": "fixed", "friction": friction, "shapes": shapes }), tilted.clone());
    let mut world = world(differential(), json!({}), command, &[slope]);
    world["objects"][0] = with(world["objects"][0].clone(), tilted);
    play(&world)
}

fn acceleration(played: &Played, around_s: f64) -> f64 {
    let [before, now, after] = [-0.2, 0.0, 0.2].map(|offset_s| played.planar("robot", around_s + offset_s)[0]);
    (before - 2.0 * now + after) / 0.04
}

fn uprightness(played: &Played, time_s: f64) -> f64 {
    let [x, _, z, _] = played.rotation("robot", time_s);
    1.0 - 2.0 * (x * x + z * z)
}

#[test]
fn at_rest_the_mount_is_on_the_floor() {
    for drive in every_drive() {
        let played = play(&world(drive, json!({}), "idle", &[]));
        for time_s in [0.1, 3.0] {
            assert_near(played.position("robot", time_s), [0.0; 3], 2e-5);
        }
    }
}

#[test]
fn every_drive_follows_the_arc_of_the_planar_model() {
    let [wheels, tracks, omni] = every_drive();
    let sided = "drive left:f=0.14 right:f=0.26";
    for (drive, command, rate) in
        [(wheels, sided, 0.5), (tracks, sided, 0.6 / 1.5625), (omni, "drive vx:f=0.2 omega:f=0.5", 0.5)]
    {
        let played = play(&world(drive, json!({ "max_force": 100 }), command, &[]));
        let (radius, turned): (f64, f64) = (0.2 / rate, 3.0 * rate);
        assert_near(played.planar("robot", 3.0), [radius * turned.sin(), radius * (1.0 - turned.cos()), turned], 0.04);
        assert_near(reals(played.reading("odometry", 3.0), ["x", "y", "theta"]), played.planar("robot", 3.0), 0.04);
    }
}

#[test]
fn grip_is_the_lesser_friction_times_the_weight_that_the_casters_leave_on_the_wheels() {
    for (floor, traction) in [(0.1, 1.0), (0.4, 1.0), (1.0, 0.2)] {
        let mut world =
            world(differential(), json!({ "max_speed": 9, "traction": traction }), "drive left:f=9 right:f=9", &[]);
        world["ground"]["friction"] = floor.into();
        let friction = f64::min(floor, traction);
        assert_near([acceleration(&play(&world), 0.5)], [friction * GRAVITY / (1.0 + friction * HEIGHT / REACH)], 0.02);
    }
}

#[test]
fn a_patch_of_ice_that_is_flush_with_the_ground_has_its_own_friction() {
    let ice = with(fixed("ice", [9.0, 9.0, 0.1], [0.0, 0.0, -0.05]), json!({ "friction": 0 }));
    assert_near(
        play(&world(differential(), json!({}), "drive left:f=1 right:f=1", &[ice])).planar("robot", 3.0),
        [0.0; 3],
        1e-4,
    );
}

#[test]
fn weak_motors_accelerate_by_their_force_and_stall_at_a_wall() {
    let wall = fixed("wall", [0.02, 2.0, 0.3], [0.66, 0.0, 0.15]);
    let played = play(&world(differential(), json!({ "max_force": 2 }), "drive left:f=1 right:f=1", &[wall]));
    assert_near([acceleration(&played, 0.5)], [0.4], 0.005);
    assert_near(played.planar("robot", 3.0), [0.5, 0.0, 0.0], 0.002);
    assert_near(reals(played.reading("drive", 3.0), ["left", "right"]), [0.0; 2], 0.002);
}

#[test]
fn it_holds_on_a_slope_until_its_wheels_slide() {
    let held = on_slope(15.0, 0.5, "idle");
    assert_near(held.position("robot", 3.0), held.position("robot", 0.5), 1e-4);
    // The lower caster takes F h / L of the load, where F is the friction that is left to the wheels.
    let (sine, cosine) = 20.0_f64.to_radians().sin_cos();
    let friction = 0.2 * cosine / (1.0 + 0.2 * HEIGHT / REACH);
    assert_near([acceleration(&on_slope(20.0, 0.2, "idle"), 0.5) / cosine], [GRAVITY * (friction - sine)], 0.02);
}

#[test]
fn it_tips_over_once_its_centre_of_mass_is_past_a_wheel() {
    // 0.5 m up and 0.12 m from the lower wheel: at 13.5°, less the lean of its springs.
    for (degrees, stands) in [(12.0, true), (14.0, false)] {
        let shapes = json!([{ "type": "box", "size": [20, 20, 0.2], "position": [0, 0, -0.1] }]);
        let tilted = json!({ "rotation_deg": [degrees, 0, 0], "position": [0, 0, 5], "friction": 10 });
        let slope = with(json!({ "name": "slope", "motion": "fixed", "shapes": shapes }), tilted.clone());
        let mut world = world(differential(), json!({ "traction": 10 }), "idle", &[slope]);
        world["objects"][0] = with(world["objects"][0].clone(), tilted);
        world["objects"][0]["shapes"] = json!([{ "type": "box", "size": [0.3, 0.24, 0.98], "position": [0, 0, 0.5] }]);
        assert_eq!(uprightness(&play(&world), 3.0) > 0.9, stands, "{degrees}");
    }
}

#[test]
fn it_falls_freely_and_lands_on_its_wheels() {
    let mut world = world(differential(), json!({}), "idle", &[]);
    world["objects"][0]["position"] = json!([0, 0, 0.5]);
    let played = play(&world);
    assert_near([played.position("robot", 0.3)[1]], [0.5 - GRAVITY * 0.09 / 2.0], 0.002);
    assert_near(played.position("robot", 1.0), [0.0; 3], 0.001);
}

#[test]
fn listed_casters_replace_the_usual_ones() {
    let pitch = |casters: Value| {
        let drive = with(differential(), json!({ "position": [-0.05, 0, 0], "casters": casters }));
        play(&world(drive, json!({}), "idle", &[])).rotation("robot", 3.0)[0].asin() * 2.0
    };
    // A third of the weight moves from the wheels to the caster: their springs give 0.2 mm and 0.4 mm.
    assert_near([pitch(json!([[0.15, 0, 0]]))], [0.00062 / 0.15], 1e-4);
    // Without one, it rests on its front edge, 0.2 m from the axle and 1 cm up.
    assert_near([pitch(json!([]))], [0.05], 0.005);
}

#[test]
fn it_rides_on_a_moving_floor_and_weighs_on_a_loose_one() {
    let moving = json!({ "behaviours": [{ "type": "waypoints", "points": [{ "position": [1, 0, 0.45], "travel_s": 2 }], "ease": true }] });
    let mut riding =
        world(differential(), json!({}), "idle", &[with(cuboid("deck", [1.0, 1.0, 0.1], [0.0, 0.0, 0.05]), moving)]);
    riding["objects"][0]["position"] = json!([0, 0, 0.1]);
    assert_near(play(&riding).position("robot", 3.0), [0.0, 0.5, 1.0], 0.005);

    let plank = with(cuboid("plank", [1.6, 0.5, 0.02], [0.0, 0.0, 0.11]), json!({ "mass": 2 }));
    let mut seesaw =
        world(differential(), json!({}), "idle", &[plank, fixed("pivot", [0.1, 0.5, 0.1], [0.0, 0.0, 0.05])]);
    seesaw["objects"][0]["position"] = json!([0.4, 0, 0.12]);
    // The plank turns over the pivot's edge until its end, 0.75 m away, is on the ground.
    assert_near([play(&seesaw).rotation("plank", 3.0)[0].asin() * 2.0], [(0.1_f64 / 0.75).asin()], 0.005);
}

#[test]
fn a_script_steers_it_as_it_does_a_planar_robot() {
    let mut world = world(differential(), json!({ "max_acceleration": 2 }), "idle", &[]);
    world["objects"][0]["script"] = json!({ "steps": [{ "type": "go_to", "position": [0.4, 0.4, 0] }] });
    let [x, y, _] = play(&world).planar("robot", 3.0);
    assert_near([x, y], [0.4, 0.4], 0.025);
}
