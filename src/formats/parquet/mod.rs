//! Parquet, in and out. docs/sharing.md describes it.
//!
//! A file that still holds the samples of its stored header is a recording. Any other is a table,
//! whose cells go the way of a CSV's.

#[cfg(feature = "parquet")]
mod batches;
#[cfg(feature = "parquet")]
mod cells;
#[cfg(feature = "parquet")]
mod durations;
#[cfg(feature = "parquet")]
mod file;
#[cfg(feature = "parquet")]
mod own;
#[cfg(feature = "parquet")]
mod pages;
#[cfg(feature = "parquet")]
mod recording;
#[cfg(feature = "parquet")]
mod table;
#[cfg(feature = "parquet")]
mod writer;

#[cfg(not(feature = "parquet"))]
use absent::{create, is_table, open, read};
#[cfg(feature = "parquet")]
use {
    recording::{is_table, open},
    table::read,
    writer::create,
};

use super::table::{Binary, Create, Format, Reader, Unless, Writer};
use crate::coords::Frame;
use crate::io::shared::SharedInput;

const MAGIC: &[u8] = b"PAR1";

pub static FORMAT: Format = Format {
    name: "Parquet",
    words: &["parquet"],
    reader: Some(Reader::Binary(Binary {
        magic: MAGIC,
        options: &["--stream", "--timestamps"],
        open: |file, name, options| open(SharedInput::new(file), name, options),
        each: |file, name, options| Ok(vec![(1, Ok(open(file, name, options)?))]),
        unless: Some(Unless { is_other: is_table, format: &TABLE_FORMAT }),
    })),
    writer: Some(Writer {
        frame: Frame::Stream,
        has_other_axes: true,
        is_text: false,
        keeps_messages: false,
        survives_a_crash: false,
        several: None,
        create: Create::File(create),
    }),
};

pub static TABLE_FORMAT: Format = Format {
    name: "Parquet table",
    words: &[],
    reader: Some(Reader::Parts {
        magic: MAGIC,
        options: &[
            "--from",
            "--unit",
            "--origin",
            "--time-unit",
            "--angle-unit",
            "--decimal",
            "--columns",
            "--session",
            "--fix-scale",
        ],
        read,
    }),
    writer: None,
};

#[cfg(not(feature = "parquet"))]
mod absent {
    use std::io::Write;

    use super::SharedInput;
    use crate::coords::Axes;
    use crate::formats::ReadOptions;
    use crate::formats::table::Parts;
    use crate::import::Report;
    use crate::model::{Error, Header, Result, Sink, Source};

    fn refusal() -> Error {
        Error::new("this build of posetape has no Parquet").with_help("build it with the Cargo feature `parquet`")
    }

    pub fn is_table(_: SharedInput) -> bool {
        false
    }

    pub fn open(_: SharedInput, name: &str, _: &ReadOptions) -> Result<Box<dyn Source + Send>> {
        Err(refusal().at(name))
    }

    pub fn read(_: Parts<'_, '_>, name: &str, _: &ReadOptions) -> Result<(Box<dyn Source + Send>, Report)> {
        Err(refusal().at(name))
    }

    pub fn create(_: Box<dyn Write + Send>, _: &Header, _: Axes) -> Result<Box<dyn Sink>> {
        Err(refusal())
    }
}
