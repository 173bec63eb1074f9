//! Many scored matches, side by side, with results that do not depend on how they were shared out.
//! May import `model`, `pipeline`, `formats`, `scenario`, `link` and `simulation`.
//!
//! ```
//! use posetape::scenario::Scenario;
//! use posetape::trials::{Options, Summary, Trials};
//!
//! let mut scenario = Scenario::built_in("eurobot")?;
//! scenario.set([("duration_s", "0.5")])?;
//! let mut summary = Summary::default();
//! Trials::new(scenario, Options::default())?.run((0..2).into(), |trial| {
//!     summary.add(&trial.line);
//!     Ok(())
//! })?;
//! assert_eq!((summary.trials, summary.failures), (2, 0));
//! # Ok::<(), posetape::Error>(())
//! ```

#[cfg(feature = "cli")]
mod compare;
mod output;
mod program;
mod results;
mod seeds;
mod trial;
mod workers;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[cfg(feature = "cli")]
pub(crate) use compare::Comparison;
pub use output::{Existing, ResultsFile};
#[cfg(feature = "cli")]
pub(crate) use program::end_all_programs;
pub use results::{Line, Summary};
pub use seeds::{Seeds, Shard};
pub use trial::Trial;
use trial::{Setup, Sinks};

use crate::formats::{self, WriteOptions};
use crate::io::staged::refuse_existing;
use crate::model::hold::Probe;
use crate::model::{Error, Header, Result, Sink, Stop};
use crate::scenario::Scenario;

/// How to run trials.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// The robot to score, then any others for programs to drive. By default the scenario's first.
    pub robots: Vec<String>,
    /// Shell commands, started for each trial: none, one for all of `robots`, or one for each.
    pub programs: Vec<String>,
    /// The longest wait for a program to connect, or to take its next step.
    pub link_timeout: Duration,
    /// Trials at once; by default one for each core.
    pub jobs: Option<usize>,
    /// A folder for each match, as `seed-N.ptape`, and what its programs printed, as `seed-N.log`.
    pub keep: Option<PathBuf>,
    /// Replace kept matches that exist.
    pub replace: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (robots, programs, jobs, keep, replace) = Default::default();
        Self { robots, programs, link_timeout: Duration::from_secs(60), jobs, keep, replace }
    }
}

/// Makes the sink that shows the match of a seed. The probe tells of its programs.
type Watcher = Box<dyn Fn(u64, &Header, Option<Probe>) -> Box<dyn Sink> + Sync>;

/// A scenario and its robots' programs, ready to be played for any seeds.
pub struct Trials {
    setup: Setup,
    options: Options,
    /// With the speed of the matches that it is given, if they are slowed.
    watcher: Option<(Watcher, Option<f64>)>,
}

impl Trials {
    /// Refuses a scenario that cannot start once, not for each seed.
    pub fn new(scenario: Scenario, options: Options) -> Result<Self> {
        let setup = Setup::new(scenario, &options.robots, &options.programs, options.link_timeout)?;
        Ok(Self { setup, options, watcher: None })
    }

    /// Also writes one worker's matches to the sink that `watcher` makes for each seed, at `speed`
    /// times real time if one is given.
    #[must_use]
    pub fn watched(self, speed: Option<f64>, watcher: impl Fn(u64, &Header) -> Box<dyn Sink> + Sync + 'static) -> Self {
        self.probed(speed, Box::new(move |seed, header, _| watcher(seed, header)))
    }

    pub(crate) fn probed(self, speed: Option<f64>, watcher: Watcher) -> Self {
        Self { watcher: Some((watcher, speed)), ..self }
    }

    /// Plays each seed, and hands the trials to `take` in the seeds' order. Its first error ends the run.
    /// A trial whose program fails is no error: its line says why.
    pub fn run(&self, seeds: Seeds, take: impl FnMut(Trial) -> Result<()>) -> Result<()> {
        self.prepare(seeds)?;
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let (jobs, stop) = (self.options.jobs.unwrap_or_else(cores).max(1), Stop::default());
        let work = |worker, index| {
            let seed = seeds.get(index).expect("the index is below the count");
            self.play(seed, worker == 0, &stop).map_err(|error| error.at(format!("seed {seed}")))
        };
        workers::in_order(seeds.count(), jobs, &stop, work, take)
    }

    /// Makes the folder of kept matches, and refuses to replace its first.
    pub(crate) fn prepare(&self, seeds: Seeds) -> Result<()> {
        let Some(folder) = &self.options.keep else { return Ok(()) };
        std::fs::create_dir_all(folder).map_err(|error| Error::from(error).at(folder.display()))?;
        seeds.get(0).map_or(Ok(()), |seed| refuse_existing(&kept(folder, seed, "ptape"), self.options.replace))
    }

    fn play(&self, seed: u64, is_watched: bool, stop: &Stop) -> Result<Trial> {
        let folder = self.options.keep.as_deref();
        let trial = self.setup.play(seed, stop, |header, probe| {
            let writing = WriteOptions { force: self.options.replace, ..WriteOptions::default() };
            let file =
                folder.map(|folder| formats::create(kept(folder, seed, "ptape"), header, &writing)).transpose()?;
            let watcher = self.watcher.as_ref().filter(|_| is_watched);
            let shown = watcher.map(|(watcher, _)| watcher(seed, header, probe));
            Ok(Sinks { file, shown, speed: watcher.and_then(|(_, speed)| *speed) })
        })?;
        if let Some(folder) = folder.filter(|_| !trial.output.is_empty()) {
            let path = kept(folder, seed, "log");
            std::fs::write(&path, &trial.output).map_err(|error| Error::from(error).at(path.display()))?;
        }
        Ok(trial)
    }
}

fn kept(folder: &Path, seed: u64, extension: &str) -> PathBuf {
    folder.join(format!("seed-{seed}.{extension}"))
}
