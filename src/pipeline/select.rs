//! Some of a recording's objects, with other entity types if wanted.

use crate::formats::text::Selection;
use crate::model::{Event, Extent, Header, Object, Result, Source};
use crate::spec::Receiver;

pub struct Selected {
    source: Box<dyn Source + Send>,
    header: Header,
    receiver: Receiver,
    /// In the source.
    ranks: Vec<usize>,
    channels: Vec<f32>,
}

/// The header of a conforming stream that takes over from the one described by `source`.
pub fn derived_header(source: &Header, rate_hz: f64, objects: Vec<Object>) -> Result<Header> {
    let name = Some(source.name.trim()).filter(|name| !name.is_empty()).unwrap_or(crate::spec::DEFAULT_NAME);
    Ok(Header { scene: source.scene.clone(), ..Header::transforms(name, rate_hz, objects)? })
}

impl Selected {
    /// Also returns a warning for each pattern that matches nothing.
    pub fn new(source: Box<dyn Source + Send>, selection: &Selection) -> Result<(Self, Vec<String>)> {
        let all = source.header();
        let receiver = Receiver::new(all)?;
        let warnings = selection.check(&all.objects.iter().map(|object| &*object.name).collect::<Vec<_>>())?;
        let ranks: Vec<usize> =
            (0..all.objects.len()).filter(|&rank| selection.wants(&all.objects[rank].name)).collect();
        let objects = ranks.iter().map(|&rank| {
            let Object { name, entity_type } = &all.objects[rank];
            Object::new(name, selection.entity_type(name).unwrap_or(entity_type))
        });
        let mut header = derived_header(all, all.rate_hz, objects.collect())?;
        if let Some(scene) = &mut header.scene {
            scene.bodies = ranks.iter().filter_map(|&rank| scene.bodies.get(rank).cloned()).collect();
            scene.mounts.retain(|mount| selection.wants(&mount.robot));
        }
        Ok((Self { source, header, receiver, ranks, channels: Vec::new() }, warnings))
    }
}

impl Source for Selected {
    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        let event = self.source.next_event()?;
        let Some(Event::Sample(sample)) = event else { return Ok(event) };
        let transforms = self.receiver.exact(sample.values);
        self.channels.clear();
        self.channels.extend(self.ranks.iter().flat_map(|&rank| transforms[rank].channels()));
        Ok(Some(Event::sample(sample.time_s, &self.channels)))
    }

    fn extent(&self) -> Option<Extent> {
        self.source.extent()
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        self.source.seek(time_s)
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.source.take_warnings()
    }

    fn is_complete(&self) -> bool {
        self.source.is_complete()
    }
}
