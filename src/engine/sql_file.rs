//! One view, report or table function. Its file opens with a comment that is also its documentation:
//!
//! ```sql
//! -- The purpose, in the first paragraph.
//! --
//! -- column   Its meaning, after two spaces or more,
//! --          continued on an indented line.
//! --
//! -- @directive value
//! ```

use std::path::PathBuf;

use include_dir::{Dir, include_dir};

static SQL: Dir = include_dir!("$CARGO_MANIFEST_DIR/sql");

#[derive(Debug, Clone)]
pub(crate) struct SqlFile {
    pub(crate) name: &'static str,
    pub(crate) text: &'static str,
    /// Where it lies, if it is the user's own.
    pub(super) path: Option<PathBuf>,
}

/// A table, view or table function, as help describes it.
pub(crate) struct Relation {
    /// The columns that tell its rows apart, with commas between them, where that is known.
    pub(crate) key: Option<&'static str>,
    pub(crate) name: &'static str,
    pub(crate) kind: &'static str,
    pub(crate) description: String,
    /// Names and meanings.
    pub(crate) columns: Vec<(&'static str, String)>,
}

/// A SQL string literal.
pub(crate) fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

pub(super) fn load(folder: &str) -> Vec<SqlFile> {
    let files = SQL.get_dir(folder).into_iter().flat_map(Dir::files);
    let named = files
        .filter_map(|file| Some((file.path().file_name()?.to_str()?.strip_suffix(".sql")?, file.contents_utf8()?)));
    let mut files: Vec<SqlFile> = named.map(|(name, text)| SqlFile { name, text, path: None }).collect();
    files.sort_by_key(|file| file.name);
    files
}

/// The file at a path in `sql/`, without its extension. That is its name too.
pub(super) fn at(path: &str) -> Option<SqlFile> {
    let file = SQL.get_file(format!("{path}.sql"))?;
    Some(SqlFile { name: file.path().to_str()?.strip_suffix(".sql")?, text: file.contents_utf8()?, path: None })
}

/// Blanks the comment lines. `-- @include parts/name` stands for that file, and `-- @union folder`
/// for the rows of every file in the folder, each of which is planned by itself and on any core. Planning takes most
/// of a report's time, so a file that says `-- @needs a or b` is left out when both tables are empty.
fn expand(text: &str, empty_tables: &[&str]) -> String {
    let is_needed = |file: &SqlFile| file.may_have_rows(empty_tables);
    let line = |line: &str| match line.trim_start().strip_prefix("--").map(|comment| comment.trim().split_once(' ')) {
        None => format!("{line}\n"),
        Some(Some(("@include", path))) => {
            at(path).filter(is_needed).map(|file| expand(file.text, empty_tables)).unwrap_or_default()
        }
        Some(Some(("@union", folder))) => {
            let rows = load(folder)
                .into_iter()
                .filter(is_needed)
                .map(|it| format!("SELECT * FROM \"{folder}/{}\"\n", it.name));
            Vec::from_iter(rows).join("UNION ALL\n")
        }
        // An empty line keeps the numbers of those below it, for error messages.
        Some(_) => "\n".to_owned(),
    };
    text.lines().map(line).collect()
}

fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

impl SqlFile {
    pub(super) fn may_have_rows(&self, empty_tables: &[&str]) -> bool {
        self.directive("needs").is_none_or(|any| any.split(" or ").any(|table| !empty_tables.contains(&table)))
    }

    pub(crate) fn purpose(&self) -> String {
        self.header().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn describe(&self, kind: &'static str) -> Relation {
        let mut columns: Vec<(&str, String)> = Vec::new();
        for line in self.header().skip_while(|line| !line.is_empty()).skip(1).take_while(|line| !line.is_empty()) {
            match (line.split_once("  "), columns.last_mut()) {
                (Some(("", more)), Some((_, meaning))) => meaning.extend([" ", more.trim()]),
                (Some((name, meaning)), _) => columns.push((name, meaning.trim().to_owned())),
                (None, _) => {}
            }
        }
        Relation { name: self.name, kind, description: self.purpose(), columns, key: self.directive("key") }
    }

    /// The text after `@name`.
    pub(crate) fn directive(&self, name: &str) -> Option<&'static str> {
        self.header().find_map(|line| line.strip_prefix('@')?.strip_prefix(name)?.strip_prefix(' '))
    }

    pub(crate) fn is_the_users(&self) -> bool {
        self.path.is_some()
    }

    pub(crate) fn is_about_a_run(&self) -> bool {
        self.takes("run")
    }

    /// Whether it has a `$name`.
    pub(crate) fn takes(&self, name: &str) -> bool {
        expand(self.text, &[]).split('$').skip(1).any(|piece| first_word(piece) == name)
    }

    /// The query, with a string literal in place of each `$name`. A report's filters are empty unless they are given.
    pub(crate) fn with(&self, arguments: &[(&str, &str)]) -> String {
        let body = expand(self.text, &[]);
        let mut pieces = body.split('$');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |sql, piece| {
            match arguments
                .iter()
                .chain(&[("layer", ""), ("op", ""), ("match", "")])
                .find(|(name, _)| first_word(piece) == *name)
            {
                Some((name, value)) => sql + &quote(value) + &piece[name.len()..],
                None => sql + "$" + piece,
            }
        })
    }

    /// The query of a view, for runs that have no rows in these tables.
    pub(super) fn without(&self, empty_tables: &[&str]) -> String {
        expand(self.text, empty_tables)
    }

    fn header(&self) -> impl Iterator<Item = &'static str> {
        self.text
            .lines()
            .map_while(|line| line.strip_prefix("--"))
            .map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end())
    }
}
