//! MCAP: Foxglove's JSON transforms and ROS 2 bags, in and out. docs/ros.md describes them.

mod edges;
mod foxglove;
mod own;
mod reader;
mod records;
mod ros;
mod topics;
mod tree;
mod writer;

use writer::{Encoding, McapWriter};

use super::table::{Create, Format, Reader, Writer};
use crate::coords::Frame;

pub static FORMAT: Format = Format {
    name: "MCAP",
    words: &["mcap"],
    reader: Some(Reader::Parts {
        magic: mcap::MAGIC,
        options: &["--stream", "--timestamps", "--from", "--unit", "--origin"],
        read: reader::read,
    }),
    writer: Some(Writer {
        frame: Frame::Ros,
        has_other_axes: true,
        is_text: false,
        keeps_messages: false,
        survives_a_crash: false,
        several: None,
        create: Create::File(|out, header, axes| Ok(Box::new(McapWriter::new(out, header, axes, Encoding::Foxglove)?))),
    }),
};

pub static ROS2_FORMAT: Format = Format {
    name: "ROS 2 MCAP",
    words: &["ros2"],
    reader: None,
    writer: Some(Writer {
        frame: Frame::Ros,
        has_other_axes: false,
        is_text: false,
        keeps_messages: false,
        survives_a_crash: false,
        several: None,
        create: Create::File(|out, header, axes| Ok(Box::new(McapWriter::new(out, header, axes, Encoding::Ros2)?))),
    }),
};

/// The library that our own files name, and the name of their metadata record.
const LIBRARY: &str = "posetape";
/// Where our own files have their transforms.
const TOPIC: &str = "/tf";

/// Where one frame is in another, as a message says it.
struct Link {
    stamp_s: f64,
    parent: String,
    /// Empty if the message names none.
    child: String,
    position: [f64; 3],
    /// x, y, z, w.
    rotation: [f64; 4],
}

fn seconds(whole: impl Into<f64>, nanoseconds: u32) -> f64 {
    whole.into() + f64::from(nanoseconds) / 1e9
}
