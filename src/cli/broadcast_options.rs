//! What `emit` and `replay` share: the stream's identity, waiting, and faults.

use super::lsl_options::LslOptions;
use super::{console, signals};
use crate::lsl::broadcast::{Broadcast, Fault, Plan, Timeline};
use crate::model::text::counted;
use crate::model::{Header, Result};
use crate::spec;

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
    /// Hold the first sample until a receiver connects
    #[arg(long)]
    pub wait: bool,
    /// Get something wrong on purpose, to test a receiver (repeatable)
    #[arg(long, value_delimiter = ',')]
    fault: Vec<Fault>,
    #[command(flatten)]
    pub lsl: LslOptions,
}

fn field(text: &str) -> Result<String, String> {
    spec::check_text("the text", text).map(|()| text.into()).map_err(|error| error.to_string())
}

impl BroadcastOptions {
    /// A chosen source id names one structure; the next gets a derived one.
    pub fn forget_source_id(&mut self) {
        self.source_id = None;
    }

    /// Opens the outlet, and waits for a receiver if asked to. `content` goes into the source id.
    pub fn open(
        &self,
        header: &Header,
        content: &str,
        timeline: Option<Timeline>,
        fault_seed: u64,
    ) -> Result<Broadcast> {
        let mut header = header.clone();
        header.name = self.name.clone().unwrap_or(header.name);
        header.stream_type = self.stream_type.clone().unwrap_or(header.stream_type);
        // Faults change the structure, and the seed says how.
        let faults = if self.fault.is_empty() { String::new() } else { format!("{:?} {fault_seed}", self.fault) };
        let derived = || spec::derive_source_id(&header, format!("{content}{faults}").as_bytes());
        header.source_id = self.source_id.clone().unwrap_or_else(derived);

        let stop = signals::end_gracefully();
        let plan = Plan { timeline, faults: self.fault.clone(), fault_seed, stop, warn: console::warn };
        let mut broadcast = Broadcast::open(&header, plan)?;
        console::note(format!("streaming {}; Ctrl-C stops", console::stream(broadcast.header())));
        if self.wait {
            console::note("waiting for a receiver");
            broadcast.wait_for_receiver();
        }
        Ok(broadcast)
    }
}

/// Ends the last broadcast of this process. Its sockets are left for the exit to close: destroying
/// a liblsl outlet can crash while a receiver is frozen, or send a stale sample.
pub fn end(broadcast: Broadcast) {
    say_sent(&broadcast);
    std::mem::forget(broadcast);
}

pub fn say_sent(broadcast: &Broadcast) {
    console::note(format!("sent {}", counted(broadcast.sent(), "sample")));
}
