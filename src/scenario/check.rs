//! The faults that a schema cannot see: names, and fields that contradict each other.

use std::collections::BTreeMap;

use super::actuator::MOST_SWING_RAD;
use super::file::{File, Region};
use super::{ArmSpec, BehaviourSpec, DeviceKind, DeviceSpec, Drive, Group, Inertia, JointKind, Motion, ObjectSpec};
use super::{Rule, ShapeSpec, Step, pose, unknown};
use crate::model::limits::{GROUPS, PIECES, TRIANGLES};
use crate::model::{ENTITY_TYPES, Error, Result, limits};

pub fn check(file: &File) -> Result<()> {
    require(!file.objects.is_empty(), "objects", "the list's length is 0: it must be at least 1")?;
    each(&file.objects, "objects", |object| check_object(object, file))?;
    each(&file.scoring, "scoring", check_rule)?;
    check_size(&[(&file.objects, 1)]).map_err(|error| error.at("objects"))?;
    let groups = file.objects.iter().filter(|object| object.group.is_some()).count();
    require(groups <= GROUPS, "objects", &format!("{groups} groups are above the limit of {GROUPS}"))?;
    let mut scaled = BTreeMap::new();
    for (_, part) in file.objects.iter().flat_map(ObjectSpec::all_shapes) {
        if let ShapeSpec::Mesh { file: name, scale, stretch } = &part.shape {
            scaled.insert((name, stretch.map(|own| (own * scale).to_bits())), file.meshes[name].triangles().len());
        }
    }
    let triangles: usize = scaled.values().sum();
    require(triangles <= TRIANGLES, "objects", &format!("{triangles} triangles are above the limit of {TRIANGLES}"))
}

/// Checks the size of a world that has each list of objects so many times.
pub fn check_size(lists: &[(&[ObjectSpec], usize)]) -> Result<()> {
    let members = |object: &ObjectSpec| object.group.as_ref().map_or(1, |group| group.max_count.unwrap_or(group.count));
    let total = |size: fn(&ObjectSpec) -> usize| -> usize {
        let once = |objects: &[ObjectSpec]| objects.iter().map(|own| size(own) * members(own) as usize).sum::<usize>();
        lists.iter().map(|(objects, times)| once(objects) * times).sum()
    };
    limits::check_objects(total(|_| 1))?;
    if total(pieces) > PIECES {
        return Err(Error::new(format!("there are more shapes, behaviours and waypoints than the limit of {PIECES}")));
    }
    Ok(())
}

fn pieces(object: &ObjectSpec) -> usize {
    let size = |own: &BehaviourSpec| if let BehaviourSpec::Waypoints(path) = own { path.points.len() } else { 1 };
    object.all_shapes().count() + object.behaviours.iter().map(size).sum::<usize>()
}

/// Checks a list's items. Their errors start with a field's name, which this makes a longer path.
fn each<T>(items: &[T], list: &str, check: impl Fn(&T) -> Result<()>) -> Result<()> {
    let check = |(index, item)| check(item).map_err(|error| within(&error, format!("{list}[{index}]")));
    items.iter().enumerate().try_for_each(check)
}

/// Puts `path` before the field that starts an error.
pub(crate) fn within(error: &Error, path: impl std::fmt::Display) -> Error {
    error.help().into_iter().fold(Error::new(format!("{path}.{}", error.message())), Error::with_help)
}

fn require(is_met: bool, field: &str, cause: &str) -> Result<()> {
    if is_met { Ok(()) } else { Err(Error::new(cause).at(field)) }
}

/// Checks a name against the specification's advice (section 7.3).
pub(crate) fn check_name(name: &str, field: &str) -> Result<()> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_plain && (1..=64).contains(&name.len()) {
        return Ok(());
    }
    let error = Error::new(format!("{:?} cannot be a name", &name[..name.floor_char_boundary(80)]));
    Err(error.at(field).with_help("use 1 to 64 of the characters A-Z, a-z, 0-9, _ and -"))
}

fn check_entity_type(word: &str, field: &str) -> Result<()> {
    match ENTITY_TYPES.iter().find(|own| own.eq_ignore_ascii_case(word) && **own != word) {
        Some(meant) => {
            Err(Error::new(format!("{word:?} is in the wrong case")).at(field).with_help(format!("write {meant:?}")))
        }
        None => check_name(word, field),
    }
}

fn check_object(object: &ObjectSpec, file: &File) -> Result<()> {
    check_entity_type(&object.entity_type, "entity_type")?;
    let is_dynamic = object.motion() == Motion::Dynamic;
    require(!is_dynamic || object.is_solid(), "motion", "a dynamic object needs a solid shape")?;
    require(object.locked_joints.is_empty(), "locked_joints", "only an object with a urdf has joints")?;
    check_inertia(object.inertia)?;
    let needs_shapes = object.center_of_mass.is_some() && object.inertia.is_none();
    require(!needs_shapes || object.is_solid(), "center_of_mass", "only an object with a solid shape has one")?;
    require(is_dynamic || object.rolling_resistance == 0.0, "rolling_resistance", "only a dynamic object has one")?;
    let top_speed = 400.0 * file.solver.length_scale;
    let speed = object.velocity.iter().map(|part| part * part).sum::<f64>().sqrt();
    let too_fast = format!("the limit is {top_speed} m/s, which is 400 times solver.length_scale");
    require(speed <= top_speed, "velocity", &too_fast)?;
    require(is_dynamic || speed == 0.0, "velocity", "only a dynamic object, with a solid shape, has one")?;
    require(is_dynamic || object.spin_deg_s == [0.0; 3], "spin_deg_s", "only a dynamic object has one")?;
    each(&object.behaviours, "behaviours", |behaviour| check_behaviour(behaviour, object.motion()))?;
    match &object.group {
        Some(group) => {
            check_name(&object.name.replace("{type}", "type"), "name")?;
            check_group(group).map_err(|error| within(&error, "group"))?;
            require(!object.is_robot(), "devices", "a group cannot have devices; list each robot")?;
        }
        None => check_name(&object.name, "name")?,
    }
    each(&object.devices, "devices", |device| check_device(device, object, file))?;
    require(object.team.is_none() || object.is_robot(), "team", "only an object with devices has one")?;
    object.team.iter().try_for_each(|team| check_name(team, "team"))?;
    require(object.script.is_none() || object.is_robot(), "script", "only an object with devices has one")?;
    each(object.script.as_ref().map_or(&[], |script| &script.steps), "script.steps", |step| match step {
        Step::Roam { region, .. } | Step::Fetch { region, .. } => check_region(region),
        _ => Ok(()),
    })
}

fn check_rule(rule: &Rule) -> Result<()> {
    require(rule.robot.is_some() != rule.team.is_some(), "robot", "give either a robot or a team")?;
    rule.name.iter().try_for_each(|name| check_name(name, "name"))
}

/// Checks that a device is on an arm that does not, in turn, stand on the device.
fn check_mount(device: &DeviceSpec, robot: &ObjectSpec) -> Result<()> {
    let Some(on) = &device.on else { return Ok(()) };
    let arms = robot.devices.iter().filter(|own| matches!(own.kind, DeviceKind::Arm(_)));
    let arms: Vec<_> = arms.map(|arm| arm.name.as_str()).collect();
    if !arms.contains(&on.as_str()) {
        return Err(unknown("arm", on, &arms).at("on"));
    }
    require(!device.kind.is_wheels(), "on", "wheels and tracks carry the whole robot, so they cannot be on a link")?;
    require(robot.arms_under(device).all(|arm| arm.name != device.name), "on", "the arm would be mounted on itself")
}

fn check_region(region: &Region) -> Result<()> {
    require((0..3).all(|axis| region.min[axis] <= region.max[axis]), "region", "min is above max along an axis")
}

fn check_group(group: &Group) -> Result<()> {
    require(group.max_count.is_none_or(|most| most >= group.count), "max_count", "it is below count; null removes it")?;
    require(group.region.is_some() != group.layers.is_some(), "region", "give either a region or layers")?;
    require(group.layers.is_none() || group.spacing > 0.0, "spacing", "a grid needs one above 0")?;
    require(group.layers.is_some() || group.jitter == 0.0, "jitter", "only a grid, which has layers, has one")?;
    group.entity_types.iter().try_for_each(|word| check_entity_type(word, "entity_types"))?;
    group.region.iter().try_for_each(check_region)
}

fn check_behaviour(behaviour: &BehaviourSpec, motion: Motion) -> Result<()> {
    let may_steer = motion == Motion::Prescribed;
    require(may_steer || !behaviour.steers(), "type", "this sets the pose, so the motion must be \"prescribed\"")?;
    match behaviour {
        BehaviourSpec::Wander(wander) => {
            require(wander.min_speed <= wander.max_speed, "min_speed", "it is above max_speed")?;
            check_region(&wander.region)
        }
        BehaviourSpec::Force(force) => {
            require(motion == Motion::Dynamic, "type", "a force moves only a dynamic object, with a solid shape")?;
            require(force.end_s.is_none_or(|end_s| end_s >= force.start_s), "end_s", "it is before start_s")
        }
        BehaviourSpec::Carry(carry) => {
            require(carry.release_s.is_none_or(|time_s| time_s >= carry.take_s), "release_s", "it is before take_s")
        }
        _ => Ok(()),
    }
}

fn check_device(device: &DeviceSpec, robot: &ObjectSpec, file: &File) -> Result<()> {
    let is_wheels = |device: &DeviceSpec| device.kind.is_wheels();
    let moves = |device: &DeviceSpec| is_wheels(device) || matches!(device.kind, DeviceKind::Legs(_));
    let earlier = || robot.devices.iter().take_while(|own| !std::ptr::eq(*own, device));
    check_name(&device.name, "name")?;
    require(earlier().all(|own| own.name != device.name), "name", "another device of this robot has it")?;
    require(device.rate_hz.is_none_or(|rate_hz| rate_hz <= file.tick_hz), "rate_hz", "it is above tick_hz")?;
    check_mount(device, robot)?;
    if let Some(drive) = device.kind.drive() {
        check_drive(drive, &device.kind)?;
    }
    let is_mesh = device.kind.zone().is_some_and(|zone| matches!(zone.shape, ShapeSpec::Mesh { .. }));
    require(!is_mesh, "zone.type", "a device's zone cannot be a mesh")?;
    if moves(device) {
        require(robot.motion() == Motion::Dynamic, "type", "a robot that moves must be dynamic, with a solid shape")?;
        require(!earlier().any(moves), "type", "the robot already has wheels, tracks or legs")?;
    }
    match &device.kind {
        DeviceKind::Odometry {} => {
            require(robot.devices.iter().any(is_wheels), "type", "odometry needs wheels or tracks on the same robot")
        }
        DeviceKind::Arm(arm) => check_arm(arm),
        _ => Ok(()),
    }
}

fn check_drive(drive: &Drive, kind: &DeviceKind) -> Result<()> {
    let is_whole = drive.motors.stall_force.is_some() == drive.motors.free_speed.is_some();
    require(is_whole, "motors", "give both stall_force and free_speed, or neither")?;
    require(drive.wheel_joints.is_empty(), "wheel_joints", "only an object with a urdf has joints")?;
    let (lengths, wheels) = match *kind {
        DeviceKind::Differential { width, .. } => (vec![("width", width)], 2),
        DeviceKind::Tracks { width, length, .. } => (vec![("width", width), ("length", length)], 2),
        DeviceKind::Omni { radius, wheels, .. } => (vec![("radius", radius)], wheels as usize),
        _ => return Ok(()),
    };
    lengths.into_iter().try_for_each(|(field, length)| require(length > 0.0, field, "this field is missing"))?;
    let errors = [("diameter_error", &drive.diameter_error), ("motors.speed_error", &drive.motors.speed_error)];
    let one_each = format!("give one for each of the {wheels} wheels");
    errors.into_iter().try_for_each(|(field, list)| require([0, wheels].contains(&list.len()), field, &one_each))
}

fn check_arm(arm: &ArmSpec) -> Result<()> {
    let is_box = arm.size != [0.0; 3];
    let has_bulk = is_box || arm.inertia.is_some() || arm.shapes.iter().any(|part| !part.detection_only);
    require(has_bulk && (!is_box || arm.shapes.is_empty()), "size", "give either a size or shapes")?;
    require(arm.min <= arm.max, "max", "it is below min")?;
    let is_in_range = arm.joint == JointKind::Slide || arm.min >= -MOST_SWING_RAD && arm.max <= MOST_SWING_RAD;
    require(is_in_range, "max", "a swinging arm stays within 3 radians either way")?;
    require(arm.axis.is_none_or(|axis| axis.iter().any(|own| own.abs() > 1e-6)), "axis", "it has no length")?;
    check_inertia(arm.inertia)
}

fn check_inertia(inertia: Option<Inertia>) -> Result<()> {
    require(inertia.is_none_or(pose::is_possible), "inertia", "it must be above 0 about every axis")
}
