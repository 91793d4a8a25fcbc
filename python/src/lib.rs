//! `vaisql._native`: the Rust API with Python's values. The package around it adds names, types and docstrings.

mod calls;
mod errors;
mod rows;
mod store;
mod values;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{rows::Rows, store::Store};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command line, and returns its exit status.
    #[pyfunction]
    fn main(py: Python, python: PathBuf, again: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| vaisql::run_command_line_in_python(python, again, arguments))
    }
}
