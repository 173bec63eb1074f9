//! Pose matrices, with and without times.

use crate::stream::{HALF, convert, refuses};

/// A quarter turn about Y, at (1, 2, 3).
const ROWS: &str = "0 0 1 1 0 1 0 2 -1 0 0 3";

#[test]
fn each_spelling_of_a_matrix_gives_the_same_pose() {
    let whole = format!("{ROWS} 0 0 0 1");
    for matrix in [ROWS, &ROWS.replace(' ', ", "), &whole, "0 0 -1 0 0 1 0 0 1 0 0 0 1 2 3 1"] {
        let found = convert(&format!("{matrix}\n{matrix}\n"), &["--from", "opencv", "--rate", "10"]);
        assert_eq!(found.times(), [0.0, 0.1]);
        found.assert_pose(1, 0, [1.0, -2.0, 3.0], [0.0, HALF, 0.0, HALF]);
    }
}

#[test]
fn a_first_column_is_read_only_in_a_unit_that_its_steps_show() {
    let timed = |times: [&str; 2]| format!("# Created at noon\n{} {ROWS} \n{} {ROWS} \n", times[0], times[1]);
    for (times, options) in [
        (["2000000000", "2500000000"], &[][..]),
        (["2.0", "2.5"], &[]),
        (["2000", "2500"], &["--time-unit", "ms"]),
        (["4", "5"], &["--rate", "2"]),
    ] {
        assert_eq!(convert(&timed(times), &[&["--from", "gltf"], options].concat()).times(), [2.0, 2.5]);
    }
    refuses(&timed(["2000", "2500"]), &["--from", "gltf"], &["--time-unit"]);
    refuses(&timed(["4", "5"]), &["--from", "gltf"], &["--rate", "--time-unit"]);
}

#[test]
fn the_frame_the_rate_and_a_true_rotation_are_required() {
    let three = format!("{ROWS}\n").repeat(3);
    refuses(&three, &[], &["--from opencv", "--rate"]);
    refuses(&three, &["--from", "opencv"], &["--rate"]);
    let scaled = format!("{three}2 0 0 0 0 2 0 0 0 0 2 0\n");
    refuses(&scaled, &["--from", "opencv", "--rate", "10"], &["take.txt:4", "no rotation"]);
}
