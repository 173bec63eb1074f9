//! Options, as the Python side spells them.

use std::path::PathBuf;

use posetape::formats::{ReadOptions, WRITING, WriteOptions};
use posetape::lsl::Query;
use posetape::options::READING;
use posetape::scenario::{Changes, Scenario};
use pyo3::prelude::*;

/// The command's options without their dashes, and their values.
pub type Flags = Vec<(String, String)>;

pub fn reading(flags: &Flags) -> posetape::Result<ReadOptions> {
    flags.iter().try_fold(ReadOptions::default(), |options, (name, value)| options.with(name, value))
}

pub fn writing(flags: &Flags) -> posetape::Result<WriteOptions> {
    flags.iter().try_fold(WriteOptions::default(), |options, (name, value)| options.with(name, value))
}

/// The keyword and the flag of each reading option, or of each writing option.
#[pyfunction]
pub fn keywords(of_reading: bool) -> Vec<(String, &'static str)> {
    if of_reading {
        return READING.iter().map(|flag| (flag.keyword(), flag.name)).collect();
    }
    // A program that wants no file does not save.
    WRITING.iter().filter(|flag| flag.name != "dry-run").map(|flag| (flag.keyword(), flag.name)).collect()
}

#[derive(FromPyObject)]
pub struct Setup {
    scenario: PathBuf,
    seed: Option<u64>,
    pub duration_s: Option<f64>,
    rate: Option<f64>,
    objects: Option<u32>,
    settings: Flags,
}

impl Setup {
    pub fn open(self) -> posetape::Result<Scenario> {
        let Self { scenario, seed, duration_s, rate: rate_hz, objects, settings } = self;
        Changes { seed, duration_s, rate_hz, objects, settings }.open(&scenario)
    }
}

/// A live stream's name, type and source id.
#[derive(FromPyObject)]
pub struct Identity(pub Option<String>, pub Option<String>, pub Option<String>);

impl From<Identity> for Query {
    fn from(Identity(name, stream_type, source_id): Identity) -> Self {
        Self { name, stream_type, source_id }
    }
}
