//! Frame after frame, a game prints the same words around other numbers. What such a form of line
//! means is decided once, and each line of that form only fills in its numbers.

use std::collections::HashMap;
use std::ops::Range;

use super::message::Message;
use super::shapes;
use super::tokens::{Spelling, Tokens};
use super::words::Subject;
use crate::import::number::Numbers;
use crate::import::pose::{Fault, Places, Pose};
use crate::import::report::Skip;

/// Bounds the memory of a log whose words never repeat.
const REMEMBERED_BYTES: usize = 24 << 20;
/// What a form takes besides its text.
const FORM_BYTES: usize = 1400;

struct Form {
    /// The text before each number.
    pieces: Vec<(Box<[u8]>, Spelling)>,
    end: Box<[u8]>,
    message: Result<Message, Skip>,
    places: Places,
    /// In other lines, and in those of Print String; `None` if a number is part of the name.
    subjects: [Option<Subject>; 2],
    /// The form that came next the last time, and so most likely will again.
    next: usize,
}

pub struct Forms {
    is_unreal_log: bool,
    numbers: Numbers,
    forms: Vec<Form>,
    /// By the pieces, joined with line ends.
    indices: HashMap<String, usize>,
    bytes: usize,
    latest: usize,
    /// The latest line's numbers and where they are, after a zero for what is left out.
    values: Vec<(f64, Range<usize>)>,
    /// The latest subject that its form could not give.
    subject: Subject,
    /// Whether the latest line's subject may not have been seen before.
    is_new: bool,
}

impl Forms {
    pub fn new(is_unreal_log: bool, numbers: Numbers) -> Self {
        Self {
            is_unreal_log,
            numbers,
            forms: Vec::new(),
            indices: HashMap::new(),
            bytes: 0,
            latest: 0,
            values: Vec::new(),
            subject: Subject::default(),
            is_new: false,
        }
    }

    /// Fills `pose`, and returns what the line's form says of it, and whether its subject may be new.
    #[inline]
    pub fn read(
        &mut self,
        text: &str,
        is_print_string: bool,
        pose: &mut Pose,
    ) -> Result<(&Message, &Subject, bool), Fault> {
        let likely = self.forms.get(self.latest).map(|latest| latest.next);
        match likely.filter(|&index| {
            self.forms[index].read(text, self.numbers, &mut self.values).is_some_and(|read| read.is_ok())
        }) {
            Some(index) => self.latest = index,
            None => self.look_up(text)?,
        }
        let Form { message, places, subjects, .. } = &self.forms[self.latest];
        let message = message.as_ref().map_err(|&reason| Fault::Skip(reason))?;
        places.fill(pose, |place| self.values[place].0);
        if let Some(subject) = &subjects[usize::from(is_print_string)] {
            return Ok((message, subject, std::mem::take(&mut self.is_new)));
        }
        let start = self.values[message.numbers.start + 1].1.start;
        let end = self.values[message.numbers.end].1.end;
        self.subject = Subject::new(&text[..start - message.lead], &text[end..], is_print_string);
        Ok((message, &self.subject, true))
    }

    #[inline(never)]
    fn look_up(&mut self, text: &str) -> Result<(), Fault> {
        // Most other lines of a log are told from a pose at a glance.
        if memchr::memchr3(b'=', b'(', b'|', text.as_bytes()).is_none() && !text.contains(':') {
            return Err(Fault::Skip(Skip::NoPose));
        }
        let tokens = Tokens::new(text);
        shapes::find(&tokens.pieces, 0).ok_or(Fault::Skip(Skip::NoPose))?;
        let key = tokens.pieces.join("\n");
        let index = match self.indices.get(&key) {
            Some(&index) => index,
            None => {
                let form = Form::new(text, &tokens, self.is_unreal_log);
                self.bytes += 2 * key.len() + FORM_BYTES;
                if self.bytes > REMEMBERED_BYTES {
                    *self = Self::new(self.is_unreal_log, self.numbers);
                }
                self.indices.insert(key, self.forms.len());
                self.forms.push(form);
                self.is_new = true;
                self.forms.len() - 1
            }
        };
        self.forms[self.latest].next = index;
        self.latest = index;
        let read = self.forms[index].read(text, self.numbers, &mut self.values);
        // The numbers of a line that is no pose may be written in any way.
        read.unwrap_or(Err(Fault::Skip(Skip::Unclear)))
            .or_else(|fault| self.forms[index].message.as_ref().map_or(Ok(()), |_| Err(fault)))
    }
}

impl Form {
    fn new(text: &str, tokens: &Tokens<'_>, is_unreal_log: bool) -> Self {
        let message = Message::read(text, tokens, is_unreal_log);
        let subjects = [false, true].map(|is_print_string| {
            let message = message.as_ref().ok()?;
            // If other numbers give another subject, they are part of it.
            let [one, two] = ["1", "2"].map(|number| {
                let before = tokens.pieces[..=message.numbers.start].join(number);
                let after = tokens.pieces[message.numbers.end..].join(number);
                Subject::new(&before[..before.len() - message.lead], &after, is_print_string)
            });
            // A name such as `Nan` looks like a number.
            let first = &tokens.numbers[message.numbers.start].0;
            let last = &tokens.numbers[message.numbers.end - 1].0;
            let own = Subject::new(&text[..first.start - message.lead], &text[last.end..], is_print_string);
            (one == two && one == own).then_some(own)
        });
        let pieces = tokens.pieces.iter().zip(&tokens.numbers);
        let pieces = pieces.map(|(piece, (_, spelling))| (piece.as_bytes().into(), *spelling)).collect();
        let places = message.as_ref().map(|message| Places::new(message.pose)).unwrap_or_default();
        Self { pieces, places, end: tokens.pieces[tokens.numbers.len()].as_bytes().into(), message, subjects, next: 0 }
    }

    /// `None` if the text has another form.
    #[inline]
    fn read(&self, text: &str, numbers: Numbers, values: &mut Vec<(f64, Range<usize>)>) -> Option<Result<(), Fault>> {
        if values.len() <= self.pieces.len() {
            values.resize(self.pieces.len() + 1, (0.0, 0..0));
        }
        let mut rest = text.as_bytes();
        for ((piece, spelling), slot) in self.pieces.iter().zip(&mut values[1..]) {
            rest = match (&**piece, rest) {
                // Between the values of a vector; too short for a call to compare them.
                ([a, b, c], [x, y, z, after @ ..]) => ([a, b, c] == [x, y, z]).then_some(after)?,
                (piece, rest) => rest.strip_prefix(piece)?,
            };
            let start = text.len() - rest.len();
            let (value, length) = match spelling.read_short(rest, numbers) {
                Some(read) => read,
                None => match spelling.read(&text[start..], numbers)? {
                    (Ok(value), length) => (value, length),
                    (Err(fault), _) => return Some(Err(fault)),
                },
            };
            rest = &rest[length..];
            *slot = (value, start..start + length);
        }
        (rest.len() == self.end.len() && (rest.is_empty() || *rest == *self.end)).then_some(Ok(()))
    }
}
