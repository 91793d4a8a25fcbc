//! The programs under test, and the folder that they work in.

use std::path::{Path, PathBuf};
use std::process::Command;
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

pub(crate) fn vaisql(store: &str, arguments: &[&str]) -> Process {
    Process::new(env!("CARGO_BIN_EXE_vaisql"), &[&["--store", store], arguments].concat())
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

/// A Python that has ONNX Runtime and DuckDB.
pub(crate) fn python() -> PathBuf {
    let (system, own) = if cfg!(windows) { ("python", "Scripts/python.exe") } else { ("python3", "bin/python") };
    let python = folder().join("tools").join(own);
    let has_packages = Command::new(&python).args(["-c", "import duckdb_cli, onnx, onnxruntime"]).output();
    if !has_packages.is_ok_and(|output| output.status.success()) {
        Process::new(system, &["-m", "venv", "tools"]).output();
        Process::new(&python, &["-m", "pip", "install", "duckdb-cli", "onnx", "onnxruntime"]).output();
    }
    python
}
