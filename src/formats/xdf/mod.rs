//! XDF, the format of LabRecorder, read and written in a stream. docs/xdf.md describes both.

mod chunk;
mod clock;
mod reader;
mod survey;
mod synchronized;
#[cfg(test)]
mod tests;
mod uid;
mod writer;

pub use clock::ClockFit;
pub use reader::{Reader, Timestamps};
pub use synchronized::{clock_offsets, on_clock, synchronize};
pub use writer::Writer;

use super::table::{self, Format};
use crate::coords::Frame;

pub static FORMAT: Format = Format {
    name: "XDF",
    words: &["xdf"],
    reader: Some(table::Reader::Binary(table::Binary {
        magic: chunk::MAGIC,
        options: &["--stream", "--timestamps"],
        open: |file, name, options| {
            Ok(Box::new(Reader::new(file, name, options.stream.as_deref(), options.timestamps)?))
        },
        each: |file, name, options| {
            let readers = Reader::each(&file, name, options.timestamps)?.into_iter();
            Ok(readers.map(|(id, reader)| (id, reader.map(|reader| Box::new(reader) as _))).collect())
        },
        unless: None,
    })),
    writer: Some(table::Writer {
        frame: Frame::Stream,
        has_other_axes: false,
        is_text: false,
        keeps_messages: false,
        survives_a_crash: true,
        create: table::Create::File(|out, header, _| Ok(Box::new(Writer::new(out, header)?))),
        several: Some(table::Several {
            start: writer::start,
            end: Vec::new,
            add: |out, id, header| Ok(Box::new(Writer::one_of_several(out, id, header)?)),
            is_another_version: false,
        }),
    }),
};
