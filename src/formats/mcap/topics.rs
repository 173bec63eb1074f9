//! The topics of a bag, the poses on them, and the choice among them.

use std::collections::BTreeMap;

use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};
use wildmatch::WildMatch;

use super::edges::{Edge, Stamped};
use super::{Link, foxglove, ros};
use crate::io::spool::Spool;
use crate::model::text::{counted, excerpt, some_of};
use crate::model::{Error, Result, limits};

/// A quaternion this close to unit length is normalised without a word.
const NORM_TOLERANCE: f64 = 1e-3;
const USE_LOG_TIMES: &str = "pass --timestamps synchronized to use the times at which the bag received the messages";

/// A type of message that holds poses.
pub struct Kind {
    schema: &'static str,
    encoding: &'static str,
    /// Its frames make a tree.
    pub is_tree: bool,
    pub decode: fn(&[u8]) -> Result<Vec<Link>>,
}

static KINDS: [Kind; 6] = [
    Kind { schema: ros::TF_MESSAGE, encoding: "cdr", is_tree: true, decode: ros::decode_transforms },
    Kind { schema: foxglove::SCHEMA_NAME, encoding: "json", is_tree: true, decode: foxglove::decode },
    Kind::one_pose("geometry_msgs/msg/PoseStamped", ros::decode_pose),
    Kind::one_pose("geometry_msgs/msg/PoseWithCovarianceStamped", ros::decode_pose),
    Kind::one_pose("geometry_msgs/msg/TransformStamped", ros::decode_transform),
    Kind::one_pose("nav_msgs/msg/Odometry", ros::decode_transform),
];

impl Kind {
    const fn one_pose(schema: &'static str, decode: fn(&[u8]) -> Result<Vec<Link>>) -> Self {
        Self { schema, encoding: "cdr", is_tree: false, decode }
    }

    pub fn of(schema: &str, encoding: &str) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.schema == schema && kind.encoding == encoding)
    }
}

/// The names of frames, each with an index.
#[derive(Default)]
pub struct Frames {
    pub names: Vec<String>,
    indices: BTreeMap<String, usize>,
}

impl Frames {
    fn index(&mut self, name: &str) -> Result<usize> {
        // ROS 1 began names with a slash, which tf2 drops.
        let name = name.trim_start_matches('/');
        if let Some(&index) = self.indices.get(name) {
            return Ok(index);
        } else if self.names.len() > limits::OBJECTS {
            return Err(Error::new(format!("the frames are above the limit of {} objects", limits::OBJECTS)));
        } else if name.len() > limits::NAME_BYTES {
            return Err(Error::new(format!("a frame's name is above the limit of {} bytes", limits::NAME_BYTES)));
        }
        self.indices.insert(name.into(), self.names.len());
        self.names.push(name.into());
        Ok(self.names.len() - 1)
    }
}

pub struct Topic {
    pub name: String,
    /// The type of its messages, with their encoding unless that is CDR.
    pub schema: String,
    /// `None` if they hold no pose.
    pub kind: Option<&'static Kind>,
    pub messages: u64,
    /// By the index of the child frame.
    pub edges: BTreeMap<usize, Edge>,
    /// Held back until it is known whether this topic is the one wanted.
    pub failure: Option<Error>,
    /// How many poses have each fault.
    pub faults: BTreeMap<&'static str, u64>,
}

impl Topic {
    pub fn new(name: &str, schema: &str, encoding: &str) -> Self {
        Self {
            name: name.into(),
            schema: if encoding == "cdr" { schema.into() } else { format!("{schema} in {encoding}") },
            kind: Kind::of(schema, encoding),
            messages: 0,
            edges: BTreeMap::new(),
            failure: None,
            faults: BTreeMap::new(),
        }
    }

    pub fn is_tree(&self) -> bool {
        self.kind.is_some_and(|kind| kind.is_tree)
    }

    pub fn is_static(&self) -> bool {
        self.is_tree() && self.name.ends_with("_static")
    }

    /// Whether `--stream` names it, with or without its first slash. Patterns are separated by commas.
    pub fn is_named(&self, patterns: &str) -> bool {
        let name = self.name.trim_start_matches('/');
        patterns.split(',').any(|pattern| WildMatch::new(pattern.trim().trim_start_matches('/')).matches(name))
    }

    pub fn add(&mut self, link: &Link, frames: &mut Frames, spool: &mut Spool) -> Result<()> {
        let Some(pose) = self.sound_pose(link) else { return Ok(()) };
        let is_unnamed = !self.is_tree() && (link.child.is_empty() || link.child == link.parent);
        let child = frames.index(if is_unnamed { &self.name } else { &link.child })?;
        let stamped = Stamped { time_s: link.stamp_s, parent: frames.index(&link.parent)?, pose };
        let is_static = self.is_static();
        let edge = self.edges.entry(child).or_default();
        let latest = edge.latest();
        let has_moved = latest.is_some_and(|latest| (latest.parent, latest.pose) != (stamped.parent, pose));
        let name = || excerpt(&frames.names[child]);
        if is_static {
            edge.replace(&stamped);
            if has_moved {
                self.count("a static transform that changes, whose last value is used throughout");
            }
        } else if has_moved && stamped.time_s == 0.0 && latest.is_some_and(|latest| latest.time_s == 0.0) {
            return Err(Error::new(format!("{} moves while its stamps stay at 0", name())).with_help(USE_LOG_TIMES));
        } else if !edge.add(&stamped, spool)? {
            let from_s = latest.map_or(0.0, |latest| latest.time_s);
            let to_s = stamped.time_s;
            let cause = format!("the stamps of {} go back from {from_s:.3} s to {to_s:.3} s", name());
            return Err(Error::new(cause).with_help(USE_LOG_TIMES));
        }
        Ok(())
    }

    /// One bad pose in a tree would spoil every frame below it.
    fn sound_pose(&mut self, link: &Link) -> Option<Isometry3<f64>> {
        let [x, y, z, w] = link.rotation;
        let quaternion = Quaternion::new(w, x, y, z);
        let norm = quaternion.norm();
        if !norm.is_finite() || link.position.iter().any(|value| !value.is_finite()) {
            self.count("a value that is not finite, which is left out");
            return None;
        } else if norm == 0.0 {
            self.count("a zero quaternion, which is read as no rotation");
        } else if (norm - 1.0).abs() > NORM_TOLERANCE {
            self.count("a quaternion not of unit length, which is normalised");
        }
        let rotation = UnitQuaternion::try_new(quaternion, 0.0).unwrap_or_default();
        Some(Isometry3::from_parts(Vector3::from(link.position).into(), rotation))
    }

    fn count(&mut self, fault: &'static str) {
        *self.faults.entry(fault).or_default() += 1;
    }

    fn has_poses(&self) -> bool {
        self.kind.is_some() && self.messages > 0
    }

    fn describe(&self) -> String {
        format!("\n  {}: {}, {}", excerpt(&self.name), excerpt(&self.schema), counted(self.messages, "message"))
    }
}

/// The topics that `--stream` names; by default the only TF tree, or else the only topic of poses.
/// A tree's static transforms come with it.
pub fn choose(topics: &[Topic], wanted: Option<&str>) -> Result<Vec<usize>> {
    let those = |test: &dyn Fn(&Topic) -> bool| -> Vec<usize> {
        (0..topics.len()).filter(|&index| topics[index].has_poses() && test(&topics[index])).collect()
    };
    let all = those(&|_| true);
    if all.is_empty() {
        let held = some_of(topics.iter().map(|topic| format!("{} ({})", topic.name, topic.schema)));
        let held = if held.is_empty() { "it has no topic".into() } else { format!("its topics are {held}") };
        let known = KINDS.iter().map(|kind| kind.schema.rsplit('/').next().unwrap_or_default());
        return Err(Error::new(format!("the file holds no poses; {held}"))
            .with_help(format!("posetape reads messages of the types {}", some_of(known))));
    }
    let chosen = match wanted {
        Some(patterns) => Some(those(&|topic| topic.is_named(patterns))).filter(|named| !named.is_empty()),
        None => {
            let tries = [
                those(&|topic| topic.is_tree() && !topic.is_static()),
                those(&|topic| !topic.is_static()),
                all.clone(),
            ];
            tries.into_iter().find(|found| !found.is_empty()).filter(|found| found.len() == 1)
        }
    };
    let list = || all.iter().map(|&index| topics[index].describe()).collect::<String>();
    let Some(mut chosen) = chosen else {
        let cause = match wanted {
            Some(patterns) => format!("no topic of poses is named {patterns:?} among:"),
            None => format!("the file holds {} topics of poses:", all.len()),
        };
        return Err(
            Error::new(cause + &list()).with_help("choose one with --stream TOPIC, or several with commas or *")
        );
    };
    let trees: Vec<&Topic> = chosen.iter().map(|&index| &topics[index]).filter(|topic| topic.is_tree()).collect();
    let is_companion = |topic: &Topic| trees.iter().any(|tree| topic.name.strip_suffix("_static") == Some(&tree.name));
    let companions = those(&|topic| topic.is_static() && is_companion(topic));
    chosen.retain(|index| !companions.contains(index));
    chosen.extend(companions);
    Ok(chosen)
}

/// The topics of poses that were not chosen.
pub fn others<'a>(topics: &'a [Topic], chosen: &[usize]) -> Vec<&'a str> {
    let others = topics.iter().enumerate().filter(|(index, topic)| topic.has_poses() && !chosen.contains(index));
    others.map(|(_, topic)| topic.name.as_str()).collect()
}
