//! What a file leaves open. Reading goes on by the likeliest answer, so that one refusal names it all.

use crate::model::{Error, ErrorKind};

/// The options that may be given several times.
const LISTS: [&str; 2] = ["columns", "exclude"];
/// Lines of JSON may each have keys of their own.
const MOST_DOUBTS: usize = 20;

/// Each has the option that settles it as its remedy.
#[derive(Default)]
pub struct Doubts(Vec<Error>);

impl Doubts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Keeps the first doubt about each option.
    pub fn add(&mut self, doubt: Error) {
        let is_settled = |(option, value): &(&str, String)| {
            let mut remedies = self.0.iter().flat_map(Error::remedy);
            remedies.any(|(own, own_value)| own == option && (own_value == value || !LISTS.contains(option)))
        };
        if self.0.len() < MOST_DOUBTS && (doubt.remedy().is_empty() || !doubt.remedy().iter().all(is_settled)) {
            self.0.push(doubt);
        }
    }

    /// The refusal for them all, if there are any.
    pub fn take(&mut self) -> Option<Error> {
        let mut doubts = std::mem::take(&mut self.0);
        if doubts.len() < 2 {
            return doubts.pop();
        }
        let list: String =
            doubts.iter().map(|doubt| format!("\n  - {}", doubt.to_string().replace('\n', "\n  "))).collect();
        let mut refusal = Error::new(format!("{} things are open:{list}", doubts.len()));
        // A command is offered only if it would work.
        if doubts.iter().all(|doubt| !doubt.remedy().is_empty()) {
            refusal = refusal.with_help("these are the likeliest values; check each one");
            let mut remedies: Vec<(&str, String)> = Vec::new();
            for (option, value) in doubts.iter().flat_map(Error::remedy) {
                // Python takes each keyword once.
                match remedies.iter_mut().find(|(own, _)| own == option) {
                    Some((_, list)) => list.extend([",", value]),
                    None => remedies.push((option, value.clone())),
                }
            }
            for (option, value) in remedies {
                refusal = refusal.with_remedy(option, value);
            }
        }
        Some(refusal)
    }

    /// Adds them to an error that has ended the reading.
    pub fn with(&mut self, error: Error) -> Error {
        if error.kind() != ErrorKind::InvalidInput {
            return error;
        }
        self.add(error.clone());
        self.take().unwrap_or(error)
    }
}
