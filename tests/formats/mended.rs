//! Clocks that misbehave. In each file the hand's X is its true time since 1000 s.

use crate::stream::{Stream, case};
use crate::support::Folder;

fn clock_case(name: &str) -> String {
    case(&format!("clocks/{name}.xdf"))
}

/// The number of frames, and how far the worst one is from its true time.
fn frames_and_error_s(folder: &Folder, file: &str, options: &[&str]) -> (usize, f64) {
    let rows = Stream::of(folder, file, options).rows;
    (rows.len(), rows.iter().map(|row| (row[0] - 1000.0 - row[1]).abs()).fold(0.0, f64::max))
}

#[test]
fn a_sleep_a_changing_drift_and_wild_first_stamps_are_mended_also_in_a_copy() {
    let folder = Folder::new();
    for (name, frames, most_s) in
        [("sleep", 389, 1e-5), ("curved-drift", 1200, 2e-4), ("first-stamps-near-zero", 400, 1e-5)]
    {
        folder.ok(&["convert", &clock_case(name), "copy.ptape", "--force"]);
        for file in [&clock_case(name), "copy.ptape"] {
            let (found, error_s) = frames_and_error_s(&folder, file, &[]);
            assert!(found == frames && error_s < most_s, "{file}: {found} frames, off by {error_s} s");
        }
    }
    let info = folder.json(&["info", &clock_case("sleep"), "--json"]);
    assert_eq!((&info["gaps"], &info["streams"][0]["clock"]["steps"]), (&1.into(), &1.into()));
    assert_eq!(frames_and_error_s(&folder, &clock_case("first-stamps-near-zero"), &["--rate", "20"]).0, 400);
}

#[test]
fn one_wild_stamp_is_placed_by_the_cadence_kept_in_a_copy_and_still_judged() {
    let (folder, file) = (Folder::new(), clock_case("one-wild-stamp"));
    let mended = Stream::of(&folder, &file, &[]);
    assert!((mended.times()[50] - 100.5).abs() < 1e-9 && mended.times().is_sorted());
    mended.assert_says(&["1 wild timestamp"]);
    folder.ok(&["convert", &file, "copy.ptape"]);
    assert_eq!(Stream::of(&folder, "copy.ptape", &["--timestamps", "original"]).times()[50], 259_300.5);
    assert!(folder.exits(1, &["validate", &file]).stdout.contains("timestamp-backwards"));
}

#[test]
fn a_stream_on_another_clock_is_combined_with_the_rest_only_once_it_is_shifted() {
    for (name, shift) in [("no-offsets", "Rig=-500"), ("unix-stamps", "Rig=-1770000000")] {
        let (folder, file) = (Folder::new(), clock_case(name));
        for combining in [
            &["copy.xdf"][..],
            &["trial-{n}.csv", "--between", "2,14"],
            &["set", "--format", "bids", "--subject", "1", "--task", "a"],
        ] {
            folder.refuses(&[&["convert", &file], combining].concat(), &["not on the others' clock", shift]);
        }
        assert_eq!(Stream::of(&folder, &file, &[]).rows.len(), 400);
        assert_eq!(folder.ok(&["convert", &file, "-", "--stream", "Events"]).lines().count(), 6);
        assert!(folder.ok(&["info", &file]).contains("NOT the recorder's clock"));
        folder.ok(&["convert", &file, "mended.xdf", "--shift", shift]);
        folder.ok(&["convert", "mended.xdf", "mended.ptape"]);
        let (frames, error_s) = frames_and_error_s(&folder, "mended.ptape", &[]);
        assert!(frames == 400 && error_s < 1e-5, "{name} is off by {error_s} s");
        folder.refuses(&["info", &file, "--shift", "Absent=1"], &["--shift", "Absent"]);
    }
}

#[test]
fn bursts_keep_their_rate_and_are_spaced_evenly_but_never_across_a_gap() {
    let (folder, file) = (Folder::new(), clock_case("bursts"));
    let report = folder.ok(&["validate", &file]);
    assert!(report.contains("at 100.00 Hz") && report.contains("timestamp-bursts"), "{report}");
    let times = Stream::of(&folder, &file, &["--dejitter", "Rig"]).times();
    assert!(times.len() == 800 && times.windows(2).all(|pair| (pair[1] - pair[0] - 0.01).abs() < 1e-5));
    let holed = case("missing/hole.xdf");
    Stream::of(&folder, &holed, &["--dejitter", "Rig"]).assert_like(&Stream::of(&folder, &holed, &[]));
    folder.refuses(&["info", &file, "--dejitter", "Events"], &["no nominal rate"]);
}

#[test]
fn a_trial_of_a_long_session_has_its_times_without_all_its_offsets() {
    let (folder, file) = (Folder::new(), clock_case("curved-drift"));
    folder.ok(&["convert", &file, "copy.xdf"]);
    let mut stored = folder.read("copy.xdf");
    // The markers tell their times. Two of them get the texts of two others, which makes two trials.
    for (old, new) in [(b"\x041680", b"\x04240 "), (b"\x041920", b"\x04480 ")] {
        let at = stored.windows(5).position(|bytes| bytes == old).unwrap();
        stored[at..at + 5].copy_from_slice(new);
    }
    folder.write("long.xdf", stored);
    folder.ok(&["convert", "long.xdf", "trial-{n}.ptape", "--between", "240,480"]);
    for trial in ["trial-1.ptape", "trial-2.ptape"] {
        assert_eq!(folder.json(&["info", trial, "--json"])["clock_offsets"], 2);
        let (frames, error_s) = frames_and_error_s(&folder, trial, &[]);
        assert!(frames > 0 && error_s < 5e-4, "{trial} is off by {error_s} s");
    }
}
