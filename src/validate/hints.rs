//! Likely mistakes of frame or unit. Values cannot prove one, so hints never change a verdict.

use serde::Serialize;

/// Poses are looked at this often, which also evens out a tracker's noise.
const PERIOD_S: f64 = 0.05;
/// Faster than this over the ground, and further out than that, is more likely centimetres.
const FAST: f32 = 20.0;
const FAR: f32 = 30.0;
/// The height of a person or a table, in centimetres.
const BODY_HEIGHT: std::ops::Range<f32> = 40.0..250.0;

/// A likely mistake of frame or unit.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Hint {
    /// Scripts match on it.
    #[serde(rename = "hint")]
    pub name: &'static str,
    /// What it looks like, and what to do.
    pub message: &'static str,
}

pub const HINTS: [Hint; 3] = [
    Hint {
        name: "centimeters",
        message: "The speeds and distances look like centimetres. If they are, divide positions by 100.",
    },
    Hint {
        name: "z-up",
        message: "Z is constant while Y varies, as in a Z-up frame. Y is up here: from Unreal, send (Y, Z, X).",
    },
    Hint {
        name: "w-first",
        message: "Objects are upside down, and would be upright if W were the first value. Send x, y, z, w.",
    },
];

/// What one object has done.
#[derive(Debug, Clone, Default)]
struct Track {
    last: Option<[f32; 3]>,
    low: [f32; 3],
    high: [f32; 3],
    /// Steps that moved it over the ground, and those among them that were fast.
    moves: u32,
    fast_moves: u32,
    /// Steps along Y that also went along X or were turned about Z alone, unlike a fall or a lift.
    planar_moves: u32,
}

impl Track {
    fn range(&self, axis: usize) -> f32 {
        self.high[axis] - self.low[axis]
    }

    fn is_flat(&self, axis: usize) -> bool {
        self.range(axis) <= 0.02 * self.range(0).max(self.range(1)).max(self.range(2))
    }
}

#[derive(Debug, Clone, Default)]
pub struct Motion {
    tracks: Vec<Track>,
    last_s: Option<f64>,
    rotations: u64,
    upside_down: u64,
}

impl Motion {
    pub fn add(&mut self, time_s: f64, blocks: &[[f32; 10]]) {
        let elapsed_s = self.last_s.map_or(f64::INFINITY, |last_s| (time_s - last_s).abs());
        if elapsed_s < PERIOD_S {
            return;
        }
        self.last_s = Some(time_s);
        self.tracks.resize_with(blocks.len(), Track::default);
        for (track, &[px, py, pz, x, y, z, w, ..]) in self.tracks.iter_mut().zip(blocks) {
            if (x * x + y * y + z * z + w * w - 1.0).abs() < 0.1 {
                self.rotations += 1;
                // The object's up has a Y of 1 - 2(x² + z²); with W first it is the opposite.
                self.upside_down += u64::from(x * x + z * z > 0.9);
            }
            let position = [px, py, pz];
            if !(px + py + pz).is_finite() {
                continue;
            }
            let Some(last) = track.last.replace(position) else {
                (track.low, track.high) = (position, position);
                continue;
            };
            for (axis, value) in position.into_iter().enumerate() {
                (track.low[axis], track.high[axis]) = (track.low[axis].min(value), track.high[axis].max(value));
            }
            let [vx, vy, vz] = [0, 1, 2].map(|axis| (position[axis] - last[axis]).abs() / elapsed_s as f32);
            let is_turned_about_z = x.abs() + y.abs() < 1e-3 && z.abs() > 0.05;
            let is_planar = vy > 0.01 && (vx > 0.1 * vy || is_turned_about_z);
            // A fall is fast in metres too, so Y counts only where it looks like ground.
            let speed = (vx * vx + vz * vz + if is_planar && vz == 0.0 { vy * vy } else { 0.0 }).sqrt();
            track.moves = track.moves.saturating_add((speed > 0.5).into());
            track.fast_moves = track.fast_moves.saturating_add((speed > FAST).into());
            track.planar_moves = track.planar_moves.saturating_add(is_planar.into());
        }
    }

    pub fn hints(&self) -> Vec<Hint> {
        let count = |test: &dyn Fn(&Track) -> bool| self.tracks.iter().filter(|track| test(track)).count();
        let is_far = |track: &Track| track.low.iter().chain(&track.high).any(|value| value.abs() > FAR);
        let racing = count(&|track| track.fast_moves >= 3 && track.fast_moves > track.moves / 2 && is_far(track));
        let aloft = count(&|track| track.moves > 0 && track.range(1) == 0.0 && BODY_HEIGHT.contains(&track.low[1]));
        let is_centimeters = 2 * racing.max(aloft) > count(&|track| track.moves > 0);

        let moving = count(&|track| (0..3).any(|axis| track.range(axis) > 0.05));
        let z_up =
            count(&|track| track.planar_moves >= 3 && track.range(1) > 0.05 && track.is_flat(2) && !track.is_flat(1));
        let is_w_first = self.upside_down * 10 > self.rotations * 9;
        let shown = [is_centimeters, 2 * z_up > moving, is_w_first];
        HINTS.into_iter().zip(shown).filter_map(|(hint, is_shown)| is_shown.then_some(hint)).collect()
    }
}
