//! The forms of the report, and inputs that cannot be judged.

use std::fs::File;

use serde_json::json;

use crate::support::Folder;
use crate::{case, case_text, report};

#[test]
fn the_text_report_ends_with_the_checklist() {
    let text = Folder::new().exits(1, &["validate", &case("samples-zero-scale.xdf")]).stdout;
    assert!(text.contains("error[scale-not-positive] section 5") && text.contains("\n  fix: "), "{text}");
    let statuses: Vec<_> =
        text.split_once("Checklist").unwrap().1.lines().skip(1).map(|line| line[..12].trim()).collect();
    assert_eq!(statuses, [["passed"; 7].as_slice(), &["failed", "not judged", "passed"]].concat());
}

#[test]
fn a_saved_header_leaves_the_samples_not_judged() {
    let report = report(&Folder::new(), &[&case("valid.xml")]);
    let unjudged: Vec<_> = (0..10).filter(|&item| report["checklist"][item]["status"] == "not_judged").collect();
    assert_eq!(unjudged, [1, 7, 8, 9]);
}

#[test]
fn a_missing_footer_is_a_remark_and_no_finding() {
    let report = report(&Folder::new(), &["--strict", "--duration", "1", &case("samples-valid.xdf")]);
    assert!(report["remarks"][0].as_str().unwrap().contains("footer"));
    assert_eq!((&report["ok"], &report["samples"]), (&json!(true), &json!(60)));
}

#[test]
fn junit_fails_a_warning_only_when_strict() {
    let (folder, path) = (Folder::new(), case("name-with-space.xml"));
    let lenient = folder.ok(&["validate", "--format", "junit", &path]);
    assert!(lenient.contains("failures=\"0\"") && lenient.contains("\"object-name-style\"><system-out>warning"));
    let strict = folder.exits(1, &["validate", "--format", "junit", "--strict", &path]).stdout;
    assert!(strict.contains("failures=\"1\"") && strict.contains("\"object-name-style\"><failure"));
}

#[test]
fn a_streams_text_stays_text() {
    let folder = Folder::new();
    folder.write("odd.xml", case_text("valid.xml").replace("Civil_01", "&lt;b&gt;]]&gt;\u{1b}[2J\u{ffff}"));
    for format in ["text", "json", "junit"] {
        let output = folder.ok(&["validate", "odd.xml", "--format", format]);
        assert!(output.contains("[2J") && !output.contains('\u{1b}'), "{output}");
        assert!(format != "junit" || !(output.contains("<b>") || output.contains('\u{ffff}')));
    }
}

#[test]
fn standard_input_is_read_by_its_content() {
    for (name, code) in [("valid.xml", 0), ("samples-nan.xdf", 1)] {
        let output = Folder::new().command(&["validate", "-"]).stdin(File::open(case(name)).unwrap()).output().unwrap();
        assert_eq!(output.status.code(), Some(code));
    }
}

#[test]
fn what_cannot_be_judged_is_refused_with_its_cause() {
    let (folder, valid) = (Folder::new(), case_text("valid.xml"));
    let cases = [
        (&valid[..900], "not well formed"),
        ("", "no element"),
        ("<html></html>", "not <info> or <desc>"),
        (&valid.repeat(2), "another element follows"),
        (&format!("<desc><objects>{}</objects></desc>", "<object/>".repeat(10_001)), "limit of 10000"),
    ];
    for (content, cause) in cases {
        folder.write("bad.xml", content);
        folder.refuses(&["validate", "bad.xml"], &["bad.xml", cause]);
    }
    folder.refuses(&["validate", "absent.xml"], &["absent.xml"]);
    folder.refuses(&["validate", &case("valid.xml"), "--calibration"], &["no samples"]);
    folder.refuses(&["validate", &case("valid.xml"), "--name", "Peer"], &["--name"]);
}
