//! The fast way through a log. Frame after frame, a game prints the same words around other
//! numbers, so a message that has been understood once becomes a template for the next.
//!
//! A template holds no rule of its own: it is learnt by giving the general reader the message with
//! marked numbers, and seeing where in the pose each comes out.

use std::collections::HashMap;
use std::ops::Range;

use super::message::{Message, MessageReader};
use crate::formats::text::pose::Pose;

const LONGEST_MESSAGE: usize = 512;
const MOST_NUMBERS: usize = 24;
const MOST_TEMPLATES: usize = 12_000;
/// Up to here, the digits and their power of ten are both exact in an `f64`.
const MOST_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; MOST_DIGITS] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];

struct Template {
    /// The message that it was learnt from, and the ranges of it around the numbers.
    text: String,
    literals: Vec<Range<usize>>,
    pose: Pose,
    /// For each value of each part of the pose, the number that gives it, if one does.
    sources: [[Option<u8>; 4]; 3],
    is_unreal: bool,
    before: Range<usize>,
    after: Range<usize>,
    /// The template that came next the last time.
    next: usize,
}

#[derive(Default)]
pub struct Templates {
    templates: Vec<Template>,
    /// By the text before the first number.
    by_start: HashMap<Box<[u8]>, usize>,
    latest: usize,
    hits: usize,
    lessons: usize,
}

impl Templates {
    /// Fills `pose` if a template fits. The text around it is that of an earlier message, which
    /// differs only in its numbers.
    #[inline]
    pub fn read(&mut self, text: &str, pose: &mut Pose) -> Option<Message<'_>> {
        let bytes = text.as_bytes();
        let mut index = self.templates.get(self.latest)?.next;
        if self.templates[index].read(bytes, pose).is_none() {
            index = *self.by_start.get(&bytes[..numbers(bytes).next()?.start])?;
            self.templates[self.latest].next = index;
            self.templates[index].read(bytes, pose)?;
        }
        (self.latest, self.hits) = (index, self.hits + 1);
        let Template { text, is_unreal, before, after, .. } = &self.templates[index];
        Some(Message { is_unreal: *is_unreal, before: &text[before.clone()], after: &text[after.clone()] })
    }

    /// Takes what the general reader made of `text`.
    pub fn learn(&mut self, text: &str, pose: Pose, message: Message<'_>, is_unreal_log: bool) {
        // Learning is slow, so it stops in a log whose words never repeat.
        if self.lessons > 256 + self.hits / 8 || self.templates.len() >= MOST_TEMPLATES || text.len() > LONGEST_MESSAGE
        {
            return;
        }
        self.lessons += 1;
        let Some(template) = Template::new(text, pose, message, is_unreal_log) else { return };
        let start = text.as_bytes()[template.literals[0].clone()].into();
        self.latest = *self.by_start.entry(start).or_insert(self.templates.len());
        match self.templates.get_mut(self.latest) {
            Some(older) => *older = template,
            None => self.templates.push(template),
        }
    }
}

impl Template {
    fn new(text: &str, mut pose: Pose, message: Message<'_>, is_unreal_log: bool) -> Option<Self> {
        let mark = |index: usize| 1000.5 + index as f64;
        let (mut literals, mut marked, mut end) = (Vec::new(), String::new(), 0);
        for (index, number) in numbers(text.as_bytes()).enumerate() {
            literals.push(end..number.start);
            marked.extend([&text[end..number.start], &mark(index).to_string()]);
            end = number.end;
        }
        let count = Some(literals.len()).filter(|count| (1..=MOST_NUMBERS).contains(count))?;
        literals.push(end..text.len());
        marked += &text[end..];
        let (mut probed, _) = MessageReader::default().read(&marked, is_unreal_log).ok()?;
        let mut sources = [[None; 4]; 3];
        let parts = sources.iter_mut().zip(probed.parts_mut()).zip(pose.parts_mut());
        for ((source, found), own) in parts.flat_map(|((sources, found), own)| sources.iter_mut().zip(found).zip(own)) {
            *source = (0..count).find(|&index| mark(index) == *found).map(|index| index as u8);
            // A value made from several numbers, as 1,234.5 is, has no template.
            if source.is_none() && found != own {
                return None;
            }
        }
        let (before, after) = (0..message.before.len(), text.len() - message.after.len()..text.len());
        let template =
            Self { text: text.into(), literals, pose, sources, is_unreal: message.is_unreal, before, after, next: 0 };
        template.read(text.as_bytes(), &mut probed)?;
        (probed == pose).then_some(template)
    }

    #[inline]
    fn read(&self, mut rest: &[u8], pose: &mut Pose) -> Option<()> {
        let (last, literals) = self.literals.split_last()?;
        let mut numbers = [0.0; MOST_NUMBERS];
        for (literal, number) in literals.iter().zip(&mut numbers) {
            rest = match (&self.text.as_bytes()[literal.clone()], rest) {
                // Between the values of a vector; too short for a call to compare them.
                ([a], [x, rest @ ..]) if a == x => rest,
                ([a, b, c], [x, y, z, rest @ ..]) if (a, b, c) == (x, y, z) => rest,
                (literal, _) => rest.strip_prefix(literal)?,
            };
            (*number, rest) = decimal(rest)?;
        }
        if rest.len() != last.len() || !(rest.is_empty() || *rest == self.text.as_bytes()[last.clone()]) {
            return None;
        }
        *pose = self.pose;
        for (values, sources) in pose.parts_mut().into_iter().zip(&self.sources) {
            for (value, source) in values.iter_mut().zip(sources) {
                *value = source.map_or(*value, |source| numbers[usize::from(source)]);
            }
        }
        Some(())
    }
}

/// A number such as `-12.5`, and what follows it.
#[inline(always)]
fn decimal(text: &[u8]) -> Option<(f64, &[u8])> {
    let sign = usize::from(text.first() == Some(&b'-'));
    let (mut integer, mut at) = (0u64, sign);
    let mut digits = |at: &mut usize| {
        let start = *at;
        while let Some(digit) = text.get(*at).map(|byte| byte.wrapping_sub(b'0')).filter(|&digit| digit < 10) {
            (integer, *at) = (integer.wrapping_mul(10).wrapping_add(digit.into()), *at + 1);
        }
        Some(*at - start).filter(|&count| count > 0)
    };
    let whole = digits(&mut at).filter(|_| text.get(at) == Some(&b'.'))?;
    at += 1;
    let fraction = digits(&mut at).filter(|fraction| whole + fraction <= MOST_DIGITS)?;
    Some((integer as i64 as f64 * [1.0, -1.0][sign] / POWERS_OF_TEN[fraction], &text[at..]))
}

/// Where the numbers are that stand apart from any word.
fn numbers(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let is_apart = |&start: &usize| start == 0 || b" \t=:,;|([".contains(&text[start - 1]);
        let mut starts = (at..text.len()).filter(|&start| matches!(text[start], b'-' | b'0'..=b'9')).filter(is_apart);
        let number = starts.find_map(|start| Some(start..text.len() - decimal(&text[start..])?.1.len()))?;
        at = number.end;
        Some(number)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Each `#` is a number; the flag says whether a template should take the message.
    const MESSAGES: [(&str, bool); 8] = [
        ("[A_1] Translation: X=# Y=# Z=# Rotation: P=# Y=# R=# Scale: X=# Y=# Z=#", true),
        ("A_1 #,#,#|#,#,#|#,#,#", true),
        ("t=# A_1 Velocity X=# Y=# Z=# at V(X=#, Z=#) R(0)", true),
        ("A_1 pos (#, #, #) rot (#, #, #, #) after # s", true),
        ("Rotation: Pitch # Yaw # Roll #", true),
        ("A_1 X=0 Y=# Z=12", true),
        ("A_1 X=1,234.5 Y=# Z=#", false),
        ("A_1 X=#e3 Y=# Z=#", false),
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_template_reads_what_the_general_reader_does(
            (shape, has_template) in prop::sample::select(&MESSAGES[..]),
            numbers in prop::collection::vec((-1e5..1e5f64, 1..10usize), 20),
        ) {
            let mut numbers = numbers.into_iter().map(|(value, digits)| format!("{value:.digits$}"));
            let mut fill = || shape.split('#').map(String::from).reduce(|a, b| a + &numbers.next().unwrap() + &b).unwrap();
            let (first, second) = (fill(), fill());
            let (mut reader, mut templates) = (MessageReader::default(), Templates::default());
            let (mut pose, message) = reader.read(&first, true).unwrap();
            templates.learn(&first, pose, message, true);
            let (expected, _) = reader.read(&second, true).unwrap();
            prop_assert_eq!(templates.read(&second, &mut pose).map(|_| pose), has_template.then_some(expected));
        }
    }
}
