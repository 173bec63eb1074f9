//! `posetape convert`.

use std::path::PathBuf;

use super::input::InputOptions;
use super::output::Staged;
use super::{Outcome, console};
use crate::coords::{Axes, Frame};
use crate::formats::export::CsvWriter;
use crate::model::Result;
use crate::pipeline::copy;

/// Convert between formats and frames.
#[derive(clap::Args)]
pub struct Args {
    /// The file to read
    input: PathBuf,

    /// The CSV file to write
    output: PathBuf,

    /// The frame to write
    #[arg(long, value_name = "FRAME")]
    to: Option<Frame>,

    /// Replace an existing output
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    reading: InputOptions,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut source = args.reading.open(&args.input)?;
    let (staged, out) = Staged::create(&args.output, args.force)?;
    let mut sink = CsvWriter::new(out, source.header(), Axes::new(args.to.unwrap_or_default(), None))?;
    copy(&mut *source, &mut [&mut sink])?;
    drop(sink);
    console::warn_of(&mut *source);
    staged.commit()?;
    Ok(Outcome::Done)
}
