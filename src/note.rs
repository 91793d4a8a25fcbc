//! A repair, guess or loss during ingest. Each becomes a row of `ingest_notes`.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Severity {
    /// The numbers stand; this is how they came about.
    Info,
    /// The numbers rest on a repair or a guess, or leave something out.
    Warning,
    /// A file is damaged. `--strict` refuses the capture.
    Error,
}

impl Severity {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Note {
    pub(crate) severity: Severity,
    /// A stable name that scripts can match on. `docs/notes.md` lists them all.
    pub(crate) code: &'static str,
    pub(crate) file: Option<String>,
    pub(crate) message: String,
    pub(crate) remedy: String,
}

impl Note {
    pub(crate) fn info(code: &'static str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity: Severity::Info, code, file: None, message: message.into(), remedy: remedy.into() }
    }

    pub(crate) fn warning(code: &'static str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::info(code, message, remedy) }
    }

    pub(crate) fn error(code: &'static str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { severity: Severity::Error, ..Self::info(code, message, remedy) }
    }

    /// Names the file that the note is about, unless it names one already.
    pub(crate) fn about(mut self, file: &str) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }
}

/// The remedy for a file that was damaged on its way.
pub(crate) const COPY_AGAIN: &str = "copy the file again from where it was written, or capture again";
