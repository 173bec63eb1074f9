//! Writes one message of transforms for each frame, on `/tf`.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};

use mcap::records::MessageHeader;
use mcap::write::NoSeek;
use mcap::{McapError, WriteOptions};

use super::{LIBRARY, TOPIC, foxglove, own, ros};
use crate::clock::Clock;
use crate::coords::Axes;
use crate::formats::export::{BUFFER_BYTES, Converter};
use crate::model::{Error, Event, Header, Result, Sink};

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
    sequence: u32,
    converter: Converter,
    parent: String,
    children: Vec<String>,
    /// MCAP's times cannot be negative, so a stream that starts below zero is moved up to it.
    origin_s: Option<f64>,
    /// Readers sort messages by time, and would shuffle those from before and after a clock reset.
    clock: Clock,
    message: Vec<u8>,
    warnings: Vec<String>,
}

impl<W: Write> McapWriter<W> {
    pub fn new(out: W, header: &Header, axes: Axes, encoding: Encoding) -> Result<Self> {
        let converter = Converter::new(header, axes)?;
        let children: Vec<String> = header.objects.iter().map(|object| object.name.clone()).collect();
        let mut parent = String::from("world");
        while children.contains(&parent) {
            parent.push('_');
        }
        let profile = if encoding == Encoding::Ros2 { "ros2" } else { "" };
        let options =
            WriteOptions::new().library(LIBRARY).profile(profile).disable_seeking(true).compression_threads(0);
        let mut writer = options.create(NoSeek::new(BufWriter::with_capacity(BUFFER_BYTES, out))).map_err(error)?;
        let channel_id = encoding.add_channel(&mut writer).map_err(error)?;
        writer.write_metadata(&own::metadata(header, axes)).map_err(error)?;
        Ok(Self {
            writer: Some(writer),
            encoding,
            channel_id,
            sequence: 0,
            converter,
            parent,
            children,
            origin_s: None,
            clock: Clock::new(header),
            message: Vec::new(),
            warnings: Vec::new(),
        })
    }
}

impl<W: Write> Sink for McapWriter<W> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        let time_s = self.clock.time_of(event);
        let (Event::Sample(sample), Some(time_s), Some(writer)) = (event, time_s, &mut self.writer) else {
            return Ok(());
        };
        if !time_s.is_finite() {
            self.converter.mistimed += 1;
            return Ok(());
        }
        let time_ns = self.encoding.nanoseconds(time_s, *self.origin_s.get_or_insert(time_s.min(0.0)))?;
        let shown = self.children.iter().zip(self.converter.shown(sample.values));
        let poses = shown.filter_map(|(child, pose)| Some((child.as_str(), pose?)));
        self.message.clear();
        match self.encoding {
            Encoding::Foxglove => foxglove::encode(&mut self.message, time_ns, &self.parent, poses),
            Encoding::Ros2 => ros::encode(&mut self.message, time_ns, &self.parent, poses)?,
        }
        let header = MessageHeader {
            channel_id: self.channel_id,
            sequence: self.sequence,
            log_time: time_ns,
            publish_time: time_ns,
        };
        self.sequence = self.sequence.wrapping_add(1);
        writer.write_to_known_channel(&header, &self.message).map_err(error)
    }

    fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn finish(&mut self) -> Result<()> {
        self.warnings = self.converter.losses("MCAP", "finite");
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
            return writer.add_channel(schema_id, TOPIC, "json", &BTreeMap::new());
        }
        let schema_id = writer.add_schema(ros::TF_MESSAGE, "ros2msg", ros::tf_schema().as_bytes())?;
        // With no profile, a player uses its default quality of service.
        let metadata = BTreeMap::from([("offered_qos_profiles".into(), String::new())]);
        writer.add_channel(schema_id, TOPIC, "cdr", &metadata)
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
        // Apart, since a date in nanoseconds has more digits than an `f64`.
        Ok(since_s as u64 * 1_000_000_000 + (since_s.fract() * 1e9).round() as u64)
    }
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
