//! The pass through a recording that finds its true extent, its bounds, its marks and its checkpoints.

use std::time::{Duration, Instant};

use super::board::{Board, Held};
use super::marks::Marks;
use super::moment::ROUNDING_S;
use super::notes::Notes;
use super::playhead::Playhead;
use super::show::Span;
use super::steady::BarClock;
use crate::model::{Event, Extent, Message, Result, Sample, Sink, Source};
use crate::spec::Receiver;

const MOST_CHECKPOINTS: u64 = 2_000;
const CHECKPOINT_SPACING_S: f64 = 1.0;
/// A pass that is not over after the first of these rests for the second, while the browser starts.
const QUICK_PASS: Duration = Duration::from_millis(100);
const REST: Duration = Duration::from_millis(1200);

pub struct Survey<'a> {
    playhead: &'a Playhead,
    receiver: Receiver,
    clock: BarClock,
    is_regular: bool,
    extent: Extent,
    last_message_s: f64,
    board: Board,
    marks: Marks,
    bounds: [[f32; 3]; 2],
    /// The fewest frames between two checkpoints.
    spacing: u64,
    /// The next one is at neither an earlier time nor an earlier frame.
    next_checkpoint: (f64, u64),
    /// Until it has rested.
    started: Option<Instant>,
}

impl<'a> Survey<'a> {
    pub fn new(source: &dyn Source, playhead: &'a Playhead) -> Result<Self> {
        Ok(Self {
            playhead,
            receiver: Receiver::new(source.header())?,
            clock: BarClock::new(source.header()),
            is_regular: source.header().rate_hz > 0.0,
            extent: Extent::default(),
            last_message_s: f64::NEG_INFINITY,
            board: Board::default(),
            marks: Marks::default(),
            bounds: [[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]],
            spacing: source.extent().unwrap_or_default().frames / MOST_CHECKPOINTS,
            next_checkpoint: (f64::NEG_INFINITY, 0),
            started: Some(Instant::now()),
        })
    }

    /// Whether the timestamps always increase.
    pub fn is_ordered(&self) -> bool {
        self.clock.is_ordered
    }

    pub fn span(&self) -> Span {
        let span = Span::from(self.extent);
        if self.last_message_s > span.last_s + ROUNDING_S { Span { end_s: self.last_message_s, ..span } } else { span }
    }

    pub fn post(&self, notes: &mut Notes) {
        let [low, high] = self.bounds;
        notes.bounds = (low[0] <= high[0]).then_some(self.bounds);
        self.marks.post(self.is_regular, notes);
    }

    fn add_sample(&mut self, sample: Sample<'_>) {
        let (time_s, frame) = (self.clock.of_sample(sample), self.extent.frames);
        self.extent.include(time_s);
        self.marks.add_sample(time_s);
        if time_s >= self.next_checkpoint.0 && frame >= self.next_checkpoint.1 {
            self.next_checkpoint = (time_s + CHECKPOINT_SPACING_S, frame + self.spacing);
            self.playhead.add_checkpoint(time_s, frame, &self.board);
            self.playhead.give_way();
            if self.started.take_if(|started| started.elapsed() > QUICK_PASS).is_some() {
                std::thread::sleep(REST);
            }
        }
        // The bounds only aim the camera, so a few samples do.
        if frame % (self.spacing / 10 + 1) == 0 {
            let [low, high] = &mut self.bounds;
            let positions = self.receiver.exact(sample.values).iter().map(|transform| transform.position);
            for position in positions.filter(|position| position.iter().all(|value| value.is_finite())) {
                *low = std::array::from_fn(|axis| low[axis].min(position[axis]));
                *high = std::array::from_fn(|axis| high[axis].max(position[axis]));
            }
        }
    }

    fn add_message(&mut self, message: &Message) {
        let message = Message { time_s: self.clock.of_message(message), ..message.clone() };
        self.last_message_s = message.time_s;
        self.marks.add_message(&message);
        self.board.post(Held::new(message));
    }
}

impl Sink for Survey<'_> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Sample(sample) => self.add_sample(sample),
            Event::Message(message) => self.add_message(message),
            Event::Gap => self.marks.add_restart(),
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
