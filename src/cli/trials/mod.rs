//! `posetape trials`.

mod results;

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use self::results::Results;
use super::link_options::LinkTimeout;
use super::scenario_options::ScenarioOptions;
use super::view::ViewOptions;
use super::{Outcome, console, parse, signals};
use crate::formats::staged::{self as output, Staged};
use crate::model::{Error, Result, Sink, Stop};
use crate::tape::Writer;
use crate::trials::{self, Played, Seeds, Setup, Shard};
use crate::view::Live;

/// Past this many, warnings and failures are no longer printed one by one.
const WARNINGS: usize = 20;

/// Run many scored trials, and write one JSON line for each
#[derive(clap::Args)]
#[command(mut_arg("seed", |seed| seed.hide(true).conflicts_with("seeds")), after_help = "\
Examples:
  posetape trials eurobot --seeds 0..1000 -o scores.jsonl
  posetape trials eurobot --seeds 0..100 --robot blue --program \"python3 robot.py\"

A program finds POSETAPE_ADDRESS (HOST:PORT), POSETAPE_HOST, POSETAPE_PORT, POSETAPE_ROBOT and
POSETAPE_SEED in its environment.")]
pub struct Args {
    /// A built-in scenario's name, or a JSON file
    scenario: PathBuf,
    /// The seeds from A up to, but not including, B
    #[arg(long, value_name = "A..B")]
    seeds: Seeds,
    /// Trials at once [default: one per core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Run only every Nth seed, starting at the Ith; I counts from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The robot to score, and for --program to drive; repeat it to drive several [default: the first]
    #[arg(long, value_name = "NAME")]
    robot: Vec<String>,
    /// A shell command that starts the robot's program, for each trial; or one for each --robot
    #[arg(long, value_name = "CMD")]
    program: Vec<String>,
    #[command(flatten)]
    timeout: LinkTimeout,
    /// Store each match in this folder as seed-N.ptape, and what its program printed as seed-N.log
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Write the results here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Go on from the results that the output already holds
    #[arg(long, requires = "output", conflicts_with = "force")]
    resume: bool,
    /// Replace the output and kept matches if they exist
    #[arg(long)]
    force: bool,
    /// With --view: slow the matches shown to this many times real time
    #[arg(long, value_name = "X", value_parser = parse::positive)]
    speed: Option<f64>,
    #[command(flatten)]
    settings: ScenarioOptions,
    #[command(flatten)]
    view: ViewOptions,
}

pub fn run(args: Args) -> Result<Outcome> {
    if args.speed.is_some() && !args.view.is_on() {
        return Err(Error::new("--speed only slows what --view shows").with_help("add --view, or leave --speed out"));
    }
    let setup = Setup::new(args.settings.load(&args.scenario)?, &args.robot, &args.program, args.timeout.get())?;
    let seeds = args.shard.map_or(args.seeds, |shard| args.seeds.shard(shard));
    if let Some(folder) = &args.keep {
        fs::create_dir_all(folder).map_err(|error| Error::from(error).at(folder.display()))?;
        if let Some(seed) = seeds.get(0) {
            output::refuse_existing(&kept(folder, seed, "ptape"), args.force || args.resume)?;
        }
    }
    let live = args.view.start()?;
    let (mut results, mut summary) = Results::open(&args, seeds, &setup)?;

    let jobs = args.jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get), usize::from);
    let (done, stop, mut warned) = (summary.trials, Stop::default(), BTreeSet::new());
    let bar = console::progress(Some(seeds.count), "trials").with_position(done);
    bar.reset_eta();
    let work = |worker, index| {
        let seed = seeds.get(done + index).expect("the index is below the count");
        play(&args, &setup, seed, live.as_ref().filter(|_| worker == 0), &stop)
    };
    trials::in_order(seeds.count - done, jobs, &stop, work, |played| {
        // A trial whose program an interruption has just ended did not fail.
        signals::exit_if_aborted();
        results.write(&played.line.to_json())?;
        summary.add(&played.line);
        report(&played, summary.failures, &mut warned);
        bar.set_message(summary.mean().map(|mean| format!("(mean {mean:.2})")).unwrap_or_default());
        bar.inc(1);
        Ok(())
    })?;
    bar.finish_and_clear();
    results.finish()?;
    console::note(&summary);
    if summary.failures > 0 && summary.failures == summary.trials {
        return Err(Error::new("every trial failed").with_help("--keep DIR stores all that each program printed"));
    }
    Ok(Outcome::Done)
}

fn kept(folder: &Path, seed: u64, extension: &str) -> PathBuf {
    folder.join(format!("seed-{seed}.{extension}"))
}

fn play(args: &Args, setup: &Setup, seed: u64, live: Option<&Live>, stop: &Stop) -> Result<Played> {
    let (force, mut staged) = (args.force || args.resume, None);
    let played = setup.play(seed, stop, |header| {
        let mut sinks: Vec<Box<dyn Sink>> = Vec::new();
        if let Some(folder) = &args.keep {
            let (file, out) = Staged::create(&kept(folder, seed, "ptape"), force)?;
            staged = Some(file);
            sinks.push(Box::new(Writer::new(out, header)?));
        }
        if let Some(live) = live {
            let mut titled = header.clone();
            titled.name = format!("{}, seed {seed}", args.scenario.display());
            sinks.push(Box::new(live.show(&titled)?.paced(args.speed.unwrap_or(f64::INFINITY))));
        }
        Ok(sinks)
    });
    let played = played.map_err(|error| error.at(format!("seed {seed}")))?;
    staged.filter(|_| played.is_whole).map(Staged::commit).transpose()?;
    if let Some(folder) = args.keep.as_ref().filter(|_| !played.output.is_empty()) {
        let path = kept(folder, seed, "log");
        fs::write(&path, &played.output).map_err(|error| Error::from(error).at(path.display()))?;
    }
    Ok(played)
}

/// Tells of a failure, and of warnings that no earlier trial gave.
fn report(played: &Played, failures: u64, warned: &mut BTreeSet<String>) {
    let seed = played.line.seed;
    for warning in &played.warnings {
        if warned.len() < WARNINGS && warned.insert(warning.clone()) {
            console::warn(format!("seed {seed}: {warning}"));
        }
    }
    let Some(error) = &played.line.error else { return };
    if failures <= WARNINGS as u64 {
        console::warn(format!("seed {seed} failed: {error}{}", played.last_words()));
    } else if failures == WARNINGS as u64 + 1 {
        console::warn("more trials have failed; each one's line holds its `error`");
    }
}
