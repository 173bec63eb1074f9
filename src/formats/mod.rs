//! Files of every format, as sources and sinks. May import `model`, `coords`, `spec`, `tape`
//! and `pipeline`.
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

#[cfg(feature = "cli")]
pub(crate) mod batch;
pub(crate) mod bids;
pub(crate) mod columns;
mod create;
pub(crate) mod csv;
mod export;
mod format;
mod gltf;
mod jsonl;
pub(crate) mod markers;
pub(crate) mod mcap;
pub(crate) mod mocap;
mod open;
pub(crate) mod options;
pub(crate) mod parquet;
mod peeked;
mod ptape;
pub(crate) mod recording;
mod session_file;
mod streams;
pub(crate) mod table;
#[cfg(test)]
mod tests;
mod tum;
mod unread;
pub(crate) mod xdf;

pub use crate::import::Follower;
pub use create::{Output, WriteOptions, create};
pub use open::{Input, merge, open};
pub use options::ReadOptions;
pub(crate) use peeked::Peeked;
#[cfg(feature = "cli")]
pub(crate) use peeked::is_recording_file;
#[cfg(feature = "cli")]
pub(crate) use ptape::tapes;
pub use recording::Recording;
pub(crate) use session_file::SessionFile;
pub(crate) use streams::open_streams;
pub(crate) use table::OutputFormat;

/// What messages call an output.
pub(crate) fn output_name(path: &std::path::Path) -> String {
    if path.as_os_str() == "-" { "standard output".into() } else { path.display().to_string() }
}
