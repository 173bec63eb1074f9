//! `--timestamps` on a .ptape.

use crate::stream::{Stream, case};
use crate::support::Folder;

#[test]
fn a_tape_is_synchronized_across_a_clock_reset_as_an_xdf_is() {
    let (folder, tape) = (Folder::new(), case("clock-reset.ptape"));
    folder.ok(&["convert", &tape, "copy.xdf"]);
    let info = |file, clock| folder.json(&["info", file, "--json", "--timestamps", clock]);
    let synchronized = info(&tape, "synchronized");
    assert!((synchronized["duration"].as_f64().unwrap() - 21.965).abs() < 5e-4, "{synchronized}");
    assert_eq!(synchronized, info("copy.xdf", "synchronized"));
    folder.ok(&["convert", &tape, "applied.ptape", "--timestamps", "synchronized"]);
    let applied = info("applied.ptape", "original");
    assert_eq!((&applied["clock_offsets"], &applied["duration"]), (&0.into(), &synchronized["duration"]));
    assert_eq!(info(&tape, "original")["digest"], folder.json(&["info", &tape, "--json"])["digest"]);
    let trimmed =
        |file| Stream::of(&folder, file, &["--timestamps", "synchronized", "--start", "15", "--end", "16"]).rows;
    assert_eq!((trimmed(&tape).len(), trimmed(&tape)), (60, trimmed("copy.xdf")));
}

#[test]
fn a_simulation_has_no_offsets_so_it_stays_as_it_is_in_either_format() {
    let folder = Folder::new();
    folder.ok(&["simulate", "--duration", "1", "-o", "run.ptape"]);
    folder.ok(&["convert", "run.ptape", "run.xdf"]);
    folder.ok(&["convert", "run.xdf", "again.xdf", "--timestamps", "synchronized"]);
    folder.ok(&["convert", "run.ptape", "again.ptape", "--timestamps", "synchronized"]);
    assert_eq!(folder.read("again.xdf"), folder.read("run.xdf"));
    assert_eq!(folder.read("again.ptape"), folder.read("run.ptape"));
}

#[test]
fn an_mcap_goes_on_across_a_clock_reset() {
    let (folder, tape) = (Folder::new(), case("clock-reset.ptape"));
    let expected = folder.json(&["info", &tape, "--json"]);
    for format in ["mcap", "ros2"] {
        let convert = ["convert", &tape, "run.mcap", "--format", format, "--force"];
        let said = folder.exits(0, &[&convert[..], &["--timestamps", "original"]].concat()).stderr;
        assert!(said.contains("after a reset"), "{said}");
        folder.ok(&convert);
        let found = folder.json(&["info", "run.mcap", "--json"]);
        let miss_s = found["duration"].as_f64().unwrap() - expected["duration"].as_f64().unwrap();
        assert!(found["frames"] == expected["frames"] && miss_s.abs() < 0.02, "{found}");
    }
}

#[test]
fn an_mcap_whose_own_times_start_again_is_read_as_one_run_with_a_gap() {
    let folder = Folder::new();
    folder.write("a.csv", "time,x,y,z\n100,1,0,0\n100.5,2,0,0\n7,3,0,0\n7.5,4,0,0\n");
    folder.ok(&["convert", "a.csv", "a.mcap", "--from", "unity", "--keep-invalid"]);
    let found = Stream::of(&folder, "a.mcap", &[]);
    assert!(found.times().is_sorted() && found.rows.iter().map(|row| row[1]).eq([1.0, 2.0, 3.0, 4.0]));
    found.assert_says(&["goes back at message 3"]);
    assert_eq!(folder.json(&["info", "a.mcap", "--json"])["gaps"], 1);
}

#[test]
fn one_wrong_time_is_not_filled_up_to() {
    let folder = Folder::new();
    folder.write("a.csv", "time,x,y,z\n0,1,0,0\n0.1,2,0,0\n0.2,3,0,0\n30000,4,0,0\n");
    folder.ok(&["convert", "a.csv", "a.ptape", "--from", "unity"]);
    for input in [&["a.csv", "--from", "unity"][..], &["a.ptape"]] {
        folder.refuses(&[&["info", "--rate", "600"], input].concat(), &["3.000e4 s", "5000000 poses"]);
    }
    assert_eq!(folder.json(&["info", "a.ptape", "--rate", "0.1", "--json"])["frames"], 3001);
}
