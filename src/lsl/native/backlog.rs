//! The samples that one receiver has yet to be sent.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use crate::model::lock;

/// Bounded in bytes as well as by the receiver's own wish, so a frozen receiver costs a fixed
/// amount. Samples are shared, so several frozen ones cost no more.
pub struct Backlog {
    most_samples: usize,
    most_bytes: usize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    samples: VecDeque<Arc<[u8]>>,
    bytes: usize,
    /// A sample has been taken and is being written.
    is_sending: bool,
    is_closed: bool,
}

impl Backlog {
    pub fn new(most_samples: usize, most_bytes: usize) -> Self {
        Self { most_samples, most_bytes, state: Mutex::default(), changed: Condvar::new() }
    }

    /// Adds a sample, and returns how many of the oldest had to go.
    pub fn push(&self, sample: Arc<[u8]>) -> u64 {
        let mut state = lock(&self.state);
        state.bytes += sample.len();
        state.samples.push_back(sample);
        let mut dropped = 0;
        while state.samples.len() > 1 && (state.samples.len() > self.most_samples || state.bytes > self.most_bytes) {
            state.bytes -= state.samples.pop_front().map_or(0, |oldest| oldest.len());
            dropped += 1;
        }
        drop(state);
        self.changed.notify_one();
        dropped
    }

    /// Waits for the next sample; `None` once closed.
    pub fn pop(&self) -> Option<Arc<[u8]>> {
        let mut state = lock(&self.state);
        state.is_sending = false;
        let is_idle = |state: &mut State| state.samples.is_empty() && !state.is_closed;
        let mut state = self.changed.wait_while(state, is_idle).unwrap_or_else(PoisonError::into_inner);
        if state.is_closed {
            return None;
        }
        let sample = state.samples.pop_front()?;
        state.bytes -= sample.len();
        state.is_sending = true;
        Some(sample)
    }

    /// The samples not yet handed to the network.
    pub fn unsent(&self) -> u64 {
        let state = lock(&self.state);
        state.samples.len() as u64 + u64::from(state.is_sending)
    }

    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.changed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_samples_go_when_either_bound_is_passed() {
        for backlog in [Backlog::new(3, 1000), Backlog::new(1000, 35)] {
            let dropped: u64 = (0..10).map(|index| backlog.push(Arc::new([index; 10]))).sum();
            assert_eq!((dropped, backlog.pop().unwrap()[0], backlog.unsent()), (7, 7, 3));
        }
    }
}
