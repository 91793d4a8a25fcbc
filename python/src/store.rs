//! The operations. Each takes its options as a dictionary that the package has filled in whole.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use vaisql::{
    By, CompareOptions, Error, Gate, IngestOptions, MergeOptions, Parameter, ProfileOptions, Provider, ReportOptions,
    Session,
};

use crate::calls::interruptible;
use crate::errors::warn;
use crate::rows::Rows;
use crate::values::parameter;

const ROWS_SHOWN: usize = 40;

type Pairs = Vec<(String, String)>;

#[pyclass(frozen, module = "vaisql._native")]
pub(crate) struct Store {
    session: Session,
    /// They come from other threads, and Python is told once the call has ended.
    warnings: Arc<Mutex<Vec<Error>>>,
}

/// Sets each field from the item of the same name.
macro_rules! filled {
    ($options:ty, $from:ident: $($field:ident),+) => {{
        let mut options = <$options>::default();
        $(options.$field = $from.get_item(stringify!($field))?.extract()?;)+
        options
    }};
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Labels {
    run: Option<String>,
    tags: Pairs,
    replace: bool,
}

impl From<Labels> for IngestOptions {
    fn from(Labels { run, tags, replace }: Labels) -> Self {
        let options = run.into_iter().fold(Self::default().replace(replace), Self::run_name);
        tags.into_iter().fold(options, |options, (key, value)| options.tag(key, value))
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Reading {
    merge: bool,
    split: bool,
    design: Option<PathBuf>,
    names: Option<PathBuf>,
    frequency: Option<f64>,
    onnx: Vec<PathBuf>,
    dims: Vec<(String, u32)>,
    device: Option<String>,
    all_files: bool,
    strict: bool,
}

fn one_of<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices.iter().find(|(own, _)| *own == name).map(|(_, choice)| *choice).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|(name, _)| name));
        PyValueError::new_err(format!("{what} is one of {names:?}, and not {name:?}"))
    })
}

impl Store {
    fn in_session<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(Session) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let session = self.session.clone();
        let outcome = interruptible(py, move |progress| work(session.watched_by(progress)));
        let warnings = std::mem::take(&mut *self.warnings.lock().unwrap_or_else(PoisonError::into_inner));
        warnings.iter().try_for_each(|warning| warn(py, warning)).and(outcome)
    }

    /// With the session's settings, and then these.
    fn call<T: Send + 'static>(
        &self,
        py: Python,
        settings: Pairs,
        work: impl FnOnce(vaisql::Store) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        self.in_session(py, move |session| work(with_settings(session.store(), &settings)?))
    }
}

fn with_settings(store: vaisql::Store, settings: &Pairs) -> Result<vaisql::Store, Error> {
    settings.iter().try_fold(store, |store, (name, value)| store.with_setting(name, value))
}

#[pymethods]
impl Store {
    #[new]
    fn new(py: Python, path: PathBuf, settings: Pairs, memory_limit: Option<usize>) -> PyResult<Self> {
        let warnings = Arc::<Mutex<Vec<Error>>>::default();
        let heard = Arc::clone(&warnings);
        let session = interruptible(py, move |_| {
            let store = vaisql::Store::open(path)?
                .on_warning(move |it| heard.lock().unwrap_or_else(PoisonError::into_inner).push(it.clone()));
            let store = memory_limit.into_iter().fold(store, |store, bytes| store.with_memory_limit(bytes));
            with_settings(store, &settings)?.session()
        })?;
        Ok(Self { session, warnings })
    }

    fn sql(&self, py: Python, sql: String, values: Vec<(Option<String>, Bound<PyAny>)>) -> PyResult<Rows> {
        let named = |(name, value): (Option<String>, _)| {
            parameter(&value).map(|value| name.into_iter().fold(value, |value, name| Parameter::named(name, value)))
        };
        let parameters = values.into_iter().map(named).collect::<PyResult<Vec<_>>>()?;
        self.in_session(py, move |session| session.stream(&sql, &parameters)?.into_report(ROWS_SHOWN, ".df()"))
            .map(Rows)
    }

    /// Each run's name, and whether it was written.
    fn ingest(&self, py: Python, paths: Vec<PathBuf>, labels: Labels, how: Reading) -> PyResult<Vec<(String, bool)>> {
        let options =
            IngestOptions::from(labels).merge(how.merge).split(how.split).all_files(how.all_files).strict(how.strict);
        let options = how.design.into_iter().fold(options, IngestOptions::design);
        let options = how.names.into_iter().fold(options, IngestOptions::names);
        let options = how.onnx.into_iter().fold(options, IngestOptions::onnx);
        let options = how.device.into_iter().fold(options, IngestOptions::device);
        let options = how.dims.into_iter().fold(options, |options, (name, size)| options.dimension(name, size));
        let options = how.frequency.into_iter().fold(options, IngestOptions::frequency);
        self.call(py, Vec::new(), move |store| {
            store
                .ingest_all(&paths, &options)?
                .into_iter()
                .map(|run| run.map(|run| (run.run_id, run.was_written)))
                .collect()
        })
    }

    /// One configuration with no name is a plain profile.
    fn profile(
        &self,
        py: Python,
        model: PathBuf,
        labels: Labels,
        each: Vec<(String, Bound<PyAny>)>,
    ) -> PyResult<Vec<String>> {
        let labels = IngestOptions::from(labels);
        let configuration = |(name, how): (String, Bound<PyAny>)| {
            let mut options = filled!(ProfileOptions, how: dimensions, inputs, threads, optimization, session_config, processes, inferences, seed, python);
            let providers: Vec<(String, Pairs)> = how.get_item("providers")?.extract()?;
            options.providers = providers.into_iter().map(|(name, options)| Provider { name, options }).collect();
            let device: Option<String> = how.get_item("device")?.extract()?;
            options.ingest = device.into_iter().fold(labels.clone(), IngestOptions::device);
            Ok((name, options))
        };
        let each = each.into_iter().map(configuration).collect::<PyResult<Vec<_>>>()?;
        let runs = self.call(py, Vec::new(), move |store| match each.as_slice() {
            [(name, only)] if name.is_empty() => Ok(vec![store.profile(model, only)?]),
            several => store.profile_each(model, several),
        })?;
        Ok(runs.into_iter().map(|run| run.run_id).collect())
    }

    fn report(&self, py: Python, name: String, how: Bound<PyAny>, settings: Pairs) -> PyResult<Rows> {
        let options = filled!(ReportOptions, how: run, model, tags, limit, all, layer, op, matching);
        self.call(py, settings, move |store| store.report(&name, &options)).map(Rows)
    }

    fn compare(
        &self,
        py: Python,
        base: String,
        candidates: Vec<String>,
        how: Bound<PyAny>,
        settings: Pairs,
    ) -> PyResult<(Rows, Option<String>)> {
        let mut options = filled!(CompareOptions, how: all, each_model);
        options.by = one_of(
            "by",
            &how.get_item("by")?.extract::<String>()?,
            &[("layer", By::Layer), ("op", By::Op), ("block", By::Block)],
        )?;
        let gates = [("layers", Gate::Layers), ("ops", Gate::Ops), ("total", Gate::Total)];
        let gate = how.get_item("gate")?;
        options.gate = match gate.extract::<bool>() {
            Ok(is_on) => is_on.then(|| options.by.gate()),
            Err(_) => Some(one_of("gate", &gate.extract::<String>()?, &gates)?),
        };
        let found = self.call(py, settings, move |store| store.compare(&base, &candidates, &options))?;
        Ok((Rows(found.report), found.outcome.map(|outcome| format!("{outcome:?}").to_lowercase())))
    }

    fn merge(&self, py: Python, runs: Vec<String>, labels: Labels) -> PyResult<(String, bool)> {
        let mut options = MergeOptions::default();
        (options.name, options.tags, options.replace) = (labels.run, labels.tags, labels.replace);
        self.call(py, Vec::new(), move |store| store.merge(&runs, &options).map(|run| (run.run_id, run.was_written)))
    }

    fn warn_of_notes(&self, py: Python, runs: Vec<String>) -> PyResult<()> {
        self.call(py, Vec::new(), move |store| store.warn_of_notes(&runs))
    }

    fn tag(&self, py: Python, run: String, tags: Pairs) -> PyResult<Pairs> {
        self.call(py, Vec::new(), move |store| Ok(store.tag(&run, &tags)?.1))
    }

    fn rename(&self, py: Python, run: String, name: String) -> PyResult<()> {
        self.call(py, Vec::new(), move |store| store.rename(&run, &name).map(drop))
    }

    fn push(&self, py: Python, target: &Self, runs: Vec<String>) -> PyResult<Vec<String>> {
        let target = target.session.store();
        self.call(py, Vec::new(), move |store| {
            let done = store.push(&target, &runs)?;
            done.refused.into_iter().next().map_or(Ok(done.added), Err)
        })
    }

    fn remove(&self, py: Python, runs: Vec<String>) -> PyResult<Vec<String>> {
        self.call(py, Vec::new(), move |store| store.remove(&runs))
    }
}
