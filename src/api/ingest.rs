//! Ingesting captures, and merging them.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::{Store, check_tags};
use crate::error::{Error, Result};
use crate::ingest::{self, Change, Job, MergeRequest, Outcome};
use crate::parallel;
use crate::readers::Origin;
use crate::store::RunId;
use crate::store::tables::NoteRow;
use crate::table::Row;

/// How to read a capture. The default is that of `vaisql ingest`.
#[derive(Debug, Default, Clone)]
#[must_use]
pub struct IngestOptions {
    pub(crate) run: Option<String>,
    pub(crate) merge: bool,
    pub(crate) device: Option<String>,
    pub(crate) options: ingest::Options,
}

/// What an ingest or a merge did with one run.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ingested {
    /// The run's name, which is its `run_id` in every table.
    pub run_id: String,
    /// False if the store had this capture with these options and labels already, and nothing changed.
    pub was_written: bool,
    pub(super) outcome: Outcome,
}

/// How to merge runs. The default is that of `vaisql merge`.
#[derive(Debug, Default, Clone)]
#[non_exhaustive]
pub struct MergeOptions {
    /// The merged run's name. Otherwise it is named after the model.
    pub name: Option<String>,
    /// Its labels. The key `model` names its model.
    pub tags: Vec<(String, String)>,
    /// Overwrite a run of the same name.
    pub replace: bool,
}

impl Store {
    /// Turns a zip, a folder or a file into a run. A folder of zips, or of captures, gives a run for each.
    ///
    /// Each repair, guess and loss is a row of the table `ingest_notes`.
    ///
    /// # Errors
    /// If the path holds nothing usable, or the store cannot be written. A run is stored whole or not
    /// at all. Of several, some may be stored by then, and a second try passes over those.
    pub fn ingest(&self, path: impl AsRef<Path>, options: &IngestOptions) -> Result<Vec<Ingested>> {
        self.ingest_all(&[path.as_ref().to_owned()], options)?.into_iter().collect()
    }

    /// The same for several paths, with an outcome for each capture: a bad one does not stop the others.
    /// A merged run comes last.
    ///
    /// # Errors
    /// If a path cannot be opened, or an option is wrong. Nothing has been stored then.
    pub fn ingest_all(&self, paths: &[PathBuf], options: &IngestOptions) -> Result<Vec<Result<Ingested>>> {
        let whole = options.checked_for(self)?;
        // The merged run takes the name, and it alone is replaced.
        let each =
            if options.merge { ingest::Options { run: None, replace: false, ..whole.clone() } } else { whole.clone() };
        parallel::with_deep_stack(|| {
            let jobs = ingest::plan(paths, &each, &self.progress)?;
            self.progress.restart(jobs.iter().map(Job::bytes).fold(0, u64::saturating_add));
            let mut outcomes = ingest::ingest(&self.store, &jobs, &each);
            outcomes.extend(self.merge_repeats(&jobs, &outcomes, &whole));
            if options.merge {
                let missing =
                    |_| Error::new("Nothing was merged, since a capture is missing").help("mend it, or leave it out");
                let runs = outcomes
                    .iter()
                    .map(|it| it.as_ref().map(|it| it.run.clone()).map_err(missing))
                    .collect::<Result<Vec<_>>>();
                outcomes.push(runs.and_then(|runs| {
                    ingest::merge(
                        &self.store,
                        &MergeRequest {
                            runs: &runs,
                            name: whole.run.as_ref(),
                            tags: &whole.tags,
                            replace: whole.replace,
                        },
                    )
                }));
            }
            Ok(outcomes.into_iter().map(|outcome| outcome.map(Ingested::from)).collect())
        })
    }

    /// In a sweep, the sessions of one name become a merged run of that name.
    fn merge_repeats(
        &self,
        jobs: &[Job],
        outcomes: &[Result<Outcome>],
        options: &ingest::Options,
    ) -> Vec<Result<Outcome>> {
        let mut settings = IndexMap::<_, Vec<_>>::new();
        for (name, outcome) in
            jobs.iter().zip(outcomes).filter_map(|(job, it)| job.repeat_of.as_ref().zip(it.as_ref().ok()))
        {
            settings.entry(name).or_default().push(outcome.run.clone());
        }
        let merge = |(name, runs): (_, Vec<_>)| {
            ingest::merge(
                &self.store,
                &MergeRequest { runs: &runs, name: Some(name), tags: &options.tags, replace: options.replace },
            )
        };
        settings.into_iter().filter(|(_, runs)| runs.len() > 1).map(merge).collect()
    }

    /// The names of those that are no members of a merged run.
    pub(crate) fn standing_alone(&self, runs: &[Ingested]) -> Result<Vec<String>> {
        let holders = self.store.snapshot()?.holders()?;
        Ok(runs.iter().filter(|it| !holders.contains_key(&it.outcome.run)).map(|it| it.run_id.clone()).collect())
    }

    /// Joins several captures of one build into one run. Passes that watch other counters fill each other's
    /// gaps, and repeats add samples.
    ///
    /// # Errors
    /// If a run is unknown, or they are not of one build.
    pub fn merge(&self, runs: &[impl AsRef<str>], options: &MergeOptions) -> Result<Ingested> {
        check_tags(&options.tags)?;
        let (name, held) = (options.name.as_deref().map(RunId::new).transpose()?, self.store.snapshot()?);
        let runs = runs.iter().map(|selector| held.select(selector.as_ref())).collect::<Result<Vec<_>>>()?;
        drop(held);
        self.progress.check_wanted()?;
        let request = MergeRequest { runs: &runs, name: name.as_ref(), tags: &options.tags, replace: options.replace };
        ingest::merge(&self.store, &request).map(Ingested::from)
    }

    /// Hands each warning and error among the notes of these runs to [`Store::on_warning`], and each only once.
    /// A merged run has its members' notes too.
    ///
    /// # Errors
    /// If a run is unknown, or a file is damaged.
    pub fn warn_of_notes(&self, runs: &[impl AsRef<str>]) -> Result<()> {
        let (held, mut notes) = (self.store.snapshot()?, IndexMap::new());
        for run in runs {
            let run = held.select(run.as_ref())?;
            for member in [held.members(&run)?, vec![run.clone()]].concat() {
                let columns = ["severity", "file", "message", "remedy"];
                for note in
                    held.read(NoteRow::TABLE, &member, |row| columns.map(|it| row.text(it).unwrap_or_default()))?
                {
                    notes.entry(note).or_insert(run.clone());
                }
            }
        }
        drop(held);
        for ([_, file, message, remedy], run) in notes.iter().filter(|([severity, ..], _)| severity != "info") {
            let place = if file.is_empty() { format!("run {run}") } else { format!("{file} of run {run}") };
            (self.warn)(&Error::new(format!("{place}: {message}")).help(remedy));
        }
        Ok(())
    }
}

impl From<Outcome> for Ingested {
    fn from(outcome: Outcome) -> Self {
        Self { run_id: outcome.run.to_string(), was_written: outcome.change != Change::Unchanged, outcome }
    }
}

impl IngestOptions {
    /// Names the run, and makes one run of a folder of zips. Otherwise it is named after its path.
    pub fn run_name(self, name: impl Into<String>) -> Self {
        Self { run: Some(name.into()), ..self }
    }

    /// Names the model, which ties its runs together over time.
    pub fn model(self, name: impl Into<String>) -> Self {
        self.tag("model", name)
    }

    /// Adds a label, for selectors such as `baseline=yes`.
    pub fn tag(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.options.tags.push((key.into(), value.into()));
        self
    }

    /// Gives the compiler's output folder, for layer names, the graph and the build's settings.
    pub fn design(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.design = Some(folder.into());
        self
    }

    /// Gives an ONNX model that ran, for MACs, blocks and nodes. Otherwise one is looked for among the files.
    pub fn onnx(mut self, file: impl Into<PathBuf>) -> Self {
        self.options.models.push((file.into(), Origin::Onnx));
        self
    }

    /// Gives the size of one of the model's dynamic dimensions, for where no profile shows it.
    pub fn dimension(mut self, name: impl Into<String>, size: u32) -> Self {
        self.options.hints.dimensions.insert(name.into(), size.into());
        self
    }

    /// Names the row of the view `devices` whose peaks apply. `strix:4` is a partition of four columns.
    pub fn device(self, name: impl Into<String>) -> Self {
        Self { device: Some(name.into()), ..self }
    }

    /// Overwrites a run of the same name, which keeps its model and tags.
    pub fn replace(mut self, replace: bool) -> Self {
        self.options.replace = replace;
        self
    }

    /// Refuses a capture that has a damaged file.
    pub fn strict(mut self, strict: bool) -> Self {
        self.options.strict = strict;
        self
    }

    /// Gives a CSV file that names timer ids.
    pub fn names(mut self, file: impl Into<PathBuf>) -> Self {
        self.options.names = Some(file.into());
        self
    }

    /// Gives the NPU's clock in MHz, in place of the file's.
    pub fn frequency(mut self, mhz: f64) -> Self {
        self.options.hints.frequency_mhz = Some(mhz);
        self
    }

    /// Takes every file, and not only those of the newest execution.
    pub fn all_files(mut self, all_files: bool) -> Self {
        self.options.all_files = all_files;
        self
    }

    /// Makes a run of each ONNX Runtime session, named after its file's prefix. Those that share one are merged too.
    pub fn split(mut self, split: bool) -> Self {
        self.options.split = split;
        self
    }

    /// Keeps each capture as a run, and merges them too. The run's name is then the merged one's.
    pub fn merge(self, merge: bool) -> Self {
        Self { merge, ..self }
    }

    /// Whether it has one of the options that `serve` takes.
    pub(crate) fn says_how_to_read(&self) -> bool {
        let ingest::Options { hints, names, models, .. } = &self.options;
        hints.frequency_mhz.is_some() || names.is_some() || !models.is_empty() || self.device.is_some()
    }

    /// The same, with the device as a tag, if the store knows it.
    pub(super) fn checked_for(&self, store: &Store) -> Result<ingest::Options> {
        let (mut options, device) = (self.checked()?, self.device.as_deref().map(|it| store.known_device(it)));
        options.tags.extend(device.transpose()?.map(|name| ("device".to_owned(), name)));
        Ok(options)
    }

    pub(super) fn checked(&self) -> Result<ingest::Options> {
        check_tags(&self.options.tags)?;
        if self.options.split && (self.merge || self.run.is_some()) {
            return Err(Error::new("--split cannot be combined with --run or --merge")
                .help("it names each run after its session"));
        }
        if let Some(mhz) = self.options.hints.frequency_mhz.filter(|mhz| !(50.0..=10_000.0).contains(mhz)) {
            return Err(Error::new(format!("{mhz} is no frequency of an NPU"))
                .help("it is in MHz, from 50 to 10000; for 1.25 GHz, give 1250"));
        }
        Ok(ingest::Options { run: self.run.as_deref().map(RunId::new).transpose()?, ..self.options.clone() })
    }
}
