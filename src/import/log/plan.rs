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

pub struct Plan {
    pub numbers: Numbers,
    /// The objects that have a labelled position, and whether only a label with no other word counts.
    labelled: HashMap<String, bool>,
    /// For each set of parts: below 0 if a line that gives them without a name is mostly on its own.
    continuations: [i32; 8],
    /// `Server` or `Client_1` if the log has only that copy, which then needs no suffix.
    pub only_copy: Option<String>,
}

/// A position in the sample: its label, whether that has a word for a position, and its engine frame.
type Sighting = (String, bool, Option<u64>);

impl Plan {
    pub fn sniff(
        sample: &[String],
        is_unreal: bool,
        mut pattern: Option<&mut Pattern>,
        options: &ImportOptions,
    ) -> Result<Self> {
        let lines = sample.iter().map(|text| (text.trim_ascii(), Prefixed::split(text.trim_ascii())));
        let lines: Vec<_> = lines.filter(|(text, _)| !text.is_empty()).collect();
        let mut written = Vec::new();
        for (text, line) in &lines {
            let tokens = Tokens::new(line.message);
            match pattern.as_mut().map(|pattern| pattern.cells(line.message, text)) {
                Some(Some(cells)) => written.extend(cells),
                None if !line.is_from_engine() && Message::read(line.message, &tokens, is_unreal).is_ok() => {}
                _ => continue,
            }
            written.extend(tokens.keyed(line.message));
        }
        let numbers = Numbers::sniff(written, Setting::Log, options.decimal);
        let mut plan = Self { numbers, labelled: HashMap::new(), continuations: [0; 8], only_copy: None };
        let sightings = plan.survey(lines.iter().map(|(_, line)| line), is_unreal);
        for (name, sightings) in sightings.iter().filter(|(name, _)| pattern.is_none() && options.selection.wants(name))
        {
            plan.choose_label(name, sightings)?;
        }
        Ok(plan)
    }

    /// Counts what follows what, and returns each object's positions.
    fn survey<'a>(
        &mut self,
        lines: impl Iterator<Item = &'a Prefixed<'a>>,
        is_unreal: bool,
    ) -> BTreeMap<String, Vec<Sighting>> {
        let (mut forms, mut pose) = (Forms::new(is_unreal, self.numbers), Pose::default());
        let (mut sightings, mut copies) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        // The frame, category and parts of the latest pose, and whether another category has logged since.
        let (mut frame, mut category, mut given, mut is_parted) = (None, "", Parts::MAX, false);
        let mut was_parted = [false; 8];
        for line in lines {
            let read = forms.read(line.message, line.is_print_string(), &mut pose).ok();
            let Some((message, subject, _)) = read.filter(|_| !line.is_from_engine()) else {
                is_parted |= line.has_prefix() && line.category != category;
                continue;
            };
            let (parts, own_frame) = (pose.parts(), line.stamp.frame.or(frame));
            let follows = subject.naming == Naming::None && own_frame == frame && given & parts == 0;
            if subject.naming == Naming::None {
                // One that follows from afar is chance; several are a habit.
                let is_chance = follows && is_parted && !std::mem::replace(&mut was_parted[usize::from(parts)], true);
                self.continuations[usize::from(parts)] += if follows && !is_chance { 1 } else { -1 };
            } else if message.position != Position::None {
                let is_labelled = message.position == Position::Labelled;
                self.note(subject, is_labelled);
                sightings.entry(subject.name.clone()).or_default().push((
                    subject.label.clone(),
                    is_labelled,
                    own_frame,
                ));
            }
            copies.extend(subject.copy.clone());
            (frame, category, given, is_parted) =
                (own_frame, line.category, if follows { given | parts } else { parts }, false);
        }
        self.only_copy = copies.pop_first().filter(|_| copies.is_empty());
        sightings
    }

    /// Fails if several labels could be the object's position, and take turns in each frame.
    fn choose_label(&mut self, name: &str, sightings: &[Sighting]) -> Result<()> {
        let is_known = self.labelled.contains_key(name);
        let rivals: Vec<_> =
            sightings.iter().filter(|(label, is_labelled, _)| *is_labelled || label.is_empty() || !is_known).collect();
        let turns = rivals.windows(2).filter(|pair| pair[0].0 != pair[1].0 && pair[0].2 == pair[1].2).count();
        if turns < 2 || turns * 3 < rivals.len() {
            return Ok(());
        } else if rivals.iter().any(|(label, is_labelled, _)| *is_labelled && label.is_empty()) {
            self.labelled.insert(name.into(), true);
            return Ok(());
        }
        let labels: BTreeSet<_> = rivals.iter().map(|(label, ..)| format!("{label:?}")).collect();
        Err(Error::new(format!(
            "{name} has several vectors in a frame, labelled {}: any may be its position",
            some_of(labels)
        ))
        .with_help("choose with --pattern, as in '(?<name>\\w+) LABEL'; only the lines that match are read"))
    }

    fn note(&mut self, subject: &Subject, is_labelled: bool) {
        if is_labelled && self.labelled.len() < 2 * limits::OBJECTS && subject.name.len() <= limits::NAME_BYTES {
            self.labelled.entry(subject.name.clone()).or_default();
        }
    }

    /// Whether a line's vector is its object's position. Objects that come later join the plan here.
    #[inline]
    pub fn is_position(&mut self, subject: &Subject, position: Position, is_new: bool) -> bool {
        let Subject { name, label, naming, .. } = subject;
        let is_labelled = position == Position::Labelled;
        if is_new {
            self.note(subject, is_labelled);
        }
        match position {
            Position::None => true,
            Position::Labelled => label.is_empty() || self.labelled.get(name) != Some(&true),
            Position::Unlabelled if *naming == Naming::Prose && !self.labelled.contains_key(name) => {
                // In `Guard Destination` and `Destination of Guard`, the label was taken for a name.
                let mut stems =
                    name.match_indices('_').filter(|(at, _)| name[at + 1..].starts_with(char::is_alphabetic));
                !stems.any(|(at, _)| self.labelled.contains_key(&name[..at])) && !self.labelled.contains_key(label)
            }
            Position::Unlabelled => label.is_empty() || !self.labelled.contains_key(name),
        }
    }

    /// Whether a line without a name that gives these parts may go on with the pose before it.
    pub fn continues(&self, parts: Parts) -> bool {
        self.continuations[usize::from(parts)] >= 0
    }
}
