//! A page's WebSocket: one answer to each question, until the page goes.

use std::net::TcpStream;
use std::time::Duration;

use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

use super::{Stage, wire};
use crate::model::limits::VIEWER_MESSAGE_BYTES;
use crate::model::{Error, Result};

/// A browser may run a hidden page only once a minute.
const SILENCE: Duration = Duration::from_secs(150);

pub fn converse(stream: TcpStream, stage: &Stage) -> Result<()> {
    stream.set_read_timeout(Some(SILENCE))?;
    let config = WebSocketConfig::default()
        .read_buffer_size(4096)
        .max_message_size(Some(VIEWER_MESSAGE_BYTES))
        .max_frame_size(Some(VIEWER_MESSAGE_BYTES));
    let mut socket = WebSocket::from_raw_socket(stream, Role::Server, Some(config));
    loop {
        if let Message::Text(question) = socket.read().map_err(Error::new)? {
            socket.send(Message::binary(wire::answer(stage, question.as_bytes())?)).map_err(Error::new)?;
        }
    }
}
