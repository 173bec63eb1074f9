//! Changes one value of a scenario, named by its path.

use serde_json::{Map, Value};

use super::schema::unknown;
use crate::model::{Error, Result, limits};

/// Sets `a.b[2].c`. A list's item is named by its index, its `name` or its `type`; `+` appends one.
/// Missing fields are made, and left for the schema to judge. Returns the path as field names and indices.
pub fn set(scenario: &mut Value, path: &str, value: Value) -> Result<Vec<String>> {
    let (mut place, mut taken) = (scenario, Vec::new());
    for step in steps(path)? {
        let (inner, key) = enter(place, step)?;
        place = inner;
        taken.push(key);
    }
    *place = value;
    Ok(taken)
}

pub fn steps(path: &str) -> Result<Vec<&str>> {
    let steps: Vec<_> = path.split(['.', '[', ']']).map(str::trim).filter(|step| !step.is_empty()).collect();
    if steps.is_empty() || steps.len() > limits::NESTING {
        return Err(Error::new("expected a path such as objects.ball.mass"));
    }
    Ok(steps)
}

fn enter<'a>(value: &'a mut Value, step: &str) -> Result<(&'a mut Value, String)> {
    if value.is_null() {
        *value = if step == "+" { Vec::<Value>::new().into() } else { Map::new().into() };
    }
    match value {
        Value::Object(fields) => Ok((fields.entry(step).or_insert(Value::Null), step.into())),
        Value::Array(items) => {
            let index = find(items, step)?;
            items.resize(items.len().max(index + 1), Value::Null);
            Ok((&mut items[index], index.to_string()))
        }
        _ => Err(Error::new(format!("{value} has nothing inside it, so there is no {step:?}"))),
    }
}

pub fn find(items: &[Value], step: &str) -> Result<usize> {
    let labels = |key: &'static str| items.iter().map(move |item| item[key].as_str());
    match step.parse::<usize>() {
        _ if step == "+" => Ok(items.len()),
        Ok(index) if index < items.len() => Ok(index),
        Ok(index) => Err(Error::new(format!("there is no item {index} in a list of {}, counted from 0", items.len()))),
        Err(_) => (["name", "type"].into_iter())
            .find_map(|key| labels(key).position(|label| label == Some(step)))
            .ok_or_else(|| unknown("item", step, &labels("name").chain(labels("type")).flatten().collect::<Vec<_>>())),
    }
}
