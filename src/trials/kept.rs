//! The folder of kept matches, in which only `replace` or a trial's own second attempt replaces a file.
//!
//! Trials finish out of order, so an interrupted run leaves files that no result speaks of. A hidden
//! file marks each trial from its start until its result is out, and names the run.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Seeds;
use crate::formats::{self, Output, WriteOptions};
use crate::io::staged::{Staged, refuse_existing};
use crate::model::{Error, Header, Result};

pub struct KeptMatches {
    pub folder: PathBuf,
    pub replace: bool,
    /// Tells this run from one with another setup or other programs.
    pub run: String,
}

impl KeptMatches {
    /// Makes the folder, and refuses if any of `seeds` has a file there that may not be replaced.
    pub fn prepare(&self, seeds: Seeds, is_resumed: bool) -> Result<()> {
        fs::create_dir_all(&self.folder).map_err(at(&self.folder))?;
        // The folder is listed, since there may be far more seeds than files.
        let entries = fs::read_dir(&self.folder).map_err(at(&self.folder))?;
        let mut found = Vec::new();
        for entry in entries {
            found.extend(seed_of(&entry.map_err(at(&self.folder))?.path()));
        }
        found.retain(|&seed| seeds.contains(seed));
        found.sort_unstable();
        found.into_iter().try_for_each(|seed| self.check(seed, is_resumed))
    }

    fn check(&self, seed: u64, is_resumed: bool) -> Result<()> {
        let is_unfinished = is_resumed && fs::read_to_string(self.mark(seed)).is_ok_and(|run| run == self.run);
        refuse_existing(&self.file(seed, "ptape"), self.replace || is_unfinished)?;
        refuse_existing(&self.file(seed, "log"), self.replace || is_unfinished)
    }

    /// From here on, the seed's files are this trial's.
    pub fn begin(&self, seed: u64) -> Result<()> {
        self.check(seed, true)?;
        fs::write(self.mark(seed), &self.run).map_err(at(&self.mark(seed)))
    }

    pub fn create_match(&self, seed: u64, header: &Header) -> Result<Output> {
        formats::create(self.file(seed, "ptape"), header, &WriteOptions { force: true, ..WriteOptions::default() })
    }

    pub fn write_log(&self, seed: u64, output: &[u8]) -> Result<()> {
        let path = self.file(seed, "log");
        let (staged, mut out) = Staged::create(&path, true)?;
        out.write_all(output).map_err(at(&path))?;
        drop(out);
        staged.commit()
    }

    /// Once the trial's result is out.
    pub fn finish(&self, seed: u64) -> Result<()> {
        fs::remove_file(self.mark(seed)).map_err(at(&self.mark(seed)))
    }

    fn file(&self, seed: u64, extension: &str) -> PathBuf {
        self.folder.join(format!("seed-{seed}.{extension}"))
    }

    fn mark(&self, seed: u64) -> PathBuf {
        self.folder.join(format!(".seed-{seed}.unfinished"))
    }
}

/// In any case of letters, which some file systems ignore.
fn seed_of(path: &Path) -> Option<u64> {
    path.file_stem()?.to_str()?.to_lowercase().strip_prefix("seed-")?.parse().ok()
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::from(error).at(path.display())
}
