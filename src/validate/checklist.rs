//! The checklist of section 13.

use std::collections::BTreeSet;

use serde::Serialize;

use super::finding::Evidence;
use crate::model::COMPONENTS;
use crate::spec::STREAM_TYPE;
use crate::spec::xml::Element;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Item {
    Identity,
    Rate,
    SourceId,
    Desc,
    Globals,
    Objects,
    Channels,
    Values,
    Frame,
    Script,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    NotJudged,
}

/// Each item, with what passing it takes and its title.
pub const ITEMS: [(Item, Evidence, &str); 10] = [
    (Item::Identity, Evidence::Info, "Type Transforms, format float32, 10 channels per object"),
    (Item::Rate, Evidence::Cadence, "The declared rate is the real one"),
    (Item::SourceId, Evidence::Info, "A source_id is set"),
    (Item::Desc, Evidence::Desc, "The desc was filled before the outlet was created"),
    (Item::Globals, Evidence::Desc, "The four global fields are present and right"),
    (Item::Objects, Evidence::Desc, "Each object has its id, a unique name and an entity type"),
    (Item::Channels, Evidence::Desc, "Each channel is described, in the exact order"),
    (Item::Values, Evidence::Values, "Unit quaternions, positive scales, finite values"),
    (Item::Frame, Evidence::Calibration, "The frame passes the test of section 6"),
    (Item::Script, Evidence::Timestamps, "The specification's script would accept the stream"),
];

/// Whether the specification's script would accept this header. It is more lenient than the rules,
/// and forgives no white space, so its outcome does not follow from the findings.
pub fn script_accepts(info: Option<&Element<'_>>, desc: &Element<'_>) -> bool {
    let (objects, channels) = (desc.items("objects", "object"), desc.items("channels", "channel"));
    let number = |parent: &Element<'_>, field| parent.child_text(field).and_then(|text| text.trim().parse().ok());
    let is_found = info.is_none_or(|info| {
        info.child_text("type") == Some(STREAM_TYPE) && number(info, "channel_count") == Some(channels.len())
    });
    let names: BTreeSet<_> = objects.iter().map(|object| object.child_text("name")).collect();
    is_found
        && channels.len() == 10 * objects.len()
        && number(desc, "object_count") == Some(objects.len())
        && names.len() == objects.len()
        && channels.iter().enumerate().all(|(index, channel)| {
            let object = objects[index / 10];
            channel.child_text("object") == object.child_text("name")
                && channel.child_text("type") == Some(COMPONENTS[index % 10])
                && channel.child_text("entity_type") == object.child_text("entity_type")
        })
}
