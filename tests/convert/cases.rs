//! Logs and tables in the shapes that engines give them, against their expected values.

use std::fs;

use crate::support::{Folder, project};
use crate::table::Table;

fn case(name: &str) -> String {
    project(&format!("tests/convert/cases/{name}"))
}

#[test]
fn every_case_gives_its_expected_stream_and_validates() {
    let folder = Folder::new();
    let index: serde_json::Map<_, _> = serde_json::from_slice(&fs::read(case("index.json")).unwrap()).unwrap();
    assert_eq!(index.len(), 15);
    for (name, entry) in index {
        let options: Vec<&str> =
            entry["options"].as_array().unwrap().iter().map(|option| option.as_str().unwrap()).collect();
        folder.ok(&[&["convert", &case(&name), "run.ptape", "--force"], &options[..]].concat());
        let mut expected = Table::parse(&fs::read_to_string(case(entry["expected"].as_str().unwrap())).unwrap());
        if name == "unnamed-with-nan.log" {
            expected.rows[7][1..].fill(f64::NAN);
        }
        let found = Table::of(&folder, &case(&name), &options);
        found.assert_values(&expected, &name);
        assert!(entry["names_are_given"] == false || found.titles == expected.titles, "{name}: {:?}", found.titles);
        let rate_hz = (expected.rows.len() as f64 - 1.0) / (expected.rows.last().unwrap()[0] - expected.rows[0][0]);
        assert_eq!(folder.json(&["info", "run.ptape", "--json"])["rate"], rate_hz.round(), "{name}");
        folder.ok(&["validate", "run.ptape"]);
    }
}

#[test]
fn a_metre_forward_is_plus_z_and_a_right_turn_is_about_plus_y() {
    let printed = Folder::new().ok(&["convert", "--from", "unreal", "--pose", "X=100 Y=0 Z=0 P=0 Y=90 R=0"]);
    assert!(printed.contains("position  0, 0, 1\nrotation  0, 0.7071068, 0, 0.7071068\n"), "{printed}");
}

#[test]
fn a_pose_converts_between_any_two_frames() {
    let folder = Folder::new();
    // A metre to the left, turned to the left.
    let printed = folder.ok(&["convert", "--from", "ros", "--to", "unreal", "--pose", "0 1 0 0 0 0.6 0.8"]);
    assert!(printed.contains("position  0, -100, 0\nrotation  0, 0, -0.6, 0.8\n"), "{printed}");
    folder.refuses(&["convert", "--pose", "(1, 2, 3)"], &["--from"]);
    folder.refuses(&["convert", "--pose", "X=1 Y=2"], &["incomplete"]);
}

#[test]
fn a_dry_run_prints_the_summary_and_writes_nothing() {
    let folder = Folder::new();
    let summary = folder.ok(&["convert", &case("unnamed-with-nan.log"), "run.ptape", "--dry-run"]);
    for words in [
        "Unreal log",
        "unreal (cm)",
        "object (Neutral)",
        "60 Hz",
        "0.500 s, 30 frames",
        "missing   object in 1 frame",
        "1 line with an incomplete vector",
        "log:3: ",
    ] {
        assert!(summary.contains(words), "no {words:?} in\n{summary}");
    }
    assert!(!folder.path("run.ptape").exists());
}

#[test]
fn other_commands_read_a_log_and_warn_of_lines_that_may_have_held_a_pose() {
    let ran = Folder::new().exits(0, &["info", &case("unnamed-with-nan.log"), "--json"]);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap()["frames"], 30);
    assert!(!ran.stderr.contains("skipped"), "{}", ran.stderr);
    let ran = Folder::new().exits(0, &["info", &case("faults/cut-last-line.log")]);
    assert!(ran.stderr.contains("may be cut") && !ran.stderr.contains("no pose"), "{}", ran.stderr);
}

#[test]
fn a_log_in_utf16_reads_the_same() {
    let folder = Folder::new();
    let log = fs::read_to_string(case("print-string.log")).unwrap();
    folder.write("wide.log", log.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(Table::of(&folder, "wide.log", &[]), Table::of(&folder, &case("print-string.log"), &[]));
}

#[test]
fn a_mirrored_scale_is_refused_by_line_unless_it_is_fixed_or_left_out() {
    let folder = Folder::new();
    folder.write(
        "Game.log",
        "[0001.00][ 1]LogTemp: A_1 0,0,0|0,0,0|1,1,1\n[0001.00][ 1]LogTemp: B_1 0,0,0|0,0,0|-2,1,1\n",
    );
    folder.refuses(&["convert", "Game.log", "run.ptape"], &["Game.log:2", "mirrored", "--fix-scale"]);
    assert!(!folder.path("run.ptape").exists());
    assert_eq!(Table::of(&folder, "Game.log", &["--fix-scale"]).column("B_1_ScaleZ"), [2.0]);
    assert_eq!(Table::of(&folder, "Game.log", &["--exclude", "b*"]).objects(), ["A_1"]);
}

#[test]
fn what_holds_no_poses_is_refused_with_the_reason() {
    let folder = Folder::new();
    for (content, words) in [
        (&b""[..], "empty"),
        (b"PK\x03\x04", "spreadsheet"),
        (b"\x01\x02\x00\x00\x05", "no known format"),
        (b"[\n{\"x\": 1}\n]", "JSON Lines"),
        (b"LogInit: Display: Ready\n", "--pattern"),
    ] {
        folder.write("input", content);
        folder.refuses(&["convert", "input", "run.ptape"], &["input: ", words]);
    }
    folder.refuses(&["convert", "absent.log", "run.ptape"], &["absent.log", "does not exist"]);
}

#[test]
fn more_objects_than_the_limit_are_refused() {
    let folder = Folder::new();
    folder.write("Game.log", (0..=10_000).map(|index| format!("LogTemp: A_{index} X=0 Y=0 Z=0\n")).collect::<String>());
    folder.refuses(&["convert", "Game.log", "run.ptape"], &["Game.log:10001", "limit of 10000"]);
}

#[test]
fn the_fuzzers_seeds_are_read_without_loss() {
    let seeds: Vec<_> =
        fs::read_dir(project("tests/convert/seeds")).unwrap().map(|seed| seed.unwrap().path()).collect();
    assert!(!seeds.is_empty());
    for seed in seeds {
        let options = ["convert", seed.to_str().unwrap(), "--from", "unity", "--rate", "50", "--dry-run"];
        let ran = Folder::new().exits(0, &options);
        assert!(!ran.stderr.contains("skipped"), "{ran:?}");
    }
}
