//! BVH hierarchies.

use crate::stream::{UNTURNED, convert, refuses};

fn bvh(rotations: &str, frame: &str) -> String {
    format!(
        "HIERARCHY\nROOT Hips {{\nOFFSET 0 100 0\nCHANNELS 6 Xposition Yposition Zposition {rotations}\n\
         JOINT Left Arm\n{{\nOFFSET 0 0 50 CHANNELS 0\nEnd Site\n{{\nOFFSET 1 1 1\n}}\n}}\n}}\n\
         MOTION\nFrames: 2\nFrame Time: 0.008333\n{frame}\n{frame}\n"
    )
}

#[test]
fn rotations_apply_in_the_order_of_their_channels() {
    // X(90) Y(90) takes +Z to +X, and Y(90) X(90) takes it to -Y.
    let found = convert(&bvh("Xrotation Yrotation Zrotation", "0 100 0 90 90 0"), &[]);
    assert_eq!((found.names.join(" "), found.times()), ("Hips Left_Arm".into(), vec![0.0, 1.0 / 120.0]));
    found.assert_pose(0, 1, [0.5, 1.0, 0.0], [-0.5, -0.5, 0.5, 0.5]);
    let found = convert(&bvh("Yrotation Xrotation Zrotation", "0 100 0 90 90 0"), &[]);
    found.assert_pose(0, 1, [0.0, 0.5, 0.0], [-0.5, -0.5, -0.5, 0.5]);
}

#[test]
fn a_root_stands_at_its_height_whether_its_channels_replace_its_offset_or_add_to_it() {
    for (frame, reading) in [("10 98 0 0 0 0", "replace"), ("10 -2 0 0 0 0", "are added to")] {
        let found = convert(&bvh("Zrotation Xrotation Yrotation", frame), &[]);
        found.assert_pose(0, 0, [0.1, 0.98, 0.0], UNTURNED);
        found.assert_says(&[reading]);
    }
}

#[test]
fn a_hierarchy_that_does_not_fit_its_frames_is_refused() {
    refuses(&bvh("Zrotation Xrotation Yrotation", "0 0 0 0 0 0 0"), &[], &["take.txt:17", "7 values", "6 channels"]);
    refuses(&bvh("Zrotation Xrotation Yscale", "0 0 0 0 0 0"), &[], &["take.txt:4", "Yscale"]);
    refuses(
        &bvh("Zrotation Xrotation Yrotation", "").replace("}\nMOTION", "MOTION"),
        &[],
        &["\"MOTION\" is out of place"],
    );
}
