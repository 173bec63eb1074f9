//! MCAP for Foxglove: one `foxglove.FrameTransforms` message per frame, in JSON, on `/tf`.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};

use mcap::records::{MessageHeader, Metadata};
use mcap::write::NoSeek;
use mcap::{McapError, WriteOptions};
use serde_json::{Value as Json, json};

use super::export::{BUFFER_BYTES, Expresser, push_json_text, push_number};
use super::table::{Format, Writer};
use crate::coords::Axes;
use crate::coords::Frame;
use crate::model::{Error, Event, Header, Result, Sink};

pub static FORMAT: Format = Format {
    name: "MCAP",
    words: &["mcap"],
    reader: None,
    writer: Some(Writer {
        frame: Frame::Ros,
        has_other_axes: true,
        is_text: false,
        keeps_messages: false,
        survives_a_crash: false,
        create: |out, header, axes| Ok(Box::new(McapWriter::new(out, header, axes)?)),
    }),
};

pub struct McapWriter<W: Write> {
    /// `None` once finished.
    writer: Option<mcap::Writer<NoSeek<BufWriter<W>>>>,
    channel_id: u16,
    sequence: u32,
    expresser: Expresser,
    /// The frame names of each object's transform.
    links: Vec<Vec<u8>>,
    /// MCAP's times cannot be negative, so a stream that starts below zero is moved up to it.
    origin_s: Option<f64>,
    message: Vec<u8>,
    warnings: Vec<String>,
}

impl<W: Write> McapWriter<W> {
    pub fn new(out: W, header: &Header, axes: Axes) -> Result<Self> {
        let expresser = Expresser::new(header, axes)?;
        let mut parent = String::from("world");
        while header.objects.iter().any(|object| object.name == parent) {
            parent.push('_');
        }
        let links = header.objects.iter().map(|object| {
            let mut link = format!("\"parent_frame_id\":\"{parent}\",\"child_frame_id\":").into_bytes();
            push_json_text(&mut link, &object.name);
            link
        });
        let options = WriteOptions::new().library("posetape").disable_seeking(true).compression_threads(0);
        let mut writer = options.create(NoSeek::new(BufWriter::with_capacity(BUFFER_BYTES, out))).map_err(error)?;
        let schema_id =
            writer.add_schema("foxglove.FrameTransforms", "jsonschema", schema().as_bytes()).map_err(error)?;
        let channel_id = writer.add_channel(schema_id, "/tf", "json", &BTreeMap::new()).map_err(error)?;
        let metadata = [
            ("name", header.name.clone()),
            ("source_id", header.source_id.clone()),
            ("coordinates", axes.frame.name().into()),
            ("unit", axes.unit.symbol.into()),
            ("objects", json!(header.objects).to_string()),
        ];
        let metadata = metadata.into_iter().map(|(key, value)| (key.into(), value)).collect();
        writer.write_metadata(&Metadata { name: "posetape".into(), metadata }).map_err(error)?;
        let (writer, links) = (Some(writer), links.collect());
        Ok(Self {
            writer,
            channel_id,
            sequence: 0,
            expresser,
            links,
            origin_s: None,
            message: Vec::new(),
            warnings: Vec::new(),
        })
    }
}

impl<W: Write> Sink for McapWriter<W> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        let (Event::Sample(sample), Some(writer)) = (event, &mut self.writer) else { return Ok(()) };
        if !sample.time_s.is_finite() {
            self.expresser.mistimed += 1;
            return Ok(());
        }
        let time_ns = nanoseconds(sample.time_s, *self.origin_s.get_or_insert(sample.time_s.min(0.0)))?;
        let stamp =
            format!("{{\"timestamp\":{{\"sec\":{},\"nsec\":{}}},", time_ns / 1_000_000_000, time_ns % 1_000_000_000);
        let message = &mut self.message;
        message.clear();
        message.extend_from_slice(b"{\"transforms\":[");
        for (link, transform) in self.links.iter().zip(self.expresser.shown(sample.values)) {
            let Some(transform) = transform else { continue };
            message.extend_from_slice(stamp.as_bytes());
            message.extend_from_slice(link);
            push_vector(message, b",\"translation\":", &transform.position);
            push_vector(message, b",\"rotation\":", &transform.rotation);
            message.extend_from_slice(b"},");
        }
        message.pop_if(|last| *last == b',');
        message.extend_from_slice(b"]}");
        let header = MessageHeader {
            channel_id: self.channel_id,
            sequence: self.sequence,
            log_time: time_ns,
            publish_time: time_ns,
        };
        self.sequence = self.sequence.wrapping_add(1);
        writer.write_to_known_channel(&header, message).map_err(error)
    }

    fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn finish(&mut self) -> Result<()> {
        self.warnings = self.expresser.losses(FORMAT.name, "finite");
        let Some(mut writer) = self.writer.take() else { return Ok(()) };
        writer.finish().map_err(error)?;
        Ok(writer.into_inner().flush()?)
    }
}

/// Foxglove's seconds are a `u32`.
fn nanoseconds(time_s: f64, origin_s: f64) -> Result<u64> {
    let since_s = time_s - origin_s;
    if !(0.0..f64::from(u32::MAX)).contains(&since_s) {
        return Err(Error::new(format!("Foxglove cannot hold the time {time_s} s"))
            .with_help("its times run for 136 years from 0, or from a negative first one; are these in seconds?"));
    }
    // Apart, since a date in nanoseconds has more digits than an `f64`.
    Ok(since_s as u64 * 1_000_000_000 + (since_s.fract() * 1e9).round() as u64)
}

fn push_vector(message: &mut Vec<u8>, key: &[u8], values: &[f64]) {
    message.extend_from_slice(key);
    for (opening, &value) in [b"{\"x\":", b",\"y\":", b",\"z\":", b",\"w\":"].into_iter().zip(values) {
        message.extend_from_slice(opening);
        push_number(message, value as f32);
    }
    message.push(b'}');
}

/// Foxglove requires every field.
fn schema() -> String {
    let record = |title: &str, fields: &[(&str, Json)]| {
        let required: Json = fields.iter().map(|&(key, _)| key).collect();
        json!({ "title": title, "type": "object", "properties": Json::from_iter(fields.to_vec()), "required": required })
    };
    let numbers = ["x", "y", "z", "w"].map(|key| (key, json!({ "type": "number" })));
    let up_to = |maximum: u32| json!({ "type": "integer", "minimum": 0, "maximum": maximum });
    let transform = [
        ("timestamp", record("time", &[("sec", up_to(u32::MAX)), ("nsec", up_to(999_999_999))])),
        ("parent_frame_id", json!({ "type": "string" })),
        ("child_frame_id", json!({ "type": "string" })),
        ("translation", record("foxglove.Vector3", &numbers[..3])),
        ("rotation", record("foxglove.Quaternion", &numbers)),
    ];
    let transforms = json!({ "type": "array", "items": record("foxglove.FrameTransform", &transform) });
    record("foxglove.FrameTransforms", &[("transforms", transforms)]).to_string()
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
    use crate::model::{Object, Sample, Transform, Values};

    fn log_times(times: &[f64]) -> Result<Vec<u64>> {
        let (header, mut file) = (Header::transforms("S", 0.0, vec![Object::new("A", "")])?, Vec::new());
        let mut writer = McapWriter::new(&mut file, &header, Axes::STREAM)?;
        for &time_s in times {
            writer.write(Event::Sample(Sample { time_s, values: Values::Float32(&Transform::IDENTITY.channels()) }))?;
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
