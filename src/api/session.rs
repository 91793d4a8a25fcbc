//! Running a user's SQL.

use std::sync::{Arc, mpsc};

use arrow::array::RecordBatch;
use arrow::datatypes::{Schema, SchemaRef};

use super::parameter::{Parameter, bind};
use super::report::Report;
use super::{QueryOptions, Store};
use crate::engine::{Engine, Kept};
use crate::error::{Error, Result};
use crate::parallel;
use crate::progress::Progress;
use crate::render::{Block, Document, Look, Page};

/// A connection, in which `SET` and `CREATE VIEW` last. It sees each new run at once.
#[derive(Clone)]
pub struct Session {
    store: Store,
    pub(crate) engine: Engine,
}

/// The rows of a query, computed as they are asked for. Until the last has been read or this is dropped,
/// nothing can be ingested into the store.
pub struct Batches {
    schema: SchemaRef,
    batches: mpsc::Receiver<Result<RecordBatch>>,
    /// Stops a query that is no longer wanted.
    _guard: tokio_util::sync::DropGuard,
}

impl Store {
    /// Runs SQL over the tables and views, and returns all rows of the last statement that gives any.
    ///
    /// The SQL is trusted, as in `vaisql query`: it can read and write other files too.
    ///
    /// # Errors
    /// If the SQL is wrong, a file is damaged, or a join needs more memory than the limit.
    pub fn query(&self, sql: &str) -> Result<RecordBatch> {
        parallel::with_deep_stack(|| {
            let mut result = RecordBatch::new_empty(Schema::empty().into());
            self.engines()?.start()?.run_script(sql, |rows, _| rows.into_batch().map(|batch| result = batch))?;
            Ok(result)
        })
    }

    /// Starts a session, for queries with parameters and for results that are too large to hold.
    ///
    /// # Errors
    /// If the system gives it no threads.
    pub fn session(&self) -> Result<Session> {
        parallel::with_deep_stack(|| Ok(Session { store: self.clone(), engine: self.engines()?.start()? }))
    }

    /// A session for a stranger's query. It takes no lock, and `work` counts only if no run changed meanwhile.
    pub(crate) fn unlocked<T>(&self, options: &QueryOptions, work: impl FnOnce(&Session) -> Result<T>) -> Result<T> {
        self.store.reading_unlocked(|pinned| {
            // The server has told of these already.
            let quiet = self.on_warning(|_| {});
            work(&Self { store: pinned.clone(), options: options.clone(), ..quiet }.session()?)
        })
    }
}

impl Session {
    /// Runs each statement in turn, and gives the rows of the last. The SQL is trusted, and the parameters need not be.
    ///
    /// # Errors
    /// As for [`Store::query`]. A failure can also come in place of a later batch.
    pub fn stream(&self, sql: &str, parameters: &[Parameter]) -> Result<Batches> {
        let (sql, own) = (bind(sql, parameters)?, Arc::new(self.store.progress.child()));
        let (engine, (sender, batches)) = (self.engine.watched_by(&own), mpsc::sync_channel(1));
        parallel::spawn_detached(move || {
            // A batch with no rows goes first, for its schema.
            let send = |batch| sender.send(batch).map_err(|_| Error::new("the rows are no longer wanted"));
            let run = || {
                engine.run_script(&sql, |mut rows, is_last| match is_last {
                    true => send(Ok(RecordBatch::new_empty(rows.schema())))
                        .and_then(|()| rows.try_for_each(|batch| send(Ok(batch?)))),
                    false => rows.try_for_each(|batch| batch.map(drop)),
                })
            };
            // A panic must not pass for the end of the rows.
            let outcome =
                parallel::catching(run).unwrap_or_else(|cause| Err(Error::new("the query engine failed").found(cause)));
            drop(outcome.or_else(|error| send(Err(error))));
        });
        let schema = batches.recv().ok().transpose()?.map_or_else(|| Schema::empty().into(), |first| first.schema());
        Ok(Batches { schema, batches, _guard: own.cancellation.clone().drop_guard() })
    }

    /// The store, with the settings that `SET` has changed here.
    pub fn store(&self) -> Store {
        Store {
            options: QueryOptions { settings: self.engine.settings(), ..self.store.options.clone() },
            ..self.store.clone()
        }
    }

    /// The same session, with the views that lie in the store now.
    pub(crate) fn renewed(&self) -> Result<Self> {
        let renewed = self.store().session()?;
        renewed.engine.inherit(&self.engine).map(|()| renewed)
    }

    /// The same session, whose queries another thread can cancel.
    #[must_use]
    pub fn watched_by(&self, progress: &Arc<Progress>) -> Self {
        Self { store: self.store.watched_by(progress), engine: self.engine.watched_by(progress) }
    }
}

impl Batches {
    /// The names and types of the columns.
    pub fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    /// Reads all rows into memory. The text shows the first ones as `vaisql query` does, and says that
    /// `more` shows the rest.
    ///
    /// # Errors
    /// If a batch fails.
    pub fn into_report(self, shown: usize, more: &'static str) -> Result<Report> {
        let rows = Kept::joined(&[Kept { schema: self.schema(), batches: self.collect::<Result<_>>()? }])?;
        let text = match Page::read_first(rows.rows(), shown) {
            _ if rows.schema.fields().is_empty() => None,
            Ok(page) => Some(Block::Table(page, Look { more: Some(more), ..Look::default() })),
            Err(error) => Some(Block::Paragraph(error.to_string())),
        };
        Ok(Report { rows, document: Document(Vec::from_iter(text)), is_only_rows: false })
    }
}

impl Iterator for Batches {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.batches.recv().ok()
    }
}
