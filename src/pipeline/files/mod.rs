//! Opens a file of any format as a source.

use std::path::Path;

use crate::model::{Result, Source};
use crate::tape;

pub fn open(path: &Path) -> Result<Box<dyn Source + Send>> {
    Ok(Box::new(tape::Reader::open(path)?))
}
