//! Keeps to a schedule on the LSL clock.

use std::time::Duration;

use super::local_clock;
use crate::model::Stop;

/// The longest sleep, so that a stop is noticed.
const LONGEST_SLEEP_S: f64 = 0.1;
/// A sleep ends about this late, so the end of a wait is spent watching the clock instead…
const SPIN_S: f64 = 0.0003;
/// …but never more than this share of it, which bounds the cost at any rate.
const SPIN_SHARE: f64 = 0.02;

pub trait Clock {
    fn now_s(&self) -> f64;
    fn sleep(&mut self, duration: Duration);
    fn spin(&mut self);
}

pub struct LslClock;

impl Clock for LslClock {
    fn now_s(&self) -> f64 {
        local_clock()
    }

    fn sleep(&mut self, duration: Duration) {
        std::thread::sleep(duration);
    }

    fn spin(&mut self) {
        std::hint::spin_loop();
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
    /// Waits until `elapsed_s` after the start and returns that deadline on the LSL clock, or
    /// `None` if stopped first.
    pub fn wait_until(&mut self, elapsed_s: f64, stop: &Stop) -> Option<f64> {
        let deadline_s = self.start_s + elapsed_s;
        let spin_s = ((deadline_s - self.clock.now_s()) * SPIN_SHARE).min(SPIN_S);
        while !stop.is_requested() {
            let left_s = deadline_s - self.clock.now_s();
            if left_s <= 0.0 {
                return Some(deadline_s);
            } else if left_s > spin_s {
                self.clock.sleep(Duration::from_secs_f64((left_s - spin_s).min(LONGEST_SLEEP_S)));
            } else {
                self.clock.spin();
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct FakeClock {
        now_s: f64,
        oversleep_s: f64,
        spun_s: f64,
    }

    impl Clock for FakeClock {
        fn now_s(&self) -> f64 {
            self.now_s
        }

        fn sleep(&mut self, duration: Duration) {
            self.now_s += duration.as_secs_f64() + self.oversleep_s;
        }

        fn spin(&mut self) {
            (self.now_s, self.spun_s) = (self.now_s + 1e-6, self.spun_s + 1e-6);
        }
    }

    fn pacer(oversleep_s: f64) -> Pacer<FakeClock> {
        Pacer { clock: FakeClock { now_s: 500.0, oversleep_s, spun_s: 0.0 }, start_s: 500.0 }
    }

    /// The clock after 100 seconds of frames.
    fn paced(rate_hz: u32, oversleep_s: f64) -> FakeClock {
        let mut pacer = pacer(oversleep_s);
        let due = (0..=100 * rate_hz).map(|frame| f64::from(frame) / f64::from(rate_hz));
        let stamps: Vec<_> = due.map(|elapsed_s| pacer.wait_until(elapsed_s, &Stop::default())).collect();
        assert_eq!(stamps.last(), Some(&Some(600.0)));
        pacer.clock
    }

    #[test]
    fn lateness_does_not_add_up() {
        assert!((600.0..600.0031).contains(&paced(60, 0.003).now_s));
    }

    #[test]
    fn a_usual_oversleep_makes_no_frame_late() {
        assert!((600.0..600.000_002).contains(&paced(60, 0.0002).now_s));
    }

    #[test]
    fn spinning_takes_a_small_share_of_the_time_at_any_rate() {
        for rate_hz in [1, 60, 1000, 10_000] {
            assert!(paced(rate_hz, 1e-6).spun_s < 2.1, "{rate_hz} Hz");
        }
    }

    #[test]
    fn a_stop_ends_the_wait() {
        let stop = Stop::default();
        stop.request();
        assert_eq!(pacer(0.0).wait_until(1e6, &stop), None);
    }
}
