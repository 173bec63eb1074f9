//! All of a stream that is not in its arrays.

use std::io::Cursor;

use crate::formats::columns::channel_titles;
use crate::import::timing::Timing;
use crate::model::{Digest, Error, Header, Object, OwnedEvent, Result, Sink, Source};
use crate::spec::{DEFAULT_NAME, Receiver};
use crate::tape;

pub struct About {
    pub header: Header,
    /// Messages, gaps and clock offsets, each with the number of frames before it.
    pub(super) others: Vec<(usize, OwnedEvent)>,
    /// Where each sample of a stream of strings ends.
    pub(super) ends: Vec<usize>,
    /// Of the samples that the header's provenance describes. The arrays may have been edited since.
    pub(super) origin: Option<Digest>,
}

impl About {
    pub(super) fn new(header: Header) -> Self {
        Self { header, others: Vec::new(), ends: Vec::new(), origin: None }
    }

    /// Of a program's own poses. Without a rate, it is the one that `times` keep, as for a table.
    pub fn transforms(name: Option<&str>, objects: Vec<Object>, rate_hz: Option<f64>, times: &[f64]) -> Result<Self> {
        let measured_hz = || {
            let mut timing = Timing::default();
            times.iter().filter(|time_s| time_s.is_finite()).for_each(|&time_s| timing.add(time_s));
            timing.rate_hz()
        };
        Header::transforms(name.unwrap_or(DEFAULT_NAME), rate_hz.unwrap_or_else(measured_hz), objects).map(Self::new)
    }

    /// The column headers that a CSV would have, after `time`.
    pub fn labels(&self) -> Vec<String> {
        channel_titles(&self.header)
    }

    /// Whether its values are its transforms as they stand, as in every conforming stream.
    pub fn holds_transforms(&self) -> Result<bool> {
        Ok(!self.header.objects.is_empty() && Receiver::new(&self.header)?.is_identity(self.header.channel_count))
    }

    /// For another process of the same version: a .ptape without samples, and what that has no place for.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut writer = tape::Writer::new(&mut file, &self.header)?;
        self.others.iter().try_for_each(|(_, event)| writer.write(event.get()))?;
        writer.finish()?;
        drop(writer);
        let frames: Vec<_> = self.others.iter().map(|(frame, _)| *frame).collect();
        bincode::encode_to_vec((file, frames, &self.ends, self.origin), bincode::config::standard()).map_err(Error::new)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let ((file, frames, ends, origin), _): ((Vec<u8>, Vec<usize>, _, _), _) =
            bincode::decode_from_slice(bytes, bincode::config::standard()).map_err(Error::new)?;
        let (mut reader, mut others) = (tape::Reader::new(Cursor::new(file), "the pickle")?, Vec::new());
        for frame in frames {
            others.extend(reader.next_event()?.map(|event| (frame, event.into())));
        }
        Ok(Self { header: reader.header().clone(), others, ends, origin })
    }
}
