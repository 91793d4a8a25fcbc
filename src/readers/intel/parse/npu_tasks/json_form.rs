//! `profiling.json`: a Chrome trace whose times are microseconds, whatever `displayTimeUnit` says.

use serde::Deserialize;
use serde_json::Value;

use super::{ENGINES, Span, Task, Trace, engine, op_type};
use crate::note::Note;
use crate::parse::time::{self, MICROSECOND, nanoseconds};
use crate::parse::{self, Damage, Head, json};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    trace_events: Vec<Event>,
    #[serde(default)]
    task_statistics: Value,
    #[serde(default)]
    workpoint: Value,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Event {
    name: String,
    cat: String,
    ts: Value,
    dur: Value,
    args: Value,
}

pub(crate) fn recognise(head: &Head) -> bool {
    let has_tasks = ["Layer", "DPU", "SW", "Shave", "DMA"].iter().any(|cat| head.has_pair("cat", cat));
    head.has_key("traceEvents") && (has_tasks || head.has_key("taskStatistics") || head.has_pair("name", "SW / Shave"))
}

pub(crate) fn parse(text: &str) -> Result<Trace, Damage> {
    let mut trace = Trace::default();
    let file: File = match serde_json::from_str(text) {
        Ok(file) => file,
        Err(cause) => {
            let message = "its names were written unescaped, and were taken as written";
            trace.notes.push(Note::warning("names_repaired", message, "avoid quotes and backslashes in layer names"));
            serde_json::from_str(&with_names_escaped(text)).map_err(|_| cause)?
        }
    };
    let time = |value: &Value| nanoseconds(json::number(value)?, MICROSECOND);
    for Event { name, cat, ts, dur, args } in file.trace_events {
        let engine = engine(&cat);
        if engine.is_none() && cat != "Layer" {
            continue;
        }
        let (start_ns, duration_ns) =
            time(&ts).zip(time(&dur)).ok_or_else(|| Damage::new(format!("has no start or no length for {name}")))?;
        if let Some(engine) = engine {
            let [active_cycles, stall_cycles] =
                ["Active cycles:", "Stall cycles:"].map(|key| json::integer(&args[key]));
            trace.tasks.push(Task { name, engine, start_ns, duration_ns, active_cycles, stall_cycles });
        } else {
            let op_type = args["Layer type"].as_str().and_then(op_type);
            trace.layers.push(Span { name, op_type, start_ns, end_ns: start_ns + duration_ns });
        }
    }
    let stated = file.task_statistics.as_object().into_iter().flatten();
    trace.statistics =
        stated.filter_map(|(key, us)| Some((format!("{key} (us)"), json::number(us)?.to_string()))).collect();
    let status = file.workpoint["status"].as_str();
    trace.clock_mhz = json::number(&file.workpoint["freq"]).filter(|mhz| *mhz > 0.0);
    if let Some(status) = status.filter(|status| *status != "OK") {
        let message = format!("its workpoint is {status}, so its times are simulated, or rest on an assumed clock");
        trace.notes.push(Note::warning("clock_unconfirmed", message, "take the trace from a run on the NPU itself"));
    }
    let sums = ENGINES.map(|engine| time(&file.task_statistics[format!("Sum of {engine} task durations")]));
    trace.finish(sums[0].map(|_| time::total(sums.into_iter().flatten())))
}

/// The writer puts each event on a line of its own, with the name first.
fn with_names_escaped(text: &str) -> String {
    let repair = |line: &str| {
        let (name, rest) = line.strip_prefix(r#"{"name":""#)?.rsplit_once(r#"", "cat":"#)?;
        Some(format!(r#"{{"name":{}, "cat":{rest}"#, Value::from(name)))
    };
    parse::lines(text).map(|line| repair(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}
