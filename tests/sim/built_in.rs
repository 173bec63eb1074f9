//! Each built-in scenario does what its description says, at any output rate.

use std::collections::BTreeSet;
use std::f64::consts::FRAC_1_SQRT_2 as ROOT_HALF;

use posetape::MessageKind;

use crate::played::{assert_near, play_built_in};

#[test]
fn wander_draws_5_to_15_objects_of_all_five_types() {
    let mut counts = BTreeSet::new();
    for seed in 0..60 {
        let objects = play_built_in("wander", &[("seed", &seed.to_string()), ("duration_s", "0.02")]).header.objects;
        let names: Vec<_> = objects.iter().map(|object| &*object.name).collect();
        assert_eq!(names[..5], ["Enemy_00", "Target_01", "Civil_02", "TeamMate_03", "Neutral_04"]);
        assert!(objects.iter().all(|object| object.name.starts_with(&object.entity_type)));
        counts.insert(objects.len());
    }
    assert_eq!(counts, (5..=15).collect());
}

#[test]
fn wanderers_move_smoothly_face_where_they_go_and_stay_near() {
    let played = play_built_in("wander", &[("duration_s", "300"), ("objects.0.group.max_count", "5")]);
    for object in &played.header.objects {
        let track = played.track(&object.name);
        let velocity = |frame: usize| {
            [0, 2].map(|axis| f64::from(track[frame].position[axis] - track[frame - 1].position[axis]) * 60.0)
        };
        for (frame, transform) in track.iter().enumerate().skip(2) {
            let ([vx, vz], [_, sine, _, cosine]) = (velocity(frame), transform.rotation.map(f64::from));
            let speed = vx.hypot(vz);
            assert!((0.49..=1.51).contains(&speed), "{speed}");
            assert_near([vx / speed, vz / speed], [2.0 * sine * cosine, cosine * cosine - sine * sine], 1e-3);
            assert_near([vx, vz], velocity(frame - 1), 2.0 / 60.0);
            assert!(transform.position.iter().all(|metres| metres.abs() < 14.0));
        }
        let reach = |sign: f32| track.iter().map(|own| own.position[0] * sign).fold(0.0, f32::max);
        assert!(reach(1.0) > 4.0 && reach(-1.0) > 4.0);
    }
}

#[test]
fn calibration_goes_along_each_axis_then_turns_right_again_and_again() {
    let played = play_built_in("calibration", &[("duration_s", "36")]);
    for start_s in [0.0, 24.0] {
        for (time_s, position) in [(0.5, [0.0; 3]), (2.25, [1.0, 0.0, 0.0]), (3.75, [1.0, 1.0, 0.0]), (5.25, [1.0; 3])]
        {
            assert_eq!(played.position("Probe", start_s + time_s), position);
            assert_eq!(played.rotation("Probe", start_s + time_s), [0.0, 0.0, 0.0, 1.0]);
        }
        assert_near(played.rotation("Probe", start_s + 7.0), [0.0, ROOT_HALF, 0.0, ROOT_HALF], 1e-7);
    }
}

#[test]
fn the_pile_comes_to_rest_above_the_ground() {
    let played = play_built_in("pile", &[("rate_hz", "2")]);
    let heights: Vec<_> = played.frames[19].iter().map(|cube| cube.position[1]).collect();
    assert_eq!(heights.len(), 200);
    assert!(heights.iter().all(|height| (0.098..1.51).contains(height)) && heights.iter().any(|&height| height > 0.45));
    assert_eq!(played.frames[18], played.frames[19]);
}

#[test]
fn the_warehouse_cart_leaves_its_crate_in_the_bay_and_the_sweeper_moves_barrels() {
    let played = play_built_in("warehouse", &[]);
    assert_near([played.position("Crate", 6.0)[1]], [0.35], 1e-5);
    let [x, y, z] = played.position("Crate", 20.0);
    assert!((2.5..4.5).contains(&x) && (y - 0.25).abs() < 0.002 && (z + 3.0).abs() < 0.1, "{x} {y} {z}");
    assert_near(played.position("Beacon", 20.0), [-0.55, 1.05, -3.0], 1e-5);
    let moved = |name: String| (played.position(&name, 0.0)[0] - played.position(&name, 20.0)[0]).abs() > 0.2;
    assert!((0..6).map(|barrel| format!("Barrel_{barrel:02}")).any(moved));
}

#[test]
fn eurobot_scores_are_those_of_the_pucks_in_each_zone_and_vary_by_seed() {
    let scores = ["1", "2"].map(|seed| {
        let played = play_built_in("eurobot", &[("seed", seed), ("duration_s", "30"), ("rate_hz", "10")]);
        [("blue", -1.0), ("yellow", 1.0)].map(|(robot, side)| {
            let last = played.readings("carried").into_iter().rfind(|reading| reading.robot == robot).unwrap();
            let points = |puck: usize| {
                let name = format!("puck_{puck:02}");
                let [x, y, _] = played.planar(&name, 30.0);
                let is_home = x * side > 0.95 && y.abs() < 0.7 && !last.packet.text("names").unwrap().contains(&name);
                if is_home { [1.0, 2.0, 1.0, 2.0, 5.0][puck % 5] } else { 0.0 }
            };
            assert_eq!(played.score(robot), (0..30).map(points).sum::<f64>());
            assert!(played.score(robot) >= 4.0);
            played.score(robot)
        })
    });
    assert_ne!(scores[0], scores[1]);
}

#[test]
fn the_sorter_stores_every_block_then_bins_it() {
    let played = play_built_in("sorter", &[]);
    assert_eq!(played.reading("belt", 6.9).real("count"), Some(3.0));
    assert_eq!(played.score("sorter"), 9.0);
    assert_near(played.planar("sorter", 12.0), [0.0; 3], 0.001);
}

#[test]
fn the_stacker_builds_two_stacks_of_two_levels_while_its_mate_climbs_the_stage() {
    let played = play_built_in("stacker", &[("seed", "3"), ("rate_hz", "1")]);
    // Each level is a can of 109 mm and a plank of 15 mm.
    assert_near(played.position("plank_a", 40.0), [-0.15, 0.2405, 1.2], 0.006);
    assert_near(played.position("plank_d", 40.0), [0.55, 0.1165, -1.2], 0.006);
    assert_near([played.position("climber", 40.0)[1]], [0.055], 1e-4);
    assert_eq!((played.score("builder"), played.score("climber"), &played.warnings[..]), (29.0, 29.0, &[][..]));
}

#[test]
fn the_output_rate_never_changes_the_motion_or_the_readings() {
    let at = |name, rate: f64| play_built_in(name, &[("duration_s", "3"), ("rate_hz", &rate.to_string())]);
    for name in ["wander", "warehouse", "omni"] {
        let usual = at(name, 60.0);
        for rate in [30.0, 72.0, 90.0, 1000.0] {
            let other = at(name, rate);
            assert_eq!(other.frames.len(), (3.0 * rate) as usize);
            assert!(
                other.frames.iter().step_by(rate as usize / 2).eq(usual.frames.iter().step_by(30)),
                "{name} {rate}"
            );
            assert_eq!(other.messages, usual.messages);
        }
    }
}

#[test]
fn a_frame_between_two_ticks_is_interpolated() {
    let at = |rate| play_built_in("wander", &[("rate_hz", rate)]).track("Enemy_00");
    let (ticks, frames) = (at("60"), at("59.94"));
    assert_eq!(frames.len(), 599);
    for (frame, transform) in frames.iter().enumerate() {
        let tick = frame as f64 * 60.0 / 59.94;
        let [before, after] = [0, 1].map(|later| f64::from(ticks[tick as usize + later].position[0]));
        assert_near([transform.position[0].into()], [before + (after - before) * tick.fract()], 1e-6);
    }
}

#[test]
fn messages_come_in_the_order_of_their_ticks_with_a_first_score() {
    let played = play_built_in("eurobot", &[("duration_s", "1")]);
    assert!(played.messages.is_sorted_by_key(|message| message.tick));
    assert_eq!(played.messages.last().unwrap().tick, 240);
    assert_eq!(played.messages.iter().filter(|own| own.kind == MessageKind::Score && own.tick == 0).count(), 2);
}
