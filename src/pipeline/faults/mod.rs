//! Seeded faults, for testing a receiver against section 11.

mod fault;
mod injector;

use std::io::Write;
use std::sync::{Arc, Mutex};

pub use fault::Fault;
use injector::{Action, Injector};

use crate::coords::slack_s;
use crate::model::{Error, Event, Header, Object, OwnedEvent, Result, Sample, Source, delegate, lock};

/// Where strikes are listed: a line of JSON for each fault and frame. Its copies share the output.
#[derive(Clone)]
pub struct FaultLog(Arc<Mutex<Box<dyn Write + Send>>>);

impl FaultLog {
    /// Each line is one write, so that a kill loses none.
    pub fn new(out: impl Write + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(Box::new(out))))
    }
}

impl std::fmt::Debug for FaultLog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("FaultLog")
    }
}

/// A source that gets things wrong on purpose. The same seed strikes the same frames.
pub struct Faulty<S> {
    source: S,
    faults: Vec<Fault>,
    seed: u64,
    injector: Injector,
    /// As the source has them, which a broken header may not.
    objects: Vec<Object>,
    first_s: Option<f64>,
    speed: f64,
    log: Option<FaultLog>,
    has_checked_spans: bool,
    has_vanished: bool,
    /// The first sample after a restart, which waits for the gap before it.
    returning: OwnedEvent,
    is_returning: bool,
}

impl<S: Source> Faulty<S> {
    /// Faults in the values or the header need ten `float32` channels for each object.
    pub fn new(source: S, faults: &[Fault], seed: u64) -> Result<Self> {
        let header = source.header();
        Ok(Self {
            injector: Injector::new(header, if header.is_pending() { &[] } else { faults }, seed)?,
            objects: header.objects.clone(),
            source,
            faults: faults.into(),
            seed,
            first_s: None,
            speed: 1.0,
            log: None,
            has_checked_spans: false,
            has_vanished: false,
            returning: OwnedEvent::default(),
            is_returning: false,
        })
    }

    /// Lists what is struck in `log`, if there is one.
    #[must_use]
    pub fn logged(self, log: Option<FaultLog>) -> Self {
        Self { log, ..self }
    }

    /// For a source that has been sped up: the faults' times are still the original's.
    #[must_use]
    pub fn sped_up(self, speed: f64) -> Self {
        Self { speed, ..self }
    }
}

fn write_log(log: &FaultLog, injector: &Injector, objects: &[Object], elapsed_s: f64) -> Result<()> {
    for strike in &injector.strikes {
        let line = serde_json::json!({
            "frame": injector.frame - 1,
            "time": (elapsed_s * 1e6).round() / 1e6,
            "fault": strike.kind.name(),
            "stream": injector.header.name,
            "objects": strike.objects.iter().map(|&index| &objects[index].name).collect::<Vec<_>>(),
        });
        let written = lock(&log.0).write_all(format!("{line}\n").as_bytes());
        written.map_err(|error| Error::from(error).at("the fault log"))?;
    }
    Ok(())
}

impl<S: Source> Source for Faulty<S> {
    delegate!(self => self.source; extent, is_complete, is_ordered, drain);

    fn take_warnings(&mut self) -> Vec<String> {
        let mut warnings = self.source.take_warnings();
        if !std::mem::replace(&mut self.has_checked_spans, true)
            && let Some(extent) = self.source.extent()
        {
            let last_s = (extent.last_s - extent.first_s + slack_s(extent.last_s)) * self.speed;
            let starts = self.faults.iter().filter_map(|fault| Some((fault.kind.name(), fault.span_s?.0)));
            warnings.extend(starts.filter(|&(_, start_s)| start_s > last_s).map(|(name, start_s)| {
                format!("the fault {name} at {start_s} s strikes nothing: the last sample is at {last_s:.3} s")
            }));
        }
        warnings
    }

    fn header(&self) -> &Header {
        &self.injector.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        if std::mem::take(&mut self.is_returning) {
            return Ok(Some(self.returning.get()));
        }
        let event = self.source.next_event()?;
        let Some(Event::Sample(sample)) = event.filter(|_| !self.faults.is_empty()) else { return Ok(event) };
        let first_s = *self.first_s.get_or_insert(sample.time_s);
        let elapsed_s = (sample.time_s - first_s + slack_s(sample.time_s)) * self.speed;
        let (action, delay_s) = self.injector.strike(elapsed_s, sample.values);
        if let Some(log) = &self.log {
            write_log(log, &self.injector, &self.objects, elapsed_s)?;
        }
        let struck = Event::Sample(Sample {
            time_s: sample.time_s + delay_s,
            values: self.injector.values(sample.values),
            ..sample
        });
        Ok(Some(match action {
            Action::Vanish if !self.has_vanished => {
                self.has_vanished = true;
                Event::Lost
            }
            Action::Vanish | Action::Skip => Event::Idle,
            Action::Send if self.has_vanished => {
                self.returning.set(struck);
                (self.has_vanished, self.is_returning) = (false, true);
                Event::Gap
            }
            Action::Send => struck,
        }))
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        self.first_s = self.first_s.or(self.source.extent().map(|extent| extent.first_s));
        self.is_returning = false;
        self.source.seek(time_s)
    }

    fn next_stream(&mut self) -> Result<bool> {
        let has_next = self.source.next_stream()?;
        if has_next {
            self.injector = Injector::new(self.source.header(), &self.faults, self.seed)?;
            self.objects.clone_from(&self.source.header().objects);
        }
        Ok(has_next)
    }
}
