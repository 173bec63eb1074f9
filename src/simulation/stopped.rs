//! A run that someone stops before its end. Its last message says so, which lets `verify` tell it from a file
//! that has lost its end. That is a debug packet of the world, so no digest of samples depends on it.

use crate::model::{Event, Message, MessageKind, Packet, Result, Source, delegate};

const PACKET: &str = "stopped";

pub fn is_stop(message: &Message) -> bool {
    message.kind == MessageKind::Debug && message.robot.is_empty() && message.packet.name == PACKET
}

/// A simulation that, when it is drained, says that it was stopped, and ends.
pub struct Stoppable<S> {
    source: S,
    /// At the tick of the latest message, and the time of the latest event.
    stop: Message,
    is_stopping: bool,
    has_said_so: bool,
}

impl<S> Stoppable<S> {
    pub fn new(source: S) -> Self {
        let (kind, packet) = (MessageKind::Debug, Packet::new(PACKET));
        let stop = Message { tick: 0, time_s: 0.0, kind, robot: String::new(), packet };
        Self { source, stop, is_stopping: false, has_said_so: false }
    }
}

impl<S: Source> Source for Stoppable<S> {
    delegate!(self => self.source; header, extent, take_warnings);

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        if self.is_stopping {
            let has_said_so = std::mem::replace(&mut self.has_said_so, true);
            return Ok((!has_said_so).then_some(Event::Message(&self.stop)));
        }
        let event = self.source.next_event()?;
        if let Some(Event::Message(message)) = event {
            self.stop.tick = message.tick;
        }
        self.stop.time_s = event.and_then(Event::time_s).unwrap_or(self.stop.time_s);
        Ok(event)
    }

    fn drain(&mut self) -> bool {
        self.is_stopping = true;
        true
    }
}
