//! What the pages are shown: set by whoever runs the stream, read by each connection.

use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use crate::model::{Extent, Header, Message, Packet, Result, Transform, lock};
use crate::pipeline::Remote;
use crate::render::Appearance;

/// A stream that can be looked at.
pub trait Show: Send + Sync {
    /// The picture at `place`, which a live stream ignores. `None` if there is no sample, or if a
    /// live stream's picture is still the one numbered `known`.
    fn picture(&self, place: Place, known: u64) -> Result<Option<Picture>>;

    /// `Some` for a recording.
    fn extent(&self) -> Option<Extent> {
        None
    }

    /// `Some` for a live stream.
    fn vitals(&self) -> Option<Vitals> {
        None
    }
}

/// A sample of a recording: the last at or before `time` (else the first), then `step` further.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Place {
    pub time: Option<f64>,
    pub step: i8,
}

/// One instant, with what led up to it.
pub struct Picture {
    pub number: u64,
    pub time_s: f64,
    /// The sample's index, when it is known.
    pub frame: Option<u64>,
    pub transforms: Vec<Transform>,
    /// Earlier times with every object's position then, oldest first.
    pub trail: Vec<(f64, Arc<[[f32; 3]]>)>,
    /// The latest packet of each name.
    pub messages: Vec<Held>,
}

/// A message with a number of its own, so that a page is sent it only once.
#[derive(Clone)]
pub struct Held {
    pub number: u64,
    pub message: Arc<Message>,
}

/// How samples are arriving, by the wall clock.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Vitals {
    pub rate_hz: Option<f64>,
    pub silent_s: f64,
}

/// What is known of the stream as a whole.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Notes {
    /// `None` where nothing validates the stream.
    pub findings: Option<Vec<Finding>>,
    pub warnings: Vec<String>,
    /// The lowest and highest position in a recording.
    pub bounds: Option<[[f32; 3]; 2]>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub rule: String,
    /// `error`, `warning` or `hint`.
    pub severity: &'static str,
    pub section: String,
    pub message: String,
    pub count: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Waiting,
    Loading,
    Showing,
    Lost,
    Ended,
    Failed,
}

#[derive(Default)]
pub struct Stage {
    appearance: Appearance,
    set: Mutex<Set>,
}

/// Cheap to clone, so that no lock is held while a reply is made. Each number counts its changes.
#[derive(Clone, Default)]
pub(super) struct Set {
    pub state: State,
    pub status: String,
    pub stream: Option<Stream>,
    pub stream_number: u64,
    pub notes: Arc<Notes>,
    pub notes_number: u64,
    pub moves: Option<SyncSender<Packet>>,
    pub remote: Option<Remote>,
}

#[derive(Clone)]
pub(super) struct Stream {
    pub title: String,
    pub header: Arc<Header>,
    pub show: Arc<dyn Show>,
}

impl Stage {
    pub fn new(appearance: Appearance) -> Self {
        Self { appearance, set: Mutex::default() }
    }

    pub fn appearance(&self) -> &Appearance {
        &self.appearance
    }

    /// Replaces the stream. Returns its number.
    pub fn present(&self, title: &str, header: &Header, show: Arc<dyn Show>) -> u64 {
        let stream = Stream { title: title.into(), header: Arc::new(header.clone()), show };
        let mut set = lock(&self.set);
        set.stream = Some(stream);
        set.stream_number += 1;
        set.stream_number
    }

    pub fn is_presenting(&self, stream_number: u64) -> bool {
        lock(&self.set).stream_number == stream_number
    }

    pub fn announce(&self, state: State, status: impl Into<String>) {
        let mut set = lock(&self.set);
        (set.state, set.status) = (state, status.into());
    }

    /// Says that the run is over, unless something worse has been said.
    pub fn end(&self) {
        let mut set = lock(&self.set);
        if set.state != State::Failed {
            (set.state, set.status) = (State::Ended, "The command has ended.".into());
        }
    }

    pub fn note(&self, change: impl FnOnce(&mut Notes)) {
        let mut set = lock(&self.set);
        let mut notes = Notes::clone(&set.notes);
        change(&mut notes);
        if notes != *set.notes {
            (set.notes, set.notes_number) = (Arc::new(notes), set.notes_number + 1);
        }
    }

    /// Lets pages drag objects.
    pub fn send_moves_to(&self, moves: SyncSender<Packet>) {
        lock(&self.set).moves = Some(moves);
    }

    /// Lets pages drive a replay.
    pub fn send_controls_to(&self, remote: Remote) {
        lock(&self.set).remote = Some(remote);
    }

    pub(super) fn set(&self) -> Set {
        lock(&self.set).clone()
    }
}
