//! Decodes a chunk, and hands out its events in order. It takes bytes, and does no I/O.

use std::num::Wrapping;

use zstd::bulk::Decompressor;

use super::chunk::{OtherEvent, check_shape};
use super::column::{self, Method, Word};
use super::container::{self, Summary};
use super::numbers::Numbers;
use super::rows::Restorer;
use crate::model::limits::CHUNK_FRAMES;
use crate::model::missing::Run;
use crate::model::{ChannelFormat, Error, Event, Header, Missing, Result, Sample, Values, limits};

/// Ample for a method for each of the most channels.
const DIRECTORY_BYTES: usize = 4 << 20;

/// Its buffers serve one chunk after another, since fresh memory costs as much as decoding.
pub struct Unpacked {
    format: ChannelFormat,
    channels: usize,
    /// If its integers or doubles are stored by column.
    numbers: Option<Numbers>,
    /// The values are not decoded, and its samples have none.
    pub is_skimming: bool,
    decompressor: Decompressor<'static>,
    times: Vec<f64>,
    /// The samples of a `float32` stream.
    planes: [Vec<u8>; 4],
    rows: Restorer,
    /// The samples of any other stream, and where each ends.
    bytes: Vec<u8>,
    ends: Vec<u32>,
    /// Encoded pairs: the number of this chunk's samples before another event, and that event.
    others: Vec<u8>,
    objects: usize,
    pub missing: Missing,
    flags: Vec<bool>,
    /// How far it has been read: samples, and bytes of other events.
    frame: usize,
    other_offset: usize,
    /// The next other event with the frame that it precedes, and the one last handed out.
    next_other: Option<(u32, OtherEvent)>,
    other: OtherEvent,
}

impl Unpacked {
    pub fn new(header: &Header, is_one_of_several: bool) -> Result<Self> {
        let (times, planes, rows, bytes, ends, others) = Default::default();
        Ok(Self {
            format: header.format,
            channels: header.channel_count,
            numbers: Numbers::of(header.format, header.channel_count).filter(|_| is_one_of_several),
            is_skimming: false,
            decompressor: Decompressor::new()?,
            times,
            planes,
            rows,
            bytes,
            ends,
            others,
            objects: Missing::objects_of(header),
            missing: Missing::default(),
            flags: Vec::new(),
            frame: 0,
            other_offset: 0,
            next_other: None,
            other: OtherEvent::Gap,
        })
    }

    /// Drops the events that are left.
    pub fn clear(&mut self) {
        self.times.clear();
        self.others.clear();
        self.missing = Missing::default();
        (self.frame, self.other_offset, self.next_other) = (0, 0, None);
    }

    /// Takes a record's payload. All of it is checked now, so a chunk is handed out whole or not at all.
    /// Returns the summary of what it really holds.
    pub fn load(&mut self, payload: &[u8]) -> Result<Summary> {
        self.clear();
        self.decode(payload).inspect_err(|_| self.clear())?;
        Ok(Summary::of(&self.times))
    }

    fn decode(&mut self, mut payload: &[u8]) -> Result<()> {
        let summary: Summary = container::decode(&mut payload)?;
        let (frames, is_float) = (summary.frames as usize, self.format == ChannelFormat::Float32);
        let columns = if (is_float || self.numbers.is_some()) && frames > 0 { self.channels } else { 0 };
        let width = self.numbers.map_or(4, |numbers| numbers.width);
        if summary.frames > CHUNK_FRAMES || frames * columns * width > limits::CHUNK_BYTES {
            return Err(container::too_large((frames * columns.max(2) * width) as u64, limits::CHUNK_BYTES));
        }
        let mut section = |limit: usize, out: &mut Vec<u8>| {
            // A section that a chunk does not need may be left off its end.
            let packed: Vec<u8> = if payload.is_empty() { Vec::new() } else { container::decode(&mut payload)? };
            out.clear();
            if packed.is_empty() { Ok(()) } else { container::inflate(&mut self.decompressor, &packed, limit, out) }
        };
        let (mut directory, mut time_planes): (_, [_; 8]) = Default::default();
        section(DIRECTORY_BYTES, &mut directory)?;
        section(limits::CHUNK_BYTES, &mut self.others)?;
        section(limits::CHUNK_BYTES, &mut self.bytes)?;
        time_planes.iter_mut().try_for_each(|plane| section(frames, plane))?;
        let (methods, ends): (Vec<Method>, Vec<u32>) = container::decode(&mut &*directory)?;
        let has_ends = ends.len() == if is_float || self.numbers.is_some() { 0 } else { frames }
            && ends.is_sorted()
            && ends.last().map_or(0, |&end| end as usize) == self.bytes.len();
        if methods.len() != 1 + columns || !has_ends {
            return Err(Error::new("a chunk's parts do not agree"));
        }
        let mut times = vec![Wrapping(0u64); frames];
        column::decode(methods[0], &mut time_planes.each_ref().map(Vec::as_slice), &mut times)?;
        self.times.extend(times.into_iter().map(Word::float));
        let mut others = self.others.as_slice();
        while !others.is_empty() {
            container::decode::<(u32, OtherEvent)>(&mut others)?;
        }
        if self.is_skimming {
            return Ok(());
        }

        self.planes.iter_mut().try_for_each(|plane| section(frames * columns, plane))?;
        if let Some(numbers) = self.numbers {
            let mut wide_planes: [Vec<u8>; 8] = Default::default();
            wide_planes.iter_mut().try_for_each(|plane| section(frames * columns, plane))?;
            numbers.decode(&methods[1..], &mut wide_planes.each_ref().map(Vec::as_slice), frames, &mut self.bytes)?;
            self.ends = (1..=frames).map(|frame| (frame * columns * width) as u32).collect();
        } else {
            self.rows.load(&methods[1..], &mut self.planes.each_ref().map(Vec::as_slice), frames)?;
            self.ends = ends;
        }
        let (mut encoded, mut runs) = (Vec::new(), Vec::new());
        section(limits::CHUNK_BYTES, &mut encoded)?;
        let mut encoded = encoded.as_slice();
        while !encoded.is_empty() {
            let (object, first, end) = container::decode(&mut encoded)?;
            runs.push(Run { object, first, end, held: None });
        }
        self.missing = Missing::of(runs, self.objects)?;
        (0..self.ends.len()).try_for_each(|frame| check_shape(self.format, self.channels, self.bytes_of(frame)))
    }

    fn bytes_of(&self, frame: usize) -> Values<'_> {
        let start = frame.checked_sub(1).map_or(0, |before| self.ends[before]);
        Values::Bytes(&self.bytes[start as usize..self.ends[frame] as usize])
    }

    pub fn is_spent(&self) -> bool {
        self.frame == self.times.len() && self.other_offset == self.others.len() && self.next_other.is_none()
    }

    pub fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        let mut others = &self.others[self.other_offset..];
        if self.next_other.is_none() && !others.is_empty() {
            self.next_other = Some(container::decode(&mut others)?);
            self.other_offset = self.others.len() - others.len();
        }
        let (frame, time_s) = (self.frame, self.times.get(self.frame).copied());
        if let Some((_, other)) = self.next_other.take_if(|(due, _)| *due as usize <= frame || time_s.is_none()) {
            self.other = other;
            return Ok(Some(self.other.event()));
        }
        let Some(time_s) = time_s else { return Ok(None) };
        self.frame += 1;
        let values = match self.format {
            _ if self.is_skimming => Values::Bytes(&[]),
            ChannelFormat::Float32 => {
                let missing = self.missing.flags(frame as u64, self.objects, &mut self.flags);
                return Ok(Some(Event::poses(time_s, self.rows.next_row(), missing)));
            }
            _ => self.bytes_of(frame),
        };
        Ok(Some(Event::Sample(Sample::new(time_s, values))))
    }
}
