//! What the Vitis AI provider needs in order to write its timers, and to compile only once.

use std::path::{Path, PathBuf};

use super::Provider;

pub(super) const ENVIRONMENT: (&str, &str) = ("XLNX_ONNX_EP_REPORT_FILE", "vitisai_ep_report.json");
const PROFILING: [&str; 2] = ["ai_analyzer_profiling", "ai_analyzer_visualization"];

fn find(providers: &mut [Provider]) -> Option<&mut Provider> {
    providers.iter_mut().find(|it| it.name.to_lowercase().trim_end_matches("executionprovider") == "vitisai")
}

/// Each process runs in a folder of its own, so they are given one cache, unless the user has one. Returns the
/// compiler's output folder, if it is known.
pub(super) fn keep_the_cache(providers: &mut [Provider], scratch: &Path) -> Option<PathBuf> {
    let options = &mut find(providers)?.options;
    // Older releases spell them the second way.
    let (folder, key) = (["cache_dir", "cacheDir"], ["cache_key", "cacheKey"]);
    let given = |options: &[(String, String)], names: &[&str]| {
        options.iter().rfind(|(name, _)| names.contains(&name.as_str())).map(|(_, value)| value.clone())
    };
    let is_ours = given(options, &folder).is_none();
    // A key of ours in the user's cache could bring back another model's build.
    let defaults = [
        (&folder[..], is_ours.then(|| scratch.join("cache").display().to_string())),
        (&key[..], is_ours.then(|| "model".to_owned())),
        (&["enable_cache_file_io_in_mem"][..], Some("0".to_owned())),
    ];
    for (names, value) in defaults {
        if let Some(value) = value.filter(|_| given(options, names).is_none()) {
            options.extend(names.iter().map(|name| ((*name).to_owned(), value.clone())));
        }
    }
    Some(Path::new(&given(options, &folder)?).join(given(options, &key)?))
}

pub(super) fn set_timers(providers: &mut [Provider], is_on: bool) {
    if let Some(Provider { options, .. }) = find(providers) {
        options.retain(|(name, _)| !PROFILING.contains(&name.as_str()));
        options.extend(PROFILING.iter().filter(|_| is_on).map(|name| ((*name).to_owned(), "True".to_owned())));
    }
}
