//! Records one stream, or every stream in reach into one file. Each has a thread of its own, so none disturbs another.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::{Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use super::status::{Status, Tally};
use crate::formats::Recording;
use crate::formats::recording::SharedRecording;
use crate::lsl::discovery::{Claimed, lately_in_reach};
use crate::lsl::{Inlet, Query, StreamInfo};
use crate::model::{Error, Event, Header, Result, Source, Stop, delegate, limits, lock};
use crate::pipeline::{self, Ending, Observer};

/// Between two rounds of looking for streams that appear late.
const SEARCH_PAUSE: Duration = Duration::from_millis(400);
const POLL: Duration = Duration::from_millis(100);

/// What to record, and until when.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Recorder {
    /// Every stream must match it.
    pub query: Query,
    /// Names, types or source ids, one of which a stream must have; none for any stream.
    pub wanted: Vec<String>,
    /// How long to look for the first stream.
    pub timeout: Duration,
    /// Stop this long after finding it.
    pub duration: Option<Duration>,
    /// Stop once every stream is lost.
    pub until_lost: bool,
    /// Replace the file if it exists.
    pub replace: bool,
    /// Run the validator on the Transforms streams, for [`Status::findings`].
    pub validates: bool,
    /// Record the one stream that `query` matches, and fail if several do. If it comes back with another
    /// structure, it goes on in FILE-2, FILE-3 and so on.
    pub is_single: bool,
}

impl Default for Recorder {
    fn default() -> Self {
        Self {
            query: Query::default(),
            wanted: Vec::new(),
            timeout: Duration::from_secs(5),
            duration: None,
            until_lost: false,
            replace: false,
            validates: false,
            is_single: false,
        }
    }
}

/// What the threads share.
struct Shared {
    path: PathBuf,
    /// `None` if each stream has a file of its own.
    file: Option<SharedRecording>,
    claimed: Claimed,
    stop: Stop,
    statuses: Mutex<Vec<Status>>,
    warnings: Mutex<Vec<String>>,
}

/// A stream's thread, and the outlet that it reads now.
struct Member<'scope> {
    thread: ScopedJoinHandle<'scope, Result<()>>,
    outlet: Arc<Mutex<StreamInfo>>,
}

impl Recorder {
    /// Records into a .ptape or an XDF until the observer stops it, and returns each stream's last
    /// status. `on_status` gets them all several times a second. A stream that comes back with another
    /// structure goes on as another stream of the file.
    pub fn record(
        &self,
        path: impl AsRef<Path>,
        observer: &mut dyn Observer,
        on_status: &mut dyn FnMut(&[Status]),
    ) -> Result<Vec<Status>> {
        let path = path.as_ref();
        // Before the search, which takes a while.
        Recording::check(path, self.replace)?;
        let mut single = None;
        let mut first = Vec::new();
        if self.is_single {
            single = Some(Inlet::open(self.query.clone(), self.timeout)?);
        } else {
            first = self.query.search_for(self.timeout, |found| self.wants(found), &self.wanted)?;
        }
        for wanted in self.wanted.iter().filter(|wanted| !first.iter().any(|found| found.goes_by(wanted))) {
            observer.warn(&format!("no stream goes by {wanted:?} yet; it joins if it appears"));
        }
        let shared = Shared {
            path: path.into(),
            file: if self.is_single { None } else { Some(SharedRecording::create(path, self.replace)?) },
            claimed: Claimed::default(),
            stop: Stop::default(),
            statuses: Mutex::default(),
            warnings: Mutex::default(),
        };
        on_status(&[]);
        let end = self.duration.and_then(|duration| Instant::now().checked_add(duration));
        let outcome = std::thread::scope(|scope| {
            let worker = scope.spawn(|| match single {
                Some(inlet) => self.record_stream(inlet, &shared, None, end),
                None => self.admit_all(scope, &shared, first, end),
            });
            let mut synced = Ok(());
            while !worker.is_finished() {
                let statuses = lock(&shared.statuses).clone();
                let are_lost = !statuses.is_empty() && statuses.iter().all(|status| status.is_lost);
                let is_over =
                    !self.is_single && ((self.until_lost && are_lost) || end.is_some_and(|end| Instant::now() >= end));
                if let (Some(file), Ok(())) = (&shared.file, &synced) {
                    synced = file.sync().map(|warning| warning.iter().for_each(|warning| observer.warn(warning)));
                }
                if observer.should_stop() || is_over || synced.is_err() {
                    shared.stop.request();
                }
                on_status(&statuses);
                shared.pass_on_warnings(observer);
                std::thread::sleep(POLL);
            }
            join(worker).and(synced)
        });
        let statuses = lock(&shared.statuses).clone();
        on_status(&statuses);
        shared.pass_on_warnings(observer);
        let finished = shared.file.map_or(Ok(()), SharedRecording::finish);
        outcome.and(finished).map(|()| statuses)
    }

    fn wants(&self, found: &StreamInfo) -> bool {
        self.query.matches(found) && (self.wanted.is_empty() || self.wanted.iter().any(|wanted| found.goes_by(wanted)))
    }

    /// Gives each new stream a thread, until the stop. Returns once they have all ended.
    fn admit_all<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        shared: &'scope Shared,
        mut in_reach: Vec<StreamInfo>,
        end: Option<Instant>,
    ) -> Result<()> {
        let mut members = Vec::<Member<'_>>::new();
        let refused = Arc::new(Mutex::new(BTreeSet::new()));
        while !shared.stop.is_requested() {
            in_reach.sort_by(|a, b| (&a.name, &a.source_id).cmp(&(&b.name, &b.source_id)));
            for found in in_reach.iter().filter(|found| self.wants(found)) {
                // An inlet whose outlet has gone picks up its restart by itself.
                let awaits_it = |member: &Member<'_>| {
                    let old = lock(&member.outlet);
                    !member.thread.is_finished()
                        && found.succeeds(&old)
                        && in_reach.iter().all(|own| own.uid != old.uid)
                };
                let is_full = lock(&shared.statuses).len() >= limits::STREAMS;
                if is_full || members.iter().any(awaits_it) || !shared.claimed.claim(found) {
                    continue;
                }
                let found = found.clone();
                let outlet = Arc::new(Mutex::new(found.clone()));
                let refused = Arc::clone(&refused);
                let own_outlet = Arc::clone(&outlet);
                let thread = scope.spawn(move || {
                    match Inlet::connect(found.clone(), self.query.clone(), shared.claimed.clone()) {
                        Ok(inlet) => self
                            .record_stream(inlet, shared, Some(&own_outlet), end)
                            .inspect_err(|_| shared.stop.request()),
                        Err(error) => {
                            // It is tried again in the next round, and told of once.
                            shared.claimed.release(&found);
                            if lock(&refused).insert(found.uid) {
                                lock(&shared.warnings).push(error.to_string());
                            }
                            Ok(())
                        }
                    }
                });
                members.push(Member { thread, outlet });
            }
            for member in members.extract_if(.., |member| member.thread.is_finished()) {
                join(member.thread)?;
            }
            std::thread::sleep(SEARCH_PAUSE);
            in_reach = if shared.stop.is_requested() { Vec::new() } else { lately_in_reach() };
        }
        members.into_iter().try_for_each(|member| join(member.thread))
    }

    fn record_stream(
        &self,
        inlet: Inlet,
        shared: &Shared,
        outlet: Option<&Mutex<StreamInfo>>,
        end: Option<Instant>,
    ) -> Result<()> {
        let mut inlet = match end {
            Some(end) => inlet.ending_after(end.saturating_duration_since(Instant::now())),
            None => inlet,
        };
        inlet.check_offsets();
        if self.is_single && self.until_lost {
            inlet = inlet.until_lost();
        }
        loop {
            let (path, mut file) = shared.add(inlet.header(), self.replace)?;
            let mut tally = Tally::new(inlet.header(), path, self.validates, &shared.statuses);
            let mut watched =
                Watched { dropped_before: inlet.dropped(), inlet: &mut inlet, index: tally.index, shared, outlet };
            let ending = pipeline::run(&mut watched, &mut [&mut file, &mut tally], &mut &*shared)?;
            watched.note();
            if ending != Ending::Restarted {
                return Ok(());
            }
            lock(&shared.statuses)[tally.index].is_lost = true;
        }
    }
}

fn join(thread: ScopedJoinHandle<'_, Result<()>>) -> Result<()> {
    thread.join().unwrap_or_else(|_| Err(Error::new("a stream's thread failed")))
}

impl Shared {
    /// The sink of one more stream, and the file that it writes.
    fn add(&self, header: &Header, replace: bool) -> Result<(PathBuf, Recording)> {
        if let Some(file) = &self.file {
            return Ok((self.path.clone(), file.add(header)?));
        } else if lock(&self.statuses).is_empty() {
            return Ok((self.path.clone(), Recording::create(&self.path, header, replace)?));
        } else if self.path == Path::new("-") {
            return Err(Error::new("standard output holds one stream, and this one came back with another structure")
                .with_help("record to a file, and the next streams get files of their own"));
        }
        // Later files are never replaced: nobody named them.
        let path = Recording::next_path(&self.path);
        Recording::create(&path, header, false).map(|file| (path, file))
    }

    fn pass_on_warnings(&self, observer: &mut dyn Observer) {
        let warnings = std::mem::take(&mut *lock(&self.warnings));
        for warning in warnings {
            observer.warn(&warning);
        }
    }
}

impl Observer for &Shared {
    fn warn(&mut self, warning: &str) {
        lock(&self.warnings).push(warning.into());
    }

    fn should_stop(&mut self) -> bool {
        self.stop.is_requested()
    }
}

/// An inlet that keeps the recorder told of what only it knows.
struct Watched<'a> {
    inlet: &'a mut Inlet,
    index: usize,
    dropped_before: u64,
    shared: &'a Shared,
    outlet: Option<&'a Mutex<StreamInfo>>,
}

impl Watched<'_> {
    fn note(&self) {
        let dropped = self.inlet.dropped() - self.dropped_before;
        if dropped > 0 {
            lock(&self.shared.statuses)[self.index].dropped = dropped;
        }
        if let Some(mut outlet) = self.outlet.map(lock)
            && outlet.uid != self.inlet.stream().uid
        {
            outlet.clone_from(self.inlet.stream());
        }
    }
}

impl Source for Watched<'_> {
    delegate!(self => *self.inlet; header, take_warnings, next_stream, drain);

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        // Waking for each sample would cost more than writing it.
        if !self.inlet.has_waiting() {
            self.note();
            std::thread::sleep(POLL);
        }
        self.inlet.next_event()
    }
}
