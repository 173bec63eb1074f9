//! A drive's motors: what they are told, and the force that each can give. A wheel has no inertia of its own.

use super::layout::{Layout, Patch, Twist};
use crate::model::Packet;
use crate::scenario::{Drive, Motors};
use crate::sim::math::Vec2;

/// Enough for the search in [`within_grip`] to come within a thousandth.
const NEWTON_STEPS: usize = 4;

pub struct Drivetrain {
    pub layout: Layout,
    pub spec: Motors,
    pub patches: Vec<Patch>,
    pub wheels: Vec<Wheel>,
    /// The diagonal of the least-squares problem that turns patch speeds into a twist.
    weights: Twist,
    /// `left` and `right`, or `vx`, `vy` and `omega`.
    speeds: [f64; 3],
    /// The last command was a duty cycle, and not a speed.
    is_pwm: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Wheel {
    pwm: f32,
    /// The surface speed that it would have without a load.
    pub aim: f32,
    /// What it pushes the robot with.
    pub force: f32,
    /// The motor gives all that it has, so the wheel turns with the floor instead.
    pub is_overloaded: bool,
    /// Its surface speed.
    pub speed: f32,
    /// Its true diameter over the one that its program knows.
    size: f32,
    /// Its surface speed over the one that it is told.
    gain: f32,
}

impl Wheel {
    /// The surface speed that its encoder saw.
    pub fn counted(&self) -> f32 {
        self.speed / self.size
    }
}

impl Drivetrain {
    pub fn new(layout: Layout, drive: &Drive) -> Self {
        let wheel = |index: usize| {
            let factor = |errors: &[f64]| 1.0 + errors.get(index).map_or(0.0, |&error| error as f32);
            let size = factor(&drive.diameter_error);
            Wheel { size, gain: size * factor(&drive.motors.speed_error), ..Wheel::default() }
        };
        let patches = layout.patches();
        let count = patches.len() as f32;
        let along = if layout.is_omni() { count / 2.0 } else { count };
        Self {
            layout,
            spec: drive.motors.clone(),
            wheels: (0..layout.pwm_names().len()).map(wheel).collect(),
            weights: Twist::new(along, along, patches.iter().map(|patch| patch.place.length_squared()).sum()),
            patches,
            speeds: [0.0; 3],
            is_pwm: false,
        }
    }

    pub fn has_force_limit(&self) -> bool {
        self.spec.max_force.is_some() || self.spec.stall_force.is_some()
    }

    pub fn has_true_wheels(&self) -> bool {
        self.wheels.iter().all(|wheel| wheel.size == 1.0)
    }

    pub fn command(&mut self, packet: &Packet) {
        let was_pwm = self.is_pwm;
        for (name, held) in self.layout.speed_names().iter().zip(&mut self.speeds) {
            if let Some(speed) = packet.real(name) {
                (*held, self.is_pwm) = (speed.clamp(-1e6, 1e6), false);
            }
        }
        for (name, wheel) in self.layout.pwm_names().iter().zip(&mut self.wheels) {
            if let Some(pwm) = packet.real(name) {
                (wheel.pwm, self.is_pwm) = (pwm.clamp(-1.0, 1.0) as f32, true);
            }
        }
        if was_pwm && !self.is_pwm {
            self.wheels.iter_mut().for_each(|wheel| wheel.aim = wheel.speed);
        }
    }

    /// Brings each motor's aim toward the command, within its limits.
    pub fn aim(&mut self, dt_s: f32) {
        let free_speed = self.spec.free_speed.map_or(f32::INFINITY, |speed| speed as f32);
        if self.is_pwm {
            return self.wheels.iter_mut().for_each(|wheel| wheel.aim = wheel.pwm * free_speed * wheel.gain);
        }
        let command = Twist::from_array(self.speeds.map(|own| own as f32));
        let most = free_speed.min(self.spec.max_speed as f32);
        let step = self.spec.max_acceleration.map_or(f32::INFINITY, |limit| limit as f32 * dt_s);
        // Omnidirectional wheels slow down together, which keeps the direction.
        let fastest = || self.patches.iter().map(|patch| patch.row().dot(command).abs()).fold(most, f32::max);
        let share = if self.layout.is_omni() { most / fastest() } else { 1.0 };
        for (index, (wheel, patch)) in self.wheels.iter_mut().zip(&self.patches).enumerate() {
            let wanted = if self.layout.is_omni() { patch.row().dot(command) * share } else { command[index] };
            wheel.aim = (wanted.clamp(-most, most) * wheel.gain).clamp(wheel.aim - step, wheel.aim + step);
        }
    }

    /// The surface speed that a wheel loses for each newton. A motor that holds a speed loses none.
    pub fn droop(&self) -> f32 {
        match (self.spec.free_speed, self.spec.stall_force) {
            (Some(free_speed), Some(stall_force)) if self.is_pwm => (free_speed / stall_force) as f32,
            _ => 0.0,
        }
    }

    /// The greatest force of one motor, backward and forward, on a floor that passes at this speed.
    pub fn force_limits(&self, speed: f32) -> [f32; 2] {
        let most = self.spec.max_force.map_or(f32::INFINITY, |force| force as f32);
        match (self.spec.free_speed, self.spec.stall_force) {
            // To hold a speed, it has no more than the full duty cycle.
            (Some(free_speed), Some(stall_force)) if !self.is_pwm => {
                [-speed, speed].map(|own| (stall_force as f32 * (1.0 - own / free_speed as f32)).clamp(0.0, most))
            }
            _ => [most; 2],
        }
    }

    /// The twist under which the patches slide least, for these surface speeds.
    pub fn twist(&self, speed: fn(&Wheel) -> f32) -> Twist {
        self.patches.iter().map(|patch| patch.row() * speed(&self.wheels[patch.wheel])).sum::<Twist>() / self.weights
    }
}

/// The impulse that cancels a slip, along and across, where a unit of it takes `response` off each part. Past `grip`
/// the patch slides, and the impulse is the one of that size which is in line with the slip that is left.
pub fn within_grip(slip: Vec2, response: Vec2, grip: f32) -> Vec2 {
    if grip <= 1e-12 {
        return Vec2::ZERO;
    }
    // The slip that is left is `sliding` times the impulse.
    let (mut impulse, mut sliding) = (slip / response, 0.0);
    for _ in 0..NEWTON_STEPS {
        let size = impulse.length();
        if size <= grip * 1.001 {
            break;
        }
        let direction = impulse / size;
        sliding += (size / grip - 1.0) / (direction * direction / (response + sliding)).element_sum();
        impulse = slip / (response + sliding);
    }
    impulse.clamp_length_max(grip)
}

/// What is left of an impulse that asks too much of the motor, if it does. `wanted` is the impulse without any limit.
pub fn overloaded(impulse: Vec2, wanted: Vec2, motor: [f32; 2], grip: f32) -> Option<Vec2> {
    let motor = motor[usize::from(impulse.x > 0.0)];
    (impulse.x.abs() > motor).then(|| {
        let grip_left = (grip * grip - motor * motor).max(0.0).sqrt();
        Vec2::new(motor.copysign(wanted.x), wanted.y.clamp(-grip_left, grip_left))
    })
}
