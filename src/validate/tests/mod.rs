//! Each test breaks a conforming stream in one way, and expects that one cause to be reported.

mod frames;
mod headers;
mod samples;

use proptest::test_runner::{Config, RngSeed};

use super::{Report, Validator};
use crate::model::{Event, Header, Object, Transform};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() }
}

fn header(objects: usize, rate_hz: f64) -> Header {
    let object = |index| Object::new(format!("Thing_{index}"), ["Enemy", "TeamMate"][index % 2]);
    Header::transforms("S", rate_hz, (0..objects).map(object).collect()).unwrap()
}

fn at_rest(objects: usize) -> Vec<f32> {
    Transform::IDENTITY.channels().repeat(objects)
}

/// Feeds `seconds` of one object at 60 Hz, from its position and rotation at each time.
fn perform(validator: &mut Validator, seconds: u16, pose: impl Fn(f32) -> ([f32; 3], [f32; 4])) {
    for frame in 0..seconds * 60 {
        let (position, rotation) = pose(f32::from(frame) / 60.0);
        let values = Transform { position, rotation, ..Transform::IDENTITY }.channels();
        validator.add(Event::sample(f64::from(frame) / 60.0, &values));
    }
}

fn rules(report: &Report) -> Vec<&'static str> {
    report.findings.iter().map(|finding| finding.rule.name).collect()
}
