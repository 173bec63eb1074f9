//! JSON Lines as other programs write them.

use crate::support::Folder;
use crate::table::Table;
use crate::tables::assert_reads;

#[test]
fn json_lines_may_be_flat_nested_or_listed() {
    for line in [
        r#"{"t": T, "name": "A", "x": 2, "y": 3, "z": Z, "rot_x": 0, "rot_y": 90, "rot_z": 0}"#,
        r#"{"time": T, "pose": {"position": {"x": 2, "y": 3, "z": Z}, "orientation": {"w": 0.7071, "x": 0, "y": 0.7071, "z": 0}}}"#,
        r#"{"time": T, "name": "run 1", "objects": {"A": {"pos": [2, 3, Z], "rot": [0, 0.7071, 0, 0.7071]}}}"#,
    ] {
        let [first, second] = [("0", "12.345"), ("0.5", "13.345")].map(|(t, z)| line.replace('T', t).replace('Z', z));
        assert_reads(&format!("{{\"event\": \"start\", \"scale\": 1}}\n{first}\n{second}\n"), "--from unity");
    }
}

#[test]
fn a_ros_stamp_keeps_its_nanoseconds() {
    let folder = Folder::new();
    folder.write("poses.jsonl", r#"{"header": {"stamp": {"nanosec": 62500000, "sec": 7}}, "position": [1, 2, 3]}"#);
    assert_eq!(Table::of(&folder, "poses.jsonl", &["--from", "ros"]).column("time"), [7.0625]);
    folder.write("poses.jsonl", r#"{"t": {"sec": 7, "nsec": 62500000}, "poses": [{"position": [1, 2, 3]}]}"#);
    assert_eq!(Table::of(&folder, "poses.jsonl", &["--from", "ros"]).column("time"), [7.0625]);
}

#[test]
fn keys_name_the_objects_of_a_map_and_escapes_are_read() {
    let folder = Folder::new();
    let line = r#"{"\u0074": 1, "objects": {"\u00e9": {"name": "Cube", "pos": [1,2, 3]}, "B": {"name": "Cube", "pos": ["4", 5, 6]}}}"#;
    folder.write("poses.jsonl", line);
    let table = Table::of(&folder, "poses.jsonl", &["--from", "unity"]);
    assert_eq!(
        (table.column("time"), table.column("é_PosZ"), table.column("B_PosX")),
        (vec![1.0], vec![3.0], vec![4.0])
    );
}

#[test]
fn a_broken_line_gives_none_of_its_poses() {
    let folder = Folder::new();
    let whole = r#"{"t": 0, "objects": [{"name": "A", "pos": [1, 2, 3]}]}"#;
    folder.write("poses.jsonl", format!("{whole}\n{}", &whole.replace('A', "B")[..whole.len() - 1]));
    let summary = folder.ok(&["convert", "poses.jsonl", "--from", "unity", "--dry-run"]);
    assert!(summary.contains("1: A (Neutral)") && summary.contains("1 line with broken JSON"), "{summary}");
}

#[test]
fn what_is_in_doubt_or_past_a_limit_is_refused() {
    let folder = Folder::new();
    for (line, words) in [
        (r#"{"t": 0, "rotation": [0, 0, 1.57]}"#.to_string(), "--angle-unit"),
        (format!("{}1{}", r#"{"a":"#.repeat(1000), "}".repeat(1000)), "limit of 64"),
        (format!(r#"{{"x":1,"y":2,"a":{}{}}}"#, "[".repeat(64), "]".repeat(64)), "limit of 64"),
        (format!(r#"{{{}"a":1}}"#, r#""a":1,"#.repeat(200_000)), "limit of 200000 keys"),
    ] {
        folder.write("poses.jsonl", line);
        folder.refuses(&["convert", "poses.jsonl", "-", "--from", "ros"], &["poses.jsonl:1: ", words]);
    }
}
