//! The files that `vaisql run` leaves beside a profile: how the model was run, and how long each call took.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Format, Input, Outline, Rank, Reader, formats};
use crate::error::Result;
use crate::parse::Damage;
use crate::table::{Row, Table, table};

formats! {
    STOPWATCH "vaisql_stopwatch" 1 Companion, |head| head.has_key("vaisql_stopwatch"), "vaisql_stopwatch_*.json", is_of_a_process: true;
}

table! {
    /// One row per call of the model that `vaisql run` timed from outside.
    call_times: CallTimeRow<'a> {
        /// The sizes of the dynamic dimensions, and which of your sets of inputs it was. NULL if there is nothing to choose.
        inputs: Option<&'a str>,
        /// Whether the profiler was on. The calls without it are of another process.
        is_profiled: bool,
        /// Which call with these inputs in that process, from 0. The first warms up.
        call: i32,
        /// Its length, with Python's share.
        duration_ns: i64,
    }
}

#[derive(Deserialize)]
pub(crate) struct Times {
    is_profiled: bool,
    properties: BTreeMap<String, String>,
    series: Vec<Series>,
}

#[derive(Deserialize)]
struct Series {
    inputs: Option<String>,
    ns: Vec<i64>,
}

pub(crate) fn parse(text: &str) -> Result<Times, Damage> {
    let times: Times = serde_json::from_str(text)?;
    let has_negative = times.series.iter().flat_map(|series| &series.ns).any(|ns| *ns < 0);
    if has_negative { Err(Damage::new("has a negative time")) } else { Ok(times) }
}

#[derive(Debug)]
pub(super) struct Stopwatch;

impl Reader for Stopwatch {
    fn rank(&self) -> Rank {
        Rank::Tool
    }

    fn formats(&self) -> &'static [Format] {
        FORMATS
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[CallTimeRow::TABLE]
    }

    fn outline<'a>(&self, input: &mut Input<'a>) -> Result<Outline<'a>> {
        let (mut outline, files) = (Outline::default(), input.parse_all(STOPWATCH, parse));
        for (_, times) in files.iter().filter(|(_, times)| times.is_profiled) {
            outline.facts.add_properties("header", times.properties.clone().into_iter().collect());
        }
        outline.write_later(move |_, _, out| {
            for (_, Times { is_profiled, series, .. }) in files {
                for Series { inputs, ns } in series {
                    for (call, duration_ns) in (0..).zip(ns) {
                        out.push(&CallTimeRow { inputs: inputs.as_deref(), is_profiled, call, duration_ns })?;
                    }
                }
            }
            Ok(())
        });
        Ok(outline)
    }
}
