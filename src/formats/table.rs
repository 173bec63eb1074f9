//! The formats that can be written, and the part of a stream that goes into one.

use std::io::Write;
use std::path::Path;
use std::str::FromStr;

use super::{csv::CsvWriter, gltf::GltfWriter, jsonl::JsonlWriter, mcap::McapWriter, tum::TumWriter};
use crate::coords::{Axes, Frame, LengthUnit, slack_s};
use crate::formats::xdf;
use crate::model::{Error, Event, Header, Result, Sink};
use crate::tape;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Tape,
    Xdf,
    Csv,
    JsonLines,
    Tum,
    Mcap,
    Gltf,
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match text.to_lowercase().as_str() {
            "ptape" => Self::Tape,
            "xdf" => Self::Xdf,
            "csv" => Self::Csv,
            "jsonl" | "ndjson" => Self::JsonLines,
            "tum" | "txt" => Self::Tum,
            "mcap" => Self::Mcap,
            "glb" => Self::Gltf,
            _ => return Err(Error::new("expected ptape, xdf, csv, jsonl, tum, mcap or glb")),
        })
    }
}

impl Format {
    /// By the extension; standard output takes CSV.
    pub fn of(path: &Path) -> Result<Self> {
        let extension =
            if path == Path::new("-") { "csv".into() } else { path.extension().unwrap_or_default().to_string_lossy() };
        extension.parse().map_err(|_| {
            Error::new("the name does not say which format to write")
                .at(path.display())
                .with_help("end it in .ptape, .xdf, .csv, .jsonl, .tum, .mcap or .glb, or pass --format")
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Tape => ".ptape",
            Self::Xdf => "XDF",
            Self::Csv => "CSV",
            Self::JsonLines => "JSON Lines",
            Self::Tum => "TUM",
            Self::Mcap => "MCAP",
            Self::Gltf => "glTF",
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Csv | Self::JsonLines | Self::Tum)
    }

    /// Whether it can hold a value that is not finite.
    pub fn keeps_any_value(self) -> bool {
        !matches!(self, Self::Tum | Self::Mcap | Self::Gltf)
    }

    /// The axes to write in: the format's usual ones, unless others are asked for and allowed.
    pub fn axes(self, frame: Option<Frame>, unit: Option<LengthUnit>) -> Result<Axes> {
        let usual = match self {
            Self::Tum | Self::Mcap => Frame::Ros,
            Self::Gltf => Frame::Gltf,
            _ => Frame::Stream,
        };
        let (axes, usual) = (Axes::new(frame.unwrap_or(usual), unit), Axes::new(usual, None));
        if axes != usual && matches!(self, Self::Tape | Self::Xdf | Self::Gltf) {
            return Err(Error::new(format!("{} is always in the frame {usual}, never {axes}", self.name()))
                .with_help("write CSV, JSON Lines, TUM or MCAP to choose a frame or a unit"));
        }
        Ok(axes)
    }

    pub fn writer(self, out: Box<dyn Write + Send>, header: &Header, axes: Axes) -> Result<Box<dyn Sink>> {
        Ok(match self {
            Self::Tape => Box::new(tape::Writer::new(out, header)?),
            Self::Xdf => Box::new(xdf::Writer::new(out, header)?),
            Self::Csv => Box::new(CsvWriter::new(out, header, axes)?),
            Self::JsonLines => Box::new(JsonlWriter::new(out, header, axes)?),
            Self::Tum => Box::new(TumWriter::new(out, header, axes)?),
            Self::Mcap => Box::new(McapWriter::new(out, header, axes)?),
            Self::Gltf => Box::new(GltfWriter::new(out, header)?),
        })
    }
}

/// A stretch of a stream, in seconds from its first sample. The end is left out.
#[derive(Debug, Clone, Copy)]
pub struct Trim {
    pub first_s: f64,
    pub start_s: Option<f64>,
    pub end_s: Option<f64>,
}

impl Trim {
    pub fn is_whole(self) -> bool {
        self.start_s.is_none() && self.end_s.is_none()
    }

    /// Clock offsets are all kept, since the fit of a clock needs them.
    pub fn keeps(self, event: Event<'_>) -> bool {
        let time_s = match event {
            Event::Sample(sample) => sample.time_s,
            Event::Message(message) => message.time_s,
            _ => return true,
        };
        let elapsed_s = time_s - self.first_s + slack_s(time_s);
        self.start_s.is_none_or(|start_s| elapsed_s >= start_s) && self.end_s.is_none_or(|end_s| elapsed_s < end_s)
    }
}
