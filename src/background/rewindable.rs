//! A simulation that can seek, since running it again gives the same stream.

use crate::model::{Event, Result, Source, Stop, delegate};
use crate::scenario::Scenario;
use crate::simulation::Simulation;

pub struct Rewindable {
    simulation: Simulation,
    scenario: Scenario,
    is_endless: bool,
    /// Of the last sample.
    time_s: Option<f64>,
    /// A seek reads on to its target without a pause, and that may be days away.
    stop: Stop,
}

impl Rewindable {
    pub fn new(scenario: Scenario, is_endless: bool, stop: Stop) -> Result<Self> {
        Ok(Self { simulation: start(&scenario, is_endless)?, scenario, is_endless, time_s: None, stop })
    }
}

fn start(scenario: &Scenario, is_endless: bool) -> Result<Simulation> {
    let builder = Simulation::builder(scenario);
    if is_endless { builder.endless().build() } else { builder.build() }
}

impl Source for Rewindable {
    delegate!(self => self.simulation; header, extent, take_warnings);

    fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        let event = if self.stop.is_requested() { None } else { self.simulation.next_event()? };
        if let Some(Event::Sample(sample)) = event {
            self.time_s = Some(sample.time_s);
        }
        Ok(event)
    }

    fn seek(&mut self, time_s: f64) -> Result<()> {
        if self.time_s.take_if(|own_s| *own_s >= time_s).is_some() {
            self.simulation = start(&self.scenario, self.is_endless)?;
        }
        Ok(())
    }

    fn is_ordered(&self) -> bool {
        true
    }
}
