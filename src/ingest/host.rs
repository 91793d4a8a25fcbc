//! The runtime's host-side timers, into `host_timers`.

use super::builder::RunBuilder;
use crate::error::Result;
use crate::formats::{Format, host_timers};
use crate::note::Note;
use crate::schema::HostTimerRow;

pub(super) fn read(run: &mut RunBuilder) -> Result<()> {
    let kinds = [
        (Format::InferenceTimers, "inference"),
        (Format::SubgraphTimers, "subgraph"),
        (Format::PartitionTimers, "partition"),
    ];
    for (format, kind) in kinds {
        for source in run.sources(format) {
            let parse = |text: &str| match format {
                Format::InferenceTimers => host_timers::parse_inference(text),
                Format::SubgraphTimers => host_timers::parse_subgraph(text),
                _ => host_timers::parse_partition(text, source.file.name()),
            };
            let Some(mut file) = run.parse(source, parse) else { continue };
            if file.timers.is_empty() {
                let remedy = "run at least one inference with ai_analyzer_profiling set";
                file.notes.push(Note::warning("timers_empty", "it holds no durations in a known layout", remedy));
            }
            run.has_measurements |= !file.timers.is_empty();
            run.note_all(source, file.notes);
            for timer in &file.timers {
                run.out.push(&HostTimerRow {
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
