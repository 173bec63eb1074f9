//! One JSON line per trial: written, read back to resume, and summed up.

use std::fmt::{self, Display};
use std::io::{BufRead, BufReader, Read, Write};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Seeds;
use crate::link::score_in_words;
use crate::model::limits::TEXT_LINE_BYTES;
use crate::model::text::counted;
use crate::model::{Error, Result};

/// How every line begins, by which one that was cut is known from somebody else's text.
const OPENING: &str = "{\"seed\":";
/// How many seeds the summary names, for the best, the worst and the failed.
const NAMED: usize = 3;

/// A trial's result. One that failed has an `error`, and no scores or digest.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Line {
    /// The seed that was played.
    pub seed: u64,
    /// The scored robot's.
    pub score: Option<f64>,
    /// Every robot's, by name.
    pub scores: Map<String, Value>,
    /// Of the match's samples.
    pub digest: Option<String>,
    /// The fingerprint of the scenario, the engine and the choice of robots.
    pub setup: String,
    /// The fingerprint of the programs' command lines. The first releases wrote none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) programs: Option<String>,
    /// The scenario and the options that play it again, as words of a command line. Only the command writes them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) arguments: Vec<String>,
    /// What each scoring rule gave, by robot and then by rule.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub shares: Map<String, Value>,
    /// What the seed drew for the scenario's `vary`, by path.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub varied: Map<String, Value>,
    /// Why it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Line {
    /// Of a trial that has no result yet.
    pub(super) fn new(seed: u64, setup: String) -> Self {
        Self {
            seed,
            score: None,
            scores: Map::new(),
            digest: None,
            setup,
            programs: None,
            arguments: Vec::new(),
            shares: Map::new(),
            varied: Map::new(),
            error: None,
        }
    }

    /// With its line end.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a result is plain data") + "\n"
    }
}

/// The results that a run goes on from.
#[derive(Default)]
pub struct Earlier {
    pub summary: Summary,
    /// The first and the last that an older engine or an unknown program played to the end, each with its engine's version.
    pub older: Vec<(u32, Line)>,
}

/// Checks that `input` holds the first results of this very run, and copies them to `out`, less a
/// last line that was cut. `setups` is the run's fingerprint under each engine version, from 1 to this one.
pub fn read_earlier(
    input: impl Read,
    name: &str,
    seeds: Seeds,
    setups: &[String],
    programs: Option<&str>,
    out: &mut dyn Write,
) -> Result<Earlier> {
    let mut earlier = Earlier::default();
    read_lines(input, name, |line, bytes| {
        let engine = setups.iter().position(|setup| *setup == line.setup).map(|index| index + 1);
        check(&line, seeds.get(earlier.summary.trials), engine.is_some())?;
        if line.programs.is_some() && line.programs.as_deref() != programs {
            return Err(Error::new("this result comes from another --program")
                .with_help("resume with the --program of the first run, or write to another file"));
        }
        earlier.summary.add(&line);
        if let Some(engine) = engine
            && line.digest.is_some()
            && (engine < setups.len() || line.programs.as_deref() != programs)
        {
            earlier.older.truncate(1);
            earlier.older.push((engine as u32, line));
        }
        Ok(out.write_all(&[bytes, b"\n"].concat())?)
    })?;
    Ok(earlier)
}

/// Hands each result to `take`, with its text. A last line that was cut is left out.
pub fn read_lines(input: impl Read, name: &str, mut take: impl FnMut(Line, &[u8]) -> Result<()>) -> Result<()> {
    let decoder = DecodeReaderBytesBuilder::new().strip_bom(true).build(input);
    let mut input = BufReader::new(decoder);
    let mut bytes = Vec::new();
    for number in 1_u64.. {
        let here = |error: Error| error.at(format!("{name}:{number}"));
        bytes.clear();
        let length = (&mut input).take(TEXT_LINE_BYTES as u64).read_until(b'\n', &mut bytes);
        match length.map_err(|error| here(error.into()))? {
            0 => break,
            TEXT_LINE_BYTES => return Err(here(Error::new("the line is above the limit of 16 MiB"))),
            _ if bytes.trim_ascii().is_empty() => continue,
            _ => {}
        }
        let line = match serde_json::from_slice::<Line>(bytes.trim_ascii_end()) {
            Ok(line) => line,
            Err(_) if !bytes.ends_with(b"\n") && bytes.iter().zip(OPENING.as_bytes()).all(|(a, b)| a == b) => break,
            Err(error) => {
                // Its own line number is always 1.
                let cause = error.to_string().replace(" at line 1 column", " at column");
                let error = Error::new(format!("this is not a result of `posetape trials` ({cause})"));
                return Err(here(error.with_help("fix or remove the line, or name another file")));
            }
        };
        take(line, bytes.trim_ascii()).map_err(here)?;
    }
    Ok(())
}

fn check(line: &Line, expected: Option<u64>, is_same_setup: bool) -> Result<()> {
    let (cause, options) = match expected {
        _ if !is_same_setup => (
            "this result comes from another scenario, other settings or robots, or a later engine version".into(),
            "scenario and options",
        ),
        Some(seed) if seed == line.seed => return Ok(()),
        Some(seed) => (format!("this is seed {}, where this run has seed {seed}", line.seed), "--seeds and --shard"),
        None => (format!("seed {} is past the end of this run", line.seed), "--seeds and --shard"),
    };
    Err(Error::new(cause).with_help(format!("resume with the {options} of the first run, or write to another file")))
}

/// What a run's results come to, in flat memory.
#[derive(Debug, Default)]
pub struct Summary {
    /// How many have been added.
    pub trials: u64,
    /// How many of those failed.
    pub failures: u64,
    failed_seeds: Vec<u64>,
    scored: u64,
    mean: f64,
    /// The sum of squared differences from the mean (Welford's method).
    squares: f64,
    best: Vec<(f64, u64)>,
    worst: Vec<(f64, u64)>,
}

impl Summary {
    /// Counts one more trial.
    pub fn add(&mut self, line: &Line) {
        self.trials += 1;
        if line.error.is_some() {
            self.failures += 1;
            self.failed_seeds.push(line.seed);
            self.failed_seeds.truncate(NAMED);
        }
        let Some(score) = line.score else { return };
        self.scored += 1;
        let difference = score - self.mean;
        self.mean += difference / self.scored as f64;
        self.squares += difference * (score - self.mean);
        for (ranking, sign) in [(&mut self.best, 1.0), (&mut self.worst, -1.0)] {
            ranking.insert(ranking.partition_point(|(other, _)| sign * other >= sign * score), (score, line.seed));
            ranking.truncate(NAMED);
        }
    }

    /// Of the scores, once there is one.
    pub fn mean(&self) -> Option<f64> {
        (self.scored > 0).then_some(self.mean)
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&counted(self.trials, "trial"))?;
        if self.failures > 0 {
            let seeds: Vec<_> = self.failed_seeds.iter().map(|seed| format!("seed {seed}")).collect();
            let more = if self.failures > NAMED as u64 { ", ..." } else { "" };
            write!(f, ", {} failed ({}{more})", self.failures, seeds.join(", "))?;
        }
        let Some(mean) = self.mean() else { return Ok(()) };
        write!(f, "\nmean   {mean:.3}")?;
        if self.scored > 1 {
            let deviation = (self.squares / (self.scored - 1) as f64).sqrt();
            let error = deviation / (self.scored as f64).sqrt();
            write!(f, " (standard error {error:.3})\nspread {deviation:.3} (standard deviation)")?;
        }
        for (label, ranking) in [("best  ", &self.best), ("worst ", &self.worst)] {
            let ranking: Vec<_> =
                ranking.iter().map(|(score, seed)| format!("{} (seed {seed})", score_in_words(*score))).collect();
            write!(f, "\n{label} {}", ranking.join(", "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(seed: u64, score: Option<f64>) -> Line {
        let error = score.is_none().then(|| "crashed".into());
        Line { score, error, ..Line::new(seed, "s".into()) }
    }

    fn resume(bytes: &[u8]) -> Result<String> {
        let mut kept = Vec::new();
        read_earlier(bytes, "out", "0..3".parse().unwrap(), &["s".into()], None, &mut kept)?;
        Ok(String::from_utf8(kept).unwrap())
    }

    #[test]
    fn the_summary_leaves_failures_out_of_its_figures() {
        let mut summary = Summary::default();
        let scores = [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0].map(Some).into_iter().chain([None]);
        scores.zip(0..).for_each(|(score, seed)| summary.add(&line(seed, score)));
        // The squares sum to 32, and the square root of 32/7 is 2.138.
        let expected = "9 trials, 1 failed (seed 8)\nmean   5.000 (standard error 0.756)\n\
            spread 2.138 (standard deviation)\nbest   9 (seed 7), 7 (seed 6), 5 (seed 4)\n\
            worst  2 (seed 0), 4 (seed 1), 4 (seed 2)";
        assert_eq!(summary.to_string(), expected);
    }

    #[test]
    fn a_file_cut_anywhere_keeps_its_whole_results() {
        let lines = [line(0, Some(1.0)).to_json(), line(1, None).to_json()];
        let whole = lines.concat();
        for cut in 0..=whole.len() {
            let kept = [lines[0].len(), whole.len()].iter().filter(|&&end| cut + 1 >= end).count();
            assert_eq!(resume(&whole.as_bytes()[..cut]), Ok(lines[..kept].concat()), "cut at {cut}");
        }
    }

    #[test]
    fn results_that_windows_saved_are_read() {
        let line = line(0, Some(1.0)).to_json();
        let saved = format!("\u{feff}{}\r\n\r\n", line.trim_end());
        assert_eq!(resume(saved.as_bytes()).as_ref(), Ok(&line));
        assert_eq!(resume(&saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), Ok(line));
    }

    #[test]
    fn other_results_and_other_files_are_refused() {
        let first = line(0, None).to_json();
        for (text, words) in [
            ("my notes".into(), "out:1: this is not a result"),
            (first.repeat(2), "out:2: this is seed 0, where this run has seed 1"),
            (first.replace("\"s\"", "\"t\""), "out:1: this result comes from another scenario"),
            ((0..4).map(|seed| line(seed, None).to_json()).collect(), "out:4: seed 3 is past the end"),
        ] {
            let error = resume(text.as_bytes()).unwrap_err();
            assert!(error.message().starts_with(words), "{error}");
        }
    }
}
