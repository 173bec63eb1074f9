//! `posetape monitor`.

use std::path::PathBuf;
use std::time::Duration;

use super::lsl_options::LslOptions;
use super::observer::Terminal;
use super::view::{self, ViewOptions};
use super::{Outcome, console, given, parse, signals};
use crate::coords::Frame;
use crate::link::{Monitor, MonitorRecording};
use crate::lsl::{Outlet, local_clock};
use crate::model::text::counted;
use crate::model::{Event, Header, Result, Sink, Source};
use crate::pipeline;
use crate::spec::{DEFAULT_NAME, DEFAULT_RATE_HZ};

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
    if is_streamed {
        args.network.apply()?;
    } else {
        given::unused(&["Network"], "without --lsl");
    }
    given::force_needs_a_file(args.output.as_deref());
    let name = args.name.as_deref().unwrap_or(DEFAULT_NAME);
    let mut monitor = Monitor::open(&args.listen, name, args.rate)?.with_notes(|note| {
        console::note(note);
        view::repeat(&note);
    });
    for object in &args.object {
        let (name, entity_type) = object.split_once('=').map_or((&**object, None), |(name, own)| (name, Some(own)));
        monitor.declare(name, entity_type).map_err(|error| error.at("--object"))?;
    }
    if let Some(duration_s) = args.duration {
        monitor = monitor.ending_after(Duration::from_secs_f64(duration_s));
    }
    let viewer = args.view.start()?;
    signals::end_gracefully();
    let header = monitor.header();
    let mut file = args.output.map(|path| MonitorRecording::create(path, header, args.force)).transpose()?;
    let mut page =
        viewer.as_ref().map(|viewer| viewer.show(header).with_probe(Some(monitor.probe())).with_axes(Frame::Ros));
    let mut outlet = is_streamed.then(|| Outlet::open(header)).transpose()?;
    let mut printer = Printer { is_quiet: args.quiet, is_streamed, packets: 0, objects: 0 };
    console::note(format!("Listening on {} for robots", monitor.address()));
    if let Some(outlet) = &mut outlet {
        // The monitor's time is about to start.
        outlet.write(Event::ClockOffset { time_s: 0.0, offset_s: local_clock() })?;
    }

    let mut terminal = Terminal::without_bar();
    pipeline::run(&mut monitor, &mut [&mut file, &mut outlet, &mut page, &mut printer], &mut terminal)?;
    let (packets, objects) = (counted(printer.packets, "packet"), counted(printer.objects, "object"));
    console::note(format!("{packets}, {objects}, {}", counted(terminal.samples, "frame")));
    Ok(Outcome::Done)
}

struct Printer {
    is_quiet: bool,
    is_streamed: bool,
    packets: u64,
    objects: usize,
}

impl Sink for Printer {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        let Event::Message(message) = event else { return Ok(()) };
        self.packets += 1;
        if self.is_quiet {
            return Ok(());
        }
        console::say(format!("{:.3} {} {}", message.time_s, message.robot.escape_debug(), message.packet))
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn restart(&mut self, header: &Header) -> Result<bool> {
        if self.is_streamed {
            let advice = if self.objects > 0 { "; --object has it from the start" } else { "" };
            let objects = counted(header.objects.len(), "object");
            console::note(format!("Streaming {} ({objects}, source id {}){advice}", header.name, header.source_id));
        }
        self.objects = header.objects.len();
        Ok(true)
    }
}
