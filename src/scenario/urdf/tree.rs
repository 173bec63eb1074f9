//! A URDF's links, merged into rigid bodies.

use std::collections::BTreeMap;

use urdf_rs::{Geometry, Joint, JointType, Link, Robot};

use crate::model::{Error, Result};
use crate::scenario::pose::{self, Inertia, Matrix, Pose, Vector, tensor, triple};
use crate::scenario::{PartSpec, ShapeSpec, Triple};

/// A URDF along a scenario's axes, with every joint at 0.
pub struct Tree<'a> {
    /// The base, then each one after the body that it is joined to.
    pub bodies: Vec<Body<'a>>,
    /// Each link's body, and its pose on it.
    pub links: BTreeMap<&'a str, (usize, Pose)>,
    /// Takes a vector from ROS's axes to the scenario's.
    pub axes: Matrix,
}

/// Links that move as one. Its frame is that of the first.
pub struct Body<'a> {
    /// The joint that moves it, the body that this is on, and its pose there. The base has none.
    pub joint: Option<(&'a Joint, usize, Pose)>,
    pub links: Vec<(&'a Link, Pose)>,
}

pub struct Mass {
    pub mass: f64,
    pub center: Triple,
    pub inertia: Inertia,
}

impl<'a> Tree<'a> {
    /// `is_held` says which joints are merged as the fixed ones are.
    pub fn new(robot: &'a Robot, axes: Matrix, is_held: impl Fn(&Joint) -> bool) -> Result<Self> {
        let mut links = BTreeMap::new();
        if let Some(link) = robot.links.iter().find(|&link| links.insert(&*link.name, link).is_some()) {
            return Err(Error::new(format!("two links are named {:?}", link.name)));
        }
        let mut roots = links.clone();
        let mut children: BTreeMap<&str, Vec<&Joint>> = BTreeMap::new();
        for joint in &robot.joints {
            let refuse = |cause: String| Err(Error::new(cause).at(format!("joint {:?}", joint.name)));
            if let Some(name) =
                [&joint.parent.link, &joint.child.link].into_iter().find(|own| !links.contains_key(&***own))
            {
                return refuse(format!("there is no link {name:?}"));
            } else if roots.remove(&*joint.child.link).is_none() {
                return refuse(format!(
                    "{:?} has a parent already, and a closed chain cannot be simulated",
                    joint.child.link
                ));
            }
            children.entry(&joint.parent.link).or_default().push(joint);
        }
        let root = match roots.values().collect::<Vec<_>>()[..] {
            [root] => *root,
            [] if links.is_empty() => return Err(Error::new("it has no link, so it describes no body")),
            [] => return Err(Error::new("its joints form a ring, so no link is the base")),
            [one, other, ..] => {
                return Err(Error::new(format!("no joints connect the links {:?} and {:?}", one.name, other.name)));
            }
        };
        let mut tree = Self { bodies: vec![Body { joint: None, links: Vec::new() }], links: BTreeMap::new(), axes };
        let mut waiting = std::collections::VecDeque::from([(root, 0, Pose::IDENTITY)]);
        while let Some((link, body, pose)) = waiting.pop_front() {
            tree.links.insert(&link.name, (body, pose));
            tree.bodies[body].links.push((link, pose));
            for &joint in children.get(&*link.name).into_iter().flatten() {
                let (child, pose) = (links[&*joint.child.link], pose.then(&tree.pose(&joint.origin)));
                if joint.joint_type == JointType::Fixed || is_held(joint) {
                    waiting.push_back((child, body, pose));
                } else {
                    waiting.push_back((child, tree.bodies.len(), Pose::IDENTITY));
                    tree.bodies.push(Body { joint: Some((joint, body, pose)), links: Vec::new() });
                }
            }
        }
        match links.keys().find(|name| !tree.links.contains_key(*name)) {
            Some(name) => Err(Error::new(format!("the link {name:?} is in a ring of joints, apart from the base"))),
            None => Ok(tree),
        }
    }

    pub fn pose(&self, origin: &urdf_rs::Pose) -> Pose {
        Pose::new(origin.xyz.0, origin.rpy.0.map(f64::to_degrees)).along(&self.axes)
    }

    /// A joint's unit axis, in its child's frame.
    pub fn axis(&self, joint: &Joint) -> Result<Vector> {
        (self.axes * Vector::from(joint.axis.xyz.0))
            .try_normalize(1e-9)
            .ok_or_else(|| Error::new("its axis has no length"))
    }

    /// A link's collision shapes, if it is at `pose`. A mesh keeps the name that the URDF has for it.
    pub fn shapes(&self, link: &Link, pose: &Pose) -> Vec<PartSpec> {
        let lengths = |lengths: Triple| (self.axes.abs() * Vector::from(lengths)).into();
        let mut parts = Vec::new();
        for collision in &link.collision {
            let pose = pose.then(&self.pose(&collision.origin));
            let mut add = |shape, height: f64| {
                let raised = Pose { position: pose.point(self.axes.column(2) * height), ..pose };
                let (position, rotation_deg) = raised.written();
                parts.push(PartSpec { shape, position, rotation_deg, detection_only: false });
            };
            match collision.geometry {
                Geometry::Box { size } => add(ShapeSpec::Box { size: lengths(size.0) }, 0.0),
                Geometry::Sphere { radius } => add(ShapeSpec::Sphere { radius }, 0.0),
                Geometry::Cylinder { radius, length } => add(ShapeSpec::Cylinder { radius, height: length }, 0.0),
                Geometry::Capsule { radius, length } => {
                    add(ShapeSpec::Cylinder { radius, height: length }, 0.0);
                    [-0.5, 0.5].into_iter().for_each(|end| add(ShapeSpec::Sphere { radius }, end * length));
                }
                Geometry::Mesh { ref filename, scale } => {
                    let stretch = lengths(scale.map_or([1.0; 3], |own| own.0));
                    add(ShapeSpec::Mesh { file: filename.clone(), scale: 1.0, stretch }, 0.0);
                }
            }
        }
        parts
    }

    /// That of a body's links together; none if they have none.
    pub fn mass(&self, body: &Body<'_>) -> Result<Option<Mass>> {
        let (mut mass, mut moment, mut about_origin) = (0.0, Vector::zeros(), Matrix::zeros());
        let of_point = |point: Vector| Matrix::identity() * point.norm_squared() - point * point.transpose();
        for (Link { name, inertial, .. }, pose) in &body.links {
            let (own, urdf_rs::Inertia { ixx, iyy, izz, ixy, ixz, iyz }) = (inertial.mass.value, &inertial.inertia);
            if ![own, *ixx, *iyy, *izz].iter().all(|value| value.is_finite() && *value >= 0.0) {
                return Err(Error::new("its mass or inertia is negative, or no number").at(format!("link {name:?}")));
            }
            let Pose { position, turn } = pose.then(&self.pose(&inertial.origin));
            let turn = turn * self.axes;
            mass += own;
            moment += position * own;
            about_origin +=
                turn * tensor([*ixx, *iyy, *izz, *ixy, *ixz, *iyz]) * turn.transpose() + of_point(position) * own;
        }
        if mass == 0.0 {
            return Ok(None);
        }
        let center = moment / mass;
        let inertia = pose::inertia(&(about_origin - of_point(center) * mass));
        if !pose::is_possible(inertia) {
            let error = Error::new("its inertia is not above 0 about every axis");
            return Err(error.at(format!("link {:?}", body.links[0].0.name)));
        }
        Ok(Some(Mass { mass, center: triple(center), inertia }))
    }
}
