//! A robust line through the clock offsets between resets. The thresholds are pyxdf's defaults, since its
//! times are the ones that users compare with.

use crate::model::Offset;

/// The offsets from one clock reset to the next.
#[derive(Debug, Clone)]
pub struct Segment {
    pub offsets: Vec<Offset>,
    intercept_s: f64,
    slope: f64,
}

impl Segment {
    pub fn first_s(&self) -> f64 {
        self.offsets[0].time_s
    }

    pub fn last_s(&self) -> f64 {
        self.offsets[self.offsets.len() - 1].time_s
    }

    /// On the recorder's clock.
    pub fn time_of(&self, stamp_s: f64) -> f64 {
        stamp_s + (self.intercept_s + self.slope * stamp_s)
    }

    /// A timestamp just before the one that has this time.
    pub fn stamp_before(&self, time_s: f64) -> f64 {
        /// Far more than the rounding of any timestamp.
        const MARGIN_S: f64 = 1e-3;
        if self.slope > -1.0 { (time_s - self.intercept_s) / (1.0 + self.slope) - MARGIN_S } else { f64::NEG_INFINITY }
    }
}

/// Only the finite offsets count.
pub fn segments(offsets: &[Offset]) -> Vec<Segment> {
    let is_finite = |offset: &Offset| offset.time_s.is_finite() && offset.offset_s.is_finite();
    let offsets: Vec<Offset> = offsets.iter().copied().filter(is_finite).collect();
    let time_jumps = jumps(&steps(&offsets, |offset| offset.time_s), 5.0, 5.0);
    let offset_jumps = jumps(&steps(&offsets, |offset| offset.offset_s), 10.0, 1.0);
    let mut jumped = time_jumps.iter().zip(&offset_jumps).map(|(time, offset)| *time && *offset);
    let runs = offsets.chunk_by(|before, after| jumped.next() == Some(false) && after.time_s >= before.time_s);
    runs.map(fit_segment).collect()
}

/// Whether the last offset is the rubbish that liblsl can deliver while an outlet closes.
pub fn ends_in_outlier(offsets: &[Offset]) -> bool {
    let [earlier @ .., last] = offsets else { return false };
    let [_, .., previous] = earlier else { return false };
    let usual_step_s = median(steps(earlier, |offset| offset.time_s)).max(0.0);
    let (usual_s, spread_s) = median_and_spread(&earlier.iter().map(|offset| offset.offset_s).collect::<Vec<_>>());
    // 1.4826 turns a median absolute deviation into a standard deviation.
    (last.time_s - previous.time_s).abs() > 10.0 * usual_step_s
        || (spread_s > f64::EPSILON && (last.offset_s - usual_s).abs() > 10.0 * 1.4826 * spread_s)
}

fn steps(offsets: &[Offset], field: fn(&Offset) -> f64) -> Vec<f64> {
    offsets.windows(2).map(|pair| field(&pair[1]) - field(&pair[0])).collect()
}

/// Which steps are further from the usual one than both `spreads` deviations and `least_s`.
fn jumps(steps: &[f64], spreads: f64, least_s: f64) -> Vec<bool> {
    let (usual_s, spread_s) = median_and_spread(steps);
    steps.iter().map(|step| (step - usual_s).abs() > least_s.max(spreads * spread_s)).collect()
}

fn median_and_spread(values: &[f64]) -> (f64, f64) {
    let middle = median(values.to_vec());
    (middle, median(values.iter().map(|value| (value - middle).abs()).collect()))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    if values.is_empty() { 0.0 } else { values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]) }
}

/// Minimises the Huber loss by the alternating direction method of multipliers: each round is a
/// least-squares line through the offsets, less the part of each residual that is taken for noise.
fn fit_segment(offsets: &[Offset]) -> Segment {
    /// A residual beyond this counts in proportion, not by its square.
    const OUTLIER_S: f64 = 1e-4;
    const ROUNDS: usize = 1000;

    let count = offsets.len() as f64;
    let mean_s = offsets.iter().map(|offset| offset.time_s).sum::<f64>() / count;
    let variance: f64 = offsets.iter().map(|offset| (offset.time_s - mean_s) * (offset.time_s - mean_s)).sum();
    let mut targets: Vec<f64> = offsets.iter().map(|offset| offset.offset_s).collect();
    let mut multipliers = vec![0.0; offsets.len()];
    let (mut level_s, mut slope) = (0.0, 0.0);
    for _ in 0..ROUNDS {
        level_s = targets.iter().sum::<f64>() / count;
        if variance > 0.0 {
            let products = offsets.iter().zip(&targets).map(|(at, target)| (at.time_s - mean_s) * (target - level_s));
            slope = products.sum::<f64>() / variance;
        }
        for ((offset, target), multiplier) in offsets.iter().zip(&mut targets).zip(&mut multipliers) {
            let residual = level_s + slope * (offset.time_s - mean_s) - offset.offset_s + *multiplier;
            *multiplier = (residual / 2.0).clamp(-OUTLIER_S, OUTLIER_S);
            *target = offset.offset_s + residual - 2.0 * *multiplier;
        }
    }
    Segment { offsets: offsets.into(), intercept_s: level_s - slope * mean_s, slope }
}
