//! Motion-BIDS: a table of bare numbers, whose columns, rate and axes are in files beside it.
//! docs/sharing.md describes it.

mod data_set;
mod describe;
mod entities;
pub(crate) mod reader;
mod sidecars;
mod sinks;
mod space;

pub use entities::Entities;

use crate::coords::Frame;
use crate::formats::table::{Create, Format, Reader, Writer};

pub static FORMAT: Format = Format {
    name: "Motion-BIDS",
    words: &["bids"],
    reader: Some(Reader::Text { matches: reader::matches, read: reader::read_file }),
    writer: Some(Writer {
        frame: Frame::Stream,
        has_other_axes: true,
        is_text: true,
        keeps_messages: false,
        survives_a_crash: false,
        several: None,
        create: Create::Folder(data_set::create),
    }),
};

/// The reference frame that is read, if there is one of this name, and the one that is written.
const LEVEL: &str = "global";

/// A tracked point's channels, by type and component.
const PARTS: [(&str, &str); 10] = [
    ("POS", "x"),
    ("POS", "y"),
    ("POS", "z"),
    ("ORNT", "x"),
    ("ORNT", "y"),
    ("ORNT", "z"),
    ("ORNT", "quat_x"),
    ("ORNT", "quat_y"),
    ("ORNT", "quat_z"),
    ("ORNT", "quat_w"),
];
