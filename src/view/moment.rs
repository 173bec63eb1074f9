//! What has to be remembered of a stream to draw its latest instant.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::model::{Event, Header, Message, MessageKind, OwnedEvent, Sample};
use crate::spec::Receiver;
use crate::view::{Held, Picture};

/// How far back a trail goes.
pub const TRAIL_S: f64 = 4.0;
/// Shared among the objects, which bounds the size of a picture.
const TRAIL_POINTS: usize = 24_000;
const MOST_POINTS_PER_TRAIL: usize = 80;
const HELD_MESSAGES: usize = 256;

/// A number that no other picture or message has.
fn fresh_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// The latest message of each robot, kind and name.
#[derive(Clone, Default)]
pub struct Board(Vec<Held>);

impl Board {
    pub fn post(&mut self, message: &Message) {
        let is_same = |held: &Held| {
            let old = &held.message;
            old.kind == message.kind && old.packet.name == message.packet.name && old.robot == message.robot
        };
        let held = Held { number: fresh_number(), message: Arc::new(message.clone()) };
        if let Some(old) = self.0.iter_mut().find(|old| is_same(old)) {
            *old = held;
            return;
        }
        self.0.push(held);
        if self.0.len() > HELD_MESSAGES {
            // A program that invents names without end must not push out the score.
            let age = |held: &Held| (held.message.kind == MessageKind::Score, held.number);
            let oldest = (0..self.0.len()).min_by_key(|&index| age(&self.0[index]));
            self.0.remove(oldest.unwrap_or_default());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub struct Moment {
    /// `None` for a stream without objects.
    receiver: Option<Receiver>,
    latest: Option<OwnedEvent>,
    trail: VecDeque<(f64, Arc<[[f32; 3]]>)>,
    trail_step_s: f64,
    board: Board,
    number: u64,
}

impl Moment {
    pub fn new(header: &Header) -> Self {
        let points = (TRAIL_POINTS / header.objects.len().max(1)).clamp(1, MOST_POINTS_PER_TRAIL);
        Self {
            receiver: Receiver::new(header).ok(),
            latest: None,
            trail: VecDeque::new(),
            trail_step_s: TRAIL_S / points as f64,
            board: Board::default(),
            number: 0,
        }
    }

    /// Forgets everything, and starts from these messages.
    pub fn restart(&mut self, board: Board) {
        (self.latest, self.board) = (None, board);
        self.trail.clear();
    }

    /// The latest sample's timestamp.
    pub fn time_s(&self) -> Option<f64> {
        self.latest.as_ref()?.get().time_s()
    }

    /// It changes whenever the picture does.
    pub fn number(&self) -> u64 {
        self.number
    }

    pub fn add(&mut self, event: Event<'_>) {
        match event {
            Event::Sample(sample) => {
                self.extend_trail(sample);
                self.latest.get_or_insert_default().set(event);
            }
            Event::Message(message) => self.board.post(message),
            Event::Gap => self.trail.clear(),
            _ => return,
        }
        self.number = fresh_number();
    }

    /// Keeps the first sample of each step of the clock, so that seeking and playing leave the same trail.
    fn extend_trail(&mut self, sample: Sample<'_>) {
        let step = |time_s: f64| (time_s / self.trail_step_s).floor();
        if self.trail.back().is_some_and(|(last_s, _)| step(*last_s) == step(sample.time_s)) {
            return;
        }
        self.trail.retain(|(time_s, _)| *time_s > sample.time_s - TRAIL_S && *time_s < sample.time_s);
        if let Some(receiver) = &mut self.receiver {
            let positions = receiver.exact(sample.values).iter().map(|transform| transform.position);
            self.trail.push_back((sample.time_s, positions.collect()));
        }
    }

    /// `None` until there is something to see. Before the first sample there are no transforms.
    pub fn picture(&mut self, frame: Option<u64>) -> Option<Picture> {
        if self.latest.is_none() && self.board.is_empty() {
            return None;
        }
        let shown = self.receiver.as_mut().zip(self.latest.as_ref().and_then(OwnedEvent::sample));
        let transforms = shown.map(|(receiver, latest)| receiver.shown(latest.values).to_vec());
        Some(Picture {
            number: self.number,
            time_s: self.time_s().unwrap_or_default(),
            frame,
            transforms: transforms.unwrap_or_default(),
            trail: self.trail.iter().cloned().collect(),
            messages: self.board.0.clone(),
        })
    }
}
