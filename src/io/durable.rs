//! Puts a file on the disk, as far as its file system can.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// A file whose `flush` outlasts a loss of power, where the file system allows it.
pub struct Durable {
    pub file: File,
    pub sync: fn(&File) -> io::Result<()>,
    /// Why the file system cannot sync, once it has said so.
    pub unsynced: Arc<OnceLock<String>>,
}

impl Durable {
    /// Gives back a pipe or a device, which has nothing to sync and says so with an error.
    pub fn new(file: File) -> Result<Self, File> {
        if !file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            return Err(file);
        }
        Ok(Self { file, sync: File::sync_data, unsynced: Arc::default() })
    }
}

impl Write for Durable {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.unsynced.get().is_some() {
            return Ok(());
        }
        match (self.sync)(&self.file) {
            Err(error) if is_unsupported(&error) => {
                self.unsynced.get_or_init(|| error.to_string());
                Ok(())
            }
            outcome => outcome,
        }
    }
}

/// A new name is on the disk only once its folder is. Windows cannot open a folder, and need not.
pub fn sync_folder_of(path: &Path) {
    if let Some(folder) = std::path::absolute(path).ok().and_then(|path| File::open(path.parent()?).ok()) {
        let _ = folder.sync_all();
    }
}

pub fn cannot_sync(name: &str, cause: &str) -> String {
    format!("{name}: this file system cannot sync ({cause}), so a power cut may lose more than a second")
}

/// Any other failure of a sync, such as a full disk, means that data is lost.
fn is_unsupported(error: &io::Error) -> bool {
    // The standard library has no kind for these: ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED, or
    // ENOTTY and ENOTSUP, with which macOS refuses a full sync on a share.
    let codes: &[i32] = if cfg!(windows) {
        &[1, 50]
    } else if cfg!(target_vendor = "apple") {
        &[25, 45]
    } else {
        &[]
    };
    matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput)
        || error.raw_os_error().is_some_and(|code| codes.contains(&code))
}
