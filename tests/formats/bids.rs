//! Motion-BIDS and its sidecars.

use crate::stream::{HALF, Stream, UNTURNED};
use crate::support::Folder;

const MOTION: &str = "sub-1/motion/sub-1_task-a_tracksys-b_motion.tsv";
const ANGLES: &str = "z\tPOS\tcm\nx\tPOS\tm\ny\tPOS\tm\nx\tORNT\tdeg\ny\tORNT\tdeg\nz\tORNT\tdeg";
const QUATERNION: &str = "x\tPOS\tm\ny\tPOS\tm\nz\tPOS\tm\nquat_w\tORNT\tn/a\nquat_x\tORNT\tn/a\nquat_y\tORNT\tn/a\n\
                          quat_z\tORNT\tn/a\nx\tACCEL\tm/s^2\nn/a\tLATENCY\tseconds";

/// The rate is inherited from the top of the data set.
fn data_set(channels: &str, frame: &str, motion: &str) -> Folder {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("sub-1/motion")).unwrap();
    folder.write("dataset_description.json", "{}");
    folder.write("tracksys-b_motion.json", r#"{"SamplingFrequency": 20}"#);
    folder.write("tracksys-c_motion.json", r#"{"SamplingFrequency": 99}"#);
    let rows: String =
        channels.lines().zip(1..).map(|(row, number)| format!("c{number}\t{row}\thead\tglobal\n")).collect();
    let sidecar = |ending| MOTION.replace("motion.tsv", ending);
    folder.write(
        &sidecar("channels.tsv"),
        format!("name\tcomponent\ttype\tunits\ttracked_point\treference_frame\n{rows}"),
    );
    folder
        .write(&sidecar("channels.json"), format!(r#"{{"reference_frame": {{"Levels": {{"global": {{{frame}}}}}}}}}"#));
    folder.write(MOTION, motion);
    folder
}

#[test]
fn any_spatial_axes_give_the_same_turn_to_the_right() {
    // One to the right, two up and three forward.
    for (axes, row) in [
        ("ARS", "3\t1\t2\t0.8\t0\t0\t0.6"),
        ("ALS", "3\t-1\t2\t0.8\t0\t0\t-0.6"),
        ("PLI", "-3\t-1\t-2\t0.8\t0\t0\t0.6"),
        ("SAR", "2\t3\t1\t0.8\t0.6\t0\t0"),
    ] {
        let motion = format!("{row}\t9\t0.5\n{}9\t0.7\n", "n/a\t".repeat(7));
        let found = Stream::of(&data_set(QUATERNION, &format!(r#""SpatialAxes": "{axes}""#), &motion), MOTION, &[]);
        assert_eq!(found.times(), [0.5, 0.7]);
        found.assert_pose(0, 0, [1.0, 2.0, 3.0], [0.0, 0.6, 0.0, 0.8]);
        found.assert_missing(1, 0);
        found.assert_says(&["ignored   c8"]);
    }
}

#[test]
fn angles_turn_about_fixed_axes_by_the_stated_rule() {
    let pose = |axes: &str, rule: &str, angles: &str| {
        let frame = format!(r#""SpatialAxes": "{axes}", "RotationOrder": "XYZ", "RotationRule": "{rule}-hand""#);
        Stream::of(&data_set(ANGLES, &frame, &format!("300\t1\t2\t{angles}\n").repeat(2)), MOTION, &[])
    };
    let found = pose("RSA", "left", "90\t90\t0");
    assert_eq!(found.times(), [0.0, 0.05]);
    // About X, then about the fixed Y, is Y(90) X(90).
    found.assert_pose(0, 0, [1.0, 2.0, 3.0], [0.5, 0.5, -0.5, 0.5]);
    pose("RSA", "right", "0\t90\t0").assert_pose(0, 0, [1.0, 2.0, 3.0], [0.0, -HALF, 0.0, HALF]);
    // Here X is up and Y is right, so this is X(-90) Y(-90) in the stream.
    pose("SRA", "right", "90\t90\t0").assert_pose(0, 0, [2.0, 1.0, 3.0], [-0.5, -0.5, 0.5, 0.5]);
}

#[test]
fn what_the_sidecars_leave_open_is_refused() {
    let refuses = |folder: &Folder, words: &[&str]| folder.refuses(&["convert", MOTION, "-"], words);
    let unstated = data_set(ANGLES, "", "300\t1\t2\t0\t0\t0\n");
    refuses(&unstated, &["SpatialAxes", "--from"]);
    Stream::of(&unstated, MOTION, &["--from", "unity"]).assert_pose(0, 0, [1.0, 2.0, 3.0], UNTURNED);
    refuses(&data_set(ANGLES, r#""SpatialAxes": "ALS""#, "0\t0\t0\t0\t0\t0\n"), &["RotationOrder"]);
    refuses(&data_set(QUATERNION, r#""SpatialAxes": "ALS""#, "0\t0\n"), &["2 cells", "9 channels"]);
    std::fs::remove_file(unstated.path(&MOTION.replace("motion.tsv", "channels.tsv"))).unwrap();
    refuses(&unstated, &["sub-1_task-a_tracksys-b_channels.tsv"]);
}

#[test]
fn the_stated_missing_value_is_no_position() {
    for missing in ["0", "-9999"] {
        let motion = format!("1\t2\t3\t0.8\t0\t0.6\t0\t9\t0\n{}9\t0.5\n", format!("{missing}\t").repeat(7));
        let folder = data_set(QUATERNION, r#""SpatialAxes": "RSA""#, &motion);
        folder.write("tracksys-b_motion.json", format!(r#"{{"MissingValues": "{missing}"}}"#));
        let found = Stream::of(&folder, MOTION, &[]);
        found.assert_pose(0, 0, [1.0, 2.0, 3.0], [0.0, 0.6, 0.0, 0.8]);
        found.assert_missing(1, 0);
        found.assert_says(&["missing   head in 1 frame"]);
    }
}

#[test]
fn a_bad_channel_and_one_of_another_rate_are_refused() {
    let folder = data_set("", r#""SpatialAxes": "RSA""#, "1\t2\n1\t2\n");
    folder.write(
        &MOTION.replace("motion.tsv", "channels.tsv"),
        "name\tcomponent\ttype\ttracked_point\tunits\tstatus\tsampling_frequency\n\
         a\tx\tPOS\thead\tm\tbad\t20\nb\ty\tPOS\thead\tm\tgood\t90\n",
    );
    let words = ["the status of a is bad", "not the sampling_frequency of b", "- --keep-invalid --rate 20"];
    folder.refuses(&["convert", MOTION, "-"], &words);
    assert_eq!(Stream::of(&folder, MOTION, &["--keep-invalid", "--rate", "80"]).times(), [0.0, 0.0125]);
}

#[test]
fn quaternions_under_a_rule_that_is_not_their_axes_are_refused() {
    let frame = r#""SpatialAxes": "ALS", "RotationRule": "left-hand""#;
    let folder = data_set(QUATERNION, frame, "3\t-1\t2\t0.8\t0\t0\t-0.6\t9\t0\n");
    folder.refuses(&["convert", MOTION, "-"], &["RotationRule", "- --from ros"]);
    Stream::of(&folder, MOTION, &["--from", "ros"]).assert_pose(0, 0, [1.0, 2.0, 3.0], [0.0, 0.6, 0.0, 0.8]);
}
