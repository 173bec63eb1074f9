//! Several runs in one file, and one run in several files.

use crate::support::Folder;
use crate::table::Table;

const LOG: &str = "\
[2025.03.14-09.00.00:000][  1]LogTemp: A_1 X=100 Y=0 Z=0
[2025.03.14-09.00.00:500][  2]LogTemp: A_1 X=200 Y=0 Z=0
[2025.03.14-12.00.00:000][  7]LogTemp: B_1 X=300 Y=0 Z=0
[2025.03.14-12.00.05:000][  9]LogWorld: Bringing World /Game/UEDPIE_0_Map.Map up for play (max tick rate 0)
[2025.03.14-12.00.06:000][ 10]LogTemp: A_1 X=400 Y=0 Z=0
";

#[test]
fn play_sessions_are_listed_rather_than_bridged() {
    let folder = Folder::new();
    folder.write("Game.log", LOG);
    let words = [
        "3 separate sessions",
        "2 frames, 2 poses over 0.500 s",
        "line 3, after 10800 s",
        "line 5, after play",
        "--session",
    ];
    folder.refuses(&["convert", "Game.log", "run.ptape"], &words);
    folder.refuses(&["convert", "Game.log", "run.ptape", "--session", "4"], &["no session 4"]);
}

#[test]
fn a_session_is_chosen_by_number_or_as_the_last_or_all_are_joined() {
    let folder = Folder::new();
    folder.write("Game.log", LOG);
    let session = |choice| Table::of(&folder, "Game.log", &["--session", choice]);
    assert_eq!(session("1").column("A_1_PosZ"), [1.0, 2.0]);
    assert_eq!(session("2").objects(), ["B_1"]);
    assert_eq!((session("last").column("time"), session("last").column("A_1_PosZ")), (vec![0.0], vec![4.0]));
    assert_eq!(session("all").column("time"), [0.0, 0.5, 10_800.0, 10_806.0]);
}

#[test]
fn a_rate_invents_no_motion_between_joined_sessions() {
    let folder = Folder::new();
    folder.write("Game.log", "[0001.00][ 1]LogTemp: A_1 X=100 Y=0 Z=0\n[0101.00][ 2]LogTemp: A_1 X=900 Y=0 Z=0\n");
    let table = Table::of(&folder, "Game.log", &["--session", "all", "--rate", "0.04"]);
    assert_eq!(format!("{:?}", table.column("A_1_PosZ")), "[1.0, NaN, NaN, NaN, 9.0]");
    folder.ok(&["convert", "Game.log", "run.ptape", "--session", "all"]);
    assert_eq!(folder.json(&["info", "run.ptape", "--json"])["gaps"], 1);
    folder.ok(&["validate", "run.ptape"]);
}

#[test]
fn a_fault_in_another_session_does_not_matter() {
    let folder = Folder::new();
    folder.write("Game.log", LOG.replace("X=200 Y=0 Z=0", "Scale X=0 Y=0 Z=0"));
    assert_eq!(Table::of(&folder, "Game.log", &["--session", "last"]).rows.len(), 1);
    folder.refuses(&["convert", "Game.log", "-", "--session", "1"], &["Game.log:2", "zero"]);
}

#[test]
fn trials_whose_times_start_again_are_sessions_too() {
    let folder = Folder::new();
    folder.write("trials.csv", "time,x,y,z\n0,1,0,0\n1,2,0,0\n0,3,0,0\n1,4,0,0\n");
    folder.refuses(&["convert", "trials.csv", "-", "--from", "unity"], &["line 4, where the time goes back"]);
    let joined = Table::of(&folder, "trials.csv", &["--from", "unity", "--session", "all", "--rate", "1"]);
    assert_eq!(joined.column("trials_PosX"), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn one_file_per_object_merges_by_time() {
    let folder = Folder::new();
    let titles = "time,pos_x,pos_y,pos_z,rot_x,rot_y,rot_z";
    folder.write("head_movement_T001.csv", format!("{titles}\n16,1,0,0,0,0,0\n17,2,0,0,0,0,0\n"));
    folder.write("left_hand_movement_T001.csv", format!("{titles},grip\n17,5,0,0,0,0,0,1\n18,6,0,0,0,0,0,0\n"));
    let merged = Table::parse(&folder.ok(&["convert", "head_movement_T001.csv", "left_hand_movement_T001.csv", "-"]));
    assert_eq!(merged.column("time"), [16.0, 17.0, 18.0]);
    assert_eq!(
        (merged.column("head_PosX"), merged.column("left_hand_PosX")),
        (vec![1.0, 2.0, 2.0], vec![5.0, 5.0, 6.0])
    );
    folder.refuses(&["convert", "head_movement_T001.csv", "head_movement_T001.csv", "-"], &["\"head\" goes back"]);
}
