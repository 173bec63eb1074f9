//! Section 7.5: which channels there are, and in what order.

use super::channels;
use super::finding::{Findings, Place, Quoted, found, rules};
use super::layout::Described;
use super::objects::Listed;
use crate::model::COMPONENTS;
use crate::model::text::counted;

rules! {
    COUNT = "channel-list", Error, "7.5", Desc, [Channels],
        "`<channels>` describes exactly the ten components of each object.",
        "Describe and send all ten components of every object, constant ones too, and nothing else.";
    REPEATED = "channel-repeated", Error, "7.5", Desc, [Channels],
        "Each pair of object and component appears once.",
        "Correct the `type` or the `object` of the repeated channel, or remove it.";
    COMPONENT_ORDER = "channel-order", Error, "7.5", Desc, [Channels],
        "An object's channels follow each other, from PosX to ScaleZ.",
        "Describe and send each object as PosX, PosY, PosZ, RotX, RotY, RotZ, RotW, ScaleX, ScaleY, ScaleZ.";
    BLOCK_ORDER = "block-order", Error, "7.5", Desc, [Channels],
        "The blocks of channels are in the order of `<objects>`.",
        "Build `<objects>`, `<channels>` and each sample from the same ordered list.";
}

pub fn check(objects: &[Listed<'_>], channels: &[Described<'_>], findings: &mut Findings) {
    if channels.is_empty() {
        let fault = "the desc describes no channel, which puts the receiver in its fallback mode";
        return findings.add(&COUNT, || found(fault, "ten <channel> elements in <channels> for each object"));
    }
    for (index, channel) in channels.iter().enumerate() {
        if let (Some(other), Some(object_index), Some(component)) =
            (channel.repeats, channel.object_index, channel.component)
        {
            findings.add(&REPEATED, || {
                let meant = channel
                    .slot
                    .map(|slot| format!("{} of {}", COMPONENTS[slot % 10], Quoted(objects[slot / 10].name)));
                let fault = format!("{} is also channel {other}", COMPONENTS[component]);
                Place::object(objects[object_index].name).channel(index).has(fault, meant.unwrap_or("it once".into()))
            });
        }
    }
    if !objects.is_empty() {
        check_count(objects, channels, findings);
        check_order(objects, channels, findings);
    }
}

fn check_count(objects: &[Listed<'_>], channels: &[Described<'_>], findings: &mut Findings) {
    let (count, wanted) = (channels.len(), objects.len() * 10);
    let expected = format!("{wanted} for {}", counted(objects.len(), "object"));
    let mut is_filled = vec![false; wanted];
    channels.iter().filter_map(|channel| channel.slot).for_each(|slot| is_filled[slot] = true);
    if let Some(slot) = is_filled.iter().position(|filled| !filled).filter(|_| count < wanted) {
        let fault = format!("{} is missing, and there are {count} <channel> elements", COMPONENTS[slot % 10]);
        findings
            .add_many(&COUNT, (wanted - count) as u64, || Place::object(objects[slot / 10].name).has(fault, expected));
    } else if count > wanted && !findings.has(&REPEATED) && !findings.has(&channels::OBJECT) {
        let place = Place { channel: channels.iter().position(|channel| channel.slot.is_none()), ..Place::default() };
        let fault = format!("there are {count} <channel> elements");
        findings.add_many(&COUNT, (count - wanted) as u64, || place.has(fault, expected));
    }
}

fn check_order(objects: &[Listed<'_>], channels: &[Described<'_>], findings: &mut Findings) {
    // For each object, its channels in their order, as (index, component); then the objects in theirs.
    let mut blocks: Vec<Vec<(usize, usize)>> = vec![Vec::new(); objects.len()];
    let mut object_indices = Vec::new();
    let mut strays = vec![None; objects.len()];
    let mut previous = None;
    for (index, slot) in channels.iter().enumerate().filter_map(|(index, channel)| Some((index, channel.slot?))) {
        let object_index = slot / 10;
        if blocks[object_index].is_empty() {
            object_indices.push(object_index);
        } else if previous != Some(object_index) {
            strays[object_index].get_or_insert((index, slot % 10));
        }
        blocks[object_index].push((index, slot % 10));
        previous = Some(object_index);
    }

    let mut sorted = object_indices.clone();
    sorted.sort_unstable();
    let is_scattered = strays.iter().any(Option::is_some);
    for (&object_index, &due) in
        object_indices.iter().zip(&sorted).filter(|(object_index, due)| object_index != due && !is_scattered)
    {
        findings.add(&BLOCK_ORDER, || {
            let expected = format!("that of {}, as in <objects>", Quoted(objects[due].name));
            Place::object(objects[object_index].name)
                .channel(blocks[object_index][0].0)
                .has("its block starts here", expected)
        });
    }
    for ((object, block), stray) in objects.iter().zip(&blocks).zip(strays) {
        let mut due: Vec<usize> = block.iter().map(|&(_, component)| component).collect();
        due.sort_unstable();
        let place = |index| Place::object(object.name).channel(index);
        if let Some((index, component)) = stray {
            let fault = format!("{} is apart from the object's earlier channels", COMPONENTS[component]);
            findings.add(&COMPONENT_ORDER, || place(index).has(fault, "one block of ten"));
        } else if let Some((&(index, component), due)) = block.iter().zip(due).find(|((_, is), due)| is != due) {
            findings.add(&COMPONENT_ORDER, || {
                place(index).has(format!("{} is here", COMPONENTS[component]), COMPONENTS[due])
            });
        }
    }
}
