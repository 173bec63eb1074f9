//! The pages' WebSockets: one answer to each question, and a last one unasked when the command ends.

use std::net::TcpStream;
use std::sync::{Arc, Mutex, Weak, mpsc};
use std::time::Duration;

use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

use super::stage::Stage;
use super::wire;
use crate::model::limits::VIEWER_MESSAGE_BYTES;
use crate::model::{Error, Result, lock};

/// A browser may run a hidden page only once a minute.
const SILENCE: Duration = Duration::from_secs(150);
/// The longest that a page which reads nothing holds up the exit.
const FAREWELL_TIME: Duration = Duration::from_secs(1);
/// For the browser to take the last answer: the exit may reset the connection, and lose what is unread.
const LAST_LOOK: Duration = Duration::from_millis(300);

type Writer = Mutex<WebSocket<TcpStream>>;

#[derive(Default)]
pub struct Pages(Mutex<Vec<Weak<Writer>>>);

impl Pages {
    fn open(&self) -> Vec<Arc<Writer>> {
        lock(&self.0).iter().filter_map(Weak::upgrade).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.open().is_empty()
    }

    /// Returns when the page goes.
    pub fn converse(&self, stream: TcpStream, stage: &Stage) -> Result<()> {
        stream.set_read_timeout(Some(SILENCE))?;
        let config = WebSocketConfig::default()
            .read_buffer_size(4096)
            .max_message_size(Some(VIEWER_MESSAGE_BYTES))
            .max_frame_size(Some(VIEWER_MESSAGE_BYTES));
        let writer = Arc::new(Mutex::new(WebSocket::from_raw_socket(stream.try_clone()?, Role::Server, Some(config))));
        let mut reader = WebSocket::from_raw_socket(stream, Role::Server, Some(config));
        let mut pages = lock(&self.0);
        pages.retain(|page| page.strong_count() > 0);
        pages.push(Arc::downgrade(&writer));
        drop(pages);
        loop {
            if let Message::Text(question) = reader.read().map_err(Error::new)? {
                // Locked first, so that no older answer follows the farewell.
                let mut writer = lock(&writer);
                writer.send(Message::binary(wire::answer(stage, question.as_bytes())?)).map_err(Error::new)?;
            }
        }
    }

    /// A page that is hidden or busy would not ask in time.
    pub fn bid_farewell(&self, stage: &Stage) {
        let pages = self.open();
        if pages.is_empty() {
            return;
        }
        let (farewell, (sending, all_sent)) = (Message::binary(wire::farewell(stage)), mpsc::channel::<()>());
        for page in pages {
            let (farewell, sending) = (farewell.clone(), sending.clone());
            let _ = std::thread::Builder::new().spawn(move || {
                // A page that has gone needs none.
                let _ = lock(&page).send(farewell);
                drop(sending);
            });
        }
        drop(sending);
        let _ = all_sent.recv_timeout(FAREWELL_TIME);
        std::thread::sleep(LAST_LOOK);
    }
}
