//! The sink that makes arrays of a stream.

use super::about::Stored;
use super::{About, Buffer, Stream, memory};
use crate::model::{ChannelFormat, Digest, Event, Header, Others, Result, Sink, Values};

pub struct Gatherer {
    header: Header,
    pub(super) others: Others,
    pub(super) stored: Stored,
    /// As they are stored.
    pub(super) stamps: Vec<f64>,
    pub(super) floats: Vec<f32>,
    bytes: Vec<u8>,
    blanked: Vec<f32>,
}

impl Gatherer {
    /// Makes room for the `frames` that are likely to come.
    pub fn new(header: &Header, frames: u64) -> Self {
        let mut own = Self {
            header: header.clone(),
            others: Vec::new(),
            stored: Stored::default(),
            stamps: Vec::new(),
            floats: Vec::new(),
            bytes: Vec::new(),
            blanked: Vec::new(),
        };
        let count = (frames as usize).saturating_mul(header.channel_count);
        memory::expect(&mut own.stamps, frames as usize);
        match header.format {
            ChannelFormat::Float32 => memory::expect(&mut own.floats, count),
            format => memory::expect(&mut own.bytes, count.saturating_mul(format.width().unwrap_or_default())),
        }
        own
    }

    /// Keeps an event beside the arrays.
    pub(super) fn set_aside(&mut self, event: Event<'_>) {
        self.others.push((self.stamps.len(), event.into()));
    }

    /// `origin` is the digest of what the header's provenance describes, if that is known.
    pub fn into_stream(mut self, origin: Option<Digest>) -> Stream<'static> {
        self.stored.origin = origin;
        self.into_timed(None)
    }

    /// With the `times` of its timestamps, if they differ.
    pub(super) fn into_timed(self, times: Option<Vec<f64>>) -> Stream<'static> {
        let Self { header, others, mut stored, mut stamps, mut floats, mut bytes, .. } = self;
        stored.missing.anchor(&floats, header.objects.len());
        stamps.shrink_to_fit();
        floats.shrink_to_fit();
        bytes.shrink_to_fit();
        let values = if header.format == ChannelFormat::Float32 {
            Buffer::Floats(floats.into())
        } else {
            Buffer::Bytes(bytes.into())
        };
        let times = match times {
            Some(times) => {
                stored.stamps = Some((stamps, super::stream::hash(&times)));
                times
            }
            None => stamps,
        };
        Stream { about: About { header, others: others.into(), stored }.into(), times: times.into(), values }
    }
}

impl Sink for Gatherer {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Sample(sample) => {
                self.stored.missing.add(self.stamps.len() as u64, sample, true);
                match sample.blanked(&mut self.blanked).values {
                    Values::Float32(floats) => memory::append(&mut self.floats, floats)?,
                    Values::Bytes(bytes) => memory::append(&mut self.bytes, bytes)?,
                }
                if self.header.format == ChannelFormat::String {
                    self.stored.ends.push(self.bytes.len());
                }
                memory::append(&mut self.stamps, &[sample.time_s])?;
            }
            Event::Idle | Event::Lost => {}
            _ => self.set_aside(event),
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
