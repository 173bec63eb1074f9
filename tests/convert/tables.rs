//! Tables as people and tools save them.

use crate::support::Folder;
use crate::table::Table;

/// Turned 90 degrees to the right, 12.345 m forward, 2 m right and 3 m up; then a metre further.
const EXPECTED: &str =
    "time,a,b,c,d,e,f,g,h,i,j\n0,2,3,12.345,0,0.70711,0,0.70711,1,1,1\n0.5,2,3,13.345,0,0.70711,0,0.70711,1,1,1";
const CLEAN: &str = "time,name,x,y,z,pitch,yaw,roll\n0,Cube,1234.5,200,300,0,90,0\n0.5,Cube,1334.5,200,300,0,90,0\n";

#[track_caller]
pub fn assert_reads(text: &str, options: &str) {
    let folder = Folder::new();
    folder.write("poses.csv", text);
    let options: Vec<&str> = options.split_whitespace().collect();
    Table::of(&folder, "poses.csv", &options).assert_values(&Table::parse(EXPECTED), text);
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let quoted = |text: &str| format!("\"{}\"\n", text.trim().replace(',', "\",\"").replace('\n', "\"\n\""));
    for text in [
        CLEAN.into(),
        CLEAN.replace(',', "\t").replace('\n', "\r"),
        CLEAN.replace(',', "   ").to_uppercase(),
        CLEAN.replace(',', " | "),
        CLEAN.replace("time", "LogId,time").replace("\n0", "\n7,0").replace(',', "\t"),
        CLEAN.replace("\n0.5", "\ntime,name,x,y,z,pitch,yaw,roll\n0.5"),
        format!("\u{feff}sep=;\r\n{}", CLEAN.replace(',', ";").replace('.', ",").replace("1234", "1.234")),
        quoted(CLEAN).replace('.', ","),
        format!("Position x y z of run 3,,,\n,,,\n# exported today\n{}", CLEAN.replace('\n', ",\n\n")),
        CLEAN.replace("roll", "roll,note").replace(",0\n", ",0,\"two, or\nthree \"\"lines\"\"\"\n"),
    ] {
        assert_reads(&text, "--from unreal");
    }
}

#[test]
fn usual_titles_are_found_in_any_order_with_their_units() {
    for text in [
        "Yaw,Actor,LocZ,LocY,LocX,Timestamp,Roll,Pitch\n90,A,300,200,1234.5,0,0,0\n90,A,300,200,1334.5,0.5,0,0",
        "Time (ms),X [m],Y [m],Z [m],Yaw (rad)\n0,12.345,2,3,1.570796\n500,13.345,2,3,1.570796",
        "t,pos_x,pos_y,pos_z,rot_x,rot_y,rot_z\nns,mm,mm,mm,deg,deg,deg\n0,12345,2000,3000,0,0,90\n5e8,13345,2000,3000,0,0,90",
        "t,PosX,PosY,PosZ,RotW,RotX,RotY,RotZ\n1741944413000,1234.5,200,300,.7071,0,0,.7071\n1741944413500,1334.5,200,300,.7071,0,0,.7071",
        "time,location,rotation\n2025-03-14T09:26:53Z,X=1234.5 Y=200 Z=300,P=0 Y=90 R=0\n2025-03-14T09:26:53.5Z,X=1334.5 Y=200 Z=300,R(Y=90)",
        "time,A_PosX,A_PosY,A_PosZ,A_Pitch,A_Yaw,A_Roll\n0,1234.5,200,300,0,90,0\n0.5,1334.5,200,300,0,90,0",
        ",t,x,y,z,rx (rad),pitch,yaw,roll\n0,0,1234.5,200,300,7,0,90,0\n1,0.5,1334.5,200,300,7,0,90,0",
        "time,head.x,head.y,head.z,head.yaw,vel_x,vel_y\n0,1234.5,200,300,90,7,7\n0.5,1334.5,200,300,90,7,7",
    ] {
        assert_reads(text, "--from unreal");
    }
}

#[test]
fn each_tools_table_is_read_in_its_own_frame() {
    assert_reads("time;pos_x;pos_y;pos_z;rot_x;rot_y;rot_z\n0;2;3;12,345;0;90;0\n0,5;2;3;13,345;0;90;0", "");
    assert_reads(
        "t,name,position,rotation\n0,A,(2.00, 3.00, 12.345),(0, 90, 0)\n0.5,A,(2.00, 3.00, 13.345),(0.0, 0.7, 0.0, 0.7)",
        "--from unity",
    );
    assert_reads(
        "VehicleName\tTimeStamp\tPOS_X\tPOS_Y\tPOS_Z\tQ_W\tQ_X\tQ_Y\tQ_Z\tImageFile\n\
         A\t0\t12.345\t2\t-3\t0.7071\t0\t0\t0.7071\ta.png\nA\t500\t13.345\t2\t-3\t0.7071\t0\t0\t0.7071\t",
        "",
    );
    assert_reads("# a path\n0 12.345 -2 3 0 0 -0.7071 0.7071\n0.5 13.345 -2 3 0 0 -0.7071 0.7071", "--from ros");
    assert_reads(
        "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z [], v_RS_R_x [m s^-1]\n\
         1403636580838555648,12.345,-2,3,0.7071,0,0,-0.7071,1\n1403636581338555648,13.345,-2,3,0.7071,0,0,-0.7071,1",
        "--from ros",
    );
}

#[test]
fn options_say_what_a_table_does_not() {
    let rows = "0,12.345,-2,3,-1.570796\n500,13.345,-2,3,-1.570796";
    let options = "--from ros --time-unit ms --angle-unit rad --columns";
    assert_reads(
        &format!("clock,North,West,Up,heading\n{rows}"),
        &format!("{options} time=clock,x=North,y=west,z=4,yaw=heading"),
    );
    assert_reads(rows, &format!("{options} time,x,y,z,yaw"));
    assert_reads("x,y,z,yaw\n12.345,2,3,90\n13.345,2,3,90", "--from unreal --unit m --rate 2");
    assert_reads(
        "frame,x,y,z,yaw\n7,\"12,345\",2,3,90\n12,\"13,345\",2,3,90",
        "--from unreal --unit m --rate 10 --decimal comma",
    );
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_with_its_cause() {
    let folder = Folder::new();
    for (text, options, words) in [
        (CLEAN, "", &["poses.csv:1", "x, y, z", "--from"][..]),
        ("0 1 2 3 0 0 0 1", "", &["--from ros"]),
        ("t,x,y,z\n0,0,0,0\n17,0,0,0\n33,0,0,0", "--from unity", &["--time-unit"]),
        ("x,y,z\n0,0,0\n1,0,0", "--from unity", &["no times", "--rate"]),
        ("t,x,y,yaw\n0,0,0,1", "--from ros", &["--angle-unit"]),
        ("t,x,y,z\n0,\"1,234\",0,0", "--from unity", &["poses.csv:2", "1,234", "--decimal"]),
        ("t,x,y,z\n0,5,1,2,0,0", "--from unity", &["poses.csv:2", "6 cells", "decimal commas"]),
        ("t,x,y,z,x\n0,0,0,0,0", "--from unity", &["columns 2 (x) and 5 (x)"]),
        ("t,x,y,z,qx,qy,qz\n0,0,0,0,0,0,0", "--from unity", &["--columns qw="]),
        ("t,x,y,z\n0,0,12 cm,0", "--from unity", &["poses.csv:2: y is \"12 cm\""]),
        ("t,x,y,z,note\n0,0,0,0,\"open\n1,0,0,0,", "--from unity", &["poses.csv:2", "quote"]),
        ("t,who,x,y\n0,A,0,0\n0,B,1,0\n1,A,0,0\n1,B,1,0", "--from unity", &["--columns name="]),
        ("name,x,y\nA,0,0\nA,1,0\nB,0,0\nB,1,0", "--from unity --rate 1", &["grouped by object"]),
        ("t,x,y\n0,1,2\nt,y,x\n1,2,1", "--from unity", &["poses.csv:3", "not those of line 1"]),
        ("time,A_PosX,A_PosY,A_PosZ,A_Yaw\n0,1,2,3,90", "", &["--from unreal"]),
        ("timestamp,A_PosX,A_PosY\n0,1,1\n17,1,1\n33,1,1", "", &["--time-unit"]),
        ("a,b,c\n1,2,3", "--from unity", &["no header row", "--columns"]),
        (CLEAN, "--from unreal --columns z=yaww", &["did you mean \"yaw\""]),
    ] {
        folder.write("poses.csv", text);
        folder.refuses(
            &["convert", "poses.csv", "-"].into_iter().chain(options.split_whitespace()).collect::<Vec<_>>(),
            words,
        );
    }
}

#[test]
fn a_long_table_sorted_by_object_is_merged_by_time() {
    let folder = Folder::new();
    // Long enough to go through the temporary file.
    let rows = ["B", "A"]
        .iter()
        .flat_map(|name| (0..12_000).map(move |frame| format!("{name},{},{frame},0,0\n", f64::from(frame) / 8.0)));
    folder.write("poses.csv", "object,t,x,y,z\n".chars().chain(rows.collect::<String>().chars()).collect::<String>());
    let table = Table::of(&folder, "poses.csv", &["--from", "unity"]);
    let frames: Vec<f64> = (0..12_000).map(f64::from).collect();
    assert_eq!(table.objects(), ["B", "A"]);
    assert!(table.column("A_PosX") == frames && table.column("B_PosX") == frames);
}

#[test]
fn an_r_between_a_name_and_an_axis_is_the_right_side() {
    let folder = Folder::new();
    folder.write(
        "poses.csv",
        "t,Hand_L_x,Hand_L_y,Hand_R_x,Hand_R_y,Hand_R_ry,twist.linear.x,twist.linear.y\n0,1,2,3,4,180,7,7",
    );
    let table = Table::of(&folder, "poses.csv", &["--from", "unity"]);
    assert_eq!(table.objects(), ["Hand_L", "Hand_R"]);
    assert_eq!((table.column("Hand_R_PosX"), table.column("Hand_R_RotY")), (vec![3.0], vec![1.0]));
}

#[test]
fn the_rotation_that_the_user_names_outranks_any_other() {
    assert_reads(
        "t,x,y,z,qx,qy,qz,qw,heading\n0,1234.5,200,300,0,0,0,1,90\n0.5,1334.5,200,300,0,0,0,1,90",
        "--from unreal --columns yaw=heading",
    );
}

#[test]
fn a_missing_rotation_and_ignored_columns_are_reported() {
    let folder = Folder::new();
    folder.write("poses.csv", "t,x,y,z,heading\n0,1,2,3,90");
    let ran = folder.exits(0, &["convert", "poses.csv", "--from", "unity", "--dry-run"]);
    assert!(
        ran.stderr.contains("no rotation was found for poses") && ran.stdout.contains("ignored   heading"),
        "{ran:?}"
    );
}

#[test]
fn a_spreadsheet_s_totals_are_no_poses() {
    let totals =
        |labels: &[&str]| labels.iter().map(|label| format!("9,{label},2569,400,600,0,180,0\n")).collect::<String>();
    for labels in [&["Total"][..], &["Cube Total", "GRAND TOTAL:"], &["Moyenne", "Min", "Max"]] {
        assert_reads(&format!("{CLEAN}{}", totals(labels)), "--from unreal");
    }
    let noted = CLEAN.replace("time,", "trial,time,").replace("\n0", "\nfirst,0");
    assert_reads(&format!("{noted}Sum,{}", totals(&["Cube"])), "--from unreal");

    let folder = Folder::new();
    let objects = |text: String, options| {
        folder.write("poses.csv", text);
        let (table, said) = crate::table::converted(&folder, "poses.csv", options);
        (table.objects().join(" "), said.contains("1 line with a spreadsheet's total"))
    };
    assert_eq!(objects(format!("{CLEAN}{}", totals(&["Max", "Total"])), "--from unreal"), ("Cube Max".into(), true));
    assert_eq!(objects(CLEAN.replace("Cube", "Total"), "--from unreal"), ("Total".into(), false));
    let twice = format!("{CLEAN}{}", totals(&["Total", "Total"]));
    assert_eq!(objects(twice, "--from unreal --keep-invalid"), ("Cube Total".into(), false));
    folder.refuses(&["info", "poses.csv", "--from", "unreal"], &["poses.csv:5", "--keep-invalid"]);
}
