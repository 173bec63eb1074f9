//! Reads a file into arrays, whole or in pieces.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use super::{About, Buffer, Gatherer, Stream, memory};
use crate::coords::slack_s;
use crate::formats::xdf::{ClockFit, Timestamps};
use crate::formats::{self, Peeked, ReadOptions};
use crate::model::{ChannelFormat, Error, Event, OwnedEvent, Result, Sink, Source, file, limits};
use crate::pipeline::{Observer, Trimmed, check_range};
use crate::session::{self, Session, Stretch};
use crate::spec::{Listed, choose_stream};
use crate::tape;

type Boxed = Box<dyn Source + Send>;
type Tape = tape::Reader<BufReader<File>>;

/// The chosen stream of a file, and its other streams over the same time.
pub struct Loader {
    main: Lane,
    others: Vec<Lane>,
    /// The chosen stream once more, if it can be decoded as it is and on several threads.
    tape: Option<Tape>,
    /// What the other streams are read from and to.
    range_s: std::ops::Range<f64>,
    /// How many frames are likely in all.
    frames: u64,
    /// Where the first piece starts.
    origin_s: Option<f64>,
    is_over: bool,
}

/// A stream being read.
struct Lane {
    source: Boxed,
    /// The sample that ended the last piece.
    held: Option<OwnedEvent>,
    /// The fits of its own clock and of the chosen stream's, if they differ.
    clocks: Option<[ClockFit; 2]>,
    /// The chosen stream's clock offsets, if they take the place of those that it has.
    offsets: Option<Vec<(f64, f64)>>,
}

impl Loader {
    /// `stretch` counts from the chosen stream's first sample.
    pub fn open(path: &Path, options: &ReadOptions, stretch: Stretch, observer: &mut dyn Observer) -> Result<Self> {
        let Stretch { start_s, end_s } = stretch;
        start_s.map(|start_s| limits::check_option(start_s, true)).transpose().map_err(|error| error.at("--start"))?;
        end_s.map(|end_s| limits::check_option(end_s, false)).transpose().map_err(|error| error.at("--end"))?;
        check_range(start_s, end_s)?;
        let (mut main, mut others, number) = open_lanes(path, options, observer)?;
        let extent = main.source.extent().unwrap_or_default();
        let is_as_stored = stretch == Stretch::default() && options.changes_nothing();
        let tape = number.filter(|_| is_as_stored).and_then(|number| open_tape(path, number, &main));

        let at = |elapsed_s: f64| extent.first_s + elapsed_s - slack_s(extent.first_s + elapsed_s);
        let range_s = start_s.map_or(f64::NEG_INFINITY, at)..end_s.map_or(f64::INFINITY, at);
        for lane in others.iter_mut().filter(|lane| lane.clocks.is_none() && lane.source.is_ordered()) {
            lane.source.seek(range_s.start)?;
        }
        let asked = (end_s.unwrap_or(f64::INFINITY) - start_s.unwrap_or_default()) * main.source.header().rate_hz;
        let frames = if stretch == Stretch::default() { extent.frames } else { extent.frames.min(asked.ceil() as u64) };
        if stretch != Stretch::default() {
            // The scores that hold in a match may have been given at any time before.
            let is_match = main.source.header().scene.as_ref().is_some_and(|scene| !scene.mounts.is_empty());
            let trimmed = Trimmed::new(main.source, start_s, end_s)?;
            main.source = Box::new(if is_match { trimmed } else { trimmed.samples_only()? });
        }
        Ok(Self { main, others, tape, range_s, frames, origin_s: None, is_over: false })
    }

    /// The next `length_s`, or all that is left; `None` after the last piece. Pieces keep to a grid
    /// from the first sample, and a stretch without one is no piece.
    pub fn next(&mut self, length_s: Option<f64>, observer: &mut dyn Observer) -> Result<Option<Vec<Stream<'static>>>> {
        length_s
            .map(|length_s| limits::check_option(length_s, false))
            .transpose()
            .map_err(|error| error.at("seconds"))?;
        if std::mem::replace(&mut self.is_over, true) {
            return Ok(None);
        }
        let whole = self.tape.take().filter(|_| length_s.is_none()).and_then(|tape| decode(tape, observer).ok());
        let (main, end_s) = match whole {
            Some(stream) => (stream, f64::INFINITY),
            None => self.read_main(length_s, observer)?,
        };
        let is_last = self.main.held.is_none();
        let (start_s, end_s) = (self.range_s.start, if is_last { self.range_s.end } else { end_s });
        let mut streams = vec![main];
        for lane in &mut self.others {
            let place = |time_s| {
                if time_s >= end_s {
                    Place::After
                } else if time_s < start_s {
                    Place::Before
                } else {
                    Place::Inside
                }
            };
            streams.push(lane.gather(0, place, observer)?);
        }
        self.is_over = is_last;
        Ok(Some(streams))
    }

    /// Returns the piece, and the time before which it ends.
    fn read_main(&mut self, length_s: Option<f64>, observer: &mut dyn Observer) -> Result<(Stream<'static>, f64)> {
        let Some(length_s) = length_s else {
            return Ok((self.main.gather(self.frames, |_| Place::Inside, observer)?, f64::INFINITY));
        };
        let (origin_s, mut cell) = (&mut self.origin_s, None);
        let place = |time_s: f64| {
            if !time_s.is_finite() {
                return Place::Inside;
            }
            let own = ((time_s - *origin_s.get_or_insert(time_s) + slack_s(time_s)) / length_s).floor();
            if *cell.get_or_insert(own) == own { Place::Inside } else { Place::After }
        };
        let frames = self.frames.min((length_s * self.main.source.header().rate_hz).ceil() as u64);
        let stream = self.main.gather(frames, place, observer)?;
        let end_s =
            self.origin_s.zip(cell).map_or(f64::INFINITY, |(origin_s, cell)| origin_s + (cell + 1.0) * length_s);
        Ok((stream, end_s - slack_s(end_s)))
    }
}

/// Where a sample lies against a piece.
#[derive(PartialEq)]
enum Place {
    Before,
    Inside,
    After,
}

impl Lane {
    fn new(source: Boxed) -> Self {
        Self { source, held: None, clocks: None, offsets: None }
    }

    /// Reads on to the first sample that is after the piece.
    fn gather(
        &mut self,
        frames: u64,
        mut place: impl FnMut(f64) -> Place,
        observer: &mut dyn Observer,
    ) -> Result<Stream<'static>> {
        let mut stream = Gatherer::new(self.source.header(), frames);
        for &(time_s, offset_s) in self.offsets.iter().flatten() {
            stream.write(Event::ClockOffset { time_s, offset_s })?;
        }
        let (held, mut is_inside) = (self.held.take(), true);
        let mut first = held.as_ref().map(OwnedEvent::get);
        while !observer.should_stop() {
            let event = if first.is_some() { first.take() } else { self.source.next_event()? };
            let Some(stored) = event else { break };
            let mut event = stored;
            if let Event::Sample(sample) = &mut event {
                if let Some([own, main]) = &self.clocks {
                    sample.time_s = main.stored(own.synchronize(sample.time_s, 0));
                }
                let place = place(sample.time_s);
                if place == Place::After {
                    self.held = Some(stored.into());
                    break;
                }
                is_inside = place == Place::Inside;
            }
            if is_inside && !(self.offsets.is_some() && matches!(event, Event::ClockOffset { .. })) {
                stream.write(event)?;
            }
        }
        self.source.take_warnings().iter().for_each(|warning| observer.warn(warning));
        if observer.should_stop() { Err(Error::new("interrupted")) } else { Ok(stream.into_stream(None)) }
    }
}

/// The chosen stream, the others, and the chosen one's number if it keeps the timestamps that its file has.
fn open_lanes(
    path: &Path,
    options: &ReadOptions,
    observer: &mut dyn Observer,
) -> Result<(Lane, Vec<Lane>, Option<u32>)> {
    let holds_several =
        |file: Peeked| file.format.and_then(|format| format.writer.as_ref()?.several.as_ref()).is_some();
    // A pipe can be read only once.
    if !(path.is_file() && holds_several(Peeked::new(path)?)) {
        return Ok((Lane::new(Box::new(formats::open(path, options)?)), Vec::new(), None));
    }
    let clock_only = ReadOptions { timestamps: options.timestamps, ..ReadOptions::default() };
    let mut others = Session::open(path, &clock_only, &[])?.streams;
    let listed: Vec<_> = others.iter().map(|stream| Listed::of(stream.number, &stream.input)).collect();
    let number = choose_stream(&listed, &[], options.stream.as_deref()).map_err(|error| error.at(path.display()))?;
    for stream in &mut others {
        stream.input.take_warnings().iter().for_each(|warning| observer.warn(warning));
    }
    for flag in options.unused_by_recording(&["--stream", "--timestamps"]) {
        observer.warn(&format!("{flag} does not apply to {}", path.display()));
    }
    let mut main = others.remove(others.iter().position(|stream| stream.number == number).unwrap_or_default());

    // Reading a stream's clock takes a pass over it, so the chosen stream's is read only if needed.
    if options.timestamps != Some(Timestamps::Original) {
        others = others.into_iter().map(session::Stream::with_clock).collect::<Result<_>>()?;
    }
    let (has_clocks, stored) = (others.iter().any(|stream| !stream.clock.fit.is_empty()), main.input.extent());
    if has_clocks {
        main = main.with_clock()?;
    }
    let offsets = has_clocks.then_some(main.clock.offsets);
    let on_main_clock = |stream: session::Stream| Lane {
        clocks: has_clocks.then(|| [stream.clock.fit, main.clock.fit.clone()]),
        offsets: offsets.clone(),
        ..Lane::new(Box::new(stream.input))
    };
    let others = others.into_iter().map(on_main_clock).collect();
    let number = (main.input.extent() == stored).then_some(number);
    let source = options.adapt(Box::new(main.input)).map_err(|error| error.at(path.display()))?;
    Ok((Lane { offsets, ..Lane::new(source) }, others, number))
}

/// `None` unless it is a whole .ptape of floats.
fn open_tape(path: &Path, number: u32, main: &Lane) -> Option<Tape> {
    let tape = Tape::choose(BufReader::new(file::open(path).ok()?), "", Some(&number.to_string())).ok()?;
    let is_same = tape.header().xml == main.source.header().xml && tape.extent() == main.source.extent();
    (is_same && tape.is_complete() && tape.header().format == ChannelFormat::Float32).then_some(tape)
}

fn decode(tape: Tape, observer: &mut dyn Observer) -> Result<Stream<'static>> {
    let (header, origin) = (tape.header().clone(), tape.stored_digests().map(|digests| digests.samples));
    let frames = tape.extent().unwrap_or_default().frames as usize;
    let (mut times, mut values) =
        (memory::zeroed(frames)?, memory::zeroed(frames.saturating_mul(header.channel_count))?);
    let others = tape.read_whole(&mut times, &mut values, &mut || observer.should_stop())?;
    let about = About { others, origin, ..About::new(header) };
    Ok(Stream { about: about.into(), times: times.into(), values: Buffer::Floats(values.into()) })
}
