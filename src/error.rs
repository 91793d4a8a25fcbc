//! The error a user sees: what went wrong, what was found, and what to do about it.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) const DAMAGE_REMEDY: &str =
    "`vaisql check` names every damaged file and its run; restore it, or ingest the capture again";

/// What went wrong. It displays as one line that names the file or the SQL, and the cause.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Error {
    pub(crate) summary: String,
    pub(crate) found: Vec<String>,
    pub(crate) help: Option<String>,
    pub(crate) place: Option<Box<Place>>,
    pub(crate) kind: ErrorKind,
}

/// The failures that a caller may treat differently from the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// None of the kinds below.
    Other,
    /// A file or a folder cannot be read or written.
    Io,
    /// A path holds no profiling data, or `strict` refuses it.
    BadCapture,
    /// The model could not be run as asked.
    NotRun,
    /// No run has that name, or matches that selector.
    UnknownRun,
    /// Another run has that name.
    NameTaken,
    /// A file of the store is not as it was written.
    Damaged,
    /// The SQL does not parse.
    Syntax,
    /// The SQL names a table or a view that does not exist.
    UnknownRelation,
    /// The SQL names a column that does not exist.
    UnknownColumn,
    /// The SQL is wrong in another way, or failed on the data.
    Query,
    /// The engine would answer this form of SQL wrongly.
    Unsupported,
    /// It would write, where only reading is allowed.
    ReadOnly,
    /// The query needs more memory than the limit allows.
    OutOfMemory,
    /// By the user, or at the time limit.
    Cancelled,
    /// The reader of standard output went away, which is no failure of ours.
    #[doc(hidden)]
    ClosedPipe,
    /// A run was changed while it was read or changed without a lock. A second try may succeed.
    #[doc(hidden)]
    Overtaken,
}

/// Where in some SQL the fault lies.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Place {
    /// From 1.
    pub(crate) line: u64,
    /// That line's text: before the fault, the fault, and after it.
    pub(crate) parts: [String; 3],
}

impl Place {
    /// Lines and columns count from 1, and columns count characters.
    pub(crate) fn in_text(text: &str, line: u64, column: u64, length: u64) -> Option<Self> {
        let mut chars = text.lines().nth(usize::try_from(line).ok()?.checked_sub(1)?)?.chars();
        let lengths = [column.saturating_sub(1) as usize, length as usize, usize::MAX];
        Some(Self { line, parts: lengths.map(|length| chars.by_ref().take(length).collect()) })
    }
}

impl Error {
    /// Which kind of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What to do about it, in the words of the command line.
    pub fn remedy(&self) -> Option<&str> {
        self.help.as_deref()
    }

    pub(crate) fn new(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), found: Vec::new(), help: None, place: None, kind: ErrorKind::Other }
    }

    /// Adds a line of evidence.
    pub(crate) fn found(mut self, evidence: impl Into<String>) -> Self {
        self.found.push(evidence.into());
        self
    }

    pub(crate) fn help(mut self, remedy: impl Into<String>) -> Self {
        self.help = Some(remedy.into());
        self
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// The whole change is to be decided on again.
    pub(crate) fn overtaken(why: &str) -> Self {
        Self::new(why).help("try again").of_kind(ErrorKind::Overtaken)
    }

    /// A file of the store is at fault.
    pub(crate) fn of_damage(self) -> Self {
        self.help(DAMAGE_REMEDY).of_kind(ErrorKind::Damaged)
    }

    pub(crate) fn is_closed_pipe(&self) -> bool {
        self.kind == ErrorKind::ClosedPipe
    }

    pub(crate) fn at(self, place: Option<Place>) -> Self {
        Self { place: place.map(Box::new), ..self }
    }

    /// A file operation failed. `action` completes "cannot ...".
    pub(crate) fn file(action: &str, path: &Path, cause: &io::Error) -> Self {
        let remedy = match cause.kind() {
            _ if crate::in_use::may_be_the_cause(cause) => {
                "close any program that has it open, or check its permissions"
            }
            _ if scheme_of(path).is_some() => ONLY_A_STORE_IS_REMOTE,
            io::ErrorKind::NotFound => "check the spelling of the path, and the working directory",
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                "check the permissions of the path, or choose another place"
            }
            io::ErrorKind::StorageFull => "free some disk space and try again",
            _ => "check the path and the disk that holds it, then try again",
        };
        Self::new(format!("cannot {action} {}", path.display()))
            .found(cause.to_string())
            .help(remedy)
            .of_kind(ErrorKind::Io)
    }

    /// Standard output, or the spool in front of it, failed.
    pub(crate) fn output(cause: io::Error) -> Self {
        let error = Self::new("cannot write the result").found(cause.to_string());
        if cause.kind() == io::ErrorKind::BrokenPipe { error.of_kind(ErrorKind::ClosedPipe) } else { error }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)?;
        self.found.iter().try_for_each(|evidence| write!(f, ": {evidence}"))
    }
}

impl std::error::Error for Error {}

/// Attaches the file and the attempted action to an I/O result.
pub(crate) trait FileContext<T> {
    fn or_cannot(self, action: &str, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> FileContext<T> for Result<T, E> {
    fn or_cannot(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::file(action, path, &cause.into()))
    }
}

pub(crate) const ONLY_A_STORE_IS_REMOTE: &str = "give a local path; only a store can be on S3";

/// If it is meant as an address, even with a slash lost, as Python's `Path` loses one. A single letter is a drive.
pub(crate) fn scheme_of(path: &Path) -> Option<&str> {
    let (scheme, rest) = path.to_str()?.split_once(':')?;
    let is_a_word = scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric());
    (is_a_word && rest.starts_with(['/', '\\'])).then_some(scheme)
}
