//! The separate runs that one file may hold, and the choice among them.

use std::str::FromStr;

use super::Location;
use crate::model::limits::LISTED_SESSIONS as LISTED_RUNS;
use crate::model::text::counted;
use crate::model::{Error, Result};

/// `--session`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RunChoice {
    /// There must be only one.
    #[default]
    Only,
    /// Counted from 1.
    Number(usize),
    Last,
    All,
}

impl FromStr for RunChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().as_str() {
            "first" => Ok(Self::Number(1)),
            "last" => Ok(Self::Last),
            "all" => Ok(Self::All),
            number => (number.parse().ok().filter(|&number| number > 0).map(Self::Number))
                .ok_or_else(|| Error::new("expected a session's number, counted from 1, or last or all")),
        }
    }
}

/// What parts a run from the one before.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Break {
    Restart,
    Pause { seconds: f64 },
    TimeGoesBack,
}

#[derive(Debug, Clone)]
struct Run {
    /// As in `line 12`.
    start: String,
    after: Option<Break>,
    frames: u64,
    poses: u64,
    first_s: f64,
    last_s: f64,
}

/// The runs met so far.
#[derive(Debug, Default)]
pub struct Runs {
    pub count: usize,
    listed: Vec<Run>,
}

impl Runs {
    pub fn begin(&mut self, start: Location<'_>, after: Option<Break>) {
        self.count += 1;
        if self.count <= LISTED_RUNS {
            let start = format!("{} {}", start.unit, start.number);
            self.listed.push(Run {
                start,
                after,
                frames: 0,
                poses: 0,
                first_s: f64::INFINITY,
                last_s: f64::NEG_INFINITY,
            });
        }
    }

    #[inline]
    pub fn count_pose(&mut self, time_s: f64) {
        if let Some(run) = self.listed.get_mut(self.count - 1) {
            run.poses += 1;
            run.frames += u64::from(time_s > run.last_s);
            run.first_s = run.first_s.min(time_s);
            run.last_s = run.last_s.max(time_s);
        }
    }

    /// Fails unless `choice` says which to take. With several, returns a line that says so.
    pub fn check(&self, choice: RunChoice) -> Result<Option<String>> {
        let count = self.count;
        let cause = match choice {
            RunChoice::Number(number) if number > count => format!("there is no session {number}, only {count}"),
            _ if count == 1 => return Ok(None),
            RunChoice::Only => format!("the file holds {count} separate sessions"),
            RunChoice::Number(number) => return Ok(Some(format!("{number} of {count}"))),
            RunChoice::Last => return Ok(Some(format!("{count} of {count}"))),
            RunChoice::All => return Ok(Some(format!("all {count}, one after another"))),
        };
        let listed = if count <= LISTED_RUNS { &self.listed[..] } else { &[] };
        let list: String = listed.iter().zip(1..).map(|(run, number)| run.describe(number)).collect();
        let is_unsorted = self.listed.iter().any(|run| run.after == Some(Break::TimeGoesBack));
        let sort = if is_unsorted { "; if it is one run out of order, sort it by time" } else { "" };
        Err(Error::new(format!("{cause}{}{list}", if list.is_empty() { "" } else { ":" }))
            .with_help(format!("pass --session N, --session last, or --session all to join them{sort}"))
            .with_remedy("session", "last"))
    }
}

impl Run {
    fn describe(&self, number: usize) -> String {
        let after = match self.after {
            None => String::new(),
            Some(Break::Restart) => ", after play started again".into(),
            Some(Break::Pause { seconds }) => format!(", after {seconds:.0} s without a pose"),
            Some(Break::TimeGoesBack) => ", where the time goes back".into(),
        };
        let poses = counted(self.poses, "pose");
        let duration_s = (self.last_s - self.first_s).max(0.0);
        let frames = counted(self.frames, "frame");
        format!("\n  {number}: {frames}, {poses} over {duration_s:.3} s, from {}{after}", self.start)
    }
}
