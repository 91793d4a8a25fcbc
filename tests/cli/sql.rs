//! Runs the files in `tests/sql/`, in this process. Each is a script of inputs, queries and their rows, in the
//! form of [sqllogictest](https://docs.rs/sqllogictest). Rows are written as CSV.
//!
//! A statement of this form ingests a run, and each `file NAME KIND` line starts one of its files:
//!
//! ```text
//! ingest RUN
//! file t.json timers
//! 1000 4000
//! ```
//!
//! | Kind | Each line is |
//! |---|---|
//! | `timers` | an inference on a 1000 MHz NPU, as the cycles of each layer |
//! | `profile` | an ONNX Runtime event, as its name, start and length in µs; `model_run` is an inference |
//! | `text` | itself |

use sqllogictest::{DB, DBOutput, DefaultColumnType, Runner};
use vaisql::arrow::array::RecordBatch;
use vaisql::{Error, IngestOptions, Session};

use crate::samples::files_in;
use crate::sandbox::{Sandbox, csv_lines, project};
use crate::synthetic::{node, profile, session, vaiml_table};

struct Database {
    sandbox: Sandbox,
    session: Session,
}

fn content(kind: &str, lines: &[&str]) -> String {
    let event = |line: &&str| {
        let [name, start, length] = Vec::from_iter(line.split_whitespace())[..] else { panic!("{line}") };
        (if name == "model_run" { session } else { node })(name, 1, start.parse().unwrap(), length.parse().unwrap())
    };
    match kind {
        "timers" => {
            vaiml_table(lines.iter().map(|line| line.split_whitespace().map(|it| it.parse().unwrap()).collect()))
        }
        "profile" => profile(&Vec::from_iter(lines.iter().map(event))),
        "text" => lines.join("\n"),
        other => panic!("there is no kind of file named {other}"),
    }
}

impl Database {
    fn answer(&self, sql: &str) -> Result<DBOutput<DefaultColumnType>, Error> {
        let Some((run, files)) = sql.strip_prefix("ingest ").and_then(|rest| rest.split_once("\nfile ")) else {
            let batches = self.session.stream(sql, &[])?;
            let types = vec![DefaultColumnType::Any; batches.schema().fields().len()];
            let lines =
                batches.collect::<Result<Vec<RecordBatch>, _>>()?.into_iter().flat_map(|batch| csv_lines(&batch));
            let rows = lines.map(|line| vec![line]).collect();
            return Ok(if types.is_empty() { DBOutput::StatementComplete(0) } else { DBOutput::Rows { types, rows } });
        };
        for file in files.split("\nfile ") {
            let lines = Vec::from_iter(file.lines());
            let (name, kind) = lines[0].split_once(' ').unwrap();
            self.sandbox.write(&format!("{run}/{name}"), content(kind, &lines[1..]));
        }
        self.sandbox.store().ingest(self.sandbox.path(run), &IngestOptions::default())?;
        Ok(DBOutput::StatementComplete(0))
    }
}

impl DB for Database {
    type Error = std::io::Error;
    type ColumnType = DefaultColumnType;

    /// The remedy is part of the message, so that a script can expect it.
    fn run(&mut self, sql: &str) -> std::io::Result<DBOutput<DefaultColumnType>> {
        self.answer(sql)
            .map_err(|error| std::io::Error::other(format!("{error}; {}", error.remedy().unwrap_or_default())))
    }
}

#[test]
fn every_script_gives_the_rows_that_it_states() {
    let scripts = files_in(&project("tests/sql"));
    assert!(!scripts.is_empty());
    for name in scripts.keys() {
        let mut runner = Runner::new(|| async {
            let sandbox = Sandbox::new();
            Ok(Database { session: sandbox.store().session().unwrap(), sandbox })
        });
        runner.run_file(project("tests/sql").join(name)).unwrap_or_else(|failure| panic!("{failure}"));
    }
}
