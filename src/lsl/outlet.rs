//! A stream offered to receivers.

use std::thread::JoinHandle;
use std::time::Duration;

use super::{backend, discovery, local_clock, settings};
use crate::model::text::counted;
use crate::model::{Error, Event, Header, Result, Sink, Values};

/// liblsl's inlets throw away what they hold when the connection ends, so give them time to be read.
const LINGER: Duration = Duration::from_millis(500);

/// As a [`Sink`], it sends each sample at once, stamped with the present. It never waits for a
/// receiver: one that falls too far behind loses its own oldest samples.
pub struct Outlet {
    server: backend::Server,
    /// Looks for another outlet with our `source_id`, and says where it is.
    twin_search: Option<JoinHandle<Option<String>>>,
    warnings: Vec<String>,
}

impl Outlet {
    pub fn open(header: &Header) -> Result<Self> {
        if header.name.is_empty() {
            return Err(Error::new("LSL needs a stream to have a name").with_help("pass --name"));
        }
        let server = backend::Server::open(header).map_err(|error| error.at("cannot open an LSL outlet"))?;
        Ok(Self { server, twin_search: None, warnings: settings::take_difference().into_iter().collect() })
    }

    /// Warns, in a moment, if this `source_id` is already live: receivers could not tell the two apart.
    pub fn look_for_twin(&mut self, source_id: &str) {
        let (source_id, uid) = (source_id.to_string(), self.server.uid());
        self.twin_search = Some(std::thread::spawn(move || {
            let twin = discovery::in_reach()
                .ok()?
                .into_iter()
                .find(|found| found.source_id == source_id && found.uid != uid)?;
            Some(format!("this source id is already live: {twin}; pass --source-id or --name to tell them apart"))
        }));
    }

    pub fn has_receivers(&self) -> bool {
        self.server.has_receivers()
    }

    /// Sends a sample with a timestamp on the LSL clock.
    pub fn push(&mut self, time_s: f64, values: Values<'_>) -> Result<()> {
        self.server.push(time_s, values)
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        if let Some(search) = self.twin_search.take_if(|search| search.is_finished()) {
            self.warnings.extend(search.join().ok().flatten());
        }
        std::mem::take(&mut self.warnings)
    }
}

impl Sink for Outlet {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Sample(sample) => self.push(local_clock(), sample.values),
            _ => Ok(()),
        }
    }

    fn finish(&mut self) -> Result<()> {
        let dropped = self.server.drain();
        if dropped > 0 {
            self.warnings.push(format!("a receiver fell behind and missed {}", counted(dropped, "sample")));
        }
        if self.has_receivers() {
            std::thread::sleep(LINGER);
        }
        self.warnings.extend(self.twin_search.take().and_then(|search| search.join().ok()?));
        Ok(())
    }
}
