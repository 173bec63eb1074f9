//! Puts objects into the physics engine, and keeps the two in step.

use rapier3d::parry::query::DefaultQueryDispatcher;
use rapier3d::prelude::{
    Aabb, ActiveCollisionTypes, CoefficientCombineRule, Collider, ColliderBuilder, FrictionModel, InteractionGroups,
    NarrowPhase, PhysicsWorld, QueryFilter, RigidBody, RigidBodyBuilder, RigidBodyHandle, RigidBodyType, SharedShape,
};

use super::faces::Faces;
use super::hooks::{CORRECT, Hooks};
use super::hull::Hull;
use super::shapes::Meshes;
use super::{Entity, World};
use crate::model::limits::CLOSE_PAIRS;
use crate::model::{Error, Result, Shape, Transform, limits};
use crate::scenario::{File, Motion, check_name};
use crate::sim::math::{Pose, Vec3, part_pose, pose_of};

/// The `user_data` of the ground's collider. Any other's is the index of its object.
const GROUND: u128 = u128::MAX;
const STIFFEST_HZ: f64 = 120.0;
const ROLLING_PASSES: usize = 8;

pub(super) fn object_of(collider: &Collider) -> Option<usize> {
    (collider.user_data != GROUND).then_some(collider.user_data as usize)
}

pub(super) fn engine_shape(shape: Shape) -> SharedShape {
    match shape {
        Shape::Sphere { radius } => SharedShape::ball(radius),
        Shape::Box { size: [x, y, z] } => SharedShape::cuboid(x / 2.0, y / 2.0, z / 2.0),
        Shape::Cylinder { radius, height } => SharedShape::cylinder(height / 2.0, radius),
        Shape::Cone { radius, height } => SharedShape::cone(height / 2.0, radius),
    }
}

pub(super) fn collider(shape: SharedShape, friction: f32, elasticity: f32) -> ColliderBuilder {
    ColliderBuilder::new(shape)
        .friction(friction)
        .friction_combine_rule(CoefficientCombineRule::Min)
        .restitution(elasticity)
        .restitution_combine_rule(CoefficientCombineRule::Max)
}

impl World {
    /// A world with a scenario's settings and ground, and no object yet.
    pub(crate) fn new(file: &File) -> Self {
        let mut physics = PhysicsWorld::new();
        physics.narrow_phase = NarrowPhase::with_query_dispatcher(Faces);
        physics.gravity = Vec3::new(0.0, -file.gravity as f32, 0.0);
        let settings = &mut physics.integration_parameters;
        settings.dt = (1.0 / file.tick_hz) as f32;
        settings.num_solver_iterations = file.solver.substeps as usize;
        settings.length_unit = file.solver.length_scale as f32;
        // As stiff as the substeps follow without trembling. At the engine's 30 Hz, eight stacked cubes sink 16 mm.
        let stiffness_hz = (file.tick_hz * f64::from(file.solver.substeps) / 6.0).min(STIFFEST_HZ) as f32;
        settings.contact_softness.natural_frequency = stiffness_hz;
        settings.static_contact_softness.natural_frequency = stiffness_hz;
        if file.solver.precise_rolling {
            settings.friction_model = FrictionModel::Coulomb;
            settings.num_internal_pgs_iterations = ROLLING_PASSES;
            settings.num_internal_stabilization_iterations = ROLLING_PASSES;
        }
        if let Some(ground) = &file.ground {
            let plane = collider(SharedShape::halfspace(Vec3::Y), ground.friction as f32, ground.elasticity as f32);
            physics.insert_collider(plane.user_data(GROUND), None);
        }
        Self {
            seed: file.seed,
            tick: 0,
            tick_hz: file.tick_hz,
            solver: file.solver.clone(),
            has_ground: file.ground.is_some(),
            entities: Vec::new(),
            transforms: Vec::new(),
            names: Default::default(),
            physics,
            moving: Vec::new(),
            held: Vec::new(),
            forced: Vec::new(),
            resisting: Vec::new(),
            heavy: Vec::new(),
            caught: Vec::new(),
            meshes: Meshes::new(file.meshes.clone()),
            belts: Default::default(),
            floor_levels: Vec::new(),
        }
    }

    /// Adds an object, before the first tick. Returns its index.
    pub(crate) fn add(&mut self, entity: Entity, transform: Transform) -> Result<usize> {
        let (object, name) = (self.entities.len(), &entity.object.name);
        limits::check_objects(object + 1).map_err(|error| error.at("name"))?;
        check_name(name, "name")?;
        if self.names.insert(name.clone(), object).is_some() {
            return Err(Error::new(format!("there is already an object named {name:?}")).at("name"));
        }
        if entity.motion == Motion::Dynamic && entity.rolling_resistance > 0.0 {
            self.resisting.push(object);
        }
        self.entities.push(entity);
        self.transforms.push(transform);
        self.fit_colliders(object, object, Pose::IDENTITY);
        Ok(object)
    }

    /// Makes what was added visible to queries, without moving anything.
    pub(crate) fn start(&mut self) -> Result<()> {
        self.place_held();
        self.find_heavy();
        // Not `detect_collisions`: the first step would then never hear of the new bodies.
        let PhysicsWorld { colliders, bodies, broad_phase, integration_parameters: settings, .. } = &mut self.physics;
        let mut pairs = 0;
        for (handle, collider) in colliders.iter() {
            let (bounds, others) = (collider.compute_broad_phase_aabb(settings, bodies), QueryFilter::new());
            let others = collider.parent().map_or(others, |own| others.exclude_rigid_body(own));
            let queries = broad_phase.as_query_pipeline(&DefaultQueryDispatcher, bodies, colliders, others);
            pairs += queries.intersect_aabb_conservative(bounds).count();
            if pairs > CLOSE_PAIRS {
                let error =
                    Error::new(format!("more pairs of shapes start close together than the limit of {CLOSE_PAIRS}"));
                return Err(error.at("objects").with_help("give groups a spacing, or lower solver.length_scale"));
            }
            broad_phase.set_aabb(settings, handle, bounds);
        }
        Ok(())
    }

    pub(crate) fn gravity(&self) -> f32 {
        -self.physics.gravity.y
    }

    /// An object's body, made when it is first needed.
    pub(super) fn body_of(&mut self, object: usize) -> RigidBodyHandle {
        let entity = &mut self.entities[object];
        *entity.body.get_or_insert_with(|| {
            let kind = match entity.motion {
                Motion::Fixed => RigidBodyType::Fixed,
                Motion::Dynamic => RigidBodyType::Dynamic,
                Motion::Prescribed => RigidBodyType::KinematicPositionBased,
            };
            let mut body = RigidBodyBuilder::new(kind)
                .pose(pose_of(&self.transforms[object]))
                .linear_damping(entity.damping)
                .angular_damping(entity.damping)
                .user_data(object as u128)
                .build();
            let rest = body.activation_mut();
            // The engine compares half of the speed with its threshold.
            rest.normalized_linear_threshold = (self.solver.sleep_speed / 2.0 / self.solver.length_scale) as f32;
            rest.time_until_sleep = self.solver.sleep_after_s as f32;
            if entity.motion != Motion::Fixed {
                self.moving.push(object);
            }
            self.physics.insert_body(body)
        })
    }

    pub(super) fn body(&self, object: usize) -> Option<&RigidBody> {
        self.entities[object].body.map(|handle| &self.physics.bodies[handle])
    }

    /// Replaces an object's colliders with new ones on the body of `host`, at `offset` from it.
    pub(super) fn fit_colliders(&mut self, object: usize, host: usize, offset: Pose) {
        for handle in std::mem::take(&mut self.entities[object].colliders) {
            self.physics.remove_collider(handle);
        }
        let solids = self.entities[object].parts.iter().filter(|part| !part.detection_only);
        let solids: Vec<_> = solids.map(|part| (offset * part_pose(part), self.solid(part))).collect();
        // An exact mesh may be open, and is fixed anyway.
        let has_volume = |shape: &SharedShape| shape.as_trimesh().is_none();
        let volume: f32 =
            solids.iter().filter(|own| has_volume(&own.1)).map(|own| own.1.mass_properties(1.0).mass()).sum();
        self.entities[object].inner_radius = solids.iter().map(|(_, own)| own.ccd_thickness()).fold(f32::MAX, f32::min);
        let groups = self.groups_of(host);
        for (pose, shape) in solids {
            let body = self.body_of(host);
            let Entity { mass, balance, friction, elasticity, .. } = self.entities[object];
            let density = if balance.is_none() && has_volume(&shape) { mass as f32 / volume } else { 0.0 };
            let hooks = if shape.as_shape::<Hull>().is_some() { CORRECT } else { Default::default() };
            let mut collider =
                collider(shape, friction, elasticity).position(pose).density(density).active_hooks(hooks);
            if let Some(balance) = balance
                && self.entities[object].colliders.is_empty()
            {
                collider = collider.mass_properties(balance.transform_by(&pose.inv_mul(&offset)));
            }
            if self.entities[host].motion == Motion::Prescribed {
                // Nothing pushes it, but it can still be asked what it touches.
                collider = collider.active_collision_types(ActiveCollisionTypes::all());
            }
            let handle =
                self.physics.insert_collider(collider.collision_groups(groups).user_data(object as u128), Some(body));
            self.entities[object].colliders.push(handle);
        }
    }

    pub(super) fn groups_of(&self, object: usize) -> InteractionGroups {
        let first = self.entities[object].colliders.first();
        first.map_or_else(InteractionGroups::all, |&handle| self.physics.colliders[handle].collision_groups())
    }

    /// The velocity of an object's origin; zero for one that has no solid shape and is not carried.
    pub fn velocity(&self, object: usize) -> [f32; 3] {
        let position = self.transforms[object].position.into();
        self.body(self.root(object)).map_or(Vec3::ZERO, |body| body.velocity_at_point(position)).into()
    }

    /// Pushes a dynamic object for this tick, at its centre of mass. It does nothing to any other.
    pub fn push(&mut self, object: usize, force: [f32; 3], torque: [f32; 3]) {
        if let Some(handle) = self.entities[object].body {
            self.physics.bodies[handle].add_force(force.into(), true);
            self.physics.bodies[handle].add_torque(torque.into(), true);
            self.forced.push(handle);
        }
    }

    /// Sets a dynamic object's velocity, and its spin in radians per second.
    pub(crate) fn launch(&mut self, object: usize, velocity: Vec3, spin: Vec3) {
        if let Some(handle) = self.entities[object].body {
            self.physics.bodies[handle].set_linvel(velocity, true);
            self.physics.bodies[handle].set_angvel(spin, true);
        }
    }

    /// Makes an object jump to a pose and stop. A robot goes with all its links.
    pub(crate) fn teleport(&mut self, object: usize, pose: Pose) {
        let (change, machine) = (pose * self.pose(object).inverse(), self.entities[object].machine);
        let candidates = if machine.is_some() { 0..self.entities.len() } else { object..object + 1 };
        for member in candidates {
            if self.entities[member].machine == machine {
                let pose = if member == object { pose } else { change * self.pose(member) };
                self.put_body(member, Pose::from_parts(pose.translation, pose.rotation.normalize()));
                self.launch(member, Vec3::ZERO, Vec3::ZERO);
            }
        }
    }

    pub(super) fn put_body(&mut self, object: usize, pose: Pose) {
        self.steer(object, pose);
        if let Some(handle) = self.entities[object].body {
            self.physics.bodies[handle].set_position(pose, true);
        }
    }

    pub(super) fn step_bodies(&mut self) -> Result<()> {
        for &object in &self.moving {
            if let Entity { motion: Motion::Prescribed, hold: None, body: Some(handle), .. } = self.entities[object] {
                let pose = pose_of(&self.transforms[object]);
                if *self.physics.bodies[handle].position() != pose {
                    self.physics.bodies[handle].set_next_kinematic_position(pose);
                }
            }
        }
        self.choose_hooks();
        self.resist_rolling();
        self.brace_caught();
        let looking = self.look_ahead();
        self.physics.step_with_events(&Hooks { belts: &self.belts, tick: self.tick }, &());
        self.stop_looking_ahead(looking);
        self.check_finite()?;
        if self.tick == 0 {
            self.bound_ground();
        }
        for handle in self.forced.drain(..) {
            self.physics.bodies[handle].reset_forces(false);
            self.physics.bodies[handle].reset_torques(false);
        }
        for index in 0..self.moving.len() {
            let object = self.moving[index];
            if let Entity { motion: Motion::Dynamic, body: Some(handle), .. } = self.entities[object] {
                self.steer(object, *self.physics.bodies[handle].position());
            }
        }
        Ok(())
    }

    /// The first step gives the ground bounds that fill all space, so every body in the air would be
    /// tested against it on every tick. New bounds are taken only if they reach outside those.
    fn bound_ground(&mut self) {
        let PhysicsWorld { colliders, broad_phase, integration_parameters: settings, .. } = &mut self.physics;
        if let Some((ground, _)) = colliders.iter().find(|(_, collider)| object_of(collider).is_none()) {
            let (deepest, top) = (-0.6 * f32::MAX, settings.prediction_distance());
            broad_phase.set_aabb(
                settings,
                ground,
                Aabb::new(Vec3::new(-1e12, deepest, -1e12), Vec3::new(1e12, top, 1e12)),
            );
        }
    }

    /// The engine silently sets aside a body whose state is no longer a number.
    fn check_finite(&self) -> Result<()> {
        let lost = self.physics.quarantine();
        let bodies = lost.bodies().iter().map(|&handle| self.physics.bodies[handle].user_data as usize);
        let colliders = lost.colliders().iter().filter_map(|&handle| object_of(&self.physics.colliders[handle]));
        let Some(object) = bodies.chain(colliders).next() else { return Ok(()) };
        let cause = format!("the motion of {} is no longer finite, {} s in", self.name(object), self.time_s());
        Err(Error::new(cause).with_help("look for an extreme mass, size or force on it"))
    }
}
