//! TRC as several programs write it.

use crate::stream::{UNTURNED, convert, refuses};

fn trc(names: &str, rows: &str) -> String {
    format!(
        "PathFileType  4  (X/Y/Z)\nDataRate\tNumFrames\tUnits\n150\t9\tm\nFrame#\tTime\t{names}\n\t\tX1\tY1\tZ1\n{rows}"
    )
}

#[test]
fn names_may_be_close_together_and_rows_may_end_early() {
    let found = convert(&trc("A\tB", "1\t0.000\t1\t2\t3\t4\t5\t6\n2\t0.007\n3\t0.013\t7\t8\t9\n"), &["--from", "gltf"]);
    assert_eq!(found.times(), [0.0, 1.0 / 150.0, 2.0 / 150.0]);
    found.assert_pose(0, 1, [4.0, 5.0, -6.0], UNTURNED);
    found.assert_pose(2, 0, [7.0, 8.0, -9.0], UNTURNED);
    found.assert_missing(1, 0);
    found.assert_missing(2, 1);
    found.assert_says(&["counts 9 frames, and the file holds 3"]);
}

#[test]
fn a_marker_that_jumps_to_zeros_is_missing() {
    convert(&trc("A", "1\t0\t1\t2\t3\n2\t0.007\t0\t0\t0\n"), &["--from", "ros"]).assert_missing(1, 0);
}

#[test]
fn the_frame_must_be_given() {
    refuses(&trc("A", "1\t0\t1\t2\t3\n"), &[], &["--from gltf", "--from ros"]);
}

#[test]
fn markers_that_are_lost_at_first_are_no_empty_cells_between_markers() {
    let found = convert(&trc("A\tB\tC\tD", &format!("1\t0{}\t1\t2\t3\n", "\t".repeat(9))), &["--from", "gltf"]);
    found.assert_missing(0, 2);
    found.assert_pose(0, 3, [1.0, 2.0, -3.0], UNTURNED);
}
