//! Differential wheels, tracks and omnidirectional wheels: patches on the floor, each driven along
//! its own direction. Everything is seen from above, in the drive's own frame.

use std::f64::consts::{PI, TAU};

use super::limitations::Limitations;
use super::rig::Site;
use super::{Context, Device, from_above, level};
use crate::link::DeviceInfo;
use crate::model::{Error, Packet, Result};
use crate::scenario::Motors;
use crate::sim::Planar;
use crate::sim::math::{Pose, Vec2, Vec3, Vec3Swizzles};

/// The friction solver passes over the patches this often, or until the twist changes by this little.
const PASSES: usize = 12;
const SETTLED: f32 = 1e-4;
/// A smaller change of velocity is left out, so that a robot at rest can sleep.
const NEGLIGIBLE: f32 = 1e-6;

#[derive(Clone, Copy)]
pub enum Layout {
    Differential { width: f64 },
    Tracks { width: f64, length: f64 },
    Omni { radius: f64, wheels: u32 },
}

/// Forward speed, leftward speed and turn rate; or the same as distances.
type Twist = Vec3;

pub struct Wheels {
    layout: Layout,
    motors: Motors,
    wheels: Vec<Wheel>,
    patches: Vec<Patch>,
    /// The diagonal of the least-squares problem that turns patch speeds into a twist.
    weights: Twist,
    /// `left` and `right`, or `vx`, `vy` and `omega`.
    command: [f64; 3],
    /// Where the drive was before the physics.
    before: Pose,
    /// The velocity that it gave the robot, to see what the rest of the world then added.
    given: (Vec3, f32),
    limitations: Limitations,
}

#[derive(Clone, Copy, Default)]
struct Wheel {
    /// The surface speed that the motor aims at.
    aim: f32,
    /// The motor gives all that it has, so the wheel turns with the floor instead.
    is_overloaded: bool,
    /// The surface speed that its encoder saw.
    speed: f32,
}

struct Patch {
    wheel: usize,
    place: Vec2,
    along: Vec2,
    /// In this tick: along, and across to the left.
    impulse: Vec2,
}

impl Patch {
    /// How the robot's twist moves the patch along its direction.
    fn row(&self) -> Twist {
        self.along.extend(self.place.perp_dot(self.along))
    }
}

impl Layout {
    fn patches(self) -> Vec<Patch> {
        let patch = |wheel, [x, y]: [f64; 2], along| Patch {
            wheel,
            place: Vec2::new(x as f32, y as f32),
            along,
            impulse: Vec2::ZERO,
        };
        let axle = |x: f64, width: f64| [patch(0, [x, width / 2.0], Vec2::X), patch(1, [x, -width / 2.0], Vec2::X)];
        match self {
            Self::Differential { width } => axle(0.0, width).into(),
            Self::Tracks { width, length } => {
                [0.25, -0.25].into_iter().flat_map(|share| axle(share * length, width)).collect()
            }
            Self::Omni { radius, wheels } => (0..wheels)
                .map(|wheel| {
                    let (sine, cosine) = libm::sincos(TAU * (f64::from(wheel) + 0.5) / f64::from(wheels));
                    patch(wheel as usize, [radius * cosine, radius * sine], Vec2::new(-sine as f32, cosine as f32))
                })
                .collect(),
        }
    }

    fn is_omni(self) -> bool {
        matches!(self, Self::Omni { .. })
    }

    fn inputs(self) -> &'static [&'static str] {
        if self.is_omni() { &["vx", "vy", "omega"] } else { &["left", "right"] }
    }
}

impl Wheels {
    pub fn new(layout: Layout, motors: &Motors, site: &mut Site<'_>) -> Result<Self> {
        let before = site.world.pose(site.robot) * site.mount;
        if (before.rotation * Vec3::Y).y < 0.9999 {
            return Err(Error::new("wheels must start level, on an upright robot").at("rotation_deg"));
        }
        site.world.keep_level(site.robot, motors.max_speed)?;
        let patches = layout.patches();
        let count = patches.len() as f32;
        let along = if layout.is_omni() { count / 2.0 } else { count };
        let start = site.world.planar(site.robot);
        Ok(Self {
            layout,
            motors: motors.clone(),
            wheels: vec![Wheel::default(); if layout.is_omni() { patches.len() } else { 2 }],
            weights: Twist::new(along, along, patches.iter().map(|patch| patch.place.length_squared()).sum()),
            patches,
            command: [0.0; 3],
            before,
            given: (start.velocity, start.turn_rate),
            limitations: Limitations::new(motors.max_force.is_some()),
        })
    }

    /// Brings each motor's aim toward the command, within its limits.
    fn aim(&mut self, dt_s: f32) {
        let (command, most) = (Twist::from_array(self.command.map(|own| own as f32)), self.motors.max_speed as f32);
        let step = self.motors.max_acceleration.map_or(f32::INFINITY, |limit| limit as f32 * dt_s);
        // Omnidirectional wheels slow down together, which keeps the direction.
        let fastest = || self.patches.iter().map(|patch| patch.row().dot(command).abs()).fold(most, f32::max);
        let share = if self.layout.is_omni() { most / fastest() } else { 1.0 };
        for (index, (wheel, patch)) in self.wheels.iter_mut().zip(&self.patches).enumerate() {
            let wanted = if self.layout.is_omni() { patch.row().dot(command) * share } else { command[index] };
            wheel.aim = wanted.clamp(-most, most).clamp(wheel.aim - step, wheel.aim + step);
        }
    }

    /// The twist under which the patches slide least, for these surface speeds.
    fn twist(&self, speed: fn(&Wheel) -> f32) -> Twist {
        self.patches.iter().map(|patch| patch.row() * speed(&self.wheels[patch.wheel])).sum::<Twist>() / self.weights
    }

    /// The velocity of a twist along the world's axes.
    fn in_world(&self, twist: Twist) -> Vec3 {
        (self.before.rotation * level(twist.xy())).with_y(0.0)
    }

    /// What the floor's friction adds to the twist of the centre of mass in one tick.
    fn traction(&mut self, twist: Twist, body: &Planar, center: Vec2, [motor_limit, grip_limit]: [f32; 2]) -> Twist {
        let motor_limit = motor_limit * self.wheels.len() as f32 / self.patches.len() as f32;
        let grip_limit = grip_limit / self.patches.len() as f32;
        let across = if self.layout.is_omni() { 0.0 } else { 1.0 };
        let (per_mass, per_inertia, mut added) = (1.0 / body.mass, 1.0 / body.inertia, Twist::ZERO);
        self.patches.iter_mut().for_each(|patch| patch.impulse = Vec2::ZERO);
        for _ in 0..PASSES {
            let before = added;
            for patch in &mut self.patches {
                let (arm, now, wheel) = (patch.place - center, twist + added, &mut self.wheels[patch.wheel]);
                let ground = now.xy() + arm.perp() * now.z;
                let slip = Vec2::new(wheel.aim - ground.dot(patch.along), -across * patch.along.perp_dot(ground));
                // One gain for both directions: only then does sliding friction oppose the slip.
                let wanted = patch.impulse + slip * (1.0 / (per_mass + arm.length_squared() * per_inertia));
                let mut impulse = wanted.clamp_length_max(grip_limit);
                wheel.is_overloaded = impulse.x.abs() > motor_limit;
                if wheel.is_overloaded {
                    let grip_left = (grip_limit * grip_limit - motor_limit * motor_limit).max(0.0).sqrt();
                    impulse = Vec2::new(motor_limit.copysign(wanted.x), wanted.y.clamp(-grip_left, grip_left));
                }
                let change = patch.along.rotate(impulse - patch.impulse);
                added += (change * per_mass).extend(arm.perp_dot(change) * per_inertia);
                patch.impulse = impulse;
            }
            if (added - before).abs().max_element() <= SETTLED {
                break;
            }
        }
        added
    }
}

impl Device for Wheels {
    fn info(&self, name: &str) -> DeviceInfo {
        let most = self.motors.max_speed;
        let sided = |kind, width| {
            DeviceInfo::new(name, kind)
                .with_limited_input("left", most)
                .with_limited_input("right", most)
                .with_detail("width", width)
        };
        match self.layout {
            Layout::Differential { width } => sided("differential", width),
            Layout::Tracks { width, length } => sided("tracks", width).with_detail("length", length),
            Layout::Omni { radius, .. } => (DeviceInfo::new(name, "omni").with_detail("radius", radius))
                .with_limited_input("vx", most)
                .with_limited_input("vy", most)
                .with_limited_input("omega", most / radius),
        }
    }

    fn command(&mut self, packet: &Packet) {
        for (name, held) in self.layout.inputs().iter().zip(&mut self.command) {
            *held = packet.real(name).map_or(*held, |value| value.clamp(-1e6, 1e6));
        }
    }

    fn actuate(&mut self, context: &mut Context<'_>) -> Result<()> {
        let (body, dt_s) = (context.world.planar(context.robot), context.world.dt_s() as f32);
        self.before = context.pose();
        self.aim(dt_s);
        // A robot may crawl slower than the speed at which bodies fall asleep.
        if self.wheels.iter().any(|wheel| wheel.aim != 0.0) {
            context.world.wake(context.robot);
        }
        let own = |velocity: Vec3, turn_rate: f32| {
            from_above(self.before.inverse_transform_vector(velocity)).extend(-turn_rate)
        };
        let (center, now) =
            (from_above(self.before.inverse_transform_point(body.center)), own(body.velocity, body.turn_rate));
        let Some(max_force) = self.motors.max_force else {
            let twist = self.twist(|wheel| wheel.aim);
            let wanted = twist + (center.perp() * twist.z).extend(0.0);
            if (wanted - now).abs().max_element() > NEGLIGIBLE {
                context.world.launch(context.robot, self.in_world(wanted), Vec3::NEG_Y * wanted.z);
            }
            return Ok(());
        };
        // Whatever else pushed the robot in the last tick is expected to go on, or it would creep.
        let expected = now + own(body.velocity - self.given.0, body.turn_rate - self.given.1);
        let grip = self.motors.traction as f32 * body.mass * context.world.gravity().max(0.0);
        let added = self.traction(expected, &body, center, [max_force as f32 * dt_s, grip * dt_s]);
        self.given = (body.velocity, body.turn_rate);
        if added.abs().max_element() > NEGLIGIBLE {
            self.given = (body.velocity + self.in_world(added), body.turn_rate - added.z);
            let (force, torque) = (self.in_world(added) * body.mass, Vec3::NEG_Y * added.z * body.inertia);
            context.world.push(context.robot, (force / dt_s).into(), (torque / dt_s).into());
        }
        Ok(())
    }

    fn observe(&mut self, context: &mut Context<'_>) {
        self.limitations.watch(context);
        let (moved, dt_s) = (self.before.inv_mul(&context.pose()), context.world.dt_s() as f32);
        let turned = -2.0 * libm::atanf(moved.rotation.y / moved.rotation.w);
        // Along the heading halfway through the tick, as the sum below takes it.
        let chord = from_above(moved.translation);
        let actual = (chord - chord.perp() * (turned / 2.0)).extend(turned);
        let is_prescribed = self.motors.max_force.is_none();
        for (wheel, patch) in self.wheels.iter_mut().zip(&self.patches) {
            wheel.speed = if is_prescribed || wheel.is_overloaded { patch.row().dot(actual) / dt_s } else { wheel.aim };
        }
        let counted = if is_prescribed { actual } else { self.twist(|wheel| wheel.speed) * dt_s };
        let ([forward, left, turned], [x, y, heading]) = (counted.to_array().map(f64::from), context.shared.odometry);
        let (sine, cosine) = libm::sincos(heading + turned / 2.0);
        let heading = PI - (PI - heading - turned).rem_euclid(TAU);
        context.shared.odometry = [x + forward * cosine - left * sine, y + forward * sine + left * cosine, heading];
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        let speeds = match self.wheels[..] {
            [left, right] => [left.speed, right.speed, 0.0],
            _ => self.twist(|wheel| wheel.speed).into(),
        };
        (self.layout.inputs().iter().zip(speeds))
            .fold(reading, |reading, (&name, speed)| reading.with(name, context.measure(speed.into())))
    }
}
