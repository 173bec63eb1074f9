//! Steers a wheeled robot by its odometry. Points are in the world, seen from above.

use crate::devices::{direction, from_above};
use crate::link::Turn;
use crate::model::{Packet, Result, Value};
use crate::scenario::{DeviceKind, DeviceSpec, Filter, ObjectSpec, Script};
use crate::sim::World;
use crate::sim::math::{Bounds, Pose, Space, Vec2, Vec3};

/// The turn rate for each radian off course, and the speed for each metre left.
const TURN_GAIN: f32 = 6.0;
const APPROACH_GAIN: f32 = 4.0;
const MAX_TURN_RAD_S: f32 = 3.0;
/// Further off course than this, it turns on the spot.
const OFF_COURSE_RAD: f32 = 0.8;
const FACING_RAD: f32 = 0.01;
/// A robot that has neither moved nor turned for this long backs off, for half as long.
const STUCK_S: f64 = 1.0;
/// It passes an obstacle at this angle: the cosine and sine of 70°.
const DETOUR: Vec2 = Vec2::new(0.342, 0.940);

/// A position and a unit heading.
#[derive(Clone, Copy)]
struct Place {
    position: Vec2,
    heading: Vec2,
}

impl Place {
    fn of(pose: Pose) -> Self {
        Self {
            position: from_above(pose.translation),
            heading: from_above(pose.rotation * Vec3::Z).normalize_or(Vec2::X),
        }
    }

    fn outer(self, point: Vec2) -> Vec2 {
        self.position + self.heading.rotate(point)
    }

    fn inner(self, point: Vec2) -> Vec2 {
        (self.heading * Vec2::new(1.0, -1.0)).rotate(point - self.position)
    }
}

/// A sensor's name, and its place from the drive.
type Sensor = Option<(String, Place)>;

pub struct Pilot {
    drive: String,
    /// The wheel speed that turns it by one radian a second; none for omnidirectional wheels.
    lever: Option<f32>,
    speed: f32,
    avoid: f32,
    odometry: Sensor,
    elements: Sensor,
    lidar: Sensor,
    carried: Sensor,
    start: Place,
    place: Place,
    /// The last reading of elements, and where the robot was for it.
    seen: Option<(Packet, Place)>,
    /// The points closer than `avoid` in the last scan.
    obstacles: Vec<Vec2>,
    /// How many objects the robot carries.
    pub load: usize,
    /// Where it last made progress, and when.
    progress: Option<(Place, f64)>,
    backing_until_s: f64,
    sent: Option<[f64; 2]>,
}

impl Pilot {
    /// None for a robot without wheels or without odometry.
    pub fn new(robot: &ObjectSpec, script: &Script, world: &World, space: Space) -> Option<Self> {
        let own = |device: &DeviceSpec| space.pose(device.position, device.rotation_deg);
        // A sensor on a link is taken to stay where it starts.
        let mount = |device: &DeviceSpec| robot.arms_under(device).fold(own(device), |pose, arm| own(arm) * pose);
        let drive = robot.devices.iter().find(|device| device.kind.is_wheels())?;
        let sensor = |is_kind: fn(&DeviceKind) -> bool| {
            let device = robot.devices.iter().find(|device| is_kind(&device.kind))?;
            Some((device.name.clone(), Place::of(mount(drive).inv_mul(&mount(device)))))
        };
        let start = Place::of(world.pose(world.find(&robot.name).ok()?) * mount(drive));
        Some(Self {
            drive: drive.name.clone(),
            lever: match drive.kind {
                DeviceKind::Differential { width, .. } => Some(width as f32 / 2.0),
                DeviceKind::Tracks { width, length, .. } => {
                    Some((width / 2.0 + length * length / (8.0 * width)) as f32)
                }
                _ => None,
            },
            speed: script.speed as f32,
            avoid: script.avoid as f32,
            odometry: Some(sensor(|kind| matches!(kind, DeviceKind::Odometry {}))?),
            elements: sensor(|kind| matches!(kind, DeviceKind::Elements { .. })),
            lidar: sensor(|kind| matches!(kind, DeviceKind::Lidar { .. })).filter(|_| script.avoid > 0.0),
            carried: sensor(|kind| matches!(kind, DeviceKind::Carried {})),
            start,
            place: start,
            seen: None,
            obstacles: Vec::new(),
            load: 0,
            progress: None,
            backing_until_s: 0.0,
            sent: None,
        })
    }

    pub fn sense(&mut self, readings: &[Packet]) {
        let of = |sensor: &Sensor| {
            let (name, mount) = sensor.as_ref()?;
            Some((readings.iter().find(|reading| reading.name == *name)?, *mount))
        };
        let real = |reading: &Packet, name| reading.real(name).unwrap_or_default();
        if let Some((reading, _)) = of(&self.odometry) {
            let position = self.start.outer(Vec2::new(real(reading, "x") as f32, real(reading, "y") as f32));
            self.place = Place { position, heading: self.start.heading.rotate(direction(real(reading, "theta"))) };
        }
        if let Some((reading, _)) = of(&self.elements) {
            self.seen = Some((reading.clone(), self.place));
        }
        if let Some((reading, _)) = of(&self.carried) {
            self.load = real(reading, "count") as usize;
        }
        if let Some((reading, mount)) = of(&self.lidar)
            && let Some(Value::Bytes(ranges)) = reading.get("ranges")
        {
            let ranges = ranges.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).enumerate();
            let near = ranges.filter(|&(_, range)| range > 0.0 && range < self.avoid);
            let point = |(beam, range)| direction(real(reading, "first") + beam as f64 * real(reading, "step")) * range;
            self.obstacles = near.map(|beam| self.place.outer(mount.outer(point(beam)))).collect();
        }
    }

    /// The nearest wanted element in sight, within a region.
    pub fn nearest_element(&self, wanted: &Filter, region: &Bounds) -> Option<Vec2> {
        let ((reading, place), (_, mount)) = (self.seen.as_ref()?, self.elements.as_ref()?);
        let corners = [region.min, region.max].map(from_above);
        (0..reading.real("count")? as usize).find_map(|index| {
            let [kind, color, x, y] = ["kind", "color", "x", "y"].map(|name| format!("{name}{index}"));
            let point = place.outer(mount.outer(Vec2::new(reading.real(&x)? as f32, reading.real(&y)? as f32)));
            let is_inside = point.clamp(corners[0].min(corners[1]), corners[0].max(corners[1])) == point;
            (is_inside && wanted.accepts("", reading.text(&kind), reading.text(&color))).then_some(point)
        })
    }

    /// Drives toward a goal. Returns true, and stops, once it is there.
    pub fn go_to(&mut self, turn: &mut Turn<'_>, goal: Vec2, tolerance: f32) -> Result<bool> {
        let to_goal = self.place.inner(goal);
        if to_goal.length() <= tolerance {
            return self.stop(turn).map(|()| true);
        }
        let (course, speed) = (self.detour(to_goal), self.speed.min(APPROACH_GAIN * to_goal.length()));
        let is_backing = self.is_backing(turn.clock().time_s);
        let command = match self.lever {
            _ if is_backing => self.reverse(),
            Some(lever) => {
                let error_rad = libm::atan2f(course.y, course.x);
                steer(speed * (1.0 - error_rad.abs() / OFF_COURSE_RAD).max(0.0), error_rad, lever)
            }
            None => course * speed,
        };
        self.send(turn, command).map(|()| false)
    }

    /// Turns toward a point. Returns true once it faces it.
    pub fn face(&mut self, turn: &mut Turn<'_>, point: Vec2) -> Result<bool> {
        let to_point = self.place.inner(point);
        let error_rad = libm::atan2f(to_point.y, to_point.x);
        match self.lever {
            _ if error_rad.abs() <= FACING_RAD => return Ok(true),
            Some(lever) => self.send(turn, steer(0.0, error_rad, lever))?,
            None => {
                self.sent = None;
                turn.send(self.omni([0.0; 2], turn_rate(error_rad).into()))?;
            }
        }
        Ok(false)
    }

    pub fn stop(&mut self, turn: &mut Turn<'_>) -> Result<()> {
        self.send(turn, Vec2::ZERO)?;
        // The next step may command the drive itself.
        (self.progress, self.sent) = (None, None);
        Ok(())
    }

    /// The unit direction to the goal, or around the nearest obstacle on the way there.
    fn detour(&self, to_goal: Vec2) -> Vec2 {
        let course = to_goal.normalize_or(Vec2::X);
        let in_the_way = (self.obstacles.iter().map(|&point| self.place.inner(point)))
            .filter(|point| {
                point.dot(course) > DETOUR.x * point.length() && point.length() < to_goal.length() + self.avoid / 2.0
            })
            .min_by(|one, other| one.length_squared().total_cmp(&other.length_squared()));
        in_the_way.map_or(course, |point| {
            let side = if point.perp_dot(course) > 0.0 { 1.0 } else { -1.0 };
            point.normalize_or(Vec2::X).rotate(DETOUR * Vec2::new(1.0, side))
        })
    }

    fn is_backing(&mut self, time_s: f64) -> bool {
        let (last, since_s) = *self.progress.get_or_insert((self.place, time_s));
        if last.position.distance(self.place.position) > 0.01 || last.heading.dot(self.place.heading) < 0.99 {
            self.progress = None;
        } else if time_s - since_s >= STUCK_S {
            (self.progress, self.backing_until_s) = (None, time_s + STUCK_S / 2.0);
        }
        time_s < self.backing_until_s
    }

    /// Backward on a curve, so that the next try differs.
    fn reverse(&self) -> Vec2 {
        Vec2::new(-0.6, -0.3) * self.speed
    }

    /// Sends `left` and `right`, or `vx` and `vy`, to the millimetre a second and only if they change.
    fn send(&mut self, turn: &mut Turn<'_>, command: Vec2) -> Result<()> {
        let command @ [first, second] =
            command.to_array().map(|speed| (f64::from(speed) * 1000.0).round() / 1000.0 + 0.0);
        if self.sent.replace(command) == Some(command) {
            return Ok(());
        }
        turn.send(match self.lever {
            Some(_) => Packet::new(&self.drive).with("left", first).with("right", second),
            None => self.omni(command, 0.0),
        })
    }

    fn omni(&self, [vx, vy]: [f64; 2], omega: f64) -> Packet {
        Packet::new(&self.drive).with("vx", vx).with("vy", vy).with("omega", omega)
    }
}

fn turn_rate(error_rad: f32) -> f32 {
    (TURN_GAIN * error_rad).clamp(-MAX_TURN_RAD_S, MAX_TURN_RAD_S)
}

/// The left and right speeds.
fn steer(speed: f32, error_rad: f32, lever: f32) -> Vec2 {
    Vec2::splat(speed) + Vec2::new(-lever, lever) * turn_rate(error_rad)
}
