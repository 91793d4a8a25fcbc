//! What trtexec writes. Its times are milliseconds.

pub(crate) mod console;
pub(crate) mod layer_info;
pub(crate) mod profile;
pub(crate) mod times;

use serde::de::DeserializeOwned;

use crate::parse::{Damage, time};
use crate::readers::MOST_RUNS_IN_A_FILE;

/// The layers' times in one run of the tool.
#[derive(Default)]
pub(crate) struct Profile {
    pub(crate) iterations: i64,
    pub(crate) rows: Vec<Timed>,
}

pub(crate) struct Timed {
    pub(crate) name: String,
    /// In an average iteration.
    pub(crate) mean_ns: i64,
    /// The tool's own figures for one call.
    pub(crate) average_ns: Option<i64>,
    pub(crate) median_ns: Option<i64>,
}

fn ns(ms: f64) -> Option<i64> {
    time::nanoseconds(ms, time::MILLISECOND)
}

/// People append the arrays of several runs to one file.
fn arrays<T: DeserializeOwned>(text: &str) -> Result<Vec<Vec<T>>, Damage> {
    let arrays = serde_json::Deserializer::from_str(text).into_iter().take(MOST_RUNS_IN_A_FILE + 1);
    within_limit(arrays.collect::<Result<_, _>>()?)
}

fn within_limit<T>(runs: Vec<T>) -> Result<Vec<T>, Damage> {
    if runs.len() > MOST_RUNS_IN_A_FILE { Err(Damage::over_limit(MOST_RUNS_IN_A_FILE, "runs")) } else { Ok(runs) }
}
