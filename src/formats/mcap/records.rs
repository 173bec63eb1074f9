//! Walks the records of one MCAP file from front to back, so a pipe will do.

use std::io::{self, BufReader, Read};

use mcap::McapError;
use mcap::records::{Record, op};
use mcap::sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions};

use crate::formats::export::BUFFER_BYTES;
use crate::model::{Error, Result, limits};

type Each<'a> = &'a mut dyn FnMut(Record<'_>) -> Result<()>;

/// Why a walk ended early.
enum Fault {
    /// What came before it is sound.
    Damage(McapError),
    Fatal(Error),
}

/// What a walk goes through.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    File,
    /// The records of a chunk that is not compressed.
    Records,
    /// One whole compressed chunk.
    Chunk,
}

/// Passes the records that describe or hold data to `each`. Returns what ended them early, if anything did.
pub fn walk(input: impl Read, mut each: impl FnMut(Record<'_>) -> Result<()>) -> Result<Option<String>> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
    let mut offset = 0;
    let damage = match walk_level(&mut input, Level::File, &mut offset, &mut each) {
        Ok(()) => {
            // The summary only repeats what came before, but a pipe's writer expects it to be read.
            io::copy(&mut input.take(limits::RECORD_BYTES as u64), &mut io::sink())?;
            return Ok(None);
        }
        Err(Fault::Fatal(error)) => return Err(error),
        Err(Fault::Damage(damage)) => damage,
    };
    let cause = match damage {
        _ if offset == 0 => return Err(Error::new("the file is empty")),
        McapError::BadMagic => return Err(Error::new("byte 0: this does not start like an MCAP file")),
        McapError::UnexpectedEof => "the file is cut short".into(),
        McapError::BadChunkCrc { .. } => "a chunk fails its checksum".into(),
        McapError::RecordTooLarge { .. } | McapError::ChunkTooLarge(_) => {
            format!("a record is above the limit of {} MiB", limits::RECORD_BYTES >> 20)
        }
        McapError::UnsupportedCompression(name) => format!("a chunk has the unknown compression {name:?}"),
        _ => "a record is damaged".into(),
    };
    Ok(Some(format!("byte {offset}: {cause}")))
}

fn walk_level(input: &mut dyn Read, level: Level, offset: &mut u64, each: Each<'_>) -> Result<(), Fault> {
    let options = LinearReaderOptions::default()
        .with_record_length_limit(limits::RECORD_BYTES)
        .with_prevalidate_chunk_crcs(true)
        .with_emit_chunks(level != Level::Chunk)
        .with_skip_start_magic(level != Level::File)
        .with_skip_end_magic(level != Level::File);
    let mut reader = LinearReader::new_with_options(options);
    while let Some(event) = reader.next_event() {
        match event.map_err(Fault::Damage)? {
            LinearReadEvent::ReadRequest(wanted) => {
                let count = match input.read(reader.insert(wanted.min(BUFFER_BYTES))) {
                    Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => 0,
                    count => count.map_err(|error| Fault::Fatal(error.into()))?,
                };
                reader.notify_read(count);
                *offset += count as u64;
            }
            LinearReadEvent::Record { opcode: op::DATA_END, .. } if level == Level::File => break,
            LinearReadEvent::Record { opcode: op::CHUNK, data } if level == Level::File => walk_chunk(data, each)?,
            LinearReadEvent::Record { opcode: op::CHUNK | op::DATA_END, .. } => {
                return Err(Fault::Damage(McapError::UnexpectedEoc));
            }
            LinearReadEvent::Record { opcode, data } => {
                if [op::HEADER, op::METADATA, op::SCHEMA, op::CHANNEL, op::MESSAGE].contains(&opcode) {
                    each(mcap::parse_record(opcode, data).map_err(Fault::Damage)?).map_err(Fault::Fatal)?;
                }
            }
        }
    }
    Ok(())
}

/// Each chunk has a reader of its own, since the crate's lets a record run on past a plain chunk's end.
fn walk_chunk(record: &[u8], each: Each<'_>) -> Result<(), Fault> {
    let Record::Chunk { header, data } = mcap::parse_record(op::CHUNK, record).map_err(Fault::Damage)? else {
        return Ok(());
    };
    let walked = if header.compression.is_empty() {
        let saved = header.uncompressed_crc;
        let calculated = if saved == 0 { 0 } else { crc32fast::hash(&data) };
        if saved != calculated {
            return Err(Fault::Damage(McapError::BadChunkCrc { saved, calculated }));
        }
        walk_level(&mut &data[..], Level::Records, &mut 0, each)
    } else {
        let length = (record.len() as u64).to_le_bytes();
        walk_level(&mut [op::CHUNK].as_slice().chain(&length[..]).chain(record), Level::Chunk, &mut 0, each)
    };
    match walked {
        Err(Fault::Damage(McapError::UnexpectedEof)) => Err(Fault::Damage(McapError::UnexpectedEoc)),
        walked => walked,
    }
}
