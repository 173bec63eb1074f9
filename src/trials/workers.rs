//! Work on several threads, with its results in order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use crate::model::{Result, Stop};

/// How far workers may run ahead of a trial that is slow, since results wait in memory for it.
const LEAD: u64 = 10_000;

/// Runs `work(worker, index)` for each index below `count` on `jobs` threads, and hands the
/// results to `take` in order. The first error ends it; `stop` tells work under way to give up.
pub fn in_order<T: Send>(
    count: u64,
    jobs: usize,
    stop: &Stop,
    work: impl Fn(usize, u64) -> Result<T> + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let next = AtomicU64::new(0);
    let taken = AtomicU64::new(0);
    let run_worker = |worker, results: mpsc::Sender<_>| {
        while !stop.is_requested() {
            if next.load(Ordering::Relaxed).saturating_sub(taken.load(Ordering::Relaxed)) > LEAD {
                std::thread::sleep(Duration::from_millis(10));
                continue;
            }
            let index = next.fetch_add(1, Ordering::Relaxed);
            if index >= count || results.send((index, work(worker, index))).is_err() {
                return;
            }
        }
    };
    std::thread::scope(|scope| {
        let mut gather = || {
            let (sender, results) = mpsc::channel();
            for worker in 0..count.min(jobs as u64) as usize {
                let sender = sender.clone();
                std::thread::Builder::new().spawn_scoped(scope, move || run_worker(worker, sender))?;
            }
            drop(sender);
            let mut early = BTreeMap::new();
            for (index, result) in results {
                early.insert(index, result);
                while let Some(result) = early.remove(&taken.load(Ordering::Relaxed)) {
                    take(result?)?;
                    taken.fetch_add(1, Ordering::Relaxed);
                }
            }
            Ok(())
        };
        gather().inspect_err(|_| stop.request())
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;
    use crate::model::Error;

    #[test]
    fn results_come_in_order_when_the_first_is_the_last_to_finish() {
        let barrier = Barrier::new(2);
        let mut seen = Vec::new();
        let work = |_, index| {
            if index == 0 || index == 9 {
                barrier.wait();
            }
            Ok(index)
        };
        let take = |index| {
            seen.push(index);
            Ok(())
        };
        in_order(10, 2, &Stop::default(), work, take).unwrap();
        assert_eq!(seen, Vec::from_iter(0..10));
    }

    #[test]
    fn an_error_ends_the_run_after_everything_before_it() {
        let mut taken = 0;
        let work = |_, index| if index == 5 { Err(Error::new("five")) } else { Ok(()) };
        let take = |()| {
            taken += 1;
            Ok(())
        };
        assert_eq!(in_order(u64::MAX, 3, &Stop::default(), work, take), Err(Error::new("five")));
        assert_eq!(taken, 5);
    }
}
