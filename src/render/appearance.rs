//! The appearance file: rules that say, by name, what objects look like.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Color;
use crate::io::text;
use crate::model::limits::{APPEARANCE_RULES, SHAPES_PER_RULE};
use crate::model::{Error, Result, Shape, Transform, file, limits};

/// Rules in order: where several match an object, the later ones win, field by field.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with the field `rules`")]
pub struct Appearance {
    #[serde(deserialize_with = "at_most::<APPEARANCE_RULES, _, _>")]
    pub(super) rules: Vec<Rule>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a rule")]
pub(super) struct Rule {
    /// A pattern for the object's name, with `*` and `?`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Color>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opacity: Option<Opacity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hidden: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trail: Option<bool>,
    /// They replace the collision shapes, unless there are none.
    #[serde(deserialize_with = "at_most::<SHAPES_PER_RULE, _, _>", skip_serializing_if = "Vec::is_empty")]
    pub shapes: Vec<Drawn>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f32")]
pub(super) struct Opacity(pub f32);

/// A shape that has been checked, with the way it was written.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub(super) struct Drawn {
    pub shape: Shape,
    pub position: [f32; 3],
    pub rotation: [f32; 4],
    pub color: Option<Color>,
    written: Written,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a shape")]
struct Written {
    #[serde(rename = "type")]
    kind: String,
    size: Option<[f32; 3]>,
    radius: Option<f32>,
    height: Option<f32>,
    position: Option<[f32; 3]>,
    rotation: Option<[f32; 4]>,
    color: Option<Color>,
}

impl Appearance {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = file::read_up_to(path, limits::APPEARANCE_BYTES)?;
        Self::parse(&bytes, &path.display().to_string())
    }

    /// Errors call the file `name`.
    pub fn parse(bytes: &[u8], name: &str) -> Result<Self> {
        limits::check_appearance(bytes.len()).map_err(|error| error.at(name))?;
        let text = text::decode(bytes);
        serde_json::from_str(&text).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            let rest = text.lines().nth(line.saturating_sub(1)).and_then(|own| own.get(column.saturating_sub(1)..));
            let is_comment = error.is_syntax() && rest.is_some_and(|rest| rest.starts_with(['/', '#']));
            let cause =
                if is_comment { "JSON has no comments, and its text is in quotes".into() } else { error.to_string() };
            Error::new(cause.trim_end_matches(&format!(" at line {line} column {column}")))
                .at(format!("{name}:{line}:{column}"))
                .with_help(r#"an appearance file reads like {"rules": [{"name": "Enemy_*", "color": "red"}]}"#)
        })
    }
}

fn at_most<'de, const LIMIT: usize, T: Deserialize<'de>, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let items = Vec::deserialize(deserializer)?;
    if items.len() > LIMIT {
        return Err(serde::de::Error::custom(format!("{} items are above the limit of {LIMIT}", items.len())));
    }
    Ok(items)
}

impl TryFrom<f32> for Opacity {
    type Error = String;

    fn try_from(value: f32) -> Result<Self, String> {
        if (0.0..=1.0).contains(&value) {
            Ok(Self(value))
        } else {
            Err(format!("an opacity of {value} is not from 0 to 1"))
        }
    }
}

impl TryFrom<Written> for Drawn {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let shape = match (written.kind.as_str(), written.size, written.radius, written.height) {
            ("box", Some(size), None, None) => Shape::Box { size },
            ("sphere", None, Some(radius), None) => Shape::Sphere { radius },
            ("cylinder", None, Some(radius), Some(height)) => Shape::Cylinder { radius, height },
            ("cone", None, Some(radius), Some(height)) => Shape::Cone { radius, height },
            ("box", ..) => return Err("a box takes `size`, and no other length".into()),
            ("sphere", ..) => return Err("a sphere takes `radius`, and no other length".into()),
            (kind @ ("cylinder" | "cone"), ..) => {
                return Err(format!("a {kind} takes `radius` and `height`, and no other length"));
            }
            (kind, ..) => return Err(format!("{kind:?} is not a shape: write box, sphere, cylinder or cone")),
        };
        if !super::placement::size_of(shape).iter().all(|length| length.is_finite() && *length > 0.0) {
            return Err("a shape's lengths must be finite and above 0".into());
        }
        let position = written.position.unwrap_or_default();
        if !position.iter().all(|value| value.is_finite()) {
            return Err("a shape's position must be finite".into());
        }
        let rotation = written.rotation.unwrap_or(Transform::IDENTITY.rotation);
        let norm = rotation.iter().map(|value| value * value).sum::<f32>().sqrt();
        if !norm.is_normal() {
            return Err("a rotation is a quaternion [x, y, z, w] that is finite and not zero".into());
        }
        Ok(Self { shape, position, rotation: rotation.map(|value| value / norm), color: written.color, written })
    }
}

impl From<Drawn> for Written {
    fn from(drawn: Drawn) -> Self {
        drawn.written
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (rule, words) in [
            (r#"{"color": "gren"}"#, r#"did you mean "green""#),
            (r#"{"colr": "red"}"#, "unknown field `colr`"),
            ("// the trees", "no comments"),
            (r#"{"opacity": 50}"#, "not from 0 to 1"),
            (r#"{"shapes": [{"type": "ball", "radius": 1}]}"#, "is not a shape"),
            (r#"{"shapes": [{"type": "cone", "radius": 1}]}"#, "`radius` and `height`"),
            (r#"{"shapes": [{"type": "sphere", "radius": -1}]}"#, "above 0"),
            (r#"{"shapes": [{"type": "sphere", "radius": 1, "rotation": [0, 0, 0, 0]}]}"#, "not zero"),
        ] {
            let error = Appearance::parse(format!("{{\"rules\": [\n{rule}]}}").as_bytes(), "look.json").unwrap_err();
            assert!(error.message().starts_with("look.json:2:") && error.message().contains(words), "{error}");
        }
    }

    #[test]
    fn too_many_rules_are_refused() {
        let file = format!(r#"{{"rules": [{}{{}}]}}"#, "{},".repeat(APPEARANCE_RULES));
        assert!(Appearance::parse(file.as_bytes(), "a").unwrap_err().message().contains("limit of 1000"));
    }

    #[test]
    fn rules_stored_in_a_recording_read_back_the_same() {
        let file = br#"{"rules": [{"name": "a*", "opacity": 0.3, "shapes":
            [{"type": "box", "size": [0.1, 2, 3], "rotation": [0, 0.707, 0, 0.707], "color": "teal"}]}]}"#;
        let appearance = Appearance::parse(file, "a").unwrap();
        let stored = serde_json::to_vec(&serde_json::to_value(&appearance).unwrap()).unwrap();
        assert_eq!(Appearance::parse(&stored, "b").unwrap(), appearance);
    }
}
