//! Judges a stream against the specification. Each family of rules has one file, which declares
//! its rules and checks them; docs/rules.md is generated from those declarations.

pub mod cadence;
mod calibration;
mod channels;
mod checklist;
mod finding;
mod globals;
mod hints;
mod identity;
mod layout;
mod live;
mod manoeuvre;
mod objects;
mod order;
#[cfg(test)]
mod reference;
mod report;
pub mod saved;
#[cfg(test)]
mod tests;
mod timing;
mod validator;
mod values;
mod wording;

pub use checklist::Status;
pub use finding::{Finding, Rule, Severity};
pub use live::FIRST_SAMPLE_S;
pub use report::Report;
pub use validator::Validator;

/// Every rule, by family.
pub const FAMILIES: [(&str, &[&Rule]); 10] = [
    ("Stream identity", identity::RULES),
    ("Global fields", globals::RULES),
    ("Objects", objects::RULES),
    ("Channel fields", channels::RULES),
    ("Channel order", order::RULES),
    ("Text", wording::RULES),
    ("Values", values::RULES),
    ("Timing", timing::RULES),
    ("Live streams", live::RULES),
    ("Calibration", calibration::RULES),
];
