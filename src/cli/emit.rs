//! `posetape emit`.

use std::hash::{BuildHasher, RandomState};

use super::broadcast_options::{self, BroadcastOptions};
use super::link_options::LinkOptions;
use super::scenario_options::{ScenarioOptions, object_count};
use super::view::ViewOptions;
use super::{Outcome, console, signals};
use crate::link::Pace;
use crate::lsl::broadcast::{Broadcast, Timeline};
use crate::model::{Error, Result, Sink, Source, Stop};
use crate::simulation::Simulation;
use crate::view::Live;

/// Stream a scenario live over LSL
///
/// It runs until Ctrl-C unless --duration is given. Without --seed it draws one and prints it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  posetape emit                  5 to 15 wandering objects
  posetape emit 8 -r 30 --seed 4
  posetape emit calibration --view
  posetape emit eurobot --listen 7700 --robot blue --duration 100
  posetape emit --fault zero-quaternion,restart")]
pub struct Args {
    /// A number of wandering objects, a built-in scenario or a JSON file
    #[arg(value_name = "COUNT|SCENARIO", default_value = "wander")]
    scenario: String,
    #[command(flatten)]
    options: ScenarioOptions,
    #[command(flatten)]
    broadcast: BroadcastOptions,
    #[command(flatten)]
    link: LinkOptions,
    #[command(flatten)]
    view: ViewOptions,
}

pub fn run(mut args: Args) -> Result<Outcome> {
    if args.scenario.bytes().all(|byte| byte.is_ascii_digit()) {
        let count = object_count(&args.scenario).map_err(|cause| Error::new(cause).at("the number of objects"))?;
        if args.options.objects.replace(count).is_some_and(|other| other != count) {
            return Err(Error::new("the number of objects is given twice").with_help("give either COUNT or -n"));
        }
        args.scenario = "wander".into();
    }
    let is_seeded = args.options.seed.is_some() || args.options.set.iter().any(|(path, _)| path == "seed");
    if !is_seeded {
        // The standard library keys its hashers from the system's randomness.
        args.options.seed = Some(RandomState::new().hash_one(0) % 1_000_000);
    }
    let scenario = args.options.load(&args.scenario)?;
    if !is_seeded {
        console::note(format!("seed {0}; --seed {0} gives this stream again", scenario.seed()));
    }
    args.broadcast.lsl.apply()?;

    let builder = Simulation::builder(&scenario);
    let builder = if args.options.duration.is_some() { builder } else { builder.endless() };
    let (link, controllers) = args.link.open(&builder.robots()?, Pace::FreeRunning)?;
    let mut simulation =
        controllers.into_iter().fold(builder, |builder, (robot, own)| builder.controller(&robot, own)).build()?;
    let live = args.view.start()?;

    let header = simulation.header();
    let content = serde_json::to_string(&header.provenance).map_err(Error::new)?;
    let timeline = Timeline::new(1.0, 1.0 / header.rate_hz, f64::INFINITY);
    let mut broadcast = args.broadcast.open(header, &content, Some(timeline), scenario.seed())?;
    let stop = signals::end_gracefully();
    if args.broadcast.wait {
        link.wait_for_robots(&stop)?;
    }
    play(&mut simulation, &mut broadcast, live.as_ref(), &stop).and(broadcast.finish())?;
    broadcast_options::end(broadcast);
    link.outcome().map(|()| Outcome::Done)
}

fn play(simulation: &mut Simulation, broadcast: &mut Broadcast, live: Option<&Live>, stop: &Stop) -> Result<()> {
    let mut feed =
        live.map(|live| live.show(simulation.header())).transpose()?.map(|feed| feed.with_moves(simulation.mover()));
    let bar = console::progress(simulation.extent().map(|extent| extent.frames), "samples");
    while let Some(event) = simulation.next_event()?.filter(|_| !stop.is_requested()) {
        broadcast.write(event)?;
        feed.iter_mut().try_for_each(|feed| feed.write(event))?;
        bar.set_position(broadcast.sent());
        console::warn_of(simulation);
    }
    feed.iter_mut().try_for_each(Sink::finish)
}
