//! The peer of bench_simulation.py: its two scenes in a loop that only steps the physics engine.
//!
//! Usage: `bare_rapier pile|table STARTS [SUBSTEPS LENGTH_SCALE SLEEP_SPEED SLEEP_AFTER_S]`, where
//! each line of STARTS is a cube's or a puck's `x y z`. Without settings, the engine's defaults.

use std::hint::black_box;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use rapier3d::prelude::*;

const TICK_HZ: usize = 240;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [scene, starts, settings @ ..] = &arguments[..] else { return };
    let settings = numbers(&settings.join(" "));
    let starts = numbers(&std::fs::read_to_string(starts).unwrap());

    let mut world = PhysicsWorld::new();
    world.integration_parameters.dt = 1.0 / TICK_HZ as f32;
    world.insert_collider(ColliderBuilder::new(SharedShape::halfspace(Vector::Y)), None);
    let piece = match &**scene {
        "pile" => ColliderBuilder::cuboid(0.1, 0.1, 0.1).mass(1.0),
        _ => ColliderBuilder::cylinder(0.0125, 0.038).mass(0.05),
    };
    for &start in starts.as_chunks().0 {
        let mut body = RigidBodyBuilder::dynamic().translation(Vector::from_array(start)).build();
        if let [substeps, length_scale, sleep_speed, sleep_after_s] = settings[..] {
            world.integration_parameters.num_solver_iterations = substeps as usize;
            world.integration_parameters.length_unit = length_scale;
            body.activation_mut().normalized_linear_threshold = sleep_speed / 2.0 / length_scale;
            body.activation_mut().time_until_sleep = sleep_after_s;
        }
        world.insert(body, piece.clone());
    }
    match &**scene {
        "pile" => (0..10 * TICK_HZ).for_each(|_| world.step()),
        _ => play_table(&mut world),
    }
    black_box(world);
}

fn numbers(text: &str) -> Vec<f32> {
    text.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

fn play_table(world: &mut PhysicsWorld) {
    for side in [-1.0, 1.0] {
        for (half_x, half_z, x, z) in [(0.05, 1.6, 1.05, 0.0), (1.0, 0.05, 0.0, 1.55)] {
            let wall = ColliderBuilder::cuboid(half_x, 0.035, half_z);
            world.insert_collider(wall.translation(Vector::new(side * x, 0.035, side * z)), None);
        }
    }
    let robots = [-1.2, 1.2].map(|z| {
        let level = RigidBodyBuilder::dynamic().enabled_translations(true, false, true).lock_rotations();
        world
            .insert(level.translation(Vector::new(0.0, 0.101, z)), ColliderBuilder::cuboid(0.15, 0.1, 0.15).mass(10.0))
            .0
    });
    let beams = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
    let beams = beams.map(|(x, z)| Vector::new(x as f32, 0.0, z as f32).normalize());
    let mut random = Pcg32::new(1, 1);
    let mut within = |half: f32| (random.next_u32() as f32 / u32::MAX as f32 * 2.0 - 1.0) * half;
    for _ in 0..25 {
        let goals = robots.map(|_| Vector::new(within(0.7), 0.101, within(1.2)));
        for _ in 0..4 * TICK_HZ {
            for (robot, goal) in robots.into_iter().zip(goals) {
                let body = &mut world.bodies[robot];
                let wanted = ((goal - body.translation()) * 4.0).clamp_length_max(0.5);
                body.apply_impulse(((wanted - body.linvel()) * 10.0).clamp_length_max(50.0 / TICK_HZ as f32), true);
            }
            world.step();
            for robot in robots {
                let origin = world.bodies[robot].translation().with_y(0.05);
                let others = QueryFilter::new().exclude_rigid_body(robot);
                black_box(beams.map(|beam| world.cast_ray(&Ray::new(origin, beam), 4.0, true, others)));
            }
        }
    }
}
