//! What the line editor knows: how to colour a line, and what can come next.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anstyle::{AnsiColor, Style};
use regex::{Captures, Regex};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::validate::Validator;

use super::commands::COMMANDS;
use super::is_command;
use crate::api::{Relation, Session, Store};
use crate::render::DIM;

const KEYWORDS: &str = "ALL AND AS ASC BETWEEN BY CASE CAST CREATE CROSS DESC DESCRIBE DISTINCT ELSE END EXCEPT EXCLUDE EXISTS EXPLAIN FALSE FILTER FROM \
                        FULL GROUP HAVING ILIKE IN INNER INTERSECT IS JOIN LEFT LIKE LIMIT NOT NULL NULLS OFFSET ON OR ORDER OVER PARTITION QUALIFY RIGHT \
                        SELECT SET SHOW TABLE TABLES THEN TRUE UNION USING VALUES VIEW WHEN WHERE WITH";
/// A comment, a string, a number or a word.
const TOKEN: &str = r"(--[^\n]*)|('[^']*'?)|\b([0-9][0-9.]*)\b|(\w+)";

pub(super) struct Helper {
    store: Store,
    relations: Vec<Relation>,
    reports: Vec<&'static str>,
    functions: Vec<String>,
    /// `None` where colour is not wanted.
    token: Option<Regex>,
}

impl Helper {
    pub(super) fn new(session: &Session) -> Self {
        let engine = &session.engine;
        let is_coloured = anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
        Self {
            store: session.store(),
            relations: engine.library().relations(),
            reports: engine.library().reports.iter().map(|report| report.name).collect(),
            functions: engine.function_names(),
            token: Regex::new(TOKEN).ok().filter(|_| is_coloured),
        }
    }

    /// Listed each time, so that a run from another terminal is there at once.
    fn runs(&self) -> Vec<String> {
        let names = self.store.run_ids().unwrap_or_default();
        names.iter().map(ToString::to_string).chain(["latest", "previous"].map(str::to_owned)).collect()
    }

    fn relation_names(&self) -> Vec<String> {
        self.relations.iter().map(|relation| relation.name.to_owned()).collect()
    }

    fn after_command(&self, before: &[&str]) -> Vec<String> {
        let owned = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>();
        match before {
            [] => owned(&COMMANDS.map(|command| command[0])),
            [".report"] => owned(&self.reports),
            [".report" | ".compare" | ".use", ..] => self.runs(),
            [".describe" | "\\d"] => self.relation_names(),
            [".sql"] => [self.relation_names(), owned(&self.reports)].concat(),
            [".mode"] => owned(&["table", "csv", "json", "ndjson", "markdown", "line"]),
            [".timer"] => owned(&["on", "off"]),
            _ => Vec::new(),
        }
    }

    /// Columns come from the tables that the statement names, or from all if it names none yet.
    fn in_sql(&self, line: &str, before: &str, typed: &str) -> Vec<String> {
        let previous = before.split_whitespace().next_back().unwrap_or_default();
        if ["from", "join", "describe"].iter().any(|word| previous.eq_ignore_ascii_case(word)) {
            return self.relation_names();
        }
        let is_named =
            |relation: &&Relation| line.split(|c| !is_word(c)).any(|word| word.eq_ignore_ascii_case(relation.name));
        let named: Vec<&Relation> = self.relations.iter().filter(is_named).collect();
        let sources = if named.is_empty() { self.relations.iter().collect() } else { named };
        let columns = sources.into_iter().flat_map(|relation| &relation.columns).map(|(name, _)| (*name).to_owned());
        let in_case = |keyword: &str| {
            if typed.starts_with(char::is_lowercase) { keyword.to_lowercase() } else { keyword.to_owned() }
        };
        let others = KEYWORDS
            .split_whitespace()
            .map(in_case)
            .chain(self.relation_names())
            .chain(self.functions.iter().map(|name| format!("{name}(")));
        columns.chain(others.filter(|_| !before.ends_with('.'))).collect()
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        position: usize,
        context: &rustyline::Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let typed = &line[..position];
        let (start, candidates) = if is_command(line) {
            let start = typed.trim_end_matches(|c: char| !c.is_whitespace()).len();
            let before: Vec<&str> = typed[..start].split_whitespace().collect();
            if matches!(before.first(), Some(&(".ingest" | ".read" | ".output"))) {
                return FilenameCompleter::new().complete(line, position, context);
            }
            (start, self.after_command(&before))
        } else if let Some(quote) = typed.rfind('\'').filter(|_| typed.matches('\'').count() % 2 == 1) {
            (quote + 1, self.runs())
        } else {
            let start = typed.trim_end_matches(is_word).len();
            (start, self.in_sql(line, &typed[..start], &typed[start..]))
        };
        let prefix = typed[start..].to_lowercase();
        let matching: BTreeSet<String> =
            candidates.into_iter().filter(|candidate| candidate.to_lowercase().starts_with(&prefix)).collect();
        Ok((start, matching.into_iter().map(|text| Pair { display: text.clone(), replacement: text }).collect()))
    }
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let Some(token) = self.token.as_ref().filter(|_| !is_command(line)) else { return line.into() };
        token.replace_all(line, |found: &Captures| {
            let style = match (1..=3).find(|&group| found.get(group).is_some()) {
                Some(1) => DIM,
                Some(2) => AnsiColor::Green.on_default(),
                Some(_) => AnsiColor::Yellow.on_default(),
                None if KEYWORDS.split_whitespace().any(|keyword| keyword.eq_ignore_ascii_case(&found[0])) => {
                    AnsiColor::Cyan.on_default().bold()
                }
                None => Style::new(),
            };
            format!("{style}{}{style:#}", &found[0])
        })
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.token.is_some() && kind != CmdKind::MoveCursor
    }
}

impl Validator for Helper {}

impl Hinter for Helper {
    type Hint = String;
}

impl rustyline::Helper for Helper {}
