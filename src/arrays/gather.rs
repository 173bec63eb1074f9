//! The sink that makes arrays of a stream.

use super::{About, Buffer, Stream, memory};
use crate::model::{ChannelFormat, Digest, Event, Header, Result, Sink, Values};

pub struct Gatherer {
    about: About,
    times: Vec<f64>,
    floats: Vec<f32>,
    bytes: Vec<u8>,
}

impl Gatherer {
    /// Makes room for the `frames` that are likely to come.
    pub fn new(header: &Header, frames: u64) -> Self {
        let (mut times, mut floats, mut bytes) = Default::default();
        let count = (frames as usize).saturating_mul(header.channel_count);
        memory::expect(&mut times, frames as usize);
        match header.format {
            ChannelFormat::Float32 => memory::expect(&mut floats, count),
            format => memory::expect(&mut bytes, count.saturating_mul(format.width().unwrap_or_default())),
        }
        Self { about: About::new(header.clone()), times, floats, bytes }
    }

    /// `origin` is the digest of what the header's provenance describes, if that is known.
    pub fn into_stream(self, origin: Option<Digest>) -> Stream<'static> {
        let Self { about, mut times, mut floats, mut bytes } = self;
        times.shrink_to_fit();
        floats.shrink_to_fit();
        bytes.shrink_to_fit();
        let is_float = about.header.format == ChannelFormat::Float32;
        let values = if is_float { Buffer::Floats(floats.into()) } else { Buffer::Bytes(bytes.into()) };
        Stream { about: About { origin, ..about }.into(), times: times.into(), values }
    }
}

impl Sink for Gatherer {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Sample(sample) => {
                match sample.values {
                    Values::Float32(floats) => memory::append(&mut self.floats, floats)?,
                    Values::Bytes(bytes) => memory::append(&mut self.bytes, bytes)?,
                }
                if self.about.header.format == ChannelFormat::String {
                    self.about.ends.push(self.bytes.len());
                }
                memory::append(&mut self.times, &[sample.time_s])?;
            }
            Event::Idle | Event::Lost => {}
            _ => self.about.others.push((self.times.len(), event.into())),
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
