//! What a match is waiting for from its programs, in words for a display.

use std::sync::Arc;
use std::time::Duration;

use super::server::{Server, Shared};
use crate::model::hold::{Hold, Probe};
use crate::model::lock;

/// A program that answers within this time is only thinking.
const PAUSE: Duration = Duration::from_millis(500);

impl Server {
    /// It does not keep the server listening.
    pub(crate) fn probe(&self) -> Probe {
        let shared = Arc::downgrade(&self.0);
        Arc::new(move || hold(&*shared.upgrade()?))
    }
}

fn hold(shared: &Shared) -> Option<Hold> {
    if let Some(failure) = shared.failure.get() {
        return Some(Hold::Failed(failure.clone()));
    }
    let paused = shared.places.iter().find(|place| lock(&place.awaited).is_some_and(|since| since.elapsed() > PAUSE));
    if let Some(place) = shared.vacancy() {
        let text = format!("Waiting for {}'s program to connect on {}.", place.robot.name, shared.address);
        return Some(if paused.is_some() { Hold::Waiting(text) } else { Hold::Lacking(text) });
    }
    paused.map(|place| Hold::Waiting(format!("Waiting for {}'s program to send its next step.", place.robot.name)))
}
