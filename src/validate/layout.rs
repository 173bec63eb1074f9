//! Works out which object and component each channel is meant to be, mistakes and all. The other
//! rules start from this reading, which is what keeps one mistake from showing as many.

use std::collections::BTreeMap;

use super::objects::Listed;
use crate::model::COMPONENTS;
use crate::spec::xml::Element;

/// An object's index times ten, plus a component: the index that such a channel should have.
pub type Slot = usize;

/// A `<channel>` and our reading of it.
pub struct Described<'e> {
    pub element: &'e Element<'e>,
    /// What its own `object` and `type` say, whatever their white space and the type's letter case.
    pub object_index: Option<usize>,
    pub component: Option<usize>,
    /// The channel that has the better claim to the same object and component.
    pub repeats: Option<usize>,
    /// What it says, or else the free slot that follows its neighbour's.
    pub slot: Option<Slot>,
}

pub fn describe<'e>(desc: &'e Element<'e>, objects: &[Listed<'_>]) -> Vec<Described<'e>> {
    let mut object_indices = BTreeMap::new();
    for (object_index, object) in objects.iter().enumerate().rev() {
        object_indices.insert(object.name, object_index);
    }
    let read = |(index, element): (usize, &'e Element<'e>)| {
        let name = element.child_text("object").map(str::trim);
        let kind = element.child_text("type").unwrap_or_default().trim();
        // Among objects of one name, the position decides.
        let is_in_place = objects.get(index / 10).is_some_and(|object| Some(object.name) == name);
        let object_index =
            if is_in_place { Some(index / 10) } else { name.and_then(|name| object_indices.get(name).copied()) };
        let component = COMPONENTS.iter().position(|component| component.eq_ignore_ascii_case(kind));
        Described { element, object_index, component, repeats: None, slot: None }
    };
    let mut channels: Vec<Described> = desc.items("channels", "channel").into_iter().enumerate().map(read).collect();

    let claim = |channel: &Described| Some(channel.object_index? * 10 + channel.component?);
    let mut owners: Vec<Option<usize>> = vec![None; objects.len() * 10];
    for (index, channel) in channels.iter().enumerate() {
        if let Some(slot) = claim(channel).filter(|&slot| owners[slot].is_none() || slot == index) {
            owners[slot] = Some(index);
        }
    }
    let mut next = 0;
    for (index, channel) in channels.iter_mut().enumerate() {
        channel.repeats = claim(channel).and_then(|slot| owners[slot]).filter(|&owner| owner != index);
        channel.slot = claim(channel).filter(|_| channel.repeats.is_none()).or_else(|| {
            let nearest = channel.object_index.unwrap_or(next / 10) * 10 + channel.component.unwrap_or(next % 10);
            let free = [nearest, next].into_iter().find(|&slot| owners.get(slot) == Some(&None))?;
            owners[free] = Some(index);
            Some(free)
        });
        next = channel.slot.map_or(next, |slot| slot + 1);
    }
    channels
}

/// Where each object's components lie in a sample.
#[derive(Debug, Clone, Default)]
pub struct Layout {
    pub names: Vec<String>,
    /// For each slot, its channel.
    channels: Vec<Option<usize>>,
    is_standard: bool,
}

impl Layout {
    /// The standard order, which the receiver also assumes when no channel is described.
    pub fn standard(names: Vec<String>) -> Self {
        Self { channels: (0..names.len() * 10).map(Some).collect(), names, is_standard: true }
    }

    pub fn described(objects: &[Listed<'_>], described: &[Described<'_>]) -> Self {
        let mut channels = vec![None; objects.len() * 10];
        for (index, channel) in described.iter().enumerate() {
            channel.slot.into_iter().for_each(|slot| channels[slot] = Some(index));
        }
        let is_standard = channels.iter().enumerate().all(|(slot, channel)| *channel == Some(slot));
        Self { names: objects.iter().map(|object| object.name.into()).collect(), channels, is_standard }
    }

    pub fn channel(&self, slot: Slot) -> Option<usize> {
        self.channels[slot]
    }

    /// Whether a sample of this length is its objects' blocks, and nothing else.
    pub fn is_exactly(&self, length: usize) -> bool {
        self.is_standard && length == self.channels.len()
    }

    /// A sample as one block per object. What it lacks is filled in with values that break no rule.
    pub fn blocks<'a>(&self, values: &'a [f32], scratch: &'a mut Vec<[f32; 10]>) -> &'a [[f32; 10]] {
        if self.is_exactly(values.len()) {
            return values.as_chunks().0;
        }
        let defaults = crate::model::Transform::IDENTITY.channels();
        scratch.clear();
        scratch.extend(self.channels.as_chunks::<10>().0.iter().map(|channels| {
            let mut block = channels.map(|channel| values.get(channel?).copied());
            if block[3..7].contains(&None) {
                block[3..7].fill(None);
            }
            std::array::from_fn(|component| block[component].unwrap_or(defaults[component]))
        }));
        scratch
    }
}
