//! Which objects are wanted, and with what entity types.

use std::str::FromStr;

use wildmatch::WildMatch;

use crate::model::text::some_of;
use crate::model::{ENTITY_TYPES, Error, Object, Result};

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

pub fn wildcard(pattern: &str) -> WildMatch {
    WildMatch::new_case_insensitive(pattern.trim())
}

pub fn reference_spelling(entity_type: &str) -> String {
    ENTITY_TYPES.into_iter().find(|known| known.eq_ignore_ascii_case(entity_type)).unwrap_or(entity_type).into()
}

/// `--only`, `--exclude` and `--entity`.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub only: Vec<WildMatch>,
    pub exclude: Vec<WildMatch>,
    pub entities: Vec<EntityRule>,
}

impl Selection {
    /// Forgets the patterns that match none of these objects.
    pub fn retain_matching(&mut self, objects: &[Object]) {
        let matches = |pattern: &WildMatch| objects.iter().any(|object| pattern.matches(&object.name));
        self.only.retain(matches);
        self.exclude.retain(matches);
        self.entities.retain(|rule| matches(&rule.pattern));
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
