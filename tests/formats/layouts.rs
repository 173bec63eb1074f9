//! One file of each layout, made from known motion, and the ways in which people save them.

use crate::stream::{Stream, case, case_text, convert, refuses};
use crate::support::Folder;

const CASES: [(&str, &[&str], &str); 8] = [
    ("motive.csv", &[], "wand visor"),
    ("vicon-objects.csv", &[], "Cart"),
    ("vicon-markers.csv", &[], "Walker_Heel Walker_Toe"),
    ("qualisys.tsv", &[], "Heel Toe_01"),
    ("markers.trc", &["--from", "gltf"], "Heel Toe"),
    ("skeleton.bvh", &["--unit", "cm"], "Pelvis Chest"),
    ("kitti.txt", &["--from", "opencv", "--rate", "10"], "kitti"),
    ("sub-01_task-a_tracksys-b_motion.tsv", &["--from", "unity"], "hip crown"),
];

/// The expected files hold a lost pose where it last was.
fn expected(file: &str) -> Stream {
    let mut stream = Stream::from_csv(&case_text(&format!("{}.expected.csv", file.rsplit_once('.').unwrap().0)));
    if ["motive.csv", "vicon-markers.csv", "markers.trc"].contains(&file) {
        stream.rows[3..5].iter_mut().for_each(|row| row[11..21].fill(f64::NAN));
    }
    stream
}

#[test]
fn each_layout_gives_its_motion_as_a_valid_stream() {
    let folder = Folder::new();
    for (file, options, names) in CASES {
        let found = Stream::of(&folder, &case(file), options);
        found.assert_like(&expected(file));
        assert_eq!(found.names.join(" "), names);
        folder.ok(&[&["validate", &case(file)], options].concat());
    }
}

#[test]
fn a_copy_with_decimal_commas_padded_rows_and_other_line_ends_gives_the_same() {
    for (file, options, _) in &CASES[..7] {
        let padding = if file.ends_with(".csv") { ";;\r\n" } else { "\t\t\r\n" };
        let saved = case_text(file).replace(',', ";").replace('.', ",").replace('\n', padding);
        convert(&saved, options).assert_like(&expected(file));
    }
}

/// One marker, in millimetres.
fn trc(separator: &str, rows: &str) -> String {
    format!("PathFileType\t4\nDataRate\tUnits\n1\tmm\nFrame#\tTime\tA\n{rows}").replace('\t', separator)
}

#[test]
fn a_mark_that_may_stand_for_thousands_is_refused_until_an_option_settles_it() {
    // The second has both marks beyond doubt, and most of its numbers have points.
    for rows in ["1\t0\t1,250\t2,000\t3,000\n", "1\t0.0\t1,250\t0.5\t0.5\n2\t1.0\t0,5\t0\t0\n"] {
        refuses(&trc("\t", rows), &["--from", "unity"], &["take.txt:5", "1,250", "--decimal comma"]);
    }
    for (mark, x_m) in [("comma", 0.00125), ("point", 1.25)] {
        let found = convert(&trc("\t", "1\t0\t1,250\t0\t0\n"), &["--from", "unity", "--decimal", mark]);
        assert_eq!(found.rows[0][1], x_m);
    }
}

#[test]
fn the_separator_option_overrides_the_header() {
    let text = trc(" ", "1 0 1000 2000 3000\n").replace("DataRate ", "DataRate\t");
    refuses(&text, &["--from", "unity"], &["take.txt:3", "unit"]);
    let found = convert(&text, &["--from", "unity", "--separator", "space"]);
    assert_eq!(found.rows[0][1..4], [1.0, 2.0, 3.0]);
}

#[test]
fn the_summary_says_what_is_assumed_until_an_option_settles_it() {
    let folder = Folder::new();
    for (file, assumed) in [
        ("motive.csv", &["the frame gltf"][..]),
        ("vicon-objects.csv", &["the frame ros"]),
        ("qualisys.tsv", &["the frame ros", "lengths in mm"]),
        ("skeleton.bvh", &["the frame gltf", "lengths in cm"]),
    ] {
        let usual = Stream::of(&folder, &case(file), &[]);
        usual.assert_says(assumed);
        let settled = Stream::of(&folder, &case(file), &["--from", "unity", "--unit", "m"]);
        assert!(!settled.said.contains("assumed"), "{}", settled.said);
        assert_ne!(settled.rows[0][1..4], usual.rows[0][1..4]);
    }
}

#[test]
fn a_row_with_a_cell_too_many_or_too_few_is_left_out_and_a_word_for_a_number_is_refused() {
    let text = case_text("vicon-objects.csv");
    for (damaged, warning) in
        [("2,0,1,0952912", "take.txt:7: the row has values past"), ("2,1.0952912", "too few cells")]
    {
        let found = convert(&text.replace("2,0,1.0952912", damaged), &[]);
        assert_eq!(found.times()[..2], [0.0, 0.02]);
        found.assert_says(&["warning", warning]);
    }
    refuses(&text.replace("1.0952912", "1.09.52"), &[], &["take.txt:7", "column 3", "\"1.09.52\""]);
}

#[test]
fn exports_that_were_joined_or_shuffled_are_refused() {
    for (file, options, _) in &CASES[..5] {
        refuses(&case_text(file).repeat(2), options, &["joined"]);
    }
    refuses(&case_text("vicon-objects.csv").replace("\n3,0,", "\n1,0,"), &[], &["take.txt:8", "goes back"]);
}

#[test]
fn a_cut_file_gives_its_whole_frames_and_a_warning() {
    for (file, options, _) in &CASES[1..7] {
        let text = case_text(file);
        let found = convert(&text[..text.rfind([',', '\t', ' ']).unwrap()], options);
        found.assert_says(&["warning", "too few cells"]);
        assert_eq!(found.rows.len(), 11, "{file}");
    }
    // These are cut in the last value of an object.
    let text = case_text("vicon-objects.csv");
    convert(&text[..text.len() - 12], &[]).assert_says(&["take.txt:17", "may be cut"]);
    let text = case_text("motive.csv");
    let found = convert(&text[..text.len() - 22], &[]);
    found.assert_says(&["take.txt:19", "may be cut"]);
    assert_eq!(found.rows.len(), 11);
}

#[test]
fn exports_merge_unless_they_give_one_object_twice() {
    let folder = Folder::new();
    let merged = folder.ok(&["convert", &case("vicon-objects.csv"), &case("qualisys.tsv"), "-"]);
    assert_eq!(Stream::from_csv(&merged).names, ["Cart", "Heel", "Toe_01"]);
    for file in [case("motive.csv"), case("skeleton.bvh")] {
        folder.refuses(&["convert", &file, &file, "-"], &["cannot be lined up"]);
    }
}
