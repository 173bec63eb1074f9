//! Files of every format, as sources and sinks. May import `model`, `coords`, `spec`, `tape`,
//! `pipeline`, and `validate` for its measures of cadence.
//!
//! ```no_run
//! use posetape::formats::{self, ReadOptions, WriteOptions};
//! use posetape::{Source, pipeline};
//!
//! let mut table = formats::open("poses.csv", &ReadOptions::default().with("from", "unreal")?)?;
//! let mut xdf = formats::create("poses.xdf", table.header(), &WriteOptions::default())?;
//! let mut warnings = Vec::new();
//! pipeline::run(&mut table, &mut [&mut xdf], &mut warnings)?;
//! # Ok::<(), posetape::Error>(())
//! ```

mod create;
mod csv;
mod export;
mod gltf;
mod jsonl;
pub(crate) mod mcap;
pub(crate) mod mocap;
mod names;
mod open;
pub(crate) mod options;
mod peeked;
mod ptape;
pub(crate) mod recording;
pub(crate) mod staged;
pub(crate) mod table;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod tum;
mod unread;
pub(crate) mod xdf;

pub use create::{Output, WriteOptions, create};
pub use open::{Input, merge, open};
pub use options::ReadOptions;
pub(crate) use peeked::Peeked;
pub use recording::Recording;
pub(crate) use table::OutputFormat;
pub use text::Follower;
