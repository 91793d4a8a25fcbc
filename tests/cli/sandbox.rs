//! An empty working directory in which to run `vaisql`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use vaisql::arrow::array::RecordBatch;
use vaisql::arrow::json::writer::JsonArray;
use vaisql::arrow::{csv, json};
use vaisql::{IngestOptions, Store};

pub(crate) struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

pub(crate) fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::Builder::new().prefix("vaisql é ").tempdir().unwrap())
    }

    /// A sandbox in which these files have been ingested, as the run `capture`.
    pub(crate) fn with_capture(files: &[(&str, &str)]) -> Self {
        Self::with_files(files)
    }

    /// The same, for files that the generator made.
    pub(crate) fn with_files(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let sandbox = Self::new();
        files.iter().for_each(|(name, content)| sandbox.write(&format!("capture/{}", name.as_ref()), content.as_ref()));
        sandbox.store().ingest(sandbox.path("capture"), &IngestOptions::default()).unwrap();
        sandbox
    }

    pub(crate) fn store(&self) -> Store {
        Store::open(self.path("vaisql-data")).unwrap()
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub(crate) fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub(crate) fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap()
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vaisql"));
        command.args(arguments).current_dir(self.0.path());
        command.envs(["TMPDIR", "TMP"].map(|name| (name, self.0.path())));
        for variable in ["VAISQL_STORE", "VAISQL_TOKEN", "COLUMNS", "CLICOLOR_FORCE"] {
            command.env_remove(variable);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run_with_input(&self, arguments: &[&str], input: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// Runs a command line. `@path` is in the project, and `%path` in the corpus.
    pub(crate) fn run(&self, line: &str) -> Output {
        let expand = |word: &str| match word.split_at_checked(1) {
            Some(("@", path)) => project(path).display().to_string(),
            Some(("%", path)) => crate::corpus::path(path).display().to_string(),
            _ => word.to_owned(),
        };
        let words: Vec<String> = line.split_whitespace().map(expand).collect();
        self.run_with_input(&words.iter().map(String::as_str).collect::<Vec<_>>(), "")
    }

    #[track_caller]
    pub(crate) fn ok(&self, line: &str) -> String {
        let output = self.run(line);
        assert_eq!(output.status, 0, "{line}: {output:#?}");
        output.out
    }

    /// The command must fail with a message that has a remedy and each of the phrases.
    #[track_caller]
    pub(crate) fn fails(&self, line: &str, phrases: &[&str]) {
        let output = self.run(line);
        assert_eq!(output.status, 2, "{line}: {output:#?}");
        assert_contains(&output.err, phrases);
        assert_contains(&output.err, &["error", "help"]);
    }

    #[track_caller]
    pub(crate) fn query(&self, sql: &str, format: &str) -> String {
        let output = self.run_with_input(&["query", "--format", format], sql);
        assert_eq!(output.status, 0, "{sql}: {}", output.err);
        output.out
    }

    /// In this process, which is quicker.
    #[track_caller]
    fn batch(&self, sql: &str) -> RecordBatch {
        self.store().query(sql).map_err(|error| format!("{sql}: {error}")).unwrap()
    }

    #[track_caller]
    pub(crate) fn rows(&self, sql: &str) -> Vec<Value> {
        let mut writer = json::WriterBuilder::new().with_explicit_nulls(true).build::<_, JsonArray>(Vec::new());
        writer.write(&self.batch(sql)).and_then(|()| writer.finish()).unwrap();
        serde_json::from_slice(&writer.into_inner()).unwrap()
    }

    /// The query must give these rows, written as CSV with ` | ` between rows.
    #[track_caller]
    pub(crate) fn check(&self, sql: &str, expected: &str) {
        assert_eq!(csv_lines(&self.batch(sql)).join(" | "), expected, "{sql}");
    }

    /// The codes of all notes, sorted.
    #[track_caller]
    pub(crate) fn check_notes(&self, expected: &str) {
        self.check("SELECT DISTINCT code FROM ingest_notes ORDER BY code", expected);
    }
}

pub(crate) fn csv_lines(batch: &RecordBatch) -> Vec<String> {
    let mut writer = csv::WriterBuilder::new().with_header(false).build(Vec::new());
    writer.write(batch).unwrap();
    String::from_utf8(writer.into_inner()).unwrap().lines().map(str::to_owned).collect()
}

#[track_caller]
pub(crate) fn assert_contains(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no `{phrase}` in:\n{text}");
    }
}

#[track_caller]
pub(crate) fn assert_close(actual: &Value, expected: f64, tolerance: f64) {
    let actual = actual.as_f64().unwrap_or_else(|| panic!("{actual} is no number; expected {expected}"));
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
