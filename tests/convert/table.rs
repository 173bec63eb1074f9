//! A stream as our CSV gives it, to be compared with what is expected.

use crate::support::Folder;

#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    pub titles: Vec<String>,
    pub rows: Vec<Vec<f64>>,
}

impl Table {
    pub fn parse(csv: &str) -> Self {
        let mut lines = csv.lines().map(|line| line.split(','));
        let titles = lines.next().unwrap().map(String::from).collect();
        Self { titles, rows: lines.map(|cells| cells.map(|cell| cell.parse().unwrap()).collect()).collect() }
    }

    /// Converts `input` with these options.
    #[track_caller]
    pub fn of(folder: &Folder, input: &str, options: &[&str]) -> Self {
        Self::parse(&folder.ok(&[&["convert", input, "-"], options].concat()))
    }

    #[track_caller]
    pub fn column(&self, title: &str) -> Vec<f64> {
        let index = self.titles.iter().position(|own| own == title).unwrap_or_else(|| panic!("no {title} in {self:?}"));
        self.rows.iter().map(|row| row[index]).collect()
    }

    /// The indices of the frames in which an object is missing.
    #[track_caller]
    pub fn missing(&self, object: &str) -> Vec<usize> {
        let column = self.column(&format!("{object}_PosX"));
        (0..column.len()).filter(|&frame| column[frame].is_nan()).collect()
    }

    pub fn objects(&self) -> Vec<&str> {
        self.titles.iter().filter_map(|title| title.strip_suffix("_PosX")).collect()
    }

    /// To 1e-4, with times from the first frame, and `q` equal to `-q`.
    #[track_caller]
    pub fn assert_values(&self, expected: &Self, what: &str) {
        assert_eq!((self.rows.len(), self.titles.len()), (expected.rows.len(), expected.titles.len()), "{what}");
        let is_near = |a: &[f64], b: &[f64], sign: f64| {
            a.iter().zip(b).all(|(a, b)| (a - b * sign).abs() < 1e-4 || (a.is_nan() && b.is_nan()))
        };
        for (found, wanted) in self.rows.iter().zip(&expected.rows) {
            let is_same = found[1..].chunks(10).zip(wanted[1..].chunks(10)).all(|(a, b)| {
                is_near(&a[..3], &b[..3], 1.0)
                    && [1.0, -1.0].into_iter().any(|sign| is_near(&a[3..7], &b[3..7], sign))
                    && is_near(&a[7..], &b[7..], 1.0)
            });
            let is_on_time = is_near(&[found[0] - self.rows[0][0]], &[wanted[0] - expected.rows[0][0]], 1.0);
            assert!(is_same && is_on_time, "{what}\n{found:?}\n{wanted:?}");
        }
    }
}

/// Converts `input` with options that spaces separate. Also returns the warnings and the summary.
#[track_caller]
pub fn converted(folder: &Folder, input: &str, options: &str) -> (Table, String) {
    let ran =
        folder.exits(0, &["convert", input, "-"].into_iter().chain(options.split_whitespace()).collect::<Vec<_>>());
    (Table::parse(&ran.stdout), ran.stderr)
}
