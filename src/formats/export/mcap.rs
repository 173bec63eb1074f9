//! MCAP for Foxglove: one `foxglove.FrameTransforms` message per frame, in JSON, on `/tf`.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};

use mcap::records::{MessageHeader, Metadata};
use mcap::write::NoSeek;
use mcap::{McapError, WriteOptions};
use serde_json::json;

use super::{BUFFER_BYTES, Expresser, push_json_text, push_number};
use crate::coords::Axes;
use crate::model::{Error, Event, Header, Result, Sink};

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
        Ok(Self { writer, channel_id, sequence: 0, expresser, links, origin_s: None, message: Vec::new() })
    }
}

impl<W: Write> Sink for McapWriter<W> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        let (Event::Sample(sample), Some(writer)) = (event, &mut self.writer) else { return Ok(()) };
        let time_s = sample.time_s - *self.origin_s.get_or_insert(sample.time_s.min(0.0));
        // Apart, since a date in nanoseconds has more digits than an `f64`.
        let time_ns =
            (time_s as u64).saturating_mul(1_000_000_000).saturating_add((time_s.fract() * 1e9).round() as u64);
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

    fn finish(&mut self) -> Result<()> {
        let Some(mut writer) = self.writer.take() else { return Ok(()) };
        writer.finish().map_err(error)?;
        Ok(writer.into_inner().flush()?)
    }
}

fn push_vector(message: &mut Vec<u8>, key: &[u8], values: &[f64]) {
    message.extend_from_slice(key);
    for (opening, &value) in [b"{\"x\":", b",\"y\":", b",\"z\":", b",\"w\":"].into_iter().zip(values) {
        message.extend_from_slice(opening);
        push_number(message, value as f32);
    }
    message.push(b'}');
}

fn schema() -> String {
    let record = |keys: &[&str], kind: &str| {
        let properties: serde_json::Map<_, _> = keys.iter().map(|&key| (key.into(), json!({ "type": kind }))).collect();
        json!({ "type": "object", "properties": properties })
    };
    let transform = json!({
        "type": "object",
        "properties": {
            "timestamp": record(&["sec", "nsec"], "integer"),
            "parent_frame_id": { "type": "string" },
            "child_frame_id": { "type": "string" },
            "translation": record(&["x", "y", "z"], "number"),
            "rotation": record(&["x", "y", "z", "w"], "number"),
        },
    });
    let properties = json!({ "transforms": { "type": "array", "items": transform } });
    json!({ "title": "foxglove.FrameTransforms", "type": "object", "properties": properties }).to_string()
}

fn error(error: McapError) -> Error {
    match error {
        McapError::Io(error) => error.into(),
        other => Error::new(other),
    }
}
