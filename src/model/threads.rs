//! What threads share.

use std::sync::{Arc, atomic::AtomicBool, atomic::Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A request to end a long job in good order, shared between threads.
#[derive(Debug, Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Locks even after another thread has panicked, so that one failure does not spread to the rest.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
