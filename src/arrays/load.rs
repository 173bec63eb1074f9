//! Reads a file into arrays, whole or in pieces.

use std::path::{Path, PathBuf};

use super::{Gatherer, Stream, memory};
use crate::clock::Timestamps;
use crate::coords::slack_s;
use crate::formats::markers::MarkerReader;
use crate::formats::open::Choice;
use crate::formats::{Input, ReadOptions};
use crate::model::{ChannelFormat, Error, Event, OwnedEvent, Result, Sink, Source, limits};
use crate::pipeline::{Observer, Trimmed};
use crate::session::write::DAMAGED;
use crate::session::{Session, Stretch};

/// The chosen stream of a file, and its other streams over the same time.
pub struct Loader {
    /// The chosen one first.
    lanes: Vec<Lane>,
    path: PathBuf,
    /// What the file has that no stream will hold.
    loss: Option<String>,
    assumed: Vec<String>,
    /// Where the first piece starts.
    origin_s: Option<f64>,
    is_over: bool,
}

/// A stream being read, by its stored timestamps.
struct Lane {
    source: Trimmed<Input>,
    is_whole: bool,
    is_original: bool,
    /// How many frames are likely in all.
    frames: u64,
    /// The sample that ended the last piece.
    held: Option<OwnedEvent>,
    /// Of a marker stream: the sample before the next piece.
    before: Option<Vec<u8>>,
}

impl Loader {
    /// `range` counts from the chosen stream's first sample.
    pub fn open(path: &Path, options: &ReadOptions, range: Stretch, observer: &mut dyn Observer) -> Result<Self> {
        let range = range.check()?;
        let mut session = Session::read(&[path], options, Choice::One, &drop)?;
        session.open_others()?;
        let main = &session.streams[session.main.unwrap_or_default()];
        if !session.files.are_streams_named && session.shift_needed(main).is_some() {
            session.refuse_astray()?;
        }
        let warnings = session.drop_astray();
        warnings.iter().for_each(|warning| observer.warn(warning));
        let origin_s = session.origin_s();
        let is_original = session.timestamps() == Timestamps::Original;
        let loss = session.loss_in_reading().or(warnings.first().map(|_| "the streams on another clock".into()));
        let assumed = session.files.report.assumed().map(String::from).collect();
        session.streams[..=session.main.unwrap_or_default()].rotate_right(1);
        let mut lanes = Vec::new();
        for mut input in session.streams.into_iter().map(|stream| stream.input) {
            input.take_warnings().iter().for_each(|warning| observer.warn(warning));
            input.rewind_as(Timestamps::Original)?;
            let span_s = range.end_s.unwrap_or(f64::INFINITY) - range.start_s.unwrap_or_default();
            let asked = if range.is_whole() { u64::MAX } else { (span_s * input.header().rate_hz).ceil() as u64 };
            let frames = input.extent().unwrap_or_default().frames.min(asked);
            let before = sample_before(&mut input, origin_s, range)?;
            let source = Input::cut(input, origin_s, range)?;
            lanes.push(Lane { source, is_whole: range.is_whole(), is_original, frames, held: None, before });
        }
        let path = std::path::absolute(path)?;
        Ok(Self { lanes, path, loss, assumed, origin_s: None, is_over: false })
    }

    /// The next `length_s`, or all that is left; `None` after the last piece. Pieces keep to a grid
    /// from the first sample, and a time without one is no piece.
    pub fn next(&mut self, length_s: Option<f64>, observer: &mut dyn Observer) -> Result<Option<Vec<Stream<'static>>>> {
        length_s
            .map(|length_s| limits::check_option(length_s, false))
            .transpose()
            .map_err(|error| error.at("seconds"))?;
        if std::mem::replace(&mut self.is_over, true) {
            return Ok(None);
        }
        let (main, others) = self.lanes.split_first_mut().expect("a session has a stream");
        let mut cell = None;
        let origin_s = &mut self.origin_s;
        let is_after = |time_s: f64| {
            let Some(length_s) = length_s.filter(|_| time_s.is_finite()) else { return false };
            let own = ((time_s - *origin_s.get_or_insert(time_s) + slack_s(time_s)) / length_s).floor();
            *cell.get_or_insert(own) != own
        };
        let mut pieces = vec![main.gather(length_s, is_after, observer)?];
        if !main.is_whole && pieces[0].0.stamps.is_empty() {
            return Err(
                Error::new("no sample lies between --start and --end").with_help("they count from the first sample")
            );
        }
        let end_s = match (self.origin_s, cell, length_s) {
            (Some(origin_s), Some(cell), Some(length_s)) if main.held.is_some() => origin_s + (cell + 1.0) * length_s,
            _ => f64::INFINITY,
        };
        for lane in others {
            pieces.push(lane.gather(length_s, |time_s| time_s >= end_s - slack_s(end_s), observer)?);
        }
        let loss = match length_s {
            _ if self.lanes.iter().any(|lane| !lane.source.is_complete()) => Some(DAMAGED.into()),
            Some(_) => Some("its other pieces".into()),
            None => self.loss.clone(),
        };
        pieces[0].0.stored.file = Some((self.path.clone(), loss));
        pieces[0].0.stored.assumed.clone_from(&self.assumed);
        self.is_over = self.lanes[0].held.is_none();
        Ok(Some(pieces.into_iter().map(|(gathered, times)| gathered.into_timed(times)).collect()))
    }
}

/// Of a trigger channel, whose first sample in a range is an edge only if the one before it differs.
fn sample_before(input: &mut Input, origin_s: f64, range: Stretch) -> Result<Option<Vec<u8>>> {
    let has_triggers = MarkerReader::new(input.header()).is_some_and(|reader| reader.has_triggers());
    let (true, Some(start_s)) = (has_triggers, range.start_s) else { return Ok(None) };
    let lead = Stretch { start_s: Some(start_s - 4.0 / input.header().rate_hz), end_s: Some(start_s) };
    let mut lead = Input::cut(input, origin_s, lead)?;
    let mut before = None;
    while let Some(event) = lead.next_event()? {
        before = event.any_sample().map(|sample| sample.values.bytes().into()).or(before);
    }
    Ok(before)
}

impl Lane {
    /// Reads on to the first sample that `is_after` the piece. Returns the times too, unless they are the timestamps.
    fn gather(
        &mut self,
        length_s: Option<f64>,
        mut is_after: impl FnMut(f64) -> bool,
        observer: &mut dyn Observer,
    ) -> Result<(Gatherer, Option<Vec<f64>>)> {
        let has_times = !self.is_original && !self.source.clock().is_identity();
        let is_all = self.is_whole && length_s.is_none();
        if is_all && let Some(gathered) = self.read_whole(observer) {
            let mut clock = self.source.clock().clone();
            let times =
                has_times.then(|| gathered.stamps.iter().map(|&stamp_s| clock.time_of_sample(stamp_s)).collect());
            return Ok((gathered, times));
        }
        let header = self.source.header();
        let frames =
            length_s.map_or(self.frames, |length_s| self.frames.min((length_s * header.rate_hz).ceil() as u64));
        let has_triggers = MarkerReader::new(header).is_some_and(|reader| reader.has_triggers());
        let mut gathered = Gatherer::new(header, frames);
        gathered.stored.is_original = self.is_original;
        gathered.stored.before = self.before.clone();
        let mut times = Vec::new();
        let mut segment = None;
        let held = self.held.take();
        let mut first = held.as_ref().map(OwnedEvent::get);
        while !observer.should_stop() {
            let (event, time_s, clock) = match first.take() {
                Some(event) => (event, self.source.time_s(), self.source.clock()),
                None => match self.source.next_timed()? {
                    Some(timed) => timed,
                    None => break,
                },
            };
            let Event::Sample(sample) = event else {
                if is_all || !matches!(event, Event::ClockOffset { .. }) {
                    gathered.write(event)?;
                }
                continue;
            };
            if is_after(time_s) {
                self.held = Some(event.into());
                break;
            }
            // Each piece gets the offsets that its samples need.
            let (number, offsets) = clock.segment();
            if !is_all && segment.replace(number) != Some(number) {
                offsets.iter().for_each(|offset| gathered.set_aside(offset.event()));
            }
            if has_times && clock.has_left_out_last() {
                gathered.set_aside(event);
                continue;
            } else if has_times {
                memory::append(&mut times, &[time_s])?;
            }
            if has_triggers {
                sample.values.bytes().clone_into(self.before.get_or_insert_default());
            }
            gathered.write(event)?;
        }
        self.source.take_warnings().iter().for_each(|warning| observer.warn(warning));
        if observer.should_stop() {
            return Err(Error::new("interrupted"));
        }
        Ok((gathered, has_times.then_some(times)))
    }

    /// `None` unless the source can decode all of it at once.
    fn read_whole(&mut self, observer: &mut dyn Observer) -> Option<Gatherer> {
        let header = self.source.header();
        if header.format != ChannelFormat::Float32 {
            return None;
        }
        let frames = self.frames as usize;
        let mut gathered = Gatherer::new(header, 0);
        // A damaged file may claim any size.
        gathered.stamps = memory::zeroed(frames).ok()?;
        gathered.floats = memory::zeroed(frames.saturating_mul(header.channel_count)).ok()?;
        let whole = self.source.read_whole(&mut gathered.stamps, &mut gathered.floats, &mut || observer.should_stop());
        (gathered.others, gathered.stored.origin) = whole?;
        gathered.stored.is_original = self.is_original;
        Some(gathered)
    }
}
