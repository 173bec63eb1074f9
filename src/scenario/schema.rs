//! The JSON Schema, generated from the file's types, and the check of a file against it.
//!
//! Checking the schema, rather than leaving it to serde, states each range once, and keeps the
//! JSON path inside tagged values. Only the keywords that those types generate are understood.

use std::sync::LazyLock;

use serde_json::{Map, Value};

use super::file::File;
use crate::model::limits::SCENARIO_REAL;
use crate::model::text::nearest;
use crate::model::{Error, Result};

pub static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let mut schema = schemars::schema_for!(File).to_value();
    bound_reals(&mut schema);
    schema
});

fn bound_reals(schema: &mut Value) {
    match schema {
        Value::Object(keywords) => {
            if keywords.get("format").is_some_and(|format| format == "double") {
                keywords.entry("minimum").or_insert((-SCENARIO_REAL).into());
                keywords.entry("maximum").or_insert(SCENARIO_REAL.into());
            }
            keywords.values_mut().for_each(bound_reals);
        }
        Value::Array(schemas) => schemas.iter_mut().for_each(bound_reals),
        _ => {}
    }
}

/// The first fault of a scenario, at its JSON path.
pub fn check(scenario: &Value) -> Result<()> {
    check_value(&SCHEMA, scenario, "")
}

/// The first fault of a value, which is at `path`.
pub fn check_value(schema: &Value, value: &Value, path: &str) -> Result<()> {
    if let Some(reference) = schema["$ref"].as_str() {
        check_value(SCHEMA.pointer(&reference[1..]).unwrap_or_default(), value, path)?;
    }
    if let Some(optional) = schema["anyOf"].get(0).filter(|_| !value.is_null()) {
        check_value(optional, value, path)?;
    }
    let choices = schema["oneOf"].as_array().map_or(&[][..], Vec::as_slice);
    let is_tagged = choices.first().is_some_and(|choice| choice["type"] == "object");
    check_own(schema, is_tagged, value).map_err(|error| located(error, path))?;
    match value {
        Value::Array(items) if schema["items"].is_object() => (items.iter().enumerate())
            .try_for_each(|(index, item)| check_value(&schema["items"], item, &format!("{path}[{index}]"))),
        Value::Object(fields) if is_tagged => check_fields(&[schema, variant(choices, fields, path)?], fields, path),
        Value::Object(fields) if schema["properties"].is_object() => check_fields(&[schema], fields, path),
        Value::Object(entries) if schema["additionalProperties"].is_object() => (entries.iter())
            .try_for_each(|(key, entry)| check_value(&schema["additionalProperties"], entry, &child(path, key))),
        _ => Ok(()),
    }
}

/// The schema of one field of an object, which is null if the file has left that object out.
pub fn field(schema: &'static Value, object: &Value, name: &str) -> Result<&'static Value> {
    let schema = schema["anyOf"].get(0).unwrap_or(schema);
    let schema = schema["$ref"].as_str().and_then(|reference| SCHEMA.pointer(&reference[1..])).unwrap_or(schema);
    let mut variants = schema["oneOf"].as_array().into_iter().flatten();
    let variant = variants.find(|choice| choice["properties"]["type"]["const"] == object["type"]);
    let fields = || [Some(schema), variant].into_iter().flatten().filter_map(|own| own["properties"].as_object());
    let known = || fields().flat_map(Map::keys).map(String::as_str).collect::<Vec<_>>();
    fields().find_map(|own| own.get(name)).ok_or_else(|| unknown("field", name, &known()))
}

/// Its JSON type, apart from null.
pub fn type_of(schema: &Value) -> Option<&str> {
    schema["type"].as_str().or(schema["type"][0].as_str())
}

/// Whether it allows null.
pub fn is_optional(schema: &Value) -> bool {
    schema["anyOf"].is_array() || schema["type"][1] == "null"
}

/// Checks a value without looking inside it.
fn check_own(schema: &Value, is_tagged: bool, value: &Value) -> Result<()> {
    let expected = if is_tagged { Some("object") } else { type_of(schema) };
    let (is_right, wanted) = match expected {
        _ if value.is_null() && schema["type"][1] == "null" => return Ok(()),
        Some("object") => (value.is_object(), "an object in { }"),
        Some("array") => (value.is_array(), "a list in [ ]"),
        Some("string") => (value.is_string(), "text in double quotes"),
        Some("boolean") => (value.is_boolean(), "true or false"),
        Some("integer") => (value.is_u64() || value.is_i64(), "a whole number"),
        Some("number") => (value.is_number(), "a number"),
        _ => (true, ""),
    };
    if !is_right {
        return Err(Error::new(format!("expected {wanted}, found {}", shown(value))));
    }
    let words: Vec<_> = [&schema["oneOf"], &schema["enum"]].into_iter().flat_map(words_of).collect();
    if !words.is_empty() && !words.iter().any(|word| value == word) {
        return Err(unknown("value", value.as_str().map_or(&shown(value), |word| word), &words));
    }
    if let Some(number) = value.as_f64() {
        check_range(number, &schema["minimum"], &schema["maximum"])
            .map_err(|range| Error::new(format!("{value} is out of range: it must be {range}")))?;
    } else if let Some(items) = value.as_array() {
        check_range(items.len() as f64, &schema["minItems"], &schema["maxItems"])
            .map_err(|range| Error::new(format!("the list's length is {}: it must be {range}", items.len())))?;
    }
    Ok(())
}

fn words_of(choices: &Value) -> Vec<&str> {
    fn word(choice: &Value) -> Vec<&str> {
        choice.as_str().or(choice["const"].as_str()).map_or_else(|| words_of(&choice["enum"]), |word| vec![word])
    }
    choices.as_array().into_iter().flatten().flat_map(word).collect()
}

fn check_range(number: f64, least: &Value, most: &Value) -> Result<(), String> {
    match (least.as_f64(), most.as_f64()) {
        (Some(least), Some(most)) if least == most && number != least => Err(format!("{least}")),
        (Some(least), _) if number < least => Err(format!("at least {least}")),
        (_, Some(most)) if number > most => Err(format!("within the limit of {most}")),
        _ => Ok(()),
    }
}

/// The choice that the field `type` names.
fn variant<'a>(choices: &'a [Value], fields: &Map<String, Value>, path: &str) -> Result<&'a Value> {
    let tag = |choice: &'a Value| &choice["properties"]["type"]["const"];
    let given = fields.get("type");
    choices.iter().find(|choice| Some(tag(choice)) == given).ok_or_else(|| {
        let tags: Vec<_> = choices.iter().filter_map(|choice| tag(choice).as_str()).collect();
        match given {
            Some(Value::String(given)) => unknown("type", given, &tags).at(child(path, "type")),
            _ => Error::new("the field \"type\" is missing").at(path).with_help(format!("use {}", tags.join(", "))),
        }
    })
}

fn check_fields(schemas: &[&Value], fields: &Map<String, Value>, path: &str) -> Result<()> {
    for (name, value) in fields {
        let Some(schema) = schemas.iter().find_map(|schema| schema["properties"].get(name)) else {
            let known = schemas.iter().filter_map(|schema| schema["properties"].as_object()).flat_map(Map::keys);
            return Err(unknown("field", name, &known.map(String::as_str).collect::<Vec<_>>()).at(child(path, name)));
        };
        check_value(schema, value, &child(path, name))?;
    }
    let mut required = schemas.iter().flat_map(|schema| words_of(&schema["required"]));
    match required.find(|name| !fields.contains_key(*name)) {
        Some(name) => Err(located(Error::new(format!("the field {name:?} is missing")), path)),
        None => Ok(()),
    }
}

/// The error for a word that is none of `known`, with the nearest one, or else all of them.
pub(crate) fn unknown(what: &str, word: &str, known: &[&str]) -> Error {
    const LISTED: usize = 30;
    let word = &word[..word.floor_char_boundary(80)];
    // A name without its unit, `duration` for `duration_s`, is the likeliest slip of all.
    let with_unit = known.iter().copied().find(|own| own.strip_prefix(word).is_some_and(|rest| rest.starts_with('_')));
    Error::new(format!("unknown {what} {word:?}")).with_help(match with_unit.or(nearest(word, known.iter().copied())) {
        Some(meant) => format!("did you mean {meant:?}?"),
        None if known.is_empty() => "there is none to choose from".into(),
        None if known.len() > LISTED => format!("use one of {}, …", known[..LISTED].join(", ")),
        None => format!("use one of {}", known.join(", ")),
    })
}

fn child(path: &str, name: &str) -> String {
    let name = &name[..name.floor_char_boundary(80)];
    if path.is_empty() { name.into() } else { format!("{path}.{name}") }
}

fn located(error: Error, path: &str) -> Error {
    if path.is_empty() { error } else { error.at(path) }
}

fn shown(value: &Value) -> String {
    match value {
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        _ => value.to_string().chars().take(40).collect(),
    }
}
