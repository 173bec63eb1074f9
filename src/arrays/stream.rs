//! One stream's arrays, and the source that reads them.

use std::borrow::Cow;
use std::sync::Arc;

use super::about::Stored;
use super::{About, memory};
use crate::clock::Timestamps;
use crate::model::{ChannelFormat, Digest, Digester, Error, Event, Extent, Header, Result, Sample, Source, Values};
use crate::pipeline::Observer;
use crate::spec::Receiver;
use crate::validate::{self, Report};

/// The arrays are its own, or borrowed from NumPy.
#[derive(Clone)]
pub struct Stream<'a> {
    pub about: Arc<About>,
    pub times: Cow<'a, [f64]>,
    pub values: Buffer<'a>,
}

/// Every sample's [`Values`], end to end.
#[derive(Clone)]
pub enum Buffer<'a> {
    Floats(Cow<'a, [f32]>),
    Bytes(Cow<'a, [u8]>),
}

impl<'a> Stream<'a> {
    /// It fails unless there is one whole sample for each time.
    pub fn new(about: Arc<About>, times: &'a [f64], values: Buffer<'a>) -> Result<Self> {
        let Header { format, channel_count, .. } = &about.header;
        let frames = times.len();
        let is_whole = match (&values, format.width()) {
            (Buffer::Floats(floats), _) => *format == ChannelFormat::Float32 && floats.len() == frames * channel_count,
            (Buffer::Bytes(_), _) if *format == ChannelFormat::Float32 => false,
            (Buffer::Bytes(bytes), Some(width)) => bytes.len() == frames * channel_count * width,
            (Buffer::Bytes(bytes), None) => {
                about.stored.ends.len() == frames
                    && about.stored.ends.last().copied().unwrap_or_default() == bytes.len()
            }
        };
        if !is_whole {
            return Err(Error::new(format!(
                "the values are not {frames} samples of {channel_count} {}",
                format.name()
            )));
        }
        Ok(Self { about, times: times.into(), values })
    }

    /// A copy that borrows nothing.
    pub fn into_owned(self) -> Stream<'static> {
        let values = match self.values {
            Buffer::Floats(floats) => Buffer::Floats(floats.into_owned().into()),
            Buffer::Bytes(bytes) => Buffer::Bytes(bytes.into_owned().into()),
        };
        Stream { about: self.about, times: self.times.into_owned().into(), values }
    }

    pub(super) fn borrowed(&self) -> Stream<'_> {
        let values = match &self.values {
            Buffer::Floats(floats) => Buffer::Floats(Cow::Borrowed(floats)),
            Buffer::Bytes(bytes) => Buffer::Bytes(Cow::Borrowed(bytes)),
        };
        Stream { about: Arc::clone(&self.about), times: Cow::Borrowed(&self.times), values }
    }

    fn sample(&self, frame: usize) -> Sample<'_> {
        let About { header, stored: Stored { ends, .. }, .. } = &*self.about;
        let row = |length: usize| frame * length..(frame + 1) * length;
        let values = match (&self.values, header.format.width()) {
            (Buffer::Floats(floats), _) => Values::Float32(&floats[row(header.channel_count)]),
            (Buffer::Bytes(bytes), Some(width)) => Values::Bytes(&bytes[row(header.channel_count * width)]),
            (Buffer::Bytes(bytes), None) => {
                Values::Bytes(&bytes[frame.checked_sub(1).map_or(0, |before| ends[before])..ends[frame]])
            }
        };
        Sample::new(self.times[frame], values)
    }

    pub(super) fn samples(&self) -> impl Iterator<Item = Sample<'_>> {
        (0..self.times.len()).map(|frame| self.sample(frame))
    }

    /// Of the arrays as they are now, with the stored timestamps unless the times have been edited.
    pub fn digest(&self, observer: &mut dyn Observer) -> Result<Digest> {
        let mut digester = Digester::new(&self.about.header);
        let mut source = self.borrowed().into_source(Timestamps::Original);
        while let Some(event) = source.next_event()? {
            if observer.should_stop() {
                return Err(Error::new("interrupted"));
            }
            digester.add(event);
        }
        Ok(digester.digests().samples)
    }

    /// Ten values for each frame and object, bound to the channels as a receiver binds them.
    pub fn transforms(&self) -> Result<Vec<f32>> {
        let mut receiver = Receiver::new(&self.about.header)?;
        let mut values = Vec::new();
        memory::expect(&mut values, self.times.len() * self.about.header.objects.len() * 10);
        for sample in self.samples() {
            for transform in receiver.exact(sample.values) {
                memory::append(&mut values, &transform.channels())?;
            }
        }
        Ok(values)
    }

    /// Each value of a stream of strings, frame by frame.
    pub fn strings(&self) -> Vec<String> {
        let strings = self.samples().flat_map(|sample| sample.values.strings());
        strings.map(|text| String::from_utf8_lossy(text).into()).collect()
    }

    pub fn validate(&self, options: validate::Options, observer: &mut dyn Observer) -> Result<Report> {
        validate::whole(self.borrowed().into_source(Timestamps::Original), "recording".into(), options, observer)
    }

    /// It gives the stored timestamps, with their clock offsets, only if the times are as they were read.
    pub(crate) fn into_source(mut self, timestamps: Timestamps) -> Reader<'a> {
        let mut has_stamps = self.about.stored.stamps.is_none();
        if let Some((stamps, read)) = &self.about.stored.stamps
            && timestamps == Timestamps::Original
            && *read == hash(&self.times)
        {
            self.times = stamps.clone().into();
            has_stamps = true;
        }
        let header = self.about.header.clone();
        Reader {
            is_ordered: self.times.is_sorted(),
            header,
            has_stamps,
            stream: self,
            frame: 0,
            other: 0,
            row: Vec::new(),
            flags: Vec::new(),
        }
    }
}

pub(super) fn hash(times: &[f64]) -> [u8; 32] {
    blake3::hash(bytemuck::cast_slice(times)).into()
}

pub(crate) struct Reader<'a> {
    pub header: Header,
    stream: Stream<'a>,
    is_ordered: bool,
    has_stamps: bool,
    /// The next sample, and the next of the other events.
    frame: usize,
    other: usize,
    row: Vec<f32>,
    flags: Vec<bool>,
}

impl Source for Reader<'_> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        let Stream { about, times, .. } = &self.stream;
        while let Some((_, event)) = about.others.get(self.other).filter(|(frame, _)| *frame <= self.frame) {
            self.other += 1;
            if self.has_stamps || !matches!(event.get(), Event::ClockOffset { .. } | Event::Sample(_)) {
                return Ok(Some(event.get()));
            }
        }
        if self.frame == times.len() {
            return Ok(None);
        }
        self.frame += 1;
        let sample = self.stream.sample(self.frame - 1);
        let (Values::Float32(row), Buffer::Floats(all), false) =
            (sample.values, &self.stream.values, about.stored.missing.is_empty())
        else {
            return Ok(Some(Event::Sample(sample)));
        };
        row.clone_into(&mut self.row);
        let missing = about.stored.missing.restore(self.frame as u64 - 1, &mut self.row, all, &mut self.flags);
        Ok(Some(Event::poses(sample.time_s, &self.row, missing)))
    }

    fn extent(&self) -> Option<Extent> {
        let times = &self.stream.times;
        let [first_s, last_s] = [times.first(), times.last()].map(|time_s| time_s.copied().unwrap_or_default());
        Some(Extent { frames: times.len() as u64, first_s, last_s })
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        let earlier = if self.is_ordered { self.stream.times.partition_point(|own_s| *own_s < time_s) } else { 0 };
        self.frame = earlier.saturating_sub(1);
        self.other = self.stream.about.others.partition_point(|(frame, _)| *frame < self.frame);
        Ok(())
    }

    fn is_ordered(&self) -> bool {
        self.is_ordered
    }
}
