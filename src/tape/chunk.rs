//! Gathers a run of events, and compresses it on its own. It returns bytes, and does no I/O.

use std::num::Wrapping;

use bincode::{Decode, Encode};

use super::column;
use super::container::{self, Summary};
use super::numbers::Numbers;
use super::rows;
use crate::model::{ChannelFormat, Error, Event, Header, Message, Missing, Result, Sample, Values, limits};

/// A chunk is closed at this size: large enough to compress well, small enough to seek in at once.
const FULL_BYTES: usize = 4 << 20;
const FULL_FRAMES: usize = 1024;
/// Chunks start this short and double, so that a short file that is cut still has whole ones.
const FIRST_FRAMES: usize = 128;
/// Below this, the framing of a chunk's sections would be much of it.
const FEWEST_BYTES: usize = 32 << 10;
/// A short column is mostly its start. This many frames of the widest stream just fit the limit.
const FEWEST_FRAMES: usize = 80;
const _: () = assert!(FEWEST_FRAMES * limits::CHANNELS * 4 <= limits::CHUNK_BYTES);

/// An event other than a sample. The order of the variants is part of the file format.
#[derive(Encode, Decode)]
pub enum OtherEvent<M = Message> {
    /// Borrowed when it is written.
    Message(M),
    ClockOffset {
        time_s: f64,
        offset_s: f64,
    },
    Gap,
}

impl OtherEvent {
    pub fn event(&self) -> Event<'_> {
        match *self {
            Self::Message(ref message) => Event::Message(message),
            Self::ClockOffset { time_s, offset_s } => Event::ClockOffset { time_s, offset_s },
            Self::Gap => Event::Gap,
        }
    }
}

pub struct Chunk {
    format: ChannelFormat,
    channels: usize,
    /// If its integers or doubles are stored by column.
    numbers: Option<Numbers>,
    times: Vec<f64>,
    /// The samples of a `float32` stream, one after the other.
    floats: Vec<f32>,
    /// The samples of any other stream, and where each ends.
    bytes: Vec<u8>,
    ends: Vec<u32>,
    /// Encoded pairs: the number of this chunk's samples before another event, and that event.
    others: Vec<u8>,
    missing: Missing,
}

impl Chunk {
    pub fn new(header: &Header, is_one_of_several: bool) -> Self {
        let (format, channels) = (header.format, header.channel_count);
        let numbers = Numbers::of(format, channels).filter(|_| is_one_of_several);
        let (times, floats, bytes, ends, others, missing) = Default::default();
        Self { format, channels, numbers, times, floats, bytes, ends, others, missing }
    }

    pub fn clear(&mut self) {
        self.times.clear();
        self.floats.clear();
        self.bytes.clear();
        self.ends.clear();
        self.others.clear();
        self.missing = Missing::default();
    }

    fn frames(&self) -> usize {
        self.times.len()
    }

    pub fn is_empty(&self) -> bool {
        self.times.is_empty() && self.others.is_empty()
    }

    pub fn is_full(&self, chunks_before: usize) -> bool {
        let float_bytes = size_of_val(&*self.floats);
        self.frames() >= FULL_FRAMES
            || (self.frames() >= FIRST_FRAMES << chunks_before.min(8) && float_bytes >= FEWEST_BYTES)
            || (self.frames() >= FEWEST_FRAMES && float_bytes >= FULL_BYTES)
            || self.bytes.len() + self.others.len() >= FULL_BYTES
    }

    pub fn summary(&self) -> Summary {
        Summary::of(&self.times)
    }

    pub fn push(&mut self, event: Event<'_>) -> Result<()> {
        let other = match event {
            Event::Sample(sample) => return self.push_sample(sample),
            Event::Message(message) => OtherEvent::Message(message),
            Event::ClockOffset { time_s, offset_s } => OtherEvent::ClockOffset { time_s, offset_s },
            Event::Gap => OtherEvent::Gap,
            Event::SampleOf(..) | Event::Lost | Event::Idle => return Ok(()),
        };
        let before = self.others.len();
        container::encode(&(self.frames() as u32, other), &mut self.others);
        check_event_size(self.others.len() - before).inspect_err(|_| self.others.truncate(before))
    }

    fn push_sample(&mut self, sample: Sample<'_>) -> Result<()> {
        let Sample { time_s, values, .. } = sample;
        check_shape(self.format, self.channels, values)?;
        self.missing.add(self.frames() as u64, sample, false);
        match values {
            Values::Float32(floats) => self.floats.extend(floats),
            Values::Bytes(bytes) => {
                check_event_size(bytes.len())?;
                self.bytes.extend(bytes);
                self.ends.push(self.bytes.len() as u32);
            }
        }
        self.times.push(time_s);
        Ok(())
    }

    /// The payload of this chunk's record.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut time_planes: [Vec<u8>; 8] = Default::default();
        let mut times: Vec<_> = self.times.iter().map(|time| Wrapping(time.to_bits())).collect();
        let mut methods = vec![column::encode_doubles(&mut times, &mut time_planes)];
        let mut planes: [Vec<u8>; 4] = Default::default();
        methods.extend(rows::encode(bytemuck::cast_slice(&self.floats), self.channels, &mut planes));
        let mut directory = Vec::new();
        let (mut wide_planes, mut bytes, mut ends) = (None, &self.bytes[..], &self.ends[..]);
        if let Some(numbers) = self.numbers {
            methods.extend(numbers.encode(&self.bytes, wide_planes.insert(Default::default())));
            (bytes, ends) = (&[], &[]);
        }
        container::encode(&(methods, ends), &mut directory);

        let mut runs = Vec::new();
        self.missing.runs().for_each(|run| container::encode(&(run.object, run.first, run.end), &mut runs));

        let mut payload = Vec::new();
        container::encode(&self.summary(), &mut payload);
        let mut compressor = zstd::bulk::Compressor::new(1)?;
        let all_planes = time_planes.iter().chain(&planes).chain(wide_planes.iter().flatten());
        // Apart, so that each plane gets an entropy table of its own.
        let sections = [&directory[..], &self.others, bytes].into_iter().chain(all_planes.map(Vec::as_slice));
        for section in sections.chain((!runs.is_empty()).then_some(&runs[..])) {
            let packed = if section.is_empty() { Vec::new() } else { compressor.compress(section)? };
            container::encode(&packed, &mut payload);
        }
        Ok(payload)
    }
}

pub fn check_shape(format: ChannelFormat, channels: usize, values: Values<'_>) -> Result<()> {
    let has_each_channel = match format.width() {
        Some(width) => values.bytes().len() == width * channels,
        None => values.strings().count() == channels,
    };
    if has_each_channel && matches!(values, Values::Float32(_)) == (format == ChannelFormat::Float32) {
        return Ok(());
    }
    Err(Error::new(format!("a sample does not hold the header's {channels} {} values", format.name())))
}

/// An event that would take a nearly full chunk past the limit could not be read back.
fn check_event_size(size: usize) -> Result<()> {
    let limit = limits::CHUNK_BYTES - FULL_BYTES;
    if size > limit { Err(container::too_large(size as u64, limit)) } else { Ok(()) }
}
