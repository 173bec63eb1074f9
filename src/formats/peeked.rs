//! A file whose first bytes have been looked at, and unpacked if it is gzip.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flate2::read::{MultiGzDecoder, ZlibDecoder};

use super::table::{Binary, Format, Reader};
use super::{ReadOptions, unread};
use crate::import::{self as text, Report, STANDARD_INPUT};
use crate::io::shared::SharedInput;
use crate::model::{Error, Result, file};

/// Enough to tell a file's format.
const START_BYTES: u64 = 4096;
const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const ZLIB_MAGIC: u8 = 0x78;

pub struct Peeked {
    pub name: String,
    /// `None` for text.
    pub format: Option<&'static Format>,
    pub start: Vec<u8>,
    /// The bag whose first file this is, if its folder was named.
    pub(super) folder: Option<PathBuf>,
    rest: Rest,
}

enum Rest {
    File(File),
    /// It can be read only once.
    Pipe(Box<dyn Read>),
}

impl Peeked {
    pub fn new(path: &Path) -> Result<Self> {
        if let Some(files) = bag_files(path) {
            return Ok(Self { folder: Some(path.into()), ..Self::new(&files[0])? });
        }
        let (name, rest) = if path == Path::new("-") {
            (STANDARD_INPUT.to_string(), Rest::Pipe(Box::new(io::stdin())))
        } else {
            let file = file::open(path)?;
            (path.display().to_string(), if path.is_file() { Rest::File(file) } else { Rest::Pipe(Box::new(file)) })
        };
        let mut peeked = Self::peek(name, path, rest)?;
        // A LabRecorder that is built to compress writes zlib's format, where other programs write gzip.
        let is_zlib = file::has_extension(path, "xdfz") && peeked.start.first() == Some(&ZLIB_MAGIC);
        if is_zlib || peeked.start.starts_with(GZIP_MAGIC) {
            let unpacked = if file::has_extension(path, "gz") { path.with_extension("") } else { path.into() };
            let (name, bytes) = (peeked.name.clone(), peeked.into_bytes());
            let bytes: Box<dyn Read> =
                if is_zlib { Box::new(ZlibDecoder::new(bytes)) } else { Box::new(MultiGzDecoder::new(bytes)) };
            peeked = Self::peek(name, &unpacked, Rest::Pipe(Box::new(Unpacked(bytes))))?;
            // The name of a text says what it holds and names its object, and its lines count once unpacked.
            if peeked.format.is_none() && unpacked != path {
                peeked.name = unpacked.display().to_string();
            }
        }
        peeked.settle()
    }

    /// Looks further into a file whose first bytes leave its format open.
    fn settle(self) -> Result<Self> {
        let Some(Binary { magic, unless: Some(unless), .. }) = self.binary() else {
            return Ok(self);
        };
        let (name, format, start) = (self.name.clone(), self.format, self.start.clone());
        let look = || {
            let mut file = self.into_file(magic, &mut Report::default())?;
            let is_other = (unless.is_other)(SharedInput::new(file.try_clone()?));
            file.seek(SeekFrom::Start(start.len() as u64)).map(|_| (file, is_other))
        };
        let (file, is_other) = look().map_err(|error| Error::from(error).at(&name))?;
        let format = if is_other { Some(unless.format) } else { format };
        Ok(Self { name, format, start, folder: None, rest: Rest::File(file) })
    }

    fn peek(name: String, path: &Path, mut rest: Rest) -> Result<Self> {
        let reader: &mut dyn Read = match &mut rest {
            Rest::File(file) => file,
            Rest::Pipe(pipe) => pipe,
        };
        let mut start = Vec::new();
        reader.take(START_BYTES).read_to_end(&mut start).map_err(|error| Error::from(error).at(&name))?;
        if let Some(refusal) = unread::refusal(&start, path) {
            return Err(refusal.at(name));
        }
        Ok(Self { name, format: Format::of_binary(&start, path), start, folder: None, rest })
    }

    pub fn is_recording(&self) -> bool {
        self.binary().is_some()
    }

    fn binary(&self) -> Option<&'static Binary> {
        if let Some(Reader::Binary(binary)) = &self.format?.reader { Some(binary) } else { None }
    }

    /// The file of a recording, with its reader. Any other file is refused as unlike those that it is merged with.
    pub(super) fn into_recording(self, options: &ReadOptions, report: &mut Report) -> Result<(File, &'static Binary)> {
        let name = self.name.clone();
        let (format, binary) = self.format.zip(self.binary()).ok_or_else(|| unlike_files(&name))?;
        if !report.formats.contains(&format.name) {
            report.formats.push(format.name);
        }
        report.unused_options = options.unused_by_recording(binary.options);
        report.may_hold_several |= format.writer.as_ref().is_some_and(|writer| writer.several.is_some());
        let file = self.into_file(binary.magic, report).map_err(|error| Error::from(error).at(&name))?;
        Ok((file, binary))
    }

    /// The whole file, from its first byte.
    pub fn into_bytes(self) -> impl Read {
        let rest = match self.rest {
            Rest::File(file) => Box::new(file),
            Rest::Pipe(pipe) => pipe,
        };
        Cursor::new(self.start).chain(rest)
    }

    /// As one of the files of a stream, whose first is in `format`.
    pub(super) fn into_part<'a>(self, format: Option<&Format>, on_read: &'a dyn Fn(u64)) -> Result<text::Input<'a>> {
        let name = self.name.clone();
        if self.format.map(|own| own.name) != format.map(|first| first.name) {
            return Err(unlike_files(&name));
        }
        Ok(text::Input { name, bytes: Box::new(Counted { input: self.into_bytes(), on_read }) })
    }

    /// A pipe is copied to a temporary file, since a binary format's reader seeks.
    fn into_file(self, magic: &[u8], report: &mut Report) -> io::Result<File> {
        let mut file = match self.rest {
            Rest::File(file) => file,
            Rest::Pipe(_) => {
                // The start alone is enough to be refused, and a device may never end.
                let most = if self.start.starts_with(magic) { u64::MAX } else { START_BYTES };
                let (mut copy, name) = (tempfile::tempfile()?, self.name.clone());
                match io::copy(&mut self.into_bytes().take(most), &mut copy) {
                    // A recording that was cut is read up to the cut, packed or not.
                    Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                        report.warn(format!("{name}: {error}"))
                    }
                    copied => drop(copied?),
                }
                copy
            }
        };
        file.rewind()?;
        Ok(file)
    }
}

/// Whether it is a recording that can be read again, as a pipe cannot.
#[cfg(feature = "cli")]
pub fn is_recording_file(path: &Path) -> Result<bool> {
    Ok(path.is_file() && Peeked::new(path)?.is_recording())
}

fn unlike_files(name: &str) -> Error {
    Error::new("files merge only with their own kind: recordings, or logs and tables, or the files of one bag")
        .at(name)
        .with_help("convert each to a .ptape first")
}

/// The files of a ROS 2 bag's folder, in order; `None` for any other path.
pub fn bag_files(path: &Path) -> Option<Vec<PathBuf>> {
    let entries = std::fs::read_dir(path).ok()?;
    let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| {
        file.is_file() && ["mcap", "db3", "zstd"].iter().any(|extension| file::has_extension(file, extension))
    });
    // By length first, so that bag_10 follows bag_9.
    files.sort_by_key(|file| (file.as_os_str().len(), file.clone()));
    (!files.is_empty() && path.join("metadata.yaml").is_file()).then_some(files)
}

/// Says in its errors that it is the packing that is at fault.
struct Unpacked<R>(R);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::new(error.kind(), "the gzip data is cut short"),
            io::ErrorKind::InvalidInput => {
                io::Error::new(io::ErrorKind::InvalidData, format!("the gzip data is damaged: {error}"))
            }
            _ => error,
        })
    }
}

struct Counted<'a, R> {
    input: R,
    on_read: &'a dyn Fn(u64),
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        (self.on_read)(count as u64);
        Ok(count)
    }
}
