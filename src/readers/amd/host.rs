//! The runtime's host-side timers, into `host_timers`.

use super::parse::host_timers;
use super::{INFERENCE_TIMERS, PARTITION_TIMERS, SUBGRAPH_TIMERS};
use crate::error::Result;
use crate::model::tables::HostTimerRow;
use crate::note::Note;
use crate::parse::Damage;
use crate::readers::{Format, Input};
use crate::table::Tables;

pub(super) fn write(input: &mut Input, out: &mut Tables) -> Result<()> {
    type Parser = fn(&str, &str) -> Result<host_timers::HostTimers, Damage>;
    let kinds: [(Format, &str, Parser); 3] = [
        (INFERENCE_TIMERS, "inference", |text, _| host_timers::parse_inference(text)),
        (SUBGRAPH_TIMERS, "subgraph", |text, _| host_timers::parse_subgraph(text)),
        (PARTITION_TIMERS, "partition", host_timers::parse_partition),
    ];
    for (format, kind, parse) in kinds {
        for (source, mut file) in input.parse_all_named(format, parse) {
            if file.timers.is_empty() {
                let remedy = "run at least one inference with ai_analyzer_profiling set";
                file.notes.push(Note::warning("timers_empty", "it holds no durations in a known layout", remedy));
            }
            input.has_measurements |= !file.timers.is_empty();
            input.note_all(source, file.notes);
            for timer in &file.timers {
                out.push(&HostTimerRow {
                    file: &source.path,
                    source: kind,
                    phase: &timer.phase,
                    section: timer.section.as_deref(),
                    subgraph: timer.subgraph.as_deref(),
                    occurrence: timer.occurrence,
                    start_ns: timer.start_ns,
                    duration_ns: timer.duration_ns,
                    self_ns: timer.self_ns,
                    args: timer.args.as_deref(),
                })?;
            }
        }
    }
    Ok(())
}
