//! Where `trials` writes its lines: standard output, a new file, or one that it goes on with.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::Args;
use crate::cli::{console, signals};
use crate::formats::staged::{self as output, Staged};
use crate::model::text::counted;
use crate::model::{Error, Result};
use crate::trials::{self, Seeds, Setup, Summary};

/// Written line by line, so that an interruption loses only the trials under way.
pub struct Results {
    out: Box<dyn Write>,
    path: PathBuf,
    /// The existing file that `path` takes the place of once it is whole.
    replaces: Option<PathBuf>,
}

impl Results {
    pub fn open(args: &Args, seeds: Seeds, setup: &Setup) -> Result<(Self, Summary)> {
        let Some(output) = args.output.as_deref().filter(|path| *path != Path::new("-")) else {
            let results = Self { out: Box::new(io::stdout()), path: "standard output".into(), replaces: None };
            return Ok((results, Summary::default()));
        };
        output::refuse_existing(output, args.force || args.resume).map_err(|error| match output.is_file() {
            true => error.with_help("pass --resume to go on with it, or --force to replace it"),
            false => error,
        })?;
        let target = fs::canonicalize(output).unwrap_or_else(|_| output.into());
        let partial = target.with_added_extension("partial");
        let is_replacing = target.is_file() && (args.force || partial.is_file());
        let (path, replaces) = if is_replacing { (partial, Some(target)) } else { (output.into(), None) };
        if !args.resume || !path.is_file() {
            let out = Box::new(output::create_in_place(&path, true)?);
            return Ok((Self { out, path, replaces }, Summary::default()));
        }
        let here = |error: io::Error| Error::from(error).at(path.display());
        let (staged, out) = Staged::create(&path, true)?;
        let (mut out, name) = (BufWriter::new(out), path.display().to_string());
        let summary =
            trials::read_earlier(File::open(&path).map_err(here)?, &name, seeds, &setup.fingerprint, &mut out)?;
        out.flush().map_err(here)?;
        drop(out);
        staged.commit()?;
        console::note(format!("Resuming after {}", counted(summary.trials, "trial")));
        let out = Box::new(OpenOptions::new().append(true).open(&path).map_err(here)?);
        Ok((Self { out, path, replaces }, summary))
    }

    pub fn write(&mut self, line: &str) -> Result<()> {
        let written = self.out.write_all(line.as_bytes()).and_then(|()| self.out.flush());
        written.map_err(|error| Error::from(error).at(self.path.display()))
    }

    pub fn finish(self) -> Result<()> {
        drop(self.out);
        let Some(target) = self.replaces else { return Ok(()) };
        signals::exit_if_aborted();
        fs::rename(&self.path, &target).map_err(|error| Error::from(error).at(target.display()))
    }
}
