//! The rolling model: a free body on sprung wheels, which grip by each surface's friction. It works in the world's frame.

use std::f32::consts::TAU;

use super::layout::Twist;
use super::motors::{Drivetrain, Wheel, overloaded, within_grip};
use super::suspension::{Suspension, Touch};
use crate::devices::Context;
use crate::sim::math::{Vec2, Vec3};
use crate::sim::{FreeBody, Velocity};

/// The natural frequency of the robot on its driven wheels, if the ticks are short enough to follow it.
const BOUNCE_HZ: f32 = 20.0;
const TICKS_PER_BOUNCE: f32 = 12.0;
/// The solver passes over the contacts this often, or until no speed changes by more than this.
const PASSES: usize = 24;
const SETTLED: f32 = 1e-6;
/// The share of the last tick's impulses that it starts from. Under 1, so that wheels do not stay braced against each other.
const WARM_START: f32 = 0.9;
/// How much of the last tick's unexplained push is added to the estimate. All of it would make light links ring.
const LEARNING: f32 = 0.5;

pub struct RollingModel {
    suspension: Suspension,
    /// Set at the first tick, once the robot has all its links.
    spring: Option<Spring>,
    /// The velocity that gravity and the wheels alone would have left.
    foreseen: Option<Velocity>,
    /// What links, contacts and forces add in a tick. Expecting it again keeps the robot from creeping.
    disturbance: Velocity,
    /// Each roller's in the last tick: normal, along and across.
    impulses: Vec<Vec3>,
}

#[derive(Clone, Copy)]
struct Spring {
    stiffness: f32,
    damping: f32,
    /// How far a driven wheel's is pressed at rest.
    preload: f32,
}

/// One direction in which a contact pushes.
#[derive(Clone, Copy)]
struct Row {
    direction: Vec3,
    moment: Vec3,
    /// What a unit impulse adds to the robot's velocity, and to the speed of the contact in this direction.
    effect: Velocity,
    response: f32,
    floor_speed: f32,
}

struct Contact {
    touch: Touch,
    /// Normal, along and across.
    rows: [Row; 3],
    impulse: Vec3,
    /// The normal impulse is `push - resistance × the speed away from the floor`.
    push: f32,
    resistance: f32,
    /// Its motor, with its share of that motor.
    motor: Option<(usize, f32)>,
    is_overloaded: bool,
}

impl Row {
    fn new(direction: Vec3, touch: &Touch, body: &FreeBody) -> Self {
        let moment = (touch.surface.point - body.center).cross(direction);
        let effect = Velocity { linear: direction / body.mass, angular: body.inverse_inertia * moment };
        let response = 1.0 / body.mass + moment.dot(effect.angular);
        Self { direction, moment, effect, response, floor_speed: touch.surface.velocity.dot(direction) }
    }

    /// Relative to the floor.
    fn speed(&self, velocity: Velocity) -> f32 {
        self.direction.dot(velocity.linear) + self.moment.dot(velocity.angular) - self.floor_speed
    }
}

impl Spring {
    /// Critically damped, and pressed at rest by the robot's weight on its driven wheels.
    fn new(context: &Context<'_>, wheels: usize) -> Self {
        let world = &*context.world;
        let rate = TAU * BOUNCE_HZ.min(world.tick_hz() as f32 / TICKS_PER_BOUNCE);
        let mass = world.whole_mass(context.robot) / wheels as f32;
        Self {
            stiffness: mass * rate * rate,
            damping: 2.0 * mass * rate,
            preload: world.gravity().max(0.0) / (rate * rate),
        }
    }
}

impl Contact {
    /// Sets the impulse of one row. Returns how much that changes the contact's speed.
    fn apply(&mut self, row: usize, impulse: f32, velocity: &mut Velocity) -> f32 {
        let change = impulse - std::mem::replace(&mut self.impulse[row], impulse);
        *velocity = *velocity + self.rows[row].effect * change;
        (change * self.rows[row].response).abs()
    }

    /// The speed that a row would have without its own impulse.
    fn free_speed(&self, row: usize, velocity: Velocity) -> f32 {
        self.rows[row].speed(velocity) - self.rows[row].response * self.impulse[row]
    }

    fn solve(&mut self, drive: &Drivetrain, velocity: &mut Velocity, dt_s: f32) -> f32 {
        let pressed = self.push - self.resistance * self.free_speed(0, *velocity);
        let change = self.apply(0, (pressed / (1.0 + self.resistance * self.rows[0].response)).max(0.0), velocity);
        let Some((wheel, share)) = self.motor else { return change };

        let across = if drive.layout.is_omni() { 0.0 } else { -self.free_speed(2, *velocity) };
        let slip = Vec2::new(drive.wheels[wheel].aim - self.free_speed(1, *velocity), across);
        let response = Vec2::new(self.rows[1].response + drive.droop() / (share * dt_s), self.rows[2].response);
        let grip = self.touch.surface.friction.min(drive.spec.traction as f32) * self.impulse.x;
        let impulse = within_grip(slip, response, grip);
        let motor = drive.force_limits(self.rows[1].speed(*velocity)).map(|force| force * share * dt_s);
        let limited = overloaded(impulse, slip / response, motor, grip);
        self.is_overloaded = limited.is_some();
        let impulse = limited.unwrap_or(impulse);
        change.max(self.apply(1, impulse.x, velocity)).max(self.apply(2, impulse.y, velocity))
    }
}

impl RollingModel {
    pub fn new(suspension: Suspension) -> Self {
        let impulses = vec![Vec3::ZERO; suspension.rollers.len()];
        Self { suspension, spring: None, foreseen: None, disturbance: Velocity::default(), impulses }
    }

    pub fn actuate(&mut self, drive: &mut Drivetrain, context: &mut Context<'_>) {
        let (body, dt_s) = (context.world.free_body(context.robot), context.world.dt_s() as f32);
        let unexplained = body.velocity - self.foreseen.unwrap_or(body.velocity);
        self.disturbance = self.disturbance + (unexplained - self.disturbance) * LEARNING;
        let mut velocity = body.velocity + self.disturbance;
        velocity.linear.y -= context.world.gravity() * dt_s;

        let mut contacts = self.contacts(drive, context, &body);
        for contact in &mut contacts {
            let start = std::mem::take(&mut self.impulses[contact.touch.roller]) * WARM_START;
            for row in 0..3 {
                contact.apply(row, start[row], &mut velocity);
            }
        }
        for _ in 0..PASSES {
            let changes = contacts.iter_mut().map(|contact| contact.solve(drive, &mut velocity, dt_s));
            if changes.fold(0.0, f32::max) <= SETTLED {
                break;
            }
        }
        self.foreseen = Some(velocity - self.disturbance);
        turn_wheels(drive, &contacts, velocity, dt_s);

        self.impulses.fill(Vec3::ZERO);
        // Asleep, it would not feel its floor move away.
        context.world.wake(context.robot);
        for Contact { touch, rows, impulse, .. } in contacts.iter().filter(|contact| contact.impulse.x > 0.0) {
            self.impulses[touch.roller] += impulse;
            let force = (0..3).map(|row| rows[row].direction * impulse[row]).sum::<Vec3>() / dt_s;
            context.world.push_at(context.robot, force, touch.surface.point);
            touch
                .surface
                .object
                .into_iter()
                .for_each(|floor| context.world.push_at(floor, -force, touch.surface.point));
        }
    }

    fn contacts(&mut self, drive: &Drivetrain, context: &Context<'_>, body: &FreeBody) -> Vec<Contact> {
        let spring = *self.spring.get_or_insert_with(|| Spring::new(context, drive.patches.len()));
        let (dt_s, rotation) = (context.world.dt_s() as f32, context.pose().rotation);
        let margin = 4.0 * spring.preload + 2.0 * body.velocity.linear.length() * dt_s;
        let mut contacts = Vec::new();
        for touch in self.suspension.touches(context, margin) {
            let (normal, driven) = (touch.surface.normal, self.suspension.rollers[touch.roller].driven);
            let heading = rotation * driven.map_or(Vec3::Z, |(_, along)| along);
            let along = heading.reject_from_normalized(normal).normalize();
            let pressed = touch.depth + if driven.is_some() { spring.preload } else { 0.0 };
            let damping = if pressed > 0.0 { spring.damping } else { 0.0 };
            contacts.push(Contact {
                rows: [normal, along, normal.cross(along)].map(|direction| Row::new(direction, &touch, body)),
                touch,
                impulse: Vec3::ZERO,
                push: spring.stiffness * pressed * dt_s,
                resistance: (spring.stiffness * dt_s + damping) * dt_s,
                // The floor of a millionth keeps a share from being zero.
                motor: driven.map(|(wheel, _)| (wheel, pressed.max(1e-6))),
                is_overloaded: false,
            });
        }
        // The contacts of one wheel or track share its motor as they share its load.
        let mut loads = vec![0.0; drive.wheels.len()];
        contacts.iter().filter_map(|contact| contact.motor).for_each(|(wheel, load)| loads[wheel] += load);
        contacts
            .iter_mut()
            .filter_map(|contact| contact.motor.as_mut())
            .for_each(|(wheel, share)| *share /= loads[*wheel]);
        contacts
    }

    /// The travel that the encoders counted.
    pub fn observe(drive: &Drivetrain, context: &Context<'_>) -> Twist {
        drive.twist(Wheel::counted) * context.world.dt_s() as f32
    }
}

/// Sets each wheel's surface speed. One in the air runs free.
fn turn_wheels(drive: &mut Drivetrain, contacts: &[Contact], velocity: Velocity, dt_s: f32) {
    let droop = drive.droop();
    for (index, wheel) in drive.wheels.iter_mut().enumerate() {
        let own = || contacts.iter().filter(|contact| contact.motor.is_some_and(|(wheel, _)| wheel == index));
        let heaviest = own().max_by(|one, other| one.impulse.x.total_cmp(&other.impulse.x));
        wheel.force = own().map(|contact| contact.impulse.y).sum::<f32>() / dt_s;
        wheel.speed = match heaviest {
            Some(contact) if contact.is_overloaded => contact.rows[1].speed(velocity),
            _ => wheel.aim - droop * wheel.force,
        };
    }
}
