//! Decodes a whole `float32` stream on several threads. Each chunk stands alone, and the index says
//! where its frames go.

use std::io::{Read, Seek};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Reader;
use super::container::{CHUNK, Summary};
use super::unpacked::Unpacked;
use crate::model::{Error, Event, Header, Others, Result, Sample, Source, Values, lock};

/// A thread's buffers are about two chunks large, so this keeps them a small part of the result.
const CHUNKS_PER_THREAD: usize = 12;

/// What no thread has taken yet.
struct Remainder<'a, R> {
    reader: &'a mut Reader<R>,
    chunk: usize,
    frame: usize,
    times: &'a mut [f64],
    values: &'a mut [f32],
}

/// One chunk's place in the result.
struct Share<'a> {
    summary: Summary,
    first_frame: usize,
    times: &'a mut [f64],
    values: &'a mut [f32],
}

impl<R: Read + Seek + Send> Reader<R> {
    /// Fills `times` and `values`, which are as large as the extent says. It fails at any damage or
    /// missing pose, and if `should_stop`; reading event by event then tells what can be saved.
    pub(crate) fn decode_whole(
        &mut self,
        times: &mut [f64],
        values: &mut [f32],
        should_stop: &mut dyn FnMut() -> bool,
    ) -> Result<Others> {
        self.seek(f64::NEG_INFINITY)?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let (header, threads) = (self.header().clone(), cores.min(self.index.len() / CHUNKS_PER_THREAD));
        let remainder = Mutex::new(Remainder { reader: self, chunk: 0, frame: 0, times, values });
        let has_failed = AtomicBool::new(false);
        let work = |should_stop: &mut dyn FnMut() -> bool| {
            let outcome = decode(&remainder, &header, &mut || has_failed.load(Ordering::Relaxed) || should_stop());
            outcome.inspect_err(|_| has_failed.store(true, Ordering::Relaxed))
        };
        std::thread::scope(|scope| {
            let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(|| work(&mut || false))).collect();
            let mut others = work(should_stop)?;
            for helper in helpers {
                others.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            others.sort_by_key(|(chunk, _)| *chunk);
            Ok(others.into_iter().flat_map(|(_, events)| events).collect())
        })
    }
}

impl<'a, R: Read + Seek> Remainder<'a, R> {
    /// Reads the next chunk into `payload`. Every record is read, so that none escapes its checksum.
    fn take(&mut self, payload: &mut Vec<u8>) -> Result<Option<(usize, Share<'a>)>> {
        let (channels, chunk) = (self.reader.header().channel_count, self.chunk);
        let Reader { records, body, index, .. } = &mut *self.reader;
        while records.offset < body.end {
            let offset = records.offset;
            if records.next()? != CHUNK {
                continue;
            }
            std::mem::swap(payload, &mut records.payload);
            let summary = index.get(chunk).filter(|entry| entry.offset == offset).ok_or_else(disagreement)?.summary;
            let frames = summary.frames as usize;
            let times = self.times.split_off_mut(..frames).ok_or_else(disagreement)?;
            let values = self.values.split_off_mut(..frames * channels).ok_or_else(disagreement)?;
            let share = Share { summary, first_frame: self.frame, times, values };
            (self.chunk, self.frame) = (chunk + 1, self.frame + frames);
            return Ok(Some((chunk, share)));
        }
        if chunk == index.len() { Ok(None) } else { Err(disagreement()) }
    }
}

/// Takes chunks until none is left. Returns their other events, by the chunk's number.
fn decode<R: Read + Seek>(
    remainder: &Mutex<Remainder<'_, R>>,
    header: &Header,
    should_stop: &mut dyn FnMut() -> bool,
) -> Result<Vec<(usize, Others)>> {
    let (mut unpacked, mut payload, mut found) = (Unpacked::new(header, false)?, Vec::new(), Vec::new());
    while !should_stop() {
        let Some((chunk, share)) = lock(remainder).take(&mut payload)? else { return Ok(found) };
        if unpacked.load(&payload)? != share.summary {
            return Err(disagreement());
        } else if !unpacked.missing.is_empty() {
            return Err(Error::new("it has missing poses"));
        }
        let (mut frame, mut others) = (0, Vec::new());
        while let Some(event) = unpacked.next_event()? {
            if let Event::Sample(Sample { time_s, values: Values::Float32(row), .. }) = event {
                share.times[frame] = time_s;
                share.values[frame * row.len()..][..row.len()].copy_from_slice(row);
                frame += 1;
            } else {
                others.push((share.first_frame + frame, event.into()));
            }
        }
        found.push((chunk, others));
    }
    Err(Error::new("interrupted"))
}

fn disagreement() -> Error {
    Error::new("the index does not agree with the chunks")
}
