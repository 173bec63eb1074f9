//! What is decided once for a file, how the summary shows it, and the options that override it.

use crate::support::Folder;
use crate::table::converted;
use crate::tables::assert_reads;

/// An Unreal log in which each frame prints these messages.
fn log(frames: usize, messages: &[&str]) -> String {
    let line = |frame: usize, message| {
        format!("[{}.{:02}][{:3}]LogBlueprintUserMessages: {message}\n", frame / 50, frame % 50 * 2, frame % 1000)
    };
    (0..frames).flat_map(|frame| messages.iter().map(move |message| line(frame, message))).collect()
}

#[test]
fn the_summary_shows_each_part_of_the_plan_with_its_option() {
    let folder = Folder::new();
    folder.write("poses.csv", "t;PosX;PosY;PosZ\n0;0,5;1;2\n");
    let (_, said) = converted(&folder, "poses.csv", "--from unity");
    for row in [
        "separator semicolon (--separator)",
        "numbers   decimal comma (--decimal)",
        "columns   time=t,x=PosX,y=PosY,z=PosZ (--columns)",
        "encoding  ASCII (--encoding)",
    ] {
        assert!(said.contains(row), "no {row:?} in\n{said}");
    }
}

#[test]
fn the_format_and_the_separator_can_be_overridden() {
    let folder = Folder::new();
    folder.write("poses.txt", "note\tx\ty\nLogTemp: hello\t1\t2\n");
    folder.refuses(&["convert", "poses.txt", "-", "--from", "unity"], &["no poses"]);
    assert_eq!(converted(&folder, "poses.txt", "--from unity --input-format table").0.rows[0][1..3], [1.0, 2.0]);
    folder.write("poses.txt", "1,5 2,5\n");
    let (table, _) = converted(&folder, "poses.txt", "--from unity --separator space --columns x,y");
    assert_eq!(table.rows[0][1..3], [1.5, 2.5]);
}

#[test]
fn western_names_are_read_as_windows_1252_however_late_they_come() {
    let folder = Folder::new();
    let names = [
        "Équipier_1",
        "Tête",
        "Señal",
        "Größe",
        "Ñandú",
        "Øre",
        "Þór",
        "Cœur",
        "µ1",
        "é",
        "Mão_ção",
        "ÄÖÜ",
        "N°1",
        "a’b",
    ];
    let cases = names.into_iter().flat_map(|name| [(name, 0, 1), (name, 0, 300)]).chain([("Tête", 700_000, 1)]);
    for (name, padding, count) in cases {
        let rows: String = (0..count).map(|time| format!("{time},{name},1,2,3\n")).collect();
        let text = format!("t,name,x,y,z\n{}{rows}", format!("{}\n", " ".repeat(999)).repeat(padding / 1000));
        folder.write("poses.csv", encoding_rs::WINDOWS_1252.encode(&text).0);
        assert_eq!(converted(&folder, "poses.csv", "--from unity").0.objects(), [name], "{count} rows");
    }
    folder.write("poses.csv", encoding_rs::WINDOWS_1251.encode("t,name,x,y\n0,Голова,1,2\n0,Левая рука,1,2\n").0);
    assert_eq!(converted(&folder, "poses.csv", "--from unity").0.objects(), ["Голова", "Левая рука"]);
}

#[test]
fn one_number_style_holds_for_a_log_whose_poses_start_far_down() {
    let folder = Folder::new();
    let boot = "LogInit: Display: Ready\n".repeat(6000);
    for (first, second) in
        [("1,236", "1,000.5"), ("1.236", "1.000,5"), ("1\u{202f}236", "1\u{202f}000,5"), ("1’236", "1’000.5")]
    {
        folder.write(
            "Game.log",
            boot.clone() + &log(2, &[&format!("[A_1] X={first} Y=0 Z=0"), &format!("[B_1] X={second} Y=0 Z=0")]),
        );
        let (table, _) = converted(&folder, "Game.log", "");
        assert_eq!((table.column("A_1_PosZ")[0], table.column("B_1_PosZ")[0]), (12.36, 10.005), "{first}");
    }
}

#[test]
fn a_number_in_another_style_is_counted_and_changes_nothing() {
    let folder = Folder::new();
    let rows: String = (0..600).map(|time| format!("{time};0.5;1\n")).collect();
    folder.write("poses.csv", format!("t;x;y\n{rows}600;0,5;1\n"));
    let (table, said) = converted(&folder, "poses.csv", "--from unity");
    assert!(table.missing("poses") == [600] && said.contains("1 line with another decimal mark"), "{said}");
}

#[test]
fn an_engines_vector_in_a_cell_keeps_its_points_among_decimal_commas() {
    assert_reads(
        "t;location;yaw\n0;X=1234.500 Y=200.000 Z=300.000;90\n0,5;X=1334.500 Y=200.000 Z=300.000;90",
        "--from unreal",
    );
}

#[test]
fn a_vector_under_another_label_is_not_the_position() {
    let folder = Folder::new();
    for (own, other) in [
        ("Guard_1 Location", "Guard_1 Vitesse"),
        ("Guard_1 is at", "Guard_1 heads for"),
        ("Guard Location:", "Guard Destination:"),
        ("Location of Guard:", "Destination of Guard:"),
        ("[BP_Guard_C_0] Position:", "[BP_Guard_C_0] Ziel:"),
        ("Guard_1 Location", "Guard_1 TargetLocation"),
    ] {
        let (own, other) = (&*format!("{own} X=100 Y=0 Z=0"), &*format!("{other} X=900 Y=0 Z=0"));
        for messages in [[own, other], [other, own]] {
            folder.write("Game.log", log(3, &messages));
            let (table, said) = converted(&folder, "Game.log", "");
            assert!(table.objects().len() == 1 && table.rows.iter().all(|row| row[3] == 1.0), "{messages:?}");
            assert!(said.contains("3 lines with a vector under another label"), "{said}");
        }
    }
}

#[test]
fn two_unknown_labels_are_refused_until_a_pattern_chooses() {
    let folder = Folder::new();
    folder.write("Game.log", log(3, &["Guard_1 Lieu X=100 Y=0 Z=0", "Guard_1 Vitesse X=900 Y=0 Z=0"]));
    folder.refuses(&["convert", "Game.log", "-"], &["\"Lieu\", \"Vitesse\"", "--pattern"]);
    assert_eq!(converted(&folder, "Game.log", r"--pattern (?<name>\w+).Lieu").0.column("Guard_1_PosZ"), [1.0; 3]);
}

#[test]
fn each_players_copy_of_an_actor_is_an_object() {
    let folder = Folder::new();
    let messages = [
        "[BP_A_C_0] Server: X=100 Y=0 Z=0",
        "[BP_A_C_0] Client 1: X=200 Y=0 Z=0",
        "[BP_A_C_0] Client 2: X=300 Y=0 Z=0",
    ];
    folder.write("Game.log", log(2, &messages));
    let (table, _) = converted(&folder, "Game.log", "");
    assert_eq!(table.objects(), ["BP_A_C_0_Server", "BP_A_C_0_Client_1", "BP_A_C_0_Client_2"]);
    assert_eq!(table.column("BP_A_C_0_Client_2_PosZ"), [3.0; 2]);
    folder.write("Game.log", log(2, &messages[1..2]));
    assert_eq!(converted(&folder, "Game.log", "").0.objects(), ["BP_A_C_0"]);
}

#[test]
fn a_timecode_needs_its_rate_and_may_drop_frames() {
    let folder = Folder::new();
    folder
        .write("Game.log", "[00:00:59;29][ 1]LogTemp: A_1 X=0 Y=0 Z=0\n[00:01:00;02][ 2]LogTemp: A_1 X=100 Y=0 Z=0\n");
    folder.refuses(&["convert", "Game.log", "-"], &["Game.log:1", "timecode", "--rate"]);
    folder.refuses(&["convert", "Game.log", "-", "--rate", "25"], &["here 29"]);
    assert_eq!(converted(&folder, "Game.log", "--rate 29.97").0.column("A_1_PosZ"), [0.0, 1.0]);
}

#[test]
fn columns_name_the_parts_of_several_objects() {
    let folder = Folder::new();
    folder.write("poses.csv", "0,1,2,3,4\n");
    assert_eq!(
        converted(&folder, "poses.csv", "--from unity --columns time,hip_x,hip_y,knee_x,knee_y").0.column("knee_PosY"),
        [4.0]
    );
    folder.write("poses.csv", "t,x,y,goal_pos_x,goal_pos_y\n0,1,2,3,4\n");
    assert!(converted(&folder, "poses.csv", "--from unity").1.contains("the columns of goal are ignored"));
    let (table, _) = converted(&folder, "poses.csv", "--from unity --columns car_x=x,car_y=y");
    assert_eq!((table.column("car_PosY"), table.column("goal_PosX")), (vec![2.0], vec![3.0]));
}

#[test]
fn bare_axes_are_a_quaternion_only_if_their_values_are() {
    for (headers, rotation) in
        [("x,y,z,x,y,z,w", "0,.7071,0,.7071"), ("a_px,a_py,a_pz,a_w,a_x,a_y,a_z", ".7071,0,.7071,0")]
    {
        assert_reads(&format!("t,{headers}\n0,2,3,12.345,{rotation}\n0.5,2,3,13.345,{rotation}"), "--from unity");
    }
    let folder = Folder::new();
    folder.write("points.csv", "t,x,y,z,w\n0,0,0,0,1\n1,0.1,0,0,1\n");
    assert_eq!(converted(&folder, "points.csv", "--from unity").0.column("points_PosX"), [0.0, 0.1]);
    assert_reads("t,x,y,z,w,yaw\n0,2,3,12.345,1,90\n0.5,2,3,13.345,1,90", "--from unity");
}

#[cfg(unix)]
#[test]
fn piped_text_is_not_named_after_its_pipe() {
    let folder = Folder::new();
    folder.write("poses.csv", "t,x,y,z\n0,1,2,3\n");
    for input in ["-", "/dev/stdin", "/dev/fd/0"] {
        let mut command = folder.command(&["convert", input, "-", "--from", "unity"]);
        let output = command.stdin(std::fs::File::open(folder.path("poses.csv")).unwrap()).output().unwrap();
        assert!(output.stdout.starts_with(b"time,object_PosX"), "{output:?}");
    }
}
