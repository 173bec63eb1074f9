//! Sections 7.3 and 8: the directory of objects, and entity types.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::{Findings, Place, Quoted, field_is, found, rules};
use super::wording::{self, field};
use crate::model::ENTITY_TYPES;
use crate::model::text::nearest;
use crate::spec::xml::Element;

const LONGEST_NAME: usize = 64;

rules! {
    MISSING = "objects-missing", Error, "7.3", Desc, [Objects],
        "The desc lists its objects in `<objects>`.",
        "Add `<objects>`, with an `<object>` for each block of channels. Some players drop it from a replay.";
    ID = "object-id", Error, "7.3", Desc, [Objects],
        "Each object's `id` is its index.",
        "Number the objects from 0, in the order of the list.";
    NAME_EMPTY = "object-name-empty", Error, "7.3", Desc, [Objects],
        "Each object has a `name`.",
        "Name the object, and use that name in its channels.";
    NAME_REPEATED = "object-name-repeated", Error, "7.3", Desc, [Objects],
        "No two objects have the same name; letter case counts.",
        "Make each name unique, with a number for instance: the receiver merges objects of one name.";
    NAME_STYLE = "object-name-style", Warning, "7.3", Desc, [Objects],
        "A name has at most 64 characters, all among `A-Z a-z 0-9 _ -`.",
        "Shorten the name, and replace other characters with `_`.";
    ENTITY_ABSENT = "entity-type-absent", Error, "7.3", Desc, [Objects],
        "Each object has an `entity_type` element.",
        "Add `<entity_type>` to the object and to each of its channels.";
    ENTITY_CASE = "entity-type-case", Error, "8", Desc, [Objects],
        "A reference entity type is written in its exact letter case.",
        "Write `Enemy`, `Target`, `Civil`, `TeamMate` or `Neutral` exactly.";
    ENTITY_UNLISTED = "entity-type-unlisted", Warning, "8", Desc, [Objects],
        "An entity type is one of the reference list.",
        "Use `Enemy`, `Target`, `Civil`, `TeamMate` or `Neutral`, or agree on it with the receiver's authors.";
    ENTITY_EMPTY = "entity-type-empty", Warning, "8", Desc, [Objects],
        "An entity type is not empty.",
        "Give the object a type: the receiver takes an empty one for `Unknown`.";
}

/// An object, as the channel rules need it.
pub struct Listed<'e> {
    pub name: &'e str,
    /// With its white space, which labels may have taken over.
    pub written_name: &'e str,
    /// Whether the name is empty or repeated, so that channels cannot be blamed for another one.
    pub is_misnamed: bool,
    /// `None` if it is absent.
    pub entity_type: Option<&'e str>,
}

/// Checks the directory and returns it. Without one, the objects are those that the channels name.
pub fn check<'e>(desc: &'e Element<'_>, findings: &mut Findings) -> Vec<Listed<'e>> {
    let entries = desc.items("objects", "object");
    if entries.is_empty() {
        findings.add(&MISSING, || found("the desc lists no object", "one <object> in <objects> for each"));
        return named_by_channels(desc);
    }
    let mut listed: Vec<Listed> = Vec::new();
    let mut indices = BTreeMap::new();
    for (index, entry) in entries.into_iter().enumerate() {
        let written_name = entry.child_text("name").unwrap_or_default();
        let place = || Place::object(written_name.trim());
        let id = field(entry, "id", place, findings);
        if id != Some(&index.to_string()) {
            findings.add(&ID, || place().has(field_is("id", id), format!("\"{index}\", its index")));
        }
        let given = field(entry, "name", place, findings);
        let name = given.unwrap_or_default();
        // As written: the receiver tells "A" from "A ".
        let first = *indices.entry(written_name).or_insert(index);
        if name.is_empty() {
            findings.add(&NAME_EMPTY, || found(format!("{} at index {index}", field_is("name", given)), "a name"));
        } else if first != index {
            listed[first].is_misnamed = true;
            findings.add(&NAME_REPEATED, || {
                place().has(format!("indices {first} and {index} share this name"), "unique names")
            });
        } else {
            check_style(name, findings);
        }
        let entity_type = field(entry, "entity_type", place, findings);
        check_entity_type(name, entity_type, findings);
        listed.push(Listed { name, written_name, is_misnamed: name.is_empty() || first != index, entity_type });
    }
    listed
}

fn named_by_channels<'e>(desc: &'e Element<'_>) -> Vec<Listed<'e>> {
    let mut seen = BTreeSet::new();
    let names = desc.items("channels", "channel").into_iter().filter_map(|channel| channel.child_text("object"));
    names
        .filter(|name| !name.trim().is_empty() && seen.insert(name.trim()))
        .map(|written_name| Listed { name: written_name.trim(), written_name, is_misnamed: false, entity_type: None })
        .collect()
}

/// Whether a character only stands for a byte that is already reported as not being UTF-8.
fn is_garbled(character: char, findings: &Findings) -> bool {
    character == char::REPLACEMENT_CHARACTER && findings.has(&wording::ENCODING)
}

fn check_style(name: &str, findings: &mut Findings) {
    let is_fine = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-' || is_garbled(c, findings);
    let length = name.chars().count();
    if let Some(odd) = name.chars().find(|&c| !is_fine(c)) {
        findings
            .add(&NAME_STYLE, || Place::object(name).has(format!("the name holds {odd:?}"), "only A-Z a-z 0-9 _ -"));
    } else if length > LONGEST_NAME {
        findings.add(&NAME_STYLE, || {
            Place::object(name).has(format!("the name has {length} characters"), format!("{LONGEST_NAME} at most"))
        });
    }
}

fn check_entity_type(name: &str, value: Option<&str>, findings: &mut Findings) {
    let reference = |text: &str| ENTITY_TYPES.into_iter().find(|known| known.eq_ignore_ascii_case(text));
    let rule = match value {
        None => &ENTITY_ABSENT,
        Some("") => &ENTITY_EMPTY,
        Some(text) if ENTITY_TYPES.contains(&text) || text.contains(|c| is_garbled(c, findings)) => return,
        Some(text) if reference(text).is_some() => &ENTITY_CASE,
        Some(_) => &ENTITY_UNLISTED,
    };
    findings.add(rule, || {
        let meant = value.filter(|text| text.len() <= LONGEST_NAME).and_then(|text| nearest(text, ENTITY_TYPES));
        let expected = meant.map_or(format!("one of {}", ENTITY_TYPES.join(", ")), |meant| Quoted(meant).to_string());
        Place::object(name).has(field_is("entity_type", value), expected)
    });
}
