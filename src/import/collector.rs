//! Gathers the poses of one or more files into one stream.

use std::collections::BTreeMap;
use std::path::Path;

use super::anomalies::Anomalies;
use super::directory::Directory;
use super::doubts::Doubts;
use super::lines::{Findings, Line};
use super::motion::{self, Assumed, Motion};
use super::pose::{Convention, Fault, POSITION, Parts, Pose, ROTATION, Update};
use super::report::{Skip, Skipped};
use super::runs::{Break, RunChoice, Runs};
use super::timing::{Timing, doubtful_step};
use super::tracks::{Holes, Moment, Track, Tracks};
use super::{ImportOptions, Location, Report, Spooled};
use crate::coords::{Frame, LengthUnit};
use crate::import::names::allowed_name;
use crate::model::text::{counted, some_of};
use crate::model::{Error, Header, Result};
use crate::spec::{DEFAULT_NAME, DEFAULT_RATE_HZ};

/// Nearer than this, a stream's positions are finer than half a millimetre.
const FAR_M: f32 = 16_000.0;

/// A file that is in doubt is refused after so many poses, without reading the rest.
const DOUBTED_POSES: u64 = 1 << 20;

/// What holds for the objects that one file brings.
#[derive(Clone, Copy, Default)]
struct FileTraits {
    first_object: usize,
    /// An object that a log does not mention is idle, however long.
    is_log: bool,
    assumed: Assumed,
}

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
    /// The line of a table's headers, or of the latest record with new keys.
    pub header_line: Option<u64>,
    /// The `--columns` that would read a table's angles as quaternions without their w.
    pub as_quaternions: Option<String>,
    doubts: Doubts,
    earlier_files: Vec<FileTraits>,
    traits: FileTraits,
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
            header_line: None,
            as_quaternions: None,
            doubts: Doubts::default(),
            earlier_files: Vec::new(),
            traits: FileTraits::default(),
        }
    }

    pub fn begin_file(&mut self, name: &str) {
        self.file = name.into();
        self.runs = Runs::default();
        self.shift_s = 0.0;
        self.header_line = None;
        self.earlier_files.push(self.traits);
        self.traits = FileTraits { first_object: self.run.directory.objects.len(), ..FileTraits::default() };
    }

    pub fn note_log(&mut self) {
        self.traits.is_log = true;
    }

    /// Takes the usual unit, as long as the motion does not speak against it.
    pub fn assume_unit(&mut self, unit: LengthUnit) {
        self.report.note_assumed(format!("lengths in {}", unit.symbol), "--unit");
        self.traits.assumed.unit = Some(unit);
    }

    /// Likewise. `why` follows the frame's name in the summary.
    pub fn assume_frame(&mut self, frame: Frame, why: &str) {
        self.report.note_assumed(format!("the frame {}{why}", frame.name()), "--from");
        self.traits.assumed.frame = Some(frame);
    }

    /// Notes what the file leaves open. The caller reads on by the remedy, and the file is refused at the end.
    pub fn doubt(&mut self, error: Error) {
        let place = self.header_line.map_or(self.file.clone(), |line| format!("{}:{line}", self.file));
        self.doubts.add(error.at(place));
    }

    /// For an error that has its place: a doubt if an option settles it, and otherwise the end of the reading.
    pub fn defer(&mut self, error: Error) -> Result<()> {
        if error.remedy().is_empty() {
            return Err(error);
        }
        self.doubts.add(error);
        Ok(())
    }

    /// An error that has ended the reading, with the doubts from before it.
    pub fn refusal(&mut self, error: Error) -> Error {
        self.doubts.with(error)
    }

    /// The rate at which frames without times are counted.
    pub fn counting_rate_hz(&self) -> f64 {
        self.options.rate_hz.unwrap_or(DEFAULT_RATE_HZ)
    }

    pub fn end_file(&mut self, findings: &Findings) -> Result<()> {
        let encoding = findings.encoding.get().map_or("ASCII", |encoding| encoding.name());
        self.report.note_detail("encoding", format!("{encoding} (--encoding)"));
        if let Some((&number, text)) = findings.unended_line.get().zip(findings.cut_text.get()) {
            self.skip(Skip::Cut, Line { number, text });
        }
        self.end_table()
    }

    /// For a file that is no text.
    pub fn end_table(&mut self) -> Result<()> {
        if self.runs.count == 0 && self.doubts.is_empty() {
            let error = self.report.nothing_found("no poses", |_| true).at(&self.file);
            // Where the values themselves are at fault, no option helps.
            if self.report.skipped.keys().any(|&reason| reason.is_bad_value()) {
                return Err(error);
            }
            return Err(
                error.with_help("for a log of another shape pass --pattern; for a table with other headers, --columns")
            );
        }
        match self.runs.check(self.options.session) {
            Ok(chosen) => chosen.into_iter().for_each(|chosen| self.report.note_detail("session", chosen)),
            Err(error) if self.runs.count > 0 => self.defer(error.at(&self.file))?,
            Err(_) => {}
        }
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

    pub fn anomalies(&mut self) -> &mut Anomalies {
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
    #[inline(always)]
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

    /// The parts that an object already has, or has lost, at this moment.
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
            self.shift_s = last_s + 1.0 / self.counting_rate_hz() - time_s;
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
        self.put_partly(index, moment, pose, 0, convention, location.into())
    }

    /// For a pose of which the source says that it has `lost` these parts.
    #[inline]
    pub fn put_partly(
        &mut self,
        index: usize,
        moment: Moment,
        pose: &Pose,
        lost: Parts,
        convention: &Convention,
        location: Location<'_>,
    ) -> Result<()> {
        let (update, unusable) = self.update(moment, pose, convention, location)?;
        let again = self.given(index, moment) & update.parts;
        if again != 0 {
            let track = &self.run.tracks.tracks[index];
            let mut replaced = track.known;
            replaced.take(&update, again & !track.lost);
            if replaced != track.known {
                self.skip(Skip::Replaced, location);
            }
        }
        let moment = self.shifted(moment);
        self.run.last_s = Some(self.run.last_s.map_or(moment.time_s, |last_s| last_s.max(moment.time_s)));
        self.run.tracks.put(index, moment, &update, lost | unusable)?;
        if self.run.poses.is_multiple_of(DOUBTED_POSES) && !self.doubts.is_empty() {
            self.end_table()?;
            self.conclude()?;
        }
        Ok(())
    }

    /// For a pose that comes after a later one of its object.
    #[cold]
    pub fn put_late(
        &mut self,
        index: usize,
        moment: Moment,
        pose: &Pose,
        convention: &Convention,
        line: Line<'_>,
    ) -> Result<()> {
        let (update, lost) = self.update(moment, pose, convention, line.into())?;
        if !self.run.tracks.insert(index, moment.time_s + self.shift_s, &update, lost)? {
            self.skip(Skip::OutOfOrder, line);
        }
        Ok(())
    }

    /// Counts a pose. Returns its stream values, and the parts for which it has none that can be trusted.
    #[inline(always)]
    fn update(
        &mut self,
        moment: Moment,
        pose: &Pose,
        convention: &Convention,
        location: Location<'_>,
    ) -> Result<(Update, Parts)> {
        self.runs.count_pose(moment.time_s);
        self.run.poses += 1;
        let (update, norm_error) = match pose.stream_values(*convention, self.options) {
            Ok(values) => values,
            Err(fault) => return self.unusable(fault, location).map(|()| (Update::NOTHING, pose.parts())),
        };
        if !convention.is_stream && update.transform.position.iter().any(|value| value.abs() > FAR_M) {
            self.run.anomalies.note_far(pose, convention, self.options);
        }
        let is_rotation = norm_error == 0.0 || self.run.anomalies.note_normalised(norm_error, &self.file, location);
        Ok((update, if is_rotation { 0 } else { ROTATION }))
    }

    /// NaN and a zero quaternion are how a source says that a pose is lost, and need no more words.
    #[cold]
    fn unusable(&mut self, fault: Fault, location: Location<'_>) -> Result<()> {
        match fault.at(|| self.place(location)) {
            Fault::Skip(_) => {}
            Fault::Fatal(error) if self.options.session == RunChoice::All => self.defer(error)?,
            Fault::Fatal(error) => self.run.failure = self.run.failure.take().or(Some(error)),
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(Spooled, Report)> {
        let stream = self.conclude().map_err(|error| self.refusal(error))?;
        Ok((stream, self.report))
    }

    /// Fails if anything is in doubt.
    #[cold]
    fn conclude(&mut self) -> Result<Spooled> {
        let mut run = std::mem::take(&mut self.run);
        if let Some(chosen) = self.chosen.take() {
            (run, self.report.skipped) = chosen;
        }
        // An object that was declared and never had a pose needs its channels too.
        run.tracks.tracks.resize_with(run.directory.objects.len(), Track::default);
        let place = if self.is_merge { "the merged files".to_string() } else { self.file.clone() };
        if let Some(failure) = run.failure.take() {
            self.defer(failure)?;
        }
        // What is in doubt may be why poses or objects are lacking.
        if self.doubts.is_empty() {
            self.check_objects(&run).map_err(|error| error.at(&place))?;
        }
        self.report.is_rate_used |= self.is_untimed && !self.is_merge;
        let is_interpolated = self.options.rate_hz.is_some() && !self.report.is_rate_used;
        for (index, track) in run.tracks.tracks.iter_mut().enumerate() {
            track.holes = match self.traits_of(index).is_log {
                false if self.is_merge => Holes::Anywhere,
                false if is_interpolated => Holes::BetweenPoses,
                _ => Holes::Nowhere,
            };
        }
        let (timing, seek_times) = run.tracks.close()?;
        self.judge(&mut run, &timing, &place)?;
        if let Some(refusal) = self.doubts.take() {
            return Err(refusal);
        }
        self.describe(&run, &timing);
        let rate_hz = if self.is_untimed { self.options.rate_hz.unwrap_or(0.0) } else { timing.rate_hz() };
        let header =
            Header::transforms(DEFAULT_NAME, rate_hz, run.directory.objects).map_err(|error| error.at(&place))?;
        let mut stream = Spooled::new(header, run.tracks, timing.extent, seek_times)?;
        stream.is_interpolated = is_interpolated;
        Ok(stream)
    }

    fn traits_of(&self, object: usize) -> FileTraits {
        let mut files = self.earlier_files.iter().chain([&self.traits]);
        files.rfind(|file| file.first_object <= object).copied().unwrap_or_default()
    }

    fn check_objects(&mut self, run: &RunPoses) -> Result<()> {
        let names = run.directory.names();
        self.report.warnings.extend(self.options.selection.check(&names)?);
        if let Some(name) = names.iter().find(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
            self.report.warn(format!("the name {name:?} has bytes of another encoding; --encoding chooses one"));
        }
        let tracks = &run.tracks.tracks;
        // A stream in which everything was missing comes back as it was written.
        if tracks.iter().all(|track| track.known.parts == 0) && !(self.report.is_own_table && run.poses > 0) {
            let none = if run.poses > 0 { "only lost poses and no usable poses" } else { "no usable poses" };
            return Err(self.report.nothing_found(none, Skip::is_loss));
        }
        for (part, name, default) in [(POSITION, "position", "the origin"), (ROTATION, "rotation", "the identity")] {
            let lacks = |track: &Track| track.known.parts != 0 && track.known.parts & part == 0;
            let objects = run.directory.objects.iter().zip(tracks);
            let lacking = some_of(objects.filter(|(_, track)| lacks(track)).map(|(object, _)| &object.name));
            if !lacking.is_empty() {
                self.report.warn(format!("no {name} was found for {lacking}, so it is {default}"));
            }
        }
        Ok(())
    }

    /// Adds the doubts that only the values show.
    fn judge(&mut self, run: &mut RunPoses, timing: &Timing, place: &str) -> Result<()> {
        let mut doubts = Vec::new();
        let mut per_second = 1.0;
        if self.is_untimed && self.options.rate_hz.is_none() && timing.extent.frames > 1 {
            let help = "pass --rate HZ, or say where the times are with --columns time=HEADER or --pattern";
            doubts.push(Error::new("the poses have no times").with_help(help).with_remedy("rate", DEFAULT_RATE_HZ));
        } else if self.is_time_unit_assumed && !self.is_untimed {
            self.report.note_assumed("times in s", "--time-unit");
            if let Some((doubt, likely)) = doubtful_step(timing.usual_interval_s()) {
                doubts.push(doubt);
                per_second = likely;
            }
        }
        let mut motions = Vec::new();
        for (index, object) in run.directory.objects.iter().enumerate() {
            let assumed = self.traits_of(index).assumed;
            if assumed.unit.is_some() || assumed.frame.is_some() {
                motions.extend(Motion::of(&object.name, assumed, &run.tracks.sample(index)?, per_second));
            }
        }
        let (by_motion, scale) = motion::doubt(&motions).unzip();
        doubts.extend(by_motion);
        match run.anomalies.judge_angles(self.as_quaternions.as_deref(), &mut self.report) {
            Some(doubt) if !self.is_merge => self.doubt(doubt),
            doubt => doubts.extend(doubt),
        }
        doubts.extend(run.anomalies.judge_far(run.poses, scale.unwrap_or(1.0), self.options, &mut self.report));
        doubts.into_iter().for_each(|doubt| self.doubts.add(doubt.at(place)));
        run.anomalies.judge_quaternions(run.poses, &mut self.report).map_or(Ok(()), |doubt| self.defer(doubt))
    }

    fn describe(&mut self, run: &RunPoses, timing: &Timing) {
        if let Some(gaps) = timing.gaps()
            && !self.is_untimed
        {
            let count = counted(gaps.count, "gap");
            let first_s = gaps.first.time_s - timing.extent.first_s;
            self.report.note_detail(
                "gaps",
                format!("{count} of up to {:.3} s, the first before {first_s:.3} s", gaps.longest_s),
            );
        }
        let objects = run.directory.objects.iter().zip(&run.tracks.tracks);
        let missing = objects.filter(|(_, track)| track.missing_frames > 0);
        let missing = some_of(
            missing.map(|(object, track)| format!("{} in {}", object.name, counted(track.missing_frames, "frame"))),
        );
        if !missing.is_empty() {
            self.report.note_detail("missing", missing);
        }
    }
}
