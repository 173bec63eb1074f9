//! Whatever the simulator writes conforms, and draws no hint.

use serde_json::json;

use crate::report;
use crate::support::{Folder, project};

#[test]
fn every_built_in_scenario_passes_strictly_without_a_hint() {
    let (folder, mut checked) = (Folder::new(), 0);
    for entry in std::fs::read_dir(project("scenarios")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let Some(name) = file.strip_suffix(".json").filter(|name| !name.contains("schema")) else { continue };
        for (seed, rate, duration) in [("1", "59.94", "4"), ("2", "1000", "0.3")] {
            let run = ["--seed", seed, "--rate", rate, "--duration", duration];
            folder.ok(&[&["simulate", name, "-o", "run.ptape", "--force"], &run[..]].concat());
            let report = report(&folder, &["run.ptape", "--strict"]);
            assert_eq!((&report["findings"], &report["hints"]), (&json!([]), &json!([])), "{name} {run:?}");
        }
        checked += 1;
    }
    assert!(checked >= 4);
}

#[test]
fn only_the_calibration_scenario_passes_the_calibration() {
    let folder = Folder::new();
    for (scenario, status) in [("calibration", "passed"), ("wander", "failed")] {
        folder.ok(&["simulate", scenario, "--duration", "25", "-o", "run.ptape", "--force"]);
        assert_eq!(report(&folder, &["run.ptape", "--calibration"])["checklist"][8]["status"], status);
    }
}
