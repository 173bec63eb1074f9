//! What holds for the project as a whole: its layers, its docs and the conventions of its commands.

mod conventions;
mod layers;
mod links;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};

/// Every file with this extension under a folder.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}
