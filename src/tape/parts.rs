//! Format version 2: the records of several streams, interleaved as parts. Each stream's parts,
//! joined, are read as a version 1 file's records are.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom, Write};

use super::container::{self, ONE_STREAM, SEVERAL_STREAMS, START_BYTES};
use crate::model::{Error, Result, limits};

/// A part's stream, length and their checksum.
const PREFIX_BYTES: u64 = 12;
/// No stream has this number; an empty part of it ends the file.
const END: u32 = 0;

/// What a file of several streams starts with.
pub fn start() -> Vec<u8> {
    container::start(SEVERAL_STREAMS)
}

/// What it ends with, so that a file that lost a whole stream is known to be cut.
pub fn end() -> Vec<u8> {
    part(END, &[])
}

fn part(stream: u32, bytes: &[u8]) -> Vec<u8> {
    let prefix = [stream.to_le_bytes(), (bytes.len() as u32).to_le_bytes()].concat();
    [&prefix[..], &crc32fast::hash(&prefix).to_le_bytes(), bytes].concat()
}

/// Writes each piece as one part, in one call, so that several can share an output.
pub struct PartWriter<W> {
    pub out: W,
    pub stream: u32,
}

impl<W: Write> Write for PartWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write_all(&part(self.stream, bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// A stretch of the file, and where it starts in its stream.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    start: u64,
    file_offset: u64,
    length: u64,
}

/// Where each stream's bytes are.
pub struct Directory {
    pub streams: BTreeMap<u32, Vec<Part>>,
    /// Where and why the file ends too soon.
    pub damage: Option<String>,
}

impl Directory {
    /// Walks from part to part, up to the first damage. `None` for a file of one stream.
    pub fn read(input: &mut (impl Read + Seek)) -> Result<Option<Self>> {
        if container::read_version(input)? == ONE_STREAM {
            return Ok(None);
        }
        let (size, mut offset) = (input.seek(SeekFrom::End(0))?, START_BYTES);
        let mut streams = BTreeMap::<u32, Vec<Part>>::new();
        let cause = loop {
            if offset + PREFIX_BYTES > size {
                break "the file was never finished";
            }
            let mut prefix = [[0; 4]; 3];
            input.seek(SeekFrom::Start(offset))?;
            input.read_exact(prefix.as_flattened_mut())?;
            let [stream, length, checksum] = prefix.map(u32::from_le_bytes);
            if checksum != crc32fast::hash(prefix[..2].as_flattened()) {
                break "a part's checksum is wrong";
            } else if stream == END {
                return Ok(Some(Self { streams, damage: None }));
            }
            let parts = streams.entry(stream).or_default();
            let (start, file_offset) = (parts.last().map_or(0, |last| last.start + last.length), offset + PREFIX_BYTES);
            parts.push(Part { start, file_offset, length: u64::from(length).min(size - file_offset) });
            offset = file_offset + parts[parts.len() - 1].length;
            if streams.len() > limits::STREAMS {
                return Err(Error::new(format!("the file is above the limit of {} streams", limits::STREAMS)));
            }
        };
        Ok(Some(Self { streams, damage: Some(format!("byte {offset}: {cause}; other streams may be missing")) }))
    }
}

/// One stream's bytes. Without parts, they are the whole file's.
pub struct Joined<R> {
    input: R,
    parts: Option<Vec<Part>>,
    offset: u64,
}

impl<R> Joined<R> {
    pub fn new(input: R, parts: Option<Vec<Part>>) -> Self {
        Self { input, parts, offset: 0 }
    }
}

impl<R: Read + Seek> Read for Joined<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(parts) = &self.parts else { return self.input.read(buffer) };
        let Some(part) = parts.get(parts.partition_point(|part| part.start + part.length <= self.offset)) else {
            return Ok(0);
        };
        let within = self.offset - part.start;
        self.input.seek(SeekFrom::Start(part.file_offset + within))?;
        let count = (&mut self.input).take(part.length - within).read(buffer)?;
        self.offset += count as u64;
        Ok(count)
    }
}

impl<R: Seek> Seek for Joined<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let Some(parts) = &self.parts else { return self.input.seek(to) };
        self.offset = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::Current(step) => self.offset.saturating_add_signed(step),
            SeekFrom::End(step) => parts.last().map_or(0, |last| last.start + last.length).saturating_add_signed(step),
        };
        Ok(self.offset)
    }
}
