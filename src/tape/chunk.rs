//! A run of events that is compressed on its own. It takes and returns bytes, and does no I/O.

use std::num::Wrapping;

use bincode::{Decode, Encode};

use super::column::{self, Method, Word};
use super::container::{self, Summary, inflate};
use super::rows;
use crate::model::{ChannelFormat, Error, Event, Header, Message, Result, Sample, Values, limits};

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
const MOST_FRAMES: u32 = 65_536;

/// An event other than a sample. The order of the variants is part of the file format.
#[derive(Encode, Decode)]
pub enum Aside {
    Message(Message),
    ClockOffset { time_s: f64, offset_s: f64 },
    Gap,
}

impl Aside {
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
    times: Vec<f64>,
    /// The samples of a `float32` stream, one after the other.
    floats: Vec<f32>,
    /// The samples of any other stream, and where each ends.
    bytes: Vec<u8>,
    ends: Vec<u32>,
    /// Encoded pairs: the number of this chunk's samples before an aside, and the aside.
    pub asides: Vec<u8>,
}

impl Chunk {
    pub fn new(header: &Header) -> Self {
        let (format, channels) = (header.format, header.channel_count);
        Self { format, channels, times: vec![], floats: vec![], bytes: vec![], ends: vec![], asides: vec![] }
    }

    pub fn clear(&mut self) {
        self.times.clear();
        self.floats.clear();
        self.bytes.clear();
        self.ends.clear();
        self.asides.clear();
    }

    /// Like `clear`, before a `decode`: the values are left, to spare zeroing them again.
    pub fn forget(&mut self) {
        self.times.clear();
        self.asides.clear();
    }

    pub fn frames(&self) -> usize {
        self.times.len()
    }

    pub fn is_empty(&self) -> bool {
        self.times.is_empty() && self.asides.is_empty()
    }

    pub fn is_full(&self, chunks_before: usize) -> bool {
        let float_bytes = size_of_val(&*self.floats);
        self.frames() >= FULL_FRAMES
            || (self.frames() >= FIRST_FRAMES << chunks_before.min(8) && float_bytes >= FEWEST_BYTES)
            || (self.frames() >= FEWEST_FRAMES && float_bytes >= FULL_BYTES)
            || self.bytes.len() + self.asides.len() >= FULL_BYTES
    }

    pub fn summary(&self) -> Summary {
        let time = |time: Option<&f64>| time.copied().unwrap_or_default();
        Summary { frames: self.frames() as u32, first_s: time(self.times.first()), last_s: time(self.times.last()) }
    }

    pub fn sample(&self, frame: usize) -> Sample<'_> {
        let values = if self.format == ChannelFormat::Float32 {
            Values::Float32(&self.floats[frame * self.channels..][..self.channels])
        } else {
            let start = frame.checked_sub(1).map_or(0, |before| self.ends[before]);
            Values::Bytes(&self.bytes[start as usize..self.ends[frame] as usize])
        };
        Sample { time_s: self.times[frame], values }
    }

    pub fn push(&mut self, event: Event<'_>) -> Result<()> {
        let aside = match event {
            Event::Sample(sample) => return self.push_sample(sample),
            Event::Message(message) => Aside::Message(message.clone()),
            Event::ClockOffset { time_s, offset_s } => Aside::ClockOffset { time_s, offset_s },
            Event::Gap => Aside::Gap,
            Event::Idle => return Ok(()),
        };
        let before = self.asides.len();
        container::encode(&(self.frames() as u32, aside), &mut self.asides);
        check_event_size(self.asides.len() - before).inspect_err(|_| self.asides.truncate(before))
    }

    fn push_sample(&mut self, Sample { time_s, values }: Sample<'_>) -> Result<()> {
        self.check_shape(values)?;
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

    fn check_shape(&self, values: Values<'_>) -> Result<()> {
        let has_each_channel = match self.format.width() {
            Some(width) => values.bytes().len() == width * self.channels,
            None => values.strings().count() == self.channels,
        };
        if has_each_channel && matches!(values, Values::Float32(_)) == (self.format == ChannelFormat::Float32) {
            return Ok(());
        }
        Err(Error::new(format!("a sample does not hold the header's {} {} values", self.channels, self.format.name())))
    }

    /// The payload of this chunk's record.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut time_planes: [Vec<u8>; 8] = Default::default();
        let mut times: Vec<_> = self.times.iter().map(|time| Wrapping(time.to_bits())).collect();
        let mut methods = vec![column::encode_times(&mut times, &mut time_planes)];
        let mut planes: [Vec<u8>; 4] = Default::default();
        methods.extend(rows::encode(bytemuck::cast_slice(&self.floats), self.channels, &mut planes));
        let mut directory = Vec::new();
        container::encode(&(methods, &self.ends), &mut directory);

        let mut payload = Vec::new();
        container::encode(&self.summary(), &mut payload);
        let mut compressor = zstd::bulk::Compressor::new(1)?;
        // Apart, so that each plane gets an entropy table of its own.
        for section in [&directory, &self.asides, &self.bytes].into_iter().chain(&time_planes).chain(&planes) {
            let packed = if section.is_empty() { Vec::new() } else { compressor.compress(section)? };
            container::encode(&packed, &mut payload);
        }
        Ok(payload)
    }

    /// Replaces this chunk's content with a record's. After an error it holds nothing of use.
    pub fn decode(&mut self, mut payload: &[u8]) -> Result<()> {
        let inconsistent = || Error::new("a chunk's parts do not agree");
        let summary: Summary = container::decode(&mut payload)?;
        let frames = summary.frames as usize;
        let is_float = self.format == ChannelFormat::Float32;
        let columns = if is_float && frames > 0 { self.channels } else { 0 };
        if summary.frames > MOST_FRAMES || frames * columns * 4 > limits::CHUNK_BYTES {
            return Err(container::too_large((frames * columns.max(2) * 4) as u64, limits::CHUNK_BYTES));
        }
        let mut section = |limit: usize| {
            let packed: Vec<u8> = container::decode(&mut payload)?;
            if packed.is_empty() { Ok(packed) } else { inflate(&packed, limit) }
        };
        let (methods, ends): (Vec<Method>, _) = container::decode(&mut &*section(FULL_BYTES)?)?;
        self.ends = ends;
        self.asides = section(limits::CHUNK_BYTES)?;
        self.bytes = section(limits::CHUNK_BYTES)?;
        let time_planes = (0..8).map(|_| section(frames)).collect::<Result<Vec<_>>>()?;
        let planes = (0..4).map(|_| section(frames * columns)).collect::<Result<Vec<_>>>()?;
        let has_ends = self.ends.len() == if is_float { 0 } else { frames }
            && self.ends.is_sorted()
            && self.ends.last().map_or(0, |&end| end as usize) == self.bytes.len();
        if methods.len() != 1 + columns || !has_ends {
            return Err(inconsistent());
        }

        let mut times = vec![Wrapping(0u64); frames];
        column::decode(methods[0], &mut time_planes.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut times)?;
        self.times = times.into_iter().map(Word::float).collect();
        self.floats.resize(frames * columns, 0.0);
        let mut planes: Vec<_> = planes.iter().map(Vec::as_slice).collect();
        rows::decode(&methods[1..], &mut planes, bytemuck::cast_slice_mut(&mut self.floats))?;
        (0..frames).try_for_each(|frame| self.check_shape(self.sample(frame).values))
    }
}

/// An event that would take a nearly full chunk past the limit could not be read back.
fn check_event_size(size: usize) -> Result<()> {
    let limit = limits::CHUNK_BYTES - FULL_BYTES;
    if size > limit { Err(container::too_large(size as u64, limit)) } else { Ok(()) }
}
