//! Every shape of a pose in a log, and what surrounds it.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::import::{self as text, ImportOptions, NamedReader, Report, Skip};
use crate::model::{Event, Result, Source};

/// 1 m forward, 2 m right and 3 m up, turned 90 degrees to the right.
const POSE: [f32; 10] = [2.0, 3.0, 1.0, 0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2, 1.0, 1.0, 1.0];
const SCALED: [f32; 10] = [2.0, 3.0, 1.0, 0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2, 5.0, 6.0, 4.0];
const PREFIX: &str = "[2025.03.14-09.26.53:017][  1]LogTemp: Warning: ";

struct Read {
    names: Vec<String>,
    times: Vec<f64>,
    samples: Vec<Vec<f32>>,
    /// Of the first object, in each sample.
    is_missing: Vec<bool>,
    report: Report,
}

fn read_with(log: &str, options: &ImportOptions) -> Result<Read> {
    let (mut source, report) = text::read(
        [Ok(NamedReader { name: "Game.log".into(), bytes: Box::new(log.as_bytes()) })],
        false,
        options,
        |_, _| None,
    )?;
    let names = source.header().objects.iter().map(|object| object.name.clone()).collect();
    let mut times = Vec::new();
    let mut samples = Vec::new();
    let mut is_missing = Vec::new();
    while let Some(Event::Sample(sample)) = source.next_event()? {
        times.push(sample.time_s);
        is_missing.push(sample.is_missing(0));
        samples.push(bytemuck::cast_slice(sample.values.bytes()).to_vec());
    }
    Ok(Read { names, times, samples, is_missing, report })
}

fn read(log: &str) -> Read {
    read_with(log, &ImportOptions::default()).unwrap_or_else(|error| panic!("{log}\n{error}"))
}

#[track_caller]
fn assert_pose(read: &Read, name: &str, expected: [f32; 10], log: &str) {
    assert_eq!((&read.names[..], read.samples.len()), (&[name.to_string()][..], 1), "{log}");
    assert!(read.samples[0].iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{log}\n{:?}", read.samples[0]);
}

#[test]
fn every_shape_gives_the_same_pose() {
    for (message, expected) in [
        ("Cube_1 X=100.000 Y=200.000 Z=300.000 P=0.000000 Y=90.000000 R=0.000000", POSE),
        ("Cube_1 P=0 Y=90 R=0 X=100 Y=200 Z=300", POSE),
        ("Cube_1 is at X=100 Y=200 Z=300 facing X=0 Y=0 Z=0.7071 W=0.7071", POSE),
        ("Cube_1 V(X=100.00, Y=200.00, Z=300.00) R(Y=90.00)", POSE),
        ("Cube_1 V(X=100.00, Y=200.00, Z=300.00) R(Y=90.00) V(X=4.00, Y=5.00, Z=6.00)", SCALED),
        ("Cube_1 100.0,200.0,300.0|0.0,90.0,0.0|4.0,5.0,6.0", SCALED),
        ("Cube_1: 100.0,200.0,300.0|0.0,90.0,0.0|4.0,5.0,6.0", SCALED),
        ("Cube_1 Translation: X=100 Y=200 Z=300 Rotation: P=0 Y=90 R=0 Scale: X=4 Y=5 Z=6", SCALED),
        ("Cube_1 Translation: X=100 Y=200 Z=300 Rotation: P=0 Y=90 R=0 Scale X=4 Y=5 Z=6", SCALED),
        (
            "Cube_1 Rotation: Pitch 0.0 Yaw 90.0 Roll 0.0\r\nTranslation: 100.0 200.0 300.0\r\nScale3D: 4 5 6\r\n",
            SCALED,
        ),
        ("Transform of Cube_1:\nRotation: Pitch 0 Yaw 90 Roll 0\nTranslation: 100 200 300\nScale3D: 4 5 6", SCALED),
        ("Cube_1 (X=100.0,Y=200.0,Z=300.0) (Pitch=0.0,Yaw=90.0,Roll=0.0)", POSE),
        (
            "Cube_1 (Rotation=(X=0,Y=0,Z=0.707107,W=0.707107),Translation=(X=100,Y=200,Z=300),Scale3D=(X=4,Y=5,Z=6))",
            SCALED,
        ),
        ("Cube_1 Position: P=0 Y=90 R=0 Rotation: X=100 Y=200 Z=300", POSE),
        ("Cube_1 Velocity: X=7 Y=7 Z=7 Location: X=100 Y=200 Z=300 Yaw=90", POSE),
        ("Cube_1 pos (100.0, 200.0, 300.0) rot P=0 Y=90 R=0", POSE),
        ("Cube_1 X=100,000 Y=200,000 Z=300,000 P=0,000000 Y=90,000000 R=0,000000", POSE),
        ("Loc=X=100 Y=200 Z=300 Rot=P=0 Y=90 R=0 for Cube_1", POSE),
    ] {
        assert_pose(&read(&format!("{PREFIX}{message}")), "Cube_1", expected, message);
    }
}

#[test]
fn every_prefix_is_seen_through() {
    for prefix in [
        PREFIX,
        "[0012.34][991]LogTemp: ",
        "LogTemp:Warning: ",
        "LogTemp      Error      ",
        "[2025.03.14-09.26.53:017][991]MyGame: Display: ",
        "",
    ] {
        let log = format!("{prefix}Player X=100 Y=200 Z=300 P=0 Y=90 R=0");
        assert_pose(&read(&log), "Player", POSE, &log);
    }
}

#[test]
fn compact_zeros_and_thousands_marks_are_values() {
    let read = read(&format!("{PREFIX}A_1 V(0) R(0)\n{PREFIX}B_1 V(Z=2.00)\n{PREFIX}C_1 X=1,200 Y=0 Z=-12,000.5"));
    let positions: Vec<_> = read.samples[0].chunks(10).map(|object| &object[..3]).collect();
    assert_eq!(positions, [[0.0, 0.0, 0.0], [0.0, 0.02, 0.0], [0.0, -120.005, 12.0]]);
}

#[test]
fn parts_on_separate_lines_join_the_object_named_before() {
    for lines in [
        &["Cube_1 Location: X=100 Y=200 Z=300", "Position: P=0 Y=90 R=0"][..],
        &["Actor: Cube_1", "X=100 Y=200 Z=300", "P=0 Y=90 R=0"],
    ] {
        let log: String = lines.iter().map(|line| format!("{PREFIX}{line}\n")).collect();
        assert_pose(&read(&log), "Cube_1", POSE, &log);
    }
}

#[test]
fn a_lost_pose_is_flagged_and_holds_the_last_one_or_else_the_first() {
    for lost in
        ["X=1 Y=2 Z=3 P=0 Y=0 R=-nan(ind)", "X=9999999933815812510711506376257961984.000 Y=2 Z=3", "X=0 Y=0 Z=0 W=0"]
    {
        let good = "X=100 Y=200 Z=300 P=0 Y=90 R=0";
        let lines = [lost, good, lost, good].into_iter().zip(0..);
        let read =
            read(&lines.map(|(pose, frame)| format!("[0.{frame}0][{frame}]LogTemp: A_1 {pose}\n")).collect::<String>());
        assert_eq!(read.is_missing, [true, false, true, false], "{lost}");
        assert!(read.samples.iter().flatten().zip(POSE.iter().cycle()).all(|(a, b)| (a - b).abs() < 1e-4), "{lost}");
        assert!(read.report.skipped.is_empty(), "{lost}");
    }
}

#[test]
fn what_is_no_pose_is_counted_by_reason() {
    for (line, reason) in [
        ("LogTemp: A_1 X=9 Y=9 Z=9", Skip::Replaced),
        ("LogTemp: A_1 went from X=1 Y=2 Z=3 to X=4 Y=5 Z=6", Skip::Unclear),
        ("LogTemp: A_1 is at X=1 Y=2 Z=3 and B_2 X=4 Y=5 Z=6", Skip::Unclear),
        ("LogTemp: A_1 Rotation: (0, 90, 0)", Skip::Unclear),
        ("LogTemp: Mouse X=640 Y=480", Skip::Incomplete),
        ("LogTemp: A_1 LinearVelocity X=1 Y=2 Z=3", Skip::OtherVector),
        ("LogSpawn: Warning: SpawnActor failed at the spawn location [X=1 Y=2 Z=3] for [BP_B_C]", Skip::Engine),
        ("LogTemp: Colour (R=1.0,G=0.5,B=0.0,A=1.0) Pitch=1.0", Skip::NoPose),
    ] {
        let read = read(&format!("{PREFIX}A_1 X=1 Y=2 Z=3\n[2025.03.14-09.26.53:017][  1]{line}"));
        assert_eq!(read.names, ["A_1"], "{line}");
        assert_eq!(read.report.skipped.keys().collect::<Vec<_>>(), [&reason], "{line}");
        assert!(read.report.skipped[&reason].example.starts_with("Game.log:2: "));
    }
}

#[test]
fn an_engine_frame_is_one_sample_across_milliseconds_midnight_and_the_counters_wrap() {
    let read = read(
        "[2024.12.31-23.59.59:990][999]LogTemp: A_1 X=100 Y=0 Z=0\n\
         [2024.12.31-23.59.59:992][999]LogTemp: B_1 X=200 Y=0 Z=0\n\
         [2025.01.01-00.00.00:007][  0]LogTemp: B_1 X=300 Y=0 Z=0\n\
         [2025.01.01-00.00.16:674][  0]LogTemp: A_1 X=400 Y=0 Z=0\n",
    );
    assert_eq!(read.times, [0.0, 0.017, 16.684]);
    assert_eq!(
        read.samples.iter().map(|sample| (sample[2], sample[12])).collect::<Vec<_>>(),
        [(1.0, 2.0), (1.0, 3.0), (4.0, 3.0)]
    );
}

#[test]
fn without_times_a_repeated_object_starts_a_frame_and_a_rate_is_needed() {
    let log = "LogTemp: A_1 X=100 Y=0 Z=0\nLogTemp: B_1 X=0 Y=0 Z=0\nLogTemp: A_1 X=200 Y=0 Z=0\n";
    assert!(read_with(log, &ImportOptions::default()).is_err_and(|error| error.to_string().contains("--rate")));
    assert_eq!(
        read_with(log, &ImportOptions { rate_hz: Some(4.0), ..ImportOptions::default() }).unwrap().times,
        [0.0, 0.25]
    );
}

#[test]
fn a_pose_from_before_the_engine_stamps_lines_is_counted_not_timed() {
    let read = read(&format!("LogTemp: Default_1 X=0 Y=0 Z=0\n{PREFIX}A_1 X=1 Y=2 Z=3"));
    assert_eq!((read.names.len(), read.report.skipped[&Skip::Untimed].count), (1, 1));
}

/// One line in each frame, at 50 Hz.
fn frames(messages: impl Iterator<Item = String>) -> String {
    let line = |(frame, message)| format!("[{:07.2}][{:3}]LogTemp: {message}\n", frame as f64 / 50.0, frame % 1000);
    messages.enumerate().map(line).collect()
}

#[test]
fn one_labelled_line_takes_no_poses_from_another_name_wherever_it_is() {
    for (count, stray) in [(6000, 5500), (500, 499), (500, 0)] {
        let message = |frame| match frame == stray {
            true => "Guard Location: X=0 Y=0 Z=700".to_string(),
            false => format!("Guard Head: X={frame}00 Y=0 Z=0"),
        };
        let read = read(&frames((0..count).map(message)));
        assert!(read.report.skipped.is_empty(), "{:?}", read.report.skipped);
        let head = read.names.iter().position(|name| name == "Guard_Head").unwrap();
        assert_eq!(read.names[1 - head], "Guard");
        assert_eq!(read.samples.len(), count);
        for frame in (0..count).filter(|&frame| frame != stray) {
            assert_eq!(read.samples[frame][10 * head + 2], frame as f32);
        }
    }
}

#[test]
fn an_object_that_comes_after_the_sample_has_other_vectors_too() {
    let message = |frame| match frame {
        0 => "A_1 Destination X=900 Y=0 Z=0",
        6000 | 6002 => "B_1 Destination X=900 Y=0 Z=0",
        6001 => "B_1 Location X=200 Y=0 Z=0",
        6003 => "C_1 Location X=300 Y=0 Z=0",
        6004 => "C_1 Aim X=900 Y=0 Z=0",
        _ => "A_1 Location X=100 Y=0 Z=0",
    };
    let read = read(&frames((0..6006).map(message).map(String::from)));
    assert_eq!(read.report.skipped[&Skip::OtherLabel].count, 4);
    assert!(read.samples.iter().all(|sample| [sample[2], sample[12], sample[22]] == [1.0, 2.0, 3.0]));
}

#[test]
fn a_time_after_the_sample_takes_no_poses_from_a_log_without_times() {
    let log = "LogTemp: A_1 X=100 Y=0 Z=0\n".repeat(6000) + PREFIX + "A_1 X=200 Y=0 Z=0\n";
    let read = read_with(&log, &ImportOptions { rate_hz: Some(4.0), ..ImportOptions::default() }).unwrap();
    assert_eq!((read.times.len(), read.times[6000], read.samples[6000][2]), (6001, 1500.0, 2.0));
    assert!(read.report.warnings[0].starts_with("Game.log:6001: the times from here on are not used"));
    let error = read_with(&log, &ImportOptions::default()).err().unwrap();
    assert_eq!(error.message(), "Game.log:6001: this pose has a time, and the first poses have none");
}

#[test]
fn unitys_vectors_need_their_frame_and_coarse_quaternions_are_normalised() {
    let unity = ImportOptions { frame: "unity".parse().ok(), ..ImportOptions::default() };
    for (log, rounded) in [
        ("Cube (1) (2.00, 3.00, 1.00) (0.0, 0.7, 0.0, 0.7)\nUnityEngine.Debug:Log (object)", 1),
        ("Cube (1) position: (2,0, 3,0, 1,0) eulerAngles: (0,0, 90,0, 0,0) colour RGBA(1, 0, 0, 1)", 0),
    ] {
        let read = read_with(log, &unity).unwrap();
        assert_pose(&read, "Cube_1", POSE, log);
        assert_eq!(read.report.details.iter().filter(|(_, text)| text.starts_with("1 quaternion")).count(), rounded);
        assert_eq!(read.report.assumed().next(), Some("lengths in m (--unit)"));
        assert!(
            read_with(log, &ImportOptions::default()).is_err_and(|error| error.to_string().contains("--from unity"))
        );
    }
}

#[test]
fn keys_that_any_program_may_print_do_not_say_the_frame() {
    for log in
        ["A X: 1, Y: 2, Z: 3", "A X=1, Y=2, Z=3", "A x=1 y=2 z=3", "Initialize engine version: 6000.0\nA X=1 Y=2 Z=3"]
    {
        assert!(
            read_with(log, &ImportOptions::default()).is_err_and(|error| error.to_string().contains("--from")),
            "{log}"
        );
    }
    assert_eq!(read("A V(X=1.00, Y=2.00)").names, ["A"]);
}

#[test]
fn angles_of_a_frame_that_often_has_radians_need_their_unit() {
    let log = "rover x=1 y=-2 z=3 yaw=-1.570796";
    let ros = ImportOptions { frame: "ros".parse().ok(), ..ImportOptions::default() };
    assert!(read_with(log, &ros).is_err_and(|error| error.to_string().contains("--angle-unit")));
    assert_pose(&read_with(log, &ImportOptions { angle_unit: "rad".parse().ok(), ..ros }).unwrap(), "rover", POSE, log);
}

#[test]
fn a_pair_with_decimal_commas_is_no_quaternion() {
    let unity = ImportOptions { frame: "unity".parse().ok(), ..ImportOptions::default() };
    assert_eq!(read_with("<b>Head</b> (1,0, 2,0, 3,0)\nStick (0,5, 0,25)", &unity).unwrap().names, ["Head"]);
}

#[test]
fn a_pattern_finds_values_or_only_the_name() {
    for (pattern, message) in [
        (r"^TRACK (?<name>\w+);(?<x>\S+?);(?<y>\S+?);(?<z>\S+?);(?<yaw>\S+)", "TRACK left;100;200;300;90"),
        (r"hand=(?P<name>\w+)", "Player_1 hand=left X=100 Y=200 Z=300 P=0 Y=90 R=0"),
    ] {
        let options = ImportOptions { pattern: Some(pattern.parse().unwrap()), ..ImportOptions::default() };
        let read = read_with(&format!("{PREFIX}Other_1 X=1 Y=1 Z=1\n{PREFIX}{message}"), &options).unwrap();
        assert_pose(&read, "left", POSE, message);
        assert_eq!(read.report.skipped[&Skip::NoMatch].count, 1);
    }
}

#[test]
fn no_cut_or_splice_of_a_log_panics() {
    let log =
        format!("{PREFIX}É_1 (1, 2, 3) V(X=1,5) 1,2,3|0,9,0|1,1,1 Rot: Pitch 1 Yaw 2 Roll 3 Loc: 1 2 3 [é] R=1.#INF\n");
    let cuts: Vec<usize> = log.char_indices().map(|(at, _)| at).collect();
    let mut parser =
        super::Parser::new(&ImportOptions { frame: "unreal".parse().ok(), ..ImportOptions::default() }, "", "A".into())
            .unwrap();
    parser.decide(&[]).unwrap();
    let mut poses = 0;
    for (&end, &start) in cuts.iter().flat_map(|end| cuts.iter().map(move |start| (end, start))) {
        poses += usize::from(matches!(
            parser.parse(&[&log[..end], &log[start..]].concat()),
            Ok(super::parser::Parsed::Pose)
        ));
    }
    assert!(poses > 100, "{poses}");
}
