//! Lines of any length, thinned as they come so that memory stays flat and no spike is lost.

/// A point that is not finite lifts the pen.
pub type Point = [f64; 2];
const LIFT: Point = [f64::NAN; 2];

/// A value over time: the lowest and the highest of each slice of the time axis.
#[derive(Clone)]
pub struct Series {
    slices: Vec<Slice>,
    slice_s: f64,
    most_slices: usize,
    is_broken: bool,
}

#[derive(Clone, Copy)]
struct Slice {
    low: Point,
    high: Point,
    follows_break: bool,
}

impl Series {
    /// For times that increase from 0.
    pub fn new(most_slices: usize) -> Self {
        Self { slices: Vec::new(), slice_s: 1e-7, most_slices, is_broken: false }
    }

    pub fn push(&mut self, time_s: f64, value: f64) {
        if !(value.is_finite() && time_s.is_finite()) {
            self.is_broken = true;
            return;
        }
        let follows_break = std::mem::take(&mut self.is_broken);
        self.add(Slice { low: [time_s, value], high: [time_s, value], follows_break });
        while self.slices.len() > self.most_slices {
            self.slice_s *= 2.0;
            std::mem::take(&mut self.slices).into_iter().for_each(|slice| self.add(slice));
        }
    }

    fn add(&mut self, slice: Slice) {
        let index = |slice: &Slice| (slice.low[0] / self.slice_s) as u64;
        match self.slices.last_mut() {
            Some(last) if index(last) == index(&slice) => {
                if slice.low[1] < last.low[1] {
                    last.low = slice.low;
                }
                if slice.high[1] >= last.high[1] {
                    last.high = slice.high;
                }
            }
            _ => self.slices.push(slice),
        }
    }

    pub fn points(&self) -> Vec<Point> {
        let mut points = Vec::new();
        for &Slice { low, high, follows_break } in &self.slices {
            points.extend(follows_break.then_some(LIFT));
            points.extend(if low[0] <= high[0] { [low, high] } else { [high, low] });
        }
        points.dedup();
        points
    }
}

/// A path on the ground, whose points are kept a growing distance apart.
#[derive(Clone)]
pub struct Path {
    points: Vec<Point>,
    last: Option<Point>,
    spacing: f64,
    most_points: usize,
}

impl Path {
    pub fn new(most_points: usize) -> Self {
        Self { points: Vec::new(), last: None, spacing: 1e-6, most_points }
    }

    pub fn push(&mut self, point: Point) {
        let is_finite = point.iter().all(|value| value.is_finite());
        self.last = if is_finite { Some(point) } else { self.last };
        self.add(if is_finite { point } else { LIFT });
        while self.points.len() > self.most_points {
            self.spacing *= 1.5;
            let mut points = std::mem::take(&mut self.points);
            // Thinning cannot remove breaks, so too many of them are bridged.
            if points.iter().filter(|point| point[0].is_nan()).count() > self.most_points / 4 {
                points.retain(|point| !point[0].is_nan());
            }
            points.into_iter().for_each(|point| self.add(point));
        }
    }

    fn add(&mut self, point: Point) {
        let is_new = match self.points.last() {
            Some(last) if last[0].is_nan() || point[0].is_nan() => last[0].is_nan() != point[0].is_nan(),
            Some(last) => (point[0] - last[0]).abs().max((point[1] - last[1]).abs()) >= self.spacing,
            None => !point[0].is_nan(),
        };
        if is_new {
            self.points.push(point);
        }
    }

    pub fn points(&self) -> Vec<Point> {
        self.points.iter().copied().chain(self.last).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_series_stays_small_and_keeps_its_spikes() {
        let mut series = Series::new(100);
        for index in 0..100_000 {
            series.push(
                f64::from(index),
                [(31_415, 9.0), (27_182, -4.0)].iter().find(|s| s.0 == index).map_or(1.0, |s| s.1),
            );
        }
        let points = series.points();
        assert!(points.len() <= 200 && points.contains(&[31_415.0, 9.0]) && points.contains(&[27_182.0, -4.0]));
        assert!(points.is_sorted_by_key(|point| point[0]));
    }

    #[test]
    fn a_value_that_is_no_number_breaks_the_line() {
        let mut series = Series::new(100);
        [1.0, f64::NAN, 2.0].into_iter().zip(0..).for_each(|(value, index)| series.push(f64::from(index), value));
        assert_eq!(series.points().iter().map(|point| point[1].is_nan()).collect::<Vec<_>>(), [false, true, false]);
    }

    #[test]
    fn a_long_path_stays_small_and_keeps_its_ends_even_when_broken_throughout() {
        let mut path = Path::new(50);
        for index in 0..=10_000 {
            path.push([f64::from(index), if index % 2 == 0 { 0.0 } else { f64::NAN }]);
        }
        let points = path.points();
        assert!(points.len() <= 51 && points[0] == [0.0, 0.0] && points.ends_with(&[[10_000.0, 0.0]]));
    }
}
