//! Reads a file that another program is writing, and notices when that program starts it anew.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

/// Enough of a log to hold a time stamp.
const REMEMBERED_BYTES: usize = 512;

/// Fails with `WouldBlock` while the file is absent or has nothing new, and ends once it is replaced.
pub struct Tail {
    path: PathBuf,
    offset: u64,
    /// What came just before `offset`. A file without it there is another file.
    latest: Vec<u8>,
    is_replaced: bool,
}

impl Tail {
    pub fn new(path: PathBuf) -> Self {
        Self { path, offset: 0, latest: Vec::new(), is_replaced: false }
    }
}

impl Read for Tail {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let nothing_yet = || Err(io::ErrorKind::WouldBlock.into());
        // Opened anew each time, so that the path is followed and the game is free to rename the file.
        let mut file = match File::open(&self.path) {
            _ if self.is_replaced => return Ok(0),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return nothing_yet(),
            // Windows refuses for a moment while the file is being renamed.
            Err(_) if cfg!(windows) && self.offset > 0 => return nothing_yet(),
            opened => opened?,
        };
        file.seek(SeekFrom::Start(self.offset - self.latest.len() as u64))?;
        let mut before = Vec::new();
        (&mut file).take(self.latest.len() as u64).read_to_end(&mut before)?;
        if before != self.latest {
            self.is_replaced = true;
            return Ok(0);
        }
        let count = file.read(buffer)?;
        self.offset += count as u64;
        self.latest.extend_from_slice(&buffer[count.saturating_sub(REMEMBERED_BYTES)..count]);
        self.latest.drain(..self.latest.len().saturating_sub(REMEMBERED_BYTES));
        if count == 0 { nothing_yet() } else { Ok(count) }
    }
}
