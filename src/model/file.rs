//! What readers and writers ask of a file before they look inside it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{Error, Result};

/// Whether a name ends in this extension, in any case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Opens a file to read. An error starts with its name.
pub fn open(path: &Path) -> Result<File> {
    if path.is_dir() {
        return Err(Error::new("this is a folder").at(path.display()).with_help("name a file in it"));
    }
    File::open(path).map_err(|error| {
        let is_absent = error.kind() == io::ErrorKind::NotFound;
        let cause = if is_absent { "it does not exist".into() } else { error.to_string() };
        Error::new(format!("cannot open the file: {cause}")).with_kind(Error::from(error).kind()).at(path.display())
    })
}

/// A whole file, cut one byte past `limit`: enough for the caller to refuse it.
pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Error::from(error).at(path.display()))?;
    Ok(bytes)
}
