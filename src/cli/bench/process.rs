//! Runs the user's command in a shell, and ends it with all that it started when time is up.

use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;
use tokio::task::JoinHandle;

use crate::api::bench::Stop;
use crate::error::{Error, Result};

const POLL: Duration = Duration::from_millis(20);

/// What ends the gathering early.
pub(super) struct Limit {
    deadline: Option<Instant>,
    interrupt: JoinHandle<()>,
    _listener: Runtime,
}

impl Limit {
    pub(super) fn new(deadline: Option<Instant>) -> Result<Self> {
        let listen = || {
            let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
            let interrupt = runtime.block_on(async { interrupt().map(tokio::spawn) })?;
            Ok(Self { deadline, interrupt, _listener: runtime })
        };
        listen().map_err(|cause: io::Error| Error::new("cannot listen for Ctrl-C").found(cause.to_string()))
    }

    fn reached(&self) -> Option<Stop> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        self.interrupt.is_finished().then_some(Stop::Interrupted).or(is_late.then_some(Stop::OutOfTime))
    }
}

/// The command's output is shown only if it fails.
pub(super) fn run(role: &str, command: &str, folder: &Path, limit: &Limit, tick: impl Fn()) -> Result<Option<Stop>> {
    let cannot = |cause: io::Error| Error::new(format!("cannot run the {role} command")).found(cause.to_string());
    if let Some(stop) = limit.reached() {
        return Ok(Some(stop));
    }
    let log = tempfile::tempfile().map_err(cannot)?;
    let [out, err] = [log.try_clone().map_err(cannot)?, log.try_clone().map_err(cannot)?];
    let mut child =
        shell(command).current_dir(folder).stdin(Stdio::null()).stdout(out).stderr(err).spawn().map_err(cannot)?;
    let status = loop {
        match (child.try_wait().map_err(cannot)?, limit.reached()) {
            (Some(status), stop) if status.success() || stop != Some(Stop::Interrupted) => break status,
            (_, Some(stop)) => {
                kill_all(&child);
                return child.wait().map(|_| Some(stop)).map_err(cannot);
            }
            _ => std::thread::sleep(POLL),
        }
        tick();
    };
    if status.success() {
        return Ok(None);
    }
    let error = crate::program::with_last_lines(Error::new(format!("the {role} command failed ({status})")), &log);
    Err(error.help("it runs in a new, empty folder, so name its program and files by their full paths"))
}

#[cfg(unix)]
fn shell(command: &str) -> Command {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).process_group(0);
    shell
}

#[cfg(windows)]
fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.args(["/D", "/S", "/C"]).raw_arg(format!("\"{command}\""));
    shell
}

/// They may all have ended already.
#[cfg(unix)]
fn kill_all(child: &Child) {
    use nix::sys::signal::{Signal, killpg};
    killpg(nix::unistd::Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL).ok();
}

#[cfg(windows)]
fn kill_all(child: &Child) {
    Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output().ok();
}

/// The command has a process group of its own, so signals meant for the job reach only this process.
#[cfg(unix)]
fn interrupt() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn interrupt() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
