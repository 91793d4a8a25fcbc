//! `vaisql shell`: SQL and dot commands, typed at a prompt or piped in as a script.

mod commands;
mod editor;

use std::io::{self, BufRead, BufReader, IsTerminal};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use encoding_rs_io::DecodeReaderBytesBuilder;
use rustyline::error::ReadlineError;
use rustyline::{CompletionType, Config, Editor};

use super::{Context, Status, console, progress};
use crate::api::{self, RunId, Session};
use crate::error::{Error, FileContext, Result};
use crate::render::Look;
use crate::wording::duration;

/// At a prompt, a longer table would only scroll away.
const PROMPT_ROWS: usize = 100;

struct Shell {
    context: Context,
    session: Session,
    /// At a prompt, Ctrl-C ends what is running and not the shell.
    catches_interrupt: bool,
    /// The most rows of a query to show as a table.
    max_rows: Option<usize>,
    is_timing: bool,
    /// The format lasts only while the output goes to that file.
    is_format_implied: bool,
    /// How many `.read` commands are under way.
    depth: usize,
    /// The run that queries and reports are confined to.
    run: Option<RunId>,
    /// The last SQL that ran without an error.
    last_sql: Option<String>,
    /// The user's views, as they were when the session started.
    own_views: Vec<(PathBuf, u64, Option<SystemTime>)>,
}

pub(super) fn run(context: &Context) -> Result<Status> {
    let (context, is_prompt) = (context.clone(), io::stdin().is_terminal());

    let mut shell = Shell {
        session: context.store.session()?,
        own_views: context.store.own_views(),
        run: None,
        last_sql: None,
        catches_interrupt: is_prompt,
        context,
        max_rows: is_prompt.then_some(PROMPT_ROWS),
        is_timing: false,
        is_format_implied: false,
        depth: 0,
    };
    let ending = if is_prompt { shell.converse()? } else { shell.run_lines(piped_lines())? };
    Ok(ending.break_value().unwrap_or(Status::Done))
}

impl Shell {
    fn run_script(&mut self, script: &str) -> Result<ControlFlow<Status>> {
        self.run_lines(script.lines().map(|line| Ok(line.to_owned())))
    }

    /// The first error or failed gate ends a script, so that its exit status can be trusted.
    fn run_lines(&mut self, lines: impl Iterator<Item = io::Result<String>>) -> Result<ControlFlow<Status>> {
        let mut pending = String::new();
        for line in lines {
            pending.extend([&line.or_cannot("read", Path::new("standard input"))?, "\n"]);
            if is_whole(&pending)
                && let ControlFlow::Break(status) = self.execute(&std::mem::take(&mut pending))?
            {
                return Ok(ControlFlow::Break(status));
            }
        }
        self.execute(&pending)
    }

    fn converse(&mut self) -> Result<ControlFlow<Status>> {
        let no_terminal = |cause: ReadlineError| {
            Error::new("cannot read from the terminal").found(cause.to_string()).help("use `vaisql query`")
        };
        let config =
            Config::builder().completion_type(CompletionType::List).max_history_size(2000).map_err(no_terminal)?;
        let mut editor = Editor::with_config(config.build()).map_err(no_terminal)?;
        editor.set_helper(Some(editor::Helper::new(&self.session)));
        // History is a comfort, so a file that is missing or cannot be written stops nothing.
        let history = std::env::var_os("VAISQL_HISTORY")
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".vaisql_history")));
        history.iter().for_each(|path| drop(editor.load_history(path)));
        console::tell(&format!(
            "vaisql {}. End SQL with a semicolon. Tab completes, and .help lists the commands.\n",
            env!("CARGO_PKG_VERSION")
        ));
        let mut pending = String::new();
        loop {
            let name = self.run.as_ref().map_or("vaisql".to_owned(), |run| format!("vaisql {run}"));
            let prompt =
                if pending.is_empty() { format!("{name}> ") } else { format!("{:>1$}> ", "...", name.chars().count()) };
            match editor.readline(&prompt) {
                Ok(line) => pending.extend([&line, "\n"]),
                Err(ReadlineError::Interrupted) => pending.clear(),
                Err(ReadlineError::Eof) => return Ok(ControlFlow::Continue(())),
                Err(cause) => return Err(no_terminal(cause)),
            }
            if pending.is_empty() || !is_whole(&pending) {
                continue;
            }
            let entry = std::mem::take(&mut pending);
            editor.add_history_entry(entry.trim_end()).map_err(no_terminal)?;
            history.iter().for_each(|path| drop(editor.append_history(path)));
            // Pasted text can hold several entries.
            match self.run_script(&entry) {
                Ok(ControlFlow::Break(Status::Done)) => return Ok(ControlFlow::Continue(())),
                Ok(_) => {}
                Err(error) => console::show_error(&error),
            }
        }
    }

    /// Breaks with `Done` to leave the shell, or with the status of a command that did not succeed.
    fn execute(&mut self, entry: &str) -> Result<ControlFlow<Status>> {
        let own_views = self.context.store.own_views();
        if std::mem::replace(&mut self.own_views, own_views) != self.own_views {
            self.session = self.session.watched_by(&Arc::default()).renewed()?;
        }
        self.context.progress = Arc::default();
        self.session = self.session.watched_by(&self.context.progress);
        let _listener = self.catches_interrupt.then(|| progress::cancel_at_interrupt(&self.context.progress));
        if is_command(entry) {
            return self.command(entry.trim());
        }
        let (started, console) = (Instant::now(), self.context.console);
        let look = Look {
            rows: self.max_rows.filter(|_| !console::is_redirected()),
            more: Some(".maxrows 0"),
            ..Look::default()
        };
        self.session.engine.run_script_on(self.run.as_ref(), entry, |rows, _| console.print_rows(rows, &look))?;
        self.last_sql = Some(entry.to_owned()).filter(|it| !api::is_blank(it)).or(self.last_sql.take());
        if self.is_timing && !api::is_blank(entry) {
            console::tell(&format!("Time: {}\n", duration(started.elapsed().as_secs_f64() * 1e6)));
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// As they arrive, so that a program can hold a conversation. PowerShell may send UTF-16.
fn piped_lines() -> impl Iterator<Item = io::Result<String>> {
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .build(io::stdin());
    BufReader::new(decoded).lines()
}

fn is_command(entry: &str) -> bool {
    entry.trim_start().starts_with(['.', '\\'])
        || ["help", "exit", "quit"].contains(&entry.trim().trim_end_matches(';'))
}

/// Whether there is nothing more to wait for.
fn is_whole(entry: &str) -> bool {
    is_command(entry) || api::is_blank(entry) || api::is_complete(entry)
}
