//! `posetape validate` on files.

mod conformance;
mod reports;
mod simulated;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::{Folder, project};

fn case(name: &str) -> String {
    project(&format!("tests/validate/cases/{name}"))
}

fn case_text(name: &str) -> String {
    std::fs::read_to_string(case(name)).unwrap()
}

/// The JSON report, whose `ok` must agree with the exit status.
#[track_caller]
fn report(folder: &Folder, args: &[&str]) -> Value {
    let ran = folder.run(&[&["validate", "--format", "json"], args].concat());
    let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{args:?}: {}", ran.stderr));
    assert_eq!(ran.code, i32::from(report["ok"] != true));
    report
}
