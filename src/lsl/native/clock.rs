//! The LSL clock, which is C++'s `steady_clock`, and a source's offset from it.

use std::cell::Cell;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use labstream_net::ClockState;

#[cfg(not(target_vendor = "apple"))]
pub use labstream_net::clock as local_clock;

/// `labstream_net` reads `CLOCK_MONOTONIC` here too, which has another origin and is slewed.
#[cfg(target_vendor = "apple")]
#[allow(unsafe_code, reason = "neither std nor rustix reads this clock on macOS")]
pub fn local_clock() -> f64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only fills in `now`, and fails only for a clock that the system lacks.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_RAW, &raw mut now) };
    now.tv_sec as f64 + now.tv_nsec as f64 / 1e9
}

/// Measures a source's clock every two seconds, until it is dropped.
pub struct Probe {
    state: Arc<ClockState>,
    /// The latest offset from `labstream_net`'s clock, and what that is from ours.
    latest: Cell<Option<(f64, f64)>>,
}

impl Probe {
    pub fn start(service: SocketAddr) -> Self {
        let state = Arc::new(ClockState::default());
        let wave_seed = Arc::new(Mutex::new(u64::from(std::process::id()) << 32 | 1));
        labstream_net::clock::start(service, Arc::clone(&state), wave_seed);
        Self { state, latest: Cell::new(None) }
    }

    /// What to add to the source's timestamps. It changes only with a new measurement.
    pub fn offset_s(&self) -> Option<f64> {
        let measured_s = self.state.offset()?;
        if self.latest.get().is_none_or(|(earlier_s, _)| earlier_s != measured_s) {
            self.latest.set(Some((measured_s, measured_s + lead_s())));
        }
        self.latest.get().map(|(_, offset_s)| offset_s)
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        self.state.stop();
    }
}

/// How far our clock is ahead of `labstream_net`'s. A pause between two readings only adds to it, hence the least.
fn lead_s() -> f64 {
    let read = |_| {
        let theirs_s = labstream_net::clock();
        local_clock() - theirs_s
    };
    if cfg!(target_vendor = "apple") { (0..3).map(read).fold(f64::INFINITY, f64::min) } else { 0.0 }
}
