//! The one error type: a place, a cause and what to do about it.

use std::fmt::{self, Display};
use std::io;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done, in words for the person who asked for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    message: String,
    help: Option<String>,
    closed_pipe: bool,
}

impl Error {
    /// An error with this cause.
    pub fn new(cause: impl Display) -> Self {
        Self { message: cause.to_string(), help: None, closed_pipe: false }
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

    /// The place and the cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it, when that is known.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The reader of our output went away, as `head` does: no failure of ours.
    pub(crate) fn is_closed_pipe(&self) -> bool {
        self.closed_pipe
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        /// Windows' other word for it, which the standard library does not know.
        const ERROR_PIPE_NOT_CONNECTED: i32 = 233;
        let is_unconnected = cfg!(windows) && error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED);
        Self { closed_pipe: error.kind() == io::ErrorKind::BrokenPipe || is_unconnected, ..Self::new(error) }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

impl std::error::Error for Error {}
