//! Walks the records of one MCAP file from front to back, so a pipe will do.

use std::io::{self, BufReader, Read};

use mcap::McapError;
use mcap::records::{Record, op};
use mcap::sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions};

use crate::formats::export::BUFFER_BYTES;
use crate::model::{Error, Result, limits};

/// Passes the records that describe or hold data to `each`. Returns what ended them early, if anything did.
pub fn walk(input: impl Read, mut each: impl FnMut(Record<'_>) -> Result<()>) -> Result<Option<String>> {
    let options = LinearReaderOptions::default().with_prevalidate_chunk_crcs(true);
    let mut reader = LinearReader::new_with_options(options.with_record_length_limit(limits::RECORD_BYTES));
    let (mut input, mut offset) = (BufReader::with_capacity(BUFFER_BYTES, input), 0);
    let fault = loop {
        match reader.next_event() {
            None | Some(Ok(LinearReadEvent::Record { opcode: op::DATA_END, .. })) => {
                // The summary only repeats what came before, but a pipe's writer expects it to be read.
                io::copy(&mut input.take(limits::RECORD_BYTES as u64), &mut io::sink())?;
                return Ok(None);
            }
            Some(Ok(LinearReadEvent::ReadRequest(wanted))) => {
                let count = match input.read(reader.insert(wanted.min(BUFFER_BYTES))) {
                    Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => 0,
                    count => count?,
                };
                reader.notify_read(count);
                offset += count as u64;
            }
            Some(Ok(LinearReadEvent::Record { opcode, data })) => {
                if [op::HEADER, op::METADATA, op::SCHEMA, op::CHANNEL, op::MESSAGE].contains(&opcode) {
                    match mcap::parse_record(opcode, data) {
                        Ok(record) => each(record)?,
                        Err(fault) => break fault,
                    }
                }
            }
            Some(Err(fault)) => break fault,
        }
    };
    let cause = match fault {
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
