//! Lab Streaming Layer: finding streams, receiving them and sending them on time.
//! May import `model` and `spec`.

pub(crate) mod broadcast;
mod discovery;
mod inlet;
#[cfg(feature = "liblsl")]
mod liblsl;
#[cfg(not(feature = "liblsl"))]
mod native;
mod outlet;
mod pacer;
mod settings;

pub use backend::local_clock;
pub use discovery::{Found, Query};
pub use inlet::Inlet;
// Both back ends offer the same few items, so nothing else here knows which one it has.
#[cfg(feature = "liblsl")]
use liblsl as backend;
#[cfg(not(feature = "liblsl"))]
use native as backend;
pub use outlet::Outlet;
pub use pacer::Pacer;
pub use settings::configure;
#[cfg(any(fuzzing, test))]
pub use settings::fuzz as fuzz_settings;

/// The most that waits in memory for a slow reader, on either side of a connection.
const BUFFER_BYTES: usize = 48 << 20;

/// One received sample: its timestamp and its values as [`crate::model::Values`] lays them out.
#[derive(Default)]
struct Received {
    time_s: f64,
    floats: Vec<f32>,
    bytes: Vec<u8>,
}

impl Received {
    fn push_string(&mut self, text: &[u8]) {
        self.bytes.extend((text.len() as u32).to_le_bytes());
        self.bytes.extend(text);
    }
}

/// What waiting for a sample came to.
enum Pulled {
    Sample(Received),
    Nothing,
    Closed,
}
