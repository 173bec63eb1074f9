//! Keeps a stream that is not on the recorder's clock apart from the others.

use super::{Session, Stream};
use crate::clock::Timestamps;
use crate::model::{Error, Result, Source};

/// Streams that come no nearer in time than this were not recorded together.
const APART_S: f64 = 60.0;

impl<S: Source> Session<S> {
    /// What a stream's timestamps lack, if it is demonstrably not on the others' clock.
    pub(crate) fn shift_needed(&self, stream: &Stream<S>) -> Option<f64> {
        let astray = stream.input.astray?;
        let own = stream.input.times();
        let others = self.streams.iter().filter(|other| other.number != stream.number);
        let mut others = others.map(|other| other.input.times()).filter(|times| times.frames > 0).peekable();
        others.peek()?;
        let is_apart = astray.is_proven
            || others.all(|other| other.first_s > own.last_s + APART_S || other.last_s < own.first_s - APART_S);
        is_apart.then_some(astray.shift_s)
    }

    /// For whatever would combine the chosen streams. Stored timestamps that were asked for claim no clock.
    pub(crate) fn refuse_astray(&self) -> Result<()> {
        let needed: Vec<_> = self.streams.iter().filter_map(|own| Some((own, self.shift_needed(own)?))).collect();
        let Some((stream, shift_s)) = needed.first().filter(|_| self.timestamps() != Timestamps::Original) else {
            return Ok(());
        };
        let name = &stream.input.header().name;
        let error =
            Error::new(format!("the stream {name:?} is not on the others' clock: its times lack about {shift_s} s"))
                .at(&self.files.name)
                .with_help("--shift adds that estimate, or a figure that you know; --stream reads one stream alone");
        Err(needed.iter().fold(error, |error, (stream, shift_s)| {
            let name = &stream.input.header().name;
            let is_plain =
                !name.contains(',') && self.streams.iter().filter(|own| own.input.header().name == *name).count() == 1;
            error.with_remedy(
                "shift",
                format!("{}={shift_s}", if is_plain { name.clone() } else { stream.number.to_string() }),
            )
        }))
    }

    /// For a job that only shows the other streams beside the main one: leaves out those that are not on
    /// its clock. Returns the warnings.
    pub(crate) fn drop_astray(&mut self) -> Vec<String> {
        let Some(main) = self.main.filter(|_| self.timestamps() != Timestamps::Original) else { return Vec::new() };
        let main_number = self.streams[main].number;
        let main_shift_s = self.shift_needed(&self.streams[main]);
        let mut warnings = Vec::new();
        let mut are_kept = Vec::new();
        for stream in &self.streams {
            let needed = self.shift_needed(stream).map(|shift_s| (stream, shift_s));
            let cause = needed.or(main_shift_s.map(|shift_s| (&self.streams[main], shift_s)));
            let cause = cause.filter(|_| stream.number != main_number);
            warnings.extend(cause.map(|(astray, shift_s)| {
                let [own, astray] = [stream, astray].map(|stream| &stream.input.header().name);
                format!("leaving out {own:?}, since {astray:?} is not on the recorder's clock; --shift {astray}={shift_s} puts it there")
            }));
            are_kept.push(cause.is_none());
        }
        let mut are_kept = are_kept.into_iter();
        self.streams.retain(|_| are_kept.next() == Some(true));
        self.main = self.streams.iter().position(|stream| stream.number == main_number);
        warnings
    }
}
