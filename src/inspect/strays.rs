//! Finds single timestamps that are days or decades from their neighbours, as a zero is among dates.

use crate::model::text::counted;

/// Longer than any rest within one recording.
const FAR_S: f64 = 12.0 * 3600.0;

#[derive(Default)]
pub struct Strays {
    samples: u64,
    last_s: Option<f64>,
    /// The last sample is close to the one before it.
    is_last_placed: bool,
    count: u64,
    /// The first one's index and timestamp.
    first: Option<(u64, f64)>,
}

impl Strays {
    pub fn add(&mut self, time_s: f64) {
        let is_far = self.last_s.is_some_and(|last_s| (time_s - last_s).abs() > FAR_S);
        if is_far {
            self.judge_last();
        }
        self.is_last_placed = self.samples > 0 && !is_far;
        self.last_s = Some(time_s);
        self.samples += 1;
    }

    /// The source restarted, and may have another clock.
    pub fn interrupt(&mut self) {
        self.last_s = None;
    }

    fn judge_last(&mut self) {
        if let Some(last_s) = self.last_s.take().filter(|_| !self.is_last_placed) {
            self.count += 1;
            self.first.get_or_insert((self.samples - 1, last_s));
        }
    }

    /// Call it at the end. Where most samples are far apart, that is the stream's own pace.
    pub fn warning(&mut self) -> Option<String> {
        self.judge_last();
        let (sample, time_s) = self.first.filter(|_| 2 * self.count < self.samples)?;
        let others =
            if self.count > 1 { format!(" (and {})", counted(self.count - 1, "other")) } else { String::new() };
        Some(format!(
            "the timestamp of sample {sample}{others}, {time_s} s, is more than 12 hours from its neighbours: \
             durations, ranges and rates that count from it are wrong"
        ))
    }
}
