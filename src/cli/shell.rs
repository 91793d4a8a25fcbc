//! `vaisql shell`: SQL and dot commands, typed at a prompt or piped in as a script.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;

use clap::ValueEnum;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::console::{self, Console};
use super::{Context, Status, query, report};
use crate::engine::{self, Engine};
use crate::error::{Error, Result};
use crate::render::Format;
use crate::wording::nearest;

const COMMANDS: [[&str; 2]; 7] = [
    [".tables", "List the tables and views."],
    [".describe NAME", "Explain each column of a table or view."],
    [".runs", "List the runs."],
    [".report [NAME [RUN]]", "Show a report, or list them."],
    [".mode FORMAT", "Print as table, csv, json, ndjson or markdown."],
    [".help", "Show this list. SQL runs when a line ends with a semicolon."],
    [".quit", "Leave. Ctrl-D does too."],
];

struct Shell {
    engine: Engine,
    console: Console,
    /// The lines of a statement that has not ended yet.
    pending: String,
}

pub(super) fn run(context: &Context) -> Result<Status> {
    let mut shell = Shell { engine: context.engine()?, console: context.console, pending: String::new() };
    if io::stdin().is_terminal() { shell.converse() } else { shell.run_script(&query::standard_input()?) }
        .map(|()| Status::Done)
}

impl Shell {
    /// The first error ends a script, so that its exit status can be trusted.
    fn run_script(&mut self, script: &str) -> Result<()> {
        for line in script.lines() {
            if let Some(entry) = self.feed(line)
                && self.execute(&entry)?.is_break()
            {
                return Ok(());
            }
        }
        query::execute(self.console, &self.engine, &self.pending)
    }

    fn converse(&mut self) -> Result<()> {
        let no_terminal = |cause: ReadlineError| {
            Error::new("cannot read from the terminal").found(cause.to_string()).help("use `vaisql query`")
        };
        let mut editor = DefaultEditor::new().map_err(no_terminal)?;
        self.engine.catch_interrupt();
        console::tell(&format!(
            "vaisql {}. End SQL with a semicolon; .help lists the other commands.\n",
            env!("CARGO_PKG_VERSION")
        ));
        loop {
            let line = match editor.readline(if self.pending.is_empty() { "vaisql> " } else { "   ...> " }) {
                Ok(line) => line,
                Err(ReadlineError::Interrupted) => {
                    self.pending.clear();
                    continue;
                }
                Err(ReadlineError::Eof) => return Ok(()),
                Err(cause) => return Err(no_terminal(cause)),
            };
            let Some(entry) = self.feed(&line) else { continue };
            editor.add_history_entry(entry.trim_end()).map_err(no_terminal)?;
            match self.execute(&entry) {
                Ok(ControlFlow::Break(())) => return Ok(()),
                Ok(ControlFlow::Continue(())) => {}
                Err(error) => console::show_error(&error),
            }
        }
    }

    /// Returns a command or a statement, once one is whole.
    fn feed(&mut self, line: &str) -> Option<String> {
        if self.pending.is_empty() && is_command(line) {
            return Some(line.trim().to_owned());
        }
        self.pending.extend([line, "\n"]);
        if engine::is_blank(&self.pending) {
            self.pending.clear();
        }
        engine::is_complete(&self.pending).then(|| std::mem::take(&mut self.pending))
    }

    fn execute(&mut self, entry: &str) -> Result<ControlFlow<()>> {
        if !is_command(entry) {
            return query::execute(self.console, &self.engine, entry).map(ControlFlow::Continue);
        }
        let (console, engine) = (self.console, &self.engine);
        let show_report = |name: Option<&&str>, run: &[&str]| {
            let (name, run) = (name.map(|name| (*name).to_owned()), (!run.is_empty()).then(|| run.join(" ")));
            report::show(console, engine, &report::Arguments { name, run, ..report::Arguments::default() })
        };
        match entry.trim_end_matches(';').split_whitespace().collect::<Vec<_>>().as_slice() {
            [".quit" | ".exit" | "\\q"] => return Ok(ControlFlow::Break(())),
            [".help" | "\\?"] => report::list(
                console,
                engine,
                ["command", "purpose"],
                COMMANDS.iter().map(|row| row.map(str::to_owned)),
            )?,
            [".tables" | "\\d"] => {
                let rows =
                    engine::relations().into_iter().map(|it| [it.name.to_owned(), it.kind.to_owned(), it.description]);
                report::list(console, engine, ["name", "kind", "holds"], rows)?;
            }
            [".describe" | "\\d", name] => describe(console, engine, name)?,
            [".runs"] => show_report(Some(&"runs"), &[])?,
            [".report" | ".reports", rest @ ..] => show_report(rest.first(), rest.get(1..).unwrap_or_default())?,
            [".mode", name] => {
                let unknown = |_| {
                    Error::new(format!("there is no format named {name}"))
                        .help("choose table, csv, json, ndjson or markdown")
                };
                self.console.format = Format::from_str(name, true).map_err(unknown)?;
            }
            _ => {
                return Err(
                    Error::new(format!("`{entry}` is no command")).help(".help lists the commands and what they take")
                );
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

fn is_command(line: &str) -> bool {
    line.trim_start().starts_with(['.', '\\'])
}

fn describe(console: Console, engine: &Engine, name: &str) -> Result<()> {
    let relations = engine::relations();
    let relation = relations.iter().find(|relation| relation.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let near = nearest(name, relations.iter().map(|relation| relation.name));
        Error::new(format!("there is no table or view named {name}"))
            .help(near.map_or(".tables lists them".to_owned(), |near| format!("did you mean {near}?")))
    })?;
    let rows = relation.columns.iter().map(|(column, meaning)| [(*column).to_owned(), meaning.clone()]);
    report::list(console, engine, ["column", "meaning"], rows)
}
