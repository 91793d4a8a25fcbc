//! Files whose layout is closed or retired, and what to export in their place.

use super::{Format, Head};
use crate::note::Note;

pub(crate) const VTUNE_EXPORT: &str = "export it with `vtune -report summary -r DIR -report-output summary.txt` and `vtune -report hotspots -r DIR -format csv -report-output hotspots.csv` (for GPU kernels, add `-group-by computing-task`), and ingest those";

pub(super) fn recognise_poplar_json(head: &Head) -> bool {
    ["bytesPerTile", "graphProfile", "computeSetCyclesByTile", "profilerMode"].iter().any(|key| head.has_key(key))
}

pub(crate) fn note(format: Format) -> Option<Note> {
    let (what, remedy) = match format {
        Format::Pvti => (
            "a PopVision system trace, whose layout is not public",
            "run with POPLAR_ENGINE_OPTIONS='{\"autoReport.all\":\"true\"}', and ingest the profile.pop that it writes",
        ),
        Format::PoplarJson => (
            "a JSON profile of Poplar 2.1 or older, a format that Graphcore has retired",
            "profile with Poplar 3 and autoReport.all, and ingest the profile.pop that it writes",
        ),
        Format::VtuneDatabase => ("VTune's own database, whose layout is not public", VTUNE_EXPORT),
        Format::NpuRaw => (
            "an Intel NPU's RAW profile, which means nothing without the compiled model",
            "run again with NPU_PRINT_PROFILING=JSON, and ingest the profiling.json that it writes",
        ),
        _ => return None,
    };
    Some(Note::warning("file_declined", format!("it was not read: it looks like {what}"), remedy))
}
