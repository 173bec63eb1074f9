//! Where the lines of a run go: standard output, a new file, or one that the run goes on with.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::results::{Earlier, read_earlier};
use super::{Line, Seeds, Summary, Trials};
use crate::io::staged::{Staged, copy_permissions, create_in_place, refuse_existing};
use crate::model::{Error, Result};

/// What to do with results that exist.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    /// Fail.
    Refuse,
    /// Replace them, once the new ones are whole.
    Replace,
    /// Go on from them, if they are the first results of this very run.
    Resume,
}

/// JSON Lines, written one by one, so that an interruption loses only the trials under way.
pub struct ResultsFile {
    out: Box<dyn Write>,
    path: PathBuf,
    /// The existing file that `path` takes the place of once it is whole.
    replaces: Option<PathBuf>,
    summary: Summary,
}

impl ResultsFile {
    /// The file for a run of `trials` over `seeds`; `-` is standard output.
    pub fn open(output: impl AsRef<Path>, trials: &Trials, seeds: Seeds, existing: Existing) -> Result<Self> {
        let output = output.as_ref();
        let summary = Summary::default();
        if output == Path::new("-") {
            return Ok(Self { out: Box::new(io::stdout()), path: "standard output".into(), replaces: None, summary });
        }
        let refusal = refuse_existing(output, existing != Existing::Refuse);
        if output.is_file() {
            refusal.map_err(|error| error.with_help("pass --resume to go on with it, or --force to replace it"))?;
        } else {
            refusal?;
        }
        let target = fs::canonicalize(output).unwrap_or_else(|_| output.into());
        let partial = target.with_added_extension("partial");
        let is_replacing = target.is_file() && (existing == Existing::Replace || partial.is_file());
        let (path, replaces) = if is_replacing { (partial, Some(target)) } else { (output.into(), None) };
        if existing != Existing::Resume || !path.is_file() {
            let file = create_in_place(&path, true)?;
            if let Some(target) = &replaces {
                copy_permissions(target, &file);
            }
            return Ok(Self { out: Box::new(file), path, replaces, summary });
        }
        let here = |error: io::Error| Error::from(error).at(path.display());
        let (staged, out) = Staged::create(&path, true)?;
        let mut out = BufWriter::new(out);
        let name = path.display().to_string();
        let input = File::open(&path).map_err(here)?;
        let setup = &trials.setup;
        let Earlier { summary, older } =
            read_earlier(input, &name, seeds, &setup.fingerprints, setup.programs.as_deref(), &mut out)?;
        for (engine, line) in &older {
            setup.check_repeats(line, *engine).map_err(|error| error.at(&name))?;
        }
        out.flush().map_err(here)?;
        drop(out);
        staged.commit()?;
        let out = Box::new(OpenOptions::new().append(true).open(&path).map_err(here)?);
        Ok(Self { out, path, replaces, summary })
    }

    /// Of the lines so far. Those that were there already are the seeds to [`skip`](Seeds::skip).
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Adds the next seed's line.
    pub fn write(&mut self, line: &Line) -> Result<()> {
        self.summary.add(line);
        let written = self.out.write_all(line.to_json().as_bytes()).and_then(|()| self.out.flush());
        written.map_err(|error| Error::from(error).at(self.path.display()))
    }

    /// Puts the file in place of the one that it replaces.
    pub fn finish(self) -> Result<Summary> {
        drop(self.out);
        if let Some(target) = self.replaces {
            fs::rename(&self.path, &target).map_err(|error| Error::from(error).at(target.display()))?;
        }
        Ok(self.summary)
    }
}
