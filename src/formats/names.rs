//! Object names from those that other programs give.

use std::collections::BTreeSet;

use super::text::Collector;
use crate::model::text::excerpt;
use crate::model::{Result, limits};

/// Gives out object names that the specification allows, each once.
#[derive(Default)]
pub struct Names(BTreeSet<String>);

impl Names {
    pub fn unique(&mut self, written: &str, collector: &mut Collector<'_>) -> Result<String> {
        limits::check_objects(self.0.len() + 1)?;
        let plain = written.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        let mut name = if plain.is_empty() { collector.name_from_file() } else { plain };
        if self.0.contains(&name) {
            let mut numbered = (2..).map(|number| format!("{name}_{number}"));
            let free = numbered.find(|name| !self.0.contains(name)).expect("the numbers never end");
            collector.report.warn(format!("two objects are named {}, so the later one is {free}", excerpt(&name)));
            name = free;
        }
        self.0.insert(name.clone());
        Ok(name)
    }
}
