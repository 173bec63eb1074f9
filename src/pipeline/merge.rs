//! Several recordings as one stream: stretches of the same objects, other objects at the same times, or both.

use std::collections::BTreeSet;

use super::heads::Heads;
use crate::clock::Clock;
use crate::model::missing::Run;
use crate::model::{
    Error, Event, Extent, Header, Missing, Object, OwnedEvent, Result, Sample, Source, Stamps, Transform,
};
use crate::spec::Receiver;

/// Has a frame at each time at which any source has one. An object keeps its last pose, and is missing
/// where it has none for over four of its intervals. A pause between two sources is a gap. Where two sources cover an object at once, they must agree.
pub struct Merged<S> {
    heads: Heads<S>,
    names: Vec<String>,
    /// Each source's, on its clock.
    extents: Vec<Extent>,
    header: Header,
    extent: Extent,
    pub(crate) stamps: Stamps,
    /// `None` if all have the same channels, which then go through as they are.
    layouts: Option<Vec<Layout>>,
    /// For each source, those that share an object with it.
    rivals: Vec<Vec<usize>>,
    poses: Vec<Pose>,
    first_poses: Vec<[f32; 10]>,
    /// Found on the first reading.
    holes: Missing,
    are_holes_known: bool,
    flags: Vec<bool>,
    /// The next frame, and the last one's time and source.
    frame: u64,
    last: Option<(f64, usize)>,
    follows_gap: bool,
    /// `event` waits for the gap before it.
    is_waiting: bool,
    /// Two parts of a recording hold the same clock offsets.
    offsets_seen: BTreeSet<[u64; 2]>,
    event: OwnedEvent,
}

/// The last that a source gave of an object.
#[derive(Clone, Copy)]
struct Pose {
    channels: [f32; 10],
    is_missing: bool,
    /// The frame after it, its time, and how long it holds.
    since: (u64, f64),
    hole_s: f64,
}

impl Pose {
    fn first(channels: [f32; 10], time_s: f64) -> Self {
        Self { channels, is_missing: false, since: (0, time_s), hole_s: f64::INFINITY }
    }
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
                    for (transform, &object) in layout.receiver.exact(sample.values).iter().zip(&layout.indices) {
                        poses[object] = transform.channels();
                    }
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
            first_poses: poses,
            poses: Vec::new(),
            holes: Missing::default(),
            are_holes_known: false,
            flags: Vec::new(),
            frame: 0,
            last: None,
            follows_gap: false,
            is_waiting: false,
            offsets_seen: BTreeSet::new(),
            event: OwnedEvent::default(),
        };
        merged.seek(f64::NEG_INFINITY)?;
        let (mut stamps, mut extent) = (Stamps::default(), Extent::default());
        while let Some(event) = merged.next_event()? {
            stamps.add(event);
            if let Event::Sample(sample) = event {
                extent.include(sample.time_s);
            }
        }
        (merged.stamps, merged.extent) = (stamps, extent);
        for object in 0..merged.poses.len() {
            merged.note_hole(object, merged.last.unwrap_or_default().0, merged.poses[object].hole_s);
        }
        merged.are_holes_known = true;
        merged.seek(f64::NEG_INFINITY)?;
        Ok(merged)
    }

    /// Makes one frame, at `time_s`, of a sample from each of the `givers`.
    fn read_frame(&mut self, givers: &[usize], stamp_s: f64, time_s: f64) -> Result<()> {
        for (count, &index) in givers.iter().enumerate() {
            let changed = self.place(index, time_s);
            let Event::Sample(sample) = self.heads.event(index) else { continue };
            let earlier = &givers[..count];
            let is_same = match &self.layouts {
                Some(layouts) => {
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
        if self.layouts.is_some() {
            self.holes.flags(self.frame, self.poses.len(), &mut self.flags);
            self.flags.resize(self.poses.len(), false);
            self.flags.iter_mut().zip(&self.poses).for_each(|(flag, pose)| *flag |= pose.is_missing);
            let channels: Vec<_> = self.poses.iter().map(|pose| pose.channels).collect();
            self.event.set(Event::poses(stamp_s, channels.as_flattened(), &self.flags));
        }
        Ok(())
    }

    /// Puts the poses that a source holds among the others. Returns the indices of those that it changed.
    fn place(&mut self, source: usize, time_s: f64) -> Vec<usize> {
        let hole_s = self.hole_s(source);
        let mut changed = Vec::new();
        let indices = self.layouts.as_ref().map_or_else(Vec::new, |layouts| layouts[source].indices.clone());
        indices.iter().for_each(|&object| self.note_hole(object, time_s, hole_s));
        let (Some(layouts), Event::Sample(sample)) = (&mut self.layouts, self.heads.event(source)) else {
            return changed;
        };
        for (own, (transform, object)) in layouts[source].receiver.exact(sample.values).iter().zip(indices).enumerate()
        {
            let (channels, is_missing) = (transform.channels(), sample.is_missing(own));
            if self.poses[object].channels.map(f32::to_bits) != channels.map(f32::to_bits) {
                changed.push(object);
            }
            self.poses[object] = Pose { channels, is_missing, since: (self.frame + 1, time_s), hole_s };
        }
        changed
    }

    fn hole_s(&self, source: usize) -> f64 {
        self.extents[source].hole_s(self.heads.sources[source].header().rate_hz)
    }

    /// The object has had no pose from its last one up to this frame.
    fn note_hole(&mut self, object: usize, time_s: f64, hole_s: f64) {
        let (first, since_s) = self.poses[object].since;
        if !self.are_holes_known && first < self.frame && time_s - since_s > hole_s {
            self.holes.push(Run { object, first, end: self.frame, held: None });
        }
    }

    /// Whether one source ended a while before this one starts, with none between them.
    fn is_after_pause(&self, source: usize, time_s: f64) -> bool {
        self.last.is_some_and(|(last_s, before)| {
            let is_edge = self.extents[before].last_s <= last_s && time_s <= self.extents[source].first_s;
            let is_covered = || self.extents.iter().any(|own| own.first_s < time_s && last_s < own.last_s);
            is_edge && time_s - last_s > self.hole_s(before).max(self.hole_s(source)) && !is_covered()
        })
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

impl<S: Source> Source for Merged<S> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        if std::mem::take(&mut self.is_waiting) {
            return Ok(Some(self.event.get()));
        }
        while let Some((time_s, index)) = self.heads.take()? {
            match self.heads.event(index) {
                Event::Sample(Sample { time_s: stamp_s, .. }) => {
                    let givers = self.heads.take_simultaneous(stamp_s);
                    self.read_frame(&givers, stamp_s, time_s)?;
                    self.is_waiting = !std::mem::take(&mut self.follows_gap) && self.is_after_pause(index, time_s);
                    self.last = Some((time_s, index));
                    self.frame += 1;
                }
                Event::ClockOffset { time_s, offset_s }
                    if !self.offsets_seen.insert([time_s, offset_s].map(f64::to_bits)) =>
                {
                    continue;
                }
                event => self.event.set(event),
            }
            self.follows_gap |= self.event.get() == Event::Gap;
            return Ok(Some(if self.is_waiting { Event::Gap } else { self.event.get() }));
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
        let first_s = self.extents.iter().copied().fold(Extent::default(), Extent::join).first_s;
        self.poses = self.first_poses.iter().map(|&channels| Pose::first(channels, first_s)).collect();
        self.frame = 0;
        self.last = None;
        self.follows_gap = false;
        self.is_waiting = false;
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
