//! Vicon's sections and rotations.

use crate::stream::{HALF, UNTURNED, convert, refuses};

#[test]
fn nexus_sections_are_read_or_listed_and_velocities_are_no_positions() {
    let found = convert(
        "Devices\n1000\n,,Plate - CoP,,\nFrame,Sub Frame,X,Y,Z\n,,mm,mm,mm\n1,0,5,5,5\n1,1,5,5,5\n\n\
         Segments\n50\n,,Ann:Foot,,,,,\nFrame,Sub Frame,RX,RY,RZ,TX,TY,TZ\n,,deg,deg,deg,mm,mm,mm\n\
         3,0,0,0,270,1000,2000,3000\n\n\
         Trajectories\n50\n,,Ann:Toe,,,Ann:Toe,,\nFrame,Sub Frame,X,Y,Z,X,Y,Z\n,,mm,mm,mm,mm/s,mm/s,mm/s\n\
         3,0,100,0,0,9,9,9\n",
        &[],
    );
    assert_eq!((found.names.join(" "), found.times()), ("Ann_Foot Ann_Toe".into(), vec![0.04]));
    // Three quarters to the left are one quarter to the right.
    found.assert_pose(0, 0, [-2.0, 3.0, 1.0], [0.0, HALF, 0.0, HALF]);
    found.assert_pose(0, 1, [0.0, 0.0, 0.1], UNTURNED);
    found.assert_says(&["the section Devices"]);
}

#[test]
fn quaternions_are_found_by_their_titles_in_any_order() {
    let found = convert(
        "Objects\n100\n,,Global Angle (Quaternion) A:A,,,,,,,Global Angle (Quaternion) B:B,,,,,,\n\
         Frame,Sub Frame,RX,RY,RZ,RW,TX,TY,TZ,TX,TY,TZ,RX,RY,RZ,RW\n,,,,,,mm,mm,mm,mm,mm,mm,,,,\n\
         1,0,0,0,0.6,0.8,1000,0,0,0,0,1000,0.6,0,0,0.8\n",
        &[],
    );
    assert_eq!(found.names, ["A", "B"]);
    found.assert_pose(0, 0, [0.0, 0.0, 1.0], [0.0, -0.6, 0.0, 0.8]);
    found.assert_pose(0, 1, [0.0, 1.0, 0.0], [0.0, 0.0, -0.6, 0.8]);
}

#[test]
fn the_export_of_a_graph_needs_its_rate() {
    let graph = "Frame,Sub Frame,\"Reconstruction Position - Tip\",,\n,,\"TX\",\"TY\",\"TZ\"\n\
                 Frames,Frames,\"mm\",\"mm\",\"mm\"\n1,0,\"1000\",\"0\",\"0\"\n2,0,\"2000\",\"0\",\"0\"\n";
    refuses(graph, &[], &["--rate"]);
    let found = convert(graph, &["--rate", "4"]);
    assert_eq!((found.names.join(" "), found.times()), ("Tip".into(), vec![0.0, 0.25]));
    found.assert_pose(1, 0, [0.0, 0.0, 2.0], UNTURNED);
}

#[test]
fn other_angles_and_files_without_poses_are_refused() {
    let rest = "\nFrame,Sub Frame,RX,RY,RZ,TX,TY,TZ\n,,deg,deg,deg,mm,mm,mm\n1,0,0,0,0,0,0,0\n";
    refuses(&format!("Objects\n100\n,,Global Angle (Euler XYZ) A:A{rest}"), &[], &["no rotation vector", "helical"]);
    refuses(&format!("Objects\n100\n,,A:A{}", rest.replace("RY", "Q")), &[], &["lacks one of the columns RX, RY, RZ"]);
    // Without its header it is still no table of Euler angles.
    refuses(
        &rest.replace(",,deg,deg,deg,mm,mm,mm\n", ""),
        &["--from", "ros", "--unit", "mm"],
        &["column 3", "--angle-unit"],
    );
    refuses(&format!("Joints\n100\n,,Ann:Knee{rest}"), &[], &["only the section Joints", "Segments"]);
}
