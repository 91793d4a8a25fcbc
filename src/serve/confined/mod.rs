//! Runs a client's SQL in a process of its own, which ends at a limit of time or memory.
//!
//! The engine's own limits would not do. It cannot be interrupted while it plans or within one
//! function call, and it does not count what a function allocates: `SELECT range(1e10)` would
//! take the server down.

mod child;
#[cfg(feature = "postgres")]
mod pg_catalog;

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::time::Duration;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use arrow::error::ArrowError;
use arrow::ipc::reader::StreamReader;
use datafusion::execution::memory_pool::{GreedyMemoryPool, MemoryConsumer, MemoryPool, MemoryReservation};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

pub(crate) use child::answer_confined;

use crate::api::QueryOptions;
use crate::error::{Error, ErrorKind, Result};

/// The hidden subcommand that calls `answer_confined`.
pub(crate) const CONFINED_COMMAND: &str = "confined-query";
/// In a field's metadata, it marks a list of numbers as one of PostgreSQL's oids.
#[cfg(feature = "postgres")]
pub(super) const OID_ARRAY_KEY: &str = "pg.oid_array";
/// Further queries wait.
const QUERIES_AT_ONCE: usize = 4;
const ELSEWHERE: &str = "or run it with `vaisql query`";

pub(crate) struct Confinement {
    store: PathBuf,
    /// A process that ends abruptly leaves what it spilled, so it spills under this folder.
    scratch: PathBuf,
    pub(super) options: QueryOptions,
    pub(super) time: Duration,
    room: Arc<Semaphore>,
    /// For the results that the server holds, all together.
    results: Arc<dyn MemoryPool>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Query {
    pub(super) sql: String,
    pub(super) options: QueryOptions,
    pub(super) purpose: Purpose,
    /// A PostgreSQL client's.
    pub(super) variables: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Purpose {
    Browser {
        most_rows: usize,
        most_bytes: usize,
    },
    #[cfg(feature = "postgres")]
    Postgres,
    /// No rows. The schema's metadata has the oid of each parameter's type, by its name.
    #[cfg(feature = "postgres")]
    PostgresDescription,
}

pub(super) struct Answer {
    pub(super) schema: SchemaRef,
    pub(super) batches: Vec<RecordBatch>,
    pub(super) memory: MemoryReservation,
}

impl Confinement {
    pub(crate) fn new(store: &Path, scratch: &Path, options: QueryOptions, time: Duration) -> Self {
        let results = Arc::new(GreedyMemoryPool::new(options.memory_bytes));
        let room = Arc::new(Semaphore::new(QUERIES_AT_ONCE));
        Self { store: store.to_owned(), scratch: scratch.to_owned(), options, time, room, results }
    }

    pub(super) fn out_of_time(&self) -> Error {
        Error::new(format!("the query ran for over {}", humantime::format_duration(self.time)))
            .help(format!("start the server with a higher --query-timeout, {ELSEWHERE}"))
            .of_kind(ErrorKind::Cancelled)
    }

    /// Dropping the future ends the process.
    pub(super) async fn run(&self, query: &Query) -> Result<Answer> {
        let until_undisturbed = async {
            loop {
                match self.run_once(query).await {
                    Err(error) if error.kind == ErrorKind::Overtaken => {}
                    outcome => return outcome,
                }
            }
        };
        tokio::time::timeout(self.time, until_undisturbed).await.map_err(|_| self.out_of_time())?
    }

    async fn run_once(&self, query: &Query) -> Result<Answer> {
        let place = Arc::clone(&self.room).acquire_owned().await;
        let scratch = tempfile::tempdir_in(&self.scratch).map_err(not_run)?;
        // The process lives only while this end of its input is open.
        let (input, lifeline) = io::pipe().map_err(not_run)?;
        let child = crate::program::again()
            .map_err(not_run)?
            .args([CONFINED_COMMAND.as_ref(), "--store".as_ref(), self.store.as_os_str()])
            .envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, scratch.path())))
            .stdin(input)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(not_run)?;
        let (mut sender, request) =
            (lifeline.try_clone().map_err(not_run)?, serde_json::to_string(query).map_err(not_run)?);
        let memory = MemoryConsumer::new("a result").register(&self.results);
        let most_bytes = if let Purpose::Browser { most_bytes, .. } = query.purpose { most_bytes } else { usize::MAX };
        let work = tokio::task::spawn_blocking(move || {
            let _held = (place, scratch);
            // If the process has ended already, its status says why.
            drop(sender.write_all((request + "\n").as_bytes()));
            drop(sender);
            hear_out(child, memory, most_bytes)
        });
        work.await.map_err(not_run)?
    }
}

fn not_run(cause: impl std::error::Error) -> Error {
    Error::new("the query could not be run")
        .found(cause.to_string())
        .help("if vaisql has been upgraded or moved, start the server again")
}

fn hear_out(mut child: Child, memory: MemoryReservation, most_bytes: usize) -> Result<Answer> {
    let (Some(output), Some(errors)) = (child.stdout.take(), child.stderr.take()) else {
        unreachable!("both are piped")
    };
    let said = std::thread::spawn(|| io::read_to_string(errors).unwrap_or_default());
    let mut metered = Metered { output, memory, most_bytes, refusal: None };
    let rows = StreamReader::try_new(BufReader::new(&mut metered), None)
        .and_then(|reader| Ok((reader.schema(), reader.collect::<Result<_, ArrowError>>()?)));
    let Metered { output, memory, refusal, .. } = metered;
    // A process that is still writing fails now.
    drop(output);
    let status = child.wait().map_err(not_run)?;
    refusal.map_or(Ok(()), Err)?;
    if !status.success() {
        let said = said.join().unwrap_or_default();
        return Err(said.lines().find_map(|line| serde_json::from_str(line).ok()).unwrap_or_else(|| {
            Error::new("the query stopped the engine")
                .found(said.lines().find(|line| !line.is_empty()).unwrap_or("it said nothing"))
                .help("it probably asked for more memory than there is")
                .of_kind(ErrorKind::OutOfMemory)
        }));
    }
    rows.map(|(schema, batches)| Answer { schema, batches, memory }).map_err(not_run)
}

/// Counts a result against the limits as it arrives.
struct Metered<R> {
    output: R,
    memory: MemoryReservation,
    most_bytes: usize,
    refusal: Option<Error>,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.output.read(buffer)?;
        let what = match self.memory.try_grow(length) {
            Ok(()) if self.memory.size() <= self.most_bytes => return Ok(length),
            Ok(()) => format!("the result is over {} MiB", self.most_bytes >> 20),
            Err(_) => "the result, with those that are still open, needs more memory than --memory-limit".to_owned(),
        };
        let error = Error::new(what).help(format!("select fewer rows or columns, {ELSEWHERE}"));
        Err(io::Error::other(self.refusal.insert(error.of_kind(ErrorKind::OutOfMemory)).clone()))
    }
}
