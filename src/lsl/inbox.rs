//! Where a connection's thread leaves samples for the inlet. That thread never waits for the
//! inlet, so what is lost is lost here, and counted.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// One received sample: its timestamp and its values as [`crate::model::Values`] lays them out.
#[derive(Default)]
pub struct Received {
    pub time_s: f64,
    /// On our LSL clock.
    pub arrived_s: f64,
    pub floats: Vec<f32>,
    pub bytes: Vec<u8>,
}

impl Received {
    pub fn push_string(&mut self, text: &[u8]) {
        self.bytes.extend((text.len() as u32).to_le_bytes());
        self.bytes.extend(text);
    }
}

/// What waiting for a sample came to.
pub enum Pulled {
    Sample(Received),
    Nothing,
    Closed,
}

#[derive(Default)]
struct Counts {
    waiting: AtomicUsize,
    dropped: AtomicU64,
}

pub struct Inbox {
    samples: mpsc::Receiver<Received>,
    counts: Arc<Counts>,
}

/// The thread's end. Dropping it closes the stream, after the samples that wait.
pub struct InboxSender {
    samples: mpsc::Sender<Received>,
    counts: Arc<Counts>,
    capacity: usize,
}

pub fn inbox(channel_count: usize) -> (InboxSender, Inbox) {
    let (sender, samples) = mpsc::channel();
    let counts = Arc::default();
    let capacity = super::buffered_samples(channel_count);
    (InboxSender { samples: sender, counts: Arc::clone(&counts), capacity }, Inbox { samples, counts })
}

impl InboxSender {
    /// Returns false once the inlet is gone.
    pub fn send(&self, received: Received) -> bool {
        if self.counts.waiting.load(Ordering::Relaxed) >= self.capacity {
            self.counts.dropped.fetch_add(1, Ordering::Relaxed);
            return true;
        }
        self.counts.waiting.fetch_add(1, Ordering::Relaxed);
        self.samples.send(Received { arrived_s: super::local_clock(), ..received }).is_ok()
    }
}

impl Inbox {
    pub fn pull(&self, timeout: Duration) -> Pulled {
        match self.samples.recv_timeout(timeout) {
            Ok(received) => {
                self.counts.waiting.fetch_sub(1, Ordering::Relaxed);
                Pulled::Sample(received)
            }
            Err(RecvTimeoutError::Timeout) => Pulled::Nothing,
            Err(RecvTimeoutError::Disconnected) => Pulled::Closed,
        }
    }

    pub fn dropped(&self) -> u64 {
        self.counts.dropped.load(Ordering::Relaxed)
    }

    pub fn waiting(&self) -> usize {
        self.counts.waiting.load(Ordering::Relaxed)
    }
}
