//! Gathers the poses of one or more files into one stream.

use std::collections::BTreeMap;
use std::path::Path;

use super::anomalies::Anomalies;
use super::directory::Directory;
use super::lines::Findings;
use super::pose::{Convention, Fault, POSITION, Parts, Pose, ROTATION, Update};
use super::report::{Skip, Skipped};
use super::runs::{Break, RunChoice, Runs};
use super::timing::Timing;
use super::tracks::{Moment, Track, Tracks};
use super::{ImportOptions, Location, Report, Spooled};
use crate::import::names::allowed_name;
use crate::model::text::{counted, some_of};
use crate::model::{Error, Header, Result};
use crate::spec::{DEFAULT_NAME, DEFAULT_RATE_HZ};

/// Bare times that step by this much are more likely milliseconds than seconds.
const DOUBTFUL_INTERVAL_S: f64 = 4.0;
/// Nearer than this, a stream's positions are finer than half a millimetre.
const FAR_M: f32 = 16_000.0;

/// The poses of one run.
#[derive(Default)]
struct RunPoses {
    directory: Directory,
    tracks: Tracks,
    /// The date that times count from.
    origin_ms: Option<i64>,
    last_s: Option<f64>,
    /// Held back until it is known whether this run is the one wanted.
    failure: Option<Error>,
    anomalies: Anomalies,
    poses: u64,
}

pub struct Collector<'a> {
    pub options: &'a ImportOptions,
    pub report: Report,
    /// The path of the file being read.
    pub file: String,
    pub is_merge: bool,
    /// Set by a reader that had to count frames for want of times.
    pub is_untimed: bool,
    /// Set by a reader that took times of no stated unit for seconds.
    pub is_time_unit_assumed: bool,
    run: RunPoses,
    /// A run that has ended and is the one wanted, with the lines that it skipped.
    chosen: Option<(RunPoses, BTreeMap<Skip, Skipped>)>,
    runs: Runs,
    /// Puts a joined run after the one before.
    shift_s: f64,
    /// The latest line that gave a pose.
    pose_line: u64,
}

impl<'a> Collector<'a> {
    pub fn new(options: &'a ImportOptions, is_merge: bool) -> Self {
        Self {
            options,
            report: Report::default(),
            file: String::new(),
            is_merge,
            is_untimed: false,
            is_time_unit_assumed: false,
            run: RunPoses::default(),
            chosen: None,
            runs: Runs::default(),
            shift_s: 0.0,
            pose_line: 0,
        }
    }

    pub fn begin_file(&mut self, name: &str) {
        self.file = name.into();
        self.runs = Runs::default();
        self.shift_s = 0.0;
    }

    pub fn end_file(&mut self, findings: &Findings) -> Result<()> {
        let encoding = findings.encoding.get().map_or("ASCII", |encoding| encoding.name());
        self.report.note_detail("encoding", format!("{encoding} (--encoding)"));
        if findings.cut_line.get() == Some(&self.pose_line) && self.chosen.is_none() {
            self.report.warn(format!(
                "{}:{}: the last line has no end, and its last number is shorter than those above: it may be cut",
                self.file, self.pose_line
            ));
        }
        self.end_table()
    }

    /// For a file that is no text.
    pub fn end_table(&mut self) -> Result<()> {
        if self.runs.count == 0 {
            let error = self.report.nothing_found("no poses", |_| true).at(&self.file);
            // Where the values themselves are at fault, no option helps.
            if self.report.skipped.keys().any(|&reason| reason.is_bad_value()) {
                return Err(error);
            }
            return Err(
                error.with_help("for a log of another shape pass --pattern; for a table with other headers, --columns")
            );
        }
        let chosen = self.runs.check(self.options.session).map_err(|error| error.at(&self.file))?;
        chosen.into_iter().for_each(|chosen| self.report.note_detail("session", chosen));
        Ok(())
    }

    /// The name of an object that its file does not name: the file's own, less what the Unity
    /// Experiment Framework adds to it.
    pub fn name_from_file(&self) -> String {
        let stem = Path::new(&self.file).file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.rsplit_once("_movement_T").map_or(&*stem, |(object, _)| object);
        let name = allowed_name(stem);
        let is_pipe = self.file == super::STANDARD_INPUT
            || ["/dev/stdin", "/dev/fd", "/proc/self/fd"].iter().any(|pipes| Path::new(&self.file).starts_with(pipes));
        if name.is_empty() || is_pipe { super::UNNAMED.into() } else { name }
    }

    pub fn place<'l>(&self, location: impl Into<Location<'l>>) -> String {
        location.into().within(&self.file)
    }

    pub fn skip<'l>(&mut self, reason: Skip, location: impl Into<Location<'l>>) {
        self.report.skip(reason, &self.file, location);
    }

    pub fn doubts(&mut self) -> &mut Anomalies {
        &mut self.run.anomalies
    }

    /// How many poses the wanted run has so far, and the lines that it skipped for this reason.
    pub fn tally(&self, reason: Skip) -> (u64, Option<&Skipped>) {
        match &self.chosen {
            Some((run, skipped)) => (run.poses, skipped.get(&reason)),
            None => (self.run.poses, self.report.skipped.get(&reason)),
        }
    }

    /// `None`, and the line is counted, if the object is not wanted. A new run voids all indices.
    #[inline]
    pub fn index_of<'l>(
        &mut self,
        name: &str,
        entity_type: Option<&str>,
        location: impl Into<Location<'l>>,
    ) -> Result<Option<usize>> {
        let location = location.into();
        if self.runs.count == 0 {
            self.runs.begin(location, None);
        }
        let index = self.run.directory.index_of(name, entity_type, &self.options.selection);
        let index = index.map_err(|error| error.at(self.place(location)))?;
        if index.is_none() {
            self.skip(Skip::Excluded, location);
        }
        Ok(index)
    }

    /// The parts that an object already has at this moment.
    #[inline]
    pub fn given(&self, index: usize, moment: Moment) -> Parts {
        self.latest(index).filter(|(latest, _)| *latest == self.shifted(moment)).map_or(0, |(_, parts)| parts)
    }

    /// Whether the object has a pose later than `time_s`.
    pub fn goes_back(&self, index: usize, time_s: f64) -> bool {
        self.latest(index).is_some_and(|(latest, _)| time_s + self.shift_s < latest.time_s)
    }

    /// The error for two files that both give an object's poses for one stretch of time.
    pub fn overlap<'l>(&self, name: &str, location: impl Into<Location<'l>>) -> Error {
        Error::new(format!("the time of {name:?} goes back here, so the files cannot be lined up"))
            .at(self.place(location))
            .with_help("merge the files of one trial, each object's in order of time")
    }

    fn latest(&self, index: usize) -> Option<(Moment, Parts)> {
        self.run.tracks.tracks.get(index)?.latest
    }

    fn shifted(&self, moment: Moment) -> Moment {
        Moment { time_s: moment.time_s + self.shift_s, ..moment }
    }

    /// Seconds from the run's first date.
    pub fn since_origin_s(&mut self, date_ms: i64) -> f64 {
        (date_ms - *self.run.origin_ms.get_or_insert(date_ms)) as f64 / 1000.0
    }

    /// Call [`Self::join_at`] next.
    pub fn begin_session<'l>(&mut self, location: impl Into<Location<'l>>, after: Break) -> Result<()> {
        let location = location.into();
        match self.options.session {
            RunChoice::All => {}
            _ if self.is_merge => {
                return Err(Error::new("a new session starts here, so the files cannot be lined up")
                    .at(self.place(location))
                    .with_help("merge the files of one session, or pass --session all"));
            }
            RunChoice::Number(number) if number == self.runs.count => {
                self.chosen = Some((std::mem::take(&mut self.run), std::mem::take(&mut self.report.skipped)));
            }
            _ => {
                self.run = RunPoses::default();
                self.report.skipped.clear();
            }
        }
        self.runs.begin(location, Some(after));
        Ok(())
    }

    /// Marks a gap before a run that starts at `time_s`, and moves it after the one that it
    /// joins, if it is not already.
    pub fn join_at(&mut self, time_s: f64) {
        let Some(last_s) = self.run.last_s else { return };
        if time_s + self.shift_s <= last_s {
            self.shift_s = last_s + 1.0 / self.options.rate_hz.unwrap_or(DEFAULT_RATE_HZ) - time_s;
        }
        self.run.tracks.gaps_after_s.push(last_s);
    }

    #[inline]
    pub fn put<'l>(
        &mut self,
        index: usize,
        moment: Moment,
        pose: &Pose,
        convention: &Convention,
        location: impl Into<Location<'l>>,
    ) -> Result<()> {
        let location = location.into();
        self.runs.count_pose(moment.time_s);
        self.run.poses += 1;
        self.pose_line = location.number;
        let update = match pose.stream_values(*convention, self.options) {
            Ok((update, is_normalised)) => {
                if is_normalised {
                    self.run.anomalies.note_normalised(&self.file, location);
                }
                update
            }
            Err(fault) => self.unusable(fault, location)?,
        };
        if !convention.is_stream && update.transform.position.iter().any(|value| value.abs() > FAR_M) {
            self.run.anomalies.note_far(pose, convention, self.options);
        }
        let again = self.given(index, moment) & update.parts;
        if again != 0 {
            let known = self.run.tracks.tracks[index].known;
            let mut replaced = known;
            replaced.take(&update, again);
            if replaced != known {
                self.skip(Skip::Replaced, location);
            }
        }
        let moment = self.shifted(moment);
        self.run.last_s = Some(self.run.last_s.map_or(moment.time_s, |last_s| last_s.max(moment.time_s)));
        self.run.tracks.put(index, moment, &update)
    }

    /// What stands for a pose that gives no stream values: the frame stays, with the object where it was.
    #[cold]
    fn unusable(&mut self, fault: Fault, location: Location<'_>) -> Result<Update> {
        match fault.at(|| self.place(location)) {
            Fault::Skip(reason) => self.skip(reason, location),
            Fault::Fatal(error) if matches!(self.options.session, RunChoice::Only | RunChoice::All) => {
                return Err(error);
            }
            Fault::Fatal(error) => self.run.failure = self.run.failure.take().or(Some(error)),
        }
        Ok(Update::NOTHING)
    }

    pub fn finish(mut self) -> Result<(Spooled, Report)> {
        let mut run = std::mem::take(&mut self.run);
        if let Some(chosen) = self.chosen.take() {
            (run, self.report.skipped) = chosen;
        }
        // An object that was declared and never had a pose needs its channels too.
        run.tracks.tracks.resize_with(run.directory.objects.len(), Track::default);
        let place = if self.is_merge { "the merged files".to_string() } else { self.file.clone() };
        if let Some(failure) = run.failure {
            return Err(failure);
        }
        let names = run.directory.names();
        let unused = self.options.selection.check(&names).map_err(|error| error.at(&place))?;
        self.report.warnings.extend(unused);
        self.check_parts(&run).map_err(|error| error.at(&place))?;
        run.anomalies.report(&names, self.options, &mut self.report);
        if let Some(name) = names.iter().find(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
            self.report.warn(format!("the name {name:?} has bytes of another encoding; --encoding chooses one"));
        }
        let objects = run.directory.objects;
        let mut stream = run.tracks.into_stream(|timing| {
            let header = self.rate_hz(timing).and_then(|rate_hz| Header::transforms(DEFAULT_NAME, rate_hz, objects));
            header.map_err(|error| error.at(&place))
        })?;
        stream.is_interpolated = self.options.rate_hz.is_some() && !self.report.is_rate_used;
        Ok((stream, self.report))
    }

    fn check_parts(&mut self, run: &RunPoses) -> Result<()> {
        if run.tracks.tracks.iter().all(|track| track.known.parts == 0) {
            return Err(self.report.nothing_found("no usable poses", Skip::is_loss));
        }
        for (part, name, default) in [(POSITION, "position", "the origin"), (ROTATION, "rotation", "the identity")] {
            let objects = run.directory.objects.iter().zip(&run.tracks.tracks);
            let lacking =
                some_of(objects.filter(|(_, track)| track.known.parts & part == 0).map(|(object, _)| &object.name));
            if !lacking.is_empty() {
                self.report.warn(format!("no {name} was found for {lacking}, so it is {default}"));
            }
        }
        Ok(())
    }

    fn rate_hz(&mut self, timing: &Timing) -> Result<f64> {
        if self.is_untimed {
            self.report.is_rate_used = !self.is_merge;
            let rate_hz = self.options.rate_hz.or((timing.extent.frames == 1).then_some(0.0));
            return rate_hz.ok_or_else(|| {
                Error::new("the poses have no times")
                    .with_help("pass --rate HZ, or say where the times are with --columns time=HEADER or --pattern")
            });
        }
        let interval_s = timing.usual_interval_s();
        if self.is_time_unit_assumed && interval_s >= DOUBTFUL_INTERVAL_S {
            return Err(Error::new(format!("the times step by about {interval_s:.0}, and do not say their unit"))
                .with_help("pass --time-unit s, ms, us or ns"));
        }
        if self.is_time_unit_assumed {
            self.report.note_assumed("times in s", "--time-unit");
        }
        if let Some(gaps) = timing.gaps() {
            let count = counted(gaps.count, "gap");
            let first_s = gaps.first.time_s - timing.extent.first_s;
            self.report.note_detail(
                "gaps",
                format!("{count} of up to {:.3} s, the first before {first_s:.3} s", gaps.longest_s),
            );
        }
        Ok(timing.rate_hz())
    }
}
