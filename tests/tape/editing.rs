//! Renaming, moving, correcting, merging and spoiling recordings.

use posetape::tape::Reader;
use posetape::{Source, Transform};

use crate::support::Folder;
use crate::{Frame, drift, frames_of, header, written};

fn with_drift() -> Folder {
    let folder = Folder::new();
    folder.write("run.ptape", written(&header(2), &drift(240), 50));
    folder
}

fn frames(folder: &Folder, name: &str) -> Vec<Frame> {
    frames_of(&mut Reader::open(folder.path(name)).unwrap())
}

fn values((_, bits): &Frame) -> &[f32] {
    bytemuck::cast_slice(bits)
}

fn digest(folder: &Folder, name: &str) -> serde_json::Value {
    folder.json(&["info", name, "--json"])["digest"].clone()
}

#[test]
fn objects_are_renamed_and_the_origin_moves_in_recordings_and_tables_alike() {
    let folder = with_drift();
    folder.ok(&["convert", "run.ptape", "late.csv", "--start", "1"]);
    folder.ok(&["convert", "run.ptape", "late.ptape", "--start", "1"]);
    for input in ["late.csv", "late.ptape"] {
        folder.ok(&["convert", input, "a.ptape", "--force", "--rename", "Civil_1=Head", "--origin", "Civil_0"]);
        assert_eq!(Reader::open(folder.path("a.ptape")).unwrap().header().objects[1].name, "Head");
        assert_eq!(values(&frames(&folder, "a.ptape")[0])[..3], [0.0; 3]);
        folder.ok(&["convert", input, "a.ptape", "--force", "--origin", "-1,0.5,0"]);
        assert_eq!(values(&frames(&folder, "a.ptape")[0])[10..13], [-19.0, 0.0, 400.0]);
        folder.refuses(&["convert", input, "b.ptape", "--rename", "Foot=Head"], &["Foot", "Civil_0"]);
        folder.refuses(&["convert", input, "b.ptape", "--rename", "Civil_0=Civil_1"], &["Civil_1"]);
    }
}

#[test]
fn from_describes_a_recordings_numbers_on_every_command() {
    let folder = Folder::new();
    let sent = Transform { position: [100.0, 200.0, 300.0], rotation: [1.0, 0.0, 0.0, 0.0], ..Transform::IDENTITY };
    folder.write("wrong.ptape", written(&header(1), &[(0, sent.channels().map(f32::to_bits).into())], 1));
    folder.ok(&["convert", "wrong.ptape", "a.ptape", "--from", "unreal", "--quaternion-order", "wxyz"]);
    assert_eq!(values(&frames(&folder, "a.ptape")[0])[..7], [2.0, 3.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
    folder.ok(&["convert", "wrong.ptape", "b.ptape", "--from", "stream", "--unit", "mm"]);
    assert_eq!(values(&frames(&folder, "b.ptape")[0])[..3], [0.1, 0.2, 0.3]);
    folder.refuses(&["info", "wrong.ptape", "--unit", "cm"], &["--to-unit cm", "--from stream --unit cm"]);
    let described = folder.json(&["info", "wrong.ptape", "--json", "--from", "unreal", "--quaternion-order", "wxyz"]);
    assert_eq!(described["digest"], folder.json(&["info", "a.ptape", "--json"])["digest"]);
    // Beside a table, the frame is the table's.
    folder.ok(&["convert", "a.ptape", "a.csv", "--to", "unreal"]);
    folder.ok(&["diff", "a.ptape", "a.csv", "--from", "unreal"]);
}

#[test]
fn halves_in_time_or_in_objects_merge_into_the_whole() {
    let folder = with_drift();
    for (first, second) in [(["--end", "1.5"], ["--start", "1.5"]), (["--only", "Civil_0"], ["--only", "Civil_1"])] {
        folder.ok(&[&["convert", "run.ptape", "a.ptape", "--force"], &first[..]].concat());
        folder.ok(&[&["convert", "run.ptape", "b.xdf", "--force"], &second[..]].concat());
        folder.ok(&["convert", "a.ptape", "b.xdf", "whole.ptape", "--force"]);
        assert_eq!(digest(&folder, "whole.ptape"), digest(&folder, "run.ptape"));
    }
    folder.ok(&["convert", "run.ptape", "moved.ptape", "--origin", "1,0,0"]);
    folder.refuses(&["convert", "run.ptape", "moved.ptape", "both.ptape"], &["different samples", "at 0 s"]);
}

#[test]
fn many_files_go_into_a_folder_past_a_bad_one() {
    let folder = with_drift();
    folder.write("bad.ptape", "");
    folder.refuses(&["convert", "bad.ptape", "run.ptape", "--out-dir", "out", "--format", "xdf"], &["1 of 2", "bad"]);
    assert_eq!(digest(&folder, "out/run.xdf"), digest(&folder, "run.ptape"));
    folder.refuses(&["convert", "run.ptape", "out/run.xdf", "--out-dir", "o", "--format", "csv"], &["both become"]);
}

#[test]
fn an_aimed_fault_strikes_its_object_in_its_stretch_and_is_logged() {
    let folder = with_drift();
    let faults = "nan:Civil_1@2..2.5,freeze:Civil_0@1..1.1,noise:Civil_0@3..";
    folder.ok(&["convert", "run.ptape", "a.ptape", "--fault", faults, "--fault-log", "log.jsonl"]);
    let (clean, struck) = (drift(240), frames(&folder, "a.ptape"));
    for (index, (was, is)) in clean.iter().zip(&struck).enumerate() {
        assert_eq!(values(is)[10..].iter().any(|value| value.is_nan()), (120..150).contains(&index), "{index}");
        match index {
            60..66 => assert_eq!(is.1[..10], struck[60].1[..10]),
            180.. => assert!(is.1[..10] != was.1[..10] && (values(is)[1] - 0.5).abs() < 0.1),
            _ => assert_eq!(is.1[..10], was.1[..10], "{index}"),
        }
    }
    let log = String::from_utf8(folder.read("log.jsonl")).unwrap();
    assert_eq!(log.lines().count(), 30 + 6 + 60);
    assert!(log.contains(r#"{"frame":120,"time":2.0,"fault":"nan","stream":"Test","objects":["Civil_1"]}"#), "{log}");
    assert!(folder.exits(0, &["convert", "run.ptape", "-", "--fault", "nan@4..5"]).stderr.contains("strikes nothing"));
    folder.refuses(&["convert", "run.ptape", "b.ptape", "--fault", "nan:Foot"], &["Foot"]);
    folder.refuses(&["convert", "run.ptape", "b.ptape", "--fault", "restart"], &["a file cannot hold"]);
}

#[test]
fn a_simulation_with_faults_prints_the_digest_of_what_it_writes() {
    let (folder, run) = (Folder::new(), ["simulate", "--duration", "1", "--fault", "noise"]);
    let printed = folder.ok(&[&run[..], &["-o", "a.ptape"]].concat());
    assert_eq!(digest(&folder, "a.ptape"), printed.trim());
    assert_eq!(folder.ok(&run), printed);
    assert_ne!(folder.ok(&run[..3]), printed);
    assert!(folder.ok(&["verify", "a.ptape"]).contains("it was not simulated"));
}
