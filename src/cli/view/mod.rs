//! `posetape view`.

mod options;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use options::{ViewOptions, appearance};

use super::input::InputOptions;
use super::lsl_options::StreamOptions;
use super::{Outcome, console, signals};
use crate::formats::Input as Opened;
use crate::model::{Error, Result, Source, Stop};
use crate::spec::Receiver;
use crate::view::State;
use crate::view::{self, Live};

/// Look at a file or a live stream in the browser, in 3D and from above
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Any file that posetape reads [default: the live Transforms stream]
    #[arg(conflicts_with_all = ["name", "source_id", "stream_type"])]
    file: Option<PathBuf>,
    /// Where to serve the page, as PORT or HOST:PORT [default: 127.0.0.1:7673, or any free port]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// A JSON file that gives objects colours and shapes by name
    #[arg(long, value_name = "FILE")]
    appearance: Option<PathBuf>,
    /// Print the page's address without opening a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    stream: StreamOptions,
    #[command(flatten)]
    input: InputOptions,
}

const EXAMPLES: &str = "\
Examples:
  posetape view run.ptape                          Play a recording
  posetape view Game.log --appearance look.json    An Unreal log, with your shapes and colours
  posetape view --name HeadTracker                 A live stream, with the validator's findings

Press ? on the page for the keys. Ctrl-C ends the command.";

pub fn run(args: Args) -> Result<Outcome> {
    let appearance = appearance(args.appearance.as_deref())?;
    // Opened first, so that a wrong file is an error in the terminal and not a tab.
    let opened = args.file.as_deref().map(|path| open(&args.input, path).map(|file| (path, file))).transpose()?;
    let stop = signals::end_gracefully();
    let live = options::serve(args.listen.as_deref(), appearance)?;
    console::say(live.server().url())?;
    if !args.no_open {
        options::open_browser(&live);
    }
    let shown = match opened {
        Some((path, file)) => show_file(&live, &args.input, path, file, &stop),
        None => show_stream(&live, &args.stream, &stop),
    };
    shown.inspect_err(|error| live.stage().announce(State::Failed, error.to_string()))?;
    Ok(Outcome::Done)
}

fn open(input: &InputOptions, path: &Path) -> Result<Opened> {
    let file = input.open(path)?;
    Receiver::new(file.header()).map_err(|error| error.at(path.display()))?;
    Ok(file)
}

fn show_file(live: &Live, input: &InputOptions, path: &Path, file: Opened, stop: &Stop) -> Result<()> {
    console::note(format!("Showing {} at that address; Ctrl-C ends.", path.display()));
    let title = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let reopen = || input.open(path).map(|file| Box::new(file) as Box<dyn Source + Send>);
    // Text would be parsed all over again, and a pipe cannot be.
    let reopen = (file.is_recording && path.is_file()).then_some(&reopen as &dyn Fn() -> _);
    view::show_file(live, &title, Box::new(file), reopen, stop, &|warning| console::warn(warning))?;
    while !stop.is_requested() {
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

fn show_stream(live: &Live, stream: &StreamOptions, stop: &Stop) -> Result<()> {
    live.say("Looking for the stream");
    // On a thread, so that Ctrl-C ends a long search too.
    let options = stream.clone();
    let search = std::thread::spawn(move || options.connect());
    while !search.is_finished() {
        if stop.is_requested() {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let inlet = search.join().map_err(|_| Error::new("the search for the stream failed"))??;
    console::note(format!("Showing the stream {:?} at that address; Ctrl-C ends.", inlet.header().name));
    view::show_stream(live, inlet, stop, &|warning| console::warn(warning))
}
