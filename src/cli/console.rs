//! Everything that reaches the terminal: results on standard output, the rest on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use crate::model::text::printable;
use crate::model::{Error, ErrorKind, Result, Source};

/// Every bar, so that a message can be printed above them.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints a result and a line end. A closed pipe is no error: a check still ends with its verdict.
pub fn say(text: impl Display) -> Result<()> {
    say_bytes(format!("{}\n", printable(&text.to_string())).as_bytes())
}

/// Prints what there is to say of an `output`: as a result, unless that output has standard output itself.
pub fn say_beside(output: Option<&Path>, text: impl Display) -> Result<()> {
    if output == Some(Path::new("-")) {
        note(text);
        return Ok(());
    }
    say(text)
}

/// Prints rows with their columns aligned.
pub fn say_table<const N: usize>(rows: &[[String; N]]) -> Result<()> {
    let one_line = |cell: &String| printable(cell).replace('\n', "\\n").replace('\t', "\\t");
    let rows: Vec<_> = rows.iter().map(|row| row.each_ref().map(one_line)).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    // Padded by hand, since a width in a format string cannot be as long as a name can.
    let pad = |(cell, width): (&String, usize)| format!("{cell}{}", " ".repeat(width + 2 - cell.chars().count()));
    rows.iter().try_for_each(|row| say(row.iter().zip(widths).map(pad).collect::<String>().trim_end()))
}

/// Prints a value as indented JSON.
pub fn say_json(value: &impl serde::Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).map_err(Error::new)?;
    say_document(format!("{json}\n").as_bytes())
}

/// Prints a document byte for byte, unless it goes to a terminal, which must not obey it.
pub fn say_document(bytes: &[u8]) -> Result<()> {
    if io::IsTerminal::is_terminal(&io::stdout()) {
        return say(String::from_utf8_lossy(bytes).replace("\r\n", "\n").trim_end());
    }
    say_bytes(bytes)
}

/// Prints text that carries styles of our own; any user's text in it must already be `printable`.
pub fn say_styled(text: impl Display) -> Result<()> {
    written(BARS.suspend(|| writeln!(anstream::stdout(), "{text}")))
}

fn say_bytes(bytes: &[u8]) -> Result<()> {
    written(BARS.suspend(|| io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())))
}

fn written(result: io::Result<()>) -> Result<()> {
    match result.map_err(Error::from) {
        // Nobody is left to read it, after a hang-up either.
        Err(error) if error.kind() != ErrorKind::ClosedPipe && !super::signals::has_hung_up() => {
            Err(error.at("standard output"))
        }
        _ => Ok(()),
    }
}

/// Says what is going on.
pub fn note(text: impl Display) {
    tell(Style::new(), "", text);
}

pub fn warn(text: impl Display) {
    super::view::repeat(&text);
    tell(AnsiColor::Yellow.on_default().bold(), "warning: ", text);
}

pub fn error(error: &Error) {
    tell(AnsiColor::Red.on_default().bold(), "error: ", error);
}

/// Passes on what a source has to say.
pub fn warn_of(source: &mut dyn Source) {
    source.take_warnings().iter().for_each(warn);
}

fn tell(style: Style, label: &str, text: impl Display) {
    // With standard error gone, there is nowhere left to report that.
    let _ = BARS.suspend(|| writeln!(anstream::stderr(), "{style}{label}{style:#}{}", printable(&text.to_string())));
}

/// A bar over `length` things called `unit`, or a counter without a length. It shows only on a
/// terminal, and clears itself when dropped.
pub fn progress(length: Option<u64>, unit: &str) -> ProgressBar {
    let template = match length {
        Some(_) => format!("{{wide_bar}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left {{msg}}"),
        None => format!("{{spinner}} {{elapsed_precise}} {{human_pos}} {unit} {{msg}}"),
    };
    let bar = BARS.add(length.map_or_else(ProgressBar::no_length, ProgressBar::new));
    bar.set_style(ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar()));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// A line that is rewritten in place. It shows only on a terminal, and clears itself when dropped.
pub struct Line(ProgressBar);

impl Line {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(BARS.add(ProgressBar::no_length().with_style(style)))
    }

    pub fn set(&self, text: &str) {
        let text = printable(text).replace('\n', "\\n");
        if text != self.0.message() {
            self.0.set_message(text);
        }
    }
}
