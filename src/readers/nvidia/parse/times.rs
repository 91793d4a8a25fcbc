//! `--exportTimes`: one object for each inference.

use serde::Deserialize;

use super::{arrays, ns};
use crate::parse::{Damage, Head};

/// The starts of the copies are not read, since 7.1 and 7.2 swap them with those of enqueueing.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    start_compute_ms: f64,
    compute_ms: f64,
    #[serde(default, alias = "inMs")]
    h2d_ms: f64,
    #[serde(default, alias = "outMs")]
    d2h_ms: f64,
}

/// One inference, in nanoseconds.
pub(crate) struct Query {
    pub(crate) compute_start: i64,
    /// The copy to the device, the work there, and the copy back.
    pub(crate) parts: [i64; 3],
}

pub(crate) fn recognise(head: &Head) -> bool {
    head.has_key("startComputeMs")
}

pub(crate) fn parse(text: &str) -> Result<Vec<Vec<Query>>, Damage> {
    let query = |row: Row| {
        Some(Query {
            compute_start: ns(row.start_compute_ms)?,
            parts: [ns(row.h2d_ms)?, ns(row.compute_ms)?, ns(row.d2h_ms)?],
        })
    };
    let run = |rows: Vec<Row>| rows.into_iter().map(query).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty());
    let runs = arrays(text)?.into_iter().map(run).collect::<Option<_>>();
    runs.ok_or_else(|| Damage::new("has no inference, or a time that is negative or beyond belief"))
}
