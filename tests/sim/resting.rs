//! Seeded properties of every pair of shapes: what rests gains no energy, and nothing sinks into anything.

use std::f64::consts::{FRAC_PI_2, TAU};

use nalgebra::{Quaternion, UnitQuaternion, Vector3};
use posetape::Transform;
use posetape::sim::Random;
use posetape::simulation::Simulation;
use serde_json::{Value, json};

use crate::played::{GRAVITY, Played, fixed, play_file, scenario, with};
use crate::support::Folder;

const DEEPEST: f64 = 0.002;

/// A shape that is `2 * radius` wide and `height` tall.
#[derive(Debug, Clone, Copy)]
struct Solid {
    form: &'static str,
    radius: f64,
    height: f64,
}

const FORMS: [&str; 5] = ["sphere", "box", "cylinder", "cone", "mesh"];

/// The mesh: a prism of so many sides that it reaches as far as a cylinder, 1 high and 1 in radius.
fn prism() -> String {
    const SIDES: usize = 32;
    let corner = |index: usize| {
        let (sine, cosine) = (TAU * (index / 2) as f64 / SIDES as f64).sin_cos();
        format!("v {cosine:.6} {} {sine:.6}\n", (index % 2) as f64 - 0.5)
    };
    let face = |corners: Vec<usize>| {
        corners.iter().fold("f".to_owned(), |line, own| format!("{line} {}", own % (2 * SIDES) + 1)) + "\n"
    };
    let ends = [(0..SIDES).map(|side| 2 * side).collect(), (0..SIDES).rev().map(|side| 2 * side + 1).collect()];
    let sides = (0..SIDES).map(|side| [0, 1, 3, 2].map(|own| 2 * side + own).into());
    (0..2 * SIDES).map(corner).chain(sides.chain(ends).map(face)).collect()
}

impl Solid {
    fn small(form: &'static str, random: &mut Random) -> Self {
        let radius = random.between(0.025, 0.05);
        Self { form, radius, height: radius * if form == "sphere" { 2.0 } else { random.between(2.0, 3.0) } }
    }

    fn object(self, name: &str, position: [f64; 3], rotation_deg: [f64; 3], mass: f64) -> Value {
        let Self { form, radius, height } = self;
        let shape = match form {
            "sphere" => json!({ "type": form, "radius": radius }),
            "box" => json!({ "type": form, "size": [2.0 * radius, height, 2.0 * radius] }),
            "mesh" => json!({ "type": form, "file": "prism.obj", "stretch": [radius, height, radius] }),
            _ => json!({ "type": form, "radius": radius, "height": height }),
        };
        json!({ "name": name, "position": position, "rotation_deg": rotation_deg, "mass": mass, "shapes": [shape] })
    }

    /// How far it reaches from its centre in a direction of its own frame.
    fn reach(self, toward: Vector3<f64>) -> f64 {
        let (along, across) = (toward.y * self.height / 2.0, toward.xz().norm() * self.radius);
        match self.form {
            "sphere" => self.radius,
            "box" => along.abs() + (toward.x.abs() + toward.z.abs()) * self.radius,
            "cone" => along.max(across - along),
            _ => along.abs() + across,
        }
    }

    /// How far it reaches from the world's origin in a direction.
    fn extent(self, at: &Transform, toward: Vector3<f64>) -> f64 {
        position(at).dot(&toward) + self.reach(rotation(at).inverse() * toward)
    }

    /// Each turn about X at which it can rest on a level face.
    fn rests(self) -> Vec<f64> {
        match self.form {
            "cylinder" => vec![0.0, FRAC_PI_2],
            "cone" => vec![0.0, FRAC_PI_2 + (self.radius / self.height).atan()],
            _ => vec![0.0],
        }
    }

    fn center_of_mass(self, at: &Transform) -> Vector3<f64> {
        position(at) + rotation(at) * Vector3::y() * if self.form == "cone" { -self.height / 4.0 } else { 0.0 }
    }
}

fn position(at: &Transform) -> Vector3<f64> {
    at.position.map(f64::from).into()
}

fn rotation(at: &Transform) -> UnitQuaternion<f64> {
    UnitQuaternion::from_quaternion(Quaternion::from(at.rotation.map(f64::from)))
}

fn random(name: &str) -> Random {
    let world = json!({ "seed": 1, "objects": [{ "name": "any" }] });
    Simulation::new(&scenario(&world)).unwrap().world().random(name)
}

/// Each shape as a support whose top is at height 0.5, fixed and loose. A cone is tip down, so it is only fixed.
fn supports() -> Vec<(Solid, Value)> {
    let mut supports = Vec::new();
    for form in FORMS {
        let solid = Solid { form, radius: if form == "sphere" { 0.25 } else { 1.0 }, height: 0.5 };
        let object = solid.object("under", [0.0, 0.25, 0.0], [if form == "cone" { 180.0 } else { 0.0 }, 0.0, 0.0], 3.0);
        supports.push((solid, with(object.clone(), json!({ "motion": "fixed" }))));
        if !["cone", "sphere"].contains(&form) {
            supports.push((solid, object));
        }
    }
    supports
}

fn play_awake(duration_s: f64, rate_hz: f64, objects: &[Value]) -> Played {
    let solver = json!({ "sleep_speed": 0 });
    let folder = Folder::new();
    folder.write("prism.obj", prism());
    play_file(
        &folder,
        &json!({ "duration_s": duration_s, "rate_hz": rate_hz, "ground": {}, "solver": solver, "objects": objects }),
    )
}

#[test]
fn no_shape_at_rest_on_another_gains_energy_or_sinks() {
    let mut random = random("rest");
    for (under, support) in supports() {
        for form in FORMS {
            let solid = Solid::small(form, &mut random);
            for turn in solid.rests() {
                // Only the very top of a ball is a place of rest, and not a safe one.
                let room = if under.form == "sphere" { 0.0 } else { 0.5 };
                let lowest = solid.reach(Vector3::new(0.0, -turn.cos(), turn.sin()));
                let place = [random.between(-room, room), 0.5 + lowest, random.between(-room, room)];
                let rotation_deg = [turn.to_degrees(), random.between(0.0, 360.0), 0.0];
                let object = solid.object("it", place, rotation_deg, random.between(0.05, 1.0));
                let case = format!("{object} on {support}");
                let track = play_awake(6.0, 60.0, &[support.clone(), object]).track("it");
                let centers: Vec<_> = track.iter().map(|at| solid.center_of_mass(at)).collect();
                for (pair, at) in centers.windows(2).zip(&track) {
                    // As a height. Halfway through a frame of free fall, the mean of its ends is a little low.
                    let energy =
                        pair[0].y.midpoint(pair[1].y) + ((pair[1] - pair[0]) * 60.0).norm_squared() / (2.0 * GRAVITY);
                    assert!(energy < centers[0].y + 1e-4, "{case}: it gains {} m", energy - centers[0].y);
                    if under.form != "sphere" {
                        let moved = (pair[1] - centers[0]).xz().norm();
                        assert!(moved < 0.001, "{case}: it moves {moved} m");
                        assert!(0.5 + solid.extent(at, -Vector3::y()) < DEEPEST, "{case}: it sinks");
                    }
                }
            }
        }
    }
}

#[test]
fn no_shape_that_is_dropped_on_another_sinks_in() {
    let mut random = random("drop");
    for (under, support) in supports().into_iter().filter(|(under, _)| under.form != "sphere") {
        for form in FORMS {
            let solid = Solid::small(form, &mut random);
            let place = [random.between(-0.2, 0.2), random.between(0.6, 0.7), random.between(-0.2, 0.2)];
            let object =
                solid.object("it", place, [(); 3].map(|()| random.between(0.0, 360.0)), random.between(0.05, 1.0));
            let case = format!("{object} on {support}");
            let played = play_awake(1.0, 240.0, &[support.clone(), object]);
            for (at, below) in played.track("it").iter().zip(played.track("under")) {
                let depth = position(&below).y + under.height / 2.0 + solid.extent(at, -Vector3::y());
                assert!(depth < DEEPEST, "{case}: it sinks {depth} m");
            }
        }
    }
}

#[test]
fn no_shape_sinks_under_a_heavy_load() {
    let mut random = random("load");
    for form in FORMS {
        let solid = Solid::small(form, &mut random);
        let slab = Solid { form: "box", radius: 0.3, height: 0.1 };
        let feet = [[-0.2, -0.2], [-0.2, 0.2], [0.2, -0.2], [0.2, 0.2]].into_iter().enumerate();
        let feet = feet
            .map(|(index, [x, z])| solid.object(&format!("foot{index}"), [x, solid.height / 2.0, z], [0.0; 3], 0.02));
        let load = slab.object("slab", [0.0, solid.height + 0.05, 0.0], [0.0; 3], random.between(20.0, 50.0));
        for at in play_awake(1.0, 240.0, &feet.chain([load]).collect::<Vec<_>>()).track("slab") {
            let depth = solid.height + slab.extent(&at, -Vector3::y());
            assert!(depth < DEEPEST, "{solid:?}: the slab sinks {depth} m");
        }
    }
}

#[test]
fn no_robot_presses_a_shape_into_a_wall() {
    let mut random = random("pinch");
    for form in FORMS {
        for motors in [json!({}), json!({ "max_force": 40 })] {
            let solid = Solid::small(form, &mut random);
            let place = [0.0, solid.height / 2.0, random.between(0.3, 0.5)];
            let object = solid.object("it", place, [0.0; 3], random.between(0.02, 0.2));
            let body = Solid { form: "box", radius: 0.15, height: 0.3 };
            let drive = json!({ "name": "drive", "type": "differential", "width": 0.24, "motors": motors });
            let steps = json!([{ "type": "send", "packet": "drive left:f=1 right:f=1" }]);
            let robot = body.object("robot", [0.0, 0.15, 0.0], [0.0; 3], random.between(5.0, 15.0));
            let robot = with(robot, json!({ "devices": [drive], "script": { "steps": steps } }));
            let case = format!("{object} and {robot}");
            let played = play_awake(1.0, 240.0, &[robot, object, fixed("wall", [3.0, 0.4, 0.02], [0.0, 0.2, 0.61])]);
            let mut least_gap = f64::MAX;
            for (at, robot) in played.track("it").iter().zip(played.track("robot")) {
                let ahead = rotation(&robot) * Vector3::z();
                let depths =
                    [solid.extent(at, Vector3::z()) - 0.6, body.extent(&robot, ahead) + solid.extent(at, -ahead)];
                assert!(depths.iter().all(|&depth| depth < DEEPEST), "{case}: it sinks {depths:?} m");
                least_gap = least_gap.min(-depths[0].min(depths[1]));
            }
            assert!(least_gap < 0.001, "{case}: it was never pinched");
        }
    }
}
