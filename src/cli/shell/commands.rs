//! The dot commands. Those named after a subcommand take its arguments.

use std::fs::{self, File};
use std::ops::ControlFlow;
use std::path::Path;

use arrow::datatypes::SchemaRef;
use clap::{Parser, ValueEnum};

use super::Shell;
use crate::api::quote;
use crate::cli::{Command, Status, console, query, report};
use crate::error::{Error, FileContext, Result};
use crate::render::{Format, printable};
use crate::wording::nearest;

/// Scripts that read each other would never end.
const READ_DEPTH_LIMIT: usize = 16;

/// Each command, what it takes, and what it does.
pub(super) const COMMANDS: [[&str; 3]; 17] = [
    [".tables", "[TEXT]", "List the tables, views and table functions, or those with TEXT in their name. Also \\d."],
    [".describe", "NAME", "Explain each column of one. Also \\d NAME."],
    [".sql", "NAME", "Show the SQL of a view, a table function or a report."],
    [".runs", "", "List the runs."],
    [".use", "[RUN]", "Confine queries and reports to one run; with no RUN, see them all again."],
    [".save", "VIEW", "Keep the last query in the store, as a view of this name."],
    [".reports", "", "List the reports."],
    [".report", "NAME [RUN] ...", "Show a report, with the options of `vaisql report`."],
    [".compare", "BASE CANDIDATE ...", "Compare runs, as `vaisql compare` does."],
    [".ingest", "PATH ...", "Ingest captures, as `vaisql ingest` does."],
    [".mode", "FORMAT", "Print as table, csv, json, ndjson or markdown; or as line, with a line for each value."],
    [
        ".output",
        "[FILE]",
        "Replace a file with the results, in the format of its extension; with no FILE, back to the terminal.",
    ],
    [".maxrows", "N", "Show at most N rows of a table; 0 shows all."],
    [".timer", "on|off", "Say how long each query takes."],
    [".read", "FILE", "Run a script."],
    [".help", "", "Show this list. Also \\?. SQL runs when it ends with a semicolon."],
    [".quit", "", "Leave. Also \\q or Ctrl-D."],
];

#[derive(Parser)]
#[command(name = "", no_binary_name = true)]
struct Typed {
    #[command(subcommand)]
    command: Command,
}

impl Shell {
    pub(super) fn command(&mut self, line: &str) -> Result<ControlFlow<Status>> {
        let words = split(line.trim_end_matches(';'));
        let (console, engine) = (self.context.console, &self.session.engine);
        match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
            [".quit" | ".exit" | "\\q" | "quit" | "exit"] => return Ok(ControlFlow::Break(Status::Done)),
            [".help" | "\\?" | "help"] => {
                let rows = COMMANDS.iter().map(|[name, takes, does]| [format!("{name} {takes}"), (*does).to_owned()]);
                report::list(console, ["command", "purpose"], rows)?;
            }
            [".use"] => self.run = None,
            [".use", run] => self.run = Some(self.context.store.run_named(run)?),
            [".save", name] => {
                let none = || Error::new("there is no query to save").help("run it first");
                let path = self.session.save_view(name, self.last_sql.as_deref().ok_or_else(none)?)?;
                console::tell(&format!("Saved {}\n", printable(&path.display().to_string())));
            }
            words @ ([".tables"] | [".tables", _] | ["\\d"]) => {
                let text = words.get(1).unwrap_or(&"").to_lowercase();
                let rows = engine
                    .library()
                    .relations()
                    .into_iter()
                    .filter(|it| it.name.contains(&text))
                    .map(|it| [it.name.to_owned(), it.kind.to_owned(), it.description]);
                report::list(console, ["name", "kind", "holds"], rows)?;
            }
            [".describe" | "\\d", name] => self.describe(&name.to_lowercase())?,
            // A view of this session's has no file.
            [".sql", name]
                if engine.library().source_of(name).is_none()
                    && self.columns_of(name).is_ok()
                    && !engine.library().has(name) =>
            {
                let sql = format!("SELECT definition FROM information_schema.views WHERE table_name = {}", quote(name));
                query::execute(console, &self.session, &sql)?;
            }
            [".sql", name] => {
                let unknown = || {
                    Error::new(format!("there is no view, table function or report named {name}"))
                        .help(".tables and .reports list them")
                };
                console.print(
                    &engine
                        .library()
                        .source_of(name)
                        .ok_or_else(unknown)?
                        .lines()
                        .map(|line| format!("{}\n", printable(line)))
                        .collect::<String>(),
                )?;
            }
            [".reports"] => return self.subcommand(&["report"]),
            [".report", name, run, rest @ ..] if !run.starts_with('-') && *name != "layer" => {
                return self.subcommand(&[&["report", name, "--run", run], rest].concat());
            }
            [name @ (".runs" | ".report" | ".compare" | ".ingest"), rest @ ..] => {
                return self.subcommand(&[&[&name[1..]], rest].concat());
            }
            [".mode", name] => {
                let unknown = |_| {
                    Error::new(format!("there is no format named {name}"))
                        .help("choose table, csv, json, ndjson, markdown or line")
                };
                self.context.console.format = Format::from_str(name, true).map_err(unknown)?;
                self.is_format_implied = false;
            }
            [".output"] => self.send_output(None)?,
            [".output", path] => self.send_output(Some(Path::new(path)))?,
            [".maxrows", rows] if rows.parse::<usize>().is_ok() => {
                self.max_rows = rows.parse().ok().filter(|rows| *rows > 0)
            }
            [".timer", state @ ("on" | "off")] => self.is_timing = *state == "on",
            [".read", path] => return self.read(Path::new(path)),
            other => return Err(misused(other.first().unwrap_or(&""))),
        }
        Ok(ControlFlow::Continue(()))
    }

    /// A drawn table is for the terminal, so a file's extension chooses its format, unless `.mode` has.
    fn send_output(&mut self, path: Option<&Path>) -> Result<()> {
        console::redirect(path.map(|path| File::create(path).or_cannot("write", path)).transpose()?);
        let format = &mut self.context.console.format;
        if std::mem::take(&mut self.is_format_implied) {
            *format = Format::Table;
        }
        let implied = path.and_then(|path| match path.extension()?.to_str()?.to_lowercase().as_str() {
            "md" => Some(Format::Markdown),
            "jsonl" => Some(Format::Ndjson),
            other => Format::from_str(other, true).ok(),
        });
        if let Some(implied) = implied.filter(|_| *format == Format::Table) {
            (*format, self.is_format_implied) = (implied, true);
        }
        Ok(())
    }

    fn subcommand(&mut self, words: &[&str]) -> Result<ControlFlow<Status>> {
        let mut command = match Typed::try_parse_from(words) {
            Ok(typed) => typed.command,
            Err(usage) => {
                console::tell(
                    &usage
                        .render()
                        .to_string()
                        .lines()
                        .map(|line| format!("{}\n", printable(line)))
                        .collect::<String>(),
                );
                return Ok(if usage.use_stderr() {
                    ControlFlow::Break(Status::Failed)
                } else {
                    ControlFlow::Continue(())
                });
            }
        };
        if let Command::Report(report) = &mut command
            && report.rows.model.is_none()
            && report.rows.tags.is_empty()
        {
            report.run = report.run.take().or(self.run.as_ref().map(ToString::to_string));
        }
        self.context.store = self.session.store();
        Ok(match command.run(&self.context)? {
            Status::Done => ControlFlow::Continue(()),
            status => ControlFlow::Break(status),
        })
    }

    fn describe(&self, name: &str) -> Result<()> {
        let (console, library) = (self.context.console, self.session.engine.library());
        match library
            .relations()
            .into_iter()
            .find(|relation| relation.name == name)
            .filter(|relation| !relation.columns.is_empty())
        {
            Some(relation) => {
                // A table function has types only once it is called.
                let schema = self.columns_of(name).ok();
                let kind = |column| Some(schema.as_ref()?.field_with_name(column).ok()?.data_type().to_string());
                let row = |(column, meaning): (&'static str, _)| {
                    [column.to_owned(), kind(column).unwrap_or_default(), meaning]
                };
                report::list(console, ["column", "type", "meaning"], relation.columns.into_iter().map(row))
            }
            // A view of the user's with no header still has columns.
            None => query::execute(console, &self.session, &format!("DESCRIBE \"{}\"", name.replace('"', "\"\""))),
        }
    }

    fn columns_of(&self, name: &str) -> Result<SchemaRef> {
        Ok(self
            .session
            .engine
            .query(&format!("SELECT * FROM \"{}\" LIMIT 0", name.replace('"', "\"\"")), &[])?
            .schema())
    }

    fn read(&mut self, path: &Path) -> Result<ControlFlow<Status>> {
        if self.depth == READ_DEPTH_LIMIT {
            return Err(Error::new(format!("{} is read from within {READ_DEPTH_LIMIT} other scripts", path.display()))
                .help("check whether it reads itself"));
        }
        let script = query::decode(&fs::read(path).or_cannot("read", path)?);
        self.depth += 1;
        let ending = self.run_script(&script);
        self.depth -= 1;
        ending
    }
}

fn misused(name: &str) -> Error {
    match (COMMANDS.iter().find(|command| command[0] == name), nearest(name, COMMANDS.iter().map(|command| command[0])))
    {
        (Some([_, takes, _]), _) => {
            Error::new(format!("{name} was given the wrong arguments")).help(format!("write {name} {takes}"))
        }
        (None, near) => Error::new(format!("there is no command {name}"))
            .help(near.map_or(".help lists them".to_owned(), |near| format!("did you mean {near}?"))),
    }
}

/// Quotes hold spaces together. A backslash is no escape, since Windows paths are full of them.
fn split(line: &str) -> Vec<String> {
    let (mut words, mut rest) = (Vec::new(), line.trim());
    while let Some(first) = rest.chars().next() {
        let (word, after) = if matches!(first, '"' | '\'') {
            rest[1..].split_once(first).unwrap_or((&rest[1..], ""))
        } else {
            rest.split_once(char::is_whitespace).unwrap_or((rest, ""))
        };
        words.push(word.to_owned());
        rest = after.trim_start();
    }
    words
}
