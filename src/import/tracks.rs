//! Poses spooled object by object, and merged again by time.
//!
//! Keeping objects apart lets them come in any order, as in a table sorted by name or in one file
//! per object, while memory stays flat.

use super::pose::{POSITION, Parts, Update};
use super::timing::Timing;
use crate::coords::interpolate;
use crate::io::spool::Spool;
use crate::model::{Result, Transform};

/// What all the objects' buffers may hold together, in records.
const BUFFERED_RECORDS: usize = 16 << 10;
/// One sample in so many can be sought.
const SEEK_STRIDE: u64 = 1024;

/// So many of an object's latest records stay in memory, where a pose that comes late can go among them.
const RECENT_RECORDS: usize = 16;
/// Spread over an object's blocks, so many show how it moves.
const SAMPLED_BLOCKS: usize = 8;

/// An object without a pose for so many of its intervals is silent, and not on its way.
const SILENT_INTERVALS: f64 = 4.0;

/// A time, then all that is known of the object by then, so that reading can start anywhere.
#[derive(Clone, Copy)]
struct Record([u32; 13]);

impl Record {
    fn new(time_s: f64, known: &Update, lost: Parts) -> Self {
        let mut words = [0; 13];
        words[..2].copy_from_slice(&bytemuck::cast::<f64, [u32; 2]>(time_s));
        words[2] = u32::from(known.parts) | u32::from(lost) << 8;
        words[3..].copy_from_slice(&known.transform.channels().map(f32::to_bits));
        Self(words)
    }

    fn time_s(&self) -> f64 {
        bytemuck::cast([self.0[0], self.0[1]])
    }

    fn lost(&self) -> Parts {
        (self.0[2] >> 8) as Parts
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

/// Where an object is missing for having no pose over a long time.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Holes {
    /// It is idle instead.
    #[default]
    Nowhere,
    BetweenPoses,
    /// Long before its first pose and after its last one too.
    Anywhere,
}

/// One object's poses.
#[derive(Default)]
pub struct Track {
    /// The earliest value of each part, where the object waits until then.
    pub first: Update,
    /// The latest moment, and the parts that it has given or lost.
    pub latest: Option<(Moment, Parts)>,
    pub known: Update,
    /// The parts of `known` that are only held, since the source says that they were lost.
    pub lost: Parts,
    pub holes: Holes,
    /// A longer time without a pose is a hole.
    hole_s: f64,
    /// In how many samples it is missing.
    pub missing_frames: u64,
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
    /// False if no object is ever missing.
    pub may_miss: bool,
}

impl Default for Tracks {
    fn default() -> Self {
        Self { tracks: Vec::new(), gaps_after_s: Vec::new(), spool: Spool::default(), is_sorted: true, may_miss: false }
    }
}

impl Tracks {
    #[inline]
    pub fn put(&mut self, index: usize, moment: Moment, update: &Update, lost: Parts) -> Result<()> {
        if self.tracks.len() <= index {
            self.tracks.resize_with(index + 1, Track::default);
        }
        self.may_miss |= lost != 0;
        let track = &mut self.tracks[index];
        let mut given = 0;
        match track.latest {
            Some((latest, parts)) if latest == moment => given = parts,
            Some((latest, _)) => {
                self.is_sorted &= latest.time_s <= moment.time_s;
                track.close_moment();
                // An object that is found again may well give only its position.
                if update.parts & POSITION != 0 {
                    track.lost = 0;
                }
            }
            None => {}
        }
        let measured = given & !track.lost;
        track.lost = (track.lost | lost & !measured) & !(update.parts & !lost);
        track.latest = Some((moment, given | if update.parts == 0 { lost } else { update.parts }));
        track.known.take(update, update.parts);
        let held = track.buffer.len();
        if held > 0 && held.is_multiple_of(RECENT_RECORDS) && held >= self.block_records() + RECENT_RECORDS {
            self.spool_block(index, held - RECENT_RECORDS)
        } else {
            Ok(())
        }
    }

    /// Puts a pose before the object's latest one. Returns false if it comes too late for that.
    pub fn insert(&mut self, index: usize, time_s: f64, update: &Update, lost: Parts) -> Result<bool> {
        self.may_miss |= lost != 0;
        let track = &mut self.tracks[index];
        let later = track.buffer.iter().rev().take(RECENT_RECORDS).take_while(|own| Record(**own).time_s() > time_s);
        let later = later.count();
        if later == RECENT_RECORDS {
            return Ok(false);
        }
        let at = track.buffer.len() - later;
        let before = at.checked_sub(1).map(|before| Record(track.buffer[before]));
        let mut known = before.map_or(Update::NOTHING, |before| before.known());
        known.take(update, Parts::MAX);
        let lost = lost | before.map_or(0, |before| before.lost() & !update.parts);
        let record = Record::new(time_s, &known, lost).0;
        if before.is_some_and(|before| before.time_s() == time_s) {
            track.buffer[at - 1] = record;
        } else {
            track.buffer.insert(at, record);
        }
        track.first.take(update, if at == 0 { Parts::MAX } else { !track.first.parts });
        track.known.take(update, !track.known.parts);
        let held = track.buffer.len();
        if held >= self.block_records() + RECENT_RECORDS {
            self.spool_block(index, held - RECENT_RECORDS)?;
        }
        Ok(true)
    }

    /// Spools the first `count` records of an object's buffer.
    fn spool_block(&mut self, index: usize, count: usize) -> Result<()> {
        let capacity = self.block_records() + RECENT_RECORDS;
        let records = &mut self.tracks[index].buffer;
        let Some(&first) = records.first() else { return Ok(()) };
        let offset = self.spool.append(records[..count].as_flattened())?;
        let block = Block { first_s: Record(first).time_s(), offset, records: count };
        records.drain(..count);
        records.shrink_to(capacity);
        self.tracks[index].blocks.push(block);
        Ok(())
    }

    /// Fewer as more objects appear.
    fn block_records(&self) -> usize {
        (BUFFERED_RECORDS / self.tracks.len()).clamp(32, 1024)
    }

    /// Ends the writing, and measures the samples' times. Also returns the times that can be sought.
    pub fn close(&mut self) -> Result<(Timing, Vec<f64>)> {
        for index in 0..self.tracks.len() {
            self.tracks[index].close_moment();
            self.spool_block(index, self.tracks[index].buffer.len())?;
            let track = &mut self.tracks[index];
            let records: usize = track.blocks.iter().map(|block| block.records).sum();
            if let (Some(first), Some((last, _))) = (track.blocks.first(), track.latest) {
                track.longest_s = SILENT_INTERVALS * (last.time_s - first.first_s) / (records as f64 - 1.0);
            }
            if track.holes != Holes::Nowhere {
                let rate_hz = track.own_rate_hz(&mut self.spool)?;
                track.hole_s = if rate_hz > 0.0 { SILENT_INTERVALS / rate_hz } else { track.longest_s };
                // Rounding must not make a hole of exactly four intervals.
                track.hole_s *= 1.0 + 1e-4;
                self.may_miss = true;
            }
            self.may_miss |= track.first.parts == 0;
        }
        let mut timing = Timing::default();
        let mut seek_times = Vec::new();
        self.go_to(f64::NEG_INFINITY)?;
        while let Some(time_s) = self.advance(|_, _| ())? {
            if timing.extent.frames % SEEK_STRIDE == 0 && self.is_sorted {
                seek_times.push(time_s);
            }
            timing.add(time_s);
            if self.may_miss {
                self.tracks.iter_mut().for_each(|track| track.missing_frames += u64::from(track.is_missing(time_s)));
            }
        }
        Ok((timing, seek_times))
    }

    /// The times and the measured positions of some stretches of an object's poses.
    pub fn sample(&mut self, index: usize) -> Result<Vec<(f64, [f32; 3])>> {
        let track = &mut self.tracks[index];
        let mut positions = Vec::new();
        for block in (0..track.blocks.len()).step_by(track.blocks.len().div_ceil(SAMPLED_BLOCKS).max(1)) {
            track.next_block = block;
            track.load(&mut self.spool)?;
            let records = track.buffer.iter().copied().map(Record);
            let measured = records.filter(|record| record.known().parts & !record.lost() & POSITION != 0);
            positions.extend(measured.map(|record| (record.time_s(), record.known().transform.position)));
        }
        Ok(positions)
    }

    /// Puts every track just before its first record at or after `time_s`.
    pub fn go_to(&mut self, time_s: f64) -> Result<()> {
        for track in &mut self.tracks {
            track.next_block = track.blocks.partition_point(|block| block.first_s < time_s).saturating_sub(1);
            track.known = track.first;
            // An object whose first word is that it is lost has not been waiting anywhere.
            track.load(&mut self.spool)?;
            track.lost = track.peek().map_or(0, |first| first.lost());
            track.known_s = f64::NEG_INFINITY;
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
        self.lost = record.lost();
    }

    /// While reading: whether the object was not measured at the time of the latest sample.
    #[inline]
    pub fn is_missing(&self, time_s: f64) -> bool {
        // A part that it never has is not lost.
        if self.lost & self.first.parts != 0 || self.first.parts == 0 {
            return true;
        } else if self.holes == Holes::Nowhere || time_s == self.known_s {
            return false;
        }
        let is_anywhere = self.holes == Holes::Anywhere;
        match self.peek() {
            Some(next) if self.known_s.is_finite() => next.time_s() - self.known_s > self.hole_s,
            Some(first) => is_anywhere && first.time_s() - time_s > self.hole_s,
            None => is_anywhere && time_s - self.known_s > self.hole_s,
        }
    }

    /// The nominal rate of its own poses, or 0.
    fn own_rate_hz(&mut self, spool: &mut Spool) -> Result<f64> {
        let mut timing = Timing::default();
        self.load(spool)?;
        while let Some(record) = self.peek() {
            timing.add(record.time_s());
            self.pass(spool)?;
        }
        Ok(timing.rate_hz())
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
            self.buffer.push(Record::new(moment.time_s, &self.known, self.lost).0);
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
