//! The mechanics that actuators are made of: motorised joints and belts.

use rapier3d::prelude::{
    ActiveHooks, ColliderHandle, ContactModificationContext, GenericJointBuilder, ImpulseJointHandle, JointAxesMask,
    JointAxis, MotorModel,
};

use super::bodies::{collider, engine_shape};
use super::{Entity, World};
use crate::model::{Object, Part, Result, Shape};
use crate::scenario::{JointKind, Motion};
use crate::sim::math::{Pose, Vec3, part, transform_of, turn};

const BELT_FRICTION: f32 = 1.0;
/// More solver passes for whatever has a joint: with one, light legs give way under a heavy body.
const JOINT_PASSES: usize = 15;

/// A link's one motorised freedom against its parent.
pub(crate) struct JointSpec {
    pub kind: JointKind,
    /// In the world, now. The link slides along its X, or swings about it.
    pub frame: Pose,
    pub limits: [f32; 2],
    pub max_force: f32,
    /// How far from its target the motor gives all its force.
    pub give: f32,
}

pub(crate) struct Joint {
    handle: ImpulseJointHandle,
    axis: JointAxis,
    /// The parent and the link, each with the joint's frame in its own.
    ends: [(usize, Pose); 2],
    target: f32,
}

/// A belt, by its place in [`Belts`].
#[derive(Clone, Copy)]
pub(crate) struct Belt(usize);

/// Each belt's collider, and its speed along its own Z.
#[derive(Default)]
pub(super) struct Belts(Vec<(ColliderHandle, f32)>);

impl Belts {
    pub fn has(&self, collider: ColliderHandle) -> bool {
        self.0.iter().any(|&(own, _)| own == collider)
    }

    /// Gives a contact the speed of any belt in it.
    pub fn slide(&self, context: &mut ContactModificationContext<'_>) {
        let surface = |handle: ColliderHandle| {
            let speed = self.0.iter().find(|(own, _)| *own == handle).map_or(0.0, |&(_, speed)| speed);
            context.colliders[handle].rotation() * Vec3::Z * speed
        };
        let sliding = surface(context.collider1) - surface(context.collider2);
        if let Some(manifold) = context.rigid_mut() {
            manifold.solver_contacts.iter_mut().for_each(|contact| contact.tangent_velocity = sliding);
        }
    }
}

impl World {
    /// Adds a dynamic link to a robot, named after it. An error starts with `name`.
    pub(crate) fn add_link(
        &mut self,
        robot: usize,
        name: &str,
        parts: Vec<Part>,
        mass: f64,
        pose: Pose,
    ) -> Result<usize> {
        let owner = &self.entities[robot];
        let object = Object::new(format!("{}_{name}", owner.object.name), &owner.object.entity_type);
        let (color, friction) = (owner.color.clone(), owner.friction);
        let link =
            Entity { mass, color, friction, machine: Some(robot), ..Entity::new(object, Motion::Dynamic, parts) };
        let link = self.add(link, transform_of(pose))?;
        self.entities[robot].links.push(link);
        Ok(link)
    }

    /// Joins a link to its parent, at position 0 as they stand now.
    pub(crate) fn join(&mut self, parent: usize, link: usize, spec: &JointSpec) -> Joint {
        let (locked, axis) = match spec.kind {
            JointKind::Slide => (JointAxesMask::LOCKED_PRISMATIC_AXES, JointAxis::LinX),
            JointKind::Swing => (JointAxesMask::LOCKED_REVOLUTE_AXES, JointAxis::AngX),
        };
        /// The motor's damping over its stiffness: how long it lags behind a moving target.
        const LAG_S: f32 = 0.02;
        let ends = [parent, link].map(|object| (object, self.pose(object).inv_mul(&spec.frame)));
        let stiffness = spec.max_force / spec.give;
        let joint = GenericJointBuilder::new(locked)
            .local_frame1(ends[0].1)
            .local_frame2(ends[1].1)
            .contacts_enabled(false)
            .limits(axis, spec.limits)
            .motor_model(axis, MotorModel::ForceBased)
            .motor_position(axis, 0.0, stiffness, stiffness * LAG_S)
            .motor_max_force(axis, spec.max_force);
        self.entities[link].parent = Some(parent);
        let [parent, link] = [parent, link].map(|object| self.body_of(object));
        self.physics.bodies[link].set_additional_pgs_iterations(JOINT_PASSES);
        Joint { handle: self.physics.insert_impulse_joint(parent, link, joint), axis, ends, target: 0.0 }
    }

    /// Lets a link pass through all that its parent is mounted on, as it passes through its parent.
    pub(crate) fn clear_of_chain(&mut self, link: usize) {
        let chain = std::iter::successors(self.entities[link].parent, |&own| self.entities[own].parent);
        for below in chain.skip(1).collect::<Vec<_>>() {
            // A joint that holds nothing is the engine's way to turn off the contacts of one pair.
            let free = GenericJointBuilder::new(JointAxesMask::empty()).contacts_enabled(false);
            let [below, link] = [below, link].map(|object| self.body_of(object));
            self.physics.insert_impulse_joint(below, link, free);
        }
    }

    /// Adds a belt to an object's shapes. It runs along its own Z, and weighs nothing.
    pub(crate) fn add_belt(&mut self, object: usize, size: Vec3, mount: Pose) -> Belt {
        let (shape, body) = (Shape::Box { size: size.into() }, self.body_of(object));
        let belt = collider(engine_shape(shape), BELT_FRICTION, 0.0)
            .position(mount)
            .density(0.0)
            .collision_groups(self.groups_of(object))
            .active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS)
            .user_data(object as u128);
        let handle = self.physics.insert_collider(belt, Some(body));
        self.entities[object].parts.push(part(shape, mount));
        self.entities[object].colliders.push(handle);
        self.belts.0.push((handle, 0.0));
        Belt(self.belts.0.len() - 1)
    }

    /// Sets a belt's speed, and returns the dynamic objects that touch it while it runs.
    pub(crate) fn run_belt(&mut self, Belt(index): Belt, speed: f32) -> Vec<usize> {
        self.belts.0[index].1 = speed;
        let (handle, mut contacts) = (self.belts.0[index].0, Vec::new());
        if speed != 0.0 {
            self.physics
                .narrow_phase
                .contact_pairs_with(handle)
                .for_each(|pair| self.touches(handle, pair, &mut contacts));
        }
        let mut riders: Vec<_> = contacts.iter().filter_map(|contact| contact.other).collect();
        riders.retain(|&rider| self.entities[rider].motion == Motion::Dynamic);
        riders.sort_unstable();
        riders.dedup();
        riders.iter().for_each(|&rider| self.wake(rider));
        riders
    }

    pub(crate) fn wake(&mut self, object: usize) {
        if let Some(body) = self.entities[object].body {
            self.physics.wake_up(body, true);
        }
    }
}

impl Joint {
    /// In metres or radians.
    pub fn position(&self, world: &World) -> f64 {
        let [parent, link] = self.ends.map(|(object, frame)| world.pose(object) * frame);
        let Pose { translation, rotation, .. } = parent.inv_mul(&link);
        match self.axis {
            JointAxis::LinX => translation.x.into(),
            _ => 2.0 * libm::atan2((rotation.x * rotation.w.signum()).into(), rotation.w.abs().into()),
        }
    }

    /// Puts the link at a position, before the first tick and before anything is mounted on it.
    pub fn start_at(&mut self, world: &mut World, position: f64) {
        let [(parent, on_parent), (link, on_link)] = self.ends;
        let moved = match self.axis {
            JointAxis::LinX => Pose::from_translation(Vec3::X * position as f32),
            _ => Pose::from_rotation(turn(Vec3::X, position)),
        };
        world.put_body(link, world.pose(parent) * on_parent * moved * on_link.inverse());
        world.physics.bodies.propagate_modified_body_positions_to_colliders(&mut world.physics.colliders);
        self.approach(world, position as f32, f32::INFINITY);
    }

    /// Moves the motor's target toward `goal`, by at most `step`.
    pub fn approach(&mut self, world: &mut World, goal: f32, step: f32) {
        let target = goal.clamp(self.target - step, self.target + step);
        // An untouched joint lets its bodies sleep.
        if target != self.target
            && let Some(joint) = world.physics.impulse_joints.get_mut(self.handle, true)
        {
            joint.data.motors[self.axis as usize].target_pos = target;
            self.target = target;
        }
    }
}
