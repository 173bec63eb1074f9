//! Poses that nobody measured stay missing, through every adaptor and format.

use crate::stream::{Stream, case};
use crate::support::Folder;

fn missing_frames(stream: &Stream, object: usize) -> Vec<usize> {
    (0..stream.rows.len()).filter(|&frame| stream.rows[frame][1 + 10 * object].is_nan()).collect()
}

#[test]
fn resampling_makes_nothing_up_in_a_hole_and_every_format_remembers_that() {
    let (folder, hole) = (Folder::new(), case("missing/hole.xdf"));
    let lost: Vec<_> = (20..60).collect();
    folder.ok(&["convert", &hole, "a.ptape", "--rate", "20"]);
    let digest = &folder.json(&["info", "a.ptape", "--json"])["digest"];
    for [from, to] in [["a.ptape", "b.xdf"], ["b.xdf", "c.parquet"], ["c.parquet", "d.ptape"]] {
        folder.ok(&["convert", from, to]);
        let info = folder.json(&["info", to, "--json"]);
        assert_eq!((&info["digest"], &info["missing"]["Hand"]), (digest, &0.5.into()), "{to}");
        assert_eq!(missing_frames(&Stream::of(&folder, to, &[]), 0), lost, "{to}");
        assert_eq!(
            missing_frames(&Stream::of(&folder, to, &["--start", "2.5", "--rename", "Hand=H"]), 0),
            Vec::from_iter(0..10)
        );
        folder.ok(&["validate", to]);
    }
    for table in ["e.csv", "e.jsonl"] {
        folder.ok(&["convert", "a.ptape", table]);
        assert_eq!(missing_frames(&Stream::of(&folder, table, &[]), 0), lost, "{table}");
    }
    let trajectory = folder.ok(&["convert", "a.ptape", "-", "--format", "tum"]);
    assert_eq!(trajectory.lines().filter(|line| !line.starts_with('#')).count(), 40);
    assert!(folder.ok(&["info", "a.ptape"]).contains("50.0% missing"));
}

#[test]
fn a_hole_is_filled_only_as_asked() {
    let (folder, hole) = (Folder::new(), case("missing/hole.xdf"));
    let filled = |how| Stream::of(&folder, &hole, &["--rate", "20", "--fill", how]);
    assert!(filled("hold").rows[19..60].iter().all(|row| (row[1] - 0.95).abs() < 1e-6));
    for how in ["linear", "linear:2"] {
        assert!(filled(how).rows.iter().all(|row| (row[0] - 1000.0 - row[1]).abs() < 1e-5), "{how}");
    }
    assert_eq!(missing_frames(&filled("linear:1.9"), 0).len(), 40);
    folder.refuses(&["info", &hole, "--fill", "linear:-1"], &["--fill", "linear:SECONDS"]);
}

#[test]
fn the_pause_between_two_takes_is_a_gap_that_not_even_a_fill_crosses() {
    let folder = Folder::new();
    let [first, second] = ["missing/take-1.xdf", "missing/take-2.xdf"].map(case);
    folder.ok(&["convert", &first, &second, "both.ptape", "--rate", "1", "--fill", "linear"]);
    assert_eq!(folder.json(&["info", "both.ptape", "--json"])["gaps"], 1);
    assert_eq!(missing_frames(&Stream::of(&folder, "both.ptape", &[]), 0), Vec::from_iter(1..400));
}

#[test]
fn a_merged_object_is_missing_where_its_own_file_has_a_hole_or_has_ended() {
    let folder = Folder::new();
    let rows: String = (0..120).map(|frame| format!("{},Head,0,1.6,0\n", 1000.01 + f64::from(frame) / 20.0)).collect();
    folder.write("head.csv", format!("time,name,x,y,z\n{rows}"));
    folder.ok(&["convert", "head.csv", "head.ptape", "--from", "unity"]);
    folder.ok(&["convert", &case("missing/hole.xdf"), "head.ptape", "both.xdf"]);
    let both = Stream::of(&folder, "both.xdf", &[]);
    let is_lost =
        |&frame: &usize| (1000.955..1002.995).contains(&both.rows[frame][0]) || both.rows[frame][0] > 1003.955;
    assert_eq!(missing_frames(&both, 0), (0..160).filter(is_lost).collect::<Vec<_>>());
    assert_eq!(missing_frames(&both, 1), [0; 0]);
}
