//! Starts `capture.py`, and hears how it ended.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io};

use serde_json::json;
use tempfile::TempDir;

use super::{ProfileOptions, vitis_ai, whole_path};
use crate::api::side::empty_folder;
use crate::error::{Error, ErrorKind, FileContext, Result};
use crate::program;
use crate::progress::Progress;

const POLL: Duration = Duration::from_millis(10);

pub(super) struct Harness<'a> {
    model: &'a Path,
    inputs: Vec<PathBuf>,
    options: ProfileOptions,
    /// The script lies here, since Python imports from its folder, and nobody else can write to this one.
    scratch: TempDir,
    cache: Option<PathBuf>,
    pub(super) captures: Vec<PathBuf>,
}

impl<'a> Harness<'a> {
    pub(super) fn new(model: &'a Path, options: &ProfileOptions) -> Result<Self> {
        let (scratch, mut options) = (empty_folder()?, options.clone());
        fs::write(scratch.path().join("capture.py"), include_str!("capture.py"))
            .or_cannot("write in", scratch.path())?;
        let inputs = options.inputs.iter().map(|file| whole_path(file)).collect::<Result<_>>()?;
        let cache = vitis_ai::keep_the_cache(&mut options.providers, scratch.path());
        Ok(Self { model, inputs, options, scratch, cache, captures: Vec::new() })
    }

    /// One process with the profiler, and one without. The first comes first, so that a compiler's cache has timers.
    pub(super) fn capture(&mut self, progress: &Progress) -> Result<()> {
        let [capture, aside] =
            ["capture", "aside"].map(|name| self.scratch.path().join(format!("{name}-{}", self.captures.len())));
        for (is_profiled, folder, name) in [(true, &capture, "profiled"), (false, &aside, "unprofiled")] {
            fs::create_dir(folder).or_cannot("make", folder)?;
            self.run(is_profiled, folder, &capture.join(format!("vaisql_stopwatch_{name}.json")), progress)?;
        }
        self.captures.push(capture);
        Ok(())
    }

    /// The compiler's folder. A provider that keeps its cache in memory has made none, and gets an empty one.
    pub(super) fn cache(&self) -> Result<Option<PathBuf>> {
        self.cache.iter().try_for_each(|cache| fs::create_dir_all(cache).or_cannot("make", cache))?;
        Ok(self.cache.clone())
    }

    fn run(&self, is_profiled: bool, folder: &Path, times: &Path, progress: &Progress) -> Result<()> {
        let scratch = self.scratch.path();
        let [script, request, refusal] = ["capture.py", "request.json", "refusal.json"].map(|it| scratch.join(it));
        let mut options = self.options.clone();
        vitis_ai::set_timers(&mut options.providers, is_profiled);
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let asked = json!({
            "model": text(self.model), "inputs": Vec::from_iter(self.inputs.iter().map(|it| text(it))), "options": options,
            "is_profiled": is_profiled, "folder": text(folder), "times": text(times), "refusal": text(&refusal),
        });
        fs::write(&request, asked.to_string()).or_cannot("write", &request)?;

        let python = options.python.unwrap_or_else(program::python);
        let cannot = |cause: io::Error| {
            let error = Error::new(format!("cannot run {}", python.display())).found(cause.to_string());
            error
                .help("install Python and ONNX Runtime, or name the Python that has it with --python")
                .of_kind(ErrorKind::NotRun)
        };
        let log = tempfile::tempfile_in(scratch).or_cannot("write in", scratch)?;
        let [out, err] = [log.try_clone().map_err(cannot)?, log.try_clone().map_err(cannot)?];
        let mut command = Command::new(&python);
        command.args([&script, &request]).envs([vitis_ai::ENVIRONMENT]).stdin(Stdio::piped()).stdout(out).stderr(err);
        let mut child = command.spawn().map_err(cannot)?;
        // The child ends when this closes, even if this process is killed.
        let _lifeline = child.stdin.take();
        let status = loop {
            let ended = child.try_wait().map_err(cannot)?;
            // Ctrl-C reaches the child too, and may end it a moment before this process has heard.
            if ended.is_none_or(|status| !status.success()) {
                std::thread::sleep(if ended.is_some() { POLL * 20 } else { POLL });
            }
            progress.check_wanted().inspect_err(|_| drop(child.kill().and_then(|()| child.wait())))?;
            if let Some(status) = ended {
                break status;
            }
        };
        progress.advance(1);
        if status.success() {
            return Ok(());
        }
        let stated = fs::read(&refusal).ok().and_then(|bytes| serde_json::from_slice::<[String; 3]>(&bytes).ok());
        let error = match stated {
            Some([summary, found, help]) => found.lines().fold(Error::new(summary), Error::found).help(help),
            None => program::with_last_lines(
                Error::new(format!("the process that ran {} failed ({status})", self.model.display())),
                &log,
            )
            .help("check that a script of your own can run the model with these providers"),
        };
        Err(error.of_kind(ErrorKind::NotRun))
    }
}
