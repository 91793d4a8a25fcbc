//! Runs an operation on a thread of its own, so that Python's other threads go on and Ctrl-C is heard.

use std::sync::{Arc, OnceLock, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use vaisql::{Error, Progress};

use crate::errors::raise;

const POLL: Duration = Duration::from_millis(50);
/// Planning and waiting for a lock cannot be interrupted. Such work is left to end by itself, and changes nothing.
const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) fn interruptible<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(&Arc<Progress>) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();
    if *FIRST_PROCESS.get_or_init(std::process::id) != std::process::id() {
        return Err(PyRuntimeError::new_err(
            "this process was forked after vaisql had started its threads, and has none of them; use multiprocessing.get_context(\"spawn\")",
        ));
    }
    let (progress, (sender, ended)) = (Arc::new(Progress::default()), mpsc::channel::<()>());
    let own = Arc::clone(&progress);
    let worker: JoinHandle<_> = std::thread::Builder::new().spawn(move || (work(&own), drop(sender)).0)?;
    let outcome = py.detach(move || {
        let is_running = |wait| ended.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout);
        while is_running(POLL) {
            if let Some(Err(interrupt)) = Python::try_attach(|py| py.check_signals()) {
                progress.cancel();
                is_running(PATIENCE);
                return Err(interrupt);
            }
        }
        Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    outcome.map_err(|error| raise(py, &error))
}
