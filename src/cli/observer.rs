//! How the terminal follows a run.

use indicatif::ProgressBar;

use super::{console, signals};
use crate::model::{Header, Source};
use crate::pipeline::Observer;

/// Shows a bar and the warnings, and stops the run at a signal.
pub struct Terminal {
    bar: ProgressBar,
    /// Of all the streams so far.
    pub samples: u64,
    earlier_samples: u64,
    has_bar: bool,
    on_begin: fn(&Header),
}

impl Terminal {
    /// With a bar over the source's samples, which are called `unit`.
    pub fn new(source: &dyn Source, unit: &str) -> Self {
        Self::counting(source.extent().map(|extent| extent.frames), unit)
    }

    pub fn counting(length: Option<u64>, unit: &str) -> Self {
        Self::with_bar(console::progress(length, unit))
    }

    pub fn without_bar() -> Self {
        Self::with_bar(ProgressBar::hidden())
    }

    fn with_bar(bar: ProgressBar) -> Self {
        Self { has_bar: !bar.is_hidden(), bar, samples: 0, earlier_samples: 0, on_begin: |_| {} }
    }

    /// Calls `on_begin` with each stream's header.
    pub fn announcing(mut self, on_begin: fn(&Header)) -> Self {
        self.on_begin = on_begin;
        self
    }
}

impl Observer for Terminal {
    fn begin(&mut self, header: &Header) {
        self.earlier_samples = self.samples;
        if !header.is_pending() {
            (self.on_begin)(header);
        }
    }

    fn progress(&mut self, samples: u64) {
        self.samples = self.earlier_samples + samples;
        if self.has_bar {
            self.bar.set_position(samples);
        }
    }

    fn warn(&mut self, warning: &str) {
        console::warn(warning);
    }

    fn should_stop(&mut self) -> bool {
        signals::is_stopped()
    }
}
