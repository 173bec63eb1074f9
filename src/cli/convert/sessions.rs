//! Converts several streams at once, whole or cut at markers.

use std::path::{Path, PathBuf};

use super::Args;
use crate::cli::console;
use crate::cli::observer::Terminal;
use crate::formats::batch::numbered;
use crate::formats::{ReadOptions, output_name};
use crate::model::text::counted;
use crate::model::{Error, Result, Source};
use crate::pipeline::FaultLog;
use crate::session::{Session, Stretch};

pub fn convert(args: &Args, inputs: &[&Path], output: Option<&Path>, log: Option<FaultLog>) -> Result<()> {
    let (mut reading, mut writing) =
        (ReadOptions { trusts_recordings: false, ..args.input.session_options()? }, args.writing()?);
    if reading.frame.is_none() && writing.unit.is_none() {
        writing.unit = reading.unit.take();
    }
    let path = output.unwrap_or(Path::new("{n}.xdf"));
    let mut session = Session::merge(inputs, &reading, &args.input.wanted())?;
    session.set_faults(&args.faults.fault, args.seed, log)?;
    let files = match &args.between {
        Some(between) => trials(args, &mut session, inputs, between, path)?,
        None => vec![(path.into(), Stretch { start_s: args.start, end_s: args.end })],
    };
    for (path, _) in &files {
        writing.check(path)?;
    }
    let mut staged = Vec::new();
    for (path, stretch) in files {
        let (file, summaries) = session.stage(&path, &writing, stretch, &mut Terminal::counting(None, "frames"))?;
        let name = if args.dry_run { "not written".into() } else { output_name(&path) };
        let mut text = format!("{name}: {}", counted(summaries.len(), "stream"));
        for (stream, summary) in session.streams.iter().zip(summaries) {
            let (frames, duration_s) = (counted(summary.extent.frames, "frame"), summary.duration_s());
            text += &format!("\n  {}: {frames}, {duration_s:.3} s", console::stream(stream.input.header()));
        }
        staged.push((path, file, text));
    }
    // An output may be an input, and Windows replaces no file that is open.
    drop(session);
    for (path, mut file, text) in staged {
        file.finish()?;
        console::say_beside(Some(&path), text)?;
    }
    Ok(())
}

fn trials(
    args: &Args,
    session: &mut Session,
    inputs: &[&Path],
    between: &str,
    path: &Path,
) -> Result<Vec<(PathBuf, Stretch)>> {
    let &[opening, closing] = &between.split(',').map(str::trim).collect::<Vec<_>>()[..] else {
        return Err(Error::new("expected two markers, as in trial_start,trial_end").at("--between"));
    };
    numbered(path, 1)?;
    // The markers need not be among the streams that are kept.
    let markers = if args.input.stream.is_empty() {
        session.markers()?
    } else {
        let clock = ReadOptions { timestamps: args.input.session_options()?.timestamps, ..ReadOptions::default() };
        Session::merge(inputs, &clock, &[])?.markers()?
    };
    let stretches = session.between(&markers, [opening, closing], args.pad, &mut Terminal::without_bar())?;
    (1..).zip(stretches).map(|(number, stretch)| Ok((numbered(path, number)?, stretch))).collect()
}
