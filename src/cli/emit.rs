//! `posetape emit`.

use std::hash::{BuildHasher, RandomState};

use super::broadcast_options::{self, BroadcastOptions};
use super::link_options::LinkOptions;
use super::scenario_options::{ScenarioOptions, object_count};
use super::view::ViewOptions;
use super::{Outcome, console};
use crate::link::Pace;
use crate::lsl::Outlet;
use crate::model::{Error, Header, Result, Source};
use crate::pipeline::{self, Markers};
use crate::session::Replay;
use crate::simulation::Simulation;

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
    let (link, simulation) = args.link.open(builder, Pace::FreeRunning)?;
    let viewer = args.view.start()?;

    // An endless run has no provenance, since it cannot be simulated again to its end.
    let content = match &simulation.header().provenance {
        Some(provenance) => serde_json::json!(provenance),
        None => serde_json::json!([scenario.seed(), scenario.to_json()]),
    };
    let mover = simulation.mover();
    let playback = args.broadcast.playback(scenario.seed(), args.scenario.as_ref())?;
    let replay = Replay::from(playback.live(simulation, &content.to_string())?);
    let (mut outlet, mut terminal) = args.broadcast.open(&replay)?;
    let mut source = replay.source;
    let open = |header: &Header| {
        let outlet = Outlet::open(header)?;
        broadcast_options::announce(header);
        Ok(if args.broadcast.wait { outlet.keeping_for_receiver() } else { outlet })
    };
    let mut markers = scenario.has_markers().then(|| Markers::beside(source.header(), open)).transpose()?;
    let page = viewer.as_ref().map(|viewer| args.broadcast.show(viewer, source.header()));
    let mut page =
        page.map(|page| page.with_moves(mover).with_probe(link.probe()).with_axes(scenario.file().frame.frame()));
    if args.broadcast.wait {
        // The programs' timeout counts from when the receiver is there.
        terminal = terminal.announcing(|_| {});
        broadcast_options::announce_wait(source.header());
        pipeline::wait_until_ready(&mut source, &mut [&mut outlet], &mut terminal);
        viewer.iter().for_each(|viewer| viewer.say(""));
        link.wait_for_robots(&mut terminal)?;
    }
    pipeline::run(&mut source, &mut [&mut outlet, &mut markers, &mut page], &mut terminal)?;
    // Like the other outlet, it is left for the exit to close.
    std::mem::forget(markers);
    broadcast_options::end(outlet, terminal);
    link.outcome()?;
    Ok(Outcome::Done)
}
