//! Files of every format.

pub(crate) mod csv;
mod export;
mod gltf;
mod jsonl;
mod mcap;
mod open;
pub(crate) mod options;
pub(crate) mod recording;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod tum;
pub(crate) mod xdf;

pub(crate) use open::{Opened, open};
pub(crate) use table::{Format, Trim};
