//! The objects of a stream being read: which are wanted, in what order, and of what entity type.

use std::collections::HashMap;

use crate::model::limits::NAME_BYTES;
use crate::model::text::excerpt;
use crate::model::{Error, Object, Result, limits};
use crate::pipeline::selection::{Selection, reference_spelling};

/// Numbers the wanted objects by first appearance.
#[derive(Debug, Default)]
pub struct Directory {
    pub objects: Vec<Object>,
    /// `None` for an object that is not wanted.
    indices: HashMap<String, Option<usize>>,
    last: usize,
}

impl Directory {
    /// The index of an object, which is added if it is new; `None` if it is not wanted.
    #[inline]
    pub fn index_of(&mut self, name: &str, entity_type: Option<&str>, selection: &Selection) -> Result<Option<usize>> {
        // Objects mostly come in the same order frame after frame.
        let next = if self.last + 1 < self.objects.len() { self.last + 1 } else { 0 };
        let index = if self.objects.get(next).is_some_and(|object| object.name == name) {
            Some(next)
        } else if let Some(&index) = self.indices.get(name) {
            index
        } else {
            self.add(name, entity_type, selection)?
        };
        self.last = index.unwrap_or(self.last);
        Ok(index)
    }

    fn add(&mut self, name: &str, entity_type: Option<&str>, selection: &Selection) -> Result<Option<usize>> {
        if name.len().max(entity_type.map_or(0, str::len)) > NAME_BYTES {
            return Err(Error::new(format!(
                "the name or type of {:?} is above the limit of {NAME_BYTES} bytes",
                excerpt(name)
            )));
        } else if !selection.wants(name) {
            // Only remembered to save time and to be listed, so it is safe to stop.
            if self.indices.len() < 2 * limits::OBJECTS {
                self.indices.insert(name.into(), None);
            }
            return Ok(None);
        }
        limits::check_objects(self.objects.len() + 1)
            .map_err(|error| error.with_help("choose some with --only or --exclude, or find names with --pattern"))?;
        let entity_type = selection.entity_type(name).or(entity_type).unwrap_or_else(|| entity_type_in(name));
        self.indices.insert(name.into(), Some(self.objects.len()));
        self.objects.push(Object::new(name, reference_spelling(entity_type)));
        Ok(Some(self.objects.len() - 1))
    }

    /// Every name met, wanted or not.
    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.indices.keys().map(String::as_str).collect();
        names.sort_unstable();
        names
    }
}

/// The entity type that a name's first telling word suggests.
fn entity_type_in(name: &str) -> &'static str {
    const WORDS: [(&str, &[&str]); 5] = [
        ("Enemy", &["enem", "ennemi", "hostile"]),
        ("Target", &["target", "cible"]),
        ("Civil", &["civil"]),
        ("TeamMate", &["teammate", "team_mate", "ally", "allie", "friendly", "equipier", "équipier"]),
        ("Neutral", &["neutral"]),
    ];
    let mut before = '_';
    for (start, letter) in name.char_indices() {
        if !before.is_alphabetic() || letter.is_uppercase() {
            let rest: String = name[start..].chars().take(9).flat_map(char::to_lowercase).collect();
            let is_inside_capitals =
                before.is_uppercase() && !name[start..].chars().nth(1).is_some_and(char::is_lowercase);
            let found = WORDS.iter().find(|(_, words)| words.iter().any(|word| rest.starts_with(word)));
            if let Some((entity_type, _)) = found
                && !is_inside_capitals
            {
                return entity_type;
            }
        }
        before = letter;
    }
    "Neutral"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entity_types_come_from_whole_words_of_a_name() {
        for (name, entity_type) in [
            ("BP_Enemy_C_3", "Enemy"),
            ("BPMovingTarget2", "Target"),
            ("civilian", "Civil"),
            ("TeamMate_04", "TeamMate"),
            ("EnemyTarget", "Enemy"),
            ("RALLY_Car", "Neutral"),
            ("Invincible", "Neutral"),
        ] {
            assert_eq!(entity_type_in(name), entity_type, "{name}");
        }
    }
}
