//! The `.ptape` file: a lossless, compressed, checksummed recording of one stream.
//! docs/file-format.md is its specification. May import `model` and `spec`.

mod chunk;
mod column;
mod container;
mod curve;
mod reader;
mod records;
mod rows;
mod unpacked;
mod writer;

pub(crate) use container::MAGIC;
pub use reader::Reader;
pub use writer::Writer;
