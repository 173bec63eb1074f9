//! Sections 7.4 and 11: the fields of each channel.

use super::finding::{Findings, Place, Quoted, field_is, found, rules};
use super::layout::Described;
use super::objects::Listed;
use super::wording::field;
use crate::model::{COMPONENTS, unit_of};

rules! {
    TYPE = "channel-type", Error, "7.4", Desc, [Channels],
        "Each channel's `type` is exactly one of the ten components.",
        "Write PosX, PosY, PosZ, RotX, RotY, RotZ, RotW, ScaleX, ScaleY or ScaleZ, in that letter case.";
    UNIT = "channel-unit", Error, "7.4", Desc, [Channels],
        "Each channel's `unit` is that of its component.",
        "Write `meters` for positions, `quaternion` for rotations and `ratio` for scales.";
    OBJECT = "channel-object", Error, "7.4", Desc, [Channels],
        "Each channel's `object` is the name of a listed object.",
        "Copy the object's `name` into its ten channels, or add the object to `<objects>`.";
    ENTITY_TYPE = "channel-entity-type", Error, "7.4", Desc, [Channels],
        "Each channel's `entity_type` is its object's.",
        "Copy the object's `entity_type` into its ten channels.";
    LABEL = "channel-label", Warning, "7.4", Desc, [Channels],
        "Each channel has a label of its own, `<name>_<type>`.",
        "Join the object's name and the component with `_`, as in `Enemy_00_PosX`.";
    FALLBACK = "fallback-mode", Error, "11", Desc, [Channels],
        "The channels have an `object` field.",
        "Add `<object>` to each channel: without it the receiver ignores the names and entity types.";
}

pub fn check(objects: &[Listed<'_>], channels: &[Described<'_>], findings: &mut Findings) {
    let is_fallback = channels.iter().all(|channel| channel.element.child("object").is_none());
    if is_fallback && !channels.is_empty() {
        findings.add(&FALLBACK, || {
            found("no channel has an <object>, so the receiver invents dyn_object_0 and so on", "one in each channel")
        });
    }
    for (index, channel) in channels.iter().enumerate() {
        // What the channel says of itself and what it is meant to be differ only after a mistake
        // that another rule reports, so its other fields may follow either.
        let owners: Vec<&Listed> = [channel.object_index, channel.slot.map(|slot| slot / 10)]
            .into_iter()
            .flatten()
            .map(|object_index| &objects[object_index])
            .collect();
        let components: Vec<usize> =
            [channel.component, channel.slot.map(|slot| slot % 10)].into_iter().flatten().collect();
        let place = || Place::object(owners.first().map_or("", |owner| owner.name)).channel(index);
        let [kind, unit, object, entity_type, label] = ["type", "unit", "object", "entity_type", "label"]
            .map(|name| field(channel.element, name, place, findings));

        if !kind.is_some_and(|kind| COMPONENTS.contains(&kind)) {
            findings.add(&TYPE, || {
                let meant = components.first().map(|&component| Quoted(COMPONENTS[component]).to_string());
                place().has(field_is("type", kind), meant.unwrap_or("one of the ten components".into()))
            });
        }
        if let Some(&component) = components.first()
            && !components.iter().any(|&component| unit == Some(unit_of(component)))
        {
            let expected = || format!("{} for {}", Quoted(unit_of(component)), COMPONENTS[component]);
            findings.add(&UNIT, || place().has(field_is("unit", unit), expected()));
        }
        let is_misnamed = owners.iter().any(|owner| owner.is_misnamed);
        if channel.object_index.is_none() && !is_fallback && !(is_misnamed && object.is_some()) {
            findings.add(&OBJECT, || {
                let meant = owners.first().map(|owner| format!(", here {}", Quoted(owner.name))).unwrap_or_default();
                Place::default().channel(index).has(field_is("object", object), format!("a name in <objects>{meant}"))
            });
        }
        if let Some(expected) = owners.first().and_then(|owner| owner.entity_type)
            && !owners.iter().any(|owner| owner.entity_type == entity_type)
            && !(is_fallback && entity_type.is_none())
        {
            let expected = || format!("{}, as its object has", Quoted(expected));
            findings.add(&ENTITY_TYPE, || place().has(field_is("entity_type", entity_type), expected()));
        }

        let (Some(owner), Some(&component), false) = (owners.first(), components.first(), is_misnamed) else {
            continue;
        };
        let as_written = |name| channel.element.child_text(name);
        let names =
            owners.iter().flat_map(|owner| [owner.name, owner.written_name]).chain(object).chain(as_written("object"));
        let kinds = || components.iter().map(|&component| COMPONENTS[component]).chain(kind).chain(as_written("type"));
        let is_joined = |name: &str| {
            let rest = label.and_then(|label| label.strip_prefix(name.trim_start())?.strip_prefix('_'));
            kinds().any(|kind| rest == Some(kind))
        };
        // Unique names give unique labels, so a repeated label is always off the pattern.
        if !names.into_iter().any(is_joined) {
            let expected = || Quoted(&format!("{}_{}", owner.name, COMPONENTS[component])).to_string();
            findings.add(&LABEL, || place().has(field_is("label", label), expected()));
        }
    }
}
