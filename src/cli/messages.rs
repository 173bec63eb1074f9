//! `posetape messages`.

use std::io::{self, BufWriter};
use std::path::PathBuf;

use super::observer::Terminal;
use super::{Outcome, parse};
use crate::formats::{self, ReadOptions};
use crate::inspect::{MessageFilter, MessageList};
use crate::model::Result;
use crate::pipeline;
use crate::session::Stretch;

/// List the packets of a recording: commands, readings, scores and debug packets
#[derive(clap::Args)]
#[command(after_help = "\
Each line has the time, the robot (- for the world), the kind, and the packet as the robot link writes it.

Examples:
  posetape messages match.ptape --only score,share
  posetape messages match.ptape --robot blue --only 'drive,odo*' --start 12 --end 13")]
pub struct Args {
    /// A .ptape
    file: PathBuf,
    /// Only the packets with these names; * stands for any text
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// Only this robot's; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    robot: Vec<String>,
    /// From this many seconds after the start
    #[arg(long, value_name = "S", value_parser = parse::non_negative)]
    start: Option<f64>,
    /// Up to, but not including, this time
    #[arg(long, value_name = "S", value_parser = parse::non_negative)]
    end: Option<f64>,
}

pub fn run(args: Args) -> Result<Outcome> {
    Stretch { start_s: args.start, end_s: args.end }.check()?;
    let mut file = formats::open(&args.file, &ReadOptions::default())?;
    let filter = MessageFilter { names: args.only, robots: args.robot, start_s: args.start, end_s: args.end };
    let mut list = MessageList::new(&file, filter, BufWriter::new(io::stdout()));
    pipeline::run(&mut file, &mut [&mut list], &mut Terminal::without_bar())?;
    Ok(Outcome::Done)
}
