//! `posetape simulate`.

use std::path::{Path, PathBuf};

use super::link_options::LinkOptions;
use super::scenario_options::ScenarioOptions;
use super::view::ViewOptions;
use super::{Outcome, console, parse};
use crate::formats::{self, OutputFormat, WriteOptions};
use crate::link::Pace;
use crate::lsl::Pacer;
use crate::model::text::counted;
use crate::model::{Event, Result, Sink, Source, Stop};
use crate::simulation::Simulation;
use crate::view::Live;

/// Run a scenario as fast as possible into a file, and print its digest
#[derive(clap::Args)]
#[command(after_help = "\
The digest alone goes to standard output. A scenario and a seed give the same one everywhere.

Examples:
  posetape simulate --seed 7 -o run.ptape
  posetape simulate wander -n 100 --duration 3600 -r 90 -o hour.ptape
  posetape simulate pile --set gravity=1.62 --view
  posetape simulate eurobot --listen 7700 --robot blue -o match.ptape")]
pub struct Args {
    /// A built-in scenario (see `posetape scenarios`) or a JSON file
    #[arg(default_value = "wander")]
    scenario: PathBuf,
    #[command(flatten)]
    options: ScenarioOptions,
    /// The .ptape to write, or by its extension any format of `convert` [default: only print the digest]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
    /// Follow the wall clock at this many times real time; robot programs are then not waited for
    #[arg(long, value_name = "X", value_parser = parse::positive)]
    speed: Option<f64>,
    #[command(flatten)]
    link: LinkOptions,
    #[command(flatten)]
    view: ViewOptions,
}

pub fn run(args: Args) -> Result<Outcome> {
    let scenario = args.options.load(&args.scenario)?;
    let is_piped = args.output.as_deref() == Some(Path::new("-"));
    let path = args.output.as_deref();
    let format = path.and_then(OutputFormat::of).map_or_else(|| "ptape".parse(), Ok)?;
    let writing = WriteOptions { format: Some(format), force: args.force, ..WriteOptions::default() };
    path.map(|path| writing.check(path)).transpose()?;
    let builder = Simulation::builder(&scenario);
    let robots = if args.link.is_on() { builder.robots()? } else { Vec::new() };
    let (link, controllers) =
        args.link.open(&robots, if args.speed.is_some() { Pace::FreeRunning } else { Pace::Lockstep })?;
    let mut simulation =
        controllers.into_iter().fold(builder, |builder, (robot, own)| builder.controller(&robot, own)).build()?;

    let mut file = path.map(|path| formats::create(path, simulation.header(), &writing)).transpose()?;
    if file.as_ref().is_some_and(|file| file.stored_digests().is_some()) {
        simulation.leave_digests_to_sink();
    }
    let live = args.view.start()?;
    if args.speed.is_some() {
        link.wait_for_robots(&Stop::default())?;
    }
    play(&mut simulation, live.as_ref(), args.speed, |event| file.iter_mut().try_for_each(|file| file.write(event)))?;
    file.iter_mut().try_for_each(Sink::finish)?;
    let digest = file.and_then(|file| file.stored_digests()).unwrap_or_else(|| simulation.digests()).samples;

    summarise(&simulation, scenario.seed());
    if is_piped {
        console::note(digest);
    } else {
        console::say(digest)?;
    }
    link.outcome().map(|()| Outcome::Done)
}

/// Runs to the end, with whatever shows or paces the run.
fn play(
    simulation: &mut Simulation,
    live: Option<&Live>,
    speed: Option<f64>,
    mut write: impl FnMut(Event<'_>) -> Result<()>,
) -> Result<()> {
    let feed = live.map(|live| live.show(simulation.header())).transpose()?;
    let feed = feed.map(|feed| feed.with_moves(simulation.mover()));
    let mut feed = feed.map(|feed| if speed.is_some() { feed } else { feed.paced(1.0) });
    let bar = console::progress(simulation.extent().map(|extent| extent.frames), "frames");
    let (mut pacer, never) = (speed.map(|speed| (Pacer::start(), speed)), Stop::default());
    while let Some(event) = simulation.next_event()? {
        let time_s = match event {
            Event::Sample(sample) => {
                bar.inc(1);
                sample.time_s
            }
            Event::Message(message) => message.time_s,
            _ => 0.0,
        };
        if let Some((pacer, speed)) = &mut pacer {
            pacer.wait_until(time_s / *speed, &never);
        }
        write(event)?;
        feed.iter_mut().try_for_each(|feed| feed.write(event))?;
        console::warn_of(simulation);
    }
    console::warn_of(simulation);
    feed.iter_mut().try_for_each(Sink::finish)
}

fn summarise(simulation: &Simulation, seed: u64) {
    let (header, frames) = (simulation.header(), simulation.extent().map_or(0, |extent| extent.frames));
    let (objects, frames) = (counted(header.objects.len(), "object"), counted(frames, "frame"));
    console::note(format!("Simulated {objects}, {frames} at {}, seed {seed}", console::rate(header.rate_hz)));
    let scores: Vec<_> = simulation.scores().iter().map(|(robot, score)| format!("{robot} {score}")).collect();
    if !scores.is_empty() {
        console::note(format!("Scores: {}", scores.join(", ")));
    }
}
