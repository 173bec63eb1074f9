//! Composes each frame's poses in its parent into poses in the world.

use std::collections::BTreeSet;

use nalgebra::Isometry3;

use super::edges::{Edge, Stamped, lost};
use crate::io::spool::Spool;
use crate::model::text::excerpt;
use crate::model::{Error, Result};

/// As far apart as tf2 interpolates by default.
const LONGEST_GAP_S: f64 = 10.0;
/// A silence of more than so many of a frame's mean intervals is a hole.
const HOLE_INTERVALS: f64 = 4.0;

/// A frame that has a parent.
pub struct Node {
    pub name: String,
    edge: Edge,
    /// Its poses around the present time. Before the first, both are the first.
    before: Stamped,
    after: Option<Stamped>,
    /// The pose after `after`, if it is already taken from the edge.
    second: Option<Stamped>,
    /// `None` until it is composed for the present time.
    world: Option<World>,
    is_fresh: bool,
    /// It changes in steps, and its changes make no samples.
    is_static: bool,
    /// The longest silence that is bridged. A frame that was sent only once is idle from then on.
    reach_s: f64,
    /// The indices of the frames that it has hung from, and that have no parent.
    pub roots: BTreeSet<usize>,
}

#[derive(Clone, Copy)]
struct World {
    pose: Isometry3<f64>,
    /// The node at the top of its branch, just below a root.
    top: usize,
    root: usize,
}

pub struct Tree {
    pub nodes: Vec<Node>,
    /// For each frame's index, the node that frames with that parent hang from.
    node_of: Vec<Option<usize>>,
    spool: Spool,
    is_started: bool,
}

impl Tree {
    pub fn new(frame_count: usize, spool: Spool) -> Self {
        Self { nodes: Vec::new(), node_of: vec![None; frame_count], spool, is_started: false }
    }

    pub fn has(&self, frame: usize) -> bool {
        self.node_of[frame].is_some()
    }

    /// Without the index of a `frame`, nothing hangs from it.
    pub fn add(&mut self, name: &str, frame: Option<usize>, mut edge: Edge, is_static: bool) -> Result<()> {
        let interval_s = edge.mean_interval_s();
        let reach_s = if interval_s.is_finite() { LONGEST_GAP_S.min(HOLE_INTERVALS * interval_s) } else { interval_s };
        let mut take = || edge.take(&mut self.spool).map_err(|error| error.at(excerpt(name)));
        let Some(before) = take()? else { return Ok(()) };
        let second = take()?;
        // A node without a clock stamps a constant transform with 0.
        let is_static = is_static || (before.time_s == 0.0 && second.is_none());
        if let Some(frame) = frame {
            self.node_of[frame] = Some(self.nodes.len());
        }
        let (after, second) = if is_static { (second, None) } else { (Some(before), second) };
        let roots = BTreeSet::new();
        let name = name.into();
        self.nodes.push(Node {
            name,
            edge,
            before,
            after,
            second,
            world: None,
            is_fresh: false,
            is_static,
            reach_s,
            roots,
        });
        Ok(())
    }

    /// Goes to the next time at which any frame has a pose. A tree that is all static has one, at 0 s.
    pub fn advance(&mut self) -> Result<Option<f64>> {
        let is_first = !std::mem::replace(&mut self.is_started, true);
        let moving = self.nodes.iter().filter(|node| !node.is_static);
        let next_s = moving.filter_map(|node| Some(node.after?.time_s)).reduce(f64::min);
        let Some(time_s) = next_s.or(is_first.then_some(0.0)) else { return Ok(None) };
        for node in &mut self.nodes {
            let is_static = node.is_static;
            let is_due = |after: &Stamped| if is_static { after.time_s < time_s } else { after.time_s == time_s };
            node.world = None;
            node.is_fresh = is_first;
            while let Some(due) = node.after.filter(is_due) {
                node.is_fresh = true;
                node.before = due;
                node.after = match node.second.take() {
                    Some(second) => Some(second),
                    None => node.edge.take(&mut self.spool).map_err(|error| error.at(excerpt(&node.name)))?,
                };
            }
        }
        let mut chain = Vec::new();
        for index in 0..self.nodes.len() {
            let top = self.compose(index, time_s, &mut chain)?.top;
            self.nodes[top].is_fresh |= self.nodes[index].is_fresh;
        }
        Ok(Some(time_s))
    }

    /// Each node's pose in the world, or `None` if nothing in its branch has a pose at this time.
    pub fn poses(&self) -> impl Iterator<Item = Option<Isometry3<f64>>> {
        self.nodes.iter().map(|node| node.world.filter(|world| self.nodes[world.top].is_fresh).map(|world| world.pose))
    }

    /// Climbs to a node that is composed, or to a root, and composes those on the way.
    fn compose(&mut self, index: usize, time_s: f64, chain: &mut Vec<usize>) -> Result<World> {
        let mut climber = index;
        let mut world = loop {
            let node = &self.nodes[climber];
            if let Some(world) = node.world {
                break world;
            } else if chain.len() == self.nodes.len() {
                let name = excerpt(&node.name);
                return Err(Error::new(format!("at {time_s:.3} s the frame {name} is its own ancestor")));
            }
            chain.push(climber);
            let Some(parent) = self.node_of[node.before.parent] else {
                break World { pose: Isometry3::identity(), top: climber, root: node.before.parent };
            };
            climber = parent;
        };
        while let Some(below) = chain.pop() {
            world.pose *= self.nodes[below].pose_at(time_s);
            self.nodes[below].world = Some(world);
            self.nodes[below].roots.insert(world.root);
        }
        Ok(world)
    }
}

impl Node {
    fn pose_at(&self, time_s: f64) -> Isometry3<f64> {
        let before = &self.before;
        let silence_s = self.after.map_or(time_s, |after| after.time_s) - before.time_s;
        if self.is_static || time_s == before.time_s {
            return before.pose;
        } else if time_s < before.time_s || silence_s > self.reach_s {
            return lost();
        }
        let Some(after) = self.after.filter(|after| after.parent == before.parent) else { return before.pose };
        let fraction = (time_s - before.time_s) / (after.time_s - before.time_s);
        let position = before.pose.translation.vector.lerp(&after.pose.translation.vector, fraction);
        let rotation = before.pose.rotation.try_slerp(&after.pose.rotation, fraction, f64::EPSILON);
        Isometry3::from_parts(position.into(), rotation.unwrap_or(before.pose.rotation))
    }
}
