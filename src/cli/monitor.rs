//! `posetape monitor`.

use std::path::{Path, PathBuf};

use super::lsl_options::LslOptions;
use super::view::ViewOptions;
use super::{Outcome, console, parse, signals};
use crate::formats::staged as output;
use crate::link::monitor::{Audience, Monitor, WideningFile};
use crate::link::{Heard, Listener, Poses};
use crate::lsl::{Outlet, local_clock};
use crate::model::file::has_extension;
use crate::model::text::counted;
use crate::model::{Error, Event, Header, Object, Result, Sink, Values};
use crate::spec::{DEFAULT_NAME, DEFAULT_RATE_HZ};
use crate::view::{Feed, Live};

/// Show, stream or record a real robot's packets, with no simulation
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  posetape monitor --listen 7400 --view
  posetape monitor --listen 0.0.0.0:7400 -o practice.ptape --lsl --object blue=TeamMate

The robot connects over TCP and sends lines such as:
  pose object:s=blue x:f=1.2 y:f=0.4 theta:f=1.57
  battery volts:f=11.8")]
pub struct Args {
    /// Accept robots on HOST:PORT, or on a PORT of loopback (0: any free one)
    #[arg(long, value_name = "ADDR")]
    listen: String,
    /// Record to this .ptape file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
    /// Stream the poses over LSL
    #[arg(long)]
    lsl: bool,
    /// The stream's name; implies --lsl [default: TransformSim]
    #[arg(long)]
    name: Option<String>,
    /// Samples per second
    #[arg(short, long, value_name = "HZ", default_value_t = DEFAULT_RATE_HZ, value_parser = parse::rate)]
    rate: f64,
    /// Stop after this long [default: at Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = parse::positive)]
    duration: Option<f64>,
    /// An object to have from the start, so that its first pose does not restart the stream (repeatable)
    #[arg(long, value_name = "NAME[=TYPE]")]
    object: Vec<String>,
    /// Do not print the packets
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    network: LslOptions,
    #[command(flatten)]
    view: ViewOptions,
}

pub fn run(args: Args) -> Result<Outcome> {
    let is_streamed = args.lsl || args.name.is_some();
    let name = args.name.unwrap_or_else(|| DEFAULT_NAME.into());
    // A wrong name is refused now, not at the first pose.
    Header::transforms(&name, args.rate, vec![Object::new("check", "")])?;
    let mut poses = Poses::default();
    for object in &args.object {
        let (name, entity_type) = object.split_once('=').map_or((&**object, None), |(name, own)| (name, Some(own)));
        poses.declare(name, entity_type).map_err(|error| error.at("--object"))?;
    }
    if is_streamed {
        args.network.apply()?;
    }
    let listener = Listener::open(&args.listen, poses)?;
    let live = args.view.start()?;
    let stop = signals::end_gracefully();
    let recording = args.output.as_deref().map(|path| record_to(path, args.force, &name, args.rate)).transpose()?;
    console::note(format!("Listening on {} for robots", listener.address));
    if let Some(live) = &live {
        live.say(format!("Waiting for a pose on {}", listener.address));
    }

    let (is_quiet, start_s) = (args.quiet, local_clock());
    let mut outputs = Outputs { recording, live, is_streamed, is_quiet, start_s, ..Outputs::default() };
    let frames = args.duration.map_or(u64::MAX, |duration_s| ((duration_s * args.rate).round() as u64).max(1));
    let ran = Monitor { listener, name, rate_hz: args.rate }.run(frames, &stop, &mut outputs);
    ran.and(outputs.finish())?;
    let Outputs { packets, objects, frames, .. } = outputs;
    console::note(format!(
        "{}, {}, {}",
        counted(packets, "packet"),
        counted(objects, "object"),
        counted(frames, "frame")
    ));
    Ok(Outcome::Done)
}

fn record_to(path: &Path, force: bool, name: &str, rate_hz: f64) -> Result<WideningFile> {
    if !has_extension(path, "ptape") || (path.exists() && !path.is_file()) {
        let error = Error::new("monitor records to an ordinary file whose name ends in .ptape").at(path.display());
        return Err(error.with_help("`posetape convert` then turns that into any other format"));
    }
    WideningFile::new(output::create_in_place(path, force)?, path, name, rate_hz)
}

#[derive(Default)]
struct Outputs {
    recording: Option<WideningFile>,
    live: Option<Live>,
    feed: Option<Feed>,
    is_streamed: bool,
    outlet: Option<Outlet>,
    is_quiet: bool,
    /// Time zero, on the LSL clock.
    start_s: f64,
    packets: u64,
    objects: usize,
    frames: u64,
}

impl Outputs {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        self.recording.iter_mut().try_for_each(|recording| recording.write(event))?;
        self.feed.iter_mut().try_for_each(|feed| feed.write(event))
    }

    fn finish(&mut self) -> Result<()> {
        let recorded = self.recording.iter_mut().try_for_each(Sink::finish);
        if let Some(outlet) = &mut self.outlet {
            outlet.finish()?;
            outlet.take_warnings().iter().for_each(console::warn);
        }
        recorded
    }
}

impl Audience for Outputs {
    fn begin(&mut self, header: &Header, sample: &[f32]) -> Result<()> {
        self.objects = header.objects.len();
        self.recording.iter_mut().try_for_each(|recording| recording.widen(header, sample))?;
        self.feed = self.live.as_ref().map(|live| live.show(header)).transpose()?;
        if self.is_streamed {
            if self.outlet.take().is_some() {
                console::warn("a new object restarts the stream, so receivers must reconnect; --object avoids that");
            }
            self.outlet = Some(Outlet::open(header)?);
            let objects = counted(self.objects, "object");
            console::note(format!("Streaming {} ({objects}, source id {})", header.name, header.source_id));
        }
        Ok(())
    }

    fn hear(&mut self, heard: Heard) -> Result<()> {
        match heard {
            Heard::Note(text) => console::note(text),
            Heard::Warning(text) => console::warn(text),
            Heard::Message(message) => {
                self.packets += 1;
                self.write(Event::Message(&message))?;
                if !self.is_quiet {
                    console::say(format!("{:.3} {} {}", message.time_s, message.robot.escape_debug(), message.packet))?;
                }
            }
        }
        Ok(())
    }

    fn frame(&mut self, time_s: f64, sample: &[f32]) -> Result<()> {
        if sample.is_empty() {
            return self.write(Event::Idle);
        }
        self.frames += 1;
        if let Some(outlet) = &mut self.outlet {
            outlet.push(self.start_s + time_s, Values::Float32(sample))?;
        }
        self.write(Event::sample(time_s, sample))
    }
}
