//! `posetape plot`.

use std::path::{Path, PathBuf};

use super::input::{InputOptions, with_progress};
use super::observer::Terminal;
use super::{Outcome, given};
use crate::coords::Frame;
use crate::formats::open::{Choice, Opened};
use crate::io::staged::refuse_input;
use crate::model::limits::PLOT_PIXELS;
use crate::model::{Result, Source};
use crate::plot::{Plot, Plotted};

/// Draw paths, positions, speeds and sample intervals as a PNG or an SVG; with two files, their difference
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Any file that posetape reads
    file: PathBuf,
    /// A second file, drawn dashed over the first
    other: Option<PathBuf>,
    /// The image to write: .png or .svg, or - for a PNG on standard output
    #[arg(short, long, value_name = "IMAGE")]
    output: PathBuf,
    /// The panels to draw, separated by commas [default: all]
    #[arg(long, value_name = "PANELS", value_delimiter = ',')]
    panels: Vec<Plotted>,
    /// The image's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1600x1000", value_parser = size)]
    size: [u32; 2],
    /// Light lines on a dark ground
    #[arg(long)]
    dark: bool,
    /// A JSON file that gives objects colours and shapes by name
    #[arg(long, value_name = "FILE")]
    appearance: Option<PathBuf>,
    /// Replace the image if it exists
    #[arg(long)]
    force: bool,
    /// Draw positions in this frame's axes, in metres: stream (unity), unreal, ros, ned, gltf (openxr, godot) or blender
    #[arg(long, value_name = "FRAME")]
    to: Option<Frame>,
    #[command(flatten)]
    input: InputOptions,
}

const EXAMPLES: &str = "\
Examples:
  posetape plot run.ptape -o run.png                      Every panel
  posetape plot run.ptape --panels paths -o paths.svg     Only the view from above
  posetape plot match.ptape --to ros -o match.png         In the axes of a ros scenario
  posetape plot expected.ptape got.xdf -o both.png        Two files and their difference";

pub fn run(args: Args) -> Result<Outcome> {
    let Args { file, other, output, panels, size, dark: is_dark, appearance, force: replace, to, input } = args;
    let plot = Plot { panels, size, is_dark, appearance, replace, frame: to.unwrap_or_default() };
    plot.check(&output)?;
    given::force_needs_a_file(Some(&output));
    // Two files of one name are told apart by their folders.
    let is_ambiguous = other.as_ref().is_some_and(|other| other.file_name() == file.file_name());
    let name = |path: &Path| match path.file_name() {
        Some(name) if !is_ambiguous => name.display().to_string(),
        _ => path.display().to_string(),
    };
    let paths: Vec<&Path> = std::iter::once(&*file).chain(other.as_deref()).collect();
    paths
        .iter()
        .copied()
        .chain(plot.appearance.as_deref())
        .try_for_each(|path| refuse_input(&output, path, "input"))?;
    let reading = input.options()?;
    let opened = with_progress(&paths, |on_read| match paths[..] {
        [a, b] => Opened::pair([a, b], &reading, Choice::One, on_read).map(Vec::from),
        _ => Opened::new(&paths, &reading, Choice::One, on_read).map(|only| vec![only]),
    })?;
    let mut files: Vec<_> = paths.iter().zip(opened).map(|(path, own)| (name(path), own.into_one())).collect();
    let mut terminal = Terminal::new(&files[0].1, "frames");
    let mut sources: Vec<_> = files.iter_mut().map(|(name, file)| (&**name, file as &mut dyn Source)).collect();
    plot.write(&output, &mut sources, &mut terminal)?;
    Ok(Outcome::Done)
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let length = |text: &str| text.trim().parse().ok().filter(|pixels| PLOT_PIXELS.contains(pixels));
    text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([length(width)?, length(height)?])).ok_or_else(
        || format!("expected a size like 1600x1000, each from {} to {}", PLOT_PIXELS.start(), PLOT_PIXELS.end()),
    )
}
