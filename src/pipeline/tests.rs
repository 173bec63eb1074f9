//! A source to test adaptors on, and the loop's own tests.

use super::*;
use crate::model::{Error, Event, Header, Object, Result, Sink, Source};

/// One object at rest, at these times, among which [`RESTART`] and [`FAILURE`] may stand.
pub struct Stamps {
    header: Header,
    times: Vec<f64>,
    next: usize,
}

const RESTART: f64 = f64::INFINITY;
const FAILURE: f64 = f64::NEG_INFINITY;

pub fn file(times: &[f64]) -> Stamps {
    Stamps { header: Header::transforms("S", 0.0, vec![Object::new("A", "")]).unwrap(), times: times.into(), next: 0 }
}

impl Source for Stamps {
    fn header(&self) -> &Header {
        &self.header
    }

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        let Some(&time_s) = self.times.get(self.next).filter(|&&time_s| time_s != RESTART) else { return Ok(None) };
        self.next += 1;
        if time_s == FAILURE {
            return Err(Error::new("broken"));
        }
        Ok(Some(Event::sample(time_s, &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0])))
    }

    fn seek(&mut self, _: f64) -> Result<()> {
        self.next = 0;
        Ok(())
    }

    fn next_stream(&mut self) -> Result<bool> {
        self.next += 1;
        Ok(self.next < self.times.len())
    }
}

/// Of the next `count` samples.
pub fn times(source: &mut dyn Source, count: usize) -> Vec<f64> {
    let mut times = Vec::new();
    while times.len() < count {
        match source.next_event().unwrap() {
            Some(Event::Sample(sample)) => times.push(sample.time_s),
            Some(_) => {}
            None => break,
        }
    }
    times
}

/// Notes each call by a letter.
#[derive(Default)]
struct Calls {
    letters: String,
    can_follow: bool,
}

impl Sink for Calls {
    fn write(&mut self, _: Event<'_>) -> Result<()> {
        self.letters.push('w');
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.letters.push('f');
        Ok(())
    }

    fn abort(&mut self) -> Result<()> {
        self.letters.push('a');
        Ok(())
    }

    fn restart(&mut self, _: &Header) -> Result<bool> {
        self.letters.push('r');
        Ok(self.can_follow)
    }
}

#[test]
fn a_run_goes_on_through_a_restart_only_if_its_sinks_can() {
    for (can_follow, ending, letters) in [(true, Ending::Finished, "wwrwf"), (false, Ending::Restarted, "wwrf")] {
        let mut sink = Calls { can_follow, ..Calls::default() };
        assert_eq!(run(&mut file(&[0.0, 1.0, RESTART, 2.0]), &mut [&mut sink], &mut ()), Ok(ending));
        assert_eq!(sink.letters, letters);
    }
}

#[test]
fn a_failure_aborts_the_sinks_and_a_stop_finishes_them() {
    struct AfterTwo(u64);
    impl Observer for AfterTwo {
        fn progress(&mut self, samples: u64) {
            self.0 = samples;
        }

        fn should_stop(&mut self) -> bool {
            self.0 == 2
        }
    }
    let (mut failed, mut stopped) = (Calls::default(), Calls::default());
    assert_eq!(run(&mut file(&[0.0, FAILURE]), &mut [&mut failed], &mut ()), Err(Error::new("broken")));
    assert_eq!(run(&mut file(&[0.0, 1.0, 2.0]), &mut [&mut stopped], &mut AfterTwo(0)), Ok(Ending::Stopped));
    assert_eq!([failed.letters, stopped.letters], ["wa", "wwf"]);
}

#[test]
fn a_live_source_is_trimmed_and_resampled_from_its_first_sample() {
    let stamps = [100.0, 100.5, 101.0, 101.5, 102.0];
    assert_eq!(times(&mut Trimmed::new(file(&stamps), Some(0.5), Some(1.5)).unwrap(), 9), [100.5, 101.0]);
    assert_eq!(times(&mut Resampled::new(file(&stamps), 1.0).unwrap(), 9), [100.0, 101.0, 102.0]);
    assert_eq!(times(&mut Resampled::new(file(&[1.0, 2.0, 1e9]), 1.0).unwrap(), 9), [1.0, 2.0, 1e9]);
}

#[test]
fn a_merge_of_no_sources_is_an_error() {
    assert!(Merged::<Stamps>::new(Vec::new()).is_err());
}
