//! Where a stream broke off.

use crate::model::text::counted;
use crate::model::{Event, Header, Result, Sink};
use crate::spec::cadence::Cadence;

/// A sink that counts a stream's restarts, and at its end warns of gaps in its timestamps.
pub struct Continuity {
    is_regular: bool,
    cadence: Cadence,
    restarts: u64,
    warnings: Vec<String>,
}

impl Continuity {
    /// A stream without a nominal rate has no gaps.
    pub fn new(header: &Header) -> Self {
        Self { is_regular: header.rate_hz > 0.0, cadence: Cadence::default(), restarts: 0, warnings: Vec::new() }
    }

    /// How many times the source was lost and came back.
    pub fn restarts(&self) -> u64 {
        self.restarts
    }
}

impl Sink for Continuity {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Sample(sample) => self.cadence.add(sample.time_s),
            Event::Gap => {
                self.cadence.interrupt();
                self.restarts += 1;
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if let Some(gaps) = self.cadence.measures().and_then(|measures| measures.gaps).filter(|_| self.is_regular) {
            let (count, first, longest_s) = (counted(gaps.count, "gap"), gaps.first.sample, gaps.longest_s);
            self.warnings.push(format!(
                "{count} in the timestamps, the first at sample {first}, the longest of {longest_s:.3} s"
            ));
        }
        Ok(())
    }

    fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}
