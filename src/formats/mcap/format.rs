//! The two formats that are stored in MCAP.

use super::reader;
use super::writer::{Encoding, McapWriter};

use crate::coords::Frame;
use crate::formats::table::{Create, Format, Reader, Writer};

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
