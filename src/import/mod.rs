//! Poses from text: engine logs, tables, JSON Lines and ROS's YAML.
//!
//! A reader decides once, from a sample, on a plan for the file, and reads strictly by it. It gives
//! poses to one [`Collector`], which spools them by object. The stream is read back from that
//! spool, once every object is known.

mod collector;
mod directory;
mod doubts;
mod follow;
pub(super) mod lines;
mod log;
pub(crate) mod names;
mod number;
pub(crate) mod option_values;
pub(super) mod pose;
mod records;
mod report;
mod sessions;
mod spooled;
pub(crate) mod table;
mod time;
pub(crate) mod timing;
pub(super) mod tracks;

use std::io::Read;

pub(crate) use crate::formats::ReadOptions as ImportOptions;
pub(super) use collector::Collector;
pub use follow::Follower;
pub(super) use lines::Lines;
pub(crate) use log::Pattern;
#[cfg(feature = "cli")]
pub(crate) use log::read_pose;
pub(crate) use option_values::{AngleUnit, DecimalMark, Point, TextEncoding, TextFormat, TimeUnit};
pub(crate) use report::{Report, Skip};
pub(crate) use sessions::SessionChoice;
pub(crate) use spooled::Spooled;
pub(crate) use table::{ColumnMap, Separator};

use crate::formats::table::Format;
use crate::model::{Error, Result};

/// What `-` is called in messages.
pub(crate) const STANDARD_INPUT: &str = "standard input";
/// The name of an object that nothing names.
const UNNAMED: &str = "object";

/// Text to read, and the path to call it by.
pub struct Input<'a> {
    pub name: String,
    pub bytes: Box<dyn Read + 'a>,
}

/// Reads all the inputs into one stream. `is_merge` says whether there is more than one.
pub fn read<'a>(
    inputs: impl IntoIterator<Item = Result<Input<'a>>>,
    is_merge: bool,
    options: &ImportOptions,
) -> Result<(Spooled, Report)> {
    let mut collector = Collector::new(options, is_merge);
    for input in inputs {
        let Input { name, bytes } = input?;
        collector.begin_file(&name);
        let lines = Lines::new(bytes, &name).with_encoding(options.encoding);
        let findings = lines.findings();
        read_one(lines, &mut collector)?;
        collector.end_file(&findings)?;
    }
    collector.finish()
}

/// Chooses the reader by content, then by extension.
fn read_one(mut lines: Lines<Box<dyn Read + '_>>, collector: &mut Collector<'_>) -> Result<()> {
    let (options, file) = (collector.options, collector.file.clone());
    let head = lines.head()?;
    let first = head.iter().map(|line| line.trim()).find(|line| !line.is_empty());
    let first = first.ok_or_else(|| Error::new("the file is empty").at(&file))?;
    let is_described = options.text_format.is_some() || !options.columns.is_empty() || options.pattern.is_some();
    if let Some(read) = Format::text_reader(&file, head).filter(|_| !is_described) {
        return read(lines, collector);
    } else if let Some(error) = not_poses(first) {
        return Err(error.at(&file));
    }
    match Plan::sniff(head, &file, options)? {
        Plan::Log => log::read(lines, collector),
        Plan::Table(plan) => table::read(lines, &plan, collector),
        Plan::JsonLines => records::read_json(lines, collector),
        Plan::Yaml => records::read_yaml(lines, collector),
    }
}

/// How to read a file that has no format's own header.
enum Plan {
    /// The rest is decided at the first pose, which may be far down.
    Log,
    Table(table::Plan),
    JsonLines,
    Yaml,
}

impl Plan {
    fn sniff(head: &[String], file: &str, options: &ImportOptions) -> Result<Self> {
        let mut starts = head.iter().map(|line| line.trim_start());
        let is_json = starts.clone().take(3).any(|line| line.starts_with("{\""))
            || starts.find(|line| !line.is_empty()).is_some_and(|line| line.starts_with('{'));
        match options.text_format {
            Some(TextFormat::Log) => return Ok(Self::Log),
            Some(TextFormat::JsonLines) => return Ok(Self::JsonLines),
            Some(TextFormat::Yaml) => return Ok(Self::Yaml),
            None if options.pattern.is_some() || head.iter().any(|line| log::is_unreal_line(line)) => {
                return Ok(Self::Log);
            }
            None if is_json => return Ok(Self::JsonLines),
            None if records::is_yaml(head) => return Ok(Self::Yaml),
            None | Some(TextFormat::Table) => {}
        }
        let may_be_log = options.text_format.is_none();
        match table::Plan::sniff(head, file, options)? {
            Some(plan) => Ok(Self::Table(plan)),
            None if may_be_log && head.iter().any(|line| log::has_pose(line)) => Ok(Self::Log),
            None => table::refusal(head, file, options).map_or(Ok(Self::Log), Err),
        }
    }
}

/// Why a file that starts like this cannot be read, for those that people may well try.
fn not_poses(first_line: &str) -> Option<Error> {
    let (what, help) = match first_line.as_bytes() {
        [b'<', b'?' | b'!', ..] | [b'<', b'i', b'n', b'f', b'o', ..] => {
            ("XML, which holds no samples", "`posetape validate` checks a saved header")
        }
        [b'['] | [b'{'] | [b'[', b'{', ..] => {
            ("one JSON document, not JSON Lines", "write one object per line, as `jq -c '.[]'` does")
        }
        bytes if bytes.contains(&0) => ("of no known format", "give a .ptape, an XDF, a log, a table or JSON Lines"),
        _ => return None,
    };
    Some(Error::new(format!("the file is {what}")).with_help(help))
}
