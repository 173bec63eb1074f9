//! Writing Motion-BIDS. tests/interop/test_bids.py has the validator.

use posetape::formats::{self, WriteOptions};
use posetape::{Event, Header, Object, Sink, Transform};

use crate::stream::Stream;
use crate::support::{Folder, project};

const STEM: &str = "study/sub-01/motion/sub-01_task-walk_tracksys-TransformSim";

fn export<'a>(input: &'a str, options: &[&'a str]) -> Vec<&'a str> {
    [&["convert", input, "study", "--format", "bids", "--subject", "01", "--task", "walk"], options].concat()
}

fn text(folder: &Folder, ending: &str) -> String {
    String::from_utf8(folder.read(&format!("{STEM}_{ending}"))).unwrap()
}

#[test]
fn our_reader_gives_back_the_poses_from_every_frame() {
    let (folder, take) = (Folder::new(), project("tests/formats/cases/motive.csv"));
    let axes =
        [("stream", "RSA"), ("unreal", "ARS"), ("ros", "ALS"), ("ned", "ARI"), ("gltf", "RSP"), ("opencv", "RIA")];
    for (frame, letters) in axes {
        folder.ok(&export(&take, &["--to", frame, "--force"]));
        assert!(text(&folder, "channels.json").contains(letters), "{frame}");
        Stream::of(&folder, &format!("{STEM}_motion.tsv"), &[]).assert_like(&Stream::of(&folder, &take, &[]));
    }
}

#[test]
fn markers_are_events_that_stay_text_and_in_one_row() {
    let folder = Folder::new();
    let markers = ["=1+1", "-1", "a\\tb\\nc", "\\\"q\\\" é"]
        .map(|text| format!(r#"{{"type": "at", "time_s": 0.5, "marker": "{text}"}}"#));
    folder.write(
        "s.json",
        format!(r#"{{"duration_s": 1, "objects": [{{"name": "A"}}], "events": [{}]}}"#, markers.join(",")),
    );
    folder.ok(&["simulate", "s.json", "-o", "run.ptape"]);
    let said = folder.exits(0, &export("run.ptape", &["--start", "0.25"])).stderr;
    let rows = ["'=1+1", "-1", "a b c", r#""""q"" é""#].map(|cell| format!("0.25\t0\t{cell}\n"));
    assert_eq!(text(&folder, "events.tsv"), format!("onset\tduration\ttrial_type\n{}", rows.concat()));
    assert!(said.contains("become spaces in 1 marker"), "{said}");
}

#[test]
fn nothing_is_made_up_replaced_or_left_behind() {
    let (folder, session) = (Folder::new(), project("golden/format/2-session.ptape"));
    folder.refuses(&["convert", &session, "study", "--format", "bids"], &["--subject", "--task"]);
    folder.refuses(&["convert", &session, "a.csv", "--subject", "01"], &["--format bids"]);
    folder.refuses(&export(&session, &["--bids", "ses=../x"]), &["--bids", "not a BIDS label"]);
    folder.refuses(&export(&session, &["--stream", "Triggers"]), &["needs a stream of poses"]);
    folder.refuses(
        &export(&project("tests/formats/cases/clock-reset.ptape"), &["--timestamps", "original"]),
        &["goes back"],
    );
    folder.ok(&export(&session, &["--dry-run"]));
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);

    std::fs::create_dir(folder.path("study")).unwrap();
    folder.write("study/dataset_description.json", "theirs");
    folder.write("study/participants.tsv", "participant_id\nsub-011\n");
    assert!(folder.exits(0, &export(&session, &[])).stderr.contains("no row for sub-01"));
    folder.refuses(&export(&session, &[]), &["_motion.tsv", "--force"]);
    folder.ok(&export(&session, &["--force"]));
    assert_eq!(folder.read("study/dataset_description.json"), b"theirs");
}

#[test]
fn the_library_writes_one_and_says_what_it_cannot_hold() {
    let folder = Folder::new();
    let header = Header::transforms("TransformSim", 0.0, vec![Object::new("-A", "")]).unwrap();
    let options = [("format", "bids"), ("subject", "sub-01"), ("task", "walk")];
    let options = options.iter().try_fold(WriteOptions::default(), |own, (key, value)| own.with(key, value)).unwrap();
    let mut output = formats::create(folder.path("study"), &header, &options).unwrap();
    let odd = Transform { position: [f32::NAN, 2.0, 3.0], scale: [2.0; 3], ..Transform::IDENTITY };
    output.write(Event::sample(7.0, &Transform::IDENTITY.channels())).unwrap();
    output.write(Event::sample(7.00001, &odd.channels())).unwrap();
    output.finish().unwrap();
    assert_eq!(text(&folder, "motion.tsv"), "0\t0\t0\t0\t0\t0\t0\t1\n0.00001\tn/a\t2\t3\t0\t0\t0\t1\n");
    assert!(text(&folder, "channels.tsv").contains("'-A_PosX\tx\tPOS\t'-A\tm\tglobal\n"));
    assert_eq!(folder.json(&["info", &format!("{STEM}_motion.tsv"), "--json"])["objects"][0]["name"], "-A");
    let warnings = output.take_warnings().join("\n");
    assert!(warnings.contains("scale") && warnings.contains("no nominal rate"), "{warnings}");
}
