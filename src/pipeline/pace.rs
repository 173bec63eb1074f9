//! A stream in real time.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::model::{Event, OwnedEvent, Result, Source, delegate};

/// The longest sleep, so that a stop is noticed.
pub(super) const LONGEST_SLEEP: Duration = Duration::from_millis(100);
/// A sleep ends about this late, so the end of a wait is spent watching the clock instead…
const SPIN_S: f64 = 0.0003;
/// …but never more than this share of it, which bounds the cost at any rate.
const SPIN_SHARE: f64 = 0.02;
/// An event that is this late was held up.
const HELD_UP_S: f64 = 0.25;

/// Waits for deadlines counted from the first, so a late one never delays the next.
pub(super) struct Pacer {
    timer: Box<dyn Timer + Send>,
    pub speed: f64,
    catches_up: bool,
    /// A timestamp, and when it was due.
    anchor: Option<(f64, f64)>,
}

#[derive(Clone, Copy)]
pub(super) struct Deadline {
    pub due_s: f64,
    /// How much of the wait for it to spend watching the clock.
    spin_s: f64,
}

trait Timer {
    fn now_s(&self) -> f64;
    fn sleep(&mut self, duration: Duration);
    fn spin(&mut self);
}

impl Timer for fn() -> f64 {
    fn now_s(&self) -> f64 {
        self()
    }

    fn sleep(&mut self, duration: Duration) {
        std::thread::sleep(duration);
    }

    fn spin(&mut self) {
        std::hint::spin_loop();
    }
}

fn system_clock() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

impl Pacer {
    pub fn new(now_s: fn() -> f64, speed: f64) -> Self {
        Self { timer: Box::new(now_s), speed, catches_up: true, anchor: None }
    }

    /// The next deadline is now, and later ones count from it.
    pub fn restart(&mut self) {
        self.anchor = None;
    }

    /// When the event with this timestamp is due.
    pub fn deadline(&mut self, time_s: f64) -> Deadline {
        let now_s = self.timer.now_s();
        let due_s = self.anchor.map(|(first_s, start_s)| start_s + (time_s - first_s) / self.speed);
        let Some(due_s) = due_s.filter(|due_s| self.catches_up || now_s - due_s < HELD_UP_S) else {
            self.anchor = Some((time_s, now_s));
            return Deadline { due_s: now_s, spin_s: 0.0 };
        };
        Deadline { due_s, spin_s: ((due_s - now_s) * SPIN_SHARE).clamp(0.0, SPIN_S) }
    }

    /// Returns false if it is not due yet after the longest sleep.
    pub fn wait(&mut self, Deadline { due_s, spin_s }: Deadline) -> bool {
        loop {
            let left_s = due_s - self.timer.now_s();
            if left_s - spin_s > LONGEST_SLEEP.as_secs_f64() {
                self.timer.sleep(LONGEST_SLEEP);
                return false;
            } else if left_s > spin_s {
                self.timer.sleep(Duration::from_secs_f64(left_s - spin_s));
            } else if left_s > 0.0 {
                self.timer.spin();
            } else {
                return true;
            }
        }
    }
}

/// A source that yields each sample and message when it is due, and [`Event::Idle`] until then.
pub struct Paced<S> {
    source: S,
    pacer: Pacer,
    tells_offset: bool,
    event: OwnedEvent,
    /// That of `event`, if it has not been yielded yet.
    deadline: Option<Deadline>,
}

impl<S: Source> Paced<S> {
    /// At `speed` times real time. The timestamps stay as they are.
    pub fn new(source: S, speed: f64) -> Self {
        let pacer = Pacer::new(system_clock, speed);
        Self { source, pacer, tells_offset: false, event: OwnedEvent::default(), deadline: None }
    }

    /// In real time by the clock `now_s`, such as LSL's. It starts with the [`Event::ClockOffset`]
    /// that puts each timestamp at its deadline on that clock, in place of the source's own.
    pub fn on_clock(source: S, now_s: fn() -> f64) -> Self {
        Self { pacer: Pacer::new(now_s, 1.0), tells_offset: true, ..Self::new(source, 1.0) }
    }

    /// After being held up it goes on from where it is, rather than rush: for a run that is watched.
    #[must_use]
    pub fn without_catching_up(mut self) -> Self {
        self.pacer.catches_up = false;
        self
    }
}

impl<S: Source> Source for Paced<S> {
    delegate!(self => self.source; header, extent, take_warnings, is_complete);

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        if self.deadline.is_none() {
            let Some(event) = self.source.next_event()? else { return Ok(None) };
            let is_replaced = self.tells_offset && matches!(event, Event::ClockOffset { .. });
            self.event.set(if is_replaced { Event::Idle } else { event });
            if let Some(time_s) = event.time_s().filter(|time_s| time_s.is_finite()) {
                let is_first = self.pacer.anchor.is_none();
                let deadline = *self.deadline.insert(self.pacer.deadline(time_s));
                if is_first && self.tells_offset {
                    return Ok(Some(Event::ClockOffset { time_s, offset_s: deadline.due_s - time_s }));
                }
            }
        }
        if self.deadline.is_some_and(|deadline| !self.pacer.wait(deadline)) {
            return Ok(Some(Event::Idle));
        }
        self.deadline = None;
        Ok(Some(self.event.get()))
    }

    fn next_stream(&mut self) -> Result<bool> {
        self.pacer.restart();
        self.source.next_stream()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;
    use crate::pipeline::tests::{file, times};

    #[derive(Clone, Copy, Default)]
    struct Fake {
        now_s: f64,
        oversleep_s: f64,
        spun_s: f64,
    }

    impl Timer for Arc<Mutex<Fake>> {
        fn now_s(&self) -> f64 {
            self.lock().unwrap().now_s
        }

        fn sleep(&mut self, duration: Duration) {
            let fake = &mut *self.lock().unwrap();
            fake.now_s += duration.as_secs_f64() + fake.oversleep_s;
        }

        fn spin(&mut self) {
            let fake = &mut *self.lock().unwrap();
            (fake.now_s, fake.spun_s) = (fake.now_s + 1e-6, fake.spun_s + 1e-6);
        }
    }

    fn faked(stamps: &[f64], oversleep_s: f64) -> (Paced<impl Source + use<>>, Arc<Mutex<Fake>>) {
        let fake = Arc::new(Mutex::new(Fake { now_s: 500.0, oversleep_s, spun_s: 0.0 }));
        let mut source = Paced::on_clock(file(stamps), system_clock);
        source.pacer.timer = Box::new(Arc::clone(&fake));
        (source, fake)
    }

    /// The clock after 100 seconds of frames.
    fn paced(rate_hz: u32, oversleep_s: f64) -> Fake {
        let stamps: Vec<_> = (0..=100 * rate_hz).map(|frame| 7.0 + f64::from(frame) / f64::from(rate_hz)).collect();
        let (mut source, fake) = faked(&stamps, oversleep_s);
        assert_eq!(source.next_event().unwrap(), Some(Event::ClockOffset { time_s: 7.0, offset_s: 493.0 }));
        assert_eq!(times(&mut source, usize::MAX), stamps);
        *fake.lock().unwrap()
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
    fn a_long_wait_gives_the_caller_its_turn() {
        let (mut source, fake) = faked(&[0.0, 1e6], 0.0);
        times(&mut source, 1);
        assert_eq!(source.next_event().unwrap(), Some(Event::Idle));
        assert!(fake.now_s() < 500.2);
    }

    #[test]
    fn a_run_that_was_held_up_catches_up_unless_it_is_watched() {
        for (catches_up, end_s) in [(true, 510.0), (false, 511.0)] {
            let (mut source, fake) = faked(&[0.0, 1.0, 2.0], 0.0);
            source.pacer.catches_up = catches_up;
            times(&mut source, 1);
            fake.lock().unwrap().now_s += 10.0;
            times(&mut source, 2);
            assert!((fake.now_s() - end_s).abs() < 1e-3);
        }
    }
}
