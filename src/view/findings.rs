//! Puts the validator's findings on the page, as they come.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::notes::{Finding, keep_last};
use super::run::Run;
use crate::model::{Event, Header, Result, Sink};
use crate::validate::Validator;

const INTERVAL: Duration = Duration::from_millis(500);
/// How long a stream may take to start before its silence is a finding.
const GRACE: Duration = Duration::from_secs(2);
const EARLIER_FINDINGS: usize = 50;

pub struct Reporter {
    run: Arc<Run>,
    validator: Validator,
    /// The LSL clock, if the stream arrives over LSL.
    now_s: Option<fn() -> f64>,
    next_post: Instant,
}

impl Reporter {
    pub fn new(run: &Arc<Run>, header: &Header) -> Self {
        Self { run: Arc::clone(run), validator: Validator::new(header), now_s: None, next_post: Instant::now() + GRACE }
    }

    pub fn live(mut self, now_s: fn() -> f64) -> Self {
        self.validator.expect_live(now_s, f64::INFINITY);
        Self { now_s: Some(now_s), ..self }
    }

    pub fn is_live(&self) -> bool {
        self.now_s.is_some()
    }

    /// So far, and not yet placed on a bar.
    pub fn findings(&self) -> Vec<Finding> {
        let report = self.validator.report();
        let findings = report.findings.into_iter().map(|finding| Finding {
            rule: finding.rule.name,
            severity: finding.rule.severity.name(),
            section: finding.rule.section,
            message: finding.message,
            fix: finding.rule.fix,
            count: finding.count,
            object: finding.place.object,
            sample: finding.place.sample,
            time_s: None,
        });
        let hints = report.hints.into_iter().map(|hint| Finding {
            rule: hint.name,
            severity: "hint",
            section: "",
            message: hint.message.into(),
            fix: "",
            count: 1,
            object: None,
            sample: None,
            time_s: None,
        });
        findings.chain(hints).collect()
    }

    fn post(&mut self) {
        self.next_post = Instant::now() + INTERVAL;
        let findings = self.findings();
        self.run.note(|notes| notes.findings = Some(findings));
    }
}

impl Sink for Reporter {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        self.validator.write(event)?;
        let is_first_sample = matches!(event, Event::Sample(_)) && self.validator.samples() == 1;
        if is_first_sample || Instant::now() >= self.next_post {
            self.post();
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.post();
        Ok(())
    }

    /// The old stream's findings stay on the page, with the one on its restart.
    fn restart(&mut self, header: &Header) -> Result<bool> {
        if self.is_live() {
            self.validator.restart(header)?;
        }
        let earlier = if self.validator.samples() > 0 { self.findings() } else { Vec::new() };
        self.run.note(|notes| {
            notes.findings = None;
            notes.earlier_findings.extend(earlier);
            keep_last(&mut notes.earlier_findings, EARLIER_FINDINGS);
        });
        let next = Self::new(&self.run, header);
        *self = match self.now_s {
            Some(now_s) => next.live(now_s),
            None => next,
        };
        Ok(true)
    }
}
