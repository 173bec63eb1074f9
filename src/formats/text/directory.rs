//! The objects of a stream being read: which are wanted, in what order, and of what entity type.

use std::collections::HashMap;
use std::str::FromStr;

use wildmatch::WildMatch;

use super::report::{excerpt, some_of};
use crate::model::limits::NAME_BYTES;
use crate::model::{ENTITY_TYPES, Error, Object, Result, limits};

/// `PATTERN=TYPE`: the entity type of the objects whose names match.
#[derive(Debug, Clone)]
pub struct EntityRule {
    pattern: WildMatch,
    entity_type: String,
}

impl FromStr for EntityRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.rsplit_once('=').map(|(pattern, entity_type)| (pattern, entity_type.trim())) {
            Some((pattern, entity_type)) if !pattern.is_empty() && !entity_type.is_empty() => {
                Ok(Self { pattern: wildcard(pattern), entity_type: reference_spelling(entity_type) })
            }
            _ => Err(Error::new("expected PATTERN=TYPE, such as \"BP_Guard*=Enemy\"")),
        }
    }
}

fn wildcard(pattern: &str) -> WildMatch {
    WildMatch::new_case_insensitive(pattern.trim())
}

fn reference_spelling(entity_type: &str) -> String {
    ENTITY_TYPES.into_iter().find(|known| known.eq_ignore_ascii_case(entity_type)).unwrap_or(entity_type).into()
}

/// `--only`, `--exclude` and `--entity`.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    only: Vec<WildMatch>,
    exclude: Vec<WildMatch>,
    entities: Vec<EntityRule>,
}

impl Selection {
    pub fn new(only: &[String], exclude: &[String], entities: &[EntityRule]) -> Self {
        let wildcards = |patterns: &[String]| patterns.iter().map(|pattern| wildcard(pattern)).collect();
        Self { only: wildcards(only), exclude: wildcards(exclude), entities: entities.to_vec() }
    }

    pub fn is_empty(&self) -> bool {
        self.only.is_empty() && self.exclude.is_empty() && self.entities.is_empty()
    }

    pub fn wants(&self, name: &str) -> bool {
        let matches = |pattern: &WildMatch| pattern.matches(name);
        (self.only.is_empty() || self.only.iter().any(matches)) && !self.exclude.iter().any(matches)
    }

    /// By the first rule that matches.
    pub fn entity_type(&self, name: &str) -> Option<&str> {
        self.entities.iter().find(|rule| rule.pattern.matches(name)).map(|rule| &*rule.entity_type)
    }

    /// Fails if one of `--only` finds nothing, or nothing is left. Returns a warning for each
    /// other pattern that finds nothing.
    pub fn check(&self, names: &[&str]) -> Result<Vec<String>> {
        let is_unused = |pattern: &&WildMatch| !names.iter().any(|name| pattern.matches(name));
        let help = format!("the objects are {}; in a pattern, * stands for any text", some_of(names));
        if let Some(pattern) = self.only.iter().find(is_unused) {
            return Err(Error::new(format!("--only {pattern} matches no object")).with_help(help));
        } else if !names.iter().any(|name| self.wants(name)) {
            return Err(Error::new("--exclude leaves no object").with_help(help));
        }
        let excludes = self.exclude.iter().filter(is_unused).map(|pattern| ("--exclude", pattern));
        let entities = self.entities.iter().map(|rule| &rule.pattern).filter(is_unused).map(|p| ("--entity", p));
        Ok(excludes
            .chain(entities)
            .map(|(flag, pattern)| format!("{flag} {pattern} matches no object: {help}"))
            .collect())
    }
}

/// Ranks the wanted objects by first appearance.
#[derive(Debug, Default)]
pub struct Directory {
    pub objects: Vec<Object>,
    /// `None` for an object that is not wanted.
    ranks: HashMap<String, Option<usize>>,
    last: usize,
}

impl Directory {
    /// The rank of an object, which is added if it is new; `None` if it is not wanted.
    #[inline]
    pub fn rank(&mut self, name: &str, entity_type: Option<&str>, selection: &Selection) -> Result<Option<usize>> {
        // Objects mostly come in the same order frame after frame.
        let next = if self.last + 1 < self.objects.len() { self.last + 1 } else { 0 };
        let rank = if self.objects.get(next).is_some_and(|object| object.name == name) {
            Some(next)
        } else if let Some(&rank) = self.ranks.get(name) {
            rank
        } else {
            self.add(name, entity_type, selection)?
        };
        self.last = rank.unwrap_or(self.last);
        Ok(rank)
    }

    fn add(&mut self, name: &str, entity_type: Option<&str>, selection: &Selection) -> Result<Option<usize>> {
        if name.len().max(entity_type.map_or(0, str::len)) > NAME_BYTES {
            return Err(Error::new(format!(
                "the name or type of {:?} is above the limit of {NAME_BYTES} bytes",
                excerpt(name)
            )));
        } else if !selection.wants(name) {
            // Only remembered to save time and to be listed, so it is safe to stop.
            if self.ranks.len() < 2 * limits::OBJECTS {
                self.ranks.insert(name.into(), None);
            }
            return Ok(None);
        }
        limits::check_objects(self.objects.len() + 1)
            .map_err(|error| error.with_help("choose some with --only or --exclude, or find names with --pattern"))?;
        let entity_type = selection.entity_type(name).or(entity_type).unwrap_or_else(|| entity_type_in(name));
        self.ranks.insert(name.into(), Some(self.objects.len()));
        self.objects.push(Object::new(name, reference_spelling(entity_type)));
        Ok(Some(self.objects.len() - 1))
    }

    /// Every name met, wanted or not.
    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.ranks.keys().map(String::as_str).collect();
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
            if let Some((entity_type, _)) = found.filter(|_| !is_inside_capitals) {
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
