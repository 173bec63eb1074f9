//! Plays every stream of a session on one clock.

use super::Session;
use crate::lsl::Playback;
use crate::model::{Error, Header, Result, Source};
use crate::spec::one_of_several;

/// A session in real time, to be run into a [`Split`](super::Split) of an outlet for each header.
#[non_exhaustive]
pub struct Replay {
    /// Of the streams as they are sent: those with objects first.
    pub headers: Vec<Header>,
    /// The first of them, with the others' samples among its events.
    pub source: Box<dyn Source>,
}

impl<S: Source + 'static> Session<S> {
    /// Keeps the differences between all times on the recorder's clock. Names and faults apply to the
    /// stream with objects, or to the only stream.
    pub fn replay(mut self, playback: &Playback) -> Result<Replay> {
        self.refuse_astray()?;
        let with_objects = self.streams.iter().filter(|stream| stream.has_objects()).count();
        let is_changed = playback.name.is_some()
            || playback.stream_type.is_some()
            || playback.source_id.is_some()
            || !playback.faults.is_empty();
        let has_one = with_objects == 1 || self.streams.len() == 1 || playback.prefix.is_some();
        if is_changed && !has_one {
            let cause = "--name, --type, --source-id and --fault apply to the stream of objects";
            return Err(Error::new(format!("{cause}, and there are {with_objects}")).at(&self.files.name));
        }
        if !self.others.is_empty() && !self.files.are_streams_named {
            let input = &mut self.streams[0].input;
            input.warnings.push(format!(
                "{}: {}",
                self.files.name,
                one_of_several(input.header(), self.others.len() + 1)
            ));
        }
        self.streams.sort_by_key(|stream| !stream.has_objects());
        let inputs = self.streams.into_iter().map(|stream| stream.input).collect();
        let (headers, source) = playback.streams(inputs).map_err(|error| error.at(&self.files.name))?;
        Ok(Replay { headers, source })
    }
}

impl From<Box<dyn Source>> for Replay {
    fn from(source: Box<dyn Source>) -> Self {
        Self { headers: vec![source.header().clone()], source }
    }
}
