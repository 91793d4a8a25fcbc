//! One capture as the subject of a claim: whether the store has it, and whether to read it again.

use super::claim::{Former, Subject};
use super::fingerprint::Fingerprints;
use super::{Job, Options, write};
use crate::error::{Error, Result};
use crate::model::tables::TimelineRow;
use crate::readers::{Hints, Origin, READERS};
use crate::store::tables::{RunRow, SourceFileRow};
use crate::store::{Entry, RunId, RunWriter, Snapshot, Store, StoredRow};
use crate::table::Row;

pub(super) struct Reading<'a> {
    pub(super) store: &'a Store,
    pub(super) job: &'a Job,
    pub(super) options: &'a Options,
    pub(super) fingerprints: Fingerprints,
    /// Returns when the jobs before this one have been published.
    pub(super) wait_for_earlier: &'a dyn Fn(),
}

/// The formats of a run whose readers have been mended since it was ingested.
pub(crate) fn outdated_formats(store: &Snapshot, run: &RunId) -> Result<Vec<&'static str>> {
    let files = store.read(SourceFileRow::TABLE, run, |file| {
        let name = file.text("format")?;
        let format = READERS.iter().flat_map(|reader| reader.formats()).find(|format| format.name == name)?;
        let is_outdated = file.integer("reader_version").unwrap_or(1) < format.version;
        (is_outdated && file.text("status")? != "skipped").then_some(format.name)
    })?;
    Ok(indexmap::IndexSet::<_>::from_iter(files.into_iter().flatten()).into_iter().collect())
}

fn given_clock(store: &Snapshot, run: &RunId) -> Option<f64> {
    let clock =
        |row: &StoredRow| row.float("clock_mhz").filter(|_| row.text("clock_source").as_deref() == Some("option"));
    [RunRow::TABLE, TimelineRow::TABLE]
        .iter()
        .find_map(|table| store.salvage(table, run, clock))?
        .into_iter()
        .flatten()
        .next()
}

impl Reading<'_> {
    /// A clock that was given for this capture holds until another is, or until `--replace`.
    fn options_after(&self, store: &Snapshot, run: &RunId) -> Options {
        let earlier = given_clock(store, run).filter(|_| !self.options.replace);
        self.options_at(self.options.hints.frequency_mhz.or(earlier))
    }

    fn options_at(&self, frequency_mhz: Option<f64>) -> Options {
        Options { hints: Hints { frequency_mhz, ..self.options.hints.clone() }, ..self.options.clone() }
    }

    /// Each kind of option that says how to read, with whether the stored run had it and this ingest has.
    fn inputs(&self, store: &Snapshot, run: &RunId) -> [(String, bool, bool); 4] {
        let origins = store.salvage(SourceFileRow::TABLE, run, |file| file.text("origin")).unwrap_or_default();
        let files = |origin: Origin| {
            let had = origins.iter().flatten().any(|own| own == origin.as_str());
            (format!("--{}", origin.as_str()), had, self.job.sources.iter().any(|source| source.origin == origin))
        };
        let trace = store.run(run).ok().and_then(|run| run.trace_options);
        let named = format!("options for its traces ({})", trace.as_deref().unwrap_or_default());
        let trace = (named, trace.is_some(), !self.options.hints.trace.as_flags().is_empty());
        [files(Origin::Design), files(Origin::Names), files(Origin::Onnx), trace]
    }
}

impl Subject for Reading<'_> {
    fn is(&self, store: &Snapshot, run: &Entry, is_namesake: bool) -> bool {
        if let Some(hash) = &run.content_hash {
            return *hash == self.fingerprints.content;
        }
        // A run of store format 1 has only a fingerprint, which took in the options and the tags.
        let matches = |options: &Options, tags: &[_]| {
            self.fingerprints.without_models(self.job, options, tags) == run.fingerprint
        };
        if matches(self.options, &[]) || matches(self.options, &self.options.tags) {
            return true;
        }
        (is_namesake || self.made(store, run)) && {
            let tags = store.properties(&run.id).unwrap_or_default().into_iter().filter(|it| it.is_tag());
            let tags = Vec::from_iter(tags.map(|tag| (tag.key, tag.value)));
            let model = Vec::from_iter(run.model.clone().map(|model| ("model".to_owned(), model)));
            let as_then = self.options_at(given_clock(store, &run.id));
            [Vec::new(), [tags.clone(), model].concat(), tags].iter().any(|tags| matches(&as_then, tags))
        }
    }

    /// A run that another path made is updated only by a plain copy of its capture, under the same labels.
    fn may_update(&self, store: &Snapshot, run: &Entry) -> bool {
        let is_copy = || {
            let as_then = self.options_at(given_clock(store, &run.id));
            self.fingerprints.whole(self.job, &as_then) == run.fingerprint
        };
        let contradicts = |(key, value): &(String, String)| match key.as_str() {
            "model" => run.model.as_ref().is_some_and(|model| model != value),
            _ => store
                .properties(&run.id)
                .into_iter()
                .flatten()
                .any(|it| it.is_tag() && it.key == *key && it.value != *value),
        };
        let is_unreadable = || store.run(&run.id).is_err();
        run.content_hash.is_none()
            || self.made(store, run)
            || is_unreadable()
            || (is_copy() && !self.options.tags.iter().any(contradicts))
    }

    fn made(&self, store: &Snapshot, run: &Entry) -> bool {
        store.run(&run.id).is_ok_and(|run| match &run.paths_hash {
            Some(hashes) => hashes.split(' ').zip(&self.fingerprints.paths).any(|(then, now)| then == now),
            None => run.paths == Some(self.job.stored_paths()),
        })
    }

    fn is_current(&self, store: &Snapshot, Former { entry, .. }: &Former, is_whole: bool) -> Result<bool> {
        let is_sound = is_whole && outdated_formats(store, &entry.id)?.is_empty();
        let (inputs, options) = (self.inputs(store, &entry.id), self.options_after(store, &entry.id));
        let Some((lacking, ..)) = inputs.iter().find(|(_, had, has)| *had && !has) else {
            return Ok(is_sound && self.fingerprints.whole(self.job, &options) == entry.fingerprint);
        };
        // To read it with less than it had would lose names or counters.
        if is_sound && self.options.hints.frequency_mhz.is_none() && inputs.iter().all(|(.., has)| !has) {
            return Ok(true);
        }
        Err(Error::new(format!("{} is the run {}, which was read with {lacking}", self.job.label, entry.id))
            .help("give that again; or add --replace to read it without"))
    }

    fn check(&self, _: &Snapshot) -> Result<()> {
        self.job.check_wanted()
    }

    fn write(&self, out: &mut RunWriter, former: Option<&Former>) -> Result<()> {
        let options = match former.filter(|former| former.is_same) {
            Some(former) => self.options_after(&self.store.snapshot()?, &former.entry.id),
            None => self.options.clone(),
        };
        let scratch_folder = out.scratch_folder();
        let findings = write::read_into(self.job, &options, &scratch_folder, &mut out.tables)?;
        (self.wait_for_earlier)();
        self.job.check_wanted()?;
        findings.write(&self.fingerprints, former, out)
    }
}
