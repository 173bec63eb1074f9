//! The one error type: a place, a cause and what to do about it.

use std::fmt::{self, Display};
use std::io;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done, in words for the person who asked for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    remedy: Vec<(&'static str, String)>,
}

/// What sort of failure an [`Error`] is, for a program to act on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, a scenario, a stream or an option is wrong, or is past a limit.
    InvalidInput,
    /// A file of a known format is cut or corrupt before anything can be read from it.
    Damaged,
    /// A file has several streams, and none is the obvious one.
    Ambiguous,
    /// There is no such file, or no such stream in reach.
    NotFound,
    /// The output exists, and may not be replaced.
    AlreadyExists,
    /// The reader of the output went away, as `head` does.
    ClosedPipe,
    /// The system could not read, write or connect.
    Io,
}

impl Error {
    /// An error with this cause, of the kind [`ErrorKind::InvalidInput`].
    pub fn new(cause: impl Display) -> Self {
        Self { kind: ErrorKind::InvalidInput, message: cause.to_string(), help: None, remedy: Vec::new() }
    }

    /// Gives it another kind.
    #[must_use]
    pub fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// What sort of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Puts a place (a file, `file:line`, a JSON path, a byte offset) before the cause.
    #[must_use]
    pub fn at(mut self, place: impl Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// Says what to do about it.
    #[must_use]
    pub fn with_help(mut self, help: impl Display) -> Self {
        self.help = Some(help.to_string());
        self
    }

    /// Adds an option, without its dashes, to those that would settle it. The command prints itself with them.
    #[must_use]
    pub fn with_remedy(mut self, option: &'static str, value: impl Display) -> Self {
        self.remedy.push((option, value.to_string()));
        self
    }

    /// The options that would settle it, each with its likeliest value.
    pub fn remedy(&self) -> &[(&'static str, String)] {
        &self.remedy
    }

    /// The place and the cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it, when that is known.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        /// Windows' other word for it, which the standard library does not know.
        const ERROR_PIPE_NOT_CONNECTED: i32 = 233;
        let is_unconnected = cfg!(windows) && error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED);
        let kind = match error.kind() {
            _ if is_unconnected => ErrorKind::ClosedPipe,
            io::ErrorKind::BrokenPipe => ErrorKind::ClosedPipe,
            io::ErrorKind::NotFound => ErrorKind::NotFound,
            io::ErrorKind::AlreadyExists => ErrorKind::AlreadyExists,
            // Decoders report a file's damage in these two ways.
            io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => ErrorKind::InvalidInput,
            _ => ErrorKind::Io,
        };
        Self::new(error).with_kind(kind)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

impl std::error::Error for Error {}
