//! What was typed: which of its options have no effect, and what it lacks.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

use super::console;
use crate::model::Error;
use crate::options::{READING, Takes};

/// Each flag on the command line, with the heading that it has in the help.
static GIVEN: OnceLock<Vec<(String, String)>> = OnceLock::new();

pub fn remember(command: &Command, matches: &ArgMatches) {
    let Some((name, matches)) = matches.subcommand() else { return };
    let mut given = Vec::new();
    for option in command.find_subcommand(name).into_iter().flat_map(Command::get_arguments) {
        let is_typed = matches.ids().any(|id| id == option.get_id())
            && matches.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine);
        if let Some(long) = option.get_long().filter(|_| is_typed) {
            given.push((format!("--{long}"), option.get_help_heading().unwrap_or_default().to_string()));
        }
    }
    GIVEN.get_or_init(|| given);
}

/// Warns of each typed option that is among `options`, which are flags or headings of the help.
/// `when` ends the sentence, as in "to a file".
pub fn unused(options: &[&str], when: &str) {
    unused_if(|flag, heading| options.contains(&flag) || options.contains(&heading), when);
}

pub fn force_needs_a_file(output: Option<&Path>) {
    if output.is_none_or(|path| path == Path::new("-")) {
        unused(&["--force"], "when no file is written");
    }
}

/// Warns of each typed option that is not among `used`.
pub fn only(used: &[&str], when: &str) {
    unused_if(|flag, _| !used.contains(&flag), when);
}

fn unused_if(is_unused: impl Fn(&str, &str) -> bool, when: &str) {
    for (flag, heading) in GIVEN.get().into_iter().flatten() {
        if is_unused(flag, heading) {
            console::warn(format!("{flag} does not apply {when}"));
        }
    }
}

/// Prints the command line again with the options that would settle `error`, if there are any.
pub fn suggest(arguments: &[OsString], error: &Error) {
    if error.remedy().is_empty() {
        return;
    }
    let mut words: Vec<String> = arguments.iter().skip(1).map(|word| word.to_string_lossy().into()).collect();
    for (option, value) in error.remedy() {
        let flag = format!("--{option}");
        // One that takes a single value is not given twice.
        if READING.iter().any(|own| own.name == *option && matches!(own.takes, Takes::One(_))) {
            words.retain(|word| !word.starts_with(&format!("{flag}=")));
            if let Some(index) = words.iter().position(|word| *word == flag) {
                words.drain(index..words.len().min(index + 2));
            }
        }
        let added = match value.as_str() {
            "true" => vec![flag],
            _ if value.starts_with('-') => vec![format!("{flag}={value}")],
            _ => vec![flag, value.clone()],
        };
        let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
        words.splice(end..end, added);
    }
    // It fails only for a NUL, which no command line can hold.
    if let Ok(line) = shlex::try_join(words.iter().map(String::as_str)) {
        console::note(format!("  try: posetape {line}"));
    }
}
