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

mod compare;
mod kept;
mod output;
mod program;
mod results;
mod seeds;
mod trial;
mod workers;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use compare::Comparison;
use kept::KeptMatches;
pub use output::{Existing, ResultsFile};
pub(crate) use program::end_all_programs;
pub use results::{Line, Summary};
pub use seeds::{Seeds, Shard};
pub use trial::Trial;
use trial::{Setup, Sinks};

use crate::model::hold::Probe;
use crate::model::{Header, Result, Sink, Stop};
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
    /// Replace kept files that exist. Those of a trial that this very run left unfinished always are.
    pub replace: bool,
}

impl Default for Options {
    fn default() -> Self {
        let link_timeout = Duration::from_secs(60);
        Self { robots: Vec::new(), programs: Vec::new(), link_timeout, jobs: None, keep: None, replace: false }
    }
}

/// Makes the sink that shows the match of a seed. The probe tells of its programs.
type Watcher = Box<dyn Fn(u64, &Header, Option<Probe>) -> Box<dyn Sink> + Sync>;

/// A scenario and its robots' programs, ready to be played for any seeds.
pub struct Trials {
    setup: Setup,
    jobs: Option<usize>,
    kept: Option<KeptMatches>,
    /// With the speed of the matches that it is given, if they are slowed.
    watcher: Option<(Watcher, Option<f64>)>,
}

impl Trials {
    /// Refuses a scenario that cannot start once, not for each seed.
    pub fn new(scenario: Scenario, options: Options) -> Result<Self> {
        let setup = Setup::new(scenario, &options.robots, &options.programs, options.link_timeout)?;
        let run = setup.blank_line(0).to_json();
        let kept = options.keep.map(|folder| KeptMatches { folder, replace: options.replace, run });
        Ok(Self { setup, jobs: options.jobs, kept, watcher: None })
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
    pub fn run(&self, seeds: Seeds, mut take: impl FnMut(Trial) -> Result<()>) -> Result<()> {
        self.prepare(seeds, true)?;
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let jobs = self.jobs.unwrap_or_else(cores).max(1);
        let stop = Stop::default();
        let work = |worker, index| {
            let seed = seeds.get(index).expect("the index is below the count");
            self.play(seed, worker == 0, &stop).map_err(|error| error.at(format!("seed {seed}")))
        };
        workers::in_order(seeds.count(), jobs, &stop, work, |trial| {
            let seed = trial.line.seed;
            take(trial)?;
            self.kept.iter().try_for_each(|kept| kept.finish(seed))
        })
    }

    /// Makes the folder of kept matches, and refuses to replace what is in it.
    pub(crate) fn prepare(&self, seeds: Seeds, is_resumed: bool) -> Result<()> {
        self.kept.iter().try_for_each(|kept| kept.prepare(seeds, is_resumed))
    }

    fn play(&self, seed: u64, is_watched: bool, stop: &Stop) -> Result<Trial> {
        self.kept.iter().try_for_each(|kept| kept.begin(seed))?;
        let watcher = if is_watched { self.watcher.as_ref() } else { None };
        let trial = self.setup.play(seed, stop, |header, probe| {
            let file = self.kept.as_ref().map(|kept| kept.create_match(seed, header)).transpose()?;
            let shown = watcher.map(|(watcher, _)| watcher(seed, header, probe));
            Ok(Sinks { file, shown, speed: watcher.and_then(|(_, speed)| *speed) })
        })?;
        if let Some(kept) = &self.kept
            && !trial.output.is_empty()
        {
            kept.write_log(seed, &trial.output)?;
        }
        Ok(trial)
    }
}
