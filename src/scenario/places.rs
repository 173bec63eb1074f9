//! The values of a scenario that a path names, where `*` in a list's item stands for any text.

use serde_json::Value;
use wildmatch::WildMatch;

use super::{schema, set};
use crate::model::{Error, Result};

/// One value, which the file may have left at its default.
#[derive(Clone)]
pub struct Place {
    /// As it was written, with a name for each `*`.
    pub path: String,
    /// Field names and indices.
    pub steps: Vec<String>,
    /// Null if it has none.
    pub value: Value,
    pub schema: &'static Value,
}

/// A place on the way down.
struct Visit<'a> {
    path: String,
    steps: Vec<String>,
    value: &'a Value,
    schema: &'static Value,
}

/// `scenario` has its defaults written out. An item that `*` matches is left out if it lacks the rest of the path.
pub fn places(scenario: &Value, path: &str) -> Result<Vec<Place>> {
    let steps = set::steps(path)?;
    if ["seed", "vary", "$schema"].contains(&steps[0]) {
        return Err(Error::new("this field cannot vary"));
    }
    let mut visits = vec![Visit { path: path.into(), steps: Vec::new(), value: scenario, schema: &schema::SCHEMA }];
    for step in steps {
        let (mut next, mut first_error) = (Vec::new(), None);
        for visit in &visits {
            match visit.enter(step, path.contains('*')) {
                Ok(found) => next.extend(found),
                Err(error) => drop(first_error.get_or_insert(error)),
            }
        }
        if next.is_empty() {
            return Err(first_error.unwrap_or_else(|| Error::new(format!("no item matches {step:?}"))));
        }
        visits = next;
    }
    Ok(visits.into_iter().map(Visit::place).collect())
}

impl<'a> Visit<'a> {
    fn enter(&self, step: &str, is_search: bool) -> Result<Vec<Self>> {
        let child = |path: String, key: String, value: &'a Value, schema| Self {
            path,
            steps: [&self.steps[..], &[key]].concat(),
            value,
            schema,
        };
        let Value::Array(items) = self.value else {
            let is_absent = self.value.is_null()
                && (schema::type_of(self.schema) == Some("array") || is_search && schema::is_optional(self.schema));
            if is_absent {
                let error = Error::new(format!("{} is not in the scenario", self.steps.last().map_or("", |own| own)));
                return Err(error.with_help("write it there, or vary it whole"));
            }
            let schema = schema::field(self.schema, self.value, step)?;
            return Ok(vec![child(self.path.clone(), step.into(), &self.value[step], schema)]);
        };
        let item = |index: usize, path| child(path, index.to_string(), &items[index], &self.schema["items"]);
        if step == "+" {
            return Err(Error::new("only what is in the scenario can vary"));
        } else if !step.contains('*') {
            return Ok(vec![item(set::find(items, step)?, self.path.clone())]);
        }
        let (pattern, mut seen, mut found) = (WildMatch::new(step), std::collections::BTreeSet::new(), Vec::new());
        for (index, own) in items.iter().enumerate() {
            let name = own["name"].as_str();
            // A name finds the first item that has it, and a number is an index.
            let label = name.filter(|&name| seen.insert(name) && name.parse::<usize>().is_err());
            if pattern.matches(name.or(own["type"].as_str()).unwrap_or_default()) {
                found.push(item(index, self.path.replacen(step, label.unwrap_or(&index.to_string()), 1)));
            }
        }
        Ok(found)
    }

    fn place(self) -> Place {
        let value = match (self.value, &self.schema["default"]) {
            // What is left out of a written scenario is optional, has a stated default, or is zero.
            (Value::Null, Value::Null) if !schema::is_optional(self.schema) => 0.into(),
            (Value::Null, default) => default.clone(),
            (value, _) => value.clone(),
        };
        Place { path: self.path, steps: self.steps, value, schema: self.schema }
    }
}
