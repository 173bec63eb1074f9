//! `convert`: opens what the output can hold, cuts it, and writes it.

use std::path::Path;

use super::batch::numbered;
use super::write::Written;
use super::{Session, Stretch};
use crate::formats::format::Streams;
use crate::formats::open::{Choice, Opened};
use crate::formats::{ReadOptions, WriteOptions};
use crate::import::Report;
use crate::io::staged::refuse_input;
use crate::model::Result;
use crate::pipeline::{Fault, FaultLog, Observer};

pub struct Conversion {
    pub reading: ReadOptions,
    pub writing: WriteOptions,
    pub range: Stretch,
    /// In place of the range: a file for each trial between these two markers, and the seconds to add on each side.
    pub between: Option<([String; 2], f64)>,
    pub faults: Vec<Fault>,
    pub fault_seed: u64,
    pub fault_log: Option<FaultLog>,
}

impl Conversion {
    /// Returns how the inputs were understood, and what was written. `on_read` is told of the bytes of text.
    pub fn run(
        &self,
        inputs: &[&Path],
        output: &Path,
        on_read: &dyn Fn(u64),
        observer: &mut dyn Observer,
    ) -> Result<(Report, Written)> {
        let first = if self.between.is_some() { numbered(output, 1)? } else { output.into() };
        let (format, _) = self.writing.check(&first)?;
        let choice = if self.reading.asks_for_several() || format.holds.streams != Streams::One {
            Choice::Several
        } else {
            Choice::One
        };
        let mut session = Session::from(Opened::new(inputs, &self.reading, choice, on_read)?);
        // The unit of our own table is known, so beside --to alone, --unit may be meant for the output.
        if session.files.report.is_own_table && self.writing.frame.is_some() && self.writing.unit.is_none() {
            self.reading.refuse_unit_alone(&session.files.name)?;
        }
        session.set_faults(&self.faults, self.fault_seed, self.fault_log.clone())?;

        let mut parts = Vec::new();
        if let Some(([opening, closing], pad_s)) = &self.between {
            let markers = session.markers()?;
            for (number, range) in (1..).zip(session.between(&markers, [opening, closing], *pad_s, observer)?) {
                let path = numbered(output, number)?;
                inputs.iter().try_for_each(|input| refuse_input(&path, input, "input"))?;
                self.writing.check(&path)?;
                parts.push((path, range));
            }
        } else {
            parts.push((first, self.range));
        }
        let mut written = session.stage(&parts, &self.writing, observer)?;
        // An output may be an input, and Windows replaces no file that is open.
        let report = std::mem::take(&mut session.files.report);
        drop(session);
        written.finish()?;
        Ok((report, written))
    }
}
