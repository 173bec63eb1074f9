//! The planar model: patches of friction under a robot that keeps level. It works in the drive's own frame.

use super::layout::Twist;
use super::limitations::Limitations;
use super::motors::{Drivetrain, Wheel, overloaded, within_grip};
use crate::devices::rig::Site;
use crate::devices::{Context, from_above, level};
use crate::model::{Error, Result};
use crate::sim::Planar;
use crate::sim::math::{Pose, Vec2, Vec3, Vec3Swizzles};

/// The friction solver passes over the patches this often, or until the twist changes by this little.
const PASSES: usize = 12;
const SETTLED: f32 = 1e-4;
/// A smaller change of velocity is left out, so that a robot at rest can sleep.
const NEGLIGIBLE: f32 = 1e-6;

pub struct PlanarModel {
    /// Of each patch in this tick: along, and across to the left.
    impulses: Vec<Vec2>,
    /// Where the drive was before the physics.
    before: Pose,
    /// The velocity that it gave the robot, to see what the rest of the world then added.
    given: (Vec3, f32),
    /// Motors without a force limit have met more than the wheels can push, and have not yet regained their speed.
    is_slipping: bool,
    limitations: Limitations,
}

impl PlanarModel {
    pub fn new(drive: &Drivetrain, site: &mut Site<'_>) -> Result<Self> {
        let before = site.world.pose(site.robot) * site.mount;
        if (before.rotation * Vec3::Y).y < 0.9999 {
            let error = Error::new("wheels must start level, on an upright robot").at("rotation_deg");
            return Err(error.with_help("with \"model\": \"rolling\" they may start on a slope"));
        }
        site.world.keep_level(site.robot, drive.spec.max_speed.max(drive.spec.free_speed.unwrap_or(0.0)))?;
        let start = site.world.planar(site.robot);
        Ok(Self {
            impulses: vec![Vec2::ZERO; drive.patches.len()],
            before,
            given: (start.velocity, start.turn_rate),
            is_slipping: false,
            limitations: Limitations::new(),
        })
    }

    /// The velocity of a twist along the world's axes.
    fn in_world(&self, twist: Twist) -> Vec3 {
        (self.before.rotation * level(twist.xy())).with_y(0.0)
    }

    /// What the floor's friction adds to the twist of the centre of mass in one tick.
    fn traction(
        &mut self,
        drive: &mut Drivetrain,
        twist: Twist,
        body: &Planar,
        center: Vec2,
        grip: f32,
        dt_s: f32,
    ) -> Twist {
        let (wheels, patches) = (drive.wheels.len() as f32, drive.patches.len() as f32);
        let (grip, droop) = (grip * dt_s / patches, drive.droop() / dt_s * patches / wheels);
        let across = if drive.layout.is_omni() { 0.0 } else { 1.0 };
        let (per_mass, per_inertia, mut added) = (1.0 / body.mass, 1.0 / body.inertia, Twist::ZERO);
        self.impulses.fill(Vec2::ZERO);
        for _ in 0..PASSES {
            let before = added;
            for (patch, held) in drive.patches.iter().zip(&mut self.impulses) {
                let (arm, now) = (patch.place - center, twist + added);
                let ground = now.xy() + arm.perp() * now.z;
                let (speed, aim) = (ground.dot(patch.along), drive.wheels[patch.wheel].aim);
                let slip = Vec2::new(aim - speed, -across * patch.along.perp_dot(ground));
                // One gain for both directions: only then does sliding friction oppose the slip.
                let response = per_mass + arm.length_squared() * per_inertia;
                let mut wanted = *held + slip * (1.0 / response);
                let mut impulse = wanted.clamp_length_max(grip);
                if droop > 0.0 {
                    let (slip, response) = (wanted * response, Vec2::new(response + droop, response));
                    (wanted, impulse) = (slip / response, within_grip(slip, response, grip));
                }
                let motor = drive.force_limits(speed).map(|force| force * dt_s * wheels / patches);
                let limited = overloaded(impulse, wanted, motor, grip);
                drive.wheels[patch.wheel].is_overloaded = limited.is_some();
                let impulse = limited.unwrap_or(impulse);
                let change = patch.along.rotate(impulse - *held);
                added += (change * per_mass).extend(arm.perp_dot(change) * per_inertia);
                *held = impulse;
            }
            if (added - before).abs().max_element() <= SETTLED {
                break;
            }
        }
        drive.wheels.iter_mut().for_each(|wheel| wheel.force = 0.0);
        for (patch, impulse) in drive.patches.iter().zip(&self.impulses) {
            drive.wheels[patch.wheel].force += impulse.x / dt_s;
        }
        added
    }

    pub fn actuate(&mut self, drive: &mut Drivetrain, context: &mut Context<'_>) {
        let (body, dt_s) = (context.world.planar(context.robot), context.world.dt_s() as f32);
        self.before = context.pose();
        // A robot may crawl slower than the speed at which bodies fall asleep.
        if drive.wheels.iter().any(|wheel| wheel.aim != 0.0) {
            context.world.wake(context.robot);
        }
        let own = |velocity: Vec3, turn_rate: f32| {
            from_above(self.before.inverse_transform_vector(velocity)).extend(-turn_rate)
        };
        let (center, now) =
            (from_above(self.before.inverse_transform_point(body.center)), own(body.velocity, body.turn_rate));
        // Whatever else pushed the robot in the last tick is expected to go on, or it would creep.
        let pushed = own(body.velocity - self.given.0, body.turn_rate - self.given.1);
        let expected = now + pushed;
        let grip = drive.spec.traction as f32 * body.mass * context.world.gravity().max(0.0);
        let added = if drive.has_force_limit() {
            self.traction(drive, expected, &body, center, grip, dt_s)
        } else {
            let twist = drive.twist(|wheel| wheel.aim);
            let wanted = twist + (center.perp() * twist.z).extend(0.0);
            let lever = drive.patches[0].place.length();
            let (most, most_turn) = (grip * dt_s / body.mass, grip * dt_s * lever / body.inertia);
            let within_grip =
                |change: Twist| change.xy().clamp_length_max(most).extend(change.z.clamp(-most_turn, most_turn));
            let asked = if self.is_slipping { wanted - expected } else { pushed };
            self.is_slipping = grip > 0.0 && within_grip(asked) != asked;
            if !self.is_slipping {
                self.given = (self.in_world(wanted), -wanted.z);
                if (wanted - now).abs().max_element() > NEGLIGIBLE {
                    context.world.launch(context.robot, self.given.0, Vec3::NEG_Y * wanted.z);
                }
                return;
            }
            within_grip(wanted - expected)
        };
        self.given = (body.velocity, body.turn_rate);
        if added.abs().max_element() > NEGLIGIBLE {
            self.given = (body.velocity + self.in_world(added), body.turn_rate - added.z);
            let (force, torque) = (self.in_world(added) * body.mass, Vec3::NEG_Y * added.z * body.inertia);
            context.world.push(context.robot, (force / dt_s).into(), (torque / dt_s).into());
        }
    }

    /// Sets each wheel's speed, and returns the travel that the encoders counted.
    pub fn observe(&mut self, drive: &mut Drivetrain, context: &mut Context<'_>) -> Twist {
        self.limitations.watch(context);
        let (moved, dt_s) = (self.before.inv_mul(&context.pose()), context.world.dt_s() as f32);
        let turned = -2.0 * libm::atanf(moved.rotation.y / moved.rotation.w);
        // Along the heading halfway through the tick, as odometry's sum takes it.
        let chord = from_above(moved.translation);
        let actual = (chord - chord.perp() * (turned / 2.0)).extend(turned);
        let (is_prescribed, droop) = (!drive.has_force_limit(), drive.droop());
        for (wheel, patch) in drive.wheels.iter_mut().zip(&drive.patches) {
            let follows_floor = is_prescribed || wheel.is_overloaded;
            wheel.speed = if follows_floor { patch.row().dot(actual) / dt_s } else { wheel.aim - droop * wheel.force };
        }
        if is_prescribed && drive.has_true_wheels() { actual } else { drive.twist(Wheel::counted) * dt_s }
    }
}
