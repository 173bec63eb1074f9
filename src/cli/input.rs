//! The options of every command that reads a file.

use std::cell::LazyCell;
use std::path::Path;

use super::{console, parse};
use crate::coords::{Frame, LengthUnit};
use crate::formats::xdf::Timestamps;
use crate::formats::{self, Input, ReadOptions};
use crate::import::{
    AngleUnit, ColumnMap, DecimalMark, Pattern, Separator, SessionChoice, TextEncoding, TextFormat, TimeUnit,
};
use crate::model::{Error, Result};
use crate::pipeline::correct::{QuaternionOrder, Rename};
use crate::pipeline::selection::{EntityRule, Selection};

/// How to read a file.
#[derive(clap::Args, Debug, Clone, Default)]
#[command(next_help_heading = "Reading a file")]
pub struct InputOptions {
    /// The stream to take from a file of several: its name, number, source id or type, or a bag's topic
    #[arg(long, value_name = "NAME", id = "input_stream")]
    pub stream: Vec<String>,

    /// The clock of a recording [default: synchronized, as pyxdf; original in files that posetape wrote]
    #[arg(long, value_name = "CLOCK", hide_short_help = true)]
    timestamps: Option<Timestamps>,

    /// The frame of the input: stream (unity), unreal, ros, ned, opencv, gltf (openxr, godot) or blender
    #[arg(long, value_name = "FRAME")]
    from: Option<Frame>,

    /// The length unit, if not the frame's usual one: m, cm, mm, km, in or ft
    #[arg(long, value_name = "UNIT")]
    unit: Option<LengthUnit>,

    /// The order of a recording's quaternions, whatever its desc claims: xyzw or wxyz
    #[arg(long, value_name = "ORDER", hide_short_help = true)]
    quaternion_order: Option<QuaternionOrder>,

    /// Subtract a point, in the input's frame and unit, or an object's first position, from every position
    #[arg(long, value_name = "X,Y,Z|OBJECT", allow_hyphen_values = true, hide_short_help = true)]
    origin: Option<String>,

    /// Give objects other names, after --only and --exclude have chosen them
    #[arg(long, value_name = "OLD=NEW", value_delimiter = ',', hide_short_help = true)]
    rename: Vec<Rename>,

    /// Resample to this rate; for poses without times, their rate
    #[arg(short, long, value_name = "HZ", value_parser = parse::rate)]
    rate: Option<f64>,

    /// Keep only these objects; * stands for any text
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,

    /// Leave out these objects
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    exclude: Vec<String>,

    /// Set the entity type of the objects that match, as in "BP_Guard*=Enemy"
    #[arg(long, value_name = "PATTERN=TYPE", value_delimiter = ',', hide_short_help = true)]
    entity: Vec<EntityRule>,

    /// The play session to take from a file that holds several: a number, last or all
    #[arg(long, value_name = "N")]
    session: Option<SessionChoice>,

    /// Columns with unusual headers (x=East,y=North,hip_x=7), or all columns in order (time,x,y,z)
    #[arg(long, value_name = "MAP", value_delimiter = ',', hide_short_help = true)]
    columns: Vec<String>,

    /// A regular expression for a log of another shape, with groups named like a table's columns
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, hide_short_help = true)]
    pattern: Option<Pattern>,

    /// The unit of a table's times: s, ms, us or ns
    #[arg(long, value_name = "UNIT", hide_short_help = true)]
    time_unit: Option<TimeUnit>,

    /// The unit of angles: deg or rad
    #[arg(long, value_name = "UNIT", hide_short_help = true)]
    angle_unit: Option<AngleUnit>,

    /// The decimal mark, where a log or table leaves it in doubt: point or comma
    #[arg(long, value_name = "MARK", hide_short_help = true)]
    decimal: Option<DecimalMark>,

    /// What separates a table's cells: comma, semicolon, tab, bar, space or comma-space
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    separator: Option<Separator>,

    /// The encoding of text without a byte order mark, such as utf-8 or windows-1252 [default: detected]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    encoding: Option<TextEncoding>,

    /// Read text as a log, table, jsonl or yaml [default: detected]
    #[arg(long, value_name = "KIND", hide_short_help = true)]
    input_format: Option<TextFormat>,

    /// Make a mirrored or zero scale positive instead of refusing it
    #[arg(long, hide_short_help = true)]
    fix_scale: bool,

    /// Keep a table's or log's values as they are, even those that a valid stream cannot hold
    #[arg(long, conflicts_with = "fix_scale", hide_short_help = true)]
    keep_invalid: bool,
}

impl InputOptions {
    /// Opens a file of any format. `-` is standard input.
    pub fn open(&self, path: &Path) -> Result<Input> {
        open_all(&[path], &self.read_options()?)
    }

    pub fn read_options(&self) -> Result<ReadOptions> {
        if self.stream.len() > 1 {
            return Err(Error::new("--stream is given twice, and this reads one stream"));
        }
        Ok(ReadOptions { stream: self.stream.first().cloned(), ..self.session_options()? })
    }

    /// Whether several streams are asked for.
    pub fn is_session(&self, all_streams: bool) -> bool {
        all_streams || self.stream.len() > 1
    }

    pub fn wanted(&self) -> Vec<&str> {
        self.stream.iter().map(String::as_str).collect()
    }

    /// The options but for the choice of streams.
    pub fn session_options(&self) -> Result<ReadOptions> {
        let mut options = ReadOptions {
            stream: None,
            timestamps: self.timestamps,
            text_format: self.input_format,
            encoding: self.encoding,
            separator: self.separator,
            frame: self.from,
            origin: None,
            origin_object: None,
            quaternion_order: self.quaternion_order,
            renames: self.rename.clone(),
            trusts_recordings: true,
            conforms: false,
            unit: self.unit,
            time_unit: self.time_unit,
            angle_unit: self.angle_unit,
            decimal: self.decimal,
            columns: self.columns.join(",").parse::<ColumnMap>().map_err(|error| error.at("--columns"))?,
            pattern: self.pattern.clone(),
            selection: Selection::new(&self.only, &self.exclude, &self.entity),
            session: self.session.unwrap_or_default(),
            rate_hz: self.rate,
            fix_scale: self.fix_scale,
            keep_invalid: self.keep_invalid,
        };
        if let Some(origin) = &self.origin {
            options.set_origin(origin).map_err(|error| error.at("--origin"))?;
        }
        Ok(options)
    }
}

/// Opens or merges files, with a bar while their text is read.
pub fn open_all(paths: &[&Path], options: &ReadOptions) -> Result<Input> {
    with_progress(paths, |on_read| formats::merge(paths, options, on_read))
}

/// Shows a bar over the bytes of these files that `read` tells of.
pub fn with_progress<T>(paths: &[&Path], read: impl FnOnce(&dyn Fn(u64)) -> T) -> T {
    let size = |path: &&Path| path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
    let bar = LazyCell::new(|| console::progress(paths.iter().map(size).sum(), "bytes"));
    read(&|bytes| bar.inc(bytes))
}
