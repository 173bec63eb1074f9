//! What each object looks like once the appearance rules are applied. The viewer, the plots and the
//! camera all draw this.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

use std::collections::BTreeSet;
use std::f32::consts::FRAC_1_SQRT_2;

use wildmatch::WildMatch;

use super::appearance::Rule;
use super::{Appearance, Color};
use crate::model::{Body, Mesh, Object, Scene, Shape, Transform};

const ZONE_OPACITY: f32 = 0.25;

#[derive(Debug, Clone, PartialEq)]
pub struct Look {
    pub color: Color,
    /// A rule or the scenario gave the colour, rather than the entity type.
    pub has_own_color: bool,
    /// Empty for a hidden object.
    pub pieces: Vec<Piece>,
    /// The pieces only stand for an object whose shape is unknown.
    pub is_marker: bool,
    pub is_fixed: bool,
    /// Its name and its forward arrow are drawn.
    pub has_label: bool,
    pub has_trail: bool,
}

/// One simple shape in its object's frame.
#[derive(Debug, Clone, PartialEq)]
pub struct Piece {
    pub shape: Shape,
    pub position: [f32; 3],
    pub rotation: [f32; 4],
    pub color: Color,
    pub opacity: f32,
    /// The mesh that fills `shape`, which is then a box, and its index in the scene.
    pub mesh: Option<(usize, Mesh)>,
}

impl Appearance {
    /// One look per object.
    pub fn looks(&self, objects: &[Object], scene: Option<&Scene>) -> Vec<Look> {
        let rules: Vec<_> = self.rules.iter().map(|rule| (rule.matcher(), rule)).collect();
        let shapeless = Body::default();
        let robots: BTreeSet<&str> = scene.iter().flat_map(|scene| &scene.mounts).map(|mount| &*mount.robot).collect();
        let look_of = |(index, object): (usize, &Object)| {
            let matching = rules.iter().filter(|(matches, _)| matches(object));
            let last_first: Vec<&Rule> = matching.rev().map(|&(.., rule)| rule).collect();
            let body = scene.and_then(|scene| scene.bodies.get(index)).unwrap_or(&shapeless);
            // Where there are robots, the names of what they push around would bury them.
            let is_notable = if robots.is_empty() { !body.fixed } else { robots.contains(&*object.name) };
            look(object, body, scene.map_or(&[], |scene| &scene.meshes), is_notable, &last_first)
        };
        objects.iter().enumerate().map(look_of).collect()
    }

    /// A sentence for each rule that matches none of the objects, which is usually a typo.
    pub fn unused_rules(&self, objects: &[Object]) -> Vec<String> {
        let unused = |(rule, number): (&Rule, usize)| {
            let [name, entity_type] = rule.patterns();
            (!objects.iter().any(rule.matcher())).then(|| {
                format!("appearance rule {number} (name {name:?}, entity type {entity_type:?}) matches no object")
            })
        };
        self.rules.iter().zip(1..).filter_map(unused).collect()
    }
}

impl Rule {
    fn patterns(&self) -> [&str; 2] {
        [&self.name, &self.entity_type].map(|text| text.as_deref().unwrap_or("*"))
    }

    fn matcher(&self) -> impl Fn(&Object) -> bool {
        let [name, entity_type] = self.patterns().map(WildMatch::new);
        move |object| name.matches(&object.name) && entity_type.matches(&object.entity_type)
    }
}

fn look(object: &Object, body: &Body, meshes: &[Mesh], is_notable: bool, rules: &[&Rule]) -> Look {
    let own_color = rules.iter().find_map(|rule| rule.color).or_else(|| Color::parse(body.color.as_deref()?));
    let color = own_color.unwrap_or_else(|| Color::of_entity_type(&object.entity_type));
    let opacity = rules.iter().find_map(|rule| rule.opacity).map(|opacity| opacity.0);
    let piece = |shape, position, rotation| Piece {
        shape,
        position,
        rotation,
        color,
        opacity: opacity.unwrap_or(1.0),
        mesh: None,
    };
    let drawn = rules.iter().map(|rule| &rule.shapes).find(|shapes| !shapes.is_empty());
    let is_shown = rules.iter().find_map(|rule| rule.hidden) != Some(true);
    let is_marker = drawn.is_none() && body.parts.is_empty();
    let pieces = match drawn {
        _ if !is_shown => Vec::new(),
        Some(shapes) => shapes
            .iter()
            .map(|drawn| Piece {
                color: drawn.color.unwrap_or(color),
                ..piece(drawn.shape, drawn.position, drawn.rotation)
            })
            .collect(),
        None if is_marker => MARKER.map(|(shape, position, rotation)| piece(shape, position, rotation)).into(),
        None => (body.parts.iter())
            .map(|part| Piece {
                opacity: opacity.unwrap_or(if part.detection_only { ZONE_OPACITY } else { 1.0 }),
                mesh: part.mesh.and_then(|index| Some((index, meshes.get(index)?.clone()))),
                ..piece(part.shape, part.position, part.rotation)
            })
            .collect(),
    };
    Look {
        color,
        has_own_color: own_color.is_some(),
        pieces,
        is_marker,
        is_fixed: body.fixed,
        has_label: is_shown && rules.iter().find_map(|rule| rule.label).unwrap_or(is_notable),
        has_trail: is_shown && rules.iter().find_map(|rule| rule.trail).unwrap_or(!body.fixed),
    }
}

/// A body, a nose along +Z and a fin along +Y, so that every rotation looks different.
const MARKER: [(Shape, [f32; 3], [f32; 4]); 3] = [
    (Shape::Box { size: [0.16, 0.1, 0.16] }, [0.0; 3], Transform::IDENTITY.rotation),
    (Shape::Cone { radius: 0.05, height: 0.12 }, [0.0, 0.0, 0.14], [FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2]),
    (Shape::Box { size: [0.02, 0.06, 0.07] }, [0.0, 0.08, -0.045], Transform::IDENTITY.rotation),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Part;

    fn looks(rules: &str) -> Vec<Look> {
        let objects = [Object::new("Enemy_00", "Enemy"), Object::new("zone", "Neutral")];
        let shape = Shape::Sphere { radius: 2.0 };
        let part = Part { shape, position: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], detection_only: true, mesh: None };
        let zone = Body { parts: vec![part], fixed: true, color: Some("#010203".into()) };
        let scene = Scene { bodies: vec![Body::default(), zone], ..Scene::default() };
        Appearance::parse(format!(r#"{{"rules": [{rules}]}}"#).as_bytes(), "").unwrap().looks(&objects, Some(&scene))
    }

    #[test]
    fn the_default_is_the_collision_shapes_or_a_marker() {
        let [enemy, zone] = &looks("")[..] else { panic!() };
        assert!(enemy.is_marker && enemy.has_label && enemy.color == Color::parse("red").unwrap());
        assert!(!zone.is_marker && !zone.has_label && zone.color == Color([1, 2, 3]));
        assert_eq!((zone.pieces[0].shape, zone.pieces[0].opacity), (Shape::Sphere { radius: 2.0 }, 0.25));
    }

    #[test]
    fn later_rules_win_field_by_field() {
        let looks = looks(
            r##"{"color": "#111", "shapes": [{"type": "sphere", "radius": 5}]},
                {"name": "Enemy_??", "color": "#222"}, {"entity_type": "Neutral", "hidden": true}"##,
        );
        let piece = &looks[0].pieces[0];
        assert_eq!((piece.shape, piece.color), (Shape::Sphere { radius: 5.0 }, Color([0x22; 3])));
        assert!(looks[1].pieces.is_empty());
    }

    #[test]
    fn a_rule_that_matches_nothing_is_reported() {
        let appearance = Appearance::parse(br#"{"rules": [{"name": "A*"}, {"name": "a*"}]}"#, "").unwrap();
        let unused = appearance.unused_rules(&[Object::new("Ann", "Civil")]);
        assert!(unused.len() == 1 && unused[0].contains("rule 2"), "{unused:?}");
    }
}
