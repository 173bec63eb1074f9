//! Goes through a list of poses, one leg after another.

use super::{Behaviour, Shift};
use crate::coords::interpolate;
use crate::model::Result;
use crate::scenario::Waypoints;
use crate::sim::World;
use crate::sim::math::{Pose, Space, Vec3, continuing, facing, pose_of, transform_of};

/// How long it takes to turn toward the next point, with `face_travel`.
const FACING_S: f64 = 0.5;

pub struct Route {
    spec: Waypoints,
    space: Space,
    /// Whether it ever sets the rotation; if not, a `spin` may.
    turns: bool,
    /// The point after the one that `leg` goes to.
    next: usize,
    leg: Leg,
    shift: Shift,
}

struct Leg {
    from: Pose,
    to: Pose,
    start_s: f64,
    travel_s: f64,
    turn_s: f64,
    end_s: f64,
}

impl Route {
    pub fn new(spec: &Waypoints, start: Pose, space: Space) -> Self {
        let turns = spec.face_travel || spec.points.iter().any(|point| point.rotation_deg.is_some());
        let leg = Leg { from: start, to: start, start_s: 0.0, travel_s: 0.0, turn_s: 0.0, end_s: 0.0 };
        Self { spec: spec.clone(), space, turns, next: 0, leg, shift: Shift::new(start) }
    }

    fn next_leg(&self) -> Option<Leg> {
        let points = &self.spec.points;
        let point = points.get(if self.spec.repeat { self.next % points.len() } else { self.next })?;
        let (from, start_s) = (self.leg.to, self.leg.end_s);
        let position = point.position.map_or(from.translation, |position| self.space.vector(position));
        let travel = position - from.translation;
        let travel_s = point.travel_s.unwrap_or(f64::from(travel.length()) / self.spec.speed);
        let (rotation, turn_s) = match point.rotation_deg {
            Some(degrees) => (Some(self.space.rotation(degrees)), travel_s),
            None => (facing(travel.with_y(0.0), Vec3::Y).filter(|_| self.spec.face_travel), travel_s.min(FACING_S)),
        };
        let to = Pose::from_parts(position, rotation.map_or(from.rotation, |own| continuing(own, from.rotation)));
        Some(Leg { from, to, start_s, travel_s, turn_s, end_s: start_s + travel_s + point.wait_s })
    }
}

impl Behaviour for Route {
    fn tick(&mut self, world: &mut World, object: usize) -> Result<()> {
        let time_s = world.next_time_s();
        // Bounded, because a round that repeats may take no time at all.
        for _ in 0..self.spec.points.len() {
            let Some(leg) = (time_s > self.leg.end_s).then(|| self.next_leg()).flatten() else { break };
            (self.leg, self.next) = (leg, self.next + 1);
        }
        let [from, to] = [self.leg.from, self.leg.to].map(transform_of);
        let after = |duration_s: f64, is_eased: bool| {
            let share = if duration_s > 0.0 { ((time_s - self.leg.start_s) / duration_s).min(1.0) } else { 1.0 };
            pose_of(&interpolate(&from, &to, if is_eased { share * share * (3.0 - 2.0 * share) } else { share }))
        };
        let position = after(self.leg.travel_s, self.spec.ease).translation;
        let is_turn_eased = self.spec.ease || self.leg.turn_s < self.leg.travel_s;
        let rotation =
            if self.turns { after(self.leg.turn_s, is_turn_eased) } else { world.local_pose(object) }.rotation;
        self.shift.steer(world, object, Pose::from_parts(position, rotation));
        Ok(())
    }
}
