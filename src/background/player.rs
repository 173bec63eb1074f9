//! `replay` and `emit` on a thread, under a remote.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::job::{Job, Progress};
use super::rewindable::Rewindable;
use crate::arrays::Stream;
use crate::formats::{self, ReadOptions};
use crate::lsl::{Outlet, Playback};
use crate::model::{Error, Header, Result, Sink, Source, limits};
use crate::pipeline::{self, Control, Markers, Observer, Position, Remote};
use crate::scenario::Scenario;
use crate::session::{Session, Split};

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
    /// Of the first stream, once the outlets are open.
    header: OnceLock<Header>,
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
        let numbers = [
            ("--speed", Some(playback.speed), false),
            ("--start", playback.start_s, true),
            ("--end", playback.end_s, false),
        ];
        for (option, value, may_be_zero) in numbers {
            value
                .map(|value| limits::check_option(value, may_be_zero))
                .transpose()
                .map_err(|error| error.at(option))?;
        }
        let state = Arc::<State>::default();
        state.remote.send(if is_paused { Control::Pause } else { Control::Resume });
        (playback.remote, playback.stays_at_end) = (Some(state.remote.clone()), true);
        let own = Arc::clone(&state);
        let job = Job::start(move |progress| {
            Broadcast { state: &own, progress, waits_for_receiver }.play(played, &playback)
        })?;
        job.wait(|| state.header.get().is_some(), None, observer)?;
        let player = Self { job, state };
        player.settle(observer)?;
        Ok(player)
    }

    /// Of the first stream, as it is sent.
    pub fn header(&self) -> Option<&Header> {
        self.state.header.get()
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
        match played {
            Played::File { path, options, all_streams: true } => {
                self.session(Session::open(path, &options, &[])?, playback)
            }
            Played::File { path, options, all_streams: false } => {
                let source =
                    playback.file(formats::open(&path, &options)?).map_err(|error| error.at(path.display()))?;
                self.stream(source, false)
            }
            Played::Streams(mut streams) if streams.len() == 1 => {
                self.stream(playback.file(streams.remove(0).into_source())?, false)
            }
            Played::Streams(streams) => {
                let sources = streams.into_iter().map(|stream| Box::new(stream.into_source()) as _);
                self.session(Session::of(sources.collect(), "the recording"), playback)
            }
            Played::Scenario { scenario, is_endless } => {
                let content = serde_json::json!([scenario.seed(), scenario.to_json(), is_endless]).to_string();
                let (has_markers, playback) =
                    (scenario.has_markers(), Playback { fault_seed: scenario.seed(), ..playback.clone() });
                let simulation = Rewindable::new(*scenario, is_endless, self.progress.stop.clone())?;
                self.stream(playback.driven(simulation, &self.state.remote, &content)?, has_markers)
            }
        }
    }

    fn stream(&self, mut source: Box<dyn Source>, has_markers: bool) -> Result<()> {
        let header = source.header().clone();
        let mut markers = has_markers.then(|| Markers::beside(&header, Outlet::open)).transpose()?;
        self.run(&mut source, &header, &mut [&mut self.open(&header)?, &mut markers])
    }

    fn session(&self, session: Session, playback: &Playback) -> Result<()> {
        let mut replay = session.replay(playback)?;
        let outlets = replay.headers.iter().map(|header| self.open(header)).collect::<Result<_>>()?;
        self.run(&mut replay.source, &replay.headers[0], &mut [&mut Split::new(outlets)])
    }

    fn open(&self, header: &Header) -> Result<Outlet> {
        Outlet::open(header).map(|outlet| if self.waits_for_receiver { outlet.waiting_for_receiver() } else { outlet })
    }

    fn run(&self, source: &mut dyn Source, header: &Header, sinks: &mut [&mut dyn Sink]) -> Result<()> {
        self.state.header.get_or_init(|| header.clone());
        while !sinks.iter().all(|sink| sink.is_ready()) && !self.progress.stop.is_requested() {
            self.state.looks.fetch_add(1, Ordering::SeqCst);
            std::thread::sleep(RECEIVER_POLL);
        }
        self.state.has_begun.store(true, Ordering::SeqCst);
        pipeline::run(source, sinks, &mut &*self.progress).map(drop)
    }
}
