//! Our own format, which `tape` reads and writes.

use std::fs::File;
use std::io::BufReader;

use super::ReadOptions;
use super::table::{Binary, Create, Format, Numbered, Reader, Several, Writer};
use super::xdf::on_clock;
use crate::coords::Frame;
use crate::io::shared::SharedInput;
use crate::model::{Result, Source};
use crate::tape;

pub static FORMAT: Format = Format {
    name: ".ptape",
    words: &["ptape"],
    reader: Some(Reader::Binary(Binary {
        magic: tape::MAGIC,
        options: &["--stream", "--timestamps"],
        open,
        each,
        unless: None,
    })),
    writer: Some(Writer {
        frame: Frame::Stream,
        has_other_axes: false,
        is_text: false,
        keeps_messages: true,
        survives_a_crash: true,
        create: Create::File(|out, header, _| Ok(Box::new(tape::Writer::new(out, header)?))),
        several: Some(Several {
            start: tape::parts::start,
            end: tape::parts::end,
            add: |out, number, header| Ok(Box::new(tape::part_writer(out, number, header)?)),
            is_another_version: true,
        }),
    }),
};

fn open(file: File, name: &str, options: &ReadOptions) -> Result<Box<dyn Source + Send>> {
    on_clock(tape::Reader::choose(BufReader::new(file), name, options.stream.as_deref())?, options.timestamps)
}

fn each(file: SharedInput, name: &str, options: &ReadOptions) -> Result<Numbered> {
    let readers = tape::Reader::each(|| BufReader::new(file.clone()), name)?;
    Ok(readers
        .into_iter()
        .map(|(number, reader)| (number, reader.and_then(|own| on_clock(own, options.timestamps))))
        .collect())
}

/// Every stream of a .ptape, with its own reader.
#[cfg(feature = "cli")]
pub fn tapes(path: &std::path::Path) -> Result<Vec<tape::Reader<BufReader<SharedInput>>>> {
    let (file, name) = (SharedInput::new(crate::model::file::open(path)?), path.display().to_string());
    tape::Reader::each(|| BufReader::new(file.clone()), &name)?.into_iter().map(|(_, reader)| reader).collect()
}
