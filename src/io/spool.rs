//! Values put aside while a file is read or written: in memory at first, then in a temporary file.

use std::io::{self, Read, Seek, SeekFrom, Write};

use bytemuck::Pod;
use tempfile::SpooledTempFile;

use crate::model::{Error, ErrorKind, Result};

const MEMORY_BYTES: usize = 1 << 20;

/// Everything is appended before anything is read.
pub struct Spool {
    file: SpooledTempFile,
    bytes: u64,
}

impl Default for Spool {
    fn default() -> Self {
        Self { file: SpooledTempFile::new(MEMORY_BYTES), bytes: 0 }
    }
}

impl Spool {
    /// Returns the offset of the first value, in bytes.
    pub fn append<T: Pod>(&mut self, values: &[T]) -> Result<u64> {
        let offset = self.bytes;
        self.file.write_all(bytemuck::cast_slice(values)).map_err(failure)?;
        self.bytes += size_of_val(values) as u64;
        Ok(offset)
    }

    pub fn read_at<T: Pod>(&mut self, offset: u64, values: &mut [T]) -> Result<()> {
        self.file.seek(SeekFrom::Start(offset)).map_err(failure)?;
        self.file.read_exact(bytemuck::cast_slice_mut(values)).map_err(failure)
    }
}

/// A missing temporary folder must not pass for a missing input.
fn failure(error: io::Error) -> Error {
    Error::new(format!("cannot keep the poses in a temporary file: {error}"))
        .with_kind(ErrorKind::Io)
        .with_help("make room in the temporary folder, or name another in TMPDIR (TMP on Windows)")
}
