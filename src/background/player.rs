//! `replay` and `emit` on a thread, under a remote.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::job::{Job, Progress};
use super::rewindable::Rewindable;
use crate::arrays::{self, Stream};
use crate::clock::Timestamps;
use crate::formats::ReadOptions;
use crate::formats::open::Choice;
use crate::lsl::{Outlet, Playback};
use crate::model::{Error, Header, Result, limits};
use crate::pipeline::markers::header_beside;
use crate::pipeline::{self, Control, Markers, Observer, Position, Remote};
use crate::scenario::Scenario;
use crate::session::{Replay, Session, Split, Stretch};

const RECEIVER_POLL: Duration = Duration::from_millis(5);

/// What to send.
pub enum Played {
    File {
        path: PathBuf,
        options: Box<ReadOptions>,
        all_streams: bool,
    },
    /// Each gets an outlet.
    Streams(Vec<Stream<'static>>),
    Scenario {
        scenario: Box<Scenario>,
        is_endless: bool,
    },
}

/// Its outlets stay open after the last sample, until it is closed: a receiver loses what it has not
/// read when one goes.
pub struct Player {
    job: Job,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    remote: Remote,
    /// Set once the outlets are open.
    headers: OnceLock<Vec<Header>>,
    /// How often the thread has looked for receivers in vain.
    looks: AtomicU64,
    has_begun: AtomicBool,
}

/// The thread's side.
struct Broadcast<'a> {
    state: &'a State,
    progress: &'a Progress,
    waits_for_receiver: bool,
}

impl Player {
    /// Returns once the outlets are open.
    pub fn start(
        played: Played,
        mut playback: Playback,
        waits_for_receiver: bool,
        is_paused: bool,
        observer: &mut dyn Observer,
    ) -> Result<Self> {
        limits::check_option(playback.speed, false).map_err(|error| error.at("--speed"))?;
        Stretch { start_s: playback.start_s, end_s: playback.end_s }.check()?;
        let state = Arc::<State>::default();
        state.remote.send(if is_paused { Control::Pause } else { Control::Resume });
        playback.remote = Some(state.remote.clone());
        playback.stays_at_end = true;
        let own = Arc::clone(&state);
        let job = Job::start(move |progress| {
            Broadcast { state: &own, progress, waits_for_receiver }.play(played, &playback)
        })?;
        job.wait(|| state.headers.get().is_some(), None, observer)?;
        let player = Self { job, state };
        player.settle(observer)?;
        Ok(player)
    }

    /// Of the streams as they are sent, the main one first.
    pub fn headers(&self) -> &[Header] {
        self.state.headers.get().map_or(&[], Vec::as_slice)
    }

    pub fn position(&self) -> Position {
        self.state.remote.position()
    }

    pub fn samples(&self) -> u64 {
        self.job.0.samples.load(Ordering::Relaxed)
    }

    /// Returns once it has taken effect; but at once while there is no receiver to wait for.
    pub fn send(&self, control: Control, observer: &mut dyn Observer) -> Result<()> {
        if self.job.has_ended() {
            self.job.wait(|| true, None, observer)?;
            return Err(Error::new("the player is closed"));
        }
        self.state.remote.send(control);
        self.settle(observer)
    }

    fn settle(&self, observer: &mut dyn Observer) -> Result<()> {
        let State { remote, looks, has_begun, .. } = &*self.state;
        // The look under way may have been too early for a receiver that has just connected.
        let enough = looks.load(Ordering::SeqCst) + 2;
        let is_settled = || match has_begun.load(Ordering::SeqCst) {
            true => remote.is_settled(),
            false => looks.load(Ordering::SeqCst) >= enough,
        };
        self.job.wait(is_settled, None, observer).map(drop)
    }

    /// Returns whether the last sample was sent in time.
    pub fn wait(&self, timeout: Option<Duration>, observer: &mut dyn Observer) -> Result<bool> {
        self.job.wait(|| self.position().is_at_end, timeout, observer)
    }

    pub fn close(&self, observer: &mut dyn Observer) -> Result<()> {
        self.job.stop(observer)
    }
}

impl Broadcast<'_> {
    fn play(&self, played: Played, playback: &Playback) -> Result<()> {
        let mut has_markers = false;
        let mut replay = match played {
            Played::File { path, mut options, all_streams } => {
                options.all_streams = all_streams;
                let choice = if all_streams { Choice::Several } else { Choice::One };
                Session::read(&[&path], &options, choice, &drop)?.replay(playback)?
            }
            Played::Streams(streams) => {
                arrays::session(streams, Timestamps::Synchronized, &mut &*self.progress)?.replay(playback)?
            }
            Played::Scenario { scenario, is_endless } => {
                has_markers = scenario.has_markers();
                let content = serde_json::json!([scenario.seed(), scenario.to_json(), is_endless]).to_string();
                let playback = Playback { fault_seed: scenario.seed(), ..playback.clone() };
                let simulation = Rewindable::new(*scenario, is_endless, self.progress.stop.clone())?;
                Replay::from(playback.driven(simulation, &self.state.remote, &content)?)
            }
        };
        let mut outlets = Split::new(replay.headers.iter().map(|header| self.open(header)).collect::<Result<_>>()?);
        let mut markers = None;
        if has_markers {
            let header = header_beside(&replay.headers[0])?;
            markers = Some(Markers::beside(&replay.headers[0], |header| self.open(header))?);
            replay.headers.push(header);
        }
        self.state.headers.get_or_init(|| replay.headers);
        while self.waits_for_receiver
            && !outlets.sinks.iter().any(Outlet::has_receivers)
            && !self.progress.stop.is_requested()
        {
            self.state.looks.fetch_add(1, Ordering::SeqCst);
            std::thread::sleep(RECEIVER_POLL);
        }
        self.state.has_begun.store(true, Ordering::SeqCst);
        pipeline::run(&mut replay.source, &mut [&mut outlets, &mut markers], &mut &*self.progress).map(drop)
    }

    /// Nobody can tell which of the streams a program will open, so none is waited for but the first that it does.
    fn open(&self, header: &Header) -> Result<Outlet> {
        Outlet::open(header).map(|outlet| if self.waits_for_receiver { outlet.keeping_for_receiver() } else { outlet })
    }
}
