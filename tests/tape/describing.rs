//! `info` and `diff`.

use posetape::{Header, Object};
use serde_json::json;

use crate::support::Folder;
use crate::{Frame, drift, header, written};

/// A folder with `a.ptape`, and `b.ptape`, which is the same after `change`.
fn pair(change: impl FnOnce(&mut Vec<Frame>)) -> Folder {
    let folder = Folder::new();
    let mut frames = drift(120);
    folder.write("a.ptape", written(&header(2), &frames, 50));
    change(&mut frames);
    folder.write("b.ptape", written(&header(2), &frames, 70));
    folder
}

fn diff(folder: &Folder, code: i32, options: &[&str]) -> String {
    folder.exits(code, &[&["diff", "a.ptape", "b.ptape"], options].concat()).stdout
}

#[test]
fn info_describes_a_file() {
    let info = pair(|_| {}).json(&["info", "a.ptape", "--json"]);
    let facts = ["name", "type", "rate", "frames", "duration", "complete"].map(|field| info[field].clone());
    assert_eq!(json!(facts), json!(["Test", "Transforms", 60.0, 120, 2.0, true]));
    assert_eq!(info["objects"][1], json!({"name": "Civil_1", "entity_type": "Civil"}));
}

#[test]
fn info_finds_damage_in_the_middle_of_a_file() {
    let folder = pair(|_| {});
    let mut file = folder.read("a.ptape");
    let second_chunk = memchr::memmem::find_iter(&file, b"CHNK").nth(1).unwrap();
    file[second_chunk + 40] ^= 0xff;
    folder.write("a.ptape", file);
    let ran = folder.exits(0, &["info", "a.ptape", "--json"]);
    assert!(ran.stdout.contains("\"frames\": 50,") && ran.stdout.contains("\"complete\": false"), "{}", ran.stdout);
    assert!(ran.stderr.contains(&format!("warning: a.ptape: byte {second_chunk}: ")), "{}", ran.stderr);
}

#[test]
fn a_missing_or_empty_file_is_named() {
    let folder = Folder::new();
    folder.write("empty.ptape", "");
    folder.refuses(&["info", "empty.ptape"], &["empty.ptape", "empty"]);
    folder.refuses(&["info", "absent.ptape"], &["absent.ptape"]);
}

#[test]
fn one_bit_is_a_difference_unless_tolerated() {
    let folder = pair(|frames| frames[77].1[12] += 1);
    assert!(diff(&folder, 1, &[]).contains("first at frame 77, Civil_1 PosZ"));
    assert!(diff(&folder, 0, &["--tolerance", "0.001"]).contains("largest in position: 6.10e-5 m at frame 77"));
}

#[test]
fn a_quaternion_equals_its_opposite() {
    let folder = pair(|frames| frames[3].1[6] = (-1f32).to_bits());
    assert!(diff(&folder, 0, &[]).starts_with("same"));
}

#[test]
fn rotations_are_compared_by_their_angle() {
    let (sin, cos) = 1f32.to_radians().sin_cos();
    let folder = pair(|frames| (frames[5].1[4], frames[5].1[6]) = ((-sin).to_bits(), (-cos).to_bits()));
    assert!(
        diff(&folder, 1, &["--tolerance", "9", "--angle-tolerance", "1.99"])
            .contains("2.0000 degrees at frame 5, Civil_0 RotY")
    );
    diff(&folder, 0, &["--angle-tolerance", "2.01"]);
}

#[test]
fn no_tolerance_covers_a_nan() {
    let folder = pair(|frames| frames[9].1[0] = f32::NAN.to_bits());
    assert!(diff(&folder, 1, &["--tolerance", "1000000"]).contains("against NaN"));
}

#[test]
fn times_count_from_each_first_frame() {
    let shift = |frames: &mut [Frame], by_s: f64| {
        frames.iter_mut().for_each(|(time, _)| *time = (f64::from_bits(*time) + by_s).to_bits())
    };
    diff(&pair(|frames| shift(frames, 5000.0)), 0, &[]);
    let folder = pair(|frames| shift(&mut frames[60..], 0.001));
    assert!(diff(&folder, 1, &[]).contains("first at frame 60, time"));
    diff(&folder, 0, &["--time-tolerance", "0.002"]);
    diff(&folder, 0, &["--ignore-time"]);
}

#[test]
fn length_names_and_entity_types_are_differences() {
    assert!(diff(&pair(|frames| frames.truncate(119)), 1, &[]).contains("120 frames against 119"));
    assert!(diff(&pair(|frames| *frames = drift(130)), 1, &[]).contains("120 frames against 130"));
    let folder = pair(|_| {});
    for (second, words) in [
        (Object::new("Other", "Civil"), "name of object 1"),
        (Object::new("Civil_1", "Enemy"), "entity type of Civil_1"),
    ] {
        let header = Header::transforms("Test", 60.0, vec![Object::new("Civil_0", "Civil"), second]).unwrap();
        folder.write("b.ptape", written(&header, &drift(120), 50));
        assert!(diff(&folder, 1, &[]).contains(words));
    }
}

#[test]
fn a_recording_under_another_name_still_has_its_entity_types_compared() {
    let folder = pair(|_| {});
    let objects = vec![Object::new("Civil_0", "Civil"), Object::new("Civil_1", "Enemy")];
    folder.write("b.bak", written(&Header::transforms("Test", 60.0, objects).unwrap(), &drift(120), 50));
    assert!(folder.exits(1, &["diff", "a.ptape", "b.bak"]).stdout.contains("entity type of Civil_1"));
}
