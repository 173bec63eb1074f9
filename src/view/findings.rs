//! Passes what a source and the validator have to say on to the page.

use std::time::{Duration, Instant};

use crate::model::{Event, Header, Source};
use crate::validate::Validator;
use crate::view::{Finding, Stage};

const INTERVAL: Duration = Duration::from_millis(500);
/// A stream that comes and goes for days warns without end.
const KEPT_WARNINGS: usize = 20;

pub struct Reporter<'a> {
    stage: &'a Stage,
    warn: &'a dyn Fn(&str),
    validator: Validator,
    posted: Option<Instant>,
}

impl<'a> Reporter<'a> {
    /// Warnings also go to `warn`.
    pub fn new(stage: &'a Stage, header: &Header, warn: &'a dyn Fn(&str)) -> Self {
        Self { stage, warn, validator: Validator::new(header), posted: None }
    }

    pub fn add(&mut self, event: Event<'_>) {
        self.validator.add(event);
    }

    pub fn is_due(&self) -> bool {
        self.posted.is_none_or(|posted| posted.elapsed() >= INTERVAL)
    }

    pub fn post(&mut self, source: &mut dyn Source) {
        self.posted = Some(Instant::now());
        source.take_warnings().into_iter().for_each(|warning| self.warn(warning));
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
        self.stage.note(|notes| notes.findings = Some(findings));
    }

    pub fn warn(&self, warning: String) {
        (self.warn)(&warning);
        self.stage.note(|notes| {
            notes.warnings.push(warning);
            notes.warnings.drain(..notes.warnings.len().saturating_sub(KEPT_WARNINGS));
        });
    }
}
