//! Finds any instant of a recording, reading only the few seconds before it.

use std::sync::Mutex;

use super::moment::{Board, Moment, TRAIL_S};
use crate::model::{Event, Extent, OwnedEvent, Result, Source, lock};
use crate::view::{Picture, Place, Show};

const MOST_CHECKPOINTS: f64 = 2_000.0;

pub struct Playhead {
    extent: Extent,
    rate_hz: f64,
    reading: Mutex<Reading>,
    checkpoints: Mutex<Checkpoints>,
}

/// The messages that held at times along the recording: a score may be an hour old.
#[derive(Default)]
struct Checkpoints {
    boards: Vec<(f64, Board)>,
    /// How far the recording has been gone through for them.
    known_until_s: Option<f64>,
}

struct Reading {
    source: Box<dyn Source + Send>,
    moment: Moment,
    /// The sample after the moment's, if it has been read.
    next: OwnedEvent,
    /// Where reading started, if the messages that held there were not known yet.
    unsure_since_s: Option<f64>,
}

impl Playhead {
    pub fn new(source: Box<dyn Source + Send>) -> Self {
        let (extent, header) = (source.extent().unwrap_or_default(), source.header());
        let (rate_hz, moment) = (header.rate_hz, Moment::new(header));
        let reading = Reading { source, moment, next: OwnedEvent::default(), unsure_since_s: None };
        Self { extent, rate_hz, reading: Mutex::new(reading), checkpoints: Mutex::default() }
    }

    pub fn checkpoint_spacing_s(&self) -> f64 {
        ((self.extent.last_s - self.extent.first_s) / MOST_CHECKPOINTS).max(1.0)
    }

    /// Notes what held just before `time_s`; an infinite time says that there is no more to come.
    pub fn add_checkpoint(&self, time_s: f64, board: &Board) {
        let mut checkpoints = lock(&self.checkpoints);
        checkpoints.known_until_s = Some(time_s);
        if !board.is_empty() {
            checkpoints.boards.push((time_s, board.clone()));
        }
    }

    fn go_to(&self, reading: &mut Reading, time_s: f64) -> Result<()> {
        let checkpoints = lock(&self.checkpoints);
        let is_known = |time_s| checkpoints.known_until_s.is_some_and(|until_s| until_s >= time_s);
        let is_near = reading.moment.time_s().is_some_and(|now_s| (now_s..now_s + TRAIL_S).contains(&time_s));
        if is_near && !reading.unsure_since_s.is_some_and(is_known) {
            drop(checkpoints);
            return reading.read_until(time_s);
        }
        let start_s = time_s - TRAIL_S;
        let index = checkpoints.boards.partition_point(|(held_s, _)| *held_s <= start_s);
        let checkpoint = checkpoints.boards[..index].last().filter(|_| is_known(start_s)).cloned();
        reading.unsure_since_s = Some(start_s).filter(|&start_s| !is_known(start_s));
        drop(checkpoints);
        let (from_s, board) = checkpoint.unwrap_or((start_s, Board::default()));
        reading.moment.restart(board);
        reading.next.set(Event::Idle);
        reading.source.seek(from_s)?;
        reading.read_until(time_s)
    }

    /// A seek does not count the samples that it skips, but evenly spaced ones can be numbered.
    fn frame_at(&self, time_s: f64) -> Option<u64> {
        let index = |time_s: f64| {
            let index = (time_s - self.extent.first_s) * self.rate_hz;
            ((index - index.round()).abs() < 1e-3).then_some(index.round() as u64)
        };
        index(time_s).filter(|_| index(self.extent.last_s) == self.extent.frames.checked_sub(1))
    }
}

impl Show for Playhead {
    fn picture(&self, place: Place, _: u64) -> Result<Option<Picture>> {
        let first_s = self.extent.first_s;
        let reading = &mut *lock(&self.reading);
        self.go_to(reading, place.time.unwrap_or(first_s).min(self.extent.last_s).max(first_s))?;
        let Some(now_s) = reading.moment.time_s() else { return Ok(None) };
        if let Some(next_s) = reading.next.get().time_s().filter(|_| place.step > 0) {
            reading.read_until(next_s)?;
        } else if place.step < 0 && now_s > first_s {
            self.go_to(reading, now_s.next_down())?;
        }
        let frame = reading.moment.time_s().and_then(|time_s| self.frame_at(time_s));
        Ok(reading.moment.picture(frame))
    }

    fn extent(&self) -> Option<Extent> {
        Some(self.extent)
    }
}

impl Reading {
    /// Takes in the samples up to `time_s`, and the messages that follow the last of them.
    fn read_until(&mut self, time_s: f64) -> Result<()> {
        if self.next.sample().is_some_and(|next| next.time_s > time_s) {
            return Ok(());
        }
        self.moment.add(self.next.get());
        self.next.set(Event::Idle);
        while let Some(event) = self.source.next_event()? {
            match event {
                Event::Sample(sample) if sample.time_s > time_s => {
                    self.next.set(event);
                    break;
                }
                event => self.moment.add(event),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;
    use crate::model::{Header, Object, Sink, Transform};
    use crate::tape;

    /// 10 Hz from 100 s on, over several chunks; frame k is at x = k.
    fn playhead() -> Playhead {
        let header = Header::transforms("a", 10.0, vec![Object::new("a", "Civil")]).unwrap();
        let mut bytes = Vec::new();
        let mut writer = tape::Writer::new(&mut bytes, &header).unwrap();
        for frame in 0..5000_u16 {
            let transform = Transform { position: [frame.into(), 0.0, 0.0], ..Transform::IDENTITY };
            writer.write(Event::sample(100.0 + f64::from(frame) / 10.0, &transform.channels())).unwrap();
        }
        writer.finish().unwrap();
        drop(writer);
        Playhead::new(Box::new(tape::Reader::new(Cursor::new(bytes), "a").unwrap()))
    }

    fn picture(playhead: &Playhead, time_s: f64, step: i8) -> Picture {
        playhead.picture(Place { time: Some(time_s), step }, 0).unwrap().unwrap()
    }

    #[test]
    fn any_order_of_seeks_and_steps_finds_the_right_frame() {
        let playhead = playhead();
        for (time_s, step, frame) in [
            (400.05, 0, 3000),
            (400.05, 1, 3001),
            (400.05, -1, 2999),
            (202.45, -1, 1023),
            (202.35, 1, 1024),
            (0.0, -1, 0),
            (100.0, 1, 1),
            (1e9, 1, 4999),
            (1e9, -1, 4998),
        ] {
            let picture = picture(&playhead, time_s, step);
            assert_eq!((picture.frame, picture.transforms[0].position[0]), (Some(frame), frame as f32), "{time_s}");
        }
    }

    #[test]
    fn seeking_leaves_the_trail_that_playing_does() {
        let played = playhead();
        for second in 100..205 {
            picture(&played, second.into(), 0);
        }
        let trail = picture(&played, 205.0, 0).trail;
        assert_eq!(trail.len(), 40);
        assert_eq!(trail, picture(&playhead(), 205.0, 0).trail);
    }
}
