//! What every command that reads shares.

use std::cell::LazyCell;
use std::path::Path;

use super::console;
use super::flags::Flags;
use crate::formats::ReadOptions;
use crate::model::Result;
use crate::options::InputKind;

pub type InputOptions = Flags<ReadOptions>;

impl InputOptions {
    /// With the command's `--all-streams`.
    pub fn taking_all(&self, all_streams: bool) -> Result<ReadOptions> {
        let mut options = self.options()?;
        options.all_streams = all_streams;
        Ok(options)
    }

    pub fn for_live_stream(&self) -> Result<ReadOptions> {
        let options = self.options()?;
        options.check(InputKind::Live, "a live stream")?.iter().for_each(console::warn);
        Ok(options)
    }
}

/// Shows a bar over the bytes of these files that `read` tells of.
pub fn with_progress<T>(paths: &[&Path], read: impl FnOnce(&dyn Fn(u64)) -> T) -> T {
    let size = |path: &&Path| path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
    let bar = LazyCell::new(|| console::progress(paths.iter().map(size).sum(), "bytes"));
    read(&|bytes| bar.inc(bytes))
}
