//! Shows whatever is running now. Feeding it costs a copy, and never waits for a page.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use super::findings::Reporter;
use super::moment::Moment;
use super::{Picture, Place, Show, State, Viewer, Vitals};
use crate::model::{Event, Header, Packet, Result, Sink, lock};
use crate::pipeline::Remote;

const QUEUED_MOVES: usize = 256;
/// The rate is measured over `MARKS` stretches of this length.
const MARK_SPACING: Duration = Duration::from_millis(500);
const MARKS: usize = 10;

/// The sink that a page watches.
pub struct Feed {
    viewer: Viewer,
    number: u64,
    latest: Arc<Latest>,
    is_showing: bool,
    /// From the pages, and to the simulation.
    moves: Option<(mpsc::Receiver<Packet>, mpsc::Sender<Packet>)>,
    reporter: Option<Reporter>,
}

impl Viewer {
    /// Shows a new stream, in place of any other.
    pub fn show(&self, header: &Header) -> Feed {
        let (number, latest) = self.present(header);
        Feed { viewer: self.clone(), number, latest, is_showing: false, moves: None, reporter: None }
    }

    /// Likewise, with the validator's findings: for somebody else's stream.
    pub fn show_validated(&self, header: &Header) -> Feed {
        self.say(CONNECTED);
        Feed { reporter: Some(Reporter::new(self, header)), ..self.show(header) }
    }

    fn present(&self, header: &Header) -> (u64, Arc<Latest>) {
        let latest = Arc::new(Latest(Mutex::new(Arrivals::new(header))));
        if header.is_pending() {
            return (0, latest);
        }
        let number = self.stage().present(&header.name, header, Arc::clone(&latest) as Arc<dyn Show>);
        let warnings = self.stage().appearance().unused_rules(&header.objects);
        self.stage().note(|notes| notes.warnings = warnings);
        (number, latest)
    }
}

const CONNECTED: &str = "Connected. The stream has sent no sample yet.";

impl Feed {
    /// Lets pages drag objects: each event written passes their `move` packets on to a simulation's `mover`.
    #[must_use]
    pub fn with_moves(self, mover: mpsc::Sender<Packet>) -> Self {
        let (sender, receiver) = mpsc::sync_channel(QUEUED_MOVES);
        self.viewer.stage().send_moves_to(sender);
        Self { moves: Some((receiver, mover)), ..self }
    }

    /// Gives pages a bar that drives a replay.
    #[must_use]
    pub fn with_remote(self, remote: Remote) -> Self {
        self.viewer.stage().send_controls_to(remote);
        self
    }

    fn announce(&self, state: State, status: &str) {
        if self.viewer.stage().is_presenting(self.number) {
            self.viewer.stage().announce(state, status);
        }
    }
}

impl Sink for Feed {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Sample(_) | Event::Gap if !self.is_showing => {
                self.is_showing = true;
                self.announce(State::Showing, "");
            }
            Event::Lost => {
                self.is_showing = false;
                self.announce(State::Lost, "The stream is lost. It is picked up again if it comes back.");
            }
            _ => {}
        }
        lock(&self.latest.0).add(event);
        if let Some((moves, mover)) = &self.moves {
            for packet in moves.try_iter() {
                // A simulation that has ended takes no more.
                let _ = mover.send(packet);
            }
        }
        self.reporter.as_mut().map_or(Ok(()), |reporter| reporter.write(event))
    }

    fn finish(&mut self) -> Result<()> {
        self.reporter.as_mut().map_or(Ok(()), Sink::finish)
    }

    fn restart(&mut self, header: &Header) -> Result<bool> {
        (self.number, self.latest) = self.viewer.present(header);
        self.is_showing = false;
        if let Some(reporter) = &mut self.reporter {
            self.viewer.say(CONNECTED);
            *reporter = Reporter::new(&self.viewer, header);
        }
        Ok(true)
    }
}

struct Latest(Mutex<Arrivals>);

struct Arrivals {
    moment: Moment,
    samples: u64,
    last: Instant,
    /// When some recent samples came, and how many had by then.
    marks: VecDeque<(Instant, u64)>,
}

impl Arrivals {
    fn new(header: &Header) -> Self {
        Self { moment: Moment::new(header), samples: 0, last: Instant::now(), marks: VecDeque::new() }
    }

    fn add(&mut self, event: Event<'_>) {
        self.moment.add(event);
        match event {
            Event::Sample(_) => (self.samples, self.last) = (self.samples + 1, Instant::now()),
            Event::Gap => return self.marks.clear(),
            _ => return,
        }
        if self.marks.back().is_none_or(|(marked, _)| self.last - *marked >= MARK_SPACING) {
            self.marks.push_back((self.last, self.samples));
            if self.marks.len() > MARKS + 1 {
                self.marks.pop_front();
            }
        }
    }
}

impl Show for Latest {
    fn picture(&self, _: Place, known: u64) -> Result<Option<Picture>> {
        let mut arrivals = lock(&self.0);
        let frame = arrivals.samples.checked_sub(1);
        Ok(if arrivals.moment.number() == known { None } else { arrivals.moment.picture(frame) })
    }

    fn vitals(&self) -> Option<Vitals> {
        let arrivals = lock(&self.0);
        // From mark to mark: each is the first sample of a burst, so bursts do not bias the rate.
        let ends = arrivals.marks.front().zip(arrivals.marks.back()).filter(|(first, last)| last.1 > first.1);
        let rate_hz = ends.map(|(first, last)| (last.1 - first.1) as f64 / (last.0 - first.0).as_secs_f64());
        Some(Vitals { rate_hz, silent_s: arrivals.last.elapsed().as_secs_f64() })
    }
}
