//! Reads one stream of a surveyed file, a sample at a time.

use std::io::{Read, Seek};
use std::ops::Range;

use super::chunk::{BOUNDARY, CLOCK_OFFSET, Fault, Input, MAGIC, SAMPLES};
use super::clock::{self, ClockFit};
use super::survey::{Mark, Stream, Survey};
use crate::model::text::counted;
use crate::model::{ChannelFormat, Error, Event, Extent, Header, Result, Sample, Source, Values};
use crate::spec::one_of_several;

/// Which clock a recording's samples are read on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Timestamps {
    /// As the emitter sent them; the clock offsets are passed on
    Original,
    /// On the recorder's clock, as pyxdf gives them without dejittering
    #[cfg_attr(feature = "cli", value(alias = "synchronised"))]
    Synchronized,
}

impl std::str::FromStr for Timestamps {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "original" => Ok(Self::Original),
            "synchronized" | "synchronised" => Ok(Self::Synchronized),
            _ => Err(Error::new("expected original or synchronized")),
        }
    }
}

/// The source of one stream of an XDF file. Damage is skipped, with a warning.
pub struct Reader<R> {
    input: Input<R>,
    /// What messages call the file.
    name: String,
    id: u32,
    header: Header,
    timestamps: Timestamps,
    clock: ClockFit,
    /// The first sample after each clock reset, with the clock's segment from there on.
    resets: Vec<(u64, usize)>,
    extent: Extent,
    marks: Vec<Mark>,
    holes: Vec<Range<u64>>,
    is_ours: bool,
    is_alone: bool,
    is_clock_measured: bool,
    is_complete: bool,
    warnings: Vec<String>,
    at: Position,
    floats: Vec<f32>,
    bytes: Vec<u8>,
}

#[derive(Default)]
struct Position {
    /// The index of the next sample, and the stored timestamp of the one before.
    frame: u64,
    previous_s: f64,
    left_in_chunk: u64,
    follows_boundary: bool,
    /// Whether a clock reset before the next sample has been handed out.
    is_reset_told: bool,
}

/// An event whose values, if any, lie in the reader's buffers.
enum Item {
    Sample { stored_s: f64 },
    Other(Event<'static>),
}

impl<R: Read + Seek> Reader<R> {
    /// Reads from anything that can seek; it needs no buffer. Messages call it `name`.
    ///
    /// By default timestamps are synchronised, which is what other readers show, except in our own
    /// files, which give back exactly what was written.
    pub fn new(input: R, name: &str, stream: Option<&str>, timestamps: Option<Timestamps>) -> Result<Self> {
        let mut input = Input::new(input).map_err(|error| error.at(name))?;
        let mut survey = Survey::of(&mut input).map_err(|error| error.at(name))?;
        let id = survey.choose(stream).map_err(|error| error.at(name))?;
        let mut reader = Self::of_stream(input, name, &mut survey, id, timestamps)?;
        if stream.is_none() && !survey.streams.is_empty() {
            reader.warnings.push(format!("{name}: {}", one_of_several(&reader.header, survey.streams.len() + 1)));
        }
        Ok(reader)
    }

    /// Every stream by its number, each on a copy of `input`.
    pub fn each(input: &R, name: &str, timestamps: Option<Timestamps>) -> Result<Vec<(u32, Result<Self>)>>
    where
        R: Clone,
    {
        let mut first = Input::new(input.clone()).map_err(|error| error.at(name))?;
        let mut survey = Survey::of(&mut first).map_err(|error| error.at(name))?;
        let mut readers: Vec<_> = survey.unreadable.iter().map(|(&id, error)| (id, Err(error.clone()))).collect();
        for id in Vec::from_iter(survey.streams.keys().copied()) {
            let mut own = Input::new(input.clone())?;
            // The file may have grown since it was surveyed.
            own.length = first.length;
            readers.push((id, Ok(Self::of_stream(own, name, &mut survey, id, timestamps)?)));
        }
        Ok(readers)
    }

    fn of_stream(
        input: Input<R>,
        name: &str,
        survey: &mut Survey,
        id: u32,
        timestamps: Option<Timestamps>,
    ) -> Result<Self> {
        let Stream { header, mut extent, marks, mut offsets, has_footer, footer_frames, is_clock_measured } =
            survey.streams.remove(&id).expect("the chosen stream exists");
        let timestamps =
            timestamps.unwrap_or(if survey.is_ours { Timestamps::Original } else { Timestamps::Synchronized });

        let mut warnings = Vec::from_iter(survey.damage_warning(input.length));
        if !has_footer && warnings.is_empty() {
            warnings.push("the stream has no whole footer, so the recording may have been cut short".into());
        }
        let mut is_complete = warnings.is_empty();
        let surveyed_frames = extent.frames;
        match footer_frames {
            Some(frames) if frames > extent.frames => {
                is_complete = false;
                warnings.push(format!("the footer counts {frames} samples, and the file holds {}", extent.frames));
            }
            Some(frames)
                if frames < extent.frames
                    && timestamps == Timestamps::Synchronized
                    && clock::ends_in_outlier(&offsets) =>
            {
                let extra = counted(extent.frames - frames, "sample");
                warnings.push(format!("leaving out a wild last clock offset and {extra} past the footer's count"));
                offsets.pop();
                extent.frames = frames;
            }
            _ => {}
        }

        let mut reader = Self {
            input,
            name: name.into(),
            id,
            floats: vec![0.0; header.channel_count],
            header,
            timestamps,
            clock: ClockFit::fit(&offsets),
            resets: Vec::new(),
            extent,
            marks,
            holes: survey.holes.clone(),
            is_alone: survey.count == 1,
            is_ours: survey.is_ours,
            is_clock_measured,
            is_complete,
            warnings: warnings.iter().map(|warning| format!("{name}: {warning}")).collect(),
            at: Position::default(),
            bytes: Vec::new(),
        };
        if reader.clock.has_resets() || extent.frames < surveyed_frames {
            reader.find_resets_and_end()?;
        }
        reader.extent = match reader.extent {
            Extent { frames: 0, .. } => Extent::default(),
            Extent { frames, first_s, last_s } => {
                Extent { frames, first_s: reader.time_of(0, first_s), last_s: reader.time_of(frames - 1, last_s) }
            }
        };
        reader.start_at(None)?;
        Ok(reader)
    }

    /// A pass of its own, because the survey meets the samples before it has all the offsets.
    fn find_resets_and_end(&mut self) -> Result<()> {
        self.start_at(None)?;
        let (mut resets, mut segment) = (Vec::new(), 0);
        while let Some(item) = self.next_item()? {
            let Item::Sample { stored_s } = item else { continue };
            self.extent.last_s = stored_s;
            let next = self.clock.segment_of(stored_s, segment);
            if std::mem::replace(&mut segment, next) != next {
                resets.push((self.at.frame - 1, next));
            }
        }
        self.resets = resets;
        Ok(())
    }

    fn time_of(&self, frame: u64, stored_s: f64) -> f64 {
        if self.timestamps == Timestamps::Original {
            return stored_s;
        }
        let passed = &self.resets[..self.resets.partition_point(|&(first, _)| first <= frame)];
        self.clock.synchronize(stored_s, passed.last().map_or(0, |&(_, segment)| segment))
    }

    fn start_at(&mut self, mark: Option<Mark>) -> Result<()> {
        let (offset, frame, previous_s) =
            mark.map_or((MAGIC.len() as u64, 0, 0.0), |m| (m.offset, m.frame, m.previous_s));
        self.at = Position { frame, previous_s, ..Position::default() };
        Ok(self.input.go_to(offset)?)
    }

    fn next_item(&mut self) -> Result<Option<Item>> {
        self.read_item().map_err(|fault| Error::from(fault).at(format!("{}: byte {}", self.name, self.input.offset)))
    }

    fn read_item(&mut self) -> Result<Option<Item>, Fault> {
        loop {
            if self.input.offset == self.input.length {
                return Ok(None);
            } else if let Ok(index) = self.holes.binary_search_by_key(&self.input.offset, |hole| hole.start) {
                self.at.left_in_chunk = 0;
                self.input.go_to(self.holes[index].end)?;
            } else if self.at.left_in_chunk > 0 {
                if self.at.frame >= self.extent.frames {
                    return Ok(None);
                }
                return self.read_sample().map(Some);
            } else if let Some(event) = self.read_chunk()? {
                return Ok(Some(Item::Other(event)));
            }
        }
    }

    /// Enters a samples chunk of our stream, and passes any other.
    fn read_chunk(&mut self) -> Result<Option<Event<'static>>, Fault> {
        let head = self.input.head()?;
        let is_gap = self.is_ours && self.is_alone && head.tag == BOUNDARY && self.at.follows_boundary;
        self.at.follows_boundary = head.tag == BOUNDARY && !is_gap;
        match (head.tag, head.stream_id == Some(self.id)) {
            (SAMPLES, true) => {
                self.at.left_in_chunk = self.input.count()?;
                if self.is_ours && self.at.left_in_chunk == 0 {
                    return Ok(Some(Event::Gap));
                }
            }
            // Once applied they are dropped, or the reader of a copy would apply them again.
            (CLOCK_OFFSET, true) if self.timestamps == Timestamps::Original && self.is_clock_measured => {
                return Ok(Some(Event::ClockOffset { time_s: self.input.double()?, offset_s: self.input.double()? }));
            }
            _ => {
                // A hole can start inside a chunk only if the file ends there.
                self.input.go_to(head.end.min(self.input.length))?;
            }
        }
        Ok(is_gap.then_some(Event::Gap))
    }

    fn read_sample(&mut self) -> Result<Item, Fault> {
        // Our own files mark their gaps.
        let is_reset = !self.is_ours && self.resets.binary_search_by_key(&self.at.frame, |reset| reset.0).is_ok();
        if is_reset && self.at.frame > 0 && !self.at.is_reset_told {
            self.at.is_reset_told = true;
            return Ok(Item::Other(Event::Gap));
        }
        let stored_s = self.input.timestamp(&self.header, self.at.previous_s)?;
        match self.header.format {
            ChannelFormat::Float32 => self.input.fill(bytemuck::cast_slice_mut(&mut self.floats))?,
            _ => self.input.values(&self.header, &mut self.bytes)?,
        }
        let (frame, left_in_chunk) = (self.at.frame + 1, self.at.left_in_chunk - 1);
        self.at = Position { frame, previous_s: stored_s, left_in_chunk, ..Position::default() };
        Ok(Item::Sample { stored_s })
    }
}

impl<R: Read + Seek> Source for Reader<R> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        Ok(self.next_item()?.map(|item| match item {
            Item::Other(event) => event,
            Item::Sample { stored_s } => Event::Sample(Sample {
                time_s: self.time_of(self.at.frame - 1, stored_s),
                values: match self.header.format {
                    ChannelFormat::Float32 => Values::Float32(&self.floats),
                    _ => Values::Bytes(&self.bytes),
                },
            }),
        }))
    }

    fn extent(&self) -> Option<Extent> {
        Some(self.extent)
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        let is_due = |mark: &&Mark| mark.frame < self.extent.frames && self.time_of(mark.frame, mark.first_s) <= time_s;
        self.start_at(self.marks.iter().take_while(is_due).skip(1).last().copied())
    }

    fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn is_ordered(&self) -> bool {
        let marks = self.marks.iter().map(|mark| self.time_of(mark.frame, mark.first_s));
        let is_one_clock = self.resets.is_empty() || self.timestamps == Timestamps::Synchronized;
        is_one_clock && marks.chain([self.extent.last_s]).is_sorted()
    }

    fn is_complete(&self) -> bool {
        self.is_complete
    }
}
