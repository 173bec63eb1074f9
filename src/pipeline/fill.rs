//! A stream whose missing poses are made up, because the user asked for that.

use std::ops::Range;
use std::str::FromStr;

use crate::coords::{interpolate, slack_s};
use crate::model::missing::has_nan;
use crate::model::{Error, Event, Header, Result, Source, Transform, delegate};
use crate::spec::Receiver;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fill {
    Hold,
    /// Holes of up to this many seconds.
    Linear(f64),
}

impl FromStr for Fill {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text, text.strip_prefix("linear:").map(str::parse)) {
            ("hold", _) => Ok(Self::Hold),
            ("linear", _) => Ok(Self::Linear(f64::INFINITY)),
            (_, Some(Ok(longest_s))) if longest_s > 0.0 => Ok(Self::Linear(longest_s)),
            _ => Err(Error::new("expected hold, linear or linear:SECONDS, such as linear:0.5")),
        }
    }
}

/// An object's missing frames, between two poses that were measured.
#[derive(Clone)]
struct Hole {
    frames: Range<u64>,
    ends: [(f64, Transform); 2],
}

pub struct Filled<S> {
    source: S,
    header: Header,
    receiver: Receiver,
    /// Each object's that are to be interpolated; `None` to hold.
    holes: Option<Vec<Vec<Hole>>>,
    frame: u64,
    last: Vec<Option<Transform>>,
    channels: Vec<f32>,
    missing: Vec<bool>,
}

impl<S: Source> Filled<S> {
    pub fn new(mut source: S, fill: Fill) -> Result<Self> {
        let (mut receiver, header) = describe(source.header())?;
        let holes = match fill {
            Fill::Hold => None,
            Fill::Linear(_) if source.extent().is_none() => {
                return Err(Error::new(
                    "--fill linear needs the pose after a hole, which a live stream has yet to send",
                ));
            }
            Fill::Linear(longest_s) => Some(holes(&mut source, &mut receiver, longest_s)?),
        };
        Ok(Self { source, header, receiver, holes, frame: 0, last: vec![], channels: vec![], missing: vec![] })
    }
}

fn describe(source: &Header) -> Result<(Receiver, Header)> {
    let receiver = Receiver::new(source).map_err(|error| error.at("--fill"))?;
    let is_plain = receiver.is_identity(source.channel_count) && source.format == crate::ChannelFormat::Float32;
    Ok((receiver, if is_plain { source.clone() } else { source.derived(source.rate_hz, source.objects.clone())? }))
}

/// Reads a source through, and rewinds it. No hole reaches across a gap.
fn holes(source: &mut impl Source, receiver: &mut Receiver, longest_s: f64) -> Result<Vec<Vec<Hole>>> {
    let mut holes = vec![Vec::new(); source.header().objects.len()];
    let mut last = vec![None; holes.len()];
    let mut frame = 0;
    while let Some(event) = source.next_event()? {
        if event == Event::Gap {
            last.fill(None);
        }
        let Event::Sample(sample) = event else { continue };
        for (object, pose) in receiver.exact(sample.values).iter().enumerate() {
            let to = (sample.time_s, *pose);
            if !sample.is_missing(object)
                && !has_nan(&pose.channels())
                && let Some((first, from)) = last[object].replace((frame + 1, to))
                && first < frame
            {
                // A hole of n frames lasts n intervals, and its ends are n + 1 apart.
                let count = (frame - first) as f64;
                if from.0 < to.0 && (to.0 - from.0) * count / (count + 1.0) <= longest_s + slack_s(to.0) {
                    holes[object].push(Hole { frames: first..frame, ends: [from, to] });
                }
            }
        }
        frame += 1;
    }
    source.seek(f64::NEG_INFINITY).map(|()| holes)
}

impl<S: Source> Source for Filled<S> {
    delegate!(self => self.source; extent, take_warnings, is_complete, is_ordered, drain);

    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        let event = self.source.next_event()?;
        let Some(Event::Sample(sample)) = event else { return Ok(event) };
        self.channels.clear();
        self.missing.clear();
        self.last.resize(self.header.objects.len(), None);
        for (object, pose) in self.receiver.exact(sample.values).iter().enumerate() {
            let filled = match &self.holes {
                None if has_nan(&pose.channels()) => self.last[object],
                None => Some(*self.last[object].insert(*pose)),
                Some(holes) => {
                    let next = holes[object].get(holes[object].partition_point(|hole| hole.frames.end <= self.frame));
                    next.filter(|hole| hole.frames.contains(&self.frame)).map(|Hole { ends: [from, to], .. }| {
                        interpolate(&from.1, &to.1, (sample.time_s - from.0) / (to.0 - from.0))
                    })
                }
            };
            self.channels.extend(filled.unwrap_or(*pose).channels());
            self.missing.push(filled.is_none() && sample.is_missing(object));
        }
        self.frame += 1;
        Ok(Some(Event::poses(sample.time_s, &self.channels, &self.missing)))
    }

    /// Always goes to the start, since a pose may have been held for any time.
    fn seek(&mut self, _: f64) -> Result<()> {
        self.frame = 0;
        self.last.clear();
        self.source.seek(f64::NEG_INFINITY)
    }

    fn next_stream(&mut self) -> Result<bool> {
        let has_next = self.source.next_stream()?;
        if has_next {
            (self.receiver, self.header) = describe(self.source.header())?;
            self.last.clear();
        }
        Ok(has_next)
    }
}
