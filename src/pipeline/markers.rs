//! A simulation's markers. They travel among its messages, as debug packets of the world, so that no
//! digest depends on them; [`Markers`] makes a stream of them.

use crate::model::{ChannelFormat, Event, Header, Message, MessageKind, Result, Sample, Sink, Values};

/// Its variable `text` is the marker.
pub const PACKET: &str = "marker";

pub fn text_of(message: &Message) -> Option<&str> {
    let is_marker = message.kind == MessageKind::Debug && message.robot.is_empty() && message.packet.name == PACKET;
    message.packet.text("text").filter(|_| is_marker)
}

/// Takes a simulation's events, and gives its sink the markers alone, as a stream of strings.
pub struct Markers<S>(S);

impl<S: Sink> Markers<S> {
    /// `open` gets the header of the Markers stream that goes with these poses.
    pub fn beside(poses: &Header, open: impl FnOnce(&Header) -> Result<S>) -> Result<Self> {
        open(&header_beside(poses)?).map(Self)
    }
}

/// The header of the Markers stream that goes with these poses.
pub fn header_beside(poses: &Header) -> Result<Header> {
    let mut header = Header {
        stream_type: "Markers".into(),
        source_id: format!("{}-markers", poses.with_source_id().source_id),
        channel_count: 1,
        format: ChannelFormat::String,
        ..Header::pending(&format!("{}Markers", poses.name), 0.0)
    };
    header.xml = crate::spec::rewrite_info(&header);
    crate::spec::read_header(header.xml)
}

/// The values of a sample of that stream.
pub fn encode(text: &str) -> Vec<u8> {
    let mut sample = Vec::new();
    Values::push_string(&mut sample, text.as_bytes());
    sample
}

impl<S: Sink> Sink for Markers<S> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Message(message) => text_of(message).map_or(Ok(()), |text| {
                let bytes = encode(text);
                self.0.write(Event::Sample(Sample::new(message.time_s, Values::Bytes(&bytes))))
            }),
            Event::ClockOffset { .. } => self.0.write(event),
            _ => self.0.write(Event::Idle),
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.0.finish()
    }

    fn abort(&mut self) -> Result<()> {
        self.0.abort()
    }

    fn take_warnings(&mut self) -> Vec<String> {
        self.0.take_warnings()
    }
}
