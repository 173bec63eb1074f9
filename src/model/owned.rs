//! An event that outlives the call that gave it.

use super::{Event, Message, Sample, Values};

/// A copy of an event, whose buffers are used again for the next.
#[derive(Default)]
pub struct OwnedEvent {
    kind: Kind,
    floats: Vec<f32>,
    bytes: Vec<u8>,
    missing: Vec<bool>,
}

enum Kind {
    Sample { stream: usize, time_s: f64, is_float: bool },
    Message(Message),
    Other(Event<'static>),
}

impl Default for Kind {
    fn default() -> Self {
        Self::Other(Event::Idle)
    }
}

impl From<Event<'_>> for OwnedEvent {
    fn from(event: Event<'_>) -> Self {
        let mut owned = Self::default();
        owned.set(event);
        owned
    }
}

impl OwnedEvent {
    pub fn set(&mut self, event: Event<'_>) {
        self.kind = match event {
            Event::Sample(sample) => self.keep(0, sample),
            Event::SampleOf(stream, sample) => self.keep(stream, sample),
            Event::Message(message) => Kind::Message(message.clone()),
            Event::ClockOffset { time_s, offset_s } => Kind::Other(Event::ClockOffset { time_s, offset_s }),
            Event::Gap => Kind::Other(Event::Gap),
            Event::Lost => Kind::Other(Event::Lost),
            Event::Idle => Kind::Other(Event::Idle),
        };
    }

    fn keep(&mut self, stream: usize, Sample { time_s, values, missing }: Sample<'_>) -> Kind {
        missing.clone_into(&mut self.missing);
        match values {
            Values::Float32(floats) => floats.clone_into(&mut self.floats),
            Values::Bytes(bytes) => bytes.clone_into(&mut self.bytes),
        }
        Kind::Sample { stream, time_s, is_float: matches!(values, Values::Float32(_)) }
    }

    /// Moves a sample or a message to another time.
    pub fn set_time(&mut self, new_s: f64) {
        match &mut self.kind {
            Kind::Sample { time_s, .. } | Kind::Message(Message { time_s, .. }) => *time_s = new_s,
            Kind::Other(_) => {}
        }
    }

    pub fn sample(&self) -> Option<Sample<'_>> {
        self.get().any_sample()
    }

    pub fn get(&self) -> Event<'_> {
        match self.kind {
            Kind::Sample { stream, time_s, is_float } => {
                let values = if is_float { Values::Float32(&self.floats) } else { Values::Bytes(&self.bytes) };
                let sample = Sample { time_s, values, missing: &self.missing };
                if stream == 0 { Event::Sample(sample) } else { Event::SampleOf(stream, sample) }
            }
            Kind::Message(ref message) => Event::Message(message),
            Kind::Other(event) => event,
        }
    }
}
