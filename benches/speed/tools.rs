//! The programs under test, and the folder that they work in.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

use crate::measure::Process;

/// Inputs and tools stay here from one run to the next.
pub(crate) fn folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("speed")
}

pub(crate) fn project_file(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub(crate) fn threads() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

fn program() -> String {
    std::env::var("VAISQL_BENCH_PROGRAM").unwrap_or_else(|_| env!("CARGO_BIN_EXE_vaisql").to_owned())
}

pub(crate) fn vaisql(store: &str, arguments: &[&str]) -> Process {
    Process::new(program(), &[&["--store", store], arguments].concat())
}

/// `vaisql serve`, and its address.
pub(crate) struct Server(Child, String);

impl Server {
    pub(crate) fn start(store: &str) -> Self {
        let mut command = Command::new(program());
        command.args(["serve", "--store", store, "-n", "-b", "127.0.0.1", "-p", "0", "-t", ""]).current_dir(folder());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(child, address.trim_end_matches(|c| c != '/').to_owned())
    }

    pub(crate) fn get(&self, pages: &str) -> Process {
        Process::new(
            "curl",
            &["--silent", "--show-error", "--fail", "--fail-early", "--noproxy", "*", &format!("{}{pages}", self.1)],
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}

pub(crate) fn query(store: &str, sql: &str) -> Process {
    vaisql(store, &["query", "--format", "json", sql])
}

/// The package's `duckdb` command starts Python first, so this runs the program behind it.
pub(crate) fn duckdb(sql: &str) -> Process {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    let program = PROGRAM.get_or_init(|| {
        let package = Process::new(python(), &["-c", "import duckdb_cli; print(duckdb_cli.__path__[0])"]).output();
        Path::new(package.trim()).join("duckdb")
    });
    Process::new(program, &["-json", "-c", &format!("SET threads = {}; {sql}", threads())])
}

/// A Python that has ONNX Runtime, DuckDB and pandas.
pub(crate) fn python() -> PathBuf {
    const PACKAGES: [&str; 5] = ["duckdb_cli", "huggingface_hub", "onnx", "onnxruntime", "pandas"];
    let (system, own) = if cfg!(windows) { ("python", "Scripts/python.exe") } else { ("python3", "bin/python") };
    let python = folder().join("tools").join(own);
    let has_packages = Command::new(&python).args(["-c", &format!("import {}", PACKAGES.join(", "))]).output();
    if !has_packages.is_ok_and(|output| output.status.success()) {
        Process::new(system, &["-m", "venv", "tools"]).output();
        Process::new(&python, &[&["-m", "pip", "install"], &PACKAGES[..]].concat()).output();
    }
    python
}
