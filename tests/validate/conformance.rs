//! Every case gets its verdict, in every form that it can be saved in.

use serde_json::{Map, Value, json};

use crate::support::Folder;
use crate::{case, case_text, report};

fn cases() -> Map<String, Value> {
    serde_json::from_str(&case_text("expected.json")).unwrap()
}

#[test]
fn each_case_is_one_finding_of_its_severity_and_section() {
    let folder = Folder::new();
    for (name, expected) in cases() {
        let report = report(&folder, &[&case(&name)]);
        let findings = report["findings"].as_array().unwrap();
        let seen: Vec<_> = findings.iter().map(|finding| json!([finding["severity"], finding["section"]])).collect();
        let due = match expected["verdict"].as_str().unwrap() {
            "pass" => vec![],
            "warn" => vec![json!(["warning", expected["section"]])],
            _ => vec![json!(["error", expected["section"]])],
        };
        assert_eq!(seen, due, "{name}: {findings:#?}");
        assert_eq!(report["ok"], expected["verdict"] != "fail", "{name}");
        assert_eq!(report["hints"], json!([]), "{name}");
        folder.exits((expected["verdict"] != "pass").into(), &["validate", "--strict", &case(&name)]);
    }
}

#[test]
fn a_bare_desc_in_utf16_has_the_findings_of_its_desc() {
    let folder = Folder::new();
    for (index, (name, expected)) in cases().into_iter().filter(|(name, _)| name.ends_with(".xml")).enumerate() {
        let text = case_text(&name);
        let desc = &text[text.find("<desc").unwrap()..text.rfind("</info>").unwrap()];
        let (mark, bytes): (_, fn(u16) -> [u8; 2]) =
            [("\u{feff}", u16::to_le_bytes as _), ("\u{feff}", u16::to_be_bytes as _), ("", u16::to_le_bytes as _)]
                [index % 3];
        folder.write("desc.txt", format!("{mark}\r\n{desc}").encode_utf16().flat_map(bytes).collect::<Vec<_>>());
        let whole =
            if expected["section"] == "4" { json!([]) } else { report(&folder, &[&case(&name)])["findings"].take() };
        assert_eq!(report(&folder, &["desc.txt"])["findings"], whole, "{name}");
    }
}

#[test]
fn a_recording_keeps_its_findings_and_its_digest_from_xdf_to_ptape_and_back() {
    for name in cases().keys().filter(|name| name.ends_with(".xdf")) {
        let (folder, original) = (Folder::new(), case(name));
        for (from, to) in [(&*original, "a.ptape"), ("a.ptape", "b.xdf"), ("b.xdf", "c.ptape")] {
            folder.ok(&["convert", from, to]);
            assert_eq!(report(&folder, &[to])["findings"], report(&folder, &[&original])["findings"], "{name}");
        }
        assert!(folder.read("a.ptape") == folder.read("c.ptape"), "{name}");
    }
}

#[test]
fn a_table_is_judged_as_it_is_and_not_as_mended() {
    let folder = Folder::new();
    for name in ["samples-nan.xdf", "samples-euler-in-quaternion.xdf", "samples-time-steps-back.xdf"] {
        folder.ok(&["convert", &case(name), "table.csv", "--force"]);
        assert_eq!(report(&folder, &["table.csv"])["findings"], report(&folder, &[&case(name)])["findings"], "{name}");
    }
}
