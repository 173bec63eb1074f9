//! One robot's topics and frames, by REP 103 and 105.

use std::collections::BTreeMap;

use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};
use serde_json::Value as Json;

use super::joints::{self, Wheels};
use super::messages::{self, IMU, JOINT_STATE, LASER_SCAN, ODOMETRY, POSE_STAMPED, Placement, Pose, Scan, TF_MESSAGE};
use super::names::Names;
use super::{Outbox, TF, nanoseconds, world_frame};
use crate::coords::{Axes, Frame};
use crate::model::{Header, Message, Mount, Packet, Transform, Value};

const USUAL_RATE_HZ: f64 = 60.0;

pub struct Robot {
    pub name: String,
    world: String,
    base: String,
    /// The index of its object and of the topic for its true pose, unless that object was left out.
    truth: Option<(usize, usize)>,
    tf: usize,
    /// By their names.
    devices: BTreeMap<String, Device>,
    sensor_frames: Vec<SensorFrame>,
}

struct Device {
    topic: usize,
    frame: String,
    latency_s: f64,
    kind: Kind,
}

enum Kind {
    Odometry(Odometry),
    Lidar { range_m: f64, period_s: f64 },
    Imu { variance: f64 },
    Limb,
    Wheels(Wheels),
}

struct Odometry {
    /// Where the drive is on the robot. A reading is of that point.
    drive: Isometry3<f64>,
    /// The first odometry of a robot places it in the TF tree.
    is_in_tree: bool,
    last: Option<(f64, Isometry3<f64>)>,
}

struct SensorFrame {
    name: String,
    /// The index of the link that it moves with.
    link: Option<usize>,
    mount: Isometry3<f64>,
}

impl Robot {
    pub fn new(
        header: &Header,
        name: &str,
        prefix: &str,
        names: &mut Names,
        outbox: &mut Outbox,
        warnings: &mut Vec<String>,
    ) -> Self {
        let index_of = |name: &str| header.objects.iter().position(|object| object.name == name);
        let mounts: Vec<_> =
            header.scene.iter().flat_map(|scene| &scene.mounts).filter(|own| own.robot == name).collect();
        let drive = mounts.iter().find(|own| is_drive(own)).map_or_else(Isometry3::identity, |own| mount_pose(own));
        let truth = |object| (object, outbox.topic(&format!("/{prefix}ground_truth"), POSE_STAMPED));
        let mut robot = Self {
            name: name.into(),
            world: world_frame(header),
            base: names.unique(prefix, "base_link"),
            truth: index_of(name).map(truth),
            tf: outbox.topic(TF, TF_MESSAGE),
            devices: BTreeMap::new(),
            sensor_frames: Vec::new(),
        };
        for (index, mount) in mounts.iter().enumerate() {
            let spec = spec_of(header, mount);
            let is_first = mounts[..index].iter().all(|earlier| earlier.kind != mount.kind);
            let (word, message, kind) = match &*mount.kind {
                "odometry" => ("odom", ODOMETRY, Kind::Odometry(Odometry { drive, is_in_tree: is_first, last: None })),
                "imu" => {
                    let variance = spec["noise"]["deviation"].as_f64().unwrap_or(0.0).powi(2);
                    ("imu", IMU, Kind::Imu { variance })
                }
                "arm" | "legs" => ("joint_states", JOINT_STATE, Kind::Limb),
                "lidar" => {
                    let Some(range_m) = spec["range"].as_f64() else {
                        warnings.push(format!(
                            "the scans of {name}'s {} are left out: only a whole match says its range",
                            mount.name
                        ));
                        continue;
                    };
                    let period_s = 1.0 / spec["rate_hz"].as_f64().unwrap_or(USUAL_RATE_HZ);
                    ("scan", LASER_SCAN, Kind::Lidar { range_m, period_s })
                }
                _ => match Wheels::new(&mount.name, spec) {
                    Some(wheels) if is_drive(mount) => ("joint_states", JOINT_STATE, Kind::Wheels(wheels)),
                    _ => continue,
                },
            };
            let is_plain = is_first || message == JOINT_STATE;
            let space =
                if is_plain { format!("/{prefix}") } else { names.unique(&format!("/{prefix}"), &mount.name) + "/" };
            let frame = match kind {
                Kind::Odometry(_) if is_first => names.unique(prefix, "odom"),
                Kind::Odometry(_) => names.unique(prefix, &format!("{}_odom", mount.name)),
                Kind::Lidar { .. } | Kind::Imu { .. } => {
                    let frame = names.unique(prefix, &format!("{}_link", mount.name));
                    // A link that was left out of the stream takes its sensors' frames with it.
                    let link = mount.link.as_deref().map(index_of);
                    if link != Some(None) {
                        let mount = mount_pose(mount);
                        robot.sensor_frames.push(SensorFrame { name: frame.clone(), link: link.flatten(), mount });
                    }
                    frame
                }
                Kind::Limb | Kind::Wheels(_) => String::new(),
            };
            let topic = outbox.topic(&(space + word), message);
            let latency_s = spec["latency_s"].as_f64().unwrap_or(0.0);
            robot.devices.insert(mount.name.clone(), Device { topic, frame, latency_s, kind });
        }
        if robot.fixed_frames().next().is_some() {
            outbox.topic("/tf_static", TF_MESSAGE);
        }
        robot
    }

    pub fn fixed_frames(&self) -> impl Iterator<Item = Placement<'_>> {
        let fixed = self.sensor_frames.iter().filter(|frame| frame.link.is_none());
        fixed.map(|frame| (&*self.base, &*frame.name, parts(frame.mount)))
    }

    /// The true pose, and the frames of the sensors that are on links.
    pub fn publish_poses(&self, transforms: &[Transform], time_ns: u64, outbox: &mut Outbox) {
        let Some((object, topic)) = self.truth else { return };
        let Some(own) = transforms.get(object).map(isometry) else { return };
        if !own.translation.x.is_finite() {
            return;
        }
        outbox.messages.push((topic, messages::pose(time_ns, &self.world, parts(own))));
        let placed = self.sensor_frames.iter().filter_map(|frame| {
            let link = transforms.get(frame.link?).map(isometry).filter(|link| link.translation.x.is_finite())?;
            Some((&*self.base, &*frame.name, parts(own.inv_mul(&link) * frame.mount)))
        });
        let placed: Vec<_> = placed.collect();
        if !placed.is_empty() {
            outbox.messages.push((self.tf, messages::transforms(time_ns, placed)));
        }
    }

    /// A reading that lacks a variable of its kind gives nothing.
    pub fn publish_reading(&mut self, message: &Message, arrival_ns: u64, outbox: &mut Outbox) -> Option<()> {
        let reading = &message.packet;
        let Device { topic, frame, latency_s, kind } = self.devices.get_mut(&reading.name)?;
        let time_ns = arrival_ns.saturating_sub(nanoseconds(whole_ticks_s(*latency_s, message)));
        let bytes = match kind {
            Kind::Odometry(odometry) => {
                let (pose, linear, angular) = odometry.advance(reading, message.time_s)?;
                let placement = (&**frame, &*self.base, pose);
                if odometry.is_in_tree {
                    outbox.messages.push((self.tf, messages::transforms(time_ns, [placement])));
                }
                messages::odometry(time_ns, placement, linear, angular)
            }
            Kind::Lidar { range_m, period_s } => messages::scan(time_ns, frame, scan(reading, *range_m, *period_s)?),
            Kind::Imu { variance } => {
                let rates = reals(reading, ["gx", "gy", "gz"])?;
                messages::imu(time_ns, frame, rates, reals(reading, ["ax", "ay", "az"])?, *variance)
            }
            Kind::Limb => messages::joint_state(time_ns, &joints::of_limb(reading)),
            Kind::Wheels(wheels) => messages::joint_state(time_ns, wheels.state(reading, message.time_s)?),
        };
        outbox.messages.push((*topic, bytes));
        Some(())
    }
}

impl Odometry {
    /// The robot's pose from its start, and its mean speeds since the last reading, along its own axes.
    fn advance(&mut self, reading: &Packet, time_s: f64) -> Option<(Pose, [f64; 3], [f64; 3])> {
        let [x, y, theta] = reals(reading, ["x", "y", "theta"])?;
        let pose = self.drive * Isometry3::new(Vector3::new(x, y, 0.0), Vector3::z() * theta) * self.drive.inverse();
        let Some((last_s, last)) = self.last.replace((time_s, pose)).filter(|(last_s, _)| *last_s < time_s) else {
            return Some((parts(pose), [0.0; 3], [0.0; 3]));
        };
        let moved = last.inv_mul(&pose);
        let turn = moved.rotation.scaled_axis();
        // Seen from halfway through the turn, an arc has no sideways part.
        let travel = UnitQuaternion::new(-turn / 2.0) * moved.translation.vector;
        Some((parts(pose), (travel / (time_s - last_s)).into(), (turn / (time_s - last_s)).into()))
    }
}

/// By REP 117, a miss is infinite and a lost beam is NaN.
fn scan(reading: &Packet, range_m: f64, period_s: f64) -> Option<Scan> {
    let Value::Bytes(bytes) = reading.get("ranges")? else { return None };
    let beam = |&bytes: &[u8; 4]| match f32::from_le_bytes(bytes) {
        0.0 => f32::NAN,
        distance if distance >= range_m as f32 => f32::INFINITY,
        distance => distance,
    };
    let ranges = bytes.as_chunks().0.iter().map(beam).collect();
    Some(Scan { first_rad: reading.real("first")?, step_rad: reading.real("step")?, period_s, range_m, ranges })
}

/// A device's latency as the simulator rounds it up.
fn whole_ticks_s(latency_s: f64, message: &Message) -> f64 {
    let tick_s = message.time_s / message.tick as f64;
    if tick_s > 0.0 && tick_s.is_finite() { (latency_s / tick_s - 1e-6).ceil().max(0.0) * tick_s } else { 0.0 }
}

fn reals(reading: &Packet, [a, b, c]: [&str; 3]) -> Option<[f64; 3]> {
    Some([reading.real(a)?, reading.real(b)?, reading.real(c)?])
}

fn is_drive(mount: &Mount) -> bool {
    ["differential", "tracks", "omni"].contains(&&*mount.kind)
}

/// What the scenario says of a device; null if the stream has no scenario.
fn spec_of<'a>(header: &'a Header, mount: &Mount) -> &'a Json {
    let named = |list: &'a Json, name: &str| list.as_array()?.iter().find(|item| item["name"] == name);
    let find =
        || named(&named(&header.provenance.as_ref()?.scenario["objects"], &mount.robot)?["devices"], &mount.name);
    find().unwrap_or(&Json::Null)
}

/// Where a device is on its robot or its link, along ROS's axes.
pub fn mount_pose(mount: &Mount) -> Isometry3<f64> {
    isometry(&Transform { position: mount.position, rotation: mount.rotation, ..Transform::IDENTITY })
}

fn isometry(transform: &Transform) -> Isometry3<f64> {
    let pose = Axes::new(Frame::Ros, None).express(transform);
    let rotation = UnitQuaternion::new_normalize(Quaternion::from(pose.rotation));
    Isometry3::from_parts(pose.position.into(), rotation)
}

fn parts(pose: Isometry3<f64>) -> Pose {
    (pose.translation.vector.into(), pose.rotation.coords.into())
}
