//! Our own format, which `tape` reads and writes.

use std::io::BufReader;

use super::table::{Format, Reader, Writer};
use crate::coords::Frame;
use crate::tape;

pub static FORMAT: Format = Format {
    name: ".ptape",
    words: &["ptape"],
    reader: Some(Reader::Binary {
        magic: tape::MAGIC,
        options: &[],
        open: |file, name, _, _| Ok(Box::new(tape::Reader::new(BufReader::new(file), name)?)),
    }),
    writer: Some(Writer {
        frame: Frame::Stream,
        has_other_axes: false,
        is_text: false,
        keeps_messages: true,
        survives_a_crash: true,
        create: |out, header, _| Ok(Box::new(tape::Writer::new(out, header)?)),
    }),
};
