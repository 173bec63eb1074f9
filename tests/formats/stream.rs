//! A converted stream, to compare with values worked out by hand.

use crate::support::{Folder, project};

/// The sine and the cosine of 45°: a quarter turn's quaternion.
pub const HALF: f64 = std::f64::consts::FRAC_1_SQRT_2;
pub const UNTURNED: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

pub struct Stream {
    pub names: Vec<String>,
    /// The time, then ten values for each object.
    pub rows: Vec<Vec<f64>>,
    /// The summary and the warnings.
    pub said: String,
}

pub fn case(name: &str) -> String {
    project(&format!("tests/formats/cases/{name}"))
}

pub fn case_text(name: &str) -> String {
    std::fs::read_to_string(case(name)).unwrap()
}

/// Converts a file with this content.
#[track_caller]
pub fn convert(content: &str, options: &[&str]) -> Stream {
    let folder = Folder::new();
    folder.write("take.txt", content);
    Stream::of(&folder, "take.txt", options)
}

#[track_caller]
pub fn refuses(content: &str, options: &[&str], words: &[&str]) {
    let folder = Folder::new();
    folder.write("take.txt", content);
    folder.refuses(&[&["convert", "take.txt", "-"], options].concat(), words);
}

impl Stream {
    #[track_caller]
    pub fn of(folder: &Folder, file: &str, options: &[&str]) -> Self {
        let ran = folder.exits(0, &[&["convert", file, "-"], options].concat());
        Self { said: ran.stderr, ..Self::from_csv(&ran.stdout) }
    }

    pub fn from_csv(csv: &str) -> Self {
        let mut lines = csv.lines().filter(|line| !line.starts_with('#')).map(|line| line.split(','));
        let names = lines.next().unwrap().filter_map(|title| title.strip_suffix("_PosX")).map(String::from).collect();
        let rows = lines.map(|cells| cells.map(|cell| cell.parse().unwrap()).collect()).collect();
        Self { names, rows, said: String::new() }
    }

    pub fn times(&self) -> Vec<f64> {
        self.rows.iter().map(|row| row[0]).collect()
    }

    /// A quaternion and its negative are one rotation.
    #[track_caller]
    pub fn assert_pose(&self, frame: usize, object: usize, position: [f64; 3], rotation: [f64; 4]) {
        let found = &self.rows[frame][1 + 10 * object..][..7];
        let is_near = |found: &[f64], expected: &[f64]| {
            found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4 || (a.is_nan() && b.is_nan()))
        };
        let is_turned = is_near(&found[3..], &rotation) || is_near(&found[3..], &rotation.map(|value| -value));
        assert!(
            is_near(&found[..3], &position) && is_turned,
            "frame {frame}, object {object}: {found:?} is not {position:?} {rotation:?}"
        );
    }

    #[track_caller]
    pub fn assert_missing(&self, frame: usize, object: usize) {
        self.assert_pose(frame, object, [f64::NAN; 3], [f64::NAN; 4]);
    }

    #[track_caller]
    pub fn assert_like(&self, expected: &Self) {
        assert_eq!((self.rows.len(), self.names.len()), (expected.rows.len(), expected.names.len()), "{}", self.said);
        for (frame, row) in expected.rows.iter().enumerate() {
            assert!((self.rows[frame][0] - row[0]).abs() < 1e-6, "frame {frame} is at {} s", self.rows[frame][0]);
            for (object, values) in row[1..].chunks(10).enumerate() {
                self.assert_pose(frame, object, values[..3].try_into().unwrap(), values[3..7].try_into().unwrap());
            }
        }
    }

    #[track_caller]
    pub fn assert_says(&self, words: &[&str]) {
        for word in words {
            assert!(self.said.contains(word), "no {word:?} in\n{}", self.said);
        }
    }
}
