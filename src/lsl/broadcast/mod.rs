//! Sends a stream to LSL at its own pace, with faults if asked.

mod faults;
mod preview;
mod timeline;

pub use faults::Fault;
use faults::{Action, Injector};
pub use preview::Preview;
pub use timeline::Timeline;

use crate::lsl::{Outlet, Pacer, local_clock};
use crate::model::{Event, Header, Result, Sample, Sink, Stop};

pub struct Plan {
    /// `None` sends each sample as it comes, for a source that paces itself.
    pub timeline: Option<Timeline>,
    pub faults: Vec<Fault>,
    pub fault_seed: u64,
    pub stop: Stop,
    pub warn: fn(String),
}

pub struct Broadcast {
    plan: Plan,
    injector: Injector,
    /// `None` while a restart is being faked.
    outlet: Option<Outlet>,
    /// Starts with the first sample, however long that took to come.
    pacer: Option<Pacer>,
    sent: u64,
}

impl Broadcast {
    pub fn open(header: &Header, plan: Plan) -> Result<Self> {
        let injector = Injector::new(header, &plan.faults, plan.fault_seed)?;
        let mut outlet = Outlet::open(injector.header())?;
        outlet.look_for_twin(&header.source_id);
        Ok(Self { plan, injector, outlet: Some(outlet), pacer: None, sent: 0 })
    }

    /// The header that receivers get.
    pub fn header(&self) -> &Header {
        self.injector.header()
    }

    pub fn sent(&self) -> u64 {
        self.sent
    }

    pub fn wait_for_receiver(&mut self) {
        while self.outlet.as_ref().is_some_and(|outlet| !outlet.has_receivers()) && !self.plan.stop.is_requested() {
            std::thread::sleep(std::time::Duration::from_millis(5));
            self.pass_on_warnings();
        }
    }

    /// The next sample is the first of another lap.
    pub fn start_over(&mut self) {
        self.plan.timeline.iter_mut().for_each(Timeline::start_over);
    }

    fn send(&mut self, sample: Sample<'_>) -> Result<()> {
        let (action, delay_s, values) = self.injector.strike(sample.values);
        let due_s = match &mut self.plan.timeline {
            None => Some(local_clock() + delay_s),
            Some(timeline) => {
                let (elapsed_s, jump) = timeline.place(sample.time_s);
                jump.into_iter().for_each(self.plan.warn);
                self.pacer.get_or_insert_with(Pacer::start).wait_until(elapsed_s + delay_s, &self.plan.stop)
            }
        };
        let Some(due_s) = due_s else { return Ok(()) };
        match (action, &mut self.outlet) {
            (Action::Send, Some(outlet)) => {
                outlet.push(due_s, values)?;
                self.sent += 1;
            }
            (Action::Send, None) => self.outlet = Some(Outlet::open(self.injector.header())?),
            (Action::Skip, _) => {}
            (Action::Vanish, _) => self.outlet = None,
        }
        Ok(())
    }

    fn pass_on_warnings(&mut self) {
        self.outlet.iter_mut().flat_map(Outlet::take_warnings).for_each(self.plan.warn);
    }
}

impl Sink for Broadcast {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        match (event, &mut self.pacer, &self.plan.timeline) {
            (Event::Sample(sample), ..) => self.send(sample)?,
            // Not sent, but a robot program must get its readings on time even when samples are rare.
            (Event::Message(message), Some(pacer), Some(timeline)) => {
                pacer.wait_until(timeline.due_s(message.time_s), &self.plan.stop);
            }
            _ => {}
        }
        self.pass_on_warnings();
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.outlet.iter_mut().try_for_each(Outlet::finish)?;
        self.pass_on_warnings();
        self.plan.timeline.iter().filter_map(Timeline::untold_jumps).for_each(self.plan.warn);
        Ok(())
    }
}
