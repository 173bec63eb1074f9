//! Walks from one random goal to the next. The speed and the turn rate are smoothed twice, so that
//! the path has no corner, and a tick needs no trigonometry.

use std::f64::consts::TAU;

use super::Behaviour;
use crate::model::Result;
use crate::scenario::Wander;
use crate::sim::math::{Bounds, Pose, Quat, Space, Vec3};
use crate::sim::{Random, World};

/// The time constant of each smoothing stage, as a share of the time to turn by one radian.
const SMOOTHING: f64 = 0.25;

pub struct Wanderer {
    random: Random,
    region: Bounds,
    speeds: [f64; 2],
    max_turn_rate: f64,
    dt_s: f64,
    /// The share of its error that each smoothing stage removes in a tick.
    blend: f64,
    /// Along X and Z. Finer than the stream's values, so that rounding does not build up.
    position: [f64; 2],
    /// The sine and cosine of half the heading: the quaternion's Y and W.
    heading: [f64; 2],
    speed: Smoothed,
    turn_rate: Smoothed,
    goal: [f64; 2],
    goal_speed: f64,
    /// The goal counts as reached within this; any closer and it could be circled for ever.
    goal_radius: f64,
    /// Until then the goal is kept even if reached, so that a small region draws few of them.
    next_goal_tick: u64,
}

struct Smoothed([f64; 2]);

impl Smoothed {
    fn toward(&mut self, goal: f64, blend: f64) -> f64 {
        self.0[0] += (goal - self.0[0]) * blend;
        self.0[1] += (self.0[0] - self.0[1]) * blend;
        self.0[1]
    }
}

impl Wanderer {
    pub fn new(spec: &Wander, world: &mut World, object: usize, index: usize, space: Space) -> Self {
        let mut random = world.random(&format!("{}/wander/{index}", world.name(object)));
        let (start, max_turn_rate) = (world.local_pose(object).translation, spec.turn_deg_s.to_radians());
        let speed = random.between(spec.min_speed, spec.max_speed);
        let wanderer = Self {
            region: space.bounds(&spec.region),
            speeds: [spec.min_speed, spec.max_speed],
            max_turn_rate,
            dt_s: world.dt_s(),
            blend: world.dt_s() / (SMOOTHING / max_turn_rate + world.dt_s()),
            position: [start.x.into(), start.z.into()],
            heading: libm::sincos(random.between(-0.25, 0.25) * TAU).into(),
            speed: Smoothed([speed; 2]),
            turn_rate: Smoothed([0.0; 2]),
            goal: [0.0; 2],
            goal_speed: speed,
            goal_radius: f64::INFINITY,
            next_goal_tick: 0,
            random,
        };
        world.steer_local(object, wanderer.pose(start.y));
        wanderer
    }

    fn pose(&self, height: f32) -> Pose {
        let ([x, z], [sine, cosine]) = (self.position.map(|own| own as f32), self.heading.map(|own| own as f32));
        Pose::from_parts(Vec3::new(x, height, z), Quat::from_xyzw(0.0, sine, 0.0, cosine))
    }

    fn forward(&self) -> [f64; 2] {
        let [sine, cosine] = self.heading;
        [2.0 * sine * cosine, cosine * cosine - sine * sine]
    }

    #[cold]
    fn choose_goal(&mut self, tick: u64) {
        let goal = self.region.sample(&mut self.random);
        self.goal = [goal.x.into(), goal.z.into()];
        self.goal_speed = self.random.between(self.speeds[0], self.speeds[1]);
        self.goal_radius = 2.0 * self.goal_speed / self.max_turn_rate;
        self.next_goal_tick = tick + (2.0 / self.dt_s) as u64;
    }
}

impl Behaviour for Wanderer {
    fn tick(&mut self, world: &mut World, object: usize) -> Result<()> {
        let [x, height, z] = world.local_pose(object).translation.to_array();
        if [x, z] != self.position.map(|own| own as f32) {
            self.position = [x.into(), z.into()];
        }
        let (forward, to_goal) = (self.forward(), [self.goal[0] - self.position[0], self.goal[1] - self.position[1]]);
        let distance = (to_goal[0] * to_goal[0] + to_goal[1] * to_goal[1]).sqrt();
        let rightward = (to_goal[0] * forward[1] - to_goal[1] * forward[0]) / (distance + 1e-9);
        let is_ahead = to_goal[0] * forward[0] + to_goal[1] * forward[1] > 0.0;
        let steering = if is_ahead { rightward } else { rightward.signum() };
        if distance < self.goal_radius && world.tick() >= self.next_goal_tick {
            self.choose_goal(world.tick());
        }

        let half_turn = self.turn_rate.toward(steering * self.max_turn_rate, self.blend) * self.dt_s / 2.0;
        let [sine, cosine] = self.heading;
        // Two terms of the series turn it, and one of Newton's steps keeps its length at 1.
        let kept = 1.0 - half_turn * half_turn / 2.0;
        let turned = [sine * kept + cosine * half_turn, cosine * kept - sine * half_turn];
        let scale = 1.5 - (turned[0] * turned[0] + turned[1] * turned[1]) / 2.0;
        self.heading = [turned[0] * scale, turned[1] * scale];

        let (stride, forward) = (self.speed.toward(self.goal_speed, self.blend) * self.dt_s, self.forward());
        self.position = [self.position[0] + forward[0] * stride, self.position[1] + forward[1] * stride];
        world.steer_local(object, self.pose(height));
        Ok(())
    }
}
