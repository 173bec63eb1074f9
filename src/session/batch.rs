//! Names for many outputs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::formats::OutputFormat;
use crate::model::file::has_extension;
use crate::model::{Error, Result};

const NUMBER: &str = "{n}";

/// The output in `folder` for each input, with room for a number if there are several of each.
pub fn outputs(inputs: &[&Path], folder: &Path, format: OutputFormat, is_numbered: bool) -> Result<Vec<PathBuf>> {
    let Some(extension) = format.format.extensions().first() else {
        return Err(Error::new(format!(
            "--out-dir cannot tell whose recording each input is, as {} must",
            format.name()
        ))
        .with_help("convert them one at a time into one folder, each with its own --subject or --bids run=NUMBER"));
    };
    let mut taken = BTreeMap::new();
    let output = |&input: &&Path| {
        let unpacked = if has_extension(input, "gz") { input.with_extension("") } else { input.into() };
        let mut name = unpacked.file_stem().unwrap_or_default().to_owned();
        name.push(if is_numbered { "-{n}." } else { "." });
        name.push(extension);
        // Windows and macOS take names that differ in case for one.
        match taken.insert(name.to_string_lossy().to_lowercase(), input.display().to_string()) {
            Some(other) => {
                Err(Error::new(format!("{other} and {} would both become {}", input.display(), name.display()))
                    .with_help("convert them into different folders"))
            }
            None => Ok(folder.join(name)),
        }
    };
    inputs.iter().map(output).collect()
}

/// `pattern` with `number` for its `{n}`.
pub fn numbered(pattern: &Path, number: usize) -> Result<PathBuf> {
    let text = pattern.to_str().filter(|text| text.contains(NUMBER)).ok_or_else(|| {
        Error::new("the name has no {n} for the trial's number")
            .at(pattern.display())
            .with_help("name it like 'trial-{n}.xdf', in quotes")
    })?;
    Ok(text.replace(NUMBER, &number.to_string()).into())
}
