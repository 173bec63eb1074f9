//! What is written, and what reads back.

use std::fs::File;

use posetape::{Event, Header, Object, Sink, tape};

use crate::support::{Folder, project};
use crate::table::Table;

const AWKWARD: [f32; 10] = [-0.0, 7.038_531e-26, 3.4e38, 0.0, 0.6001, -0.0, 0.8, 1e-45, 0.1, 16_777_216.0];

fn write_tape(folder: &Folder, names: &[&str], samples: &[(f64, [f32; 10])]) {
    let header =
        Header::transforms("Test", 0.0, names.iter().map(|&name| Object::new(name, "Neutral")).collect()).unwrap();
    let mut writer = tape::Writer::new(File::create(folder.path("run.ptape")).unwrap(), &header).unwrap();
    for (time_s, values) in samples {
        writer.write(Event::sample(*time_s, &values.repeat(names.len()))).unwrap();
    }
    writer.finish().unwrap();
}

fn digest(folder: &Folder, file: &str) -> serde_json::Value {
    folder.json(&["info", file, "--json"])["digest"].clone()
}

#[test]
fn xdf_and_csv_give_back_the_same_bits_names_and_times() {
    let folder = Folder::new();
    let names = ["=1+1", "'@x", "a,\"b\";c", "#é (1)", "pos_x"];
    write_tape(
        &folder,
        &names,
        &[(-1.0 / 3.0, AWKWARD), (1e9 + 0.1, AWKWARD), (1e9 + 0.1, AWKWARD.map(|value| value.abs()))],
    );
    for file in ["run.xdf", "run.csv"] {
        folder.ok(&["convert", "run.ptape", file]);
        assert_eq!(digest(&folder, file), digest(&folder, "run.ptape"), "{file}");
    }
    assert!(folder.read("run.csv").starts_with(b"time,'=1+1_PosX,"));
}

#[test]
fn invalid_values_come_back_from_csv_only_when_asked_for() {
    let folder = Folder::new();
    write_tape(&folder, &["A"], &[(1.0, AWKWARD), (2.0, [f32::NAN; 10]), (0.5, [0.0; 10])]);
    folder.ok(&["convert", "run.ptape", "run.csv"]);
    folder.refuses(&["convert", "run.csv", "back.ptape"], &["time goes back"]);
    folder.ok(&["convert", "run.csv", "back.ptape", "--keep-invalid"]);
    assert_eq!(digest(&folder, "back.ptape"), digest(&folder, "run.ptape"));
}

#[test]
fn every_frame_is_written_and_read_back_but_never_taken_for_the_streams() {
    let (folder, log) = (Folder::new(), project("tests/convert/cases/print-string.log"));
    let original = Table::of(&folder, &log, &[]);
    for frame in ["unreal", "ros", "ned", "gltf", "blender"] {
        for file in ["other.csv", "other.jsonl"] {
            folder.ok(&["convert", &log, file, "--to", frame, "--to-unit", "mm", "--force"]);
            Table::of(&folder, file, &["--from", frame]).assert_values(&original, frame);
        }
        folder.refuses(&["convert", "other.csv", "-"], &[&format!("--from {frame}")]);
        folder.refuses(&["convert", "other.csv", "-", "--from", "stream"], &["the headers say"]);
    }
    // As the log's first line has it.
    assert_eq!(Table::of(&folder, &log, &["--to", "unreal"]).column("BP_Guard_C_0_PosX_unreal_cm")[0], 246.531);
}

#[test]
fn unit_never_describes_the_output() {
    let folder = Folder::new();
    write_tape(&folder, &["A"], &[(0.0, [1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0])]);
    folder.ok(&["convert", "run.ptape", "run.csv"]);
    for input in ["run.ptape", "run.csv"] {
        folder.refuses(&["convert", input, "-", "--to", "unreal", "--unit", "mm"], &["--to-unit mm"]);
        assert_eq!(
            Table::of(&folder, input, &["--to", "unreal", "--to-unit", "mm"]).column("A_PosX_unreal_mm"),
            [3000.0]
        );
    }
}

#[test]
fn any_format_goes_through_standard_input_and_output() {
    let folder = Folder::new();
    folder.ok(&["convert", &project("tests/convert/cases/print-string.log"), "run.ptape"]);
    for format in ["ptape", "xdf", "csv", "jsonl"] {
        let mut writer = folder.command(&["convert", "run.ptape", "-", "--format", format]);
        let mut writer =
            writer.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::null()).spawn().unwrap();
        let reader = folder
            .command(&["convert", "-", "back.ptape", "--force"])
            .stdin(writer.stdout.take().unwrap())
            .output()
            .unwrap();
        assert!(writer.wait().unwrap().success() && reader.status.success(), "{format}: {reader:?}");
        assert_eq!(digest(&folder, "back.ptape"), digest(&folder, "run.ptape"), "{format}");
    }
}

#[test]
fn json_lines_carry_a_robots_messages_between_the_frames() {
    let folder = Folder::new();
    folder.ok(&["simulate", "eurobot", "--duration", "0.2", "-o", "run.ptape"]);
    for options in [&[][..], &["--rate", "25"]] {
        let text = folder.ok(&[&["convert", "run.ptape", "-", "--format", "jsonl"], options].concat());
        let lines: Vec<serde_json::Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let odometry = lines.iter().find(|line| line["packet"] == "odometry").unwrap();
        assert!(odometry["kind"] == "reading" && odometry["variables"]["theta"].is_number(), "{odometry}");
        assert!(lines.iter().any(|line| line["objects"][0]["rotation"][3].is_number()));
    }
}

#[test]
fn frames_that_are_left_out_for_their_times_are_counted() {
    let folder = Folder::new();
    write_tape(&folder, &["A"], &[0.0, 1.0, 1.0, 0.5, 0.75, f64::NAN, 2.0].map(|time_s| (time_s, AWKWARD)));
    for (file, words) in [("run.glb", "leaves out 4 frames"), ("run.mcap", "leaves out 1 frame")] {
        let ran = folder.exits(0, &["convert", "run.ptape", file]);
        assert!(ran.stderr.contains(words), "{ran:?}");
    }
}

#[test]
fn an_output_is_replaced_only_by_force_and_needs_a_known_format() {
    let folder = Folder::new();
    write_tape(&folder, &["A", "B"], &[(0.0, AWKWARD)]);
    folder.write("old.tum", "old");
    folder.refuses(&["convert", "run.ptape", "old.tum"], &["--force"]);
    folder.refuses(&["convert", "run.ptape", "old.tum", "--force"], &["one object", "--only A"]);
    assert_eq!(folder.read("old.tum"), b"old");
    folder.refuses(&["convert", "run.ptape", "run.fbx"], &["run.fbx", "--format"]);
    folder.refuses(&["convert", "run.ptape"], &["no output"]);
}
