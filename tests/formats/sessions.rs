//! Recordings whose streams have clocks of their own. Each object's X is its time since 1000 s.

use crate::stream::{Stream, case};
use crate::support::Folder;

fn session(name: &str) -> String {
    case(&format!("sessions/{name}"))
}

fn digests(folder: &Folder, file: &str) -> Vec<serde_json::Value> {
    let info = folder.json(&["info", file, "--json"]);
    info["streams"].as_array().unwrap().iter().map(|stream| stream["digest"].clone()).collect()
}

#[test]
fn every_export_of_every_stream_is_on_the_recorders_clock() {
    let (folder, file) = (Folder::new(), session("three-clocks.ptape"));
    folder.ok(&["convert", &file, "copy.xdf"]);
    for (stream, time_s, stamp_s) in
        [("Rig", 1000.705, 700.205), ("Events", 1001.001, 1078.001), ("Cap", 1000.0, 1500.25)]
    {
        for (options, expected_s) in [(&[][..], time_s), (&["--timestamps", "original"], stamp_s)] {
            for file in [&file, "copy.xdf"] {
                let table = folder.ok(&[&["convert", file, "-", "--stream", stream], options].concat());
                let first_s: f64 = table.lines().nth(1).unwrap().split(',').next().unwrap().parse().unwrap();
                assert!((first_s - expected_s).abs() < 1e-3, "{file}: {stream} starts at {first_s} s");
            }
        }
    }
    let rebooted = Stream::of(&folder, &session("reboot.ptape"), &[]).rows;
    assert!(rebooted.len() == 149 && rebooted.iter().all(|row| (row[0] - 1000.0 - row[1]).abs() < 1e-4));
}

#[test]
fn a_copy_keeps_every_stream_even_in_place() {
    let (folder, file) = (Folder::new(), session("three-clocks.ptape"));
    let stored = digests(&folder, &file);
    folder.ok(&["convert", &file, "copy.xdf"]);
    assert_eq!(digests(&folder, "copy.xdf"), stored);
    folder.ok(&["diff", &file, "copy.xdf"]);
    folder.ok(&["convert", "copy.xdf", "copy.xdf", "--force", "--rename", "Head=Top"]);
    let renamed = digests(&folder, "copy.xdf");
    assert!(renamed[0] == stored[0] && renamed[1] != stored[1] && renamed[2] == stored[2]);
    assert!(folder.ok(&["convert", &file, "poses.csv"]).contains("the streams \"Cap\", \"Events\""));
}

#[test]
fn a_diff_sees_a_marker_that_has_moved_and_a_plot_keeps_two_files_on_their_clock() {
    let (folder, file) = (Folder::new(), session("three-clocks.ptape"));
    folder.ok(&["convert", &file, "moved.ptape", "--shift", "Events=1.5"]);
    assert!(folder.exits(1, &["diff", &file, "moved.ptape"]).stdout.contains("Events"));
    folder.ok(&["convert", &file, "late.ptape", "--start", "1"]);
    folder.ok(&["convert", "late.ptape", "later.ptape", "--shift", "Rig=0.5"]);
    let plot = |other| {
        folder.ok(&["plot", &file, other, "-o", "plot.svg", "--force"]);
        String::from_utf8(folder.read("plot.svg")).unwrap().replace(other, "")
    };
    assert_ne!(plot("late.ptape"), plot("later.ptape"));
}

#[test]
fn a_file_is_complete_only_if_every_stream_is() {
    let folder = Folder::new();
    let info = folder.json(&["info", &session("damaged-eeg.ptape"), "--json"]);
    let streams = info["streams"].as_array().unwrap();
    assert!(info["complete"] == false && streams.iter().map(|own| &own["complete"]).eq([false, true, true].iter()));
    folder.ok(&["convert", &session("three-clocks.ptape"), "plain.ptape", "--stream", "Cap", "--stream", "Events"]);
    let whole = folder.read("plain.ptape");
    folder.write("killed.ptape", &whole[..whole.len() - 12]);
    let xdf = std::fs::read(session("odd-markers.xdf")).unwrap();
    folder.write("cut.xdf", &xdf[..xdf.windows(7).position(|bytes| bytes == b"Trigger").unwrap()]);
    for file in ["killed.ptape", "cut.xdf"] {
        assert_eq!(folder.json(&["info", file, "--json"])["complete"], false, "{file}");
    }
}

#[test]
fn an_object_option_applies_in_the_stream_that_has_the_object() {
    let (folder, file) = (Folder::new(), session("two-pose-streams.xdf"));
    for option in [["--rename", "Head=Top"], ["--only", "Head"], ["--origin", "Head"]] {
        folder.ok(&[&["convert", &file, "out.xdf", "--force", "--all-streams"], &option[..]].concat());
        assert_eq!(digests(&folder, "out.xdf")[1..], digests(&folder, &file)[1..], "{option:?}");
        assert_eq!(folder.ok(&["info", "out.xdf", "--stream", "1"]).contains("Top"), option[0] == "--rename");
    }
    folder.refuses(&["convert", &file, "no.xdf", "--rename", "Tail=Top"], &["no object is named \"Tail\""]);
}

#[test]
fn parts_that_overlap_merge_into_the_markers_that_there_were() {
    let (folder, file) = (Folder::new(), session("same-time-markers.xdf"));
    folder.ok(&["convert", &file, "a.xdf", "--end", "2.5"]);
    folder.ok(&["convert", &file, "b.xdf", "--start", "1.5"]);
    folder.ok(&["convert", "a.xdf", "b.xdf", "both.xdf"]);
    assert_eq!(digests(&folder, "both.xdf"), digests(&folder, &file));
}

#[test]
fn bids_gets_one_event_for_each_marker_and_keeps_no_stale_ones() {
    let folder = Folder::new();
    let write = |file: &str| {
        folder.ok(&["convert", file, "set", "--format", "bids", "--subject", "1", "--task", "a", "--force"])
    };
    let events = || {
        let files = std::fs::read_dir(folder.path("set/sub-1/motion")).unwrap().map(|entry| entry.unwrap().path());
        files
            .filter(|path| path.to_string_lossy().ends_with("events.tsv"))
            .map(|path| std::fs::read_to_string(path).unwrap())
            .collect::<String>()
    };
    write(&session("odd-markers.xdf"));
    let mut texts: Vec<_> = events().lines().skip(1).map(|line| line.rsplit('\t').next().unwrap().to_owned()).collect();
    texts.sort();
    assert_eq!(texts, ["7", "9", "stim/left", "stim/right"]);
    folder.ok(&["convert", &session("odd-markers.xdf"), "poses.xdf", "--stream", "Rig"]);
    write("poses.xdf");
    assert_eq!(events(), "");
}

#[test]
fn no_writer_destroys_an_input() {
    let folder = Folder::new();
    let [whole, damaged] =
        ["same-time-markers.xdf", "damaged-eeg.ptape"].map(|name| std::fs::read(session(name)).unwrap());
    folder.write("trial-1.xdf", &whole);
    folder.write("damaged.ptape", &damaged);
    for args in [
        &["convert", "trial-1.xdf", "out.xdf", "--fault", "noise", "--fault-log", "trial-1.xdf"][..],
        &["convert", "trial-1.xdf", "trial-{n}.xdf", "--between", "a,d"],
        &["convert", "trial-1.xdf", "trial-1.xdf", "--format", "csv"],
        &["convert", "damaged.ptape", "damaged.ptape"],
    ] {
        folder.refuses(&[args, &["--force"]].concat(), &["input"]);
    }
    assert!(folder.read("trial-1.xdf") == whole && folder.read("damaged.ptape") == damaged);
}
