//! What a replay must know of a file before it starts.

use crate::model::{Digester, Event, Result, Source};
use crate::spec::DEFAULT_RATE_HZ;

/// How much of the file is looked at: little enough that the longest one starts at once.
const PREVIEW_BYTES: usize = 64 << 20;

pub struct Preview {
    /// Tells this file's content from another's.
    pub fingerprint: String,
    /// The nominal period, else the median interval, else that of 60 Hz.
    pub interval_s: f64,
}

impl Preview {
    /// Reads the start of `source`, then rewinds it.
    pub fn of(source: &mut dyn Source) -> Result<Self> {
        let mut digester = Digester::new(source.header());
        let (mut times, mut bytes) = (Vec::new(), 0);
        while bytes < PREVIEW_BYTES {
            let Some(event) = source.next_event()? else { break };
            if let Event::Sample(sample) = event {
                digester.add(event);
                times.push(sample.time_s);
                bytes += sample.values.bytes().len().max(256);
            }
        }
        source.seek(f64::NEG_INFINITY)?;
        let extent = source.extent().unwrap_or_default();
        Ok(Self {
            fingerprint: format!("{} {} {}", digester.digests().samples, extent.frames, extent.last_s),
            interval_s: interval_s(source.header().rate_hz, &times),
        })
    }
}

fn interval_s(rate_hz: f64, times: &[f64]) -> f64 {
    let mut intervals: Vec<f64> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
    intervals.retain(|interval| interval.is_finite() && *interval > 0.0);
    intervals.sort_by(f64::total_cmp);
    match intervals.get(intervals.len() / 2) {
        _ if rate_hz > 0.0 => 1.0 / rate_hz,
        Some(&median) => median,
        None => 1.0 / DEFAULT_RATE_HZ,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_the_nominal_period_else_the_median_one_else_a_sixtieth() {
        let times = [0.0, 0.25, 0.75, 9.0];
        assert_eq!(
            [interval_s(8.0, &times), interval_s(0.0, &times), interval_s(0.0, &[5.0])],
            [0.125, 0.5, 1.0 / 60.0]
        );
    }
}
