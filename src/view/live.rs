//! Shows whatever is running now. Feeding it costs a copy, and never waits for a page.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::moment::Moment;
use crate::model::{Event, Header, Packet, Result, Sink, lock};
use crate::render::Appearance;
use crate::view::{Picture, Place, Server, Show, Stage, State, Vitals};

const QUEUED_MOVES: usize = 256;
/// Long enough for an open page to ask once more.
const LAST_LOOK: Duration = Duration::from_millis(300);
/// The rate is measured over `MARKS` stretches of this length.
const MARK_SPACING: Duration = Duration::from_millis(500);
const MARKS: usize = 10;
/// A paced run that is this late was held up, and goes on from where it is rather than rush.
const HELD_UP: Duration = Duration::from_millis(250);

/// A page being served.
#[derive(Clone)]
pub struct Live(Arc<Serving>);

struct Serving {
    server: Server,
    stage: Arc<Stage>,
}

impl Live {
    pub fn start(listen: Option<&str>, appearance: Appearance) -> Result<Self> {
        let stage = Arc::new(Stage::new(appearance));
        Ok(Self(Arc::new(Serving { server: Server::start(listen, Arc::clone(&stage))?, stage })))
    }

    pub fn server(&self) -> &Server {
        &self.0.server
    }

    pub fn stage(&self) -> &Stage {
        &self.0.stage
    }

    /// Says what is being waited for, until the next [`Self::show`] or its first sample.
    pub fn say(&self, text: impl Into<String>) {
        self.stage().announce(State::Waiting, text);
    }

    /// Shows a new stream, in place of any other.
    pub fn show(&self, header: &Header) -> Result<Feed> {
        let latest = Arc::new(Latest(Mutex::new(Arrivals::new(header))));
        let number = self.stage().present(&header.name, header, Arc::clone(&latest) as Arc<dyn Show>);
        let warnings = self.stage().appearance().unused_rules(&header.objects);
        self.stage().note(|notes| notes.warnings = warnings);
        Ok(Feed { live: self.clone(), number, latest, has_started: false, pace: None, moves: None })
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.stage.end();
        if self.server.has_pages() {
            thread::sleep(LAST_LOOK);
        }
    }
}

/// The sink that a page watches.
pub struct Feed {
    live: Live,
    number: u64,
    latest: Arc<Latest>,
    has_started: bool,
    pace: Option<Pace>,
    /// From the pages, and to the simulation.
    moves: Option<(mpsc::Receiver<Packet>, mpsc::Sender<Packet>)>,
}

struct Pace {
    speed: f64,
    /// When a sample was shown, and its timestamp.
    anchor: Option<(Instant, f64)>,
}

impl Feed {
    /// Makes each sample wait until it is due, so that a run that could go faster can be watched.
    #[must_use]
    pub fn paced(self, speed: f64) -> Self {
        Self { pace: Some(Pace { speed, anchor: None }), ..self }
    }

    /// Lets pages drag objects: each event written passes their `move` packets on to `mover`.
    #[must_use]
    pub fn with_moves(self, mover: mpsc::Sender<Packet>) -> Self {
        let (sender, receiver) = mpsc::sync_channel(QUEUED_MOVES);
        self.live.stage().send_moves_to(sender);
        Self { moves: Some((receiver, mover)), ..self }
    }
}

impl Pace {
    fn wait_for(&mut self, time_s: f64) {
        let (start, start_s) = *self.anchor.get_or_insert_with(|| (Instant::now(), time_s));
        let due = Duration::try_from_secs_f64((time_s - start_s) / self.speed).unwrap_or_default();
        match due.checked_sub(start.elapsed()) {
            Some(early) => thread::sleep(early),
            None if start.elapsed() > due + HELD_UP => self.anchor = Some((Instant::now(), time_s)),
            None => {}
        }
    }
}

impl Sink for Feed {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        if let Event::Sample(sample) = event {
            if let Some(pace) = &mut self.pace {
                pace.wait_for(sample.time_s);
            }
            if !std::mem::replace(&mut self.has_started, true) && self.live.stage().is_presenting(self.number) {
                self.live.stage().announce(State::Showing, "");
            }
        }
        lock(&self.latest.0).add(event);
        if let Some((moves, mover)) = &self.moves {
            moves.try_iter().for_each(|packet| drop(mover.send(packet)));
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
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
