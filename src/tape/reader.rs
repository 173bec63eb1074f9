//! Reads a `.ptape` one chunk at a time, up to the first damage.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use super::container::{self, CHUNK, DIGESTS, FOOTER, FOOTER_BYTES, INDEX, IndexEntry, START_BYTES};
use super::parts::{Directory, Joined, Part};
use super::records::Records;
use super::unpacked::Unpacked;
use crate::model::text::counted;
use crate::model::{Digests, Error, Event, Extent, Header, Result, Source, Stamps, file};
use crate::spec::{self, Listed, Numbered};

/// The source of a `.ptape`. Damage after the header is no error: the stream ends there, with a
/// warning, and [`Source::is_complete`] turns false.
pub struct Reader<R = BufReader<File>> {
    pub(super) records: Records<Joined<R>>,
    /// What messages call the file.
    name: String,
    header: Header,
    /// Where the chunks start, and where they end or the damage begins.
    pub(super) body: std::ops::Range<u64>,
    pub(super) index: Vec<IndexEntry>,
    /// The index of the next chunk.
    chunks_read: usize,
    digests: Option<Digests>,
    is_complete: bool,
    warnings: Vec<String>,
    chunk: Unpacked,
}

impl Reader {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::new(BufReader::new(file::open(path)?), &path.display().to_string())
    }
}

impl<R: Read + Seek> Reader<R> {
    /// Reads from anything that can seek. Errors and warnings call it `name`. Of a file of several
    /// streams it reads the Transforms stream.
    pub fn new(mut input: R, name: &str) -> Result<Self> {
        let Some(Directory { mut streams, damage }) = Directory::read(&mut input).map_err(|error| error.at(name))?
        else {
            return Self::of_parts(input, name, None);
        };
        let mut listed = Vec::new();
        let mut unreadable = Vec::new();
        for (&number, parts) in &streams {
            match Reader::of_parts(&mut input, name, Some(parts.clone())) {
                Ok(reader) => listed.push(Listed::of(number, &reader)),
                Err(error) => unreadable.push((number, error)),
            }
        }
        let number = spec::choose_stream(&listed, &unreadable, None).map_err(|error| error.at(name))?;
        let mut reader = Self::of_parts(input, name, streams.remove(&number))?;
        reader.is_complete &= damage.is_none();
        reader.warnings.extend(damage.map(|damage| format!("{name}: {damage}")));
        if !streams.is_empty() {
            reader.warnings.push(format!("{name}: {}", spec::one_of_several(&reader.header, streams.len() + 1)));
        }
        Ok(reader)
    }

    /// Every stream by its number, each on an input of its own, and what is wrong with the file around them.
    pub(crate) fn each(mut open: impl FnMut() -> R, name: &str) -> Result<(Numbered<Self>, Option<String>)> {
        let Some(Directory { streams, damage }) = Directory::read(&mut open()).map_err(|error| error.at(name))? else {
            return Ok((vec![(1, Ok(Self::of_parts(open(), name, None)?))], None));
        };
        let reader = |(number, parts)| (number, Self::of_parts(open(), name, Some(parts)));
        Ok((streams.into_iter().map(reader).collect(), damage))
    }

    fn of_parts(input: R, name: &str, parts: Option<Vec<Part>>) -> Result<Self> {
        let is_one_of_several = parts.is_some();
        let mut records = Records { input: Joined::new(input, parts), offset: 0, payload: Vec::new() };
        records.go_to(if is_one_of_several { 0 } else { START_BYTES })?;
        let header = records.header().map_err(|error| error.at(name))?;
        let mut reader = Self {
            body: records.offset..records.input.seek(SeekFrom::End(0))?,
            records,
            // Its offsets are then counted within the stream.
            name: if is_one_of_several { format!("{name}: the stream {:?}", header.name) } else { name.into() },
            chunk: Unpacked::new(&header, is_one_of_several)?,
            header,
            index: Vec::new(),
            chunks_read: 0,
            digests: None,
            is_complete: true,
            warnings: Vec::new(),
        };
        if reader.read_trailer().is_err() {
            reader.rebuild_index(Error::new("the file was never finished"))?;
        }
        reader.records.go_to(reader.body.start)?;
        Ok(reader)
    }

    /// The digests that the writer stored, if it finished the file.
    pub fn stored_digests(&self) -> Option<Digests> {
        self.digests
    }

    fn read_trailer(&mut self) -> Result<()> {
        self.records.go_to(self.body.end.saturating_sub(FOOTER_BYTES))?;
        let start = u64::from_le_bytes(self.records.find(FOOTER)?.try_into().map_err(Error::new)?);
        self.records.go_to(start)?;
        let digests = container::decode(&mut self.records.find(DIGESTS)?)?;
        self.index = container::decode(&mut self.records.find(INDEX)?)?;
        self.digests = Some(digests);
        Ok(())
    }

    /// Walks a file without a usable trailer, which is never a complete one. `cause` says what is
    /// wrong with it if all its records are whole.
    fn rebuild_index(&mut self, mut cause: Error) -> Result<()> {
        self.index.clear();
        self.records.go_to(self.body.start)?;
        let mut offset = self.body.start;
        while offset < self.body.end {
            let summary = self.records.next().and_then(|tag| {
                (tag == CHUNK).then(|| container::decode(&mut self.records.payload.as_slice())).transpose()
            });
            match summary {
                Ok(summary) => self.index.extend(summary.map(|summary| IndexEntry { offset, summary })),
                Err(error) => {
                    cause = error;
                    break;
                }
            }
            offset = self.records.offset;
        }
        self.end_at(offset, &cause);
        Ok(())
    }

    fn end_at(&mut self, offset: u64, cause: &Error) {
        self.body.end = offset;
        self.index.retain(|entry| entry.offset < offset);
        self.is_complete = false;
        let frames = counted(self.whole_extent().frames, "frame");
        self.warnings.push(format!("{}: byte {offset}: {cause}; reading the {frames} before that", self.name));
    }

    fn whole_extent(&self) -> Extent {
        let mut summaries = self.index.iter().map(|entry| entry.summary).filter(|summary| summary.frames > 0);
        Extent {
            frames: summaries.clone().map(|summary| u64::from(summary.frames)).sum(),
            first_s: summaries.clone().next().map_or(0.0, |summary| summary.first_s),
            last_s: summaries.next_back().map_or(0.0, |summary| summary.last_s),
        }
    }

    /// Reads one record, which leaves a chunk to hand out if it is one. Returns whether the index agrees with it.
    fn read_record(&mut self) -> Result<bool> {
        let offset = self.records.offset;
        let listed = self.index.binary_search_by_key(&offset, |entry| entry.offset).ok();
        let found = match self.records.next()? {
            CHUNK => Some(self.chunk.load(&self.records.payload)?),
            _ => None,
        };
        self.chunks_read += usize::from(found.is_some());
        Ok(listed.map(|index| self.index[index].summary) == found)
    }

    /// Puts the chunks' own account in place of the index, and goes on from where it was.
    fn distrust_index(&mut self) -> Result<()> {
        if self.is_complete {
            let offset = self.records.offset;
            self.rebuild_index(Error::new("the index does not agree with the chunks"))?;
            self.records.go_to(offset)?;
        }
        Ok(())
    }

    fn seek_by_index(&mut self, time_s: f64) -> Result<()> {
        let sampled = self.index.iter().enumerate().filter(|(_, entry)| entry.summary.frames > 0);
        let found = sampled.take_while(|(_, entry)| entry.summary.first_s <= time_s).skip(1).last();
        let offset = found.map_or(self.body.start, |(_, entry)| entry.offset);
        self.chunks_read = found.map_or(0, |(index, _)| index);
        self.chunk.clear();
        self.records.go_to(offset)
    }
}

impl<R: Read + Seek> Source for Reader<R> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        while self.chunk.is_spent() && self.records.offset < self.body.end {
            let offset = self.records.offset;
            match self.read_record() {
                Ok(true) => {}
                Ok(false) => self.distrust_index()?,
                Err(cause) => self.end_at(offset, &cause),
            }
        }
        if self.chunk.is_spent() && self.chunks_read != self.index.len() {
            self.distrust_index()?;
        }
        self.chunk.next_event()
    }

    fn extent(&self) -> Option<Extent> {
        Some(self.whole_extent())
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        self.seek_by_index(time_s)?;
        if self.chunks_read > 0 && self.read_record() != Ok(true) {
            self.distrust_index()?;
            self.seek_by_index(time_s)?;
        }
        Ok(())
    }

    fn stamps(&mut self) -> Result<Stamps> {
        // A simulation has no clock to measure.
        if self.header.provenance.is_some() {
            let mut stamps = Stamps::default();
            stamps.has_packets = self.header.scene.as_ref().is_some_and(|scene| !scene.mounts.is_empty());
            return Ok(stamps);
        }
        self.chunk.is_skimming = true;
        let stamps = Stamps::read(self);
        self.chunk.is_skimming = false;
        stamps
    }

    fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn is_ordered(&self) -> bool {
        let sampled = self.index.iter().filter(|entry| entry.summary.frames > 0);
        sampled.flat_map(|entry| [entry.summary.first_s, entry.summary.last_s]).is_sorted()
    }

    fn is_complete(&self) -> bool {
        self.is_complete
    }
}
