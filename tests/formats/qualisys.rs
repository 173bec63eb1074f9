//! QTM's exports, with and without their optional columns.

use crate::stream::{HALF, UNTURNED, convert, refuses};

/// A quarter turn to the left, with its matrix column by column. The angles are not read.
const TURNED: &str = "1000\t2000\t3000\t7\t7\t7\t0.1\t0\t1\t0\t-1\t0\t0\t0\t0\t1";
const LOST: &str = "0\t0\t0\t0\t0\t0\t-1\t0\t0\t0\t0\t0\t0\t0\t0\t0";

fn export(content: &str, rest: &str) -> String {
    let key = if content == "6D" { "BODY_NAMES" } else { "MARKER_NAMES" };
    format!("NO_OF_FRAMES\t2\nFREQUENCY\t50\nDATA_INCLUDED\t{content}\n{key}\tA\tB\n{rest}")
}

#[test]
fn markers_need_no_column_header_and_zeros_are_a_lost_one() {
    for (first, second, times) in [("", "", [0.0, 0.02]), ("6\t0.1\t", "7\t0.12\t", [0.1, 0.12])] {
        let rows = format!("{first}1000\t0\t0\t0\t0\t500\n{second}0.000\t0.000\t0.000\t0\t0\t600\n");
        let found = convert(&export("3D", &rows), &[]);
        assert_eq!(found.times(), times);
        found.assert_pose(0, 0, [0.0, 0.0, 1.0], UNTURNED);
        found.assert_missing(1, 0);
        found.assert_pose(1, 1, [0.0, 0.6, 0.0], UNTURNED);
    }
}

#[test]
fn rigid_bodies_take_their_rotation_from_the_matrix() {
    let titles =
        "X\tY\tZ\tRoll\tPitch\tYaw\tResidual\tRot[0]\tRot[1]\tRot[2]\tRot[3]\tRot[4]\tRot[5]\tRot[6]\tRot[7]\tRot[8]";
    let timed = format!("Frame\tTime\tA {titles}\t\tB {titles}\n");
    for (header, first, second) in [("", "", ""), (&format!(" {titles}\n"), "", ""), (&timed, "1\t0\t", "2\t0.02\t")] {
        let rows = format!("{header}{first}{LOST}\t\t{TURNED}\t\n{second}{TURNED}\t\t{LOST}\t\n");
        let found = convert(&export("6D", &rows), &[]);
        assert_eq!(found.times(), [0.0, 0.02]);
        for (frame, body) in [(0, 1), (1, 0)] {
            found.assert_missing(frame, 1 - body);
            found.assert_pose(frame, body, [-2.0, 3.0, 1.0], [0.0, -HALF, 0.0, HALF]);
        }
    }
}

#[test]
fn other_content_and_columns_that_do_not_fit_the_names_are_refused() {
    refuses(&export("2D", "1\t2\t3\t4\n"), &[], &["2D", "export 3D or 6DOF"]);
    refuses(&export("3D", "1\t0\t5\t1\t2\t3\t4\t5\t6\n"), &[], &["9 cells", "column header"]);
}

#[test]
fn bodies_that_are_relative_to_another_origin_are_refused() {
    let text = export("6D", &format!("TRANSLATION_ORIGIN\tGlobal\tRelative 'A'\n{TURNED}\t\t{TURNED}\t\n"));
    refuses(&text, &[], &["take.txt:5", "another origin", "--keep-invalid"]);
    convert(&text, &["--keep-invalid"]).assert_pose(0, 1, [-2.0, 3.0, 1.0], [0.0, -HALF, 0.0, HALF]);
}
