//! What `emit` and `replay` share: the stream's identity, waiting, and faults.

use std::path::Path;

use super::fault_options::FaultOptions;
use super::lsl_options::LslOptions;
use super::observer::Terminal;
use super::{console, signals};
use crate::lsl::{Outlet, Playback};
use crate::model::text::counted;
use crate::model::{Header, Result, Sink};
use crate::session::{Replay, Split};
use crate::spec;
use crate::view::{Feed, Viewer};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Outgoing stream", about = None, long_about = None)]
pub struct BroadcastOptions {
    /// The stream's name [default: the file's own, or TransformSim]
    #[arg(long, value_parser = field)]
    name: Option<String>,
    /// The stream's type [default: the file's own, or Transforms]
    #[arg(long = "type", value_name = "TYPE", value_parser = field)]
    stream_type: Option<String>,
    /// The stream's source id [default: derived from its name, desc, rate and content]
    #[arg(long, value_name = "ID", value_parser = field)]
    source_id: Option<String>,
    /// Hold the first sample until each stream has a receiver
    #[arg(long)]
    pub wait: bool,
    /// Replace the fault log if it exists
    #[arg(long, hide_short_help = true)]
    force: bool,
    #[command(flatten)]
    pub faults: FaultOptions,
    #[command(flatten)]
    pub lsl: LslOptions,
}

pub fn field(text: &str) -> Result<String, String> {
    spec::check_text("the text", text).map(|()| text.into()).map_err(|error| error.to_string())
}

impl BroadcastOptions {
    /// `input` is the file that is played, which the fault log must not replace.
    pub fn playback(&self, fault_seed: u64, input: &Path) -> Result<Playback> {
        self.faults.check_force();
        Ok(Playback {
            name: self.name.clone(),
            stream_type: self.stream_type.clone(),
            source_id: self.source_id.clone(),
            faults: self.faults.fault.clone(),
            fault_seed,
            fault_log: self.faults.log(self.force, [input])?,
            ..Playback::default()
        })
    }

    /// The page's sink, which says what is waited for and what the faults amount to.
    pub fn show(&self, viewer: &Viewer, header: &Header) -> Feed {
        viewer.show(header).validating(!self.faults.fault.is_empty()).awaiting_receiver(self.wait)
    }

    /// An outlet for each stream, and the observer that says what the first of them streams.
    pub fn open(&self, replay: &Replay) -> Result<(Split<Outlet>, Terminal)> {
        signals::end_gracefully();
        let open = |header| Outlet::open(header).map(|own| if self.wait { own.waiting_for_receiver() } else { own });
        let outlets = Split::new(replay.headers.iter().map(open).collect::<Result<_>>()?);
        replay.headers[1..].iter().for_each(announce);
        let terminal = Terminal::new(&replay.source, "samples");
        Ok((outlets, terminal.announcing(if self.wait { announce_wait } else { announce })))
    }
}

pub fn announce(header: &Header) {
    console::note(format!("streaming {}; Ctrl-C stops", header.describe()));
}

pub fn announce_wait(header: &Header) {
    announce(header);
    console::note("waiting for a receiver");
}

/// The outlet's sockets are left for the exit to close: destroying a liblsl outlet can crash while
/// a receiver is frozen, or send a stale sample.
pub fn end(outlet: impl Sink, terminal: Terminal) {
    let samples = terminal.samples;
    drop(terminal);
    console::note(format!("sent {}", counted(samples, "sample")));
    std::mem::forget(outlet);
}
