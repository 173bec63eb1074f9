//! Several recordings as one stream: stretches of the same objects, other objects at the same times, or both.

use std::collections::BTreeSet;

use super::heads::Heads;
use crate::clock::Clock;
use crate::model::{Error, Event, Extent, Header, Object, OwnedEvent, Result, Sample, Source, Stamps, Transform};
use crate::spec::Receiver;

/// Has a frame at each time at which any source has one. An object keeps its last pose, and before
/// its first has that one. Where two sources cover an object at once, they must agree.
pub struct Merged<S> {
    heads: Heads<S>,
    names: Vec<String>,
    /// Each source's, on its clock.
    extents: Vec<Extent>,
    header: Header,
    extent: Extent,
    stamps: Stamps,
    /// `None` if all have the same channels, which then go through as they are.
    layouts: Option<Vec<Layout>>,
    /// For each source, those that share an object with it.
    rivals: Vec<Vec<usize>>,
    poses: Vec<[f32; 10]>,
    first_poses: Vec<[f32; 10]>,
    /// Two parts of a recording hold the same clock offsets.
    offsets_seen: BTreeSet<[u64; 2]>,
    event: OwnedEvent,
}

struct Layout {
    receiver: Receiver,
    /// Of the source's objects, in the merged stream.
    indices: Vec<usize>,
}

impl<S: Source> Merged<S> {
    /// Takes each source with the name to call it by. It reads them through once, to check them.
    pub fn new(named: Vec<(String, S)>) -> Result<Self> {
        let clocks = named.iter().map(|(_, source)| Clock::new(source.header())).collect();
        Self::by_clocks(named, clocks)
    }

    /// Likewise, in the order of the times that `clocks` give. The timestamps stay.
    pub(crate) fn by_clocks(named: Vec<(String, S)>, clocks: Vec<Clock>) -> Result<Self> {
        let (names, mut sources): (Vec<_>, Vec<_>) = named.into_iter().unzip();
        let extents: Vec<_> =
            sources.iter().zip(&clocks).map(|(own, clock)| clock.extent(own).unwrap_or_default()).collect();
        let headers: Vec<Header> = sources.iter().map(|source| source.header().clone()).collect();
        let (header, mut layouts) = lay_out(&headers, &names)?;
        let mut poses = vec![Transform::IDENTITY.channels(); header.objects.len()];
        // Latest first, so that each object is left with its earliest pose.
        let mut order: Vec<usize> = (0..sources.len()).collect();
        order.sort_by(|&a, &b| extents[b].first_s.total_cmp(&extents[a].first_s));
        for index in order {
            let Some(layout) = layouts.as_mut().map(|layouts| &mut layouts[index]) else { break };
            while let Some(event) = sources[index].next_event()? {
                if let Event::Sample(sample) = event {
                    layout.place(sample, &mut poses);
                    break;
                }
            }
        }
        let shares = |a: &Header, b: &Header| a.objects.is_empty() || a.objects.iter().any(|own| has(b, own));
        let rivals_of = |a: usize| (0..headers.len()).filter(|&b| b != a && shares(&headers[a], &headers[b])).collect();
        let mut merged = Self {
            rivals: (0..headers.len()).map(rivals_of).collect(),
            heads: Heads::new(sources.into_iter().zip(clocks)),
            names,
            extents,
            header,
            extent: Extent::default(),
            stamps: Stamps::default(),
            layouts,
            first_poses: poses.clone(),
            poses,
            offsets_seen: BTreeSet::new(),
            event: OwnedEvent::default(),
        };
        merged.seek(f64::NEG_INFINITY)?;
        while merged.next_event()?.is_some() {
            merged.stamps.add(merged.event.get());
            if let Some(sample) = merged.event.sample() {
                merged.extent.include(sample.time_s);
            }
        }
        merged.seek(f64::NEG_INFINITY)?;
        Ok(merged)
    }

    /// Makes one frame, at `time_s`, of a sample from each of the `givers`.
    fn read_frame(&mut self, givers: &[usize], time_s: f64) -> Result<()> {
        for (count, &index) in givers.iter().enumerate() {
            let Event::Sample(sample) = self.heads.event(index) else { continue };
            let earlier = &givers[..count];
            let is_same = match &mut self.layouts {
                Some(layouts) => {
                    let changed = layouts[index].place(sample, &mut self.poses);
                    self.event.set(Event::sample(sample.time_s, self.poses.as_flattened()));
                    !earlier.iter().any(|&giver| changed.iter().any(|object| layouts[giver].indices.contains(object)))
                }
                None => {
                    let is_same = self.event.sample().is_some_and(|old| old.values.bytes() == sample.values.bytes());
                    self.event.set(Event::Sample(sample));
                    is_same
                }
            };
            let covers = |rival: &&usize| match self.extents[**rival] {
                _ if givers.contains(rival) => !is_same && earlier.contains(rival),
                Extent { first_s, last_s, .. } => first_s < time_s && time_s < last_s,
            };
            if let Some(&rival) = self.rivals[index].iter().find(covers) {
                return Err(self.overlap(rival.min(index), rival.max(index), time_s));
            }
        }
        Ok(())
    }

    fn overlap(&self, a: usize, b: usize, time_s: f64) -> Error {
        Error::new(format!(
            "{} and {} give different samples of one object at {time_s} s",
            self.names[a], self.names[b]
        ))
        .with_help("cut the overlap from one with --start or --end, or give its objects other names with --rename")
    }
}

/// Whether two streams have the same channels.
pub fn are_alike(a: &Header, b: &Header) -> bool {
    (a.format, a.channel_count, a.rate_hz) == (b.format, b.channel_count, b.rate_hz)
        && crate::spec::desc_of(a) == crate::spec::desc_of(b)
}

fn has(header: &Header, object: &Object) -> bool {
    header.objects.iter().any(|own| own.name == object.name)
}

fn lay_out(headers: &[Header], names: &[String]) -> Result<(Header, Option<Vec<Layout>>)> {
    let first = headers.first().ok_or_else(|| Error::new("there is no stream to merge"))?;
    if headers.iter().all(|other| are_alike(first, other)) {
        return Ok((Header { provenance: None, ..first.clone() }, None));
    }
    let (mut objects, mut layouts) = (Vec::<Object>::new(), Vec::new());
    for (header, name) in headers.iter().zip(names) {
        let help = "streams without objects merge only if they are alike; --all-streams keeps streams apart";
        let receiver = Receiver::new(header).map_err(|error| error.at(name).with_help(help))?;
        let mut indices = Vec::new();
        for object in &header.objects {
            indices.push(objects.iter().position(|known| known.name == object.name).unwrap_or(objects.len()));
            if indices.last() == Some(&objects.len()) {
                objects.push(object.clone());
            }
        }
        layouts.push(Layout { receiver, indices });
    }
    let rate_hz = if headers.iter().all(|header| header.rate_hz == first.rate_hz) { first.rate_hz } else { 0.0 };
    Ok((Header { scene: None, ..first.derived(rate_hz, objects)? }, Some(layouts)))
}

impl Layout {
    /// Returns the indices of the poses that it changed.
    fn place(&mut self, sample: Sample<'_>, poses: &mut [[f32; 10]]) -> Vec<usize> {
        let mut changed = Vec::new();
        for (transform, &index) in self.receiver.exact(sample.values).iter().zip(&self.indices) {
            let old = std::mem::replace(&mut poses[index], transform.channels());
            if old.map(f32::to_bits) != poses[index].map(f32::to_bits) {
                changed.push(index);
            }
        }
        changed
    }
}

impl<S: Source> Source for Merged<S> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        while let Some((time_s, index)) = self.heads.take()? {
            match self.heads.event(index) {
                Event::Sample(Sample { time_s: stamp_s, .. }) => {
                    let givers = self.heads.take_simultaneous(stamp_s);
                    self.read_frame(&givers, time_s)?;
                }
                Event::ClockOffset { time_s, offset_s }
                    if !self.offsets_seen.insert([time_s, offset_s].map(f64::to_bits)) =>
                {
                    continue;
                }
                event => self.event.set(event),
            }
            return Ok(Some(self.event.get()));
        }
        Ok(None)
    }

    fn stamps(&mut self) -> Result<Stamps> {
        Ok(self.stamps.clone())
    }

    fn extent(&self) -> Option<Extent> {
        Some(self.extent)
    }

    /// Always goes to the start, since a pose may have been held for any time.
    fn seek(&mut self, _: f64) -> Result<()> {
        self.poses.clone_from(&self.first_poses);
        self.offsets_seen.clear();
        self.heads.seek(f64::NEG_INFINITY)
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.heads.take_warnings()
    }

    fn is_complete(&self) -> bool {
        self.heads.are_complete()
    }
}
