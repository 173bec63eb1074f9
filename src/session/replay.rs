//! Plays every stream of a session on one clock.

use super::Session;
use super::envelope::{Joined, is_of_first};
use crate::lsl::Playback;
use crate::lsl::preview::Preview;
use crate::model::{Error, Header, Result, Source, limits};
use crate::spec::DEFAULT_RATE_HZ;

/// A session in real time, to be run into a [`Split`](super::Split) of an outlet for each header.
#[non_exhaustive]
pub struct Replay {
    /// Of the streams as they are sent: those with objects first.
    pub headers: Vec<Header>,
    /// All their samples, in envelopes that only a `Split` opens.
    pub source: Box<dyn Source>,
}

impl Session {
    /// Keeps the differences between all timestamps, once their clock offsets have put them on the
    /// recorder's clock. Names and faults apply to the streams with objects.
    pub fn replay(mut self, playback: &Playback) -> Result<Replay> {
        self.streams.sort_by_key(|stream| stream.input.header().objects.is_empty());
        let with_objects = self.streams.iter().filter(|stream| !stream.input.header().objects.is_empty()).count();
        let is_renamed = playback.name.is_some() || playback.stream_type.is_some() || playback.source_id.is_some();
        if (is_renamed && with_objects != 1) || (!playback.faults.is_empty() && with_objects == 0) {
            return Err(Error::new(format!(
                "--name, --type, --source-id and --fault apply to the stream of objects, and there are {with_objects}"
            )));
        }
        let plain = Playback { start_s: playback.start_s, end_s: playback.end_s, ..Playback::default() };
        let (mut sources, mut headers) = (Vec::<Box<dyn Source>>::new(), Vec::new());
        for mut stream in self.streams {
            stream.input.seek(f64::NEG_INFINITY)?;
            stream.input = stream.input.synchronized()?;
            let own = if stream.input.header().objects.is_empty() { &plain } else { playback };
            let preview = Preview::of(&mut stream.input)?;
            let content = format!("{} {} {}", own.content(&preview), playback.speed, stream.number);
            let source = own.faulty(own.named(stream.input, &content)?)?;
            let mut header = source.header().clone();
            header.rate_hz *= playback.speed;
            if header.rate_hz > 0.0 && playback.speed > 1.0 && !header.objects.is_empty() {
                limits::check_rate(header.rate_hz).map_err(|error| error.at(format!("--speed {}", playback.speed)))?;
            }
            headers.push(header);
            sources.push(Box::new(source));
        }
        let slowest_hz =
            sources.iter().map(|source| source.header().rate_hz).filter(|&rate_hz| rate_hz > 0.0).reduce(f64::min);
        let interval_s = lap_interval_s(&sources).unwrap_or(1.0 / DEFAULT_RATE_HZ);
        // With no regular stream to go silent, a long rest is only a rest between markers.
        let max_gap_s = if slowest_hz.is_some() { playback.max_gap_s } else { f64::INFINITY };
        let laps = Playback { max_gap_s, ..playback.clone() }.laps(Joined::new(sources), interval_s, is_of_first)?;
        if let Some(remote) = playback.remote.as_ref().filter(|_| headers[0].rate_hz > 0.0) {
            remote.set_interval(playback.speed / headers[0].rate_hz);
        }
        Ok(Replay { headers, source: playback.timed(laps) })
    }
}

/// The shortest step from a lap's last sample to the next one's first in which no regular stream
/// comes sooner than its period.
fn lap_interval_s(sources: &[Box<dyn Source>]) -> Option<f64> {
    let extents = || sources.iter().filter_map(|source| Some((source.extent()?, source.header().rate_hz)));
    let extents = || extents().filter(|(extent, _)| extent.frames > 0);
    let first_s = extents().map(|(extent, _)| extent.first_s).reduce(f64::min)?;
    let last_s = extents().map(|(extent, _)| extent.last_s).reduce(f64::max)?;
    let regular = extents().filter(|(_, rate_hz)| *rate_hz > 0.0);
    let shortest_s = regular.clone().map(|(_, rate_hz)| 1.0 / rate_hz).reduce(f64::min)?;
    let needs = regular.map(|(extent, rate_hz)| 1.0 / rate_hz - (last_s - extent.last_s) - (extent.first_s - first_s));
    Some(needs.fold(shortest_s, f64::max))
}
