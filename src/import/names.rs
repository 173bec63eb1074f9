//! Object names from those that other programs give.

use std::collections::BTreeMap;

use super::Collector;
use crate::model::text::excerpt;
use crate::model::{Result, limits};

/// Gives out object names that the specification allows, each once.
#[derive(Default)]
pub struct Names {
    /// Each name, with the last number that was put after it.
    given: BTreeMap<String, usize>,
}

impl Names {
    pub fn unique(&mut self, written: &str, collector: &mut Collector<'_>) -> Result<String> {
        limits::check_objects(self.given.len() + 1)?;
        let plain = allowed_name(written);
        let plain = if plain.is_empty() { collector.name_from_file() } else { plain };
        let mut name = plain.clone();
        while self.given.contains_key(&name) {
            let number = self.given.entry(plain.clone()).or_default();
            *number += 1;
            name = format!("{plain}_{number}");
        }
        if name != plain {
            collector.report.warn(format!(
                "two objects are named {}, so the later one is {}",
                excerpt(&plain),
                excerpt(&name)
            ));
        }
        self.given.insert(name.clone(), 1);
        Ok(name)
    }
}

/// With `_` for each character that an object's name should not have.
pub fn allowed_name(written: &str) -> String {
    written.replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
}
