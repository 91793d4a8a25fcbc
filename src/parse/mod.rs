//! What parsers share: the start of a file, the ways it can be damaged, and helpers for text.

pub(crate) mod delimited;
mod head;
pub(crate) mod json;
pub(crate) mod time;
pub(crate) mod xml;

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use regex::{Captures, Regex};

pub(crate) use head::{HEAD_BYTES, Head};

use crate::note::Note;
use crate::wording::thousands;

/// Why a file cannot be read, as the end of a sentence that begins with the file's name.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Damage {
    cause: String,
    /// The file may be sound, and is only too large.
    pub(crate) is_over_limit: bool,
}

impl Damage {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), is_over_limit: false }
    }

    /// `at` counts from 0.
    pub(crate) fn in_line(at: usize, line: &str) -> Self {
        let start = String::from_iter(line.trim().chars().take(60));
        Self::new(format!("has a row that cannot be read in line {}, which begins `{start}`", at + 1))
    }

    pub(crate) fn over_limit(limit: usize, what: &str) -> Self {
        Self {
            cause: format!("has more than {} {what}, which is the limit", thousands(limit as i128)),
            is_over_limit: true,
        }
    }

    pub(crate) fn over_limit_note(&self) -> Note {
        let remedy =
            "capture fewer inferences at a time, and merge the runs; no profiler writes this much in ordinary use";
        Note::error("over_limit", format!("it {self}"), remedy)
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl From<std::io::Error> for Damage {
    fn from(cause: std::io::Error) -> Self {
        let is_over_limit = cause.kind() == std::io::ErrorKind::FileTooLarge;
        Self {
            cause: if is_over_limit { cause.to_string() } else { format!("cannot be read: {cause}") },
            is_over_limit,
        }
    }
}

impl From<serde_json::Error> for Damage {
    fn from(cause: serde_json::Error) -> Self {
        use serde_json::error::Category;
        if cause.to_string().starts_with("recursion limit") {
            return Self::over_limit(128, "levels of nesting");
        }
        Self::new(match cause.classify() {
            Category::Eof => format!("is cut off at line {}", cause.line()),
            Category::Data => format!("has unexpected content: {cause}"),
            Category::Syntax | Category::Io => format!("is not valid JSON: {cause}"),
        })
    }
}

/// Named values from a file, which become run properties.
pub(crate) type Properties = Vec<(String, String)>;

/// A line ends at a line feed, a carriage return, or both, as a row does for the CSV reader.
pub(crate) fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

/// A console's text, without its colours, and with the blanks that a web page made unbreakable.
pub(crate) fn as_printed(text: &str) -> Cow<'_, str> {
    static ADDED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m|\xa0").expect("the pattern is valid"));
    ADDED.replace_all(text, |found: &Captures| if &found[0] == "\u{a0}" { " " } else { "" })
}
