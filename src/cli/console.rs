//! Standard output and standard error.

use std::fs::File;
use std::io::{self, IsTerminal, Seek, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::api::{Report, Rows};
use crate::error::{Error, Result};
use crate::render::{self, Block, Format, Look, Target};

/// A result larger than this waits on disk until it is complete.
const SPOOL_BYTES: usize = 32 << 20;

/// The file that stands in for standard output, after the shell's `.output`.
static REDIRECT: Mutex<Option<File>> = Mutex::new(None);

/// A second one in the same output would spoil the file.
static HAS_A_WORKBOOK: AtomicBool = AtomicBool::new(false);

#[derive(Debug, Clone, Copy)]
pub(super) struct Console {
    pub(super) format: Format,
}

impl Console {
    pub(super) fn new(format: Format) -> Self {
        Self { format }
    }

    /// Asked anew each time, since a terminal can be resized.
    pub(super) fn target(self) -> Target {
        if is_redirected() {
            return Target { format: self.format, ..Target::default() };
        }
        let size = terminal_size::terminal_size_of(io::stdout());
        Target { format: self.format, width: width(size), is_terminal: io::stdout().is_terminal() }
    }

    /// The query ends before anything is printed. So a failed one leaves no half result, and a
    /// slow reader of the output does not keep the store locked.
    pub(super) fn print_rows(self, rows: Rows, look: &Look) -> Result<()> {
        if self.format == Format::Xlsx && HAS_A_WORKBOOK.swap(true, Ordering::Relaxed) {
            return Err(Error::new("a workbook holds one result, and the first has been written")
                .help("send each to a file of its own"));
        }
        let mut spool = tempfile::spooled_tempfile(SPOOL_BYTES);
        render::write(rows, look, self.target(), &mut spool)?;
        spool.rewind().and_then(|()| copy_out(&mut spool, self.format == Format::Table)).map_err(Error::output)
    }

    /// Prints text that may hold styles. Anything from a capture must be `printable` already.
    pub(super) fn print(self, text: &str) -> Result<()> {
        copy_out(&mut text.as_bytes(), true).map_err(Error::output)
    }

    /// A reader that leaves early still gets the asides.
    pub(super) fn print_report(self, report: &Report) -> Result<()> {
        let mut printed =
            if report.is_only_rows { self.print_rows(report.rows.rows(), &Look::default()) } else { Ok(()) };
        for block in &report.document.0 {
            match block {
                Block::Aside(block) => tell(&block.draw(error_target())),
                _ => printed = printed.and_then(|()| self.print(&block.draw(self.target()))),
            }
        }
        printed
    }
}

pub(super) fn redirect(file: Option<File>) {
    *redirection() = file;
    HAS_A_WORKBOOK.store(false, Ordering::Relaxed);
}

pub(super) fn is_redirected() -> bool {
    redirection().is_some()
}

fn redirection() -> MutexGuard<'static, Option<File>> {
    REDIRECT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Styles are kept only for a terminal that wants them.
fn copy_out(text: &mut dyn io::Read, has_styles: bool) -> io::Result<()> {
    let mut redirection = redirection();
    let mut out: Box<dyn Write> = match (redirection.as_mut(), has_styles) {
        (Some(file), true) => Box::new(anstream::StripStream::new(file)),
        (Some(file), false) => Box::new(file),
        (None, true) => Box::new(anstream::stdout().lock()),
        (None, false) => Box::new(io::stdout().lock()),
    };
    io::copy(text, &mut out).and_then(|_| out.flush())
}

/// For output after which there is still work to do, or a status to give.
pub(super) fn unless_closed(printed: Result<()>) -> Result<()> {
    printed.or_else(|error| if error.is_closed_pipe() { Ok(()) } else { Err(error) })
}

pub(super) fn error_target() -> Target {
    Target { format: Format::Table, width: width(terminal_size::terminal_size_of(io::stderr())), is_terminal: true }
}

/// Writes to standard error, where a failure has nowhere to be reported.
pub(super) fn tell(text: &str) {
    drop(anstream::stderr().write_all(text.as_bytes()));
}

pub(super) fn show_error(error: &Error) {
    show("error", error);
}

/// For a fault that stops nothing.
pub(super) fn show_warning(error: &Error) {
    show("warning", error);
}

fn show(severity: &str, error: &Error) {
    let style = render::severity_style(severity);
    tell(&format!("{style}{severity}{style:#}: {}", render::problem(error, style, error_target().width)));
}

/// A run's name as it is typed in a command.
pub(super) fn as_argument(run: &str) -> String {
    if run.contains([' ', '@']) { format!("\"{run}\"") } else { run.to_string() }
}

fn width(size: Option<(terminal_size::Width, terminal_size::Height)>) -> Option<usize> {
    let stated = || std::env::var("COLUMNS").ok()?.parse().ok();
    size.map(|(width, _)| usize::from(width.0)).or_else(stated).filter(|width| *width >= 20)
}
