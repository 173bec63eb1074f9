//! The options of every command that can get things wrong on purpose.

use std::path::{Path, PathBuf};

use super::given;
use crate::io::staged::{create_in_place, refuse_input};
use crate::model::Result;
use crate::pipeline::{Fault, FaultLog};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Faults", about = None, long_about = None)]
pub struct FaultOptions {
    /// Get something wrong on purpose, to test a receiver (repeatable); nan:HandR@2..2.5 aims at an object and a time
    ///
    /// The kinds: dropout, jitter, zero-quaternion, unnormalised-quaternion, nan, noise, freeze, missing-component, fallback-header and, on a live stream, restart.
    #[arg(long, value_name = "KIND[:OBJECT][@START..END]", value_delimiter = ',')]
    pub fault: Vec<Fault>,
    /// List what is struck in this file, as JSON Lines
    #[arg(long, value_name = "FILE", requires = "fault")]
    pub fault_log: Option<PathBuf>,
}

impl FaultOptions {
    /// Creates the log, which must be none of the command's other `files`.
    pub fn log<'a>(&self, force: bool, files: impl IntoIterator<Item = &'a Path>) -> Result<Option<FaultLog>> {
        let Some(path) = &self.fault_log else { return Ok(None) };
        files
            .into_iter()
            .try_for_each(|file| refuse_input(path, file, "input or the output"))
            .map_err(|error| error.at("--fault-log"))?;
        Ok(Some(FaultLog::new(create_in_place(path, force)?)))
    }

    /// For a command whose `--seed` is the faults' alone.
    pub fn check_seed(&self) {
        if self.fault.is_empty() {
            given::unused(&["--seed"], "without --fault");
        }
    }

    /// For a command that writes no other file.
    pub fn check_force(&self) {
        given::force_needs_a_file(self.fault_log.as_deref());
    }
}
