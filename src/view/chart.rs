//! The strip charts of a recording. Each takes a pass through the file, on a thread and a reader of their own.

use std::sync::{Arc, Mutex, Weak, mpsc};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::board::fresh_number;
use super::playhead::{Playhead, Seekable};
use super::show::{Show, Span};
use super::steady::BarClock;
use crate::model::{Event, Message, Result, Source, Value, lock};
use crate::spec::Receiver;

/// About one for each pixel.
const COLUMNS: f64 = 1500.0;
const KEPT_CHARTS: usize = 16;
const POST_INTERVAL: Duration = Duration::from_millis(300);
/// A chart is put aside once another has been asked for this much more lately.
const ABANDONED: Duration = Duration::from_millis(500);
const EVENTS_PER_LOOK: u64 = 256;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Subject {
    /// Its position along the stream's X, Y and Z, then its speed.
    Object {
        object: String,
    },
    Variable {
        robot: String,
        kind: String,
        packet: String,
        variable: String,
    },
}

#[derive(Clone, Serialize)]
pub struct Chart {
    pub number: u64,
    subject: Subject,
    is_whole: bool,
    error: Option<String>,
    series: Vec<Vec<Column>>,
}

/// The time of the last value in a stretch of the chart, then the lowest, the highest and the last.
/// So a spike of one sample shows, however long the recording. A last value that is not finite breaks the line.
#[derive(Clone, Copy, Serialize)]
struct Column(f64, f32, f32, f32);

impl Chart {
    fn new(subject: &Subject) -> Self {
        let series = vec![Vec::new(); if matches!(subject, Subject::Object { .. }) { 4 } else { 1 }];
        Self { number: fresh_number(), subject: subject.clone(), is_whole: false, error: None, series }
    }

    fn add(&mut self, span: Span, time_s: f64, values: &[f32]) {
        let index = |time_s: f64| {
            let share = (time_s - span.first_s) / (span.end_s - span.first_s);
            (share.clamp(0.0, 1.0) * COLUMNS) as u32
        };
        for (columns, &value) in self.series.iter_mut().zip(values) {
            let value = if value.is_finite() { value } else { f32::NAN };
            match columns.last_mut().filter(|last| index(last.0) >= index(time_s)) {
                Some(last) => *last = Column(last.0.max(time_s), last.1.min(value), last.2.max(value), value),
                None => columns.push(Column(time_s, value, value, value)),
            }
        }
    }
}

/// The charts that pages have asked for, each with when it last was.
#[derive(Default)]
pub struct Charts {
    asked: Mutex<Vec<(Arc<Chart>, Instant)>>,
    /// Wakes the thread, and ends it by being dropped.
    bell: Mutex<Option<mpsc::SyncSender<()>>>,
}

impl Charts {
    pub fn get(&self, subject: &Subject) -> Arc<Chart> {
        let mut asked = lock(&self.asked);
        let known = asked.iter().position(|(chart, _)| chart.subject == *subject);
        let chart = known.map_or_else(|| Arc::new(Chart::new(subject)), |index| asked.remove(index).0);
        asked.insert(0, (Arc::clone(&chart), Instant::now()));
        asked.truncate(KEPT_CHARTS);
        if let Some(bell) = lock(&self.bell).as_ref().filter(|_| !chart.is_whole) {
            // If it is full, the thread is about to look anyway.
            let _ = bell.try_send(());
        }
        chart
    }

    /// The latest to be asked for, unless it is whole.
    fn wanted(&self) -> Option<Subject> {
        lock(&self.asked).first().filter(|(chart, _)| !chart.is_whole).map(|(chart, _)| chart.subject.clone())
    }

    fn is_abandoned(&self, subject: &Subject) -> bool {
        let asked = lock(&self.asked);
        let own = asked.iter().find(|(chart, _)| chart.subject == *subject);
        own.is_none_or(|(_, own)| asked[0].1.duration_since(*own) > ABANDONED && !asked[0].0.is_whole)
    }

    fn post(&self, chart: &Chart) {
        if let Some((old, _)) = lock(&self.asked).iter_mut().find(|(old, _)| old.subject == chart.subject) {
            *old = Arc::new(Chart { number: fresh_number(), ..chart.clone() });
        }
    }
}

/// Makes the playhead's charts from `source`, for as long as the playhead is shown.
pub fn serve(mut source: Seekable, playhead: &Arc<Playhead>) -> Result<()> {
    let (bell, rings) = mpsc::sync_channel(1);
    *lock(&playhead.charts.bell) = Some(bell);
    let shown: Weak<Playhead> = Arc::downgrade(playhead);
    std::thread::Builder::new().name("charts".into()).spawn(move || {
        for playhead in rings.iter().map_while(|()| shown.upgrade()) {
            let Some(subject) = playhead.charts.wanted() else { continue };
            let mut chart = Chart::new(&subject);
            if let Err(error) = fill(&mut chart, &mut source, &playhead) {
                (chart.is_whole, chart.error) = (true, Some(error.message().into()));
            }
            playhead.charts.post(&chart);
        }
    })?;
    Ok(())
}

fn fill(chart: &mut Chart, source: &mut dyn Source, playhead: &Playhead) -> Result<()> {
    let (header, span, subject) = (source.header(), playhead.span().unwrap_or_default(), chart.subject.clone());
    let (mut receiver, mut clock) = (Receiver::new(header)?, BarClock::new(header));
    let is_subject = |name: &str| matches!(&subject, Subject::Object { object } if object == name);
    let object_index = header.objects.iter().position(|object| is_subject(&object.name));
    let (mut before, mut posted, mut events) = (None::<(f64, [f32; 3])>, Instant::now(), 0_u64);
    source.seek(f64::NEG_INFINITY)?;
    while let Some(event) = source.next_event()? {
        match event {
            Event::Sample(sample) => {
                let time_s = clock.of_sample(sample);
                if let Some(position @ [x, y, z]) =
                    object_index.map(|object_index| receiver.exact(sample.values)[object_index].position)
                {
                    // By the file's own timestamps, since a nudged one would make any step a leap.
                    let speed = before.replace((sample.time_s, position)).map_or(f32::NAN, |(before_s, from)| {
                        let squares = (0..3).map(|axis| f64::from(position[axis] - from[axis]).powi(2));
                        (squares.sum::<f64>().sqrt() / (sample.time_s - before_s).max(0.0)) as f32
                    });
                    chart.add(span, time_s, &[x, y, z, speed]);
                }
            }
            Event::Message(message) => {
                chart.add(span, clock.of_message(message), value_in(message, &subject).as_slice())
            }
            Event::Gap => before = None,
            _ => {}
        }
        events += 1;
        if events % EVENTS_PER_LOOK == 0 {
            playhead.give_way();
            if playhead.charts.is_abandoned(&subject) {
                return Ok(());
            } else if posted.elapsed() > POST_INTERVAL {
                playhead.charts.post(chart);
                posted = Instant::now();
            }
        }
    }
    chart.is_whole = true;
    Ok(())
}

fn value_in(message: &Message, subject: &Subject) -> Option<f32> {
    let Subject::Variable { robot, kind, packet, variable } = subject else { return None };
    if (&message.robot, message.kind.name(), &message.packet.name) != (robot, kind, packet) {
        return None;
    }
    match message.packet.get(variable)? {
        Value::Bool(truth) => Some(u8::from(*truth).into()),
        _ => message.packet.real(variable).map(|real| real as f32),
    }
}
