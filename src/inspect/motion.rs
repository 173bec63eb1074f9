//! How far and how fast the objects go, by which a person can tell a wrong unit.

use crate::model::missing::has_nan;
use crate::model::{Header, Sample};
use crate::spec::Receiver;

pub struct Motion {
    /// `None` for a stream without objects.
    receiver: Option<Receiver>,
    low: [f32; 3],
    high: [f32; 3],
    /// Where each object is, and since when. A pose that is held is not a new measurement.
    last: Vec<([f32; 3], f64)>,
    pub greatest_speed: Option<(f64, usize)>,
    /// How many frames lack each object.
    pub missing: Vec<u64>,
}

impl Motion {
    pub fn new(header: &Header) -> Self {
        let (low, high) = ([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);
        Self {
            receiver: Receiver::new(header).ok(),
            low,
            high,
            last: Vec::new(),
            greatest_speed: None,
            missing: vec![0; header.objects.len()],
        }
    }

    pub fn add(&mut self, sample: Sample<'_>) {
        let Some(receiver) = &mut self.receiver else { return };
        let transforms = receiver.exact(sample.values);
        self.last.resize(transforms.len(), ([f32::NAN; 3], f64::NAN));
        for (index, (transform, (before, since_s))) in transforms.iter().zip(&mut self.last).enumerate() {
            let position = transform.position;
            if sample.is_missing(index) || has_nan(&transform.channels()) {
                self.missing[index] += 1;
                continue;
            } else if position == *before || !position.iter().all(|value| value.is_finite()) {
                continue;
            }
            // Plain comparisons, since `min` and `max` pay for NaN.
            for (axis, value) in position.into_iter().enumerate() {
                self.low[axis] = if value < self.low[axis] { value } else { self.low[axis] };
                self.high[axis] = if value > self.high[axis] { value } else { self.high[axis] };
            }
            let steps = position.iter().zip(*before).map(|(to, from)| f64::from(*to) - f64::from(from));
            let (squared, interval_s) = (steps.map(|step| step * step).sum::<f64>(), sample.time_s - *since_s);
            let greatest = self.greatest_speed.map_or(0.0, |(greatest, _)| greatest);
            if interval_s > 0.0 && squared > (greatest * interval_s).powi(2) {
                let speed = squared.sqrt() / interval_s;
                self.greatest_speed =
                    (speed.is_finite() && speed > greatest).then_some((speed, index)).or(self.greatest_speed);
            }
            (*before, *since_s) = (position, sample.time_s);
        }
    }

    /// The next sample does not follow from the last.
    pub fn interrupt(&mut self) {
        self.last.clear();
    }

    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        (self.low[0] <= self.high[0]).then_some([self.low, self.high])
    }
}
