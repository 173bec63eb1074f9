//! Ctrl-C and SIGTERM: the normal end of a streaming command, and the abortion of any other.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::Duration;

use crate::model::{Stop, lock};

/// The signal that has arrived and is not yet acted on, or 0.
static PENDING: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static GRACEFUL: OnceLock<Stop> = OnceLock::new();
static CLEAN_UPS: Mutex<Vec<CleanUp>> = Mutex::new(Vec::new());

type CleanUp = Box<dyn FnOnce() + Send>;

pub fn install() {
    // If one cannot be caught it keeps its default action, which also ends the process.
    #[cfg(unix)]
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        let _ = signal_hook::flag::register_usize(signal, Arc::clone(&PENDING), signal as usize);
    }
    // Ctrl-C and Ctrl-Break count as SIGINT. signal-hook goes through the C runtime, and crashes under Wine's.
    #[cfg(windows)]
    let _ = ctrlc::set_handler(|| PENDING.store(2, Ordering::SeqCst));
    // Polled, because a signal handler may do no more than set the flag.
    std::thread::spawn(|| {
        loop {
            std::thread::sleep(Duration::from_millis(25));
            exit_if_aborted();
        }
    });
}

/// From now on a signal requests the returned stop instead of aborting. A second one aborts.
pub fn end_gracefully() -> Stop {
    GRACEFUL.get_or_init(Stop::default).clone()
}

/// Runs `clean_up` if the process is aborted.
pub fn on_abort(clean_up: impl FnOnce() + Send + 'static) {
    lock(&CLEAN_UPS).push(Box::new(clean_up));
}

/// Acts on a signal that has arrived. Called before anything that must not follow one.
pub fn exit_if_aborted() {
    // Held until the exit, so that no other thread goes on to replace a file or report success.
    let mut clean_ups = lock(&CLEAN_UPS);
    let signal = PENDING.swap(0, Ordering::SeqCst);
    match GRACEFUL.get() {
        _ if signal == 0 => {}
        Some(stop) if !stop.is_requested() => stop.request(),
        _ => {
            clean_ups.drain(..).for_each(|clean_up| clean_up());
            std::process::exit(128 + signal as i32);
        }
    }
}
