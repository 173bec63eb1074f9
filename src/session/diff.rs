//! Compares two sessions, stream by stream.

use std::collections::{BTreeMap, VecDeque};

use super::{Session, Stream};
use crate::coords::Frame;
use crate::inspect::{self, Comparison, Tolerances};
use crate::model::{Result, Source};
use crate::pipeline::Observer;

/// How one stream differs between two sessions.
#[derive(Debug)]
#[non_exhaustive]
pub struct StreamComparison {
    /// The stream's name.
    pub name: String,
    /// `None` if only one session has the stream.
    pub comparison: Option<Comparison>,
    /// Each way in which it differs beyond the tolerances, in words; none if it is the same.
    pub findings: Vec<String>,
}

impl Session {
    /// Pairs the streams by name and type, unless each session has one. Each pair must also start equally long after its session does.
    pub fn diff(
        &mut self,
        other: &mut Self,
        tolerances: Tolerances,
        observer: &mut dyn Observer,
    ) -> Result<Vec<StreamComparison>> {
        self.diff_in(Frame::Stream, other, tolerances, observer)
    }

    /// Names the differences in the axes of `frame`.
    pub(crate) fn diff_in(
        &mut self,
        frame: Frame,
        other: &mut Self,
        tolerances: Tolerances,
        observer: &mut dyn Observer,
    ) -> Result<Vec<StreamComparison>> {
        let origins_s = [self.first_s()?, other.first_s()?];
        let are_alone = self.streams.len() == 1 && other.streams.len() == 1;
        let key = |stream: &Stream| {
            let header = stream.input.header();
            if are_alone { None } else { Some((header.name.clone(), header.stream_type.clone())) }
        };
        let mut unpaired = BTreeMap::<_, VecDeque<_>>::new();
        for (index, theirs) in other.streams.iter().enumerate() {
            unpaired.entry(key(theirs)).or_default().push_back(index);
        }
        let mut compared = Vec::new();
        for ours in &mut self.streams {
            let Some(index) = unpaired.get_mut(&key(ours)).and_then(VecDeque::pop_front) else {
                compared.push(StreamComparison::unpaired(ours, &self.files.name));
                continue;
            };
            let theirs = &mut other.streams[index].input;
            let comparison = inspect::diff_in(frame, &mut ours.input, theirs, tolerances, observer)?;
            let mut findings = comparison.findings();
            if ours.input.is_recording && theirs.is_recording {
                findings.extend(comparison.retyped.clone());
            }
            let [a, b] = [ours.input.times(), theirs.times()];
            let [a_s, b_s] = [a.first_s - origins_s[0], b.first_s - origins_s[1]];
            if a.frames > 0 && b.frames > 0 && (a_s - b_s).abs() > tolerances.time_s {
                findings.push(format!("in its start: {a_s:.6} s into the session against {b_s:.6} s"));
            }
            compared.push(StreamComparison {
                name: ours.input.header().name.clone(),
                comparison: Some(comparison),
                findings,
            });
        }
        let left = unpaired.into_values().flatten();
        compared.extend(left.map(|index| StreamComparison::unpaired(&other.streams[index], &other.files.name)));
        Ok(compared)
    }
}

impl StreamComparison {
    fn unpaired(stream: &Stream, file: &str) -> Self {
        Self {
            name: stream.input.header().name.clone(),
            comparison: None,
            findings: vec![format!("only {file} has it")],
        }
    }
}
