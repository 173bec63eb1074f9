//! Files of several streams.

use posetape::Source;
use posetape::formats::{ReadOptions, WriteOptions};
use posetape::session::{Session, Stretch};

use crate::support::{Folder, project};

fn with_fixture() -> Folder {
    let folder = Folder::new();
    folder.write("s.ptape", std::fs::read(project("golden/format/2-session.ptape")).unwrap());
    folder
}

fn streams(folder: &Folder, name: &str) -> serde_json::Value {
    folder.json(&["info", name, "--json"])["streams"].clone()
}

#[test]
fn every_stream_comes_back_through_xdf_and_a_file_of_one_is_version_1() {
    let folder = with_fixture();
    folder.ok(&["convert", "s.ptape", "s.xdf", "--all-streams"]);
    folder.ok(&["convert", "s.xdf", "t.ptape", "--all-streams"]);
    assert_eq!(streams(&folder, "t.ptape"), streams(&folder, "s.ptape"));
    folder.ok(&["verify", "t.ptape"]);
    folder.ok(&["convert", "s.ptape", "one.ptape", "--stream", "EEG", "--stream", "Amplifier"]);
    assert_eq!([folder.read("one.ptape")[8], folder.read("t.ptape")[8]], [1, 2]);
    folder.refuses(&["convert", "s.ptape", "s.csv", "--all-streams"], &["CSV holds one stream"]);
    folder.refuses(&["convert", "s.ptape", "u.xdf", "--stream", "EEG", "--stream", "ECG"], &["ECG", "Amplifier"]);
}

#[test]
fn recordings_of_one_stream_each_become_a_session_and_info_lists_one_without_poses() {
    let folder = with_fixture();
    folder.ok(&["convert", "s.ptape", "eeg.ptape", "--stream", "EEG"]);
    folder.ok(&["convert", "s.ptape", "markers.xdf", "--stream", "Markers"]);
    folder.ok(&["convert", "eeg.ptape", "markers.xdf", "both.ptape", "--all-streams"]);
    folder.ok(&["diff", "both.ptape", "s.ptape", "--stream", "EEG", "--stream", "Markers"]);
    assert!(
        folder.exits(1, &["diff", "both.ptape", "s.ptape", "--all-streams"]).stdout.contains("only s.ptape has it")
    );
    assert_eq!(streams(&folder, "both.ptape").as_array().unwrap().len(), 2);
}

#[test]
fn a_stretch_counts_on_the_recorders_clock() {
    let folder = with_fixture();
    // The amplifier's own clock is 900 s behind, and the poses start half a second after it.
    let mut session = Session::open(folder.path("s.ptape"), &ReadOptions::default(), &["EEG", "Transforms"]).unwrap();
    let stretch = Stretch { start_s: Some(0.25), end_s: Some(0.75) };
    let summaries = session.write(folder.path("cut.xdf"), &WriteOptions::default(), stretch, &mut ()).unwrap();
    let extents: Vec<_> = summaries.iter().map(|own| (own.extent.first_s, own.extent.frames)).collect();
    assert_eq!(extents, [(100.25, 64), (1000.5, 8)]);
}

#[test]
fn a_cut_anywhere_keeps_a_beginning_of_each_stream_and_is_never_called_whole() {
    let folder = with_fixture();
    let whole = folder.read("s.ptape");
    for length in (0..whole.len()).step_by(13) {
        folder.write("cut.ptape", &whole[..length]);
        let Ok(mut session) = Session::open(folder.path("cut.ptape"), &ReadOptions::default(), &[]) else { continue };
        session.summaries(&mut ()).unwrap();
        assert!(session.streams.iter().all(|stream| !stream.input.is_complete()), "{length}");
    }
    assert_eq!(streams(&folder, "cut.ptape")[0], streams(&folder, "s.ptape")[0]);
    folder.exits(1, &["verify", "cut.ptape"]);
}

/// Windows refuses to replace a file that is open, so this fails only there, or under Wine.
#[test]
fn every_stream_may_be_converted_in_place() {
    let folder = with_fixture();
    let before = streams(&folder, "s.ptape");
    folder.ok(&["convert", "s.ptape", "s.ptape", "--all-streams", "--force", "--rename", "Probe=Head"]);
    assert_eq!(folder.json(&["info", "s.ptape", "--json"])["objects"][0]["name"], "Head");
    assert_eq!(streams(&folder, "s.ptape")[0], before[0]);
}

#[test]
fn the_list_of_streams_is_as_stored_whatever_is_done_to_the_chosen_one() {
    let folder = with_fixture();
    for options in [["--stream", "EEG"], ["--origin", "1,2,3"], ["--timestamps", "synchronized"], ["--rate", "32"]] {
        let found = folder.json(&[&["info", "s.ptape", "--json"], &options[..]].concat());
        assert_eq!(found["streams"], streams(&folder, "s.ptape"), "{options:?}");
    }
}
