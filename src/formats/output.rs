//! One stream's way into a file, which tells what the format has no place for.

use std::path::Path;

use super::format::Holds;
use super::{OutputFormat, SessionFile, WriteOptions};
use crate::model::{ChannelFormat, Digests, Event, Header, Result, Sample, Sink};
use crate::spec::Receiver;

/// A file being written. [`Sink::finish`] gives it its name; aborting or dropping it leaves nothing.
pub struct Output {
    /// `None` once finished, since Windows renames no file that is open.
    sink: Option<Box<dyn Sink>>,
    /// `None` for one stream of a file that another finishes.
    file: Option<SessionFile>,
    /// What messages call it.
    name: String,
    format: OutputFormat,
    /// What is still looked for: a scale other than 1, and strings that are not UTF-8.
    scales: Option<Receiver>,
    checks_strings: bool,
    /// What the format could not hold.
    pub(crate) losses: Vec<&'static str>,
    blanked: Vec<f32>,
    warnings: Vec<String>,
    final_digests: Option<Digests>,
}

/// Starts a file for a stream with this header. `-` is standard output, in CSV by default. For the
/// format `bids`, the path is the folder of a data set.
pub fn create(path: impl AsRef<Path>, header: &Header, options: &WriteOptions) -> Result<Output> {
    let mut file = SessionFile::create(path.as_ref(), options, 1)?;
    let output = file.add(header)?;
    Ok(Output { file: Some(file), ..output })
}

impl Output {
    pub(super) fn new(sink: Box<dyn Sink>, name: String, format: OutputFormat, header: &Header) -> Self {
        let Holds { scales, bytes, .. } = format.holds;
        Self {
            sink: Some(sink),
            file: None,
            name,
            format,
            scales: if scales { None } else { Receiver::new(header).ok() },
            checks_strings: !bytes && header.format == ChannelFormat::String,
            losses: Vec::new(),
            blanked: Vec::new(),
            warnings: Vec::new(),
            final_digests: None,
        }
    }

    fn look_for_losses(&mut self, Sample { values, .. }: Sample<'_>) {
        let is_scaled = |receiver: &mut Receiver| {
            receiver.exact(values).iter().any(|own| own.scale.iter().any(|&scale| scale.is_finite() && scale != 1.0))
        };
        if self.scales.take_if(is_scaled).is_some() {
            self.lose("scales other than 1", "they are lost");
        }
        if self.checks_strings && values.strings().any(|text| str::from_utf8(text).is_err()) {
            self.checks_strings = false;
            self.lose("bytes that are not UTF-8", "they are replaced");
        }
    }

    fn lose(&mut self, what: &'static str, fate: &str) {
        self.losses.push(what);
        self.warnings.push(format!("{} cannot hold {what}, so {fate}", self.format.name()));
    }
}

impl Sink for Output {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        if let Event::Sample(sample) = event {
            self.look_for_losses(sample);
        }
        let mut event = event;
        if let (Event::Sample(sample), false) = (event, self.format.holds.missing) {
            event = Event::Sample(sample.blanked(&mut self.blanked));
        }
        let Some(sink) = &mut self.sink else { return Ok(()) };
        sink.write(event).map_err(|error| error.at(&self.name))
    }

    fn finish(&mut self) -> Result<()> {
        let Some(mut sink) = self.sink.take() else { return Ok(()) };
        let file = self.file.take();
        sink.finish().map_err(|error| error.at(&self.name))?;
        self.warnings.extend(sink.take_warnings());
        self.final_digests = sink.stored_digests();
        drop(sink);
        let Some(mut file) = file else { return Ok(()) };
        file.finish()?;
        self.warnings.extend(file.take_warnings());
        Ok(())
    }

    fn stored_digests(&self) -> Option<Digests> {
        self.sink.as_ref().map_or(self.final_digests, |sink| sink.stored_digests())
    }

    fn abort(&mut self) -> Result<()> {
        self.sink = None;
        self.file = None;
        Ok(())
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.warnings.extend(self.sink.iter_mut().flat_map(|sink| sink.take_warnings()));
        std::mem::take(&mut self.warnings)
    }
}
