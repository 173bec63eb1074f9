//! XDF, the format of LabRecorder, read and written in a stream. docs/xdf.md describes both.

mod chunk;
mod clock;
mod reader;
mod survey;
#[cfg(test)]
mod tests;
mod writer;

pub use chunk::MAGIC;
pub use reader::{Reader, Timestamps};
pub use writer::Writer;
