//! Our own format, which `tape` reads and writes.

use std::fs::File;
use std::io::BufReader;

use super::ReadOptions;
use super::table::{Format, Reader, Writer};
use super::text::Report;
use super::xdf::{self, Timestamps};
use crate::coords::Frame;
use crate::model::{Result, Source};
use crate::tape;

pub static FORMAT: Format = Format {
    name: ".ptape",
    words: &["ptape"],
    reader: Some(Reader::Binary { magic: tape::MAGIC, options: &["--timestamps"], open }),
    writer: Some(Writer {
        frame: Frame::Stream,
        has_other_axes: false,
        is_text: false,
        keeps_messages: true,
        survives_a_crash: true,
        create: |out, header, _| Ok(Box::new(tape::Writer::new(out, header)?)),
    }),
};

fn open(file: File, name: &str, options: &ReadOptions, _: &mut Report) -> Result<Box<dyn Source + Send>> {
    let source = Box::new(tape::Reader::new(BufReader::new(file), name)?);
    if options.timestamps == Some(Timestamps::Synchronized) { xdf::synchronize(source) } else { Ok(source) }
}
