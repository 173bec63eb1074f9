use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

use super::*;
use crate::model::Object;
use crate::render::Appearance;

/// 90° wide, so the focal length is 100.5 pixels; odd, so one pixel lies on the axis.
const LENS: Lens = Lens { width: 201, height: 201, field_of_view: FRAC_PI_2, range_m: 50.0 };
const CENTRE: usize = 100 * 201 + 100;
const SPHERE: &str = r#"{"type": "sphere", "radius": 1}"#;

fn at(position: [f32; 3]) -> Transform {
    Transform { position, ..Transform::IDENTITY }
}

fn image(shapes: &str, object: Transform, eye: Transform) -> Image {
    let rules = format!(r##"{{"rules": [{{"color": "#c80000", "shapes": [{shapes}]}}]}}"##);
    let looks = Appearance::parse(rules.as_bytes(), "").unwrap().looks(&[Object::new("a", "")], None);
    Renderer::new(LENS, &looks, false).render(&eye, &[object])
}

fn seen(image: &Image) -> Vec<(usize, usize)> {
    (0..image.depth_m.len()).filter(|&pixel| image.depth_m[pixel].is_finite()).map(|p| (p % 201, p / 201)).collect()
}

#[test]
fn each_shape_is_at_its_geometric_depth() {
    for (shape, depth_m) in [
        (SPHERE, 4.0),
        (r#"{"type": "box", "size": [1, 1, 3]}"#, 3.5),
        (r#"{"type": "cylinder", "radius": 0.5, "height": 2}"#, 4.5),
        (r#"{"type": "cylinder", "radius": 0.5, "height": 4, "rotation": [1, 0, 0, 1]}"#, 3.0),
        (r#"{"type": "cone", "radius": 0.5, "height": 2}"#, 4.75),
        (r#"{"type": "cone", "radius": 0.5, "height": 4, "rotation": [1, 0, 0, 1]}"#, 3.0),
        (r#"{"type": "cone", "radius": 1, "height": 2, "rotation": [-1, 0, 0, 1], "position": [0.5, 0, 0]}"#, 5.0),
    ] {
        let found = image(shape, at([0.0, 0.0, 5.0]), Transform::IDENTITY).depth_m[CENTRE];
        assert!((found - depth_m).abs() < 1e-4, "{shape}: {found}");
    }
}

#[test]
fn a_sphere_covers_the_area_that_a_pinhole_gives_it() {
    let area = seen(&image(SPHERE, at([0.0, 0.0, 3.0]), Transform::IDENTITY)).len() as f32;
    let expected = PI * 100.5 * 100.5 / (3.0 * 3.0 - 1.0);
    assert!((area / expected - 1.0).abs() < 0.01, "{area} for {expected}");
}

#[test]
fn x_is_on_the_right_and_y_at_the_top() {
    let pixels = seen(&image(SPHERE, at([2.0, 2.0, 5.0]), Transform::IDENTITY));
    assert!(!pixels.is_empty() && pixels.iter().all(|&(column, row)| column > 100 && row < 100));
}

#[test]
fn a_camera_turned_right_looks_along_x() {
    let eye = Transform { rotation: [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2], ..Transform::IDENTITY };
    assert!((image(SPHERE, at([5.0, 0.0, 0.0]), eye).depth_m[CENTRE] - 4.0).abs() < 1e-4);
}

#[test]
fn a_floor_that_runs_behind_the_camera_fills_the_lower_half() {
    let floor = r#"{"type": "box", "size": [400, 2, 400]}"#;
    let image = image(floor, at([0.0, -1.0, 0.0]), at([0.0, 0.1, 0.0]));
    assert_eq!(seen(&image).len(), 100 * 201);
    assert!((image.depth_m[200 * 201] - 0.1 * 100.5 / 100.0).abs() < 1e-4);
    assert_eq!((image.color[0], image.color[200 * 201]), (BACKGROUND.0, [184, 0, 0]));
}

#[test]
fn the_ground_is_chequered_up_to_the_range() {
    let image = Renderer::new(LENS, &[], true).render(&at([0.0, 2.0, 0.0]), &[]);
    // Row 104 would meet it 50.25 m away.
    assert_eq!(seen(&image)[0], (0, 105));
    assert!((image.depth_m[150 * 201] - 2.0 * 100.5 / 50.0).abs() < 1e-4);
    assert_ne!(image.color[150 * 201 + 99], image.color[150 * 201 + 101]);
}

#[test]
fn the_nearer_shape_hides_the_farther_whatever_their_order() {
    let near = r##"{"type": "sphere", "radius": 0.2, "position": [0, 0, -2], "color": "#00ff00"}"##;
    for shapes in [format!("{near}, {SPHERE}"), format!("{SPHERE}, {near}")] {
        let [red, green, _] = image(&shapes, at([0.0, 0.0, 5.0]), Transform::IDENTITY).color[CENTRE];
        assert!(red == 0 && green > 150);
    }
}

#[test]
fn what_is_behind_around_too_far_or_not_a_number_is_not_seen() {
    let flat = Transform { scale: [0.0; 3], ..at([0.0, 0.0, 5.0]) };
    for object in [at([0.0, 0.0, -5.0]), at([0.0; 3]), at([0.0, 0.0, 60.0]), at([f32::NAN; 3]), flat] {
        assert_eq!(seen(&image(SPHERE, object, Transform::IDENTITY)), []);
    }
}
