//! A pose that was not measured is missing, and its frame stays.

use crate::faults::{assert_near, fault};
use crate::support::Folder;
use crate::table::{Table, converted};

#[test]
fn lost_tracking_is_missing_and_keeps_its_frames_and_the_rate() {
    let (table, said) = converted(&Folder::new(), &fault("lost-tracking.csv"), "--from unity");
    assert_near(&table.column("time"), &[0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]);
    assert_eq!(table.missing("Hand"), [3, 4, 7]);
    assert!(said.contains("rate      10 Hz") && said.contains("missing   Hand in 3 frames"), "{said}");
    assert!(!said.contains("skipped"), "{said}");
}

#[test]
fn every_way_to_say_that_a_pose_is_lost_gives_a_missing_one() {
    let folder = Folder::new();
    for lost in [
        ",,,,,,",
        "1,,3,0,0,0,1",
        "1,2,3,,,,",
        "n/a,n/a,n/a,NA,null,#N/A,n/a",
        "inf,2,3,0,0,0,1",
        "0,0,0,0,0,0,0",
        "1,2,3,0,0,0,7",
    ] {
        for (header, time) in [("t,", "1,"), ("trial,", "a,")] {
            let pose = "1,2,3,0,0,0,1";
            folder.write("a.csv", format!("{header}x,y,z,qx,qy,qz,qw\n0,{pose}\n{time}{lost}\n2,{pose}\n"));
            let (table, said) =
                converted(&folder, "a.csv", if time == "1," { "--from unity" } else { "--from unity -r 1" });
            assert_eq!((table.column("time"), table.missing("a")), (vec![0.0, 1.0, 2.0], vec![1]), "{lost}");
            assert!(!said.contains("skipped"), "{said}");
        }
    }
    for lost in [r#""position":null"#, r#""position":[null,null,null]"#, r#""pose":null"#] {
        folder.write("a.jsonl", format!("{{\"t\":0,\"position\":[1,2,3]}}\n{{\"t\":1,{lost}}}\n"));
        assert_eq!(converted(&folder, "a.jsonl", "--from unity").0.missing("a"), [1], "{lost}");
    }
}

#[test]
fn a_trackers_zeros_are_missing_unless_values_are_kept() {
    let folder = Folder::new();
    let (table, _) = converted(&folder, &fault("zero.trc"), "--from gltf");
    assert_eq!((table.missing("Heel"), table.missing("Toe")), (vec![], vec![3, 4]));
    assert_eq!(converted(&folder, &fault("zero.trc"), "--from gltf --keep-invalid").0.column("Toe_PosX")[3], 0.0);
    folder.write(
        "vicon.csv",
        "Objects\n100\n,,A:A\nFrame,Sub Frame,RX,RY,RZ,TX,TY,TZ\n,,rad,rad,rad,mm,mm,mm\n\
         1,0,0,0,0,5,0,0\n2,0,0,0,0,0,0,0\n3,0,0,1,0,0,0,0\n",
    );
    assert_eq!(converted(&folder, "vicon.csv", "").0.missing("A"), [1]);
}

#[test]
fn an_empty_cell_is_missing_even_where_values_are_kept() {
    let (_, said) = converted(&Folder::new(), &fault("lost-tracking.csv"), "--from unity --keep-invalid");
    assert!(said.contains("missing   Hand in 1 frame"), "{said}");
}

#[test]
fn a_lost_object_is_missing_until_its_next_pose_and_a_silent_one_is_idle() {
    let folder = Folder::new();
    let lines =
        [(0, "A_1", "1"), (0, "B_1", "1"), (0, "C_1", "1"), (1, "B_1", "nan"), (2, "A_1", "2"), (3, "B_1", "3")];
    let line = |(frame, name, x)| format!("[0.{frame}0][{frame}]LogTemp: {name} X={x} Y=0 Z=0\n");
    folder.write("Game.log", lines.map(line).concat());
    let (table, _) = converted(&folder, "Game.log", "");
    assert_eq!(["A_1", "B_1", "C_1"].map(|name| table.missing(name)), [vec![], vec![1, 2], vec![]]);
}

#[test]
fn an_object_that_is_lost_throughout_stays_and_a_part_that_it_never_has_is_not_lost() {
    let folder = Folder::new();
    for text in
        ["t,a_x,a_y,b_x,b_y\n0,1,2,,\n", "t,name,x,y\n0,a,1,2\n0,b,lost,lost\n", "t,name,x,y,yaw\n0,a,1,2,\n0,b,,,\n"]
    {
        folder.write("poses.csv", text);
        let (table, _) = converted(&folder, "poses.csv", "--from unity");
        assert_eq!((table.missing("a"), table.missing("b")), (vec![], vec![0]), "{text}");
    }
}

#[test]
fn our_own_tables_read_back_with_the_same_poses_missing() {
    let folder = Folder::new();
    folder.write("poses.csv", "t,a_x,a_y,b_x,b_y,c_x,c_y\n0,,,1,2,,\n1,,,,,,\n2,3,4,5,6,,\n");
    let bids = "set/sub-1/motion/sub-1_task-a_tracksys-TransformSim_motion.tsv";
    for (written, read, options) in [
        ("own.csv", "own.csv", ""),
        ("own.jsonl", "own.jsonl", ""),
        ("ros.parquet --to ros", "ros.parquet", "--from ros"),
        ("set --format bids --subject 1 --task a", bids, ""),
    ] {
        folder.ok(&format!("convert poses.csv {written} --from unity").split(' ').collect::<Vec<_>>());
        let (table, said) = converted(&folder, read, options);
        assert_eq!(["a", "b", "c"].map(|name| table.missing(name)), [vec![0, 1], vec![1], vec![0, 1, 2]], "{read}");
        assert!(said.contains("missing   a in 2 frames, b in 1 frame, c in 3 frames"), "{said}");
    }
}

#[test]
fn a_merge_crosses_no_hole_of_over_four_of_an_objects_own_intervals() {
    let folder = Folder::new();
    let write = |name: &str, frames: Vec<u32>| {
        let rows: String = frames.iter().map(|&frame| format!("{},1,2,3\n", f64::from(frame) / 10.0)).collect();
        folder.write(name, format!("t,x,y,z\n{rows}"));
    };
    write("full.csv", (0..100).collect());
    write("slow.csv", (0..100).step_by(10).collect());
    write("holed.csv", (0..100).filter(|frame| !(11..14).contains(frame) && !(41..46).contains(frame)).collect());
    write("short.csv", (6..93).collect());
    folder.write("idle.log", "[0.00][0]LogTemp: A_1 X=0 Y=0 Z=0\n[0.10][1]LogTemp: A_1 X=1 Y=0 Z=0\n");
    let files = ["full.csv", "slow.csv", "idle.log", "holed.csv", "short.csv"];
    let table = Table::parse(&folder.ok(&[&["convert"], &files[..], &["-", "--from", "unity"]].concat()));
    assert_eq!(["full", "slow", "A_1"].map(|name| table.missing(name).len()), [0; 3]);
    assert_eq!(table.missing("holed"), [41, 42, 43, 44, 45]);
    assert_eq!(table.missing("short"), [0, 1, 97, 98, 99]);
}

#[test]
fn resampling_crosses_no_hole_in_an_objects_rows() {
    let folder = Folder::new();
    let b = |time| if (8..30).contains(&time) { String::new() } else { format!("{time},b,{time},0\n") };
    let rows: String = (0..38).map(|time| format!("{time},a,0,0\n{}", b(time))).collect();
    folder.write("poses.csv", format!("t,name,x,y\n{rows}"));
    let (_, said) = converted(&folder, "poses.csv", "--from unity --rate 1");
    assert!(said.contains("missing   b in 22 frames"), "{said}");
}
