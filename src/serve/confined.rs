//! Runs a browser's SQL in a process of its own, which ends itself at a limit of time or memory.
//!
//! The engine's own limits would not do. It cannot be interrupted while it plans or within one
//! function call, and it does not count what a function allocates: `SELECT range(1e10)` would
//! take the server down.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use arrow::error::ArrowError;
use arrow::ipc::reader::StreamReader;
use arrow::ipc::writer::StreamWriter;
use serde::{Deserialize, Serialize};

use crate::engine::{self, Engine};
use crate::error::{Error, Result};
use crate::store::Store;

/// The hidden subcommand that calls `answer`.
pub(crate) const CONFINED_COMMAND: &str = "confined-query";
/// What the process needs beside the engine's own memory.
const SPARE_BYTES: usize = 256 << 20;
/// Bounds what the server has to hold.
const RESULT_BYTES: usize = 256 << 20;
const ELSEWHERE: &str = "or run it with `vaisql query`";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Confinement {
    pub(crate) store: PathBuf,
    pub(crate) options: engine::Options,
    pub(crate) time: Duration,
}

#[derive(Serialize, Deserialize)]
struct Request {
    confinement: Confinement,
    sql: String,
    most_rows: usize,
}

impl Confinement {
    pub(super) fn run(&self, sql: &str, most_rows: usize) -> Result<(SchemaRef, Vec<RecordBatch>)> {
        let failed = |cause: &dyn std::error::Error| {
            Error::new("the query could not be run")
                .found(cause.to_string())
                .help("if vaisql has been upgraded or moved, start the server again")
        };
        let ask = || {
            // A process that ends abruptly leaves what it spilled, so it spills here.
            let scratch = tempfile::tempdir()?;
            let mut child = Command::new(std::env::current_exe()?)
                .args([CONFINED_COMMAND.as_ref(), "--store".as_ref(), self.store.as_os_str()])
                .envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, scratch.path())))
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()?;
            let request = Request { confinement: self.clone(), sql: sql.to_owned(), most_rows };
            let sent = child.stdin.take().map(|input| serde_json::to_writer(input, &request));
            let output = child.wait_with_output()?;
            sent.transpose().map(|_| output).map_err(io::Error::from)
        };
        let output = ask().map_err(|cause| failed(&cause))?;
        if !output.status.success() {
            return Err(serde_json::from_slice(&output.stderr).unwrap_or_else(|_| {
                let said = String::from_utf8_lossy(&output.stderr);
                Error::new("the query stopped the engine")
                    .found(said.lines().find(|line| !line.is_empty()).unwrap_or("it said nothing"))
                    .help("it probably asked for more memory than there is")
            }));
        }
        let read = || {
            let reader = StreamReader::try_new(output.stdout.as_slice(), None)?;
            Ok((reader.schema(), reader.collect::<Result<_, _>>()?))
        };
        read().map_err(|cause: ArrowError| failed(&cause))
    }
}

/// The other end: a request on standard input, and rows on standard output or an error on standard error.
pub(crate) fn answer_confined() -> Result<()> {
    let request: Request = serde_json::from_reader(io::stdin())
        .map_err(|_| Error::new("this command is the web server's own").help("use `vaisql query`"))?;
    let Confinement { options, time, .. } = request.confinement.clone();
    std::thread::spawn(move || give_up(&watch(time, options.memory_bytes.saturating_add(SPARE_BYTES))));
    write_rows(&request).inspect_err(give_up)
}

fn write_rows(Request { confinement, sql, most_rows }: &Request) -> Result<()> {
    let engine = Engine::new(&Store::open(&confinement.store)?, &confinement.options)?;
    let rows = engine.query_read_only(sql)?.first(*most_rows);
    let unsent = |cause: ArrowError| Error::output(io::Error::other(cause));
    let mut out =
        StreamWriter::try_new(Capped(BufWriter::new(io::stdout()), RESULT_BYTES), &rows.schema()).map_err(unsent)?;
    for batch in rows {
        out.write(&batch?).map_err(unsent)?;
    }
    out.finish().and_then(|()| out.flush()).map_err(unsent)
}

/// Returns when the process has passed a limit.
fn watch(time: Duration, bytes: usize) -> Error {
    let start = Instant::now();
    while start.elapsed() < time {
        if memory_stats::memory_stats().is_some_and(|used| used.physical_mem > bytes) {
            return Error::new("the query needs more memory than the limit allows")
                .help(format!("start the server with a higher --memory-limit, {ELSEWHERE}"));
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Error::new(format!("the query ran for over {}", humantime::format_duration(time)))
        .help(format!("start the server with a higher --query-timeout, {ELSEWHERE}"))
}

fn give_up(error: &Error) {
    // Held to the end, so that two errors cannot mix.
    let mut errors = io::stderr().lock();
    drop(serde_json::to_writer(&mut errors, error));
    std::process::exit(2);
}

/// Takes only so many more bytes.
struct Capped<W>(W, usize);

impl<W: Write> Write for Capped<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() > self.1 {
            let error = Error::new(format!("the result is over {} MiB", RESULT_BYTES >> 20));
            give_up(&error.help(format!("select fewer rows or columns, {ELSEWHERE}")));
        }
        self.0.write(bytes).inspect(|written| self.1 -= written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
