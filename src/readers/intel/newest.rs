//! The newest run of Intel's tools. They overwrite their files, so older runs lie in other folders.

use std::collections::HashSet;

use super::{BENCHMARK_LOG, NPU_TASKS_JSON, NPU_TASKS_TEXT, openvino, vtune};
use crate::readers::{CLOSING, Source, keep_only, of_formats};

pub(super) fn skip_older(sources: &mut [&mut Source]) {
    for formats in [&openvino::FORMATS[..], &[NPU_TASKS_JSON, NPU_TASKS_TEXT], &vtune::RESULT_FOLDER] {
        // A log is often kept elsewhere, or saved later.
        let newest = of_formats(sources, formats).map(|at| &*sources[at]);
        let newest = newest.max_by_key(|source| (source.format != Some(BENCHMARK_LOG), source.file.modified)).map(home);
        let kept: Vec<usize> = of_formats(sources, formats).filter(|&at| Some(home(sources[at])) == newest).collect();
        keep_only(sources, formats, &kept);
    }
    // What was exported into an older result's folder is of that result.
    let older: HashSet<&str> = of_formats(sources, &vtune::RESULT_FOLDER)
        .filter(|&at| sources[at].is_skipped)
        .map(|at| home(sources[at]))
        .filter(|home| !home.is_empty())
        .collect();
    let exports = vtune::EXPORTS.map(|(format, _)| format);
    let kept: Vec<usize> = of_formats(sources, &exports).filter(|&at| !older.contains(home(sources[at]))).collect();
    keep_only(sources, &exports, &kept);

    // Each -report_type has a file name of its own, and so outlives a run with another.
    let taken = || of_formats(sources, &openvino::COUNTERS).filter(|&at| !sources[at].is_skipped);
    let newest = taken().filter_map(|at| sources[at].file.modified).max();
    let is_recent =
        |at: &usize| newest.zip(sources[*at].file.modified).is_none_or(|(newest, own)| newest - own <= CLOSING);
    let kept: Vec<usize> = taken().filter(is_recent).collect();
    keep_only(sources, &openvino::COUNTERS, &kept);
}

/// A VTune result keeps three of its files one folder down.
fn home(source: &Source) -> &str {
    let folder = source.file.folder();
    folder.strip_suffix("/config").unwrap_or(if folder == "config" { "" } else { folder })
}
