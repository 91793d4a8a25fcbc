//! The views, reports and table functions: those in `sql/`, and a user's own in the store.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::{ArrayRef, Int32Array, RecordBatch, StringArray};
use arrow::error::ArrowError;

use super::sql_file::{Relation, SqlFile, load};
use super::{own_devices, script};
use crate::error::{Error, FileContext, Result};
use crate::store::{Store, TABLES, table_named};
use crate::wording::nearest;

pub(super) const DESCRIPTIONS: &str = "descriptions";

#[derive(Debug, Clone)]
pub(crate) struct Library {
    pub(crate) views: Vec<SqlFile>,
    pub(crate) reports: Vec<SqlFile>,
    pub(super) functions: Vec<SqlFile>,
    /// The queries of the web pages, beside the reports.
    panels: Vec<SqlFile>,
    /// Why some of the user's files were left out.
    pub(crate) problems: Vec<Error>,
    /// A hash of the user's own devices, on which our views depend.
    pub(super) own_devices: u64,
}

impl Library {
    pub(super) fn of(store: &Store) -> Self {
        let mut library = Self {
            views: load("views"),
            reports: load("reports"),
            functions: load("functions"),
            panels: load("panels"),
            problems: Vec::new(),
            own_devices: 0,
        };
        for (folder, is_view) in [("views", true), ("reports", false)] {
            let entries = fs::read_dir(store.sql_folder().join(folder)).into_iter().flatten().flatten();
            let mut paths: Vec<_> = entries
                .map(|entry| entry.path())
                .filter(|path| path.extension().is_some_and(|it| it == "sql"))
                .collect();
            paths.sort();
            for path in paths {
                match library.read_own(&path, is_view) {
                    Ok(view) if is_view => library.views.push(view),
                    Ok(report) => library.reports.push(report),
                    Err(cause) => library.problems.push(left_out(&path, cause)),
                }
            }
        }
        let path = store.devices_file();
        if let Err(cause) = path.exists().then(|| library.add_devices(&path)).transpose() {
            library.problems.push(left_out(&path, cause));
        }
        library
    }

    fn add_devices(&mut self, path: &Path) -> Result<()> {
        let rows = own_devices::as_sql(&encoding_rs::UTF_8.decode(&fs::read(path).or_cannot("read", path)?).0)?;
        for view in self.views.iter_mut().filter(|view| view.name == "devices") {
            view.text = lasting(view.text.replace(own_devices::PLACE, &rows));
        }
        self.own_devices = xxhash_rust::xxh3::xxh3_64(rows.as_bytes());
        Ok(())
    }

    fn read_own(&self, path: &Path, is_view: bool) -> Result<SqlFile> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        if !is_sql_name(&name) {
            return Err(Error::new("its name is no SQL name").help("use letters, digits and underscores"));
        }
        let is_taken = if is_view { self.has(&name) } else { self.report(&name).is_ok() };
        if is_taken {
            return Err(Error::new(format!("the name {name} is taken")).help("rename the file"));
        }
        let text = encoding_rs::UTF_8.decode(&fs::read(path).or_cannot("read", path)?).0.into_owned();
        let file = SqlFile { name: lasting(name), text: lasting(text), path: Some(path.to_owned()) };
        script::check_is_one_query(&file.with(&[("run", "")])).map(|()| file)
    }

    pub(super) fn leave_out(&mut self, view: &SqlFile, cause: Error) {
        self.views.retain(|other| other.name != view.name);
        self.problems.extend(view.path.as_ref().map(|path| left_out(path, cause)));
    }

    /// Whether a table or a view has this name.
    pub(crate) fn has(&self, name: &str) -> bool {
        table_named(name).is_some() || self.view(name).is_some() || name == DESCRIPTIONS
    }

    pub(super) fn view(&self, name: &str) -> Option<&SqlFile> {
        self.views.iter().find(|view| view.name == name)
    }

    pub(crate) fn report(&self, name: &str) -> Result<&SqlFile> {
        let names = || self.reports.iter().map(|report| report.name);
        self.reports.iter().find(|report| report.name == name).ok_or_else(|| {
            Error::new(format!("there is no report named {name}")).help(match nearest(name, names()) {
                Some(near) => format!("did you mean {near}?"),
                None => format!("the reports are {}; give a run with --run", names().collect::<Vec<_>>().join(", ")),
            })
        })
    }

    /// A panel, or else a report.
    pub(crate) fn panel(&self, name: &str) -> Result<&SqlFile> {
        self.panels.iter().find(|panel| panel.name == name).map_or_else(|| self.report(name), Ok)
    }

    /// The SQL of a view, a table function or a report.
    pub(crate) fn source_of(&self, name: &str) -> Option<&'static str> {
        [&self.views, &self.functions, &self.reports]
            .into_iter()
            .flatten()
            .find(|file| file.name == name)
            .map(|file| file.text)
    }

    /// Such a query may read earlier runs than those that it is about.
    pub(super) fn may_compare(&self, sql: &str) -> bool {
        self.functions.iter().any(|function| sql.contains(&format!("{}(", function.name)))
    }

    pub(crate) fn unknown_relation(&self, name: &str) -> Error {
        let names = Vec::from_iter(self.relations().iter().map(|relation| relation.name));
        let ends_so =
            names.iter().copied().filter(|own| own.ends_with(&format!("_{name}"))).min_by_key(|own| own.len());
        let near = ends_so.or_else(|| nearest(name, names));
        let help = near.map_or("SHOW TABLES lists them all".to_owned(), |near| format!("did you mean {near}?"));
        Error::new(format!("there is no table or view named {name}")).help(help)
    }

    pub(crate) fn relations(&self) -> Vec<Relation> {
        let tables = TABLES.iter().map(|table| Relation {
            name: table.name,
            kind: "table",
            description: table.description.to_owned(),
            key: (table.name == "runs").then_some("run_id"),
            columns: table.columns().map(|column| (column.name, column.description.to_owned())).collect(),
        });
        let columns = [
            ("name", "The table, view or table function."),
            ("kind", "`table`, `view` or `function`."),
            ("column_name", "The column. NULL in the row that describes the whole."),
            ("ordinal", "The column's place, from 1; 0 for the whole."),
            ("description", "What it holds."),
        ];
        let own = Relation {
            name: DESCRIPTIONS,
            key: Some("name, ordinal"),
            kind: "view",
            description: "The description of every table, view, table function and column.".to_owned(),
            columns: columns.map(|(name, meaning)| (name, meaning.to_owned())).to_vec(),
        };
        let (views, functions) =
            (self.views.iter().map(|it| it.describe("view")), self.functions.iter().map(|it| it.describe("function")));
        tables.chain(views).chain([own]).chain(functions).collect()
    }

    /// The rows of `descriptions`.
    pub(super) fn descriptions(&self) -> Result<RecordBatch, ArrowError> {
        let relations = self.relations();
        let mut rows = Vec::new();
        for relation in &relations {
            rows.push((relation, None, 0, &relation.description));
            rows.extend(
                (1..)
                    .zip(&relation.columns)
                    .map(|(ordinal, (column, meaning))| (relation, Some(*column), ordinal, meaning)),
            );
        }
        let text = |cells: Vec<Option<&str>>| Arc::new(StringArray::from(cells)) as ArrayRef;
        RecordBatch::try_from_iter([
            ("name", text(rows.iter().map(|row| Some(row.0.name)).collect())),
            ("kind", text(rows.iter().map(|row| Some(row.0.kind)).collect())),
            ("column_name", text(rows.iter().map(|row| row.1).collect())),
            ("ordinal", Arc::new(Int32Array::from_iter_values(rows.iter().map(|row| row.2)))),
            ("description", text(rows.iter().map(|row| Some(row.3.as_str())).collect())),
        ])
    }
}

/// The text lives as long as the process, like that of the files compiled in. A program that makes
/// many engines keeps each text once.
fn lasting(text: String) -> &'static str {
    static KEPT: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let text = kept.get(text.as_str()).copied().unwrap_or_else(|| text.leak());
    kept.insert(text);
    text
}

/// Whether a view or a report of the user's can have this name.
pub(crate) fn is_sql_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn left_out(path: &Path, cause: Error) -> Error {
    Error { summary: format!("{} was left out: {}", path.display(), cause.summary), ..cause }
}
