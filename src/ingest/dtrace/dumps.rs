//! Loads the dumps of a run, each with the list that says what its readings are.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::formats::Format;
use crate::formats::dtrace::{self, Dump, Metadata};
use crate::formats::file_ids::{FileIds, agree};
use crate::ingest::builder::RunBuilder;
use crate::ingest::sources::Source;
use crate::note::Note;
use crate::wording::count;

pub(super) struct Loaded<'a> {
    pub(super) source: &'a Source,
    pub(super) dump: Dump,
    pub(super) metadata: Arc<Metadata>,
}

/// The dumps of each hardware context, in time order.
pub(super) fn by_context<'a>(run: &mut RunBuilder<'a>) -> Vec<Vec<Loaded<'a>>> {
    let mut all = python_dumps(run);
    all.extend(json_dumps(run));
    all.sort_by_key(|loaded| loaded.dump.ids.stamp);

    let unlisted =
        |loaded: &Loaded| loaded.dump.groups.keys().filter(|group| !loaded.metadata.groups.contains_key(group)).count();
    let ignored: usize = all.iter().map(|loaded| loaded.dump.ignored + unlisted(loaded)).sum();
    if let Some(first) = all.iter().find(|loaded| loaded.dump.ignored + unlisted(loaded) > 0) {
        let message = format!("passed over {} that no counter explains", count(ignored, "statement"));
        run.note_all(
            first.source,
            [Note::info("dtrace_ignored", message, "only the samples of XRT's own probe scripts are read")],
        );
    }
    if let Some(early) = all.iter().find(|loaded| loaded.metadata.is_early) {
        let message = "it has the layout of XRT's first dtrace writers; those before 30 April 2026 swap the labels of reads and writes";
        run.note_all(
            early.source,
            [Note::warning("dtrace_early", message, "capture with a later XRT to be sure of the directions")],
        );
    }

    let mut contexts = BTreeMap::<_, Vec<Loaded>>::new();
    for loaded in all {
        if loaded.dump.groups.is_empty() {
            run.note_all(
                loaded.source,
                [Note::warning(
                    "dtrace_empty",
                    "a dump holds no samples",
                    "compile with control_instrumentation, and capture again",
                )],
            );
        } else {
            contexts.entry((loaded.source.folder_on_disk(), loaded.dump.ids.ctx)).or_default().push(loaded);
        }
    }
    contexts.into_values().collect()
}

fn python_dumps<'a>(run: &mut RunBuilder<'a>) -> Vec<Loaded<'a>> {
    let parse =
        |text: &str, name: &str| Ok((Arc::new(dtrace::parse_metadata(text)?), dtrace::parse_python(text, name)));
    let parsed = run.parse_all_named(Format::DtracePython, parse);
    parsed.into_iter().map(|(source, (metadata, dump))| Loaded { source, dump, metadata }).collect()
}

fn json_dumps<'a>(run: &mut RunBuilder<'a>) -> Vec<Loaded<'a>> {
    let scripts = run.parse_all(Format::DtraceScript, |text| dtrace::parse_metadata(text).map(Arc::new));
    let (mut all, mut missing) = (Vec::new(), BTreeSet::new());
    for (source, dumps) in run.parse_all_named(Format::DtraceJson, dtrace::parse_json) {
        for dump in dumps {
            // A renamed file has no ids, and then the nearest script is the likeliest.
            let is_its_script = |ids: FileIds| agree(ids.ctx, dump.ids.ctx) && agree(ids.run, dump.ids.run);
            let candidates = scripts.iter().filter(|(script, _)| is_its_script(FileIds::of(script.file.name())));
            match candidates.min_by_key(|(script, _)| source.distance_to(script)) {
                Some((_, metadata)) => all.push(Loaded { source, dump, metadata: Arc::clone(metadata) }),
                None if missing.insert((dump.ids.ctx, dump.ids.run)) => {
                    run.note_all(source, [missing_script(dump.ids)])
                }
                None => {}
            }
        }
    }
    all
}

fn missing_script(ids: FileIds) -> Note {
    let [ctx, run] = [ids.ctx, ids.run].map(|id| id.map_or("*".to_owned(), |id| id.to_string()));
    Note::warning(
        "script_missing",
        format!(
            "a JSON dump does not say which counters it read, and aie_dtrace_ctx_{ctx}_run_{run}.ct, which does, is missing"
        ),
        "AMD's collector leaves that file out; collect with `vaisql collect`, or add the .ct files from the working directory",
    )
}
