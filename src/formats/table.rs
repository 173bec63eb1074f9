//! The table of formats. A new format has a file of its own, which describes it, and one line here.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::str::FromStr;

use super::bids;
use super::mocap::{bvh, matrices, motive, qualisys, trc, vicon};
use super::{ReadOptions, WriteOptions, csv, gltf, jsonl, mcap, parquet, ptape, tum, xdf};
use crate::coords::{Axes, Frame, LengthUnit};
use crate::import::{self as text, ReadText, Report};
use crate::io::shared::SharedInput;
use crate::io::staged::Staged;
use crate::model::file::has_extension;
use crate::model::{Error, Header, Result, Sink, Source};

/// Text that none of these recognises goes to the general reader of logs, tables and JSON Lines.
static FORMATS: &[&Format] = &[
    &ptape::FORMAT,
    &xdf::FORMAT,
    &csv::FORMAT,
    &parquet::FORMAT,
    &jsonl::FORMAT,
    &tum::FORMAT,
    &mcap::FORMAT,
    &mcap::ROS2_FORMAT,
    &gltf::FORMAT,
    &bids::FORMAT,
    &motive::FORMAT,
    &vicon::FORMAT,
    &qualisys::FORMAT,
    &trc::FORMAT,
    &bvh::FORMAT,
    &matrices::FORMAT,
];

pub struct Format {
    /// As messages call it.
    pub name: &'static str,
    /// Its names for `--format`, the usual one first. Each is an extension too, unless [`Self::has_own_extension`] is false.
    pub words: &'static [&'static str],
    pub reader: Option<Reader>,
    pub writer: Option<Writer>,
}

pub type Numbered = Vec<(u32, Result<Box<dyn Source + Send>>)>;
pub type Parts<'a, 'b> = &'a mut dyn Iterator<Item = Result<text::Input<'b>>>;
pub type ReadParts = fn(Parts<'_, '_>, &str, &ReadOptions) -> Result<(Box<dyn Source + Send>, Report)>;
pub type CreateFile = fn(Box<dyn Write + Send>, &Header, Axes) -> Result<Box<dyn Sink>>;
pub type CreateFolder = fn(&Path, &WriteOptions, Axes) -> Result<Box<dyn Folder>>;
pub type AddStream = fn(Box<dyn Write + Send>, u32, &Header) -> Result<Box<dyn Sink>>;

pub enum Reader {
    /// Known by its first bytes, and failing that by its extension. Its source can seek.
    Binary(Binary),
    /// Known likewise, but read once through, perhaps from several files. It chooses the objects itself.
    Parts { magic: &'static [u8], options: &'static [&'static str], read: ReadParts },
    /// Known by its path and its first lines.
    Text { matches: fn(&str, &[String]) -> bool, read: ReadText },
}

pub struct Binary {
    pub magic: &'static [u8],
    /// The reading options that it uses itself. Choosing objects and a rate is done for it.
    pub options: &'static [&'static str],
    /// Takes the file and the name to call it by.
    pub open: fn(File, &str, &ReadOptions) -> Result<Box<dyn Source + Send>>,
    /// Opens every stream of the file.
    pub each: fn(SharedInput, &str, &ReadOptions) -> Result<Numbered>,
    pub unless: Option<Unless>,
}

/// Some files with a recording's first bytes are of another format.
pub struct Unless {
    pub is_other: fn(SharedInput) -> bool,
    pub format: &'static Format,
}

pub struct Writer {
    pub frame: Frame,
    /// Whether it may be written in another frame or unit.
    pub has_other_axes: bool,
    pub is_text: bool,
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line uses it"))]
    pub keeps_messages: bool,
    /// A file that was cut opens up to its last [`Sink::flush`].
    pub survives_a_crash: bool,
    pub create: Create,
    pub several: Option<Several>,
}

pub enum Create {
    File(CreateFile),
    /// It writes nothing before it gets a stream.
    Folder(CreateFolder),
}

/// A format of several files. It stores no clock offsets, so its streams must come on one clock.
pub trait Folder: Send {
    /// The sink of one more stream.
    fn add(&mut self, header: &Header) -> Result<Box<dyn Sink>>;

    /// Once every sink is finished: the files, which have yet to be named, and the warnings.
    fn finish(&mut self) -> Result<(Vec<Staged>, Vec<String>)>;
}

/// How a format holds several streams, which share one output.
pub struct Several {
    /// The file's first and last bytes.
    pub start: fn() -> Vec<u8>,
    pub end: fn() -> Vec<u8>,
    pub add: AddStream,
    /// Such a file has a later version of the format than one of a single stream needs.
    pub is_another_version: bool,
}

impl Format {
    /// A format of text that is only read.
    pub const fn new(name: &'static str, matches: fn(&str, &[String]) -> bool, read: ReadText) -> Self {
        Self { name, words: &[], reader: Some(Reader::Text { matches, read }), writer: None }
    }

    /// The binary format of a file that starts like this.
    pub fn of_binary(start: &[u8], path: &Path) -> Option<&'static Self> {
        let binary = FORMATS.iter().filter_map(|&format| match format.reader {
            Some(Reader::Binary(Binary { magic, .. }) | Reader::Parts { magic, .. }) => Some((format, magic)),
            _ => None,
        });
        let by_content = binary.clone().find(|(_, magic)| start.starts_with(magic));
        let by_name = || binary.clone().find(|(format, _)| format.has_extension(path));
        by_content.or_else(by_name).map(|(format, _)| format)
    }

    /// The reader of a text format that has a header of its own.
    pub fn text_reader(path: &str, head: &[String]) -> Option<ReadText> {
        FORMATS.iter().find_map(|format| match format.reader {
            Some(Reader::Text { matches, read }) if matches(path, head) => Some(read),
            _ => None,
        })
    }

    /// A ROS 2 bag ends in `.mcap` too, and a folder in nothing.
    fn has_own_extension(&self) -> bool {
        !std::ptr::eq(self, &mcap::ROS2_FORMAT) && !self.is_folder()
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.writer, Some(Writer { create: Create::Folder(_), .. }))
    }

    fn has_extension(&self, path: &Path) -> bool {
        self.has_own_extension() && self.words.iter().any(|word| has_extension(path, word))
    }
}

/// A format that can be written.
#[derive(Clone, Copy)]
pub struct OutputFormat {
    pub format: &'static Format,
    pub writer: &'static Writer,
}

impl OutputFormat {
    fn all() -> impl Iterator<Item = Self> {
        FORMATS.iter().filter_map(|&format| Some(Self { format, writer: format.writer.as_ref()? }))
    }

    /// The usual word of each, after `prefix`; with a dot, of each that has an extension.
    pub fn list(prefix: &str) -> String {
        let listed = Self::all().filter(|own| prefix != "." || own.format.has_own_extension());
        listed.map(|own| format!("{prefix}{}", own.format.words[0])).collect::<Vec<_>>().join(", ")
    }

    /// By the extension.
    pub fn of(path: &Path) -> Option<Self> {
        Self::all().find(|own| own.format.has_extension(path))
    }

    pub fn name(self) -> &'static str {
        self.format.name
    }

    #[cfg(feature = "cli")]
    pub fn extension(self) -> &'static str {
        (if self.format.has_own_extension() { self.format } else { &mcap::FORMAT }).words[0]
    }

    /// The sink of a file of one stream.
    pub fn create(self, out: Box<dyn Write + Send>, header: &Header, axes: Axes) -> Result<Box<dyn Sink>> {
        match self.writer.create {
            Create::File(create) => create(out, header, axes),
            Create::Folder(_) => Err(Error::new(format!("{} is a folder, not a file", self.name()))),
        }
    }

    /// The axes to write in: the format's usual ones, unless others are asked for and allowed.
    pub fn axes(self, frame: Option<Frame>, unit: Option<LengthUnit>) -> Result<Axes> {
        let (axes, usual) = (Axes::new(frame.unwrap_or(self.writer.frame), unit), Axes::new(self.writer.frame, None));
        if axes != usual && !self.writer.has_other_axes {
            return Err(Error::new(format!("{} is always in the frame {usual}, never {axes}", self.name()))
                .with_help("write CSV, Parquet, JSON Lines, TUM, MCAP or BIDS to choose a frame or a unit"));
        }
        Ok(axes)
    }
}

impl FromStr for OutputFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::all().find(|own| own.format.words.iter().any(|word| word.eq_ignore_ascii_case(text)));
        found.ok_or_else(|| Error::new(format!("expected one of {}", Self::list(""))))
    }
}

impl std::fmt::Debug for OutputFormat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
