//! What has to be remembered of a stream to draw its latest instant.

use std::collections::VecDeque;
use std::sync::Arc;

use super::board::{Board, Held, fresh_number};
use super::show::Picture;
use crate::model::{Event, Header, OwnedEvent, Sample};
use crate::spec::Receiver;

/// How far back a trail goes.
pub const TRAIL_S: f64 = 4.0;
/// A tick and a frame that fall together may differ by this much.
pub const ROUNDING_S: f64 = 1e-9;
/// Shared among the objects, which bounds the size of a picture.
const TRAIL_POINTS: usize = 24_000;
const MOST_POINTS_PER_TRAIL: usize = 80;
const EARLY_MESSAGES: usize = 1024;

pub struct Moment {
    /// `None` for a stream without objects.
    receiver: Option<Receiver>,
    latest: Option<OwnedEvent>,
    trail: VecDeque<(f64, Arc<[[f32; 3]]>)>,
    trail_step_s: f64,
    board: Board,
    /// Messages from after the latest sample, which wait for the next.
    early: VecDeque<Held>,
    /// The older of those, when there are too many to keep each.
    overflow: Board,
    /// The time of the latest message, if it is shown although no sample has reached it.
    until_s: Option<f64>,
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
            early: VecDeque::new(),
            overflow: Board::default(),
            until_s: None,
            number: 0,
        }
    }

    /// Forgets everything, and starts from these messages.
    pub fn restart(&mut self, board: Board) {
        (self.latest, self.board, self.overflow, self.until_s) = (None, board, Board::default(), None);
        self.early.clear();
        self.trail.clear();
        self.number = fresh_number();
    }

    /// Every message so far, for a stream that goes on from this one.
    pub fn take_board(&mut self) -> Board {
        self.catch_up();
        std::mem::take(&mut self.board)
    }

    /// The latest sample's timestamp.
    pub fn time_s(&self) -> Option<f64> {
        self.latest.as_ref()?.get().time_s()
    }

    /// Whether it shows messages from after its sample.
    pub fn is_ahead(&self) -> bool {
        self.until_s.is_some()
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
                self.post_until(sample.time_s + ROUNDING_S);
                self.until_s = None;
            }
            Event::Message(message) if self.time_s().is_some_and(|now_s| message.time_s > now_s + ROUNDING_S) => {
                self.early.push_back(Held::new(message.clone()));
                if self.early.len() > EARLY_MESSAGES {
                    self.early.drain(..1).for_each(|held| self.overflow.post(held));
                }
                return;
            }
            Event::Message(message) => self.board.post(Held::new(message.clone())),
            Event::Gap => self.trail.clear(),
            _ => return,
        }
        self.number = fresh_number();
    }

    /// Moves the time on to the latest message: no sample is coming that would show it.
    pub fn catch_up(&mut self) {
        if let Some(last) = self.early.back() {
            (self.until_s, self.number) = (Some(last.message.time_s), fresh_number());
            self.post_until(f64::INFINITY);
        }
    }

    fn post_until(&mut self, time_s: f64) {
        for held in self.overflow.0.drain(..) {
            self.board.post(held);
        }
        self.early.retain(|held| {
            let is_early = held.message.time_s > time_s;
            if !is_early {
                self.board.post(held.clone());
            }
            is_early
        });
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
        if self.latest.is_none() && self.board.0.is_empty() {
            return None;
        }
        let shown = self.receiver.as_mut().zip(self.latest.as_ref().and_then(OwnedEvent::sample));
        let transforms = shown.map(|(receiver, latest)| receiver.exact(latest.values).to_vec());
        Some(Picture {
            number: self.number,
            time_s: self.time_s().unwrap_or_default(),
            until_s: self.until_s.or(self.time_s()).unwrap_or_default(),
            frame,
            transforms: transforms.unwrap_or_default(),
            trail: self.trail.iter().cloned().collect(),
            messages: self.board.0.clone(),
        })
    }
}
