//! Puts timestamps on the recorder's clock: a robust line through the clock offsets between resets.
//! The thresholds are pyxdf's defaults, since its times are the ones that users compare with.

/// One measurement: at `time_s` on the emitter's clock, the recorder's was `offset_s` ahead.
#[derive(Debug, Clone, Copy)]
pub struct Offset {
    pub time_s: f64,
    pub offset_s: f64,
}

/// A stretch without a clock reset.
#[derive(Debug, Clone, Copy)]
struct Segment {
    first_s: f64,
    last_s: f64,
    intercept_s: f64,
    slope: f64,
}

/// The emitter's clock over a whole recording. Without offsets it changes no timestamp.
#[derive(Debug, Clone, Default)]
pub struct ClockFit(Vec<Segment>);

impl ClockFit {
    pub fn fit(offsets: &[Offset]) -> Self {
        let time_jumps = jumps(&steps(offsets, |offset| offset.time_s), 5.0, 5.0);
        let offset_jumps = jumps(&steps(offsets, |offset| offset.offset_s), 10.0, 1.0);
        let mut jumped = time_jumps.iter().zip(&offset_jumps).map(|(time, offset)| *time && *offset);
        let runs = offsets.chunk_by(|before, after| jumped.next() == Some(false) && after.time_s >= before.time_s);
        Self(runs.map(fit_segment).collect())
    }

    /// Through pairs of a time and an offset, of which only the finite count.
    pub fn through(pairs: &[(f64, f64)]) -> Self {
        let finite = pairs.iter().filter(|(time_s, offset_s)| time_s.is_finite() && offset_s.is_finite());
        Self::fit(&finite.map(|&(time_s, offset_s)| Offset { time_s, offset_s }).collect::<Vec<_>>())
    }

    /// The stored time that is synchronised to `time_s`, before any reset.
    pub fn stored(&self, time_s: f64) -> f64 {
        self.0.first().map_or(time_s, |line| (time_s - line.intercept_s) / (1.0 + line.slope))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_resets(&self) -> bool {
        self.0.len() > 1
    }

    /// The segment of a sample that follows one in `segment`: it moves on once the timestamp is as
    /// near to the start of the next as to the end of its own.
    pub fn segment_of(&self, time_s: f64, mut segment: usize) -> usize {
        while let Some([own, next]) = self.0.get(segment..segment + 2)
            && (time_s - own.last_s).abs() >= (time_s - next.first_s).abs()
        {
            segment += 1;
        }
        segment
    }

    /// A stored time just before the one that is synchronised to `time_s`, on a clock without resets.
    pub fn stored_before(&self, time_s: f64) -> Option<f64> {
        /// Far more than the rounding of any timestamp.
        const MARGIN_S: f64 = 1e-3;
        let [line] = self.0[..] else { return None };
        (line.slope > -1.0).then(|| self.stored(time_s) - MARGIN_S)
    }

    pub fn synchronize(&self, time_s: f64, segment: usize) -> f64 {
        self.0.get(segment).map_or(time_s, |line| time_s + (line.intercept_s + line.slope * time_s))
    }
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
    let (first_s, last_s) = (offsets[0].time_s, offsets[offsets.len() - 1].time_s);
    Segment { first_s, last_s, intercept_s: level_s - slope * mean_s, slope }
}
