//! A stream offered to receivers.

use std::collections::VecDeque;
use std::thread::JoinHandle;
use std::time::Duration;

use super::{backend, discovery, local_clock, settings};
use crate::model::text::counted;
use crate::model::{Error, ErrorKind, Event, Header, OwnedEvent, Result, Sample, Sink};

/// liblsl's inlets throw away what they hold when the connection ends, so give them time to be read.
const LINGER: Duration = Duration::from_millis(500);

/// A sink that sends each sample at once, so its source must keep time: see [`super::Playback`].
///
/// Timestamps are put on this machine's LSL clock by the latest [`Event::ClockOffset`]; before
/// there is one, the first sample counts as now. A receiver that falls too far behind loses its own
/// oldest samples, and delays nobody. The outlet closes at [`Event::Lost`], until the next sample.
pub struct Outlet {
    header: Header,
    server: Option<backend::Server>,
    offset_s: Option<f64>,
    waits_for_receiver: bool,
    /// What its first receiver will get, until that connects.
    kept: Option<VecDeque<OwnedEvent>>,
    missed: u64,
    /// Looks for another outlet with our `source_id`, and says where it is.
    twin_search: Option<JoinHandle<Option<String>>>,
    warnings: Vec<String>,
}

impl Outlet {
    /// Offers a stream with this header, and warns in a moment if its `source_id` is live already.
    pub fn open(header: &Header) -> Result<Self> {
        settings::configure_once()?;
        let mut outlet = Self {
            header: header.clone(),
            server: None,
            offset_s: None,
            waits_for_receiver: false,
            kept: None,
            missed: 0,
            twin_search: None,
            warnings: settings::take_difference().into_iter().collect(),
        };
        if !header.is_pending() {
            outlet.restart(header)?;
        }
        Ok(outlet)
    }

    /// Holds back the start of each stream until a receiver connects.
    #[must_use]
    pub fn waiting_for_receiver(self) -> Self {
        Self { waits_for_receiver: true, ..self }
    }

    /// Holds up nothing, and sends its first receiver what that would have missed.
    #[must_use]
    pub fn keeping_for_receiver(self) -> Self {
        Self { kept: Some(VecDeque::new()), ..self }
    }

    /// Whether one is connected now.
    pub fn has_receivers(&self) -> bool {
        self.server.as_ref().is_some_and(backend::Server::has_receivers)
    }

    fn send(&mut self, sample: Sample<'_>) -> Result<()> {
        let Some(kept) = &mut self.kept else { return self.server()?.push(sample.time_s, sample.values) };
        if kept.len() == super::buffered_samples(self.header.channel_count) {
            kept.pop_front();
        }
        kept.push_back(Event::Sample(sample).into());
        Ok(())
    }

    fn send_kept(&mut self) -> Result<()> {
        if self.kept.is_none() || !self.has_receivers() {
            return Ok(());
        }
        let kept = self.kept.take().unwrap_or_default();
        kept.iter().filter_map(OwnedEvent::sample).try_for_each(|sample| self.send(sample))
    }

    fn server(&mut self) -> Result<&mut backend::Server> {
        if self.header.name.is_empty() {
            return Err(Error::new("LSL needs a stream to have a name").with_help("pass --name"));
        }
        let server = match self.server.take() {
            Some(server) => server,
            None => backend::Server::open(&self.header)
                .map_err(|error| error.with_kind(ErrorKind::Io).at("cannot open an LSL outlet"))?,
        };
        Ok(self.server.insert(server))
    }

    /// Waits until the receivers have been sent everything, and if `lingers` have had time to read it.
    fn send_rest(&mut self, lingers: bool) {
        let Some(server) = &mut self.server else { return };
        self.missed += server.drain();
        if lingers && server.has_receivers() {
            std::thread::sleep(LINGER);
        }
    }
}

/// Receivers could not tell two streams with one source id apart.
fn find_twin(source_id: &str, uid: &str) -> Option<String> {
    let in_reach = discovery::in_reach().ok()?;
    let twin = in_reach.iter().find(|found| found.source_id == source_id && found.uid != uid)?;
    Some(format!("this source id is already live: {twin}; pass --source-id or --name to tell them apart"))
}

impl Sink for Outlet {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        self.send_kept()?;
        match event {
            Event::Sample(sample) => {
                let offset_s = *self.offset_s.get_or_insert_with(|| local_clock() - sample.time_s);
                self.send(Sample { time_s: sample.time_s + offset_s, ..sample })?;
            }
            Event::ClockOffset { offset_s, .. } => self.offset_s = Some(offset_s),
            Event::Lost => {
                self.send_rest(false);
                self.server = None;
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.send_kept()?;
        self.send_rest(true);
        if self.missed > 0 {
            let missed = counted(self.missed, "sample");
            self.warnings.push(format!("a receiver fell behind and missed {missed} of {:?}", self.header.name));
        }
        self.warnings.extend(self.twin_search.take().and_then(|search| search.join().ok()?));
        Ok(())
    }

    fn take_warnings(&mut self) -> Vec<String> {
        if let Some(search) = self.twin_search.take_if(|search| search.is_finished()) {
            self.warnings.extend(search.join().ok().flatten());
        }
        std::mem::take(&mut self.warnings)
    }

    fn restart(&mut self, header: &Header) -> Result<bool> {
        if self.server.is_some() {
            self.send_rest(true);
            self.warnings.push("the stream restarts with other objects, so receivers must reconnect".into());
        }
        (self.server, self.header) = (None, header.clone());
        self.header.update_xml();
        let (source_id, uid) = (header.source_id.clone(), self.server()?.uid());
        self.twin_search = Some(std::thread::spawn(move || find_twin(&source_id, &uid)));
        Ok(true)
    }

    fn is_ready(&self) -> bool {
        !self.waits_for_receiver || self.server.as_ref().is_none_or(backend::Server::has_receivers)
    }
}
