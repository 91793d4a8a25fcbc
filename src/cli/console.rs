//! Standard output and standard error.

use std::io::{self, IsTerminal, Seek, Write};

use crate::engine::Rows;
use crate::error::{Error, Result};
use crate::render::{self, BOLD, Format, Look, Target, printable};
use crate::store::RunId;

/// A result larger than this waits on disk until it is complete.
const SPOOL_BYTES: usize = 32 << 20;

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
        let size = terminal_size::terminal_size_of(io::stdout());
        Target { format: self.format, width: width(size), is_terminal: io::stdout().is_terminal() }
    }

    /// The query ends before anything is printed. So a failed one leaves no half result, and a
    /// slow reader of the output does not keep the store locked.
    pub(super) fn print_rows(self, rows: Rows, look: &Look) -> Result<()> {
        let mut spool = tempfile::spooled_tempfile(SPOOL_BYTES);
        render::write(rows, look, self.target(), &mut spool)?;
        let mut out: Box<dyn Write> = if self.format == Format::Table {
            Box::new(anstream::stdout().lock())
        } else {
            Box::new(io::stdout().lock())
        };
        spool.rewind().and_then(|()| io::copy(&mut spool, &mut out)).and_then(|_| out.flush()).map_err(Error::output)
    }

    /// Prints text that may hold styles. Anything from a capture must be `printable` already.
    pub(super) fn print(self, text: &str) -> Result<()> {
        let mut out = anstream::stdout().lock();
        out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(Error::output)
    }

    pub(super) fn print_title(self, title: &str) -> Result<()> {
        let title = printable(title);
        self.print(&if self.format == Format::Markdown {
            format!("### {title}\n\n")
        } else {
            format!("{BOLD}{title}{BOLD:#}\n")
        })
    }
}

pub(super) fn error_target() -> Target {
    Target { format: Format::Table, width: width(terminal_size::terminal_size_of(io::stderr())), is_terminal: true }
}

/// Writes to standard error, where a failure has nowhere to be reported.
pub(super) fn tell(text: &str) {
    drop(anstream::stderr().write_all(text.as_bytes()));
}

pub(super) fn show_error(error: &Error) {
    let (style, width) = (render::severity_style("error"), error_target().width);
    let mut text = format!("{style}error{style:#}: {}\n", printable(&error.summary));
    let found =
        error.found.iter().enumerate().map(|(at, line)| (if at == 0 { "  found: " } else { "         " }, line));
    for (lead, line) in found.chain(error.help.iter().map(|help| ("  help:  ", help))) {
        text += &(render::wrap(lead, &printable(line), width) + "\n");
    }
    tell(&text);
}

/// A run's name as it is typed in a command.
pub(super) fn as_argument(run: &RunId) -> String {
    if run.as_str().contains([' ', '@']) { format!("\"{run}\"") } else { run.to_string() }
}

fn width(size: Option<(terminal_size::Width, terminal_size::Height)>) -> Option<usize> {
    let stated = || std::env::var("COLUMNS").ok()?.parse().ok();
    size.map(|(width, _)| usize::from(width.0)).or_else(stated).filter(|width| *width >= 20)
}
