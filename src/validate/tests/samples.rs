use proptest::prelude::*;

use super::{at_rest, header, rules, seeded};
use crate::model::{Event, Sink};
use crate::validate::{Report, Validator};

fn timed(nominal_hz: f64, times: impl IntoIterator<Item = f64>) -> Report {
    let mut validator = Validator::new(&header(1, nominal_hz));
    times.into_iter().for_each(|time_s| validator.add(Event::sample(time_s, &at_rest(1))));
    validator.report()
}

fn ticks(rate_hz: f64, frames: impl IntoIterator<Item = u32>) -> impl Iterator<Item = f64> {
    frames.into_iter().map(move |frame| 700.0 + f64::from(frame) / rate_hz)
}

/// 6 s of a live stream whose machine's clock is 500 s behind ours. `stamp` is given that clock.
fn live(first_frame: u32, last_frame: u32, stamp: impl Fn(f64) -> f64) -> Validator {
    let mut validator = Validator::new(&header(1, 60.0));
    validator.add_live(Event::ClockOffset { time_s: 200.0, offset_s: 500.0 }, 700.0);
    let values = at_rest(1);
    for (frame, now_s) in (0..).zip(ticks(60.0, 0..360)) {
        let is_sent = (first_frame..last_frame).contains(&frame);
        validator.add_live(Event::Idle, now_s);
        if is_sent {
            validator.add_live(Event::sample(stamp(now_s - 500.0), &values), now_s);
        }
    }
    validator
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn a_wrong_value_is_placed(objects in 1..9usize, object_index in 0..8usize, frame in 0..30u64, pick in 0..60usize) {
        let object_index = object_index % objects;
        let (any, scale) = (pick % 10, 7 + pick % 3);
        let cases = [
            (any, [f32::NAN, f32::INFINITY, f32::NEG_INFINITY][pick % 3], Some(("value-not-finite", any))),
            (6, 0.0, Some(("quaternion-zero", 3))),
            (6, [1.0011, 0.9989, -90.0, 1e30][pick % 4], Some(("quaternion-norm", 3))),
            (6, [1.00099, 0.99901, -1.0][pick % 3], None),
            (scale, [0.0, -0.0, -1.0][pick / 20], Some(("scale-not-positive", scale))),
            (scale, [1e-40, f32::MAX][pick % 2], None),
        ];
        for (component, value, expected) in cases {
            let mut validator = Validator::new(&header(objects, 60.0));
            for (index, time_s) in (0..).zip(ticks(60.0, 0..30)) {
                let mut values = at_rest(objects);
                if index >= frame {
                    values[object_index * 10 + component] = value;
                }
                validator.add(Event::sample(time_s, &values));
            }
            let findings = validator.report().findings;
            let seen: Vec<_> =
                findings.iter().map(|f| (f.rule.name, f.place.channel, f.place.sample, f.count)).collect();
            let due = expected.map(|(rule, component)| (rule, Some(object_index * 10 + component), Some(frame), 30 - frame));
            prop_assert_eq!(seen, Vec::from_iter(due));
        }
    }

    #[test]
    fn one_mistake_of_timing_is_one_finding(rate_hz in 1.0..2000.0, at in 2..190u32) {
        let with = |odd: u32| ticks(rate_hz, (0..at).chain([odd]).chain(at + 1..200));
        let jittered = || ticks(rate_hz * 10.0, (0..200).map(|frame| frame * 10 + [0, 4, 0, 0][frame as usize % 4]));
        let lost_stamp = ticks(rate_hz, 0..at).chain([f64::NAN]).chain(ticks(rate_hz, at + 1..200));
        let cases: [(Report, &[&str]); 11] = [
            (timed(rate_hz, ticks(rate_hz * 1.049, 0..200)), &[]),
            (timed(rate_hz, ticks(rate_hz * 0.949, 0..200)), &["rate-mismatch"]),
            (timed(rate_hz, ticks(rate_hz * 2.0, 0..9)), &[]),
            (timed(0.0, with(at)), &["rate-undeclared"]),
            (timed(rate_hz, with(0)), &["timestamp-backwards"]),
            (timed(rate_hz, with(at - 1)), &["timestamp-repeated"]),
            (timed(rate_hz, ticks(rate_hz, (0..200).map(|frame| frame / 2 * 2))), &["timestamp-repeated"]),
            (timed(rate_hz, lost_stamp), &["timestamp-not-finite"]),
            (timed(rate_hz, ticks(rate_hz, (0..at).chain(at + 3..900))), &["gap"]),
            (timed(rate_hz, jittered()), &["cadence-uneven"]),
            (timed(0.0, jittered()), &[]),
        ];
        for (index, (report, expected)) in cases.iter().enumerate() {
            prop_assert_eq!(&rules(report), expected, "case {}", index);
        }
    }
}

#[test]
fn a_restart_is_not_also_a_gap() {
    let mut validator = Validator::new(&header(1, 60.0));
    ticks(60.0, 0..50).for_each(|time_s| validator.add(Event::sample(time_s, &at_rest(1))));
    validator.add(Event::Gap);
    ticks(60.0, 150..200).for_each(|time_s| validator.add(Event::sample(time_s, &at_rest(1))));
    assert_eq!(rules(&validator.report()), ["stream-restarted"]);
}

#[test]
fn live_timestamps_must_follow_the_emitters_lsl_clock() {
    assert!(live(0, 360, |clock_s| clock_s - 0.3).report().is_ok(true));
    for wrong_by_s in [-200.0, 1.7e9, 3.0] {
        assert_eq!(rules(&live(0, 360, |clock_s| clock_s + wrong_by_s).report()), ["timestamp-clock"]);
    }
    assert!(rules(&live(0, 360, |clock_s| 200.0 + (clock_s - 200.0) / 4.0).report()).contains(&"timestamp-clock"));
}

#[test]
fn the_first_sample_has_two_seconds() {
    assert!(live(110, 360, |clock_s| clock_s).report().is_ok(true));
    for first_frame in [130, 360] {
        assert_eq!(rules(&live(first_frame, 360, |clock_s| clock_s).report()), ["no-first-sample"]);
    }
}

#[test]
fn silence_at_the_end_is_a_gap_unless_the_outlet_closed() {
    let mut validator = live(0, 100, |clock_s| clock_s);
    assert_eq!(rules(&validator.report()), ["gap"]);
    validator.add_live(Event::Lost, 706.0);
    assert!(validator.report().is_ok(true));
}

#[test]
fn our_own_suspension_is_no_fault_of_the_emitter() {
    let mut validator = live(0, 360, |clock_s| clock_s);
    validator.add_live(Event::Idle, 710.0);
    assert_eq!(rules(&validator.report()), [""; 0]);
    for stamp_s in ticks(60.0, 360..600) {
        validator.add_live(Event::sample(stamp_s - 500.0, &at_rest(1)), 710.001);
    }
    assert_eq!(rules(&validator.report()), [""; 0]);
}

#[test]
fn a_new_structure_needs_a_new_source_id() {
    let (before, mut after) = (header(1, 60.0), header(2, 60.0));
    let mut validator = live(0, 100, |clock_s| clock_s);
    validator.restart(&after).unwrap();
    assert!(validator.report().is_ok(true));
    after.source_id.clone_from(&before.source_id);
    validator.restart(&after).unwrap();
    assert_eq!(rules(&validator.report()), ["structure-changed"]);
}
