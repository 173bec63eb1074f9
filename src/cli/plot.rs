//! `posetape plot`.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::input::InputOptions;
use super::{Outcome, console, view};
use crate::formats::staged::Staged;
use crate::model::Source;
use crate::model::limits::PLOT_PIXELS;
use crate::model::{Error, Result};
use crate::plot::draw::{Format, Theme};
use crate::plot::{self, Plotted};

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
    #[command(flatten)]
    input: InputOptions,
}

const EXAMPLES: &str = "\
Examples:
  posetape plot run.ptape -o run.png                      Every panel
  posetape plot run.ptape --panels paths -o paths.svg     Only the view from above
  posetape plot expected.ptape got.xdf -o both.png        Two files and their difference";

pub fn run(args: Args) -> Result<Outcome> {
    let format = format_of(&args.output)?;
    let appearance = view::appearance(args.appearance.as_deref())?;
    let (staged, mut out) = Staged::create(&args.output, args.force)?;
    let paths: Vec<&PathBuf> = std::iter::once(&args.file).chain(&args.other).collect();
    // Two files of one name are told apart by their folders.
    let is_ambiguous = args.other.as_ref().is_some_and(|other| other.file_name() == args.file.file_name());
    let mut files = Vec::new();
    for path in paths {
        let name = path.file_name().filter(|_| !is_ambiguous).unwrap_or(path.as_os_str());
        files.push((name.to_string_lossy().into_owned(), Box::new(args.input.open(path)?) as Box<dyn Source + Send>));
    }
    let objects: Vec<_> = files.iter().flat_map(|(_, source)| source.header().objects.clone()).collect();
    appearance.unused_rules(&objects).iter().for_each(console::warn);
    let bar = console::progress(files[0].1.extent().map(|extent| extent.frames), "frames");
    let figure = plot::chart(&mut files, &args.panels, &appearance, &|| bar.inc(1));
    bar.finish_and_clear();
    files.iter_mut().for_each(|(_, source)| console::warn_of(&mut **source));
    let image = figure?.render(format, args.size, if args.dark { &Theme::DARK } else { &Theme::LIGHT })?;
    out.write_all(&image).and_then(|()| out.flush()).map_err(|error| Error::from(error).at(args.output.display()))?;
    drop(out);
    staged.commit()?;
    Ok(Outcome::Done)
}

fn format_of(path: &Path) -> Result<Format> {
    match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        Some("svg") => Ok(Format::Svg),
        Some("png") => Ok(Format::Png),
        None if path == Path::new("-") => Ok(Format::Png),
        _ => {
            Err(Error::new("a plot is a PNG or an SVG").at(path.display()).with_help("end the name with .png or .svg"))
        }
    }
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let length = |text: &str| text.trim().parse().ok().filter(|pixels| PLOT_PIXELS.contains(pixels));
    text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([length(width)?, length(height)?])).ok_or_else(
        || format!("expected a size like 1600x1000, each from {} to {}", PLOT_PIXELS.start(), PLOT_PIXELS.end()),
    )
}
