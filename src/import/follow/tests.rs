//! Following a log, on a clock that moves only when the follower sleeps.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use super::*;

impl Timer for Duration {
    fn now(&self) -> Duration {
        *self
    }

    fn sleep(&mut self, duration: Duration) {
        *self += duration;
    }
}

struct Game {
    _folder: tempfile::TempDir,
    path: PathBuf,
    follower: Follower,
}

fn line(frame: u32, name: &str, forward_m: u32) -> String {
    format!("[2025.03.14-09.26.53:{:03}][{frame:3}]LogTemp: {name} X={forward_m}00 Y=0 Z=0\r\n", frame * 20)
}

impl Game {
    /// With this much of the log already there.
    fn new(log: &str, rate_hz: Option<f64>, declared: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("Game.log");
        if !log.is_empty() {
            fs::write(&path, log).unwrap();
        }
        let declared: Vec<String> = declared.iter().map(ToString::to_string).collect();
        let mut follower = Follower::start(
            &path,
            &ImportOptions { rate_hz, ..ImportOptions::default() },
            &declared,
            false,
            Vec::new(),
        )
        .unwrap();
        follower.timer = Box::new(Duration::ZERO);
        while follower.next_event().unwrap().is_some() {}
        assert!(follower.next_stream().unwrap());
        Self { _folder: folder, path, follower }
    }

    fn writes(&self, text: &str) {
        OpenOptions::new().create(true).append(true).open(&self.path).unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// The time of each sample in the next second, and how far forward each object is.
    fn second(&mut self) -> Vec<(f64, Vec<f32>)> {
        let end = self.follower.timer.now() + Duration::from_secs(1);
        let mut samples = Vec::new();
        while self.follower.timer.now() < end {
            match self.follower.next_event().unwrap() {
                Some(Event::Sample(sample)) => {
                    let channels: &[f32] = bytemuck::cast_slice(sample.values.bytes());
                    samples.push((sample.time_s, channels.iter().skip(2).step_by(10).copied().collect()));
                }
                Some(_) => {}
                None => break,
            }
        }
        samples
    }

    fn forwards(&mut self) -> Vec<Vec<f32>> {
        self.second().into_iter().map(|(_, forwards)| forwards).collect()
    }
}

#[test]
fn only_the_latest_poses_of_the_latest_run_are_sent_from_before() {
    let old = line(1, "Old_1", 9) + "[2025.03.14-09.26.53:030][  1]LogWorld: Bringing World /Game/Map up for play\n";
    let mut game = Game::new(&(old + &line(2, "A_1", 1) + &line(2, "B_1", 5) + &line(3, "A_1", 2)), None, &[]);
    assert_eq!(game.follower.header().rate_hz, 0.0);
    assert_eq!(game.forwards(), [[2.0, 5.0]]);
}

#[test]
fn a_line_counts_only_once_it_is_whole() {
    let mut game = Game::new(&line(1, "A_1", 1), None, &[]);
    game.writes("[2025.03.14-09.26.53:040][  2]LogTemp: A_1 Y=0 Z=0 X=2");
    assert_eq!(game.forwards(), [[1.0]]);
    game.writes("00\n");
    assert_eq!(game.forwards(), [[2.0]]);
}

#[test]
fn a_burst_is_spread_out_as_it_was_logged() {
    let mut game = Game::new(&line(1, "A_1", 1), None, &[]);
    game.second();
    game.writes(&(2..6).map(|frame| line(frame, "A_1", frame)).collect::<String>());
    let samples = game.second();
    assert_eq!(samples.iter().map(|(_, forwards)| forwards[0]).collect::<Vec<_>>(), [2.0, 3.0, 4.0, 5.0]);
    assert!((samples[2].0 - samples[1].0 - 0.02).abs() < 0.001, "{samples:?}");
}

#[test]
fn a_new_object_ends_the_stream_and_the_next_has_another_source_id() {
    let mut game = Game::new(&line(1, "A_1", 1), None, &[]);
    let first_id = game.follower.header().source_id.clone();
    game.writes(&(line(2, "A_1", 2) + &line(2, "B_1", 7)));
    assert_eq!(game.forwards(), [[1.0]]);
    assert_eq!(game.follower.next_event().unwrap(), None);
    assert!(game.follower.next_stream().unwrap());
    assert_ne!(game.follower.header().source_id, first_id);
    assert_eq!(game.forwards(), [[2.0, 7.0]]);
}

#[test]
fn declared_objects_open_the_stream_before_the_file_exists_and_keep_it_open() {
    let mut game = Game::new("", None, &["B_1", "A_1"]);
    assert!(game.follower.take_warnings()[0].contains("waiting"));
    game.writes(&(line(1, "A_1", 1) + &line(2, "B_1", 7)));
    assert_eq!(game.forwards(), [[0.0, 1.0], [7.0, 1.0]]);
}

#[test]
fn a_log_that_is_replaced_by_a_longer_one_is_read_from_its_start() {
    let mut game = Game::new(&line(9, "A_1", 9), None, &[]);
    game.second();
    fs::rename(&game.path, game.path.with_extension("backup")).unwrap();
    game.writes(&(line(1, "A_1", 1) + &line(2, "A_1", 2)));
    assert_eq!(game.forwards(), [[1.0], [2.0]]);
    assert!(game.follower.take_warnings()[0].contains("started anew"));
}

#[test]
fn a_rate_holds_the_latest_pose() {
    let mut game = Game::new(&line(1, "A_1", 1), Some(10.0), &[]);
    let held = game.second();
    assert!(
        held.len() >= 10
            && held.windows(2).all(|pair| (pair[1].0 - pair[0].0 - 0.1).abs() < 1e-6 && pair[1].1 == [1.0])
    );
    game.writes(&line(2, "A_1", 2));
    assert_eq!(game.forwards().last().unwrap(), &[2.0]);
}

#[test]
fn lines_without_stamps_make_a_frame_each_time_an_object_comes_again() {
    let mut game = Game::new("", None, &["A_1"]);
    game.writes("LogTemp: A_1 X=100 Y=0 Z=0\nLogTemp: A_1 X=200 Y=0 Z=0\n");
    assert_eq!(game.forwards(), [[1.0], [2.0]]);
}
