//! What firmware talks to, against closed forms: PWM motors, encoders, the IMU and latency.

use serde_json::{Value, json};

use crate::played::{GRAVITY, Played, assert_near, fixed, play, reals, robot_world, with};

const MODELS: [&str; 2] = ["planar", "rolling"];
const IMU: [&str; 6] = ["ax", "ay", "az", "gx", "gy", "gz"];

fn world(model: &str, drive: Value, sensors: &[Value], script: &[(&str, f64)], others: &[Value]) -> Value {
    let motors = json!({ "stall_force": 10, "free_speed": 1.5 });
    let drive = with(json!({ "name": "drive", "model": model, "motors": motors, "rate_hz": 60 }), drive);
    let mut world = robot_world(4.1, [&[drive], sensors].concat().into(), script, others);
    world["objects"][0]["shapes"] = json!([{ "type": "box", "size": [0.3, 0.3, 0.06], "position": [0, 0, 0.04] }]);
    world["ground"]["friction"] = 1.into();
    world
}

fn differential() -> Value {
    json!({ "type": "differential", "width": 0.2 })
}

/// How far a body goes while its speed nears `top` with the time constant `lag_s`.
fn travel(top: f64, lag_s: f64, time_s: f64) -> f64 {
    top * (time_s - lag_s * (1.0 - (-time_s / lag_s).exp()))
}

#[test]
fn a_duty_cycle_gives_the_step_response_of_a_dc_motor() {
    for model in MODELS {
        for drive in [differential(), json!({ "type": "tracks", "width": 0.2, "length": 0.3 })] {
            // Above 1, a duty cycle is 1. The time constant is m × free_speed / (2 × stall_force).
            for (pwm, top) in [(0.4, 0.6), (-7.0, -1.5)] {
                let command = format!("drive left_pwm:f={pwm} right_pwm:f={pwm}");
                let played = play(&world(model, drive.clone(), &[], &[(&command, 0.0)], &[]));
                for time_s in [0.5, 2.0] {
                    assert_near(played.planar("robot", time_s), [travel(top, 0.75, time_s), 0.0, 0.0], 0.005);
                    let speed = top * (1.0 - (-time_s / 0.75).exp());
                    assert_near(reals(played.reading("drive", time_s), ["left", "right"]), [speed; 2], 0.005);
                }
            }
        }
    }
}

#[test]
fn each_omnidirectional_wheel_takes_its_own_duty_cycle() {
    for model in MODELS {
        let omni = || json!({ "type": "omni", "radius": 0.1, "wheels": 4 });
        let ahead =
            play(&world(model, omni(), &[], &[("drive pwm0:f=-0.2 pwm1:f=-0.2 pwm2:f=0.2 pwm3:f=0.2", 0.0)], &[]));
        // Each wheel is at 45° to the travel.
        assert_near(ahead.planar("robot", 2.0), [travel(0.3 * 2.0_f64.sqrt(), 0.75, 2.0), 0.0, 0.0], 0.005);
        let turning =
            play(&world(model, omni(), &[], &[("drive pwm0:f=0.1 pwm1:f=0.1 pwm2:f=0.1 pwm3:f=0.1", 0.0)], &[]));
        // The moment of inertia is 0.15 kg m².
        assert_near(turning.planar("robot", 1.0), [0.0, 0.0, travel(1.5, 0.15 * 1.5 / 0.4, 1.0)], 0.005);
    }
}

#[test]
fn tracks_skid_into_a_turn_under_a_duty_cycle() {
    for model in MODELS {
        let tracks = json!({ "type": "tracks", "width": 0.2, "length": 0.3, "motors": { "stall_force": 200, "free_speed": 0.4 } });
        let played = play(&world(model, tracks, &[], &[("drive left_pwm:f=-0.5 right_pwm:f=0.5", 0.0)], &[]));
        // The slip is at right angles to each patch's arm, so a track pulls with 0.6 μ m g / 2.
        let speed = 0.4 * (0.5 - 0.6 * 10.0 * GRAVITY / 2.0 / 200.0);
        let turned = played.planar("robot", 1.5)[2] - played.planar("robot", 0.5)[2];
        assert_near([turned], [2.0 * speed / 0.2 / 1.5625], 0.02);
    }
}

#[test]
fn a_motor_stalls_at_a_wall_and_holds_a_speed_with_no_more_than_its_full_duty_cycle() {
    for model in MODELS {
        let (bumper, wall) =
            (json!({ "name": "bumper", "type": "contact" }), fixed("wall", [0.1, 1.0, 0.3], [0.21, 0.0, 0.15]));
        let played =
            play(&world(model, differential(), &[bumper], &[("drive left_pwm:f=0.7 right_pwm:f=0.7", 0.0)], &[wall]));
        assert_near(reals(played.reading("bumper", 2.0), ["force"]), [14.0], 0.2);
        let script = [("drive left:f=1 right:f=1", 2.0), ("drive left_pwm:f=0 right_pwm:f=0", 0.0)];
        let played = play(&world(model, differential(), &[], &script, &[]));
        assert_near([played.planar("robot", 0.5)[0]], [travel(1.5, 0.75, 0.5)], 0.005);
        let left = |time_s| reals(played.reading("drive", time_s), ["left"])[0];
        assert_near([left(2.0), left(2.75)], [1.0, (-1.0_f64).exp()], 0.005);
    }
}

#[test]
fn an_encoder_counts_its_own_travel_whatever_the_driven_wheels_do() {
    let encoder = |name, side: f64, more| {
        with(json!({ "name": name, "type": "encoder", "position": [0, side, 0], "counts_per_m": 5000 }), more)
    };
    let encoders = [
        encoder("left", 0.15, json!({})),
        encoder("right", -0.15, json!({ "scale_error": 0.02 })),
        encoder("across", 0.0, json!({ "position": [0.1, 0, 0], "rotation_deg": [0, 0, 90] })),
    ];
    for model in MODELS {
        let played = play(&world(model, differential(), &encoders, &[("drive left:f=0.15 right:f=0.25", 0.0)], &[]));
        // 0.2 m/s and 0.5 rad/s, for 2 s.
        let counts = ["left", "right", "across"].map(|name| {
            reals(played.reading(name, 4.0), ["count"])[0] - reals(played.reading(name, 2.0), ["count"])[0]
        });
        assert_near(counts, [1250.0, 2750.0 * 1.02, 500.0], 5.0);
        assert!(played.reading("left", 4.0).to_string().starts_with("left count:i="));

        let strong = with(differential(), json!({ "motors": { "max_force": 500 } }));
        let wall = fixed("wall", [0.1, 1.0, 0.3], [0.5, 0.0, 0.15]);
        let played = play(&world(model, strong, &encoders, &[("drive left:f=0.3 right:f=0.3", 0.0)], &[wall]));
        assert_near(reals(played.reading("left", 4.0), ["count"]), [1500.0], 5.0);
        assert_near(reals(played.reading("drive", 4.0), ["left"]), [0.3], 1e-6);
    }
}

fn lone_imu(imu: Value, object: Value, duration_s: f64) -> Played {
    let mut world = robot_world(duration_s, json!([with(json!({ "name": "imu", "type": "imu" }), imu)]), &[], &[]);
    world["objects"][0] = with(world["objects"][0].clone(), object);
    play(&world)
}

#[test]
fn an_imu_reads_gravity_at_rest_along_its_own_axes_and_nothing_in_free_fall() {
    for (rotation_deg, expected) in
        [([0, 0, 0], [0.0, 0.0, GRAVITY]), ([90, 0, 0], [0.0, GRAVITY, 0.0]), ([0, 90, 0], [-GRAVITY, 0.0, 0.0])]
    {
        let played = lone_imu(json!({ "rotation_deg": rotation_deg }), json!({}), 1.0);
        for time_s in [0.0, 1.0] {
            assert_near(reals(played.reading("imu", time_s), ["ax", "ay", "az"]), expected, 1e-4);
        }
    }
    for axis in 0..3 {
        let spin_deg_s = [0, 1, 2].map(|own| if own == axis { 90 } else { 0 });
        let imu = json!({ "position": [0, 0, 0.1], "scale_error": 0.1 });
        let played = lone_imu(imu, json!({ "position": [0, 0, 9], "spin_deg_s": spin_deg_s }), 0.5);
        let [x, y, z] = spin_deg_s.map(|rate| f64::from(rate).to_radians() * 1.1);
        assert_near(reals(played.reading("imu", 0.5), IMU), [0.0, 0.0, 0.0, x, y, z], 0.002);
    }
}

#[test]
fn an_imu_feels_a_turn() {
    for model in MODELS {
        let imu = json!({ "name": "imu", "type": "imu", "position": [0.1, 0, 0.05] });
        let played = play(&world(model, differential(), &[imu], &[("drive left:f=0.3 right:f=0.7", 0.0)], &[]));
        // At 2 rad/s: v ω to the left, and ω² r back toward the axle. On springs it leans out a little.
        assert_near(reals(played.reading("imu", 4.0), IMU), [-0.4, 1.0, GRAVITY, 0.0, 0.0, 2.0], 0.01);
    }
    let orbit = json!({ "position": [1, 0, 1], "behaviours": [{ "type": "orbit", "center": [0, 0, 1], "rate_deg_s": [0, 0, 1.0_f64.to_degrees()] }] });
    assert_near(
        reals(lone_imu(json!({}), orbit, 1.0).reading("imu", 1.0), IMU),
        [0.0, 1.0, GRAVITY, 0.0, 0.0, 1.0],
        0.01,
    );
}

#[test]
fn drift_is_a_random_walk_of_the_same_size_at_any_rate() {
    for rate_hz in [20.0, 120.0] {
        let played = lone_imu(json!({ "drift": 0.3, "rate_hz": rate_hz }), json!({ "motion": "fixed" }), 30.0);
        let values: Vec<_> = played.readings("imu").iter().map(|reading| reals(&reading.packet, IMU)).collect();
        assert_near(values[0], [0.0, 0.0, GRAVITY, 0.0, 0.0, 0.0], 1e-5);
        let squares = values.windows(2).flat_map(|pair| (0..6).map(|axis| (pair[1][axis] - pair[0][axis]).powi(2)));
        assert_near([(squares.sum::<f64>() / 6.0 / 30.0).sqrt()], [0.3], 0.01);
    }
}

#[test]
fn latency_delays_readings_and_commands() {
    let run = |drive_s: f64, sensor_s: f64| {
        let drive = with(differential(), json!({ "motors": {}, "latency_s": drive_s }));
        let sensor =
            json!({ "name": "odometry", "type": "odometry", "latency_s": sensor_s, "noise": { "deviation": 0.01 } });
        play(&world("planar", drive, &[sensor], &[("drive left:f=0.5 right:f=0.5", 0.0)], &[]))
    };
    assert_near([run(0.2, 0.0).planar("robot", 1.0)[0]], [0.4], 1e-5);
    let (prompt, late) = (run(0.0, 0.0), run(0.0, 0.05));
    assert_eq!(late.readings("odometry").len(), prompt.readings("odometry").len() - 3);
    for (prompt, late) in prompt.readings("odometry").iter().zip(late.readings("odometry")) {
        assert_eq!((prompt.tick + 12, &prompt.packet), (late.tick, &late.packet));
    }
}

#[test]
fn a_pwm_drives_default_actions_are_its_duty_cycles() {
    let motors = json!({ "stall_force": 30, "free_speed": 1 });
    let devices = json!([
        { "name": "drive", "type": "differential", "width": 0.25, "motors": motors },
        { "name": "odometry", "type": "odometry" },
    ]);
    let world = crate::played::scenario(&robot_world(1.0, devices, &[], &[]));
    let task = posetape::learning::Task::new(world, None, 0.1, &mut ()).unwrap();
    let actions = |names: &[&str]| {
        let names = (!names.is_empty()).then(|| names.iter().map(|&name| name.into()).collect());
        task.choose(names, None).map(|task| task.action_names())
    };
    assert_eq!(actions(&[]).unwrap(), ["drive.left_pwm", "drive.right_pwm"]);
    assert_eq!(actions(&["drive"]).unwrap(), actions(&[]).unwrap());
    assert_eq!(actions(&["drive.left", "drive.right"]).unwrap(), ["drive.left", "drive.right"]);
    assert!(actions(&["drive.left", "drive.left_pwm"]).unwrap_err().message().contains("no effect"));
}
