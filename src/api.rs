//! The library's public face. Everything behind it is private, and free to change.

use std::fmt;
use std::path::{Path, PathBuf};

use arrow::array::RecordBatch;
use arrow::datatypes::Schema;

use crate::engine::{self, Engine};
use crate::ingest::{self, Change, Outcome};
use crate::store::{self, RunId};
use crate::{error, parallel};

/// A folder of Parquet tables.
///
/// Any number of threads and processes may use one store at once. Every method blocks.
#[derive(Debug, Clone)]
pub struct Store(store::Store);

/// How to read a capture. The default is that of `vaisql ingest`.
#[derive(Debug, Default, Clone)]
#[must_use]
pub struct IngestOptions {
    run: Option<String>,
    options: ingest::Options,
}

/// What an ingest did with one capture.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ingested {
    /// The run's name, which is its `run_id` in every table.
    pub run_id: String,
    /// False if the store had this capture with these options and labels already, and nothing changed.
    pub was_written: bool,
}

/// What went wrong. It displays as one line that names the file or the SQL, and the cause.
#[derive(Debug)]
pub struct Error(error::Error);

impl Store {
    /// Opens a store. A folder that does not exist is an empty one, and the first ingest makes it.
    ///
    /// # Errors
    /// If the folder holds other files, or a store of a newer format.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        store::Store::open(folder.as_ref()).map(Self).map_err(Error)
    }

    /// Turns a zip, a folder or a file into a run. A folder of zips, or of captures, gives a run for each.
    ///
    /// Each repair, guess and loss is a row of the table `ingest_notes`.
    ///
    /// # Errors
    /// If the path holds nothing usable, or the store cannot be written. A run is stored whole or not
    /// at all. Of several, some may be stored by then, and a second try passes over those.
    pub fn ingest(&self, path: impl AsRef<Path>, options: &IngestOptions) -> Result<Vec<Ingested>, Error> {
        let paths = [path.as_ref().to_owned()];
        on_own_thread(|| {
            if let Some((key, _)) = options.options.tags.iter().find(|(key, _)| !store::is_tag_key(key)) {
                return Err(error::Error::new(format!("`{key}` cannot be the key of a tag"))
                    .help("give a key with no comma or equals sign, and no space at its ends"));
            }
            let run = options.run.as_deref().map(RunId::new).transpose()?;
            let options = ingest::Options { run, ..options.options.clone() };
            let jobs = ingest::plan(&paths, &options, &Default::default())?;
            let tell = |Outcome { run, change }| Ingested {
                run_id: run.to_string(),
                was_written: change != Change::Unchanged,
            };
            ingest::ingest(&self.0, &jobs, &options).into_iter().map(|outcome| outcome.map(tell)).collect()
        })
    }

    /// Runs SQL over the tables and views, and returns all rows of the last statement that gives any.
    ///
    /// The SQL is trusted, as in `vaisql query`: it can read and write other files too.
    ///
    /// # Errors
    /// If the SQL is wrong, a file is damaged, or a join needs more than 2 GiB.
    pub fn query(&self, sql: &str) -> Result<RecordBatch, Error> {
        on_own_thread(|| {
            let mut result = RecordBatch::new_empty(Schema::empty().into());
            Engine::new(&self.0, &engine::Options::default())?.run_script(sql, |rows| {
                result = rows.into_batch()?;
                Ok(())
            })?;
            Ok(result)
        })
    }
}

/// Planning needs a deep stack, and the caller's thread may belong to another async runtime.
fn on_own_thread<T: Send>(work: impl FnOnce() -> error::Result<T> + Send) -> Result<T, Error> {
    parallel::with_deep_stack(work).map_err(Error)
}

impl IngestOptions {
    /// Names the run, and makes one run of a folder of zips. Otherwise it is named after its path.
    pub fn run_name(self, name: impl Into<String>) -> Self {
        Self { run: Some(name.into()), ..self }
    }

    /// Names the model, which ties its runs together over time.
    pub fn model(self, name: impl Into<String>) -> Self {
        self.tag("model", name)
    }

    /// Adds a label, for selectors such as `baseline=yes`.
    pub fn tag(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.options.tags.push((key.into(), value.into()));
        self
    }

    /// Gives the compiler's output folder, for layer names, the graph and the build's settings.
    pub fn design(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.design = Some(folder.into());
        self
    }

    /// Overwrites a run of the same name, which keeps its model and tags.
    pub fn replace(mut self, replace: bool) -> Self {
        self.options.replace = replace;
        self
    }

    /// Refuses a capture that has a damaged file.
    pub fn strict(mut self, strict: bool) -> Self {
        self.options.strict = strict;
        self
    }
}

impl Error {
    /// What to do about it, in the words of the command line.
    pub fn remedy(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}
