//! A folder of sessions as a run for each, named as the user named them.

use super::{Job, Options};
use crate::capture::natural_order;
use crate::error::{Error, Result};
use crate::readers::{Role, Source};
use crate::store::RunId;

pub(super) fn by_session(whole: &Job, options: &Options) -> Result<Vec<Job>> {
    let refuse =
        |cause: String, help: &str| Error::new(format!("{} cannot be split", whole.label)).found(cause).help(help);
    let named = |source: &Source| {
        let name = options.readers.0.iter().find_map(|reader| reader.session_name(source)).ok_or_else(|| {
            refuse(
                format!("{} is no whole session", source.path),
                "give --split a folder with only ONNX Runtime profiles, and the model",
            )
        })?;
        let path = source.file.disk_path().ok_or_else(|| refuse("it is an archive".to_owned(), "unpack it first"))?;
        Ok((name, path.to_owned()))
    };
    let measurements = whole.sources.iter().filter(|source| source.role() == Some(Role::Measurement));
    let mut sessions: Vec<_> = measurements.map(named).collect::<Result<_>>()?;
    if sessions.is_empty() {
        return Err(refuse(
            "it holds no session".to_owned(),
            "set ONNX Runtime's enable_profiling, and a profile_file_prefix for each setting",
        ));
    }
    sessions.sort_by_cached_key(|(name, path)| (natural_order(name), path.clone()));
    let mut jobs = Vec::new();
    for own in sessions.chunk_by(|a, b| a.0 == b.0) {
        for (number, (name, path)) in (1..).zip(own) {
            // Sessions with no name may differ in anything, so they are no repeats.
            let setting = (!name.is_empty()).then(|| RunId::derived_from(name));
            let stem = setting.as_ref().unwrap_or(&whole.default_name);
            let mut job = whole.open_part(path, options);
            job.default_name =
                if own.len() == 1 { stem.clone() } else { RunId::derived_from(&format!("{stem}.{number}")) };
            job.repeat_of = setting.filter(|_| own.len() > 1);
            jobs.push(job);
        }
    }
    Ok(jobs)
}
