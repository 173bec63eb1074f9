//! How each stream of a recording is doing.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::inspect::Continuity;
use crate::model::{Event, Header, Result, Sink, lock};
use crate::spec::is_transforms;
use crate::validate::Validator;

const INTERVAL: Duration = Duration::from_secs(1);

/// How one stream of a recording is doing.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Status {
    /// The stream's name.
    pub name: String,
    /// Its type.
    pub stream_type: String,
    /// The stream in a few words.
    pub description: String,
    /// The file that it is written to.
    pub path: PathBuf,
    /// Samples a second lately, by this machine's clock.
    pub rate_hz: f64,
    /// Those that are recorded.
    pub samples: u64,
    /// Those that came faster than they could be written.
    pub dropped: u64,
    /// Those that gaps in the timestamps would have held, the dropped ones included.
    pub missing: u64,
    /// How many times it was lost and came back.
    pub restarts: u64,
    /// It has gone, for now.
    pub is_lost: bool,
    /// The names of the rules that it breaks, and whether it conforms all the same.
    pub findings: Option<(Vec<&'static str>, bool)>,
}

/// The sink that keeps one of a list of statuses.
pub struct Tally<'a> {
    statuses: &'a Mutex<Vec<Status>>,
    pub index: usize,
    name: String,
    samples: u64,
    is_lost: bool,
    continuity: Continuity,
    validator: Option<Validator>,
    posted: Instant,
}

impl<'a> Tally<'a> {
    pub fn new(header: &Header, path: PathBuf, validates: bool, statuses: &'a Mutex<Vec<Status>>) -> Self {
        let validator = (validates && is_transforms(&header.stream_type)).then(|| Validator::new(header));
        let name = header.name.clone();
        let stream_type = header.stream_type.clone();
        let mut list = lock(statuses);
        list.push(Status {
            name: name.clone(),
            stream_type,
            description: header.describe(),
            path,
            ..Status::default()
        });
        let index = list.len() - 1;
        let continuity = Continuity::new(header);
        Self { statuses, index, name, samples: 0, is_lost: false, continuity, validator, posted: Instant::now() }
    }

    fn post(&mut self) {
        let report = self.validator.as_ref().map(Validator::report);
        let status = &mut lock(self.statuses)[self.index];
        status.rate_hz = (self.samples - status.samples) as f64 / self.posted.elapsed().as_secs_f64();
        (status.samples, status.is_lost) = (self.samples, self.is_lost);
        (status.missing, status.restarts) = (self.continuity.missing(), self.continuity.restarts());
        status.findings = report
            .map(|report| (report.findings.iter().map(|finding| finding.rule.name).collect(), report.is_ok(false)));
        self.posted = Instant::now();
    }
}

impl Sink for Tally<'_> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        self.continuity.write(event)?;
        self.validator.write(event)?;
        let was_lost = self.is_lost;
        match event {
            Event::Sample(_) => (self.samples, self.is_lost) = (self.samples + 1, false),
            Event::Gap => self.is_lost = false,
            Event::Lost => self.is_lost = true,
            _ => {}
        }
        if was_lost != self.is_lost || self.posted.elapsed() >= INTERVAL {
            self.post();
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.post();
        self.continuity.finish()
    }

    fn take_warnings(&mut self) -> Vec<String> {
        let named = |warning| format!("the stream {:?} has {warning}", self.name);
        self.continuity.take_warnings().into_iter().map(named).collect()
    }
}
