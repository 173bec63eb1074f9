//! Reads the files of a bag once through, then gathers the poses of the chosen topics.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use mcap::records::{MessageHeader, Record};

use super::own::Description;
use super::topics::{self, Arrival, Frames, Topic};
use super::tree::Tree;
use super::{LIBRARY, Link, records};
use crate::clock::Timestamps;
use crate::coords::{Axes, Frame};
use crate::formats::format::Parts;
use crate::import::names::Names;
use crate::import::pose::{Convention, Pose};
use crate::import::tracks::Moment;
use crate::import::{Collector, ImportOptions, Location, NamedReader, Report};
use crate::io::spool::Spool;
use crate::model::text::{counted, excerpt, some_of};
use crate::model::{Error, Result, Source, limits};
use crate::ros::TF;

/// A time that goes back by more is on a clock that started again.
const RESET_S: f64 = 1.0;
const TREES_NAMED: usize = 12;

#[derive(Default)]
struct Bag {
    topics: Vec<Topic>,
    frames: Frames,
    spool: Spool,
    description: Option<Description>,
    /// posetape wrote it and no other topic is asked for, so the transforms in `world` are the stream's objects.
    is_ours: bool,
    arrival: Arrival,
    /// The latest log times of all files so far, and of those before the present one.
    latest_ns: Option<u64>,
    earlier_ns: Option<u64>,
    /// The log times of the first message since the clock started, and of the latest.
    first_s: Option<f64>,
    last_s: f64,
    /// What the ids in the present file stand for: a schema's name, and a topic if it is to be read.
    schemas: BTreeMap<u16, String>,
    channels: BTreeMap<u16, (usize, bool)>,
}

pub fn read(parts: Parts<'_, '_>, name: &str, options: &ImportOptions) -> Result<(Box<dyn Source + Send>, Report)> {
    let mut bag = Bag::default();
    bag.arrival.keeps_invalid = options.keep_invalid;
    let mut collector = Collector::new(options, false);
    let mut damage = Vec::new();
    collector.begin_file(name);
    for part in parts {
        let NamedReader { name, bytes } = part?;
        bag.arrival.file += 1;
        bag.earlier_ns = bag.latest_ns;
        let cause = records::walk(bytes, |record| bag.add(record, &mut collector)).map_err(|error| error.at(&name))?;
        damage.extend(cause.map(|cause| format!("{name}: {cause}")));
    }
    if let Some(first) = damage.first()
        && bag.topics.iter().all(|topic| topic.messages == 0)
    {
        return Err(Error::new(format!("{first}, and no message comes before that")));
    }
    for cause in &damage {
        collector.report.warn(format!("{cause}; reading what comes before that"));
    }
    let chosen = topics::choose(&bag.topics, options.stream.as_deref()).map_err(|error| error.at(name))?;
    bag.report(&chosen, &mut collector).map_err(|error| error.at(name))?;
    if !bag.is_ours {
        bag.compose(&chosen, &mut collector).map_err(|error| error.at(name))?;
    }
    let (mut stream, report) = collector.finish()?;
    stream.is_complete = damage.is_empty();
    if let Some(description) = bag.description
        && description.objects == stream.header.objects
        && options.rate_hz.is_none()
    {
        stream.header.name = description.name;
        stream.header.source_id = description.source_id;
        stream.header.update_xml();
    }
    Ok((Box::new(stream), report))
}

impl Bag {
    fn add(&mut self, record: Record<'_>, collector: &mut Collector<'_>) -> Result<()> {
        match record {
            Record::Header(header) => {
                let stream = collector.options.stream.as_deref();
                let wants_objects = stream.is_none_or(|name| name.trim_start_matches('/') == &TF[1..]);
                let is_ours = header.library == LIBRARY && wants_objects;
                if is_ours != self.is_ours && !self.topics.is_empty() {
                    return Err(Error::new("a file that posetape wrote is no part of another program's bag"));
                }
                self.is_ours = is_ours;
                self.schemas = BTreeMap::new();
                self.channels = BTreeMap::new();
            }
            Record::Metadata(metadata) if metadata.name == LIBRARY => {
                let description = Description::read(&metadata).ok_or_else(|| Error::new("the metadata is damaged"))?;
                if self.is_ours {
                    for (object, number) in description.objects.iter().zip(1..) {
                        let location = Location { unit: "object", number, text: &object.name };
                        collector.index_of(&object.name, Some(&object.entity_type), location)?;
                    }
                }
                self.description = Some(description);
            }
            Record::Schema { header, .. } => drop(self.schemas.insert(header.id, excerpt(&header.name))),
            Record::Channel(channel) if !self.channels.contains_key(&channel.id) => {
                let schema = self.schemas.get(&channel.schema_id).map_or("no schema", String::as_str);
                let topic = Topic::new(&channel.topic, schema, &channel.message_encoding);
                let is_named = collector.options.stream.as_ref().is_none_or(|name| topic.is_named(name));
                let is_wanted = if self.is_ours { topic.name == TF } else { topic.is_static() || is_named };
                self.channels.insert(channel.id, (index_of(topic, &mut self.topics)?, is_wanted));
            }
            Record::Message { header, data } => self.add_message(&header, &data, collector)?,
            _ => {}
        }
        Ok(())
    }

    fn add_message(&mut self, header: &MessageHeader, data: &[u8], collector: &mut Collector<'_>) -> Result<()> {
        let Some(&(index, is_wanted)) = self.channels.get(&header.channel_id) else {
            return Err(Error::new(format!(
                "a message is on channel {}, which no record describes",
                header.channel_id
            )));
        };
        let convention = self.convention(collector.options);
        let topic = &mut self.topics[index];
        topic.messages += 1;
        self.latest_ns = self.latest_ns.max(Some(header.log_time));
        self.arrival.overlaps = Some(header.log_time) <= self.earlier_ns;
        let Some(kind) = topic.kind else { return Ok(()) };
        if !is_wanted || topic.failure.is_some() {
            return Ok(());
        }
        let log_s = super::seconds((header.log_time / 1_000_000_000) as f64, (header.log_time % 1_000_000_000) as u32);
        let last_s = std::mem::replace(&mut self.last_s, log_s);
        let first_s = *self.first_s.get_or_insert(log_s);
        if self.is_ours && log_s < last_s {
            let is_reset = log_s < last_s - RESET_S || log_s <= first_s;
            if is_reset {
                collector.join_at(log_s);
                self.first_s = Some(log_s);
            }
            let remedy = if is_reset { ", so the later times are moved to go on from there" } else { "" };
            collector
                .report
                .warn(format!("{}: the time goes back at message {}{remedy}", collector.file, topic.messages));
        }
        let mut add = |mut link: Link| {
            if !self.is_ours {
                if collector.options.timestamps == Some(Timestamps::Synchronized) {
                    link.stamp_s = log_s;
                }
                return topic.add(&link, &mut self.arrival, &mut self.frames, &mut self.spool);
            } else if link.parent.trim_end_matches('_') != "world" {
                // A robot's own estimate, or a sensor on it.
                return Ok(());
            }
            let location = Location { unit: "message", number: topic.messages, text: &link.child };
            let Some(index) = collector.index_of(&link.child, None, location)? else { return Ok(()) };
            let moment = Moment { time_s: log_s, step: topic.messages };
            collector.put(index, moment, &Pose::rigid(link.position, link.rotation), &convention, location)
        };
        let added = (kind.decode)(data).and_then(|links| links.into_iter().try_for_each(&mut add));
        topic.failure = added.err().map(|error| error.at(format!("message {} of {}", topic.messages, topic.name)));
        Ok(())
    }

    /// ROS has one convention for axes and units, and our own files state theirs.
    fn convention(&self, options: &ImportOptions) -> Convention {
        let stated = self.description.as_ref().map_or(Axes::new(Frame::Ros, None), |description| description.axes);
        let axes = Axes { frame: options.frame.unwrap_or(stated.frame), unit: options.unit.unwrap_or(stated.unit) };
        Convention { axes, is_stream: self.is_ours }
    }

    /// Says what is read, and fails if a chosen topic did.
    fn report(&mut self, chosen: &[usize], collector: &mut Collector<'_>) -> Result<()> {
        let options = collector.options;
        let file = collector.file.clone();
        let report = &mut collector.report;
        report.note_format("MCAP", self.convention(options).axes);
        let names = some_of(chosen.iter().map(|&index| &self.topics[index].name));
        report.note_detail("topics", names.clone());
        let others = topics::others(&self.topics, chosen);
        if options.stream.is_none() && !self.is_ours && !others.is_empty() {
            report.warn(format!("{file}: reading {names}; --stream chooses among {} too", some_of(others)));
        }
        for &index in chosen {
            let topic = &mut self.topics[index];
            topic.failure.take().map_or(Ok(()), Err)?;
            for (fault, &count) in &topic.faults {
                report.warn(format!("{file}: left out {} on {} with {fault}", counted(count, "pose"), topic.name));
            }
        }
        Ok(())
    }

    fn tree(&mut self, chosen: &[usize]) -> Result<Tree> {
        let mut tree = Tree::new(self.frames.names.len(), std::mem::take(&mut self.spool));
        for &index in chosen {
            let topic = &mut self.topics[index];
            for (frame, edge) in std::mem::take(&mut topic.edges) {
                let name = &self.frames.names[frame];
                if !topic.is_tree() {
                    // Two topics may well describe one child frame.
                    let name = if chosen.len() > 1 { topic.name.trim_start_matches('/') } else { name };
                    tree.add(name, None, edge, false)?;
                } else if !tree.has(frame) {
                    tree.add(name, Some(frame), edge, topic.is_static())?;
                } else if !topic.is_static() {
                    return Err(Error::new(format!("the frame {} is on several topics", excerpt(name)))
                        .with_help("choose one with --stream TOPIC"));
                }
            }
        }
        if !chosen.iter().any(|&index| self.topics[index].has_sound_pose) {
            let faults = some_of(chosen.iter().flat_map(|&index| self.topics[index].faults.keys()));
            let cause = if faults.is_empty() { faults } else { format!("; each has {faults}") };
            return Err(Error::new(format!("no message on the chosen topics holds a usable pose{cause}")));
        }
        Ok(tree)
    }

    fn compose(&mut self, chosen: &[usize], collector: &mut Collector<'_>) -> Result<()> {
        let mut tree = self.tree(chosen)?;
        let convention = self.convention(collector.options);
        let mut names = Names::default();
        let mut objects = Vec::new();
        for (node, number) in tree.nodes.iter().zip(1..) {
            let name = names.unique(&node.name, collector)?;
            let index = collector.index_of(&name, None, Location { unit: "object", number, text: &name })?;
            objects.push((index, name));
        }
        let mut step = 0;
        while let Some(time_s) = tree.advance()? {
            step += 1;
            for ((index, name), world) in objects.iter().zip(tree.poses()) {
                let Some((index, world)) = index.zip(world) else { continue };
                let rotation = if world.translation.x.is_nan() { [f64::NAN; 4] } else { world.rotation.coords.into() };
                let pose = Pose::rigid(world.translation.vector.into(), rotation);
                let location = Location { unit: "sample", number: step, text: name };
                collector.put(index, Moment { time_s, step }, &pose, &convention, location)?;
            }
        }
        let wanted = objects.iter().zip(&tree.nodes).filter(|((index, _), _)| index.is_some());
        let wanted = wanted.map(|((_, name), node)| (&**name, &node.roots)).collect();
        let world = self.only_root(wanted, collector.options)?;
        collector.report.note_detail("world", world);
        Ok(())
    }

    /// The one frame that these objects, each with its roots, are in.
    fn only_root(&self, objects: Vec<(&str, &BTreeSet<usize>)>, options: &ImportOptions) -> Result<String> {
        let roots: BTreeSet<usize> = objects.iter().flat_map(|(_, roots)| *roots).copied().collect();
        let quoted = |root: &usize| format!("{:?}", self.frames.names[*root]);
        let names = some_of(roots.iter().map(quoted));
        if roots.len() <= 1 {
            return Ok(names);
        }
        let error = Error::new(format!("nothing links the frames {names}, so their poses are not in one world"));
        let members = |root: &usize| -> Vec<&str> {
            let own = objects.iter().filter(|(_, roots)| roots.len() == 1 && roots.contains(root));
            own.map(|(name, _)| *name).collect()
        };
        let mut trees: Vec<_> = roots.iter().map(|root| (root, members(root))).collect();
        trees.retain(|(_, names)| !names.is_empty());
        trees.sort_by_key(|(_, names)| Reverse(names.len()));
        let Some((_, largest)) = trees.first() else {
            return Err(error.with_help("every object moves from one to another; record the transform that links them"));
        };
        let choices = trees.iter().take(TREES_NAMED);
        let choices = choices.map(|(root, names)| format!("\n    --only {}  (in {})", names.join(","), quoted(root)));
        let error = error.with_help(format!("choose the objects of one tree:{}", choices.collect::<String>()));
        // A second --only would add to the first.
        Err(if options.selection.only.is_empty() { error.with_remedy("only", largest.join(",")) } else { error })
    }
}

/// Adds the topic if it is new. Each file of a bag, and each publisher, may have a channel for it.
fn index_of(topic: Topic, topics: &mut Vec<Topic>) -> Result<usize> {
    if let Some(index) = topics.iter().position(|known| known.name == topic.name && known.schema == topic.schema) {
        return Ok(index);
    } else if topics.len() == limits::STREAMS {
        return Err(Error::new(format!("the file is above the limit of {} topics", limits::STREAMS)));
    }
    topics.push(topic);
    Ok(topics.len() - 1)
}
