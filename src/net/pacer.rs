//! Keeps to a schedule on the LSL clock.

use std::time::Duration;

use super::local_clock;
use crate::model::Stop;

/// The longest sleep, so that a stop is noticed.
const LONGEST_SLEEP_S: f64 = 0.1;

pub trait Clock {
    fn now_s(&self) -> f64;
    fn sleep(&mut self, duration: Duration);
}

pub struct LslClock;

impl Clock for LslClock {
    fn now_s(&self) -> f64 {
        local_clock()
    }

    fn sleep(&mut self, duration: Duration) {
        std::thread::sleep(duration);
    }
}

/// Waits for deadlines counted from its start, so a late sample never delays the next.
pub struct Pacer<C = LslClock> {
    clock: C,
    start_s: f64,
}

impl Pacer {
    /// A schedule that starts now.
    pub fn start() -> Self {
        Self { clock: LslClock, start_s: local_clock() }
    }
}

impl<C: Clock> Pacer<C> {
    /// Sleeps until `elapsed_s` after the start and returns that deadline on the LSL clock, or
    /// `None` if stopped first. It does not spin: that would gain 0.1 ms for a quarter of a core.
    pub fn wait_until(&mut self, elapsed_s: f64, stop: &Stop) -> Option<f64> {
        let deadline_s = self.start_s + elapsed_s;
        while !stop.is_requested() {
            let left_s = deadline_s - self.clock.now_s();
            if left_s <= 0.0 {
                return Some(deadline_s);
            }
            self.clock.sleep(Duration::from_secs_f64(left_s.min(LONGEST_SLEEP_S)));
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Oversleeps by 3 ms each time.
    struct LateClock(f64);

    impl Clock for LateClock {
        fn now_s(&self) -> f64 {
            self.0
        }

        fn sleep(&mut self, duration: Duration) {
            self.0 += duration.as_secs_f64() + 0.003;
        }
    }

    #[test]
    fn lateness_does_not_add_up() {
        let mut pacer = Pacer { clock: LateClock(500.0), start_s: 500.0 };
        let stamps: Vec<_> =
            (0..=6000).map(|frame| pacer.wait_until(f64::from(frame) / 60.0, &Stop::default())).collect();
        assert_eq!(stamps[6000], Some(600.0));
        assert!((600.0..600.0031).contains(&pacer.clock.0), "{}", pacer.clock.0);
    }

    #[test]
    fn a_stop_ends_the_wait() {
        let stop = Stop::default();
        stop.request();
        assert_eq!(Pacer { clock: LateClock(0.0), start_s: 0.0 }.wait_until(1e6, &stop), None);
    }
}
