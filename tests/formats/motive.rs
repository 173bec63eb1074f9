//! OptiTrack Motive's versions and settings.

use crate::stream::{HALF, UNTURNED, case_text, convert, refuses};

fn take(settings: &str, kind: &str, rows: &str) -> String {
    format!(
        "Format Version,1.23,Export Frame Rate,360.000000,Length Units,Meters,{settings}\n\n\
         ,Type,{kind},{kind},{kind},{kind},{kind},{kind}\n,Name,A:Hip,A:Hip,A:Hip,A:Hip,A:Hip,A:Hip\n,ID,1,1,1,1,1,1\n\
         ,,Rotation,Rotation,Rotation,Position,Position,Position\nFrame,Time (Seconds),X,Y,Z,X,Y,Z\n{rows}"
    )
}

#[test]
fn version_1_21_has_no_labels_and_columns_of_errors() {
    let found = convert(
        "Format Version,1.21,Export Frame Rate,100,Rotation Type,Quaternion,Length Units,Centimeters\n\n\
         ,,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Marker,Marker,Marker\n\
         ,,Body 1,Body 1,Body 1,Body 1,Body 1,Body 1,Body 1,Body 1,M,M,M\n,,1,1,1,1,1,1,1,1,2,2,2\n\
         ,,Rotation,Rotation,Rotation,Rotation,Position,Position,Position,Error Per Marker,Position,Position,Position\n\
         Frame,Time,X,Y,Z,W,X,Y,Z,,X,Y,Z\n0,0.0,0,0.6,0,0.8,100,200,300,0.01,7,8,9\n",
        &[],
    );
    assert_eq!(found.names, ["Body_1"]);
    found.assert_pose(0, 0, [1.0, 2.0, -3.0], [0.0, -0.6, 0.0, 0.8]);
    found.assert_says(&["ignored   M (marker)"]);
}

#[test]
fn angles_turn_about_moving_axes_in_the_stated_order() {
    let pose = |order: &str| convert(&take(&format!("Rotation Type,{order}"), "Bone", "0,0,90,90,0,0,0,0\n"), &[]);
    // X(90) Y(90) is (1, 1, 1, 1) / 2, and Y(90) X(90) is (1, 1, -1, 1) / 2.
    pose("XYZ").assert_pose(0, 0, [0.0; 3], [-0.5, -0.5, 0.5, 0.5]);
    pose("ZYX").assert_pose(0, 0, [0.0; 3], [-0.5, -0.5, -0.5, 0.5]);
    refuses(&take("Rotation Type,Quaternion", "Bone", "0,0,0,0,0,0,0,0\n"), &[], &["A:Hip", "quaternion"]);
}

#[test]
fn times_that_are_rounded_to_milliseconds_go_back_on_the_rate() {
    let rows = "0,0.000000,0,90,0,0,0,0\n1,0.003000,0,90,0,0,0,0\n2,0.006000,0,90,0,0,0,0\n";
    let found = convert(&take("Rotation Type,XYZ", "Rigid Body", rows), &[]);
    assert_eq!(found.times(), [0.0, 1.0 / 360.0, 2.0 / 360.0]);
    found.assert_pose(2, 0, [0.0; 3], [0.0, -HALF, 0.0, HALF]);
}

#[test]
fn bones_that_are_relative_to_their_parents_are_refused() {
    let local = take("Rotation Type,XYZ,Coordinate Space,Local", "Bone", "0,0,0,0,0,0,0,0\n");
    refuses(&local, &[], &["local coordinates", "Use World Coordinates"]);
}

#[test]
fn markers_are_the_objects_where_there_is_nothing_else() {
    let found = convert(
        "Format Version,1.23,Export Frame Rate,100,Length Units,Meters\n\n\
         ,Type,Marker,Marker,Marker,Marker,Marker,Marker\n,Name,M,M,M,M,M,M\n,ID,1,1,1,2,2,2\n\
         ,,Position,Position,Position,Position,Position,Position\nFrame,Time (Seconds),X,Y,Z,X,Y,Z\n\
         0,0.0,,,,4,5,6\n1,0.01,1,2,3\n",
        &[],
    );
    assert_eq!(found.names, ["M", "M_2"]);
    found.assert_pose(1, 0, [1.0, 2.0, -3.0], UNTURNED);
    found.assert_pose(0, 1, [4.0, 5.0, -6.0], UNTURNED);
    found.assert_missing(0, 0);
    found.assert_missing(1, 1);
    found.assert_says(&["M in 1 frame, M_2 in 1 frame"]);
}

#[test]
fn one_body_can_be_chosen_and_a_unit_must_be_known() {
    assert_eq!(convert(&case_text("motive.csv"), &["--only", "visor"]).names, ["visor"]);
    refuses(&case_text("motive.csv").replace("Millimeters", "Cubits"), &[], &["Cubits", "--unit"]);
}

#[test]
fn an_export_that_lost_its_first_lines_needs_only_its_unit() {
    let text = case_text("motive.csv");
    for deleted in [2, 5] {
        let trimmed: String = text.split_inclusive('\n').skip(deleted).collect();
        refuses(&trimmed, &[], &["--unit"]);
        assert_eq!(convert(&trimmed, &["--unit", "mm"]).rows[0], convert(&text, &[]).rows[0]);
    }
}
