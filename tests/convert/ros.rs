//! The text that ROS's tools export.

use crate::support::Folder;
use crate::table::converted;
use crate::tables::assert_reads;

#[test]
fn every_export_gives_the_same_poses_at_the_messages_own_times() {
    let pose = "X,-2,3,,0,0,-0.7071,0.7071";
    let paths =
        "P.position.x,P.position.y,P.position.z,,P.orientation.x,P.orientation.y,P.orientation.z,P.orientation.w";
    for (headers, first, second) in [
        (format!("%time,field.header.seq,{}", paths.replace('P', "field.pose.pose")), "9000000000,1", "9500000000,2"),
        (
            format!("Time,header.stamp.secs,header.stamp.nsecs,{}", paths.replace('P', "pose")),
            "70,8,750000000",
            "71,9,250000000",
        ),
        (format!("time_sec,time_nsec,{}", paths.replace("P.", "")), "8,750000000", "9,250000000"),
        (
            "rosbagTimestamp,header,stamp,secs,nsecs,pose,position,x,y,z,orientation,x,y,z,w".into(),
            "1,,,8,750000000,,",
            "2,,,9,250000000,,",
        ),
    ] {
        let rows = [(first, "12.345"), (second, "13.345")].map(|(time, x)| format!("{time},{}", pose.replace('X', x)));
        assert_reads(&format!("{headers}\n{}", rows.join("\n")), "--from ros");
    }
}

#[test]
fn echoed_transforms_are_named_by_their_child_frames() {
    let folder = Folder::new();
    let transform = |parent, child, x| {
        format!(
            "- header:\n    stamp:\n      sec: 7\n      nanosec: 500000000\n    frame_id: {parent}\n  \
             child_frame_id: \"{child}\"\n  transform:\n    translation:\n      x: {x}\n      y: 0\n      z: 0\n"
        )
    };
    folder.write("tf.txt", format!("transforms:\n{}{}---\n", transform("map", "base", 1), transform("base", "arm", 2)));
    folder.refuses(&["convert", "tf.txt", "-", "--from", "ros"], &["such as map and base", "--exclude arm"]);
    folder.write("tf.txt", format!("transforms:\n{}{}---\n", transform("map", "base", 1), transform("map", "arm", 2)));
    let (table, _) = converted(&folder, "tf.txt", "--from ros");
    assert_eq!(
        (table.column("time"), table.column("base_PosZ"), table.column("arm_PosZ")),
        (vec![7.5], vec![1.0], vec![2.0])
    );
}

#[test]
fn columns_that_may_hold_any_object_are_refused() {
    let folder = Folder::new();
    let headers = ["0", "1"].map(|index| {
        format!("field.transforms{index}.transform.translation.x,field.transforms{index}.transform.translation.y")
    });
    folder.write("tf.csv", format!("%time,{}\n1,2,3,4,5\n", headers.join(",")));
    folder.refuses(&["convert", "tf.csv", "-", "--from", "ros"], &["several transforms"]);
    folder.refuses(&["convert", "tf.csv", "-", "--columns", "nanosec,x,y"], &["nanosec needs sec"]);
}
