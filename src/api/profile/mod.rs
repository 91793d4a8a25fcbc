//! Profiling an ONNX model in one step. `capture.py` runs it, in the user's own Python and ONNX Runtime.

mod process;
mod vitis_ai;

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Store;
use super::ingest::{IngestOptions, Ingested};
use super::side::Side;
use crate::error::{Error, ErrorKind, FileContext, Result};
use crate::ingest::{self, Change, Outcome};
use crate::readers::Origin;
use crate::readers::stopwatch::CallTimeRow;
use crate::store::RunId;
use crate::table::Row;
use process::Harness;

const PROCESSES: usize = 5;

/// How to run a model. The default is that of `vaisql run`.
#[derive(Debug, Default, Clone, Serialize)]
#[non_exhaustive]
pub struct ProfileOptions {
    /// In order of preference. Each must run some node, but for the CPU's as the last of several.
    pub providers: Vec<Provider>,
    /// The sizes of each dynamic dimension. Every combination is run. One with no name is called `INPUT:AXIS`.
    pub dimensions: Vec<(String, Vec<u64>)>,
    /// Files as numpy's `savez` writes them, each a set of inputs. Any input that one lacks is random.
    #[serde(skip)]
    pub inputs: Vec<PathBuf>,
    /// The threads that share one node's work.
    pub threads: Option<usize>,
    /// One of [`Self::OPTIMIZATIONS`].
    pub optimization: Option<String>,
    /// Entries of the session's configuration.
    pub session_config: Vec<(String, String)>,
    /// The processes to profile; otherwise five. As many more run with the profiler off.
    pub processes: Option<usize>,
    /// Per process and shape, after one to warm up. Otherwise as many as take half a second, from 5 to 100.
    pub inferences: Option<usize>,
    /// Of the random inputs.
    pub seed: u64,
    /// The interpreter that has ONNX Runtime. Otherwise it is the one on the path.
    #[serde(skip)]
    pub python: Option<PathBuf>,
    /// The run's name and labels.
    #[serde(skip)]
    pub ingest: IngestOptions,
}

/// An execution provider of ONNX Runtime's.
#[derive(Debug, Clone, Serialize)]
pub struct Provider {
    /// In any case, with or without `ExecutionProvider`.
    pub name: String,
    /// Its own options.
    pub options: Vec<(String, String)>,
}

impl ProfileOptions {
    /// ONNX Runtime's levels of graph optimisation.
    pub const OPTIMIZATIONS: [&str; 4] = ["disable", "basic", "extended", "all"];

    fn check(&self) -> Result<()> {
        let amounts = [("--processes", self.processes), ("--inferences", self.inferences), ("--threads", self.threads)];
        let error = if let Some((name, _)) = amounts.iter().find(|(_, amount)| *amount == Some(0)) {
            Error::new(format!("{name} is 0")).help("give 1 or more, or leave it out")
        } else if let Some((name, _)) = self.dimensions.iter().find(|(_, sizes)| sizes.is_empty()) {
            Error::new(format!("the dimension {name} has no size")).help("give one or more")
        } else if let Some(level) = self.optimization.as_deref().filter(|it| !Self::OPTIMIZATIONS.contains(it)) {
            Error::new(format!("`{level}` is no level of optimisation"))
                .help(format!("give one of {}", Self::OPTIMIZATIONS.join(", ")))
        } else {
            return Ok(());
        };
        Err(error.of_kind(ErrorKind::NotRun))
    }
}

impl Store {
    /// Runs an ONNX model under ONNX Runtime with profiling on, in several fresh processes, and merges their captures.
    ///
    /// # Errors
    /// If the model cannot be run as asked, a provider ran no node, or it is cancelled. Nothing has been stored then.
    pub fn profile(&self, model: impl AsRef<Path>, options: &ProfileOptions) -> Result<Ingested> {
        self.profile_in_turns(model.as_ref(), &[], &[options]).map(|mut runs| runs.remove(0))
    }

    /// The same under several named configurations, whose processes take turns, so that a machine that warms up or gets
    /// busy favours none. Each run's name ends in its configuration's. The first one's `ingest` holds for all.
    ///
    /// # Errors
    /// As for [`Self::profile`].
    pub fn profile_each(
        &self,
        model: impl AsRef<Path>,
        configurations: &[(String, ProfileOptions)],
    ) -> Result<Vec<Ingested>> {
        let (names, options): (Vec<_>, Vec<_>) = configurations.iter().map(|(name, it)| (name.as_str(), it)).unzip();
        if names.is_empty() { Ok(Vec::new()) } else { self.profile_in_turns(model.as_ref(), &names, &options) }
    }

    fn profile_in_turns(&self, model: &Path, roles: &[&str], each: &[&ProfileOptions]) -> Result<Vec<Ingested>> {
        let (model, labels) = (whole_path(model)?, &each[0].ingest);
        each.iter().try_for_each(|options| options.check())?;
        let (name, mut reading) = (name_of(&model), labels.checked_for(self)?);
        reading.tags.splice(..0, (!ingest::is_generic(&name)).then(|| ("model".to_owned(), name.clone())));
        reading.models.push((model.clone(), Origin::Design));
        let usual = RunId::derived_from(&name);
        let plan = || Side::plan(&self.store, roles, labels.run.as_deref(), usual.as_str(), &reading);
        // A name that is taken is refused before any time is spent.
        let replaced = plan()?.iter().map(|side| self.own_captures(&side.name)).collect::<Result<Vec<_>>>()?.concat();

        let mut harnesses = each.iter().map(|options| Harness::new(&model, options)).collect::<Result<Vec<_>>>()?;
        let processes = Vec::from_iter(each.iter().map(|options| options.processes.unwrap_or(PROCESSES)));
        self.progress
            .restart(processes.iter().fold(0, |sum: u64, &it| sum.saturating_add(it as u64)).saturating_mul(2));
        for round in 0..processes.iter().copied().max().unwrap_or(0) {
            let mut due = Vec::from_iter(harnesses.iter_mut().zip(&processes).filter(|(_, wanted)| round < **wanted));
            fastrand::shuffle(&mut due);
            due.into_iter().try_for_each(|(harness, _)| harness.capture(&self.progress))?;
        }

        let (mut sides, mut runs) = (plan()?.into_iter(), Vec::new());
        while let Some((harness, side)) = harnesses.get(runs.len()).zip(sides.next()) {
            match side.with_design(harness.cache()?).add_all(&self.store, &harness.captures, &self.progress) {
                // Another process was quicker.
                Err(error) if error.kind == ErrorKind::NameTaken && !reading.replace && runs.is_empty() => {
                    sides = plan()?.into_iter()
                }
                outcome => runs.push(Outcome { run: outcome?, change: Change::Added }.into()),
            }
        }
        if !replaced.is_empty() {
            self.store.changing(|update| {
                let holders = update.holders()?;
                update.remove(replaced.iter().filter(|it| !holders.contains_key(it)).cloned().collect())
            })?;
        }
        Ok(runs)
    }

    /// The captures that an earlier profile made for this run, and which go when it is replaced.
    fn own_captures(&self, run: &RunId) -> Result<Vec<RunId>> {
        let held = self.store.snapshot()?;
        let mut members = held.members(run).unwrap_or_default();
        let was_timed = |it: &RunId| held.read(CallTimeRow::TABLE, it, |_| ()).is_ok_and(|rows| !rows.is_empty());
        members.retain(|it| it.as_str().starts_with(&format!("{run}.")) && was_timed(it));
        Ok(members)
    }
}

/// The path of a file that can be read, from anywhere. Links stay, since a hub's cache names its files by them.
fn whole_path(file: &Path) -> Result<PathBuf> {
    if file.is_dir() {
        let error = Error::new(format!("{} is a folder", file.display())).of_kind(ErrorKind::NotRun);
        return Err(error.help("name the file; for a folder of captures, use `vaisql ingest`"));
    }
    File::open(file).and_then(|_| std::path::absolute(file)).or_cannot("read", file)
}

/// Hubs and exporters call every file `model`, so such a one is named after its repository.
fn name_of(model: &Path) -> String {
    let stem = model.file_stem().unwrap_or_default().to_string_lossy();
    let folders = Vec::from_iter(model.ancestors().skip(1).filter_map(|folder| folder.file_name()?.to_str()));
    let in_a_cache = folders.iter().find_map(|folder| folder.strip_prefix("models--")?.rsplit("--").next());
    let in_a_clone = folders.get(1).filter(|name| folders[0] == "onnx" && !ingest::is_generic(name)).copied();
    let variant = stem.strip_prefix("model").filter(|rest| rest.is_empty() || rest.starts_with(['_', '-', '.']));
    match (in_a_cache, in_a_cache.or(in_a_clone), variant) {
        (_, Some(repository), Some(variant)) => format!("{repository}{variant}"),
        (Some(repository), ..) => format!("{repository}_{stem}"),
        _ => stem.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_called_model_is_named_after_its_repository() {
        for (path, name) in [
            ("/a/resnet50.onnx", "resnet50"),
            ("/Downloads/model.onnx", "model"),
            ("/a/bert/onnx/model_int8.onnx", "bert_int8"),
            ("/a/bert/onnx/modelnet.onnx", "modelnet"),
            ("/hub/models--org--t5/snapshots/0a1b/onnx/model.onnx", "t5"),
            ("/hub/models--org--t5/snapshots/0a1b/onnx/encoder_model.onnx", "t5_encoder_model"),
        ] {
            assert_eq!(super::name_of(path.as_ref()), name);
        }
    }
}
