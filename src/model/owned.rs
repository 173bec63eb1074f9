//! An event that outlives the call that gave it.

use super::{Event, Message, Sample, Values};

/// A copy of an event, whose buffers are used again for the next.
#[derive(Default)]
pub struct OwnedEvent {
    kind: Kind,
    floats: Vec<f32>,
    bytes: Vec<u8>,
}

enum Kind {
    Floats { time_s: f64 },
    Bytes { time_s: f64 },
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
            Event::Sample(Sample { time_s, values: Values::Float32(floats) }) => {
                floats.clone_into(&mut self.floats);
                Kind::Floats { time_s }
            }
            Event::Sample(Sample { time_s, values: Values::Bytes(bytes) }) => {
                bytes.clone_into(&mut self.bytes);
                Kind::Bytes { time_s }
            }
            Event::Message(message) => Kind::Message(message.clone()),
            Event::ClockOffset { time_s, offset_s } => Kind::Other(Event::ClockOffset { time_s, offset_s }),
            Event::Gap => Kind::Other(Event::Gap),
            Event::Lost => Kind::Other(Event::Lost),
            Event::Idle => Kind::Other(Event::Idle),
        };
    }

    /// Moves a sample or a message to another time.
    pub fn set_time(&mut self, new_s: f64) {
        match &mut self.kind {
            Kind::Floats { time_s } | Kind::Bytes { time_s } | Kind::Message(Message { time_s, .. }) => *time_s = new_s,
            Kind::Other(_) => {}
        }
    }

    #[cfg(feature = "view")]
    pub fn sample(&self) -> Option<Sample<'_>> {
        let Event::Sample(sample) = self.get() else { return None };
        Some(sample)
    }

    pub fn get(&self) -> Event<'_> {
        match self.kind {
            Kind::Floats { time_s } => Event::sample(time_s, &self.floats),
            Kind::Bytes { time_s } => Event::Sample(Sample { time_s, values: Values::Bytes(&self.bytes) }),
            Kind::Message(ref message) => Event::Message(message),
            Kind::Other(event) => event,
        }
    }
}
