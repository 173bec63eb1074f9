//! Some of a stream's objects, with other entity types if wanted.

use super::selection::{Selection, wildcard};
use crate::model::{Event, Header, Object, Result, Source, delegate};
use crate::spec::Receiver;

/// A source with only some of another's objects.
pub struct Selected<S> {
    source: S,
    selection: Selection,
    choice: Choice,
    channels: Vec<f32>,
    missing: Vec<bool>,
}

/// What a selection comes to for one header.
struct Choice {
    header: Header,
    receiver: Receiver,
    /// Of the chosen objects, in the source.
    indices: Vec<usize>,
    warnings: Vec<String>,
}

impl<S: Source> Selected<S> {
    /// Keeps the objects whose names match one of `patterns`, in which `*` stands for any text.
    pub fn new(source: S, patterns: &[&str]) -> Result<Self> {
        Self::by(source, Selection { only: patterns.iter().copied().map(wildcard).collect(), ..Selection::default() })
    }

    pub(crate) fn by(source: S, selection: Selection) -> Result<Self> {
        let choice = Choice::new(source.header(), &selection)?;
        Ok(Self { source, selection, choice, channels: Vec::new(), missing: Vec::new() })
    }
}

impl Choice {
    fn new(all: &Header, selection: &Selection) -> Result<Self> {
        let receiver = Receiver::new(all)?;
        let names: Vec<&str> = all.objects.iter().map(|object| &*object.name).collect();
        let warnings = selection.check(&names)?;
        let indices: Vec<usize> = (0..names.len()).filter(|&index| selection.wants(names[index])).collect();
        let objects = indices.iter().map(|&index| {
            let Object { name, entity_type } = &all.objects[index];
            Object::new(name, selection.entity_type(name).unwrap_or(entity_type))
        });
        let mut header = all.derived(all.rate_hz, objects.collect())?;
        if let Some(scene) = &mut header.scene {
            scene.bodies = indices.iter().filter_map(|&index| scene.bodies.get(index).cloned()).collect();
            scene.mounts.retain(|mount| selection.wants(&mount.robot));
        }
        Ok(Self { header, receiver, indices, warnings })
    }
}

impl<S: Source> Source for Selected<S> {
    delegate!(self => self.source; extent, seek, is_complete, is_ordered, drain);

    fn header(&self) -> &Header {
        &self.choice.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        let event = self.source.next_event()?;
        let Some(Event::Sample(sample)) = event else { return Ok(event) };
        let transforms = self.choice.receiver.exact(sample.values);
        self.channels.clear();
        self.channels.extend(self.choice.indices.iter().flat_map(|&index| transforms[index].channels()));
        self.missing.clear();
        self.missing.extend(self.choice.indices.iter().map(|&index| sample.is_missing(index)));
        Ok(Some(Event::poses(sample.time_s, &self.channels, &self.missing)))
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.choice.warnings.drain(..).chain(self.source.take_warnings()).collect()
    }

    fn next_stream(&mut self) -> Result<bool> {
        let has_next = self.source.next_stream()?;
        if has_next {
            self.choice = Choice::new(self.source.header(), &self.selection)?;
        }
        Ok(has_next)
    }
}
