//! Tells whether a file has changed since it was read.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

/// So much of each end of a file tells one that has grown from another one.
const END_BYTES: u64 = 4096;

/// What a file was like when it was read.
#[derive(Clone)]
pub struct Version {
    stamp: (u64, Option<SystemTime>),
    ends: Option<Vec<u8>>,
}

pub enum Change {
    Grown,
    Replaced,
}

impl Version {
    /// `None` for a pipe, and for a file that is not there.
    pub fn of(path: &Path) -> Option<Self> {
        let stamp = stamp_of(path)?;
        Some(Self { stamp, ends: ends_of(path, stamp.0) })
    }

    pub fn change(&self, path: &Path) -> Option<Change> {
        let (length, _) = self.stamp;
        match stamp_of(path) {
            Some(stamp) if stamp == self.stamp => None,
            Some((now, _)) if now > length && ends_of(path, length) == self.ends => Some(Change::Grown),
            _ => Some(Change::Replaced),
        }
    }
}

fn stamp_of(path: &Path) -> Option<(u64, Option<SystemTime>)> {
    let metadata = path.metadata().ok().filter(|own| path != Path::new("-") && (own.is_file() || own.is_dir()))?;
    Some((metadata.len(), metadata.modified().ok()))
}

/// The first bytes of a file, and those before `length`.
fn ends_of(path: &Path, length: u64) -> Option<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    for start in [0, length.saturating_sub(END_BYTES)] {
        file.seek(SeekFrom::Start(start)).ok()?;
        file.by_ref().take(length.min(END_BYTES)).read_to_end(&mut bytes).ok()?;
    }
    Some(bytes)
}
