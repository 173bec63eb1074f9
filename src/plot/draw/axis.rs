//! An axis: its range, and round numbers along it.

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

impl Range {
    /// Around the finite values, with a margin of this share on each side, and never narrower than `least`.
    pub fn around(values: impl IntoIterator<Item = f64>, margin: f64, least: f64) -> Self {
        let finite = values.into_iter().filter(|value| value.abs() < 1e300);
        let (low, high) = finite.map(|v| (v, v)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        // Below this, the ticks would differ only in digits that a float32 does not have.
        let least = least.max(low.abs().max(high.abs()) * 1e-5);
        let range = Self { low, high }.widened(((high - low) * (1.0 + 2.0 * margin)).max(least));
        // A speed or a distance gets no negative ticks.
        if low >= 0.0 && range.low < 0.0 && high - low < least {
            return Self { low: -margin * least, high: least };
        }
        range
    }

    pub fn span(self) -> f64 {
        self.high - self.low
    }

    pub fn widened(self, span: f64) -> Self {
        let more = (span - self.span()) / 2.0;
        Self { low: self.low - more, high: self.high + more }
    }

    /// 0 at the low end, 1 at the high end.
    pub fn share(self, value: f64) -> f64 {
        (value - self.low) / self.span()
    }

    /// The smallest of 1, 2 and 5 times a power of ten that gives at most `count` intervals.
    pub fn step(self, count: f64) -> f64 {
        let rough = self.span() / count.max(2.0);
        let power = libm::pow(10.0, libm::log10(rough).floor());
        [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power).find(|&step| step >= rough).unwrap_or(10.0 * power)
    }

    pub fn ticks(self, step: f64) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-libm::log10(step) - 1e-9).ceil().max(0.0) as usize;
        let indices = (self.low / step - 1e-9).ceil() as i64..=(self.high / step + 1e-9).floor() as i64;
        indices.take(200).map(move |index| {
            let value = index as f64 * step;
            let is_plain = index == 0 || (1e-5..1e6).contains(&step);
            let text = if is_plain {
                format!("{value:.0$}", if index == 0 { 0 } else { decimals })
            } else {
                format!("{:e}", value as f32)
            };
            (value, text.replace('-', "−"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64]) -> Vec<String> {
        let range = Range::around(values.iter().copied(), 0.0, 0.01);
        range.ticks(range.step(5.0)).map(|(_, text)| text).collect()
    }

    #[test]
    fn ticks_are_round_and_as_short_as_their_step_allows() {
        assert_eq!(labels(&[-0.25, f64::NAN, 0.61]), ["−0.2", "0", "0.2", "0.4", "0.6"]);
        assert_eq!(labels(&[0.0, 3600.0]), ["0", "1000", "2000", "3000"]);
        assert_eq!(labels(&[0.0, 3e38]), ["0", "1e38", "2e38", "3e38"]);
    }

    #[test]
    fn a_constant_or_nothing_still_has_an_axis() {
        assert!(labels(&[2.0, 2.0]).contains(&"2.000".to_string()));
        assert_eq!(labels(&[])[0], "0");
    }
}
