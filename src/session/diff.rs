//! Compares two sessions, stream by stream.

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
    /// Pairs the streams by name and type. Each pair must also start equally long after its session does.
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
        let mut unpaired: Vec<&mut Stream> = other.streams.iter_mut().collect();
        let mut compared = Vec::new();
        for ours in &mut self.streams {
            let (name, stream_type) = (ours.input.header().name.clone(), &ours.input.header().stream_type);
            let is_twin = |theirs: &&mut Stream| {
                (&theirs.input.header().name, &theirs.input.header().stream_type) == (&name, stream_type)
            };
            let Some(theirs) = unpaired.iter().position(is_twin).map(|index| unpaired.remove(index)) else {
                compared.push(StreamComparison {
                    name,
                    comparison: None,
                    findings: vec![format!("only {} has it", self.name)],
                });
                continue;
            };
            let starts_s = ours.first_s().zip(theirs.first_s()).map(|(a, b)| (a - origins_s[0], b - origins_s[1]));
            let comparison = inspect::diff_in(frame, &mut ours.input, &mut theirs.input, tolerances, observer)?;
            let mut findings = comparison.findings();
            findings
                .extend(comparison.retyped.clone().filter(|_| ours.input.is_recording && theirs.input.is_recording));
            if let Some((a_s, b_s)) = starts_s.filter(|(a_s, b_s)| (a_s - b_s).abs() > tolerances.time_s) {
                findings.push(format!("in its start: {a_s:.6} s into the session against {b_s:.6} s"));
            }
            compared.push(StreamComparison { name, comparison: Some(comparison), findings });
        }
        for theirs in unpaired {
            let (name, findings) = (theirs.input.header().name.clone(), vec![format!("only {} has it", other.name)]);
            compared.push(StreamComparison { name, comparison: None, findings });
        }
        Ok(compared)
    }
}
