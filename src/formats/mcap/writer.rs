//! Writes one message of transforms for each frame, on `/tf`. A ROS 2 bag also gets the topics of a match's robots.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{BufWriter, Write};

use mcap::records::MessageHeader;
use mcap::write::NoSeek;
use mcap::{McapError, WriteOptions};

use super::{LIBRARY, foxglove, own};
use crate::clock::Clock;
use crate::coords::{Axes, Foreign};
use crate::formats::export::{BUFFER_BYTES, Converter};
use crate::model::{Error, Event, Header, Result, Sink};
use crate::ros::messages::{self, TF_MESSAGE};
use crate::ros::{self, Publisher, TF, Topic};

/// Reliable and transient local, in the numbers that every version of rosbag2 reads.
const LATCHED: &str = "\
- history: 1
  depth: 1
  reliability: 1
  durability: 1
  deadline: {sec: 0, nsec: 0}
  lifespan: {sec: 0, nsec: 0}
  liveliness: 1
  liveliness_lease_duration: {sec: 0, nsec: 0}
  avoid_ros_namespace_conventions: false";

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Foxglove,
    Ros2,
}

pub struct McapWriter<W: Write> {
    /// `None` once finished.
    writer: Option<mcap::Writer<NoSeek<BufWriter<W>>>>,
    encoding: Encoding,
    channel_id: u16,
    /// Of each channel's next message.
    sequences: BTreeMap<u16, u32>,
    robots: Option<Publisher>,
    /// By the index of a robot's topic. One that never has a message gets none.
    channel_ids: BTreeMap<usize, u16>,
    converter: Converter,
    parent: String,
    children: Vec<String>,
    /// MCAP's times cannot be negative, so a stream that starts below zero is moved up to it.
    origin_s: Option<f64>,
    /// Readers sort messages by time, and would shuffle those from before and after a clock reset.
    clock: Clock,
    warnings: Vec<String>,
}

impl<W: Write> McapWriter<W> {
    pub fn new(out: W, header: &Header, axes: Axes, encoding: Encoding) -> Result<Self> {
        let converter = Converter::new(header, axes)?;
        let children: Vec<String> = header.objects.iter().map(|object| object.name.clone()).collect();
        let robots = if encoding == Encoding::Ros2 { Publisher::new(header, None)? } else { None };
        let profile = if encoding == Encoding::Ros2 { "ros2" } else { "" };
        let options =
            WriteOptions::new().library(LIBRARY).profile(profile).disable_seeking(true).compression_threads(0);
        let mut writer = options.create(NoSeek::new(BufWriter::with_capacity(BUFFER_BYTES, out))).map_err(error)?;
        // Metadata ends a chunk. After the channel, it would leave one without a message or a message index,
        // and rosbag2 then reads nothing.
        writer.write_metadata(&own::metadata(header, axes)).map_err(error)?;
        let channel_id = encoding.add_channel(&mut writer).map_err(error)?;
        Ok(Self {
            writer: Some(writer),
            encoding,
            channel_id,
            sequences: BTreeMap::new(),
            robots,
            channel_ids: BTreeMap::new(),
            converter,
            parent: ros::world_frame(header),
            children,
            origin_s: None,
            clock: Clock::new(header),
            warnings: Vec::new(),
        })
    }
}

impl<W: Write> Sink for McapWriter<W> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        let time_s = self.clock.time_of(event);
        let (Some(time_s), Some(writer)) = (time_s, &mut self.writer) else { return Ok(()) };
        let is_sample = matches!(event, Event::Sample(_));
        if !time_s.is_finite() {
            self.converter.mistimed += u64::from(is_sample);
            return Ok(());
        } else if !is_sample && self.robots.is_none() {
            return Ok(());
        }
        let time_ns = self.encoding.nanoseconds(time_s, *self.origin_s.get_or_insert(time_s.min(0.0)))?;
        let mut messages = Vec::new();
        if let Some(robots) = &mut self.robots {
            for (topic, message) in robots.messages(event, time_ns) {
                let channel_id = match self.channel_ids.entry(topic) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => *new.insert(add_topic(writer, &robots.topics()[topic]).map_err(error)?),
                };
                messages.push((channel_id, message));
            }
        }
        if let Event::Sample(sample) = event {
            let shown = self.children.iter().zip(self.converter.shown(sample.values));
            let poses = shown.filter_map(|(child, pose)| Some((child.as_str(), pose?)));
            messages.push((self.channel_id, self.encoding.transforms(time_ns, &self.parent, poses)));
        }
        for (channel_id, message) in messages {
            let sequence = self.sequences.entry(channel_id).or_default();
            let header = MessageHeader { channel_id, sequence: *sequence, log_time: time_ns, publish_time: time_ns };
            *sequence = sequence.wrapping_add(1);
            writer.write_to_known_channel(&header, &message).map_err(error)?;
        }
        Ok(())
    }

    fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn finish(&mut self) -> Result<()> {
        self.warnings = self.converter.losses("MCAP", "finite");
        self.warnings.extend(self.robots.take().into_iter().flat_map(|robots| robots.warnings));
        if self.clock.shift_s() != 0.0 {
            self.warnings.push("MCAP has one clock, so the times after a reset go on from those before it".into());
        }
        let Some(mut writer) = self.writer.take() else { return Ok(()) };
        writer.finish().map_err(error)?;
        Ok(writer.into_inner().flush()?)
    }
}

impl Encoding {
    fn add_channel<W: Write>(self, writer: &mut mcap::Writer<NoSeek<W>>) -> Result<u16, McapError> {
        if self == Self::Foxglove {
            let schema_id = writer.add_schema(foxglove::SCHEMA_NAME, "jsonschema", foxglove::schema().as_bytes())?;
            return writer.add_channel(schema_id, TF, "json", &BTreeMap::new());
        }
        add_topic(writer, &Topic { name: TF.into(), kind: TF_MESSAGE, is_latched: false })
    }

    fn transforms<'a>(self, time_ns: u64, parent: &'a str, poses: impl Iterator<Item = (&'a str, Foreign)>) -> Vec<u8> {
        if self == Self::Ros2 {
            let placements = poses.map(|(child, pose)| (parent, child, (pose.position, pose.rotation)));
            return messages::transforms(time_ns, placements);
        }
        let mut message = Vec::new();
        foxglove::encode(&mut message, time_ns, parent, poses);
        message
    }

    /// Foxglove's seconds are a `u32`, and those of ROS 2 an `i32`.
    fn nanoseconds(self, time_s: f64, origin_s: f64) -> Result<u64> {
        let (reader, end_s, years) = match self {
            Self::Foxglove => ("Foxglove", f64::from(u32::MAX), 136),
            Self::Ros2 => ("ROS 2", f64::from(i32::MAX), 68),
        };
        let since_s = time_s - origin_s;
        if !(0.0..end_s).contains(&since_s) {
            let help =
                format!("its times run for {years} years from 0, or from a negative first one; are these in seconds?");
            return Err(Error::new(format!("{reader} cannot hold the time {time_s} s")).with_help(help));
        }
        Ok(ros::nanoseconds(since_s))
    }
}

/// A topic that is added twice keeps its channel.
fn add_topic<W: Write>(writer: &mut mcap::Writer<NoSeek<W>>, topic: &Topic) -> Result<u16, McapError> {
    let schema_id = writer.add_schema(&topic.kind.name(), "ros2msg", topic.kind.definition().as_bytes())?;
    // With no profile, a player uses its default quality of service.
    let profiles = if topic.is_latched { LATCHED } else { "" };
    let metadata = BTreeMap::from([("offered_qos_profiles".into(), profiles.into())]);
    writer.add_channel(schema_id, &topic.name, "cdr", &metadata)
}

fn error(error: McapError) -> Error {
    match error {
        McapError::Io(error) => error.into(),
        other => Error::new(other),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Object, Transform};

    fn log_times(times: &[f64]) -> Result<Vec<u64>> {
        let (header, mut file) = (Header::transforms("S", 0.0, vec![Object::new("A", "")])?, Vec::new());
        let mut writer = McapWriter::new(&mut file, &header, Axes::STREAM, Encoding::Foxglove)?;
        for &time_s in times {
            writer.write(Event::sample(time_s, &Transform::IDENTITY.channels()))?;
        }
        writer.finish()?;
        drop(writer);
        Ok(mcap::MessageStream::new(&file).unwrap().map(|message| message.unwrap().log_time).collect())
    }

    #[test]
    fn a_time_that_foxglove_cannot_hold_is_never_replaced_by_another() {
        assert_eq!(log_times(&[f64::NEG_INFINITY, -1.0, f64::NAN, 0.5]).unwrap(), [0, 1_500_000_000]);
        assert_eq!(log_times(&[1.7e9 + 0.25]).unwrap(), [1_700_000_000_250_000_000]);
        assert!(log_times(&[1.7e12]).is_err() && log_times(&[1.0, -1.0]).is_err());
    }
}
