//! The options of every command that reads a file.

use std::path::Path;

use crate::coords::Frame;
use crate::model::{Result, Source};
use crate::pipeline::files;

/// How to read a file.
#[derive(clap::Args, Debug, Clone, Default)]
#[command(next_help_heading = "Reading a file")]
pub struct InputOptions {
    /// The stream to take from an XDF file that holds several
    #[arg(long, value_name = "NAME", id = "input_stream")]
    pub stream: Option<String>,

    /// The frame of a table: stream (unity), unreal, ros, ned, gltf (openxr, godot) or blender
    #[arg(long, value_name = "FRAME")]
    from: Option<Frame>,
}

impl InputOptions {
    /// Opens a file of any format; `-` is standard input. The source can seek and knows its extent.
    pub fn open(&self, path: &Path) -> Result<Box<dyn Source + Send>> {
        files::open(path)
    }
}
