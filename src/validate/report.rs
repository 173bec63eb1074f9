//! The outcome of a validation so far.

use super::checklist::{ITEMS, Item, Status};
use super::finding::{Evidence, Finding, Rule, Severity};
use super::hints::Hint;

#[derive(Debug, Clone)]
pub struct Report {
    /// Errors first.
    pub findings: Vec<Finding>,
    pub hints: Vec<Hint>,
    pub objects: usize,
    pub samples: u64,
    pub measured_rate_hz: Option<f64>,
    /// What the input did not offer, and a sentence on it. One sentence may cover several.
    pub(super) lacking: Vec<(Evidence, &'static str)>,
    pub(super) script_accepts_header: bool,
}

impl Finding {
    /// Warnings fail only a `strict` validation.
    pub fn fails(&self, strict: bool) -> bool {
        strict || self.rule.severity == Severity::Error
    }
}

impl Report {
    pub fn is_ok(&self, strict: bool) -> bool {
        !self.findings.iter().any(|finding| finding.fails(strict))
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.rule.severity == severity).count()
    }

    /// What was not judged, and why.
    pub fn not_judged(&self) -> Vec<&'static str> {
        let mut sentences: Vec<_> = self.lacking.iter().map(|&(_, sentence)| sentence).collect();
        sentences.dedup();
        sentences
    }

    /// Why a rule was not judged, if it was not.
    pub fn excuse(&self, rule: &Rule) -> Option<&'static str> {
        self.lacks(rule.evidence)
    }

    fn lacks(&self, evidence: Evidence) -> Option<&'static str> {
        self.lacking.iter().find(|(lacking, _)| *lacking == evidence).map(|&(_, sentence)| sentence)
    }

    /// The items of section 13, in its order.
    pub fn checklist(&self, strict: bool) -> [(&'static str, Status); 10] {
        ITEMS.map(|(item, evidence, title)| {
            let is_broken =
                self.findings.iter().any(|finding| finding.fails(strict) && finding.rule.items.contains(&item));
            let status = if is_broken || (item == Item::Script && !self.script_accepts_header) {
                Status::Failed
            } else if self.lacks(evidence).is_some() {
                Status::NotJudged
            } else {
                Status::Passed
            };
            (title, status)
        })
    }
}
