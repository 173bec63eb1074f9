//! How a stream's clock was placed, and whether it is the one that its offsets measure.

use serde::Serialize;

use super::fit::Segment;
use super::survey::UNMEASURED_S;
use crate::model::text::counted;
use crate::model::{Extent, Stamps};

/// Timestamps are not back-dated, nor samples late, by more than this for long.
pub const ASTRAY_S: f64 = 5.0;

/// A stream whose times are not the recorder's.
#[derive(Debug, Clone, Copy)]
pub struct Astray {
    /// An estimate of what its timestamps lack.
    pub shift_s: f64,
    /// The order of the file shows it. Otherwise its samples only lie far from all its offsets.
    pub is_proven: bool,
}

impl Astray {
    pub(super) fn find(stamps: &Stamps, extent: Extent, segments: &[Segment], rate_hz: f64) -> Option<Self> {
        /// Recorders write what has arrived more often than this.
        const FLUSH_S: f64 = 2.0;
        let offset_s = match segments {
            _ if extent.frames == 0 || stamps.has_reset => return None,
            [] => 0.0,
            [only] => only.offset_at(only.first_s()),
            _ => return None,
        };
        let rounded = |shift_s: f64| (shift_s * 1e3).round() / 1e3;
        let arrivals = stamps.arrivals.filter(|own| own.count >= 2 && 2 * own.count >= stamps.offsets.len());
        if let Some(own) = arrivals.filter(|own| own.at_least_s <= own.at_most_s + FLUSH_S) {
            let [least_s, most_s] = [own.at_least_s - offset_s, own.at_most_s - offset_s];
            let shift_s = rounded(if rate_hz > 0.0 { most_s - 1.0 / rate_hz } else { least_s.midpoint(most_s) });
            let is_astray = most_s < -ASTRAY_S || least_s.min(most_s) > ASTRAY_S;
            return is_astray.then_some(Self { shift_s, is_proven: true });
        }
        let only = segments.first().filter(|only| is_apart(extent, only))?;
        Some(Self { shift_s: rounded(only.first_s() - extent.first_s), is_proven: false })
    }
}

/// Whether no timestamp is near any of the offsets.
pub(super) fn is_apart(extent: Extent, segment: &Segment) -> bool {
    extent.first_s > segment.last_s() + UNMEASURED_S || extent.last_s < segment.first_s() - UNMEASURED_S
}

/// What `info` says of a clock.
#[derive(Debug, Default, Serialize)]
pub struct Placement {
    /// In seconds, at the first measurement; `None` if there is none.
    pub offset: Option<f64>,
    /// Of the segment with the most offsets, as is the jitter.
    pub drift_ppm: f64,
    pub curved: bool,
    pub steps: usize,
    pub jitter: f64,
    pub placed_by_cadence: usize,
    pub left_out: u64,
    /// The `--shift` that would put it on the recorder's clock, if it is not.
    pub shift_needed: Option<f64>,
}

impl Placement {
    pub fn is_notable(&self) -> bool {
        self.offset.is_some() || self.shift_needed.is_some() || self.placed_by_cadence > 0 || self.left_out > 0
    }
}

impl std::fmt::Display for Placement {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.offset {
            None => write!(f, "no offsets")?,
            Some(offset_s) => write!(
                f,
                "offset {offset_s:+.4} s, drift {:+.1} ppm{}, {}, jitter {:.3} ms",
                self.drift_ppm,
                if self.curved { " and changing" } else { "" },
                counted(self.steps as u64, "step"),
                self.jitter * 1e3
            )?,
        }
        for (count, fate) in [(self.placed_by_cadence as u64, "placed by the cadence"), (self.left_out, "left out")] {
            if count > 0 {
                write!(f, ", {} {fate}", counted(count, "sample"))?;
            }
        }
        self.shift_needed
            .map_or(Ok(()), |shift_s| write!(f, "; NOT the recorder's clock: it needs about {shift_s:+} s"))
    }
}
