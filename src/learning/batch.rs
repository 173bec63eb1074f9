//! Many worlds stepped together. Each stands alone, so the threads never show in a result.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Episode, Task};
use crate::model::{Digest, Error, Result, limits};
use crate::pipeline::Observer;

pub struct Batch {
    threads: rayon::ThreadPool,
    /// `None` before its first reset.
    worlds: Vec<Option<(Arc<Task>, Episode)>>,
}

/// Where each world stands.
#[derive(Default)]
pub struct Outcome {
    /// One after the other.
    pub observations: Vec<f32>,
    pub rewards: Vec<f64>,
    pub scores: Vec<f64>,
    pub times_s: Vec<f64>,
    /// `None` while its match goes on.
    pub digests: Vec<Option<Digest>>,
}

impl Batch {
    /// By default it has a thread for each core.
    pub fn new(count: usize, threads: Option<usize>) -> Result<Self> {
        if !(1..=limits::ENVIRONMENTS).contains(&count) {
            return Err(Error::new(format!("expected from 1 to the limit of {}", limits::ENVIRONMENTS)).at("num_envs"));
        } else if threads == Some(0) {
            return Err(Error::new("expected 1 or more").at("threads"));
        }
        let threads = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let threads = rayon::ThreadPoolBuilder::new().num_threads(threads.min(count)).build().map_err(Error::new)?;
        Ok(Self { threads, worlds: std::iter::repeat_with(|| None).take(count).collect() })
    }

    /// Each world that has a seed starts a match of `task`. The others take a step if there are
    /// `actions`, one after the other, and else stay as they are.
    pub fn advance(
        &mut self,
        task: &Arc<Task>,
        seeds: &[Option<u64>],
        actions: Option<&[f64]>,
        observer: &mut dyn Observer,
    ) -> Result<Outcome> {
        let count = self.worlds.len();
        let length = task.action_length();
        if seeds.len() != count || actions.is_some_and(|actions| actions.len() != count * length) {
            return Err(Error::new(format!("expected {count} seeds, and as many actions of {length} numbers")));
        } else if let Some(index) = actions.iter().copied().flatten().position(|level| level.is_nan()) {
            // Before any world has moved, so that they stay in step.
            let name = &task.action_names()[index % length];
            return Err(Error::new(format!("{name} is NaN")).at(format!("environment {}", index / length)));
        }
        let advance = |(index, world): (usize, &mut Option<(Arc<Task>, Episode)>)| {
            let mut warnings = Vec::new();
            if let Some(seed) = seeds[index] {
                *world = Some((Arc::clone(task), task.start(seed, None, false, &mut warnings)?));
            }
            let (task, episode) = world.as_mut().ok_or_else(|| Error::new("it has not been reset"))?;
            let reward = match (actions, seeds[index]) {
                (Some(actions), None) => task.step(episode, &actions[index * length..][..length], &mut warnings)?,
                _ => 0.0,
            };
            Ok((task.observe(episode), reward, episode.clock(), episode.digest(), warnings))
        };
        // One at a time, since a world in a collision takes many times as long as one at rest.
        let steps: Vec<Result<_>> =
            self.threads.install(|| self.worlds.par_iter_mut().enumerate().with_max_len(1).map(advance).collect());
        let mut outcome = Outcome::default();
        for (index, step) in steps.into_iter().enumerate() {
            let (observation, reward, clock, digest, warnings) =
                step.map_err(|error| error.at(format!("environment {index}")))?;
            warnings.iter().for_each(|warning| observer.warn(warning));
            outcome.observations.extend(observation);
            outcome.rewards.push(reward);
            outcome.scores.push(clock.score);
            outcome.times_s.push(clock.time_s);
            outcome.digests.push(digest);
        }
        Ok(outcome)
    }

    /// Of each world that has been reset.
    pub fn pictures(&mut self) -> Vec<Vec<u8>> {
        self.threads.install(|| self.worlds.par_iter_mut().flatten().map(|(_, episode)| episode.picture()).collect())
    }
}
