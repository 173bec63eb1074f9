//! What is decided once for a log, from the lines that follow its first pose.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::forms::Forms;
use super::message::{Message, Position};
use super::pattern::Pattern;
use super::prefix::Prefixed;
use super::tokens::Tokens;
use super::words::{Naming, Subject};
use crate::import::ImportOptions;
use crate::import::number::{Numbers, Setting};
use crate::import::pose::{Parts, Pose};
use crate::model::text::some_of;
use crate::model::{Error, Result, limits};

/// A name with so many times the vectors of the object whose label it might be is an object itself.
const OUTNUMBERS: usize = 10;

pub struct Plan {
    pub numbers: Numbers,
    pub is_timed: bool,
    /// `Server` or `Client_1` if the log has only that copy, which then needs no suffix.
    pub only_copy: Option<String>,
    /// Each frame has as many poses without a name, and several, so their order tells their objects apart.
    pub numbers_unnamed: bool,
    /// An entry never changes. A name that the sample lacks gets its own at its first line.
    positions: HashMap<String, Positions>,
    /// The labels, such as `Destination`, of the sample's vectors that are no positions.
    other_labels: BTreeSet<String>,
    /// For each set of parts: below 0 if a line that gives them without a name is mostly on its own.
    continuations: [i32; 8],
}

/// Which of the vectors under a name are its positions.
#[derive(Clone, Copy, PartialEq)]
enum Positions {
    All,
    /// Those with a word for a position, or with no label.
    Labelled,
    /// Those with no label besides a word for a position.
    Plain,
    /// In `Guard Destination` and `Destination of Guard`, a label was taken for a name.
    None,
}

/// A line of the sample that has a vector.
struct Sighting {
    subject: Subject,
    /// Whether it has a word for a position.
    is_labelled: bool,
    frame: Option<u64>,
}

impl Plan {
    pub fn sniff(
        sample: &[String],
        is_unreal: bool,
        mut pattern: Option<&mut Pattern>,
        options: &ImportOptions,
    ) -> Result<Self> {
        let mut written = Vec::new();
        let mut has_time = false;
        let mut is_timed = false;
        for text in sample.iter().map(|text| text.trim_ascii()).filter(|text| !text.is_empty()) {
            let line = Prefixed::split(text);
            let tokens = Tokens::new(line.message);
            has_time |= line.stamp.time.is_some();
            // Once the engine stamps a line, it stamps them all.
            is_timed |= line.stamp.frame.is_some();
            match pattern.as_mut().map(|pattern| pattern.cells(line.message, text)) {
                Some(Some(cells)) => written.extend(cells),
                None if !line.is_from_engine() && Message::read(line.message, &tokens, is_unreal).is_ok() => {}
                _ => continue,
            }
            is_timed |= has_time;
            written.extend(tokens.keyed(line.message));
        }
        let mut plan = Self {
            numbers: Numbers::sniff(written, Setting::Log, options.decimal),
            is_timed,
            only_copy: None,
            numbers_unnamed: false,
            positions: HashMap::new(),
            other_labels: BTreeSet::new(),
            continuations: [0; 8],
        };
        let sightings = plan.survey(sample, is_unreal);
        if pattern.is_none() {
            plan.choose_positions(&sightings, options)?;
        }
        Ok(plan)
    }

    /// Counts what follows what, and returns the vectors under each name.
    fn survey(&mut self, sample: &[String], is_unreal: bool) -> BTreeMap<String, Vec<Sighting>> {
        let mut forms = Forms::new(is_unreal, self.numbers);
        let mut pose = Pose::default();
        let mut sightings = BTreeMap::<_, Vec<_>>::new();
        let mut copies = BTreeSet::new();
        // The frame, category and parts of the latest pose, and whether another category has logged since.
        let mut latest_frame = None;
        let mut category = "";
        let mut given = Parts::MAX;
        let mut is_parted = false;
        let mut unnamed = Vec::new();
        let mut was_parted = [false; 8];
        for line in sample.iter().map(|text| Prefixed::split(text)) {
            let (message, subject) = match forms.read(line.message, line.is_print_string(), &mut pose) {
                Ok((message, subject, _)) if !line.is_from_engine() => (message, subject),
                _ => {
                    is_parted |= line.has_prefix() && line.category != category;
                    continue;
                }
            };
            let parts = pose.parts();
            let frame = line.stamp.frame.or(latest_frame);
            let follows = subject.naming == Naming::None && frame == latest_frame && given & parts == 0;
            if subject.naming == Naming::None {
                // One that follows from afar is chance; several are a habit.
                let is_chance = follows && is_parted && !std::mem::replace(&mut was_parted[usize::from(parts)], true);
                self.continuations[usize::from(parts)] += if follows && !is_chance { 1 } else { -1 };
                if !follows {
                    unnamed.push((frame, parts));
                }
            } else if message.position != Position::None {
                let is_labelled = message.position == Position::Labelled;
                let sighting = Sighting { subject: subject.clone(), is_labelled, frame };
                sightings.entry(subject.name.clone()).or_default().push(sighting);
            }
            copies.extend(subject.copy.clone());
            latest_frame = frame;
            category = line.category;
            given = if follows { given | parts } else { parts };
            is_parted = false;
        }
        let counts: Vec<usize> = unnamed.chunk_by(|one, next| one == next).map(<[_]>::len).collect();
        // The sample may end inside a frame.
        self.numbers_unnamed = unnamed.iter().all(|&(frame, parts)| frame.is_some() && parts == unnamed[0].1)
            && matches!(&counts[..], [first @ (2..), others @ .., last] if others.iter().all(|own| own == first) && last <= first);
        if copies.len() == 1 {
            self.only_copy = copies.pop_first();
        }
        sightings
    }

    fn choose_positions(&mut self, sightings: &BTreeMap<String, Vec<Sighting>>, options: &ImportOptions) -> Result<()> {
        let labelled = |name: &str| sightings.get(name).into_iter().flatten().filter(|own| own.is_labelled).count();
        for (name, own) in sightings {
            let is_owner = |owner: &str| labelled(owner) * OUTNUMBERS >= own.len();
            let is_known = labelled(name) > 0;
            let rivals: Vec<_> =
                own.iter().filter(|own| own.is_labelled || own.subject.label.is_empty() || !is_known).collect();
            let takes_turn =
                |pair: &&[&Sighting]| pair[0].subject.label != pair[1].subject.label && pair[0].frame == pair[1].frame;
            let turns = rivals.windows(2).filter(takes_turn).count();
            let positions = if turns >= 2 && turns * 3 >= rivals.len() && options.selection.wants(name) {
                if !rivals.iter().any(|own| own.is_labelled && own.subject.label.is_empty()) {
                    return Err(several_vectors(name, &rivals));
                }
                Positions::Plain
            } else if is_known {
                Positions::Labelled
            } else if own.iter().all(|own| is_label_of(&own.subject, is_owner)) {
                Positions::None
            } else {
                Positions::All
            };
            if is_known {
                let others = own.iter().filter(|own| !own.is_labelled && !own.subject.label.is_empty());
                self.other_labels.extend(others.map(|own| own.subject.label.clone()));
            }
            self.positions.insert(name.clone(), positions);
        }
        Ok(())
    }

    /// Whether a line's vector is its object's position. `is_new` if its name may be.
    #[inline]
    pub fn is_position(&mut self, subject: &Subject, position: Position, is_new: bool) -> bool {
        if position == Position::None {
            return true;
        }
        let is_labelled = position == Position::Labelled;
        if is_new && !self.positions.contains_key(&subject.name) {
            self.add_name(subject, is_labelled);
        }
        if is_labelled && subject.label.is_empty() {
            return true;
        }
        match self.positions.get(&subject.name).unwrap_or(&Positions::All) {
            Positions::All => true,
            Positions::Labelled => is_labelled || subject.label.is_empty(),
            Positions::Plain => subject.label.is_empty(),
            Positions::None => is_labelled,
        }
    }

    #[cold]
    fn add_name(&mut self, subject: &Subject, is_labelled: bool) {
        let is_owner = |owner: &str| matches!(self.positions.get(owner), Some(Positions::Labelled | Positions::Plain));
        let positions = if is_labelled || self.other_labels.contains(&subject.label) {
            Positions::Labelled
        } else if is_label_of(subject, is_owner) {
            Positions::None
        } else {
            Positions::All
        };
        if self.positions.len() < 2 * limits::OBJECTS && subject.name.len() <= limits::NAME_BYTES {
            self.positions.insert(subject.name.clone(), positions);
        }
    }

    /// Whether a line without a name that gives these parts may go on with the pose before it.
    pub fn continues(&self, parts: Parts) -> bool {
        self.continuations[usize::from(parts)] >= 0
    }
}

/// Whether a name in prose is rather a label, beside the name of an object that `is_owner`.
fn is_label_of(subject: &Subject, is_owner: impl Fn(&str) -> bool) -> bool {
    let Subject { name, label, naming, .. } = subject;
    let ends = name.match_indices('_').filter(|(at, _)| name[at + 1..].starts_with(char::is_alphabetic));
    *naming == Naming::Prose && ends.map(|(at, _)| &name[..at]).chain([label.as_str()]).any(is_owner)
}

fn several_vectors(name: &str, rivals: &[&Sighting]) -> Error {
    let labels: BTreeSet<_> = rivals.iter().map(|own| format!("{:?}", own.subject.label)).collect();
    Error::new(format!("{name} has several vectors in a frame, labelled {}: any may be its position", some_of(labels)))
        .with_help("choose with --pattern, as in '(?<name>\\w+) LABEL'; only the lines that match are read")
}
