//! Behaviours that steer an object while something carries it.

use serde_json::{Value, json};

use crate::played::{Played, assert_near, cuboid, play, with};

/// A cart that faces right from 5 m ahead, and goes 1 m/s that way, with a hand 1 m in front of it.
fn ride(behaviour: Value, hand: Value, others: &[Value]) -> Played {
    let route = json!([{ "type": "waypoints", "points": [{ "position": [9, 0, 5] }] }]);
    let cart = json!({ "name": "cart", "position": [0, 0, 5], "rotation_deg": [0, 90, 0], "behaviours": route });
    let usual = json!({ "name": "hand", "position": [1, 0, 5], "rotation_deg": [0, 90, 0], "carried_by": "cart", "behaviours": [behaviour] });
    let objects = [&[with(usual, hand), cart], others].concat();
    play(&json!({ "duration_s": 4.1, "gravity": 0, "objects": objects }))
}

#[test]
fn waypoints_and_orbits_are_in_the_carriers_frame_and_take_a_load_along() {
    let ring = json!({ "name": "ring", "position": [1, 0.1, 5], "carried_by": "hand" });
    let played =
        ride(json!({ "type": "waypoints", "points": [{ "position": [1, 2, 1], "travel_s": 2 }] }), json!({}), &[ring]);
    assert_near(played.position("hand", 0.0), [1.0, 0.0, 5.0], 1e-5);
    assert_near(played.position("hand", 1.0), [2.0, 1.0, 4.5], 1e-5);
    assert_near(played.position("ring", 3.0), [4.0, 2.1, 4.0], 1e-5);
    let played = ride(json!({ "type": "orbit", "rate_deg_s": [0, 90, 0] }), json!({}), &[]);
    assert_near(played.position("hand", 1.0), [1.0, 0.0, 4.0], 1e-5);
}

#[test]
fn a_spin_is_about_the_carriers_axes() {
    let played = ride(json!({ "type": "spin", "rate_deg_s": [90, 0, 0] }), json!({}), &[]);
    assert_near(played.rotation("hand", 1.0), [0.5, 0.5, -0.5, 0.5], 1e-5);
    assert_near(played.position("hand", 1.0), [2.0, 0.0, 5.0], 1e-5);
}

#[test]
fn wander_keeps_to_a_region_on_the_carrier_and_follow_finds_a_target_in_the_world() {
    let region = json!({ "min": [-0.2, 0, 0.8], "max": [0.2, 0, 1.2] });
    let wander = json!({ "type": "wander", "region": region, "min_speed": 0.1, "max_speed": 0.1, "turn_deg_s": 180 });
    let [x, _, z] = ride(wander, json!({}), &[]).position("hand", 4.0);
    assert!((0.01..0.35).contains(&(x - 5.0).hypot(z - 5.0)), "{x} {z}");
    let post = json!({ "name": "post", "position": [0, 0, 5] });
    let follow = json!({ "type": "follow", "target": "post", "distance": 0, "speed": 9 });
    // It lags by 0.3 s of the cart's travel.
    assert_near(ride(follow, json!({}), &[post]).position("hand", 4.0), [0.3, 0.0, 5.0], 0.01);
}

#[test]
fn its_shapes_go_where_it_is_steered() {
    let shapes = json!({ "shapes": [{ "type": "box", "size": [9, 0.2, 9] }] });
    let rise = json!({ "type": "waypoints", "points": [{ "position": [0, 1, 1], "travel_s": 2 }] });
    let played = ride(rise, shapes, &[cuboid("box", [0.2; 3], [2.0, 0.5, 5.0])]);
    assert!(played.position("box", 3.0)[1] > 1.19);
}
