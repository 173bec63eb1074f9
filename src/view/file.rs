//! Shows a recording at once, then goes through it for what only the whole can tell: its bounds,
//! the validator's findings, and the messages that hold at each time.

use std::fs::File;
use std::io::BufReader;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::findings::Reporter;
use super::moment::Board;
use super::playhead::Playhead;
use super::{Show, State, Viewer};
use crate::model::{Event, Message, MessageKind, Result, Sample, Sink, Source};
use crate::pipeline::steady::SteadyTime;
use crate::pipeline::{self, Ending, Observer};
use crate::spec::Receiver;
use crate::tape;

/// A pass that is not over after the first of these rests for the second, while the browser starts.
const QUICK_PASS: Duration = Duration::from_millis(100);
const REST: Duration = Duration::from_millis(1200);

type Seekable = Box<dyn Source + Send>;

impl Viewer {
    /// Shows a source that can seek, under a bar that the page plays and drags. It returns once the
    /// source has been gone through; the page is still served after that. With a `twin`, a second
    /// reader of the same file, the page need not wait for that. Without one, it reads a copy.
    pub fn show_file(
        &self,
        title: &str,
        mut source: Seekable,
        twin: Option<Seekable>,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let (stage, header) = (self.stage(), source.header().clone());
        let observer = &mut self.observer(observer);
        for warning in stage.appearance().unused_rules(&header.objects) {
            observer.warn(&warning);
        }
        let present = |source| {
            let playhead = Arc::new(Playhead::new(source));
            stage.present(title, &header, Arc::clone(&playhead) as Arc<dyn Show>);
            stage.announce(State::Showing, "");
            playhead
        };
        stage.announce(State::Loading, format!("Reading {title}"));
        let is_copied = twin.is_none();
        let playhead = present(match twin {
            Some(twin) => twin,
            None => steady_copy(&mut source, observer)?,
        });
        let mut survey = Survey::new(self, &mut source, &playhead)?;
        let ending = pipeline::run(&mut source, &mut [&mut survey, &mut Reporter::new(self, &header)], observer)?;
        if survey.is_ordered || ending == Ending::Stopped {
            return Ok(());
        }
        observer
            .warn(&format!("{title}: the timestamps do not always increase, so the samples are shown in file order"));
        if !is_copied {
            stage.announce(State::Loading, format!("Putting {title} on one clock"));
            let playhead = present(steady_copy(&mut source, observer)?);
            let mut survey = Survey::new(self, &mut source, &playhead)?;
            pipeline::run(&mut source, &mut [&mut survey], observer)?;
        }
        Ok(())
    }
}

struct Survey<'a> {
    viewer: &'a Viewer,
    playhead: &'a Playhead,
    receiver: Receiver,
    steady: SteadyTime,
    board: Board,
    bounds: [[f32; 3]; 2],
    checkpoint_s: f64,
    measured_s: f64,
    /// Until it has rested.
    started: Option<Instant>,
    /// The timestamps always increase.
    is_ordered: bool,
}

impl<'a> Survey<'a> {
    /// Rewinds `source`.
    fn new(viewer: &'a Viewer, source: &mut dyn Source, playhead: &'a Playhead) -> Result<Self> {
        source.seek(f64::NEG_INFINITY)?;
        Ok(Self {
            viewer,
            playhead,
            receiver: Receiver::new(source.header())?,
            steady: SteadyTime::new(source.header()),
            board: Board::default(),
            bounds: [[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]],
            checkpoint_s: f64::NEG_INFINITY,
            measured_s: f64::NEG_INFINITY,
            started: Some(Instant::now()),
            is_ordered: true,
        })
    }

    fn add_sample(&mut self, sample: Sample<'_>) {
        let (time_s, spacing_s) = (self.steady.advance(sample.time_s), self.playhead.checkpoint_spacing_s());
        self.is_ordered &= time_s == sample.time_s;
        if time_s >= self.checkpoint_s + spacing_s {
            self.checkpoint_s = time_s;
            self.playhead.add_checkpoint(time_s, &self.board);
            if self.started.take_if(|started| started.elapsed() > QUICK_PASS).is_some() {
                std::thread::sleep(REST);
            }
        }
        // The bounds only aim the camera, so a few samples do.
        if time_s >= self.measured_s + spacing_s / 10.0 {
            self.measured_s = time_s;
            let [low, high] = &mut self.bounds;
            let positions = self.receiver.exact(sample.values).iter().map(|transform| transform.position);
            for position in positions.filter(|position| position.iter().all(|value| value.is_finite())) {
                *low = std::array::from_fn(|axis| low[axis].min(position[axis]));
                *high = std::array::from_fn(|axis| high[axis].max(position[axis]));
            }
        }
    }
}

impl Sink for Survey<'_> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Sample(sample) => self.add_sample(sample),
            // Readings are large, and come again within the seconds that a seek reads anyway.
            Event::Message(message) if message.kind != MessageKind::Reading => self.board.post(message),
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.playhead.add_checkpoint(f64::INFINITY, &self.board);
        let [low, high] = self.bounds;
        self.viewer.stage().note(|notes| notes.bounds = (low[0] <= high[0]).then_some(self.bounds));
        Ok(())
    }
}

/// A copy of `source` whose times only advance, in a temporary file that has no name.
fn steady_copy(source: &mut dyn Source, observer: &mut dyn Observer) -> Result<Seekable> {
    let file = tempfile::tempfile()?;
    let writer = tape::Writer::new(&file, source.header())?;
    let mut copy = SteadyCopy { writer, steady: SteadyTime::new(source.header()) };
    source.seek(f64::NEG_INFINITY)?;
    pipeline::run(source, &mut [&mut copy], observer)?;
    drop(copy);
    Ok(Box::new(tape::Reader::new(BufReader::new(file), "the temporary copy")?))
}

struct SteadyCopy<'a> {
    writer: tape::Writer<&'a File>,
    steady: SteadyTime,
}

impl Sink for SteadyCopy<'_> {
    fn write(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Sample(sample) => {
                self.writer.write(Event::Sample(Sample { time_s: self.steady.advance(sample.time_s), ..sample }))
            }
            Event::Message(message) => {
                let time_s = self.steady.last_s().unwrap_or(f64::NEG_INFINITY);
                self.writer.write(Event::Message(&Message { time_s, ..message.clone() }))
            }
            other => self.writer.write(other),
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.writer.finish()
    }
}
