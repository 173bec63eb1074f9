//! Puts the validator's findings on the page, as they come.

use std::time::{Duration, Instant};

use super::{Finding, Viewer};
use crate::model::{Event, Header, Result, Sink};
use crate::validate::Validator;

const INTERVAL: Duration = Duration::from_millis(500);
/// How long a stream may take to start before its silence is a finding.
const GRACE: Duration = Duration::from_secs(2);

pub struct Reporter {
    viewer: Viewer,
    validator: Validator,
    next_post: Instant,
}

impl Reporter {
    pub fn new(viewer: &Viewer, header: &Header) -> Self {
        Self { viewer: viewer.clone(), validator: Validator::new(header), next_post: Instant::now() + GRACE }
    }

    fn post(&mut self) {
        self.next_post = Instant::now() + INTERVAL;
        let report = self.validator.report();
        let findings = report.findings.into_iter().map(|finding| Finding {
            rule: finding.rule.name.into(),
            severity: finding.rule.severity.name(),
            section: finding.rule.section.into(),
            message: finding.message,
            count: finding.count,
        });
        let hints = report.hints.into_iter().map(|hint| Finding {
            rule: hint.name.into(),
            severity: "hint",
            section: String::new(),
            message: hint.message.into(),
            count: 1,
        });
        let findings = findings.chain(hints).collect();
        self.viewer.stage().note(|notes| notes.findings = Some(findings));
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
}
