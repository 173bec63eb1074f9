//! Output files: never replaced without `--force`, and never left half written.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use std::sync::Mutex;

use tempfile::TempPath;

use crate::model::{Error, ErrorKind, Result, lock};

/// The temporary file of each output under way; `None` once the process is being aborted.
static UNFINISHED: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));

/// For a process that is about to exit: removes every temporary file, and lets no more be made or named.
#[cfg(feature = "cli")]
pub fn discard_unfinished() {
    for path in lock(&UNFINISHED).take().into_iter().flatten() {
        let _ = fs::remove_file(path);
    }
}

/// An output that appears under its name only once it is whole. `-` is standard output.
pub struct Staged {
    /// As the user wrote it.
    path: PathBuf,
    /// With the file that it will replace. `None` when writing straight to standard output, a device or a pipe.
    temporary: Option<(TempPath, PathBuf)>,
    force: bool,
    makes_folders: bool,
}

impl Staged {
    /// Returns what to write to, unbuffered. Drop that before [`Self::commit`].
    pub fn create(path: &Path, force: bool) -> Result<(Self, Box<dyn Write + Send>)> {
        Self::start(path, force, false)
    }

    /// Likewise in folders that may not exist. They are made along with the file's name.
    pub fn with_folders(path: &Path, force: bool) -> Result<(Self, Box<dyn Write + Send>)> {
        Self::start(path, force, true)
    }

    fn start(path: &Path, force: bool, makes_folders: bool) -> Result<(Self, Box<dyn Write + Send>)> {
        let staged = |temporary| Self { path: path.into(), temporary, force, makes_folders };
        if path == Path::new("-") {
            return Ok((staged(None), Box::new(io::stdout())));
        } else if is_device(path) {
            return Ok((staged(None), Box::new(create_in_place(path, force)?)));
        }
        refuse_existing(path, force)?;
        // Replace what a link points to, not the link.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let folder = target.ancestors().skip(1).find(|folder| !makes_folders || folder.exists());
        let folder = folder.filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut unfinished = lock(&UNFINISHED);
        let unfinished = unfinished.as_mut().ok_or_else(|| Error::new("interrupted"))?;
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".posetape-")
            .suffix(".part")
            .make_in(folder, |path| File::create_new(path))
            .map_err(|error| cannot_create(path, error))?
            .into_parts();
        unfinished.retain(|earlier| earlier.exists());
        unfinished.push(temporary.to_path_buf());
        copy_permissions(&target, &file);
        Ok((staged(Some((temporary, target))), Box::new(file)))
    }

    /// Gives the file its name.
    pub fn commit(self) -> Result<()> {
        let Some((temporary, target)) = self.temporary else { return Ok(()) };
        let _unfinished = lock(&UNFINISHED);
        refuse_existing(&self.path, self.force)?;
        if let Some(folder) = target.parent().filter(|_| self.makes_folders) {
            fs::create_dir_all(folder).map_err(|error| cannot_create(&self.path, error))?;
        }
        temporary.persist(target).map_err(|failure| cannot_create(&self.path, failure.error))
    }
}

/// Gives a new file the permissions of the one at `old`, if there is one and the file system has any.
pub fn copy_permissions(old: &Path, new: &File) {
    if let Ok(old) = fs::metadata(old) {
        let _ = new.set_permissions(old.permissions());
    }
}

/// Refuses an output that is the very file that `what` is read from, by any name or link.
#[cfg(feature = "cli")]
pub fn refuse_input(output: &Path, input: &Path, what: &str) -> Result<()> {
    if output.is_file() && same_file::is_same_file(output, input).unwrap_or(false) {
        return Err(Error::new(format!("this is the {what} itself"))
            .at(output.display())
            .with_help("name another output"));
    }
    Ok(())
}

/// Creates a file under its own name at once, for a recording, which must survive a crash.
pub fn create_in_place(path: &Path, force: bool) -> Result<File> {
    refuse_existing(path, force)?;
    // Windows can refuse to truncate a device.
    let file = if is_device(path) { File::options().write(true).open(path) } else { File::create(path) };
    file.map_err(|error| cannot_create(path, error))
}

pub fn refuse_existing(path: &Path, force: bool) -> Result<()> {
    if path.is_dir() {
        Err(Error::new("this is a folder").at(path.display()).with_help("name a file to write"))
    } else if path.exists() && !force && !is_device(path) {
        Err(Error::new("the file exists")
            .with_kind(ErrorKind::AlreadyExists)
            .at(path.display())
            .with_help("pass --force to replace it"))
    } else {
        Ok(())
    }
}

pub fn is_device(path: &Path) -> bool {
    // Windows has no metadata for its null device.
    (cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("nul"))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

fn cannot_create(path: &Path, error: io::Error) -> Error {
    let cause =
        if error.kind() == io::ErrorKind::NotFound { "its folder does not exist".into() } else { error.to_string() };
    Error::new(format!("cannot create the file: {cause}")).with_kind(Error::from(error).kind()).at(path.display())
}
