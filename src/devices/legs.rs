//! Pairs of two-jointed legs. Only their motors are driven: the robot walks by its feet's friction.
//! A program sets each joint's angle, or leaves them to an alternating gait.

use std::f64::consts::{PI, TAU};

use super::rig::Site;
use super::{Context, Device};
use crate::link::DeviceInfo;
use crate::model::{Packet, Result, Shape};
use crate::scenario::{JointKind, LegsSpec};
use crate::sim::math::{Pose, Vec3, part, turn};
use crate::sim::{Joint, JointSpec};

// Lengths, as shares of a segment's.
/// From a standing hip down to the centre of its foot.
const STANDING: f64 = 1.6;
const FOOT_RADIUS: f64 = 0.15;
const LONGEST_STRIDE: f64 = 1.0;
const STEP_HEIGHT: f64 = 0.25;

/// Each joint's travel either way from standing.
const TRAVEL_RAD: f64 = 1.2;
const JOINT_SPEED_RAD_S: f64 = 12.0;
const GIVE_RAD: f32 = 0.1;

pub struct Legs {
    spec: LegsSpec,
    /// The hip and the knee of each leg: left then right, from the front pair back.
    motors: Vec<Motor>,
    /// The speed of the left and of the right side; none while the program sets the angles.
    gait: Option<[f64; 2]>,
    /// In cycles.
    phase: f64,
}

struct Motor {
    name: String,
    joint: Joint,
    goal: f64,
}

/// The forward angles from the vertical of a thigh and a shin that put the foot there.
fn reach(ahead: f64, below: f64) -> [f64; 2] {
    let (aim, bend) = (libm::atan2(ahead, below), libm::acos(libm::hypot(ahead, below) / 2.0));
    [aim + bend, aim - bend]
}

impl Legs {
    pub fn new(spec: &LegsSpec, site: &mut Site<'_>) -> Result<Self> {
        let (base, length) = (site.pose(), spec.segment as f32);
        let (radius, down) = (length * FOOT_RADIUS as f32, |share: f32| Pose::translation(0.0, -share * length, 0.0));
        let bone = part(Shape::Box { size: [radius, length - 2.0 * radius, radius] }, down(0.5));
        let foot = part(Shape::Sphere { radius }, down(1.0));
        let mut motors = Vec::new();
        for leg in 0..spec.pairs * 2 {
            let (side, index) = (f64::from(leg % 2) - 0.5, f64::from(leg / 2) / f64::from(spec.pairs - 1));
            let hip = Vec3::new((side * spec.width) as f32, 0.0, ((0.5 - index) * spec.length) as f32);
            let (mut parent, mut pivot) = (site.host, base * hip);
            let segments = [("hip", "thigh", vec![bone.clone()]), ("knee", "shin", vec![bone.clone(), foot.clone()])];
            for ((motor, segment, parts), angle_rad) in segments.into_iter().zip(reach(0.0, STANDING)) {
                let pose = Pose::from_parts(pivot, base.rotation * turn(Vec3::X, -angle_rad));
                let name = format!("{}_{segment}{leg}", site.name);
                let link = site.world.add_link(site.robot, &name, parts, spec.segment_mass, pose)?;
                let joint = JointSpec {
                    kind: JointKind::Swing,
                    // About the robot's left, a positive angle brings the foot forward.
                    frame: Pose::from_parts(pivot, base.rotation * turn(Vec3::Y, PI)),
                    limits: [-TRAVEL_RAD as f32, TRAVEL_RAD as f32],
                    max_force: spec.max_torque as f32,
                    give: GIVE_RAD,
                };
                motors.push(Motor {
                    name: format!("{motor}{leg}"),
                    joint: site.world.join(parent, link, &joint),
                    goal: 0.0,
                });
                if site.host != site.robot {
                    site.world.clear_of_chain(link);
                }
                (parent, pivot) = (link, (pose * down(1.0)).translation);
            }
        }
        Ok(Self { spec: spec.clone(), motors, gait: None, phase: 0.25 })
    }

    fn max_speed(&self) -> f64 {
        2.0 * LONGEST_STRIDE * self.spec.segment / self.spec.period_s
    }

    /// Each foot is down for half a cycle, going back at its side's speed, while its neighbours swing.
    fn walk(&mut self, speeds: [f64; 2], dt_s: f64) {
        let (is_moving, strides) = (speeds != [0.0; 2], speeds.map(|speed| LONGEST_STRIDE * speed / self.max_speed()));
        self.phase = if is_moving { (self.phase + dt_s / self.spec.period_s).fract() } else { 0.25 };
        let [standing_thigh, standing_shin] = reach(0.0, STANDING);
        for (leg, [hip, knee]) in self.motors.as_chunks_mut().0.iter_mut().enumerate() {
            let phase = (self.phase + ((leg + leg / 2) % 2) as f64 / 2.0).fract();
            let ahead = strides[leg % 2] * (2.0 * (phase - 0.5).abs() - 0.5);
            let lift = if is_moving && phase > 0.5 { -STEP_HEIGHT * libm::sin(TAU * phase) } else { 0.0 };
            let [thigh, shin] = reach(ahead, STANDING - lift);
            (hip.goal, knee.goal) = (thigh - standing_thigh, (shin - thigh) - (standing_shin - standing_thigh));
        }
    }
}

impl Device for Legs {
    fn info(&self, name: &str) -> DeviceInfo {
        let info = DeviceInfo::new(name, "legs").with_detail("width", self.spec.width);
        let info = info.with_limited_input("left", self.max_speed()).with_limited_input("right", self.max_speed());
        self.motors.iter().fold(info, |info, motor| info.with_limited_input(&motor.name, TRAVEL_RAD))
    }

    fn command(&mut self, packet: &Packet) {
        for motor in &mut self.motors {
            if let Some(goal) = packet.real(&motor.name) {
                (motor.goal, self.gait) = (goal.clamp(-TRAVEL_RAD, TRAVEL_RAD), None);
            }
        }
        let most = self.max_speed();
        for (side, name) in ["left", "right"].into_iter().enumerate() {
            if let Some(speed) = packet.real(name) {
                self.gait.get_or_insert_default()[side] = speed.clamp(-most, most);
            }
        }
    }

    fn actuate(&mut self, context: &mut Context<'_>) -> Result<()> {
        let dt_s = context.world.dt_s();
        if let Some(speeds) = self.gait {
            self.walk(speeds, dt_s);
        }
        for motor in &mut self.motors {
            motor.joint.approach(context.world, motor.goal as f32, (JOINT_SPEED_RAD_S * dt_s) as f32);
        }
        Ok(())
    }

    fn read(&mut self, context: &mut Context<'_>, reading: Packet) -> Packet {
        (self.motors.iter()).fold(reading, |reading, motor| {
            reading.with(&motor.name, context.measure(motor.joint.position(context.world)))
        })
    }
}
