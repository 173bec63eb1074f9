//! Reads one stream of a surveyed file, a sample at a time.

use std::io::{Read, Seek};

use super::chunk::{CLOCK_OFFSET, Cursor, Fault, SAMPLES};
use super::survey::{Mark, Stream, Survey};
use crate::model::{ChannelFormat, Error, Event, Extent, Header, Result, Sample, Source, Stamps, Values};
use crate::spec::Numbered;

const LARGEST_BUFFER_BYTES: u64 = 128 << 10;

/// The source of one stream of an XDF file, with its timestamps as they are stored.
pub struct Reader<R> {
    cursor: Cursor<R>,
    /// What messages call the file.
    name: String,
    stream: Stream,
    is_ordered: bool,
    is_complete: bool,
    warnings: Vec<String>,
    /// The next of the stream's chunks and of its samples, and the timestamp of the one before.
    chunk: usize,
    frame: u64,
    previous_s: f64,
    left_in_chunk: u64,
    floats: Vec<f32>,
    bytes: Vec<u8>,
    flags: Vec<bool>,
}

impl<R: Read + Seek + Clone> Reader<R> {
    /// Every stream by its number, each on a copy of `file`, and what is wrong with the file as a whole.
    pub fn each(file: &R, name: &str) -> Result<(Numbered<Self>, Option<String>)> {
        let length = file.clone().seek(std::io::SeekFrom::End(0))?;
        let mut cursor = Cursor::new(file.clone(), length, LARGEST_BUFFER_BYTES)?;
        let survey = Survey::of(&mut cursor).map_err(|error| error.at(name))?;
        let damage = survey.damage_warning(length);
        let mut readers: Vec<_> = survey.unreadable.into_iter().map(|(id, error)| (id, Err(error))).collect();
        for (id, stream) in survey.streams {
            // A stream that is a small part of the file must not read all of it on the way.
            let share = stream.bytes / (length / LARGEST_BUFFER_BYTES + 1);
            let buffer_bytes =
                share.max(stream.bytes / (stream.chunks.len() as u64 + 1)).clamp(256, LARGEST_BUFFER_BYTES);
            let cursor = Cursor::new(file.clone(), length, buffer_bytes)?;
            readers.push((id, Ok(Self::new(cursor, name, stream, damage.is_some()))));
        }
        Ok((readers, damage))
    }

    fn new(cursor: Cursor<R>, name: &str, stream: Stream, is_file_damaged: bool) -> Self {
        let frames = stream.extent.frames;
        let warning = match stream.stamps.counted_frames {
            Some(counted) if counted > frames => {
                Some(format!("counts {counted} samples in its footer, and holds {frames}"))
            }
            _ if !stream.has_footer && !is_file_damaged => {
                Some("has no whole footer, so the recording may have been cut short".into())
            }
            _ => None,
        };
        let is_counted = stream.stamps.counted_frames.is_some();
        Self {
            cursor,
            name: name.into(),
            is_ordered: stream.marks.iter().map(|mark| mark.first_s).chain([stream.extent.last_s]).is_sorted(),
            is_complete: warning.is_none() && (is_counted || !is_file_damaged),
            warnings: warning
                .iter()
                .map(|warning| format!("{name}: the stream {:?} {warning}", stream.header.name))
                .collect(),
            stream,
            chunk: 0,
            frame: 0,
            previous_s: 0.0,
            left_in_chunk: 0,
            floats: Vec::new(),
            bytes: Vec::new(),
            flags: Vec::new(),
        }
    }
}

impl<R: Read + Seek> Reader<R> {
    /// A sample's values are left in the buffers.
    fn read_event(&mut self) -> Result<Option<Event<'static>>, Fault> {
        while self.left_in_chunk == 0 {
            let Some(&offset) = self.stream.chunks.get(self.chunk) else { return Ok(None) };
            self.chunk += 1;
            self.cursor.go_to(offset)?;
            match self.cursor.head()?.tag {
                SAMPLES => self.left_in_chunk = self.cursor.count()?,
                CLOCK_OFFSET if !self.stream.is_clock_measured => continue,
                CLOCK_OFFSET => {
                    return Ok(Some(Event::ClockOffset {
                        time_s: self.cursor.double()?,
                        offset_s: self.cursor.double()?,
                    }));
                }
                _ => {}
            }
            // The survey lists any other chunk only if it marks a gap.
            if self.left_in_chunk == 0 {
                return Ok(Some(Event::Gap));
            }
        }
        // The last chunk may be cut.
        if self.frame == self.stream.extent.frames {
            return Ok(None);
        }
        let header = &self.stream.header;
        self.previous_s = self.cursor.timestamp(header, self.previous_s)?;
        if header.format == ChannelFormat::Float32 {
            self.floats.resize(header.channel_count, 0.0);
            self.cursor.fill(bytemuck::cast_slice_mut(&mut self.floats))?;
        } else {
            self.cursor.values(header, &mut self.bytes)?;
        }
        self.frame += 1;
        self.left_in_chunk -= 1;
        Ok(Some(Event::sample(self.previous_s, &[])))
    }
}

impl<R: Read + Seek> Source for Reader<R> {
    fn header(&self) -> &Header {
        &self.stream.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        let event = self.read_event();
        let event =
            event.map_err(|fault| Error::from(fault).at(format!("{}: byte {}", self.name, self.cursor.offset)))?;
        let Some(Event::Sample(sample)) = event else { return Ok(event) };
        let is_float = self.stream.header.format == ChannelFormat::Float32;
        let values = if is_float { Values::Float32(&self.floats) } else { Values::Bytes(&self.bytes) };
        let missing = self.stream.missing.flags(self.frame - 1, self.stream.header.objects.len(), &mut self.flags);
        Ok(Some(Event::Sample(Sample { values, missing, ..sample })))
    }

    fn extent(&self) -> Option<Extent> {
        Some(self.stream.extent)
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        let marks = &self.stream.marks;
        let due = if self.is_ordered { marks.partition_point(|mark| mark.first_s <= time_s) } else { 0 };
        // What precedes the first sample belongs to the start.
        let mark = if due > 1 { marks[due - 1] } else { Mark::default() };
        self.chunk = mark.chunk;
        self.frame = mark.frame;
        self.previous_s = mark.previous_s;
        self.left_in_chunk = 0;
        Ok(())
    }

    fn stamps(&mut self) -> Result<Stamps> {
        self.seek(f64::NEG_INFINITY)?;
        Ok(self.stream.stamps.clone())
    }

    fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn is_ordered(&self) -> bool {
        self.is_ordered
    }

    fn is_complete(&self) -> bool {
        self.is_complete
    }
}
