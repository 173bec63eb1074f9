//! Counts time across a source that was lost and came back with an earlier clock.

use crate::model::{Event, Header};
use crate::spec::DEFAULT_RATE_HZ;

/// Puts the first sample after such a gap one period after the last one before it.
#[derive(Debug, Clone)]
pub struct Resets {
    period_s: f64,
    shift_s: f64,
    /// The last sample's time, shifted.
    last_s: Option<f64>,
    follows_gap: bool,
}

impl Resets {
    pub fn new(header: &Header) -> Self {
        let rate_hz = if header.rate_hz > 0.0 { header.rate_hz } else { DEFAULT_RATE_HZ };
        Self { period_s: 1.0 / rate_hz, shift_s: 0.0, last_s: None, follows_gap: false }
    }

    /// Takes every event in turn, and gives the time of a sample or a message on the first clock.
    pub fn time_of(&mut self, event: Event<'_>) -> Option<f64> {
        self.follows_gap |= event == Event::Gap;
        let stamp_s = event.time_s()?;
        if matches!(event, Event::Sample(_)) && stamp_s.is_finite() {
            let before_s = self.last_s.filter(|&last_s| self.follows_gap && stamp_s + self.shift_s < last_s);
            if let Some(before_s) = before_s {
                self.shift_s = before_s + self.period_s - stamp_s;
            }
            (self.last_s, self.follows_gap) = (Some(stamp_s + self.shift_s), false);
        }
        Some(stamp_s + self.shift_s)
    }

    /// What is added to the timestamps since the last reset.
    pub fn shift_s(&self) -> f64 {
        self.shift_s
    }
}
