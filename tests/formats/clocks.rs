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
    assert_eq!(synchronized["clock_offsets"], 0);
    assert_eq!(synchronized["digest"], info("copy.xdf", "synchronized")["digest"]);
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
