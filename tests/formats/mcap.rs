//! Our own MCAP files, read back. Other programs' bags are in tests/interop/test_ros.py.

use crate::stream::Stream;
use crate::support::Folder;

fn simulated(seconds: &str) -> Folder {
    let folder = Folder::new();
    folder.ok(&["simulate", "--seed", "7", "--duration", seconds, "-o", "run.ptape"]);
    folder
}

#[test]
fn either_encoding_in_any_frame_gives_back_the_stream() {
    let folder = simulated("1");
    let described = |file| {
        let info = folder.json(&["info", file, "--json"]);
        ["name", "source_id", "rate", "objects"].map(|key| info.get(key).unwrap().clone())
    };
    for options in [&[][..], &["--to", "unreal", "--to-unit", "mm"], &["--format", "ros2"]] {
        folder.ok(&[&["convert", "run.ptape", "run.mcap", "--force"], options].concat());
        Stream::of(&folder, "run.mcap", &[]).assert_like(&Stream::of(&folder, "run.ptape", &[]));
        assert_eq!(described("run.mcap"), described("run.ptape"));
    }
    assert_eq!(Stream::of(&folder, "run.mcap", &["--only", "Target_01", "--rate", "10"]).rows[9].len(), 11);
    folder.refuses(&["convert", "run.mcap", "-", "--stream", "/odom"], &["/odom", "/tf: tf2_msgs/msg/TFMessage, 60"]);
    folder.refuses(
        &["convert", "run.ptape", "b.mcap", "--format", "ros2", "--to", "unity"],
        &["always in the frame ros"],
    );
}

#[test]
fn a_cut_or_damaged_file_gives_the_chunks_before_the_fault() {
    let folder = simulated("40");
    folder.ok(&["convert", "run.ptape", "run.mcap", "--format", "ros2"]);
    let whole = folder.read("run.mcap");
    let (mut damaged, place) = (whole.clone(), whole.len() * 9 / 10);
    damaged[place] ^= 0x10;
    for bytes in [&whole[..place], &damaged] {
        folder.write("bad.mcap", bytes);
        let ran = folder.exits(0, &["info", "bad.mcap", "--json"]);
        let info: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
        assert!(ran.stderr.contains("bad.mcap: byte") && info["complete"] == false, "{ran:?}");
        assert!((1000..2400).contains(&info["frames"].as_u64().unwrap()), "{info}");
    }
    folder.write("bad.mcap", &whole[..100]);
    folder.refuses(&["info", "bad.mcap"], &["cut short", "no message"]);
    folder.write("bad.mcap", "time,x,y,z\n");
    folder.refuses(&["info", "bad.mcap"], &["does not start like an MCAP"]);
}
