//! Poses spooled object by object, and merged again by time.
//!
//! Keeping objects apart lets them come in any order, as in a table sorted by name or in one file
//! per object, while memory stays flat.

use super::Spooled;
use super::pose::{Parts, Update};
use super::timing::Timing;
use crate::coords::interpolate;
use crate::io::spool::Spool;
use crate::model::{Header, Result, Transform};

/// What all the objects' buffers may hold together, in records.
const BUFFERED_RECORDS: usize = 16 << 10;
/// One sample in so many can be sought.
const SEEK_STRIDE: u64 = 1024;

/// An object without a pose for so many of its mean intervals is silent, and not on its way.
const SILENT_INTERVALS: f64 = 4.0;

/// A time, then all that is known of the object by then, so that reading can start anywhere.
#[derive(Clone, Copy)]
struct Record([u32; 13]);

impl Record {
    fn new(time_s: f64, known: &Update) -> Self {
        let mut words = [0; 13];
        words[..2].copy_from_slice(&bytemuck::cast::<f64, [u32; 2]>(time_s));
        words[2] = known.parts.into();
        words[3..].copy_from_slice(&known.transform.channels().map(f32::to_bits));
        Self(words)
    }

    fn time_s(&self) -> f64 {
        bytemuck::cast([self.0[0], self.0[1]])
    }

    fn known(&self) -> Update {
        let [_, _, parts, channels @ ..] = self.0;
        Update { parts: parts as Parts, transform: Transform::from_channels(&channels.map(f32::from_bits)) }
    }
}

/// Records of one object, together in the spool.
struct Block {
    first_s: f64,
    offset: u64,
    records: usize,
}

/// When a pose holds. Poses of one moment make one sample; `step` parts samples of equal time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moment {
    pub time_s: f64,
    pub step: u64,
}

/// One object's poses.
#[derive(Default)]
pub struct Track {
    /// The earliest value of each part, where the object waits until then.
    pub first: Update,
    /// The latest moment, and the parts that it has given.
    pub latest: Option<(Moment, Parts)>,
    pub known: Update,
    /// While reading: the time of `known`, and the longest interval to interpolate across.
    known_s: f64,
    longest_s: f64,
    blocks: Vec<Block>,
    /// While writing, the records not yet spooled; while reading, one block.
    buffer: Vec<[u32; 13]>,
    next_block: usize,
    next_record: usize,
}

pub struct Tracks {
    pub tracks: Vec<Track>,
    /// The last time of each run that another was joined to.
    pub gaps_after_s: Vec<f64>,
    spool: Spool,
    is_sorted: bool,
}

impl Default for Tracks {
    fn default() -> Self {
        Self { tracks: Vec::new(), gaps_after_s: Vec::new(), spool: Spool::default(), is_sorted: true }
    }
}

impl Tracks {
    #[inline]
    pub fn put(&mut self, index: usize, moment: Moment, update: &Update) -> Result<()> {
        if self.tracks.len() <= index {
            self.tracks.resize_with(index + 1, Track::default);
        }
        let track = &mut self.tracks[index];
        let mut parts = update.parts;
        match track.latest {
            Some((latest, given)) if latest == moment => parts |= given,
            Some((latest, _)) => {
                self.is_sorted &= latest.time_s <= moment.time_s;
                track.close_moment();
            }
            None => {}
        }
        track.latest = Some((moment, parts));
        track.known.take(update, update.parts);
        let held = track.buffer.len();
        if held > 0 && held.is_multiple_of(32) && held >= self.block_records() {
            self.spool_block(index)
        } else {
            Ok(())
        }
    }

    fn spool_block(&mut self, index: usize) -> Result<()> {
        let capacity = self.block_records();
        let records = &mut self.tracks[index].buffer;
        let Some(&first) = records.first() else { return Ok(()) };
        let offset = self.spool.append(records.as_flattened())?;
        let block = Block { first_s: Record(first).time_s(), offset, records: records.len() };
        records.clear();
        records.shrink_to(capacity);
        self.tracks[index].blocks.push(block);
        Ok(())
    }

    /// Fewer as more objects appear.
    fn block_records(&self) -> usize {
        (BUFFERED_RECORDS / self.tracks.len()).clamp(32, 1024)
    }

    /// Ends the writing. The header is asked for once the samples' times have been measured.
    pub fn into_stream(mut self, header: impl FnOnce(&Timing) -> Result<Header>) -> Result<Spooled> {
        for index in 0..self.tracks.len() {
            self.tracks[index].close_moment();
            self.spool_block(index)?;
            let track = &mut self.tracks[index];
            let records: usize = track.blocks.iter().map(|block| block.records).sum();
            if let (Some(first), Some((last, _))) = (track.blocks.first(), track.latest) {
                track.longest_s = SILENT_INTERVALS * (last.time_s - first.first_s) / (records as f64 - 1.0);
            }
        }
        let mut timing = Timing::default();
        let mut seek_times = Vec::new();
        self.go_to(f64::NEG_INFINITY)?;
        while let Some(time_s) = self.advance(|_, _| ())? {
            if timing.extent.frames % SEEK_STRIDE == 0 && self.is_sorted {
                seek_times.push(time_s);
            }
            timing.add(time_s);
        }
        Spooled::new(header(&timing)?, self, timing.extent, seek_times)
    }

    /// Puts every track just before its first record at or after `time_s`.
    pub fn go_to(&mut self, time_s: f64) -> Result<()> {
        for track in &mut self.tracks {
            track.next_block = track.blocks.partition_point(|block| block.first_s < time_s).saturating_sub(1);
            track.known = track.first;
            track.known_s = f64::NEG_INFINITY;
            track.load(&mut self.spool)?;
            while let Some(record) = track.peek().filter(|record| record.time_s() < time_s) {
                track.reach(record);
                track.pass(&mut self.spool)?;
            }
        }
        Ok(())
    }

    /// The time of the next sample.
    #[inline]
    pub fn next_s(&self) -> Option<f64> {
        self.tracks.iter().filter_map(Track::peek).map(|next| next.time_s()).reduce(f64::min)
    }

    /// Passes the records of the next sample to `each`, with their indices, and returns its time.
    #[inline]
    pub fn advance(&mut self, mut each: impl FnMut(usize, &Track)) -> Result<Option<f64>> {
        let Some(time_s) = self.next_s() else { return Ok(None) };
        for (index, track) in self.tracks.iter_mut().enumerate() {
            if let Some(record) = track.peek().filter(|record| record.time_s() == time_s) {
                track.reach(record);
                each(index, track);
                track.pass(&mut self.spool)?;
            }
        }
        Ok(Some(time_s))
    }
}

impl Track {
    #[inline]
    fn reach(&mut self, record: Record) {
        self.known.take(&record.known(), Parts::MAX);
        self.known_s = record.time_s();
    }

    /// Where the object is between two poses of its own, unless it is silent or a marked gap parts them.
    pub fn between(&self, time_s: f64, gaps_after_s: &[f64]) -> Option<Transform> {
        let next =
            self.peek().filter(|next| self.known_s < time_s && next.time_s() - self.known_s <= self.longest_s)?;
        let gap_s = gaps_after_s.get(gaps_after_s.partition_point(|&after_s| after_s < self.known_s));
        let mut to = self.known;
        to.take(&next.known(), Parts::MAX);
        let fraction = (time_s - self.known_s) / (next.time_s() - self.known_s);
        gap_s
            .is_none_or(|&gap_s| gap_s >= next.time_s())
            .then(|| interpolate(&self.known.transform, &to.transform, fraction))
    }

    #[inline]
    fn close_moment(&mut self) {
        if let Some((moment, _)) = self.latest {
            self.buffer.push(Record::new(moment.time_s, &self.known).0);
            self.first.take(&self.known, !self.first.parts);
        }
    }

    #[inline]
    fn peek(&self) -> Option<Record> {
        self.buffer.get(self.next_record).copied().map(Record)
    }

    #[inline]
    fn pass(&mut self, spool: &mut Spool) -> Result<()> {
        self.next_record += 1;
        if self.next_record < self.buffer.len() { Ok(()) } else { self.load(spool) }
    }

    fn load(&mut self, spool: &mut Spool) -> Result<()> {
        self.next_record = 0;
        let Some(block) = self.blocks.get(self.next_block) else {
            self.buffer.clear();
            return Ok(());
        };
        self.next_block += 1;
        self.buffer.resize(block.records, [0; 13]);
        spool.read_at(block.offset, self.buffer.as_flattened_mut())
    }
}
