//! A live stream as a source: it says when the stream is lost, and picks it up when it restarts.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::discovery::{self, Found, Query};
use super::{Pulled, Received, backend, local_clock};
use crate::model::text::counted;
use crate::model::{ChannelFormat, Event, Header, Result, Sample, Source, Values};
use crate::spec::desc_of;

const POLL: Duration = Duration::from_millis(50);
/// After this much silence, ask whether the source is still there: a pulled cable closes nothing.
const SILENCE: Duration = Duration::from_secs(5);

/// Yields samples with their original timestamps, clock offsets, and a gap after each restart.
/// It ends only when the stream comes back with another structure: see [`Self::successor`].
pub struct Inlet {
    query: Query,
    /// Streams that were live beside ours, and so cannot be its restart.
    strangers: Vec<String>,
    current: Connected,
    successor: Option<Connected>,
    is_closed: bool,
    is_lost: bool,
    last_sample: Instant,
    last_search: Instant,
    search: Option<JoinHandle<Search>>,
    received: Received,
    offset_s: Option<f64>,
    /// Samples that earlier connections dropped.
    dropped_before: u64,
    dropped_told: u64,
    warnings: Vec<String>,
}

struct Connected {
    found: Found,
    header: Header,
    connection: backend::Connection,
}

impl Connected {
    fn open(found: Found) -> Result<Self> {
        let header = found.header()?;
        let connection = backend::Connection::open(&found).map_err(|error| found.unreachable(&error))?;
        Ok(Self { found, header, connection })
    }
}

enum Search {
    StillThere,
    Absent,
    Restarted(Box<Connected>),
}

impl Inlet {
    /// Connects to the one stream that matches.
    pub fn open(query: Query, timeout: Duration) -> Result<Self> {
        let (found, mut others) = query.find(timeout)?;
        // A source that was restarting may have closed since it answered.
        let current = Connected::open(found).or_else(|error| {
            let found;
            (found, others) = query.find(timeout).map_err(|_| error)?;
            Connected::open(found)
        })?;
        Ok(Self {
            query,
            strangers: others.into_iter().map(|other| other.uid).collect(),
            current,
            successor: None,
            is_closed: false,
            is_lost: false,
            last_sample: Instant::now(),
            last_search: Instant::now(),
            search: None,
            received: Received::default(),
            offset_s: None,
            dropped_before: 0,
            dropped_told: 0,
            warnings: Vec::new(),
        })
    }

    /// The source has closed the connection or stopped answering, and is not back yet.
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    /// Samples that arrived and were dropped because they were not read in time.
    pub fn dropped(&self) -> u64 {
        self.dropped_before + self.current.connection.dropped()
    }

    /// Samples that have arrived and are not read yet.
    pub fn waiting(&self) -> usize {
        self.current.connection.waiting()
    }

    /// Once this source has ended: the header that the stream came back with.
    pub fn successor(&self) -> Option<&Header> {
        self.successor.as_ref().map(|successor| &successor.header)
    }

    /// Goes on with the successor and its header, if there is one.
    pub fn advance(&mut self) -> bool {
        self.successor.take().map(|successor| self.switch_to(successor)).is_some()
    }

    fn switch_to(&mut self, next: Connected) {
        self.dropped_before = self.dropped();
        self.current = next;
        (self.is_closed, self.is_lost, self.offset_s, self.last_sample) = (false, false, None, Instant::now());
    }

    fn tell(&mut self, news: &str) {
        self.warnings.push(format!("the stream {:?} {news}", self.current.header.name));
    }

    fn lose(&mut self, how: &str) {
        if !std::mem::replace(&mut self.is_lost, true) {
            self.tell(&format!("is lost: {how}"));
        }
    }

    /// Looks for the source on a thread, so that the caller can still flush and stop.
    fn start_search(&mut self) {
        let silence = self.last_sample.elapsed();
        let pause = if self.is_closed { discovery::pause_after(silence) } else { SILENCE };
        if self.search.is_some() || self.last_search.elapsed() < pause || (!self.is_closed && silence < SILENCE) {
            return;
        }
        let (query, old, strangers) = (self.query.clone(), self.current.found.clone(), self.strangers.clone());
        let is_closed = self.is_closed;
        self.search = Some(std::thread::spawn(move || {
            let in_reach = discovery::in_reach().unwrap_or_default();
            if !is_closed && in_reach.iter().any(|found| found.uid == old.uid) {
                return Search::StillThere;
            }
            let has_same_id = |found: &Found| !old.source_id.is_empty() && found.source_id == old.source_id;
            let has_same_name = |found: &Found| (&found.name, &found.host) == (&old.name, &old.host);
            in_reach
                .into_iter()
                .filter(|found| query.matches(found) && !strangers.contains(&found.uid))
                .filter(|found| has_same_id(found) || has_same_name(found))
                .max_by_key(has_same_id)
                .and_then(|found| Connected::open(found).ok())
                .map_or(Search::Absent, |connected| Search::Restarted(Box::new(connected)))
        }));
    }

    /// What to yield when no sample came.
    fn wait(&mut self) -> Option<Event<'static>> {
        let Some(search) = self.search.take_if(|search| search.is_finished()) else {
            self.start_search();
            return Some(Event::Idle);
        };
        self.last_search = Instant::now();
        match search.join().unwrap_or(Search::Absent) {
            // Samples have come since the search began, so its result is stale.
            _ if !self.is_closed && self.last_sample.elapsed() < SILENCE => {}
            Search::StillThere => {}
            Search::Absent => self.lose("it is silent and answers no query"),
            Search::Restarted(next) if has_same_structure(&next.header, &self.current.header) => {
                self.switch_to(*next);
                self.tell("has restarted with the same structure");
                return Some(Event::Gap);
            }
            Search::Restarted(next) => {
                self.successor = Some(*next);
                self.tell("has restarted with another structure");
                return None;
            }
        }
        Some(Event::Idle)
    }
}

fn has_same_structure(a: &Header, b: &Header) -> bool {
    (a.format, a.channel_count, a.rate_hz, &a.stream_type) == (b.format, b.channel_count, b.rate_hz, &b.stream_type)
        && desc_of(a) == desc_of(b)
}

impl Source for Inlet {
    fn header(&self) -> &Header {
        &self.current.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        if self.successor.is_some() {
            return Ok(None);
        } else if self.is_closed {
            std::thread::sleep(POLL);
            return Ok(self.wait());
        }
        if let Some(offset_s) =
            self.current.connection.clock_offset().filter(|&offset_s| self.offset_s != Some(offset_s))
        {
            self.offset_s = Some(offset_s);
            return Ok(Some(Event::ClockOffset { time_s: local_clock() - offset_s, offset_s }));
        }
        match self.current.connection.pull(POLL) {
            Pulled::Sample(received) => self.received = received,
            Pulled::Nothing => return Ok(self.wait()),
            Pulled::Closed => {
                self.is_closed = true;
                self.last_sample = Instant::now();
                self.lose("its source closed the connection");
                return Ok(self.wait());
            }
        }
        self.last_sample = Instant::now();
        if std::mem::take(&mut self.is_lost) {
            self.tell("is back");
        }
        let Received { time_s, floats, bytes } = &self.received;
        let is_float = self.current.header.format == ChannelFormat::Float32;
        let values = if is_float { Values::Float32(floats) } else { Values::Bytes(bytes) };
        Ok(Some(Event::Sample(Sample { time_s: *time_s, values })))
    }

    fn take_warnings(&mut self) -> Vec<String> {
        // Told each time that the count doubles, so that a flood stays readable.
        if self.dropped() > 2 * self.dropped_told {
            self.dropped_told = self.dropped();
            self.tell(&format!(
                "comes faster than it is read: {} dropped so far",
                counted(self.dropped_told, "sample")
            ));
        }
        std::mem::take(&mut self.warnings)
    }
}
