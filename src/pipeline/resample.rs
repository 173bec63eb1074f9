//! A finite stream at another rate.

use std::collections::VecDeque;

use super::select::derived_header;
use crate::coords::Resampler;
use crate::model::limits::RESAMPLED_FRAMES;
use crate::model::{Error, Event, Extent, Header, Message, Result, Source};
use crate::spec::Receiver;

pub struct Resampled {
    source: Box<dyn Source + Send>,
    header: Header,
    extent: Extent,
    receiver: Receiver,
    resampler: Resampler,
    is_continuous: bool,
    /// Read ahead of the samples that precede them.
    messages: VecDeque<Message>,
    message: Option<Message>,
    channels: Vec<f32>,
    has_ignored: bool,
    warnings: Vec<String>,
}

impl Resampled {
    pub fn new(source: Box<dyn Source + Send>, rate_hz: f64) -> Result<Self> {
        let receiver = Receiver::new(source.header()).map_err(|error| error.at("--rate"))?;
        let header = derived_header(source.header(), rate_hz, source.header().objects.clone())?;
        let mut extent = source.extent().unwrap_or_default();
        let resampler = Resampler::new(rate_hz, extent.first_s);
        if extent.frames > 0 {
            let last = resampler.index_at(extent.last_s);
            if last >= RESAMPLED_FRAMES || !(extent.last_s - extent.first_s).is_finite() {
                let duration_s = extent.last_s - extent.first_s;
                return Err(Error::new(format!(
                    "{duration_s:.3e} s at {rate_hz} Hz are above the limit of {RESAMPLED_FRAMES} frames"
                ))
                .with_help("check the first and last times, and their unit"));
            }
            (extent.frames, extent.last_s) = (last + 1, resampler.time_of(last));
        }
        Ok(Self {
            source,
            header,
            extent,
            receiver,
            resampler,
            is_continuous: true,
            messages: VecDeque::new(),
            message: None,
            channels: Vec::new(),
            has_ignored: false,
            warnings: Vec::new(),
        })
    }

    /// Reads until a sample is due or the source ends, or returns an event that needs no sample.
    fn read_ahead(&mut self) -> Result<Option<Event<'static>>> {
        while self.resampler.due_s().is_none() {
            match self.source.next_event()? {
                None => break,
                Some(Event::Sample(sample)) => {
                    // A stray time beyond the end would be filled up to.
                    let is_inside = self.resampler.index_at(sample.time_s) < self.extent.frames;
                    let transforms = self.receiver.exact(sample.values);
                    if is_inside && self.resampler.push(sample.time_s, transforms, self.is_continuous) {
                        self.is_continuous = true;
                    } else if !std::mem::replace(&mut self.has_ignored, true) {
                        self.warnings.push(format!(
                            "--rate leaves out samples whose times are out of order, first at {} s",
                            sample.time_s
                        ));
                    }
                }
                Some(Event::Message(message)) => self.messages.push_back(message.clone()),
                Some(Event::ClockOffset { time_s, offset_s }) => {
                    return Ok(Some(Event::ClockOffset { time_s, offset_s }));
                }
                Some(Event::Gap) => self.is_continuous = false,
                Some(Event::Idle) => {}
            }
        }
        Ok(None)
    }
}

impl Source for Resampled {
    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        if let Some(event) = self.read_ahead()? {
            return Ok(Some(event));
        }
        let due_s = self.resampler.due_s();
        self.message = self.messages.pop_front_if(|message| due_s.is_none_or(|due_s| message.time_s <= due_s));
        if let Some(message) = &self.message {
            return Ok(Some(Event::Message(message)));
        }
        Ok(due_s.map(|time_s| {
            self.resampler.take(&mut self.channels);
            Event::sample(time_s, &self.channels)
        }))
    }

    fn extent(&self) -> Option<Extent> {
        Some(self.extent)
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        // One earlier, since `index_at` is generous by a rounding error.
        let index = self.resampler.index_at(time_s.min(self.extent.last_s)).saturating_sub(1);
        self.resampler.restart(index);
        self.messages.clear();
        self.source.seek(if index == 0 { f64::NEG_INFINITY } else { self.resampler.time_of(index) })
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.warnings.drain(..).chain(self.source.take_warnings()).collect()
    }

    fn is_complete(&self) -> bool {
        self.source.is_complete()
    }
}
