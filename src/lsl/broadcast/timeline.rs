//! When each sample of a file is due, counted from the start of the replay.

/// A file full of jumps must not bury the terminal.
const JUMPS_TOLD: u64 = 5;

/// Keeps a file's own spacing, and closes it up over loops and jumps.
#[derive(Debug, Clone)]
pub struct Timeline {
    speed: f64,
    /// The interval put over a loop's seam or a jump.
    seam_s: f64,
    max_gap_s: f64,
    /// A timestamp and its place on the timeline. Places count from it, so errors do not add up.
    anchor: (f64, f64),
    /// The last timestamp and its place.
    last: Option<(f64, f64)>,
    is_at_seam: bool,
    is_first_lap: bool,
    frame: u64,
    jumps: u64,
}

impl Timeline {
    pub fn new(speed: f64, seam_s: f64, max_gap_s: f64) -> Self {
        let anchor = (0.0, 0.0);
        Self { speed, seam_s, max_gap_s, anchor, last: None, is_at_seam: true, is_first_lap: true, frame: 0, jumps: 0 }
    }

    pub fn start_over(&mut self) {
        (self.is_at_seam, self.is_first_lap) = (true, false);
    }

    /// The seconds from the start at which this sample is due, and a warning if it follows a jump.
    pub fn place(&mut self, time_s: f64) -> (f64, Option<String>) {
        let step_s = self.last.map_or(0.0, |(last_s, _)| time_s - last_s);
        let is_jump = !self.is_at_seam && !(0.0..=self.max_gap_s).contains(&step_s);
        let place_s = if is_jump || self.is_at_seam {
            self.anchor = (time_s, self.last.map_or(0.0, |(_, place_s)| place_s + self.seam_s));
            self.anchor.1
        } else {
            self.anchor.1 + (time_s - self.anchor.0)
        };
        let is_news = is_jump && self.is_first_lap;
        self.jumps += u64::from(is_news);
        let warning = (is_news && self.jumps <= JUMPS_TOLD).then(|| self.describe(step_s));
        (self.last, self.is_at_seam, self.frame) = (Some((time_s, place_s)), false, self.frame + 1);
        (place_s / self.speed, warning)
    }

    /// When a moment near the last sample is due.
    pub fn due_s(&self, time_s: f64) -> f64 {
        (self.anchor.1 + (time_s - self.anchor.0)) / self.speed
    }

    fn describe(&self, step_s: f64) -> String {
        let jump = if step_s < 0.0 {
            format!("{:.3} s backwards", -step_s)
        } else if step_s > 0.0 {
            format!("{step_s:.3} s forwards, which is more than --max-gap")
        } else {
            "to or from a timestamp that is not a number".into()
        };
        format!("at frame {} time jumps {jump}; the jump is skipped", self.frame)
    }

    pub fn untold_jumps(&self) -> Option<String> {
        (self.jumps > JUMPS_TOLD).then(|| format!("{} jumps in time were skipped in all", self.jumps))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn laps_of_any_length_are_evenly_spaced() {
        for frames in [1, 2, 101] {
            let mut timeline = Timeline::new(2.0, 1.0 / 60.0, 60.0);
            for sent in 0..frames * 1000 {
                let (place_s, warning) = timeline.place(4000.0 + f64::from(sent % frames) / 60.0);
                assert!((place_s - f64::from(sent) / 120.0).abs() < 1e-8 && warning.is_none(), "{frames}: {sent}");
                if (sent + 1) % frames == 0 {
                    timeline.start_over();
                }
            }
        }
    }

    #[test]
    fn irregular_spacing_is_kept_and_jumps_are_closed_up() {
        let mut timeline = Timeline::new(1.0, 0.5, 60.0);
        let placed = [10.0, 10.25, 70.25, 3.0, 4.0, 65.0, f64::NAN, 66.0, 66.0].map(|time_s| timeline.place(time_s));
        assert_eq!(
            placed.each_ref().map(|placed| placed.0),
            [0.0, 0.25, 60.25, 60.75, 61.75, 62.25, 62.75, 63.25, 63.25]
        );
        assert!(placed[3].1.as_ref().unwrap().starts_with("at frame 3 time jumps 67.250 s backwards"));
        assert!(placed[5].1.as_ref().unwrap().contains("61.000 s forwards"));
        assert_eq!(placed.iter().filter(|placed| placed.1.is_some()).count(), 4);
    }
}
