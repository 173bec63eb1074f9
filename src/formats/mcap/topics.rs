//! The topics of a bag, the poses on them, and the choice among them.

use std::collections::BTreeMap;

use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};
use wildmatch::WildMatch;

use super::edges::{Added, Edge, Stamped, lost};
use super::{Link, foxglove, ros};
use crate::io::spool::Spool;
use crate::model::text::{counted, excerpt, some_of};
use crate::model::{Error, Result, limits};

/// How far the square of a quaternion's length may be from 1, as in tf2.
const NORM_TOLERANCE: f64 = 0.01;
/// A stamp of 0 that comes this long before the next is from a node that had no clock yet.
const UNSTAMPED_S: f64 = 3600.0;
const NO_ROTATION: &str = "a quaternion that is not of unit length (--keep-invalid keeps its position)";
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

/// How a message stands in its bag.
#[derive(Default)]
pub struct Arrival {
    /// Counted from 1.
    pub file: usize,
    /// It was received no later than the last message of an earlier file.
    pub overlaps: bool,
    /// The stamp of the last transform before it that was not static.
    pub present_s: Option<f64>,
    pub keeps_invalid: bool,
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
    pub has_sound_pose: bool,
    /// By the index of the child frame.
    pub edges: BTreeMap<usize, Edge>,
    /// Held back until it is known whether this topic is the one wanted.
    pub failure: Option<Error>,
    /// How many poses are left out for each fault.
    pub faults: BTreeMap<&'static str, u64>,
}

impl Topic {
    pub fn new(name: &str, schema: &str, encoding: &str) -> Self {
        Self {
            name: name.into(),
            schema: if encoding == "cdr" { schema.into() } else { format!("{schema} in {encoding}") },
            kind: Kind::of(schema, encoding),
            messages: 0,
            has_sound_pose: false,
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

    pub fn add(&mut self, link: &Link, arrival: &mut Arrival, frames: &mut Frames, spool: &mut Spool) -> Result<()> {
        if let Some(fault) = unplaced(link).filter(|_| self.is_tree()) {
            self.count(fault);
            return Ok(());
        }
        let pose = sound_pose(link, arrival.keeps_invalid).inspect_err(|fault| self.count(fault));
        self.has_sound_pose |= pose.is_ok();
        if pose.is_err() && self.is_static() {
            return Ok(());
        }
        let pose = pose.unwrap_or_else(|_| lost());
        let is_unnamed = !self.is_tree() && (link.child.is_empty() || link.child == link.parent);
        let child = frames.index(if is_unnamed { &self.name } else { &link.child })?;
        let stamped = Stamped { time_s: link.stamp_s, parent: frames.index(&link.parent)?, pose };
        if self.is_static() {
            return self.add_static(child, stamped, arrival, spool);
        } else if self.is_tree() && stamped.time_s != 0.0 {
            arrival.present_s = Some(stamped.time_s);
        }
        let edge = self.edges.entry(child).or_default();
        let latest_s = edge.latest().map(|latest| latest.time_s);
        let was_unstamped = latest_s == Some(0.0) && stamped.time_s > UNSTAMPED_S;
        if was_unstamped {
            edge.pop();
        }
        let name = || excerpt(&frames.names[child]);
        match edge.add(&stamped, arrival.file, arrival.overlaps, spool)? {
            Added::Kept if was_unstamped => self.count("the stamp 0, long before the others"),
            Added::Kept => {}
            Added::Repeated if stamped.time_s == 0.0 => {
                let cause = format!("{} moves while its stamps stay at 0", name());
                return Err(Error::new(cause).with_help(USE_LOG_TIMES));
            }
            Added::Repeated => self.count("the stamp of an earlier pose (--timestamps synchronized may keep it)"),
            Added::TooLate => {
                let from_s = latest_s.unwrap_or(0.0);
                let to_s = stamped.time_s;
                let cause = format!("the stamps of {} go back from {from_s:.3} s to {to_s:.3} s", name());
                return Err(Error::new(cause).with_help(USE_LOG_TIMES));
            }
        }
        Ok(())
    }

    /// Its stamp means nothing to tf2. The first holds from the start, and a change from when it arrives.
    fn add_static(&mut self, child: usize, mut stamped: Stamped, arrival: &Arrival, spool: &mut Spool) -> Result<()> {
        let edge = self.edges.entry(child).or_default();
        stamped.time_s = f64::MIN;
        let mut is_replacement = false;
        if let Some(latest) = edge.latest() {
            if (latest.parent, latest.pose) == (stamped.parent, stamped.pose) {
                return Ok(());
            }
            stamped.time_s = arrival.present_s.map_or(latest.time_s, |present_s| present_s.max(latest.time_s));
            is_replacement = stamped.time_s == latest.time_s;
        }
        if is_replacement {
            edge.pop();
        }
        edge.add(&stamped, arrival.file, false, spool)?;
        if is_replacement {
            self.count("a static transform that is replaced before anything moves");
        }
        Ok(())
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

/// Why a transform has no place in a tree. tf2 ignores it too.
fn unplaced(link: &Link) -> Option<&'static str> {
    let [parent, child] = [&link.parent, &link.child].map(|name| name.trim_start_matches('/'));
    if parent.is_empty() || child.is_empty() {
        return Some("a frame that has no name");
    }
    (parent == child).then_some("a frame that is its own parent")
}

fn sound_pose(link: &Link, keeps_invalid: bool) -> Result<Isometry3<f64>, &'static str> {
    let [x, y, z, w] = link.rotation;
    let quaternion = Quaternion::new(w, x, y, z);
    let square = quaternion.norm_squared();
    if !square.is_finite() || link.position.iter().any(|value| !value.is_finite()) {
        return Err("a value that is not finite");
    } else if (square - 1.0).abs() > NORM_TOLERANCE && !keeps_invalid {
        return Err(NO_ROTATION);
    }
    let rotation = UnitQuaternion::try_new(quaternion, 0.0).unwrap_or_default();
    Ok(Isometry3::from_parts(Vector3::from(link.position).into(), rotation))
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
